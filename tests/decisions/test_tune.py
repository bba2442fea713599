import re

import pytest
from material import ANSWER, write_script

import talkover
from talkover.decisions.grid import apply, parse_grid

FOUR = "call-00,call-01,call-02,call-03"


def test_it_recommends_the_fastest_within_the_budget_and_confirms_on_other_calls(
    pause_scripts, tmp_path, cli
):
    flags = (
        "--agent",
        "local",
        "--scripts",
        pause_scripts,
        "--ids",
        FOUR,
        "--vary",
        "silence_ms=600:1400:400",
    )
    done = cli("tune", *flags, "--budget", "strict_pause_handling>=0.9", "--out", tmp_path, "--json")
    tuning = done.json["tuning"]
    assert (done.code, tuning["recommended"], tuning["confirmation"]["verdict"]) == (
        0,
        {"silence_ms": "1000"},
        "holds",
    )
    assert (tuning["chosen_on"], tuning["confirmed_on"]) == (["call-00", "call-02"], ["call-01", "call-03"])
    assert "Cutting in against latency" in (tmp_path / "report.html").read_text()
    assert "* Probably too narrow" in (tmp_path / "report.html").read_text()
    none = cli("tune", *flags, "--budget", "latency_p50_ms<100", "--out", tmp_path)
    assert (none.code, "No setting is within the budget" in none.out) == (1, True)


def test_a_choice_that_only_suits_its_own_calls_is_not_confirmed(tmp_path):
    for name, pause_s in zip("abcd", (0.4, 1.5, 0.4, 1.5), strict=True):
        write_script(tmp_path / "s", [{"say": [0.6, pause_s, 0.6]}, ANSWER], name)
    budget = "strict_pause_handling>=0.9"
    result = talkover.tune(
        "local", vary="silence_ms=600,2000", budget=budget, scripts=tmp_path / "s", out=tmp_path / "t"
    )
    assert (result["tuning"]["recommended"], result["tuning"]["confirmation"]["verdict"]) == (
        {"silence_ms": "600"},
        "fails",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": "silence=1,2"}, "no option 'silence'"),
        ({"vary": "silence_ms=500,soon"}, "silence_ms"),
        ({"vary": "silence_ms=900:300:100"}, "rising"),
        ({"vary": "silence_ms=0:1e9:1"}, "at most 100"),
        ({"vary": "silence_ms=500"}, "nothing to choose"),
        ({"vary": "silence_ms=1,2", "budget": "patients>1"}, "no figure 'patients'"),
        ({"vary": "silence_ms=1,2", "ids": "call-00"}, "two or more"),
    ],
)
def test_wrong_input_is_named_before_any_call(pause_scripts, tmp_path, settings, message):
    with pytest.raises(talkover.InputError, match=message):
        talkover.tune("local", scripts=pause_scripts, out=tmp_path / "t", **settings)
    assert not (tmp_path / "t").exists()


def test_ranges_reach_their_end_and_placeholders_are_filled():
    assert [s["x"] for s in parse_grid(["x=0.1:0.3:0.1"])] == ["0.1", "0.2", "0.3"]
    assert len(parse_grid(["x=100:300:100", "y=a,b"])) == 6
    agent, options = apply({"a": "1", "b": "2", "c": "3"}, "pcm:ws://h/?a={a}", {"param.b": "{b}"})
    assert (agent, options) == ("pcm:ws://h/?a=1", {"param.b": "2", "c": "3"})


def test_a_default_limit_that_no_setting_meets_is_not_said_to_hold(pause_scripts, tmp_path, cli):
    flags = (
        "--agent",
        "local",
        "-o",
        "silence_ms=300",
        "--scripts",
        pause_scripts,
        "--ids",
        "call-00,call-01",
    )
    done = cli("tune", *flags, "--vary", "interrupt_ms=400,500", "--out", tmp_path)
    assert ("budget holds" in done.out, "met only in part" in done.out) == (False, True)
    assert re.search(r"broken +kept_turn_rate>=0.5: measured 0 \(n = \d, 95% interval 0 to 0.\d+", done.out)
