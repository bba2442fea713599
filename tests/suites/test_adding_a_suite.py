"""A suite that is only listed in the registry gets every command."""

import json
import shutil

import pytest

import talkover
from talkover.suites import registry


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(registry.SUITES, "toy", "toy_suite:SUITE")
        for name, wait_ms in (("quick", 1800), ("slow", 2300)):
            talkover.run(
                "local", suites=["toy"], voices=["f-us"], options={"silence_ms": wait_ms}, out=folder / name
            )
        yield folder / "quick", folder / "slow"


def result_of(folder):
    return json.loads((folder / "result.json").read_text())


def test_it_runs_with_its_figures_and_breakdowns(runs):
    quick, slow = (result_of(run)["toy"] for run in runs)
    assert quick["answered"]["value"] == 1
    assert slow["wait"]["value"] - quick["wait"]["value"] == pytest.approx(500, abs=40)
    assert sum(family["wait"]["n"] for family in quick["by_family"].values()) == quick["wait"]["n"] >= 8


def test_it_is_scored_again_to_the_digit(runs, tmp_path):
    copy = shutil.copytree(runs[0], tmp_path / "copy")
    assert talkover.score_run(copy)["toy"] == result_of(runs[0])["toy"]


def test_its_figures_take_limits_in_their_own_unit(runs):
    verdicts = [talkover.check(run, require="toy.wait<2.2s")["check"]["passed"] for run in runs]
    assert verdicts == [True, False]


def test_it_is_compared_and_gated(runs):
    quick, slow = runs
    assert talkover.compare(quick, slow)["comparison"]["figures"]["toy.wait"]["verdict"] == "worse"
    assert talkover.check(slow, baseline=quick)["check"]["regressions"] == ["toy.wait"]
    assert talkover.check(quick, baseline=quick)["check"]["passed"]


@pytest.mark.parametrize(
    ("format", "words"),
    [
        ("html", "Answered the first line after"),
        ("csv", "first_reply"),
        ("markdown", "Wait for it"),
        ("junit", "Answers the first line"),
    ],
)
def test_it_is_in_every_report(runs, tmp_path, format, words):
    talkover.report_run(runs[0], format=format, out=tmp_path / "report")
    assert words in (tmp_path / "report").read_text("utf-8")
