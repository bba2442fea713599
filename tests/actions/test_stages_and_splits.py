"""Where a wait went, which pauses ended the turn, and what was misheard. The agent's times are programmed."""

import re

import pytest
from clerk_agent import ANSWERS, ONE_CALL, clerk, run, tool, value
from hypothesis import given, settings
from hypothesis import strategies as st
from material import moments

import talkover
from talkover import Stage, ToolResult
from talkover.core.phrases import spoken_code
from talkover.core.spans import Span, Timeline
from talkover.report.advice import for_a_split
from talkover.report.terminal import summary
from talkover.suites.end_of_turn.summary import _is_too_slow_to_tell
from talkover.timeline.actions import divide_wait, find_actions, is_between_tools, split_at
from talkover.timeline.call import CallTimeline, ToolRun

STEPS = {"endpointing": 0.7, "stt": 0.2, "llm": 0.3, "tts": 0.1}
PLAIN = ANSWERS + ONE_CALL
PAUSES = ANSWERS + "probes: {kinds: [pause], pauses_s: [0.4, 1.2]}"


@pytest.mark.parametrize(
    ("stage", "words"),
    [("endpointing", "Ending the turn"), ("stt", "Recognition"), ("llm", "The model"), ("tts", "The voice")],
)
def test_the_slow_stage_is_measured_and_advised_on(tmp_path, stage, words):
    steps = STEPS | {stage: STEPS[stage] + 1.5}
    result = run(tmp_path, clerk(stages=steps), PLAIN, repeats=3)
    for name, seconds in steps.items():
        assert value(result, f"stages.{name}.p50_ms") == pytest.approx(1000 * seconds, abs=40)
    advice = result["findings"][0]["advice"]
    assert advice.startswith(words)
    assert f"gain up to {value(result, f'stages.{stage}.p50_ms'):.0f} ms" in advice


def test_livekits_delay_must_outlast_a_slow_recogniser(tmp_path):
    stages = run(tmp_path, clerk(stages=STEPS | {"stt": 2.0}), PLAIN)["stages"]
    least_ms = int(re.search(r"must be over (\d+) ms", for_a_split(stages, "livekit-agent:a.py"))[1])
    assert least_ms == pytest.approx(2700, abs=40)
    assert "must be over" not in for_a_split(stages, "pipecat:ws://bot")


def test_with_no_events_it_says_how_to_find_the_cause(tmp_path):
    result = run(tmp_path, clerk(stages=STEPS | {"llm": 2}, commits=False), PLAIN, repeats=3)
    assert "stages" not in result
    assert result["findings"][0]["advice"].startswith("To see where the time goes")


def test_compare_and_check_take_the_stages(tmp_path):
    for name, llm_s in (("base", 0.3), ("new", 0.8)):
        run(tmp_path, clerk(stages=STEPS | {"llm": llm_s}), PLAIN, name, repeats=6)
    printed = summary(talkover.compare(tmp_path / "base", tmp_path / "new"))
    assert "The model" in printed
    checks = (talkover.check(tmp_path / name, require="stages.llm.p50_ms<=500") for name in ("base", "new"))
    assert [result["check"]["passed"] for result in checks] == [True, False]


def test_tune_can_budget_a_stage(tmp_path):
    class Tuned(clerk(stages=(steps := dict(STEPS)))):
        def __init__(self, llm_s: float = 0.3):
            super().__init__()
            self.llm_s = llm_s

        async def hear(self, frame, played_s):
            steps["llm"] = self.llm_s
            await super().hear(frame, played_s)

    (tmp_path / "book.yaml").write_text(PAUSES)
    how = {"scripts": tmp_path / "book.yaml", "transcribe_model": "none"}
    result = talkover.tune(
        Tuned, vary="llm_s=0.3,0.9", budget="stages.llm.p50_ms<=500", out=tmp_path / "t", **how
    )
    assert "passed  stages.llm.p50_ms<=500: measured 300" in summary(result)


def test_a_slow_agent_that_ends_the_turn_unheard_is_not_patient(tmp_path):
    result = run(tmp_path, clerk(stages={"endpointing": 0.8, "llm": 1.5}), PAUSES)
    pauses = moments(tmp_path / "run", "pause")
    assert {(round(m["duration_s"], 1), m["split_s"] is not None) for m in pauses} == {
        (0.4, False),
        (1.2, True),
    }
    split = sum(m["duration_s"] > 1 for m in pauses) / len(pauses)
    assert value(result, "end_of_turn.strict_pause_handling") == 1
    assert value(result, "end_of_turn.split_rate") == pytest.approx(split)
    [headline] = (line for line in summary(result).splitlines() if "Waits through a pause" in line)
    assert f"{1 - split:.0%}" in headline


