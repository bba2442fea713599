"""Verdicts with no judge, against a desk whose habit after an interruption is known."""

import pytest
import yaml
from racing_agent import SCRIPT, racing

import talkover
from talkover.runs.opening import open_run
from talkover.runs.result import read_run

FILLER = {"caller": "Okay.", "kind": "backchannel"}
WHAT = {"caller": "Sorry, what was that?", "kind": "cut_in"}


def verdicts(folder, agent, then=None, after="open", **settings):
    script = yaml.safe_load(SCRIPT.read_text())
    if then:
        next(answer for answer in script["answers"] if answer["id"] == after)["then"] = {
            **then,
            "offset_s": 1,
        }
        script["probes"] = "off"
    (folder / "booking.yaml").write_text(yaml.safe_dump(script))
    talkover.run(
        agent, scripts=folder / "booking.yaml", transcribe_model="none", out=folder / "run", **settings
    )
    with open_run(folder / "run") as stored:
        return [
            m["recovery"]
            for _, score in read_run(stored).outcomes
            for m in score["moments"]
            if "recovery" in m
        ]


@pytest.mark.parametrize(
    "then", [FILLER, WHAT, *({**WHAT, "type": t} for t in ("topic_switch", "pushback", "impatient"))]
)
@pytest.mark.parametrize(
    ("habit", "verdict", "rests_on"),
    [
        ("asks_again", "pass", "asked again for “name”"),
        ("moves_on", "fail", "no answer to “name”"),
        ("goes_back", "fail", "asked again for “open”"),
        ("wanders", "fail", "did not come back"),
        ("stays_silent", "fail", "until the caller spoke up"),
    ],
)
def test_each_type_is_judged_by_where_the_workflow_goes_on(tmp_path, then, habit, verdict, rests_on):
    [found] = verdicts(tmp_path, racing(habit=habit), then)
    assert (found["verdict"], rests_on in found["rests_on"]) == (verdict, True)


@pytest.mark.parametrize(
    ("habit", "then", "failed"),
    [
        (None, FILLER, []),
        ("resumes", FILLER, []),
        ("resumes", WHAT, []),
        ("did_not_catch", FILLER, ["kept_its_place", "took_no_turn"]),
        ("plays_the_rest", WHAT, ["drops_the_rest"]),
    ],
)
def test_what_it_says_next_counts_too(tmp_path, habit, then, failed):
    [found] = verdicts(tmp_path, racing(habit=habit), then)
    assert found["verdict"] == ("fail" if failed else "pass")
    assert [name for name, passed in found["checks"].items() if not passed] == failed


def test_a_hum_that_is_talked_through_and_taken_for_a_yes_fails(tmp_path):
    [found] = verdicts(tmp_path, racing("hum_is_a_yes"), {**FILLER, "at": "after_holding"}, "day")
    assert (found["verdict"], found["rests_on"]) == ("fail", "it went on with no answer to “confirm”")


@pytest.mark.parametrize(
    ("habit", "verdict", "rests_on"),
    [(None, "pass", "called book(day: Monday)"), ("keeps_the_old_day", "fail", "Friday")],
)
def test_a_correction_is_judged_by_the_tool_call(tmp_path, habit, verdict, rests_on):
    [found] = verdicts(tmp_path, racing(habit=habit), ids="booking-f-us-correct-day")
    assert (found["type"], found["verdict"], rests_on in found["rests_on"]) == (
        "correction",
        verdict,
        True,
    )
