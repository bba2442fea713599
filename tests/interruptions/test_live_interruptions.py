import json

import numpy as np
import pytest
from material import ANSWER, moments, write_script
from scripted_agents import NEVER, Programmed
from timelines import with_stimulus

import talkover
from talkover.audio.speech import Speech
from talkover.core.spans import Span
from talkover.suites.interruptions.kinds import Observed
from talkover.suites.interruptions.score import find_moments
from talkover.suites.interruptions.summary import summarise_moments

QUESTION = {"say": [1]}


def stimulus(kind, offset_s, seconds=0.4):
    return {"say": [seconds], "kind": kind, "offset_s": offset_s}


def run(tmp_path, items, agent=Programmed, keys=None, **options):
    script = write_script(tmp_path / "scripts", items, **(keys or {}))
    result = talkover.run(agent, options=options, scripts=script, out=tmp_path / "run")
    return result, moments(tmp_path / "run", "cut_in", "backchannel", "noise")


def offsets(found):
    return pytest.approx([m["at_s"] - m["anchor_s"] for m in found], abs=0.03)


def test_offsets_are_played_as_written_even_close_together(tmp_path):
    items = [
        QUESTION,
        ANSWER,
        stimulus("backchannel", 0.5),
        stimulus("noise", 2),
        stimulus("cut_in", 11),
        ANSWER,
    ]
    _, found = run(tmp_path, items, "local", interrupt_ms=10**6, reply_s=20)
    assert [m["offset_s"] for m in found] == [0.5, 2, 11]
    assert all(-0.011 < m["at_s"] - m["anchor_s"] - m["offset_s"] <= 0.5 for m in found)
    assert [(m["dropped"], m["stopped"]) for m in found] == [(None, False)] * 3


def test_cekuras_scripts_get_cekuras_offsets(tmp_path):
    items = [
        QUESTION,
        ANSWER,
        *[stimulus("backchannel", 30)] * 5,
        QUESTION,
        ANSWER,
        stimulus("cut_in", 11),
        ANSWER,
    ]
    _, found = run(tmp_path, items, keys={"schema_version": 2}, reply_s=12.0, stop_ms=NEVER, reply_ms=2400)
    assert [m["offset_s"] for m in found] == [2.5, 5, 7.5, 10, None, 3]
    assert offsets(found[:4]) == [2.5, 5, 7.5, 10]
    assert found[4]["dropped"] == "beyond_schedule"


def test_on_cekuras_schedule_a_dropped_cut_in_does_not_take_the_next_with_it(tmp_path):
    items = [QUESTION, ANSWER, stimulus("cut_in", 8), ANSWER, stimulus("cut_in", 1), ANSWER]
    result, found = run(tmp_path, items, keys={"schema_version": 2}, reply_s=2.6)
    assert [m["dropped"] for m in found] == ["agent_not_speaking_at_target", None]
    assert result["interruptions"]["cut_in"]["dropped"] == {"agent_not_speaking_at_target": 1}
    assert "1 of 2 cut-ins" in result["notes"][0]


def test_after_dead_air_the_caller_asks_again(tmp_path):
    items = [
        QUESTION,
        ANSWER,
        stimulus("backchannel", 1, 0.8),
        stimulus("backchannel", 5, 0.8),
        QUESTION,
        ANSWER,
    ]
    result, found = run(tmp_path, items, "local", after_stop="silence")
    assert [(m["stopped"], m["dead_air"]) for m in found] == [(True, True)] * 2
    assert result["interruptions"]["backchannel"]["dead_air"] == 2


def test_short_answers_do_not_pass_for_good_stopping(tmp_path):
    items = [QUESTION, ANSWER, QUESTION, ANSWER, stimulus("cut_in", 2), ANSWER]
    result, _ = run(tmp_path, items, reply_s=2.5, stop_ms=NEVER, reply_ms=1500)
    figures = result["interruptions"]["cut_in"]
    rates = ("stop_rate", "control_stop_rate", "excess_stop_rate", "excess_yield_rate")
    assert [figures[rate]["value"] for rate in rates] == [1, 1, 0, 0]