def test_a_reply_that_a_pause_set_off_does_not_make_it_look_quick():
    clean = [{"kind": "turn_end", "at_s": at_s, "latency_ms": 2700} for at_s in (3, 9)]
    split = [
        {"kind": "pause", "at_s": 14, "duration_s": 1.2},
        {"kind": "turn_end", "at_s": 16, "latency_ms": 600},
    ]
    assert _is_too_slow_to_tell([("call", moment) for moment in clean + split])


def test_without_its_events_such_an_agent_is_not_said_to_wait(tmp_path):
    printed = summary(run(tmp_path, clerk(stages={"endpointing": 0.8, "llm": 1.5}, commits=False), PAUSES))
    assert "waits through" not in printed.lower()
    assert "too slowly" in printed


def test_lost_pauses_are_named_also_where_no_split_is_known(tmp_path):
    class Brief(clerk(commits=False)):
        async def connect(self):
            await super().connect()
            del self.lines[:-1]

    run(tmp_path, clerk(commits=False), PAUSES, "base")
    run(tmp_path, Brief, PAUSES, "new")
    assert "Pause: only" in str(talkover.compare(tmp_path / "base", tmp_path / "new")["incomplete"])


def test_bad_events_are_counted_and_move_no_time(tmp_path):
    bad = [
        Stage("llm", float("nan")),
        Stage("magic", 1),
        Stage("tts", -1),
        ToolResult("unknown"),
        *tool("a") * 2,
    ]
    clean, spoilt = (run(tmp_path, clerk(own, stages=STEPS), PLAIN, str(len(own))) for own in ([], bad))
    assert (spoilt["failed"], spoilt["end_of_turn"]) == ([], clean["end_of_turn"])
    assert spoilt["stages"]["llm"] == clean["stages"]["llm"]
    assert spoilt["tools"]["bad_events"] == {"malformed": 3, "missing": 1, "repeated": 2, "late": 0}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.floats(0, 6), st.floats(0, 4)), max_size=8))
def test_the_shares_add_up_to_the_wait(stages):
    log = [
        {"type": "stage", "name": name, "at_s": at_s, "duration_s": length} for name, at_s, length in stages
    ]
    shares = divide_wait(Span(2, 5), find_actions(log))
    assert not shares or sum(shares.values()) == pytest.approx(3)
    assert all(seconds > -1e-9 for seconds in shares.values())


def test_what_it_misheard_is_set_beside_what_was_said(tmp_path):
    heard = ["I'd like to book a visit", "my name is Maria Lopes.", "I could come on Friday."]
    result = run(tmp_path, clerk(heard=heard), PLAIN)
    lines = moments(tmp_path / "run", "heard")
    assert [(m["errors"], m["lost_names"]) for m in lines] == [(0, []), (1, ["Lopez"]), (1, [])]
    assert value(result, "hearing.word_error_rate") == pytest.approx(2 / sum(m["words"] for m in lines))
    assert result["hearing"]["misheard"][0]["said"] == "My name is Maria Lopez."


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ('functions.book_visit({"day": "Friday"})', True),
        ("<tool_call>book</tool_call>", True),
        ("Calling book underscore visit now.", True),
        ("Open curly brace, day, Friday.", True),
        ("I will book your visit.", False),
        ("Our site is tools dot com.", False),
        ("Your email is ann_lee@example.com.", False),
        ("We have the right tools. Bring your car.", False),
    ],
)
def test_code_that_is_read_aloud(text, is_code):
    assert bool(spoken_code(text, ["book_visit"])) == is_code


def test_a_tool_call_read_aloud_is_a_fault(tmp_path):
    result = run(tmp_path, clerk(last='functions.book({"day": "Friday"}) Goodbye.'), PLAIN)
    assert result["faults"]["speaks_code"]["count"] == 1


@pytest.mark.parametrize(
    ("commits", "split_s"),
    [
        ({2.5: "a"}, 2.5),
        ({3.5: "a"}, 3.5),
        ({5.0: "a b"}, None),
        ({4.5: "a", 5.0: "b"}, 4.5),
        ({5.0: "a b", 7.5: "okay"}, None),  # the second is the backchannel's
    ],
)
def test_which_commits_split_a_turn(commits, split_s):
    log = [{"type": "turn_committed", "at_s": at_s, "text": text} for at_s, text in commits.items()]
    log.append({"type": "line", "at_s": 6.5, "kind": "backchannel"})
    turns, none = Timeline([Span(1, 2), Span(3, 4)]), Timeline()
    call = CallTimeline(9, turns, none, none, events=log, actions=find_actions(log))
    assert split_at(Span(2, 3), turns, call) == split_s


@pytest.mark.parametrize(
    ("runs", "is_excused"),
    [([(1, 4), (4.2, 7)], True), ([(1, 7)], False), ([(1, 4)], False), ([(4.2, 7)], False)],
)
def test_each_of_two_tools_may_have_the_same_holding_line(runs, is_excused):
    tools = [ToolRun("book", {}, Span(*run), "done") for run in runs]
    assert is_between_tools(Span(4.4, 5.5), tools) == is_excused
