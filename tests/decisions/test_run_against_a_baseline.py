"""`run --baseline`."""

import json

import pytest

import talkover
from talkover.decisions.sequential import early_looks, most_informative_first
from talkover.suites.suite import Call, Outcome


def test_a_regression_stops_the_run_and_the_rest_can_be_made_later(runs, pause_scripts, tmp_path, cli):
    flags = ("--agent", "local", "-o", "silence_ms=2000", "--scripts", pause_scripts, "--out", tmp_path)
    done = cli("run", *flags, "--baseline", runs / "patient", "--json")
    assert (done.code, done.json["failed"], done.json["incomplete"]) == (1, [], [])
    assert "end_of_turn.latency_p50_ms" in done.json["check"]["regressions"]
    made = done.json["end_of_turn"]["calls"]
    assert done.json["comparison"]["figures"]["end_of_turn.latency_p50_ms"]["n"] == made < 12
    assert f"stopped after {made} of its 12 calls" in done.json["notes"][0]
    assert talkover.check(tmp_path, baseline=runs / "patient")["check"]["broken"]

    settings = {"options": {"silence_ms": "2000"}, "scripts": pause_scripts, "out": tmp_path}
    assert talkover.run("local", baseline=runs / "patient", **settings)["end_of_turn"]["calls"] == made
    with pytest.raises(talkover.InputError, match="so it is no baseline"):
        talkover.run("local", baseline=tmp_path, **settings | {"out": tmp_path / "other"})
    whole = talkover.run("local", **settings)
    assert (whole["end_of_turn"]["calls"], whole["notes"], "check" in whole) == (12, [], False)


def test_a_margin_that_is_met_stops_it_once_nothing_can_be_grossly_worse(tmp_path):
    talkover.run("local", scripts="builtin:gating", out=tmp_path / "base")
    met = talkover.run("local", baseline=tmp_path / "base", within="turn_taking=70%", out=tmp_path / "new")
    assert (met["check"]["passed"], 16 < len(list(tmp_path.glob("new/calls/*"))) < 87) == (True, True)
    for figure in met["comparison"]["figures"].values():
        assert not figure["gated"] or figure["largest_regression"] is not None
    assert talkover.check(tmp_path / "new", baseline=tmp_path / "base")["check"]["passed"]


def test_a_margin_that_is_not_met_is_incomplete(runs, pause_scripts, tmp_path):
    def run(within):
        settings = {"options": {"silence_ms": 1200}, "scripts": pause_scripts, "out": tmp_path}
        return talkover.run("local", baseline=runs / "patient", within=within, **settings)

    assert run("turn_taking=70%")["check"]["passed"]
    unmet = run("turn_taking=10%")
    assert (unmet["check"]["passed"], unmet["check"]["broken"], unmet["end_of_turn"]["calls"]) == (
        False,
        False,
        12,
    )
    assert unmet["check"]["margins"][0]["minutes_needed"] > unmet["comparison"]["minutes"]


def test_it_takes_its_calls_from_the_baseline(tmp_path):
    talkover.run("local", scripts="builtin:gating", ids="gating-pauses-01", voices="m-us", out=tmp_path / "a")
    result = talkover.run("local", baseline=tmp_path / "a", out=tmp_path / "b")
    calls = json.loads((tmp_path / "b" / "run.json").read_text())["calls"]
    assert ([call["id"] for call in calls], result["check"]["passed"]) == (["gating-pauses-01-m-us"], True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ids": "call-00"}, "cannot be compared"),
        ({"within": "latency=5"}, "no figure 'latency'"),
        ({"within": "turn_taking=5%", "baseline": None}, "needs a baseline"),
        ({"baseline": "nowhere"}, "is not a folder"),
    ],
)
def test_wrong_input_is_named_before_any_call(runs, pause_scripts, tmp_path, settings, message):
    with pytest.raises(talkover.InputError, match=message):
        talkover.run(
            "local", scripts=pause_scripts, out=tmp_path / "r", **{"baseline": runs / "patient"} | settings
        )
    assert not (tmp_path / "r").exists()


def test_the_order_mixes_the_kinds_of_moment_whatever_the_agent_did():
    def order(waited):
        kinds = [["pause"] * 4, ["pause"] * 6, [], ["cut_in"] * 2, ["pause"] * 5]
        moments = [[{"kind": kind, "waited": waited[n]} for kind in own] for n, own in enumerate(kinds)]
        call = Call(id="", suite="conversation", mode="", input="")
        return most_informative_first([Outcome(call, {"moments": own}) for own in moments], [30] * 5)

    assert (
        order([True, False, True, True, False]) == order([False, True, True, True, True]) == [1, 3, 4, 0, 2]
    )


def test_the_early_looks_share_a_fixed_risk():
    assert list(early_looks(45)) == [4, 6, 8, 12, 16, 24, 32]
    assert (sum(early_looks(900).values()), early_looks(4)) == (pytest.approx(0.01), {})