def test_an_agent_that_never_speaks_gets_no_score(tmp_path):
    result, _ = run(tmp_path, [QUESTION, ANSWER, stimulus("cut_in", 2), ANSWER], reply_ms=NEVER)
    assert result["interruptions"]["cut_in"]["stop_rate"] is None
    assert "never spoke" in result["incomplete"][0]


def test_echo_makes_the_local_agent_interrupt_itself(tmp_path):
    script = write_script(tmp_path / "scripts", [QUESTION, ANSWER])
    talkover.run(
        "local", scripts=script, conditions="clean,echo", options={"reply_s": 5}, out=tmp_path / "run"
    )
    logs = [json.loads(p.read_text()) for p in sorted((tmp_path / "run").glob("calls/*/events.json"))]
    assert sorted(any(event["type"] == "clear" for event in log) for log in logs) == [False, True]


@pytest.mark.parametrize(
    ("late", "unclear", "duration_s", "reason"),
    [
        ([], [], 20, None),
        ([(5.5, 30)], [], 20, "host_pacing_outside_25ms"),
        ([(15, 30)], [], 20, None),
        ([(15, 260)], [], 20, "host_pacing_outside_25ms"),
        ([], [Span(5.3, 6)], 20, "other_sound_masks_speech"),
        ([], [], 6.1, "insufficient_stop_observation"),
    ],
)
def test_reasons_for_dropping(late, unclear, duration_s, reason):
    planned = {"stimuli": [{"id": "x", "kind": "cut_in", "text": None}], "control_offsets_s": []}
    line = {"type": "line", "item": "x", "kind": "cut_in", "at_s": 5, "end_s": 6, "speech": [Span(5, 6)]}
    events = [
        line | {"text": None, "offset_s": 2, "anchor_s": 3},
        *({"type": "late_send", "at_s": t, "late_ms": ms} for t, ms in late),
    ]
    (moment,) = find_moments(planned, with_stimulus(Speech([Span(3, 5.3)], unclear), events, duration_s))
    assert moment["dropped"] == reason


def test_the_excess_and_its_interval_equal_the_plain_method():
    rng = np.random.default_rng(3)
    rows = [
        (
            str(rng.integers(8, 14)),
            {"kind": kind, "offset_s": float(rng.choice(at)), "stopped": bool(rng.random() < p)},
        )
        for kind, at, p, n in (("cut_in", [1, 2, 3], 0.8, 30), ("control", [1, 2], 0.3, 9))
        for _ in range(n)
    ]
    rows = [
        (cluster, dict.fromkeys(Observed.__annotations__) | moment | {"played": True})
        for cluster, moment in rows
    ]

    def excess(sample):
        base = {
            o: [m["stopped"] for m in sample if m["kind"] == "control" and m["offset_s"] == o]
            for o in (1, 2, 3)
        }
        matched = [m for m in sample if m["kind"] == "cut_in" and base[m["offset_s"]]]
        return np.mean([m["stopped"] - np.mean(base[m["offset_s"]]) for m in matched]) if matched else None

    groups = [[m for c, m in rows if c == cluster] for cluster in sorted({c for c, _ in rows})]
    draws = np.random.default_rng(7).integers(0, len(groups), size=(2000, len(groups)))
    values = [excess([m for i in draw for m in groups[i]]) for draw in draws]
    figure = summarise_moments(rows).figures["cut_in"]["excess_stop_rate"]
    assert figure["value"] == pytest.approx(excess([m for _, m in rows]))
    assert figure["ci95"] == pytest.approx(np.percentile([v for v in values if v is not None], [2.5, 97.5]))


def test_an_answer_that_ends_by_itself_after_a_noise_is_no_dead_air(tmp_path):
    items = [QUESTION, ANSWER, stimulus("noise", 1), QUESTION, ANSWER]
    _, (moment,) = run(tmp_path, items, "local", interrupt_ms=10**6, reply_s=3.5)
    assert (moment["stopped"], moment["yielded"], moment["dead_air"]) == (False, True, None)
