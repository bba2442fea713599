"""Agents that lead a call with short answers, on the virtual clock. The truth is each agent's own log."""

import json

import pytest
from material import ANSWER, moments, write_script
from unscripted_agent import Unscripted
from workflow_agent import Workflow, agrees, spoke_into_tool_call, truth

import talkover

QUESTION = {"say": [1]}
STIMULI = ("cut_in", "backchannel", "noise")
LATE_SOUNDS = [
    *(QUESTION, ANSWER, {"say": [0.4], "kind": "backchannel", "offset_s": 7.5}),
    *(QUESTION, ANSWER, {"say": [0.4], "kind": "backchannel", "offset_s": 10}),
    *(QUESTION, ANSWER, {"say": [1.2], "kind": "cut_in", "offset_s": 8}),
    ANSWER,
]


def run(folder, items, agent=Workflow, **options):
    script = write_script(folder / "scripts", items)
    result = talkover.run(agent, options=options, scripts=script, out=folder / "run")
    (call,) = folder.glob("run/calls/*")
    return result, call


def spoke_into_it(call):
    return spoke_into_tool_call(json.loads((call / "events.json").read_text()), truth(call))


@pytest.mark.parametrize(
    ("agent", "options", "interrupted"),
    [
        (Workflow, {}, [True, True, True]),
        (Workflow, {"streams": False}, [True, True, True]),
        (Workflow, {"barge_in": False}, [False, False, False]),
        (Workflow, {"stop_ms": 700}, [False, False, True]),
        (Unscripted, {"resumes_ms": 500}, [True, True, True]),
        (Unscripted, {"voice": "f-gb", "gaps_s": (0.5, 1.1), "barge_in": False}, [False, False, False]),
    ],
)
def test_stimuli_are_fitted_to_short_answers_and_judged_as_the_log_says(
    tmp_path, agent, options, interrupted
):
    _, call = run(tmp_path, LATE_SOUNDS, agent, **options)
    found = moments(tmp_path / "run", *STIMULI)
    assert [m["dropped"] or m["interrupted"] for m in found] == interrupted
    assert all(agrees(m, truth(call)) for m in found)


@pytest.mark.parametrize(("answers", "transcripts"), [([ANSWER], True), ([ANSWER, ANSWER], False)])
def test_the_caller_waits_through_a_holding_line_and_times_the_answer(tmp_path, answers, transcripts):
    items = [QUESTION, *answers, QUESTION, ANSWER]
    result, call = run(tmp_path, items, order="slot,confirm,goodbye", transcripts=transcripts)
    held = moments(tmp_path / "run", "turn_end")[0]
    began_s = next(e["at_s"] for e in truth(call) if e["event"] == "began" and e["line"] == "slot")
    assert held["held"]
    assert held["latency_ms"] < 1500
    assert held["at_s"] + held["answer_ms"] / 1000 == pytest.approx(began_s, abs=0.15)
    assert result["end_of_turn"]["answer_latency_p90_ms"]["value"] > 3000
    assert not spoke_into_it(call)


def test_without_words_a_holding_line_is_learnt_and_a_note_says_so(tmp_path):
    result, call = run(tmp_path, [QUESTION, ANSWER] * 3, order="name,slot,confirm,goodbye")
    assert [m["held"] for m in moments(tmp_path / "run", "turn_end")] == [False, True, False]
    assert any("came back by itself" in note for note in result["notes"])
    assert not spoke_into_it(call)


def test_a_goodbye_keeps_the_moments_before_it_and_drops_the_rest(tmp_path):
    result, _ = run(tmp_path, [QUESTION, ANSWER] * 4, order="name,goodbye")
    assert not result["failed"]
    reasons = [m.get("dropped") for m in moments(tmp_path / "run", "turn_end")]
    assert reasons == [None, None, "agent_hung_up", "agent_hung_up"]


@pytest.mark.parametrize("opening", [[ANSWER], []])
def test_a_late_greeting_is_no_talk_over(tmp_path, opening):
    run(tmp_path, [*opening, {"say": [4]}, ANSWER, QUESTION, ANSWER], greet_after_s=6.0)
    assert not moments(tmp_path / "run", "talk_over")
    assert moments(tmp_path / "run", "turn_end")[0].get("dropped") == (None if opening else "late_greeting")


def test_a_cut_in_into_the_greeting_says_whether_it_can_be_interrupted(tmp_path):
    result, _ = run(tmp_path, [ANSWER, {"say": [1], "kind": "cut_in", "offset_s": 1}, QUESTION, ANSWER])
    assert result["interruptions"]["greeting"] == {"cut_ins": 1, "interrupted": 0}
    assert any("greeting cannot be interrupted" in note for note in result["notes"])
