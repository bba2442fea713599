"""The summary in the terminal, a run's name, and pages that move."""

import json
import re
import shutil

import pytest
from test_report_formats import page_data

import talkover
from talkover.agents import registry
from talkover.report import advice
from talkover.report.terminal import summary


def test_the_summary_fits_a_screen_and_says_what_to_try(cli, run_folder):
    brief, full = (cli("report", run_folder, *flags).out for flags in ((), ("--details",)))
    assert len(brief.splitlines()) <= 24 < len(full.splitlines())
    assert brief.index("Waits through a pause") < brief.index("What to try: Raise -o silence_ms.")
    assert "--suite all" in brief


def test_findings_are_in_the_result(run_folder):
    result = json.loads((run_folder / "result.json").read_text())
    assert [finding["kind"] for finding in result["findings"]][:2] == ["pause", "backchannel"]
    assert result["findings"][0]["text"] in summary(result)


@pytest.mark.parametrize("kind", advice._BY_KIND)
def test_the_options_that_advice_names_exist(kind):
    named = {name for text in advice._BY_KIND[kind].values() for name in re.findall(r"-o (\w+)", text)}
    assert named <= registry._find(kind).options.model_fields.keys()


def test_a_page_is_titled_by_its_name_or_its_folder(cli, run_folder, tmp_path):
    assert "<h1>run #1 50%</h1>" in (run_folder / "report.html").read_text("utf-8")
    flags = ("--agent", "local", "--ids", "phone-number-f-us", "--out", tmp_path / "a")
    cli("run", *flags, "--name", "Longer <wait>")
    cli("run", *flags)  # resuming keeps the name
    talkover.report_run(moved := (tmp_path / "a").rename(tmp_path / "b"))
    assert "<h1>Longer &lt;wait&gt;</h1>" in (moved / "report.html").read_text("utf-8")


@pytest.fixture
def project(run_page, tmp_path):
    (calls := tmp_path / "project" / "calls").mkdir(parents=True)
    shutil.copy(run_page.calls[0].audio, calls / "one.flac")
    talkover.analyze(calls, out=calls.parent / "out", name="Week 1")
    return calls.parent


def test_an_analysis_that_moved_with_its_recordings_keeps_its_audio(project, tmp_path):
    moved = project.rename(tmp_path / "moved")
    talkover.report_run(moved / "out")
    assert page_data(moved / "out" / "report.html")["calls"][0]["audio"] == "../calls/one.flac"
    assert "<h1>Week 1</h1>" in (moved / "out" / "report.html").read_text("utf-8")
    talkover.report_run(moved / "out", format="single")
    assert page_data(moved / "out" / "report-single.html")["calls"][0]["audio"].startswith("data:audio")


def test_an_analysis_that_moved_alone_finds_its_recordings(project, tmp_path):
    moved = (project / "out").rename(tmp_path / "out")
    talkover.report_run(moved)
    assert page_data(moved / "report.html")["calls"][0]["audio"] == "../project/calls/one.flac"


def test_a_missing_recording_keeps_its_link_and_is_named(project):
    (project / "calls" / "one.flac").unlink()
    talkover.report_run(project / "out")
    assert page_data(project / "out" / "report.html")["calls"][0]["audio"] == "../calls/one.flac"
    with pytest.raises(talkover.InputError, match=r"one\.flac: is missing"):
        talkover.report_run(project / "out", format="single")
