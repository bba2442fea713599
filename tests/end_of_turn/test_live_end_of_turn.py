import json

import numpy as np
import pytest
from material import ANSWER, dataset_row, moments, silence, speech, write_dataset, write_script
from scripted_agents import NEVER, Programmed

import talkover
from talkover.calls.log import LineEntry, entries, validate_log
from talkover.core.gold import Gold, Task, gold_events
from talkover.core.labels import Annotation
from talkover.core.spans import Span
from talkover.suites.end_of_turn.score import agent_moments, onsets_in_silence, planted_gold

# caller  1--2   3--4   5--6 (turn end)
TURNS = [Span(1, 2), Span(3, 4), Span(5, 6)]
GOLD = Gold(Task([6], [Span(2, 3), Span(4, 5)]), Task(), TURNS)


def judged(*replies):
    found = agent_moments(GOLD, onsets_in_silence(replies, TURNS), replies)
    return [[m for m in found if m["kind"] == kind] for kind in ("pause", "turn_end", "talk_over")]


def test_a_start_just_after_a_pause_passes_the_published_rule_but_not_the_strict_one():
    pauses, _, talk_overs = judged(Span(3.1, 3.5))
    assert [(p["false_alarm_s"], p["waited"]) for p in pauses] == [(None, False), (None, True)]
    assert [(t["at_s"], t["after_pause"]) for t in talk_overs] == [(3.1, True)]


def test_a_pause_that_began_under_the_agents_speech_is_dropped():
    pauses, (turn_end,), _ = judged(Span(2.5, 7))
    assert [p["waited"] for p in pauses] == [False, None]
    assert (turn_end["latency_ms"], turn_end["over_agent"]) == (None, True)


def test_a_late_reply_is_a_miss_with_its_time():
    _, (turn_end,), _ = judged(Span(9.5, 11))
    assert (turn_end["latency_ms"], turn_end["late_ms"]) == (None, 3500)


@pytest.fixture
def script(tmp_path):
    items = [ANSWER, {"say": [1, 0.4, 1, 1.0, 1]}, ANSWER, {"say": [1]}, {"say": [1], "hold_s": 0.6}, ANSWER]
    return write_script(tmp_path / "scripts", items)


def test_a_silence_timer_fails_just_the_longer_pauses(script, tmp_path):
    result = talkover.run(
        Programmed, options={"reply_ms": 700, "greet": True}, scripts=script, out=tmp_path / "run"
    )
    part = result["end_of_turn"]
    assert part["eot"] == {"tp": 2, "fn": 0, "fp": 1, "tn": 2}
    assert [(p["pause_s"], p["value"]) for p in part["patience"]] == [(0.4, 1), (0.6, 1), (1.0, 0)]
    assert part["latency_p50_ms"]["value"] == pytest.approx(700, abs=2)
    assert "interruptions" not in result


def test_the_planted_gold_is_what_the_gold_builder_gives(script, tmp_path):
    talkover.run(Programmed, options={"reply_ms": 1500}, scripts=script, out=tmp_path / "run")
    (folder,) = (tmp_path / "run" / "calls").iterdir()
    planted = planted_gold(entries(validate_log(json.loads((folder / "events.json").read_text())), LineEntry))
    sides = {1: planted.turns, 2: json.loads((folder / "moments.json").read_text())["agent"]}
    built = gold_events(
        {s: [[Annotation(a, b, "Normal Turn") for a, b in own]] * 3 for s, own in sides.items()}
    )
    assert (len(planted.eot.positives), len(planted.eot.negatives)) == (2, 3)
    assert built[1].eot == planted.eot


def test_the_caller_lets_a_long_answer_finish(script, tmp_path):
    options = {"reply_ms": 1500, "reply_s": 9.0, "greet": True}
    part = talkover.run(Programmed, options=options, scripts=script, out=tmp_path / "run")["end_of_turn"]
    assert (part["overall"]["value"], part["talk_overs"], part["pauses_over_agent"]) == (1, 0, 0)


@pytest.mark.parametrize(("greet", "cause"), [(False, "never spoke."), (True, "after its greeting")])
def test_an_agent_that_never_answers_gets_no_headline(script, tmp_path, greet, cause):
    options = {"reply_ms": NEVER, "greet": greet}
    result = talkover.run(Programmed, options=options, scripts=script, out=tmp_path / "run")
    assert [result["end_of_turn"][key] for key in ("overall", "pause_handling", "turn_taking")] == [None] * 3
    assert cause in result["incomplete"][0]


def test_a_dataset_plays_as_recorded_and_its_export_scores_the_same(tmp_path):
    audio = np.concatenate([silence(1), speech(1.0), silence(1), speech(1.0), silence(0.2)])
    marks = [(1, 2, "Normal Turn"), (3, 4, "Normal Turn")]
    dataset = write_dataset(
        tmp_path / "set", [dataset_row(id_, marks, audio=audio) for id_ in ("7", "../../x")]
    )
    result = talkover.run(Programmed, dataset=dataset, out=tmp_path / "run")
    assert "as-recorded" in result["signature"]
    assert result["end_of_turn"]["eot"] == {"tp": 2, "fn": 0, "fp": 2, "tn": 0}
    assert [m["latency_ms"] for m in moments(tmp_path / "run", "turn_end")] == pytest.approx([500] * 2, abs=2)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["run", "set"]
    exported = talkover.score_end_of_turn(dataset, tmp_path / "run" / "predictions.json", speaker=1)
    assert exported["end_of_turn"]["eot"] == result["end_of_turn"]["eot"]
