import csv
import json
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from talkover import InputError
from talkover.api import recorded
from talkover.api.reporting import report_run
from talkover.core.result import new_result
from talkover.core.table import write_csv
from talkover.report import markdown
from talkover.report.document import write_document
from talkover.report.html import write_report
from talkover.report.junit import write_junit
from talkover.report.single import write_single
from talkover.report.verdicts import verdicts

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def test_csv_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "+1", "-x", "\t1", 'a,\n"é"', -1.5, True, None, {"a": 1}]
    write_csv(path := tmp_path / "t.csv", ["n", "=cell"], [(0, cell) for cell in cells] + [{"n": 1}])
    expected = ["'=1+1", "' @SUM(A1)", "'+1", "'-x", "'\t1", 'a,\n"é"', "-1.5", "true", "", '{"a": 1}', ""]
    assert [row["'=cell"] for row in read_csv(path)] == expected


def test_csv_has_every_moment_with_its_fields(run_folder, run_page, tmp_path):
    report_run(run_folder, format="csv", out=(out := tmp_path / "new" / "m.csv"))
    rows = read_csv(out)
    assert len(rows) == sum(len(call.moments) for call in run_page.calls)
    assert [rows[0][key] for key in ("kind", "outcome", "waited")] == ["pause", "wrong", "false"]


def test_junit_fails_the_calls_with_a_wrong_moment(run_page, tmp_path):
    good = replace(run_page.calls[0], id="good", moments=[{"kind": "turn_end", "at_s": 1, "latency_ms": 5}])
    result = run_page.result | {
        "failed": [{"id": "lost", "suite": "end-of-turn", "reason": "reset\x00\ud800"}]
    }
    calls = [*run_page.calls, good, replace(good, id="empty", moments=[])]
    write_junit(replace(run_page, calls=calls, result=result), out := tmp_path / "junit.xml")
    root = ElementTree.parse(out).getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["7", "3", "1"]
    cases = {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")}
    assert (cases["good"], cases["empty"], cases["lost"]) == ([], ["skipped"], ["error"])


def test_junit_keeps_markup_as_text(markup_page, tmp_path):
    write_junit(markup_page, out := tmp_path / "junit.xml")
    assert {error.get("message") for error in ElementTree.parse(out).iter("error")} == {markup_page.title}


def test_markdown_has_the_figures_and_keeps_markup_as_text(markup_page, tmp_path):
    markdown.write_markdown(markup_page, out := tmp_path / "r.md")
    html = GITHUB.render(out.read_text("utf-8"))
    assert "<td>Replies when the caller is done</td>\n<td>100%</td>" in html
    ours = "h2 h3 p code ul li table thead tbody tr th td details summary"
    assert set(re.findall(r"<([^/][^ >]*)", html)) == set(ours.split())


@given(st.text("ab1. \n\\`*_[]()<>|~&;#!@:/-+=$", min_size=1).filter(str.strip))
def test_any_text_reads_the_same_in_markdown(text):
    tokens = GITHUB.parse(f"- {markdown.literal(text)}\n\n{markdown.table(['x'], [[text]])}")
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    shown = ["".join(child.content for child in children).replace("\u200b", "") for children in inline]
    assert shown == [" ".join(text.split()), "x", " ".join(text.split())]
    assert not re.search(r"@\w|://", markdown.literal(text))


def test_a_single_file_keeps_to_its_limit_and_says_so(run_page, tmp_path):
    write_single(run_page, out := tmp_path / "one.html", max_bytes=320_000)
    assert out.stat().st_size <= 320_000
    assert [call["id"] for call in page_data(out)["calls"] if call["audio"]] == [
        verdicts(run_page)[0].call.id
    ]
    assert "has the audio of 1 of 3 calls" in out.read_text("utf-8")
    with pytest.raises(InputError, match="even with no audio"):
        write_single(run_page, out, max_bytes=10_000)


def test_a_single_file_survives_a_damaged_recording(markup_page, tmp_path):
    markup_page.calls[0].audio.write_bytes(b"not audio")
    write_single(markup_page, out := tmp_path / "one.html")
    assert "The audio of 1 of 1 calls could not be read." in out.read_text("utf-8")


def test_a_moved_folder_gives_the_same_page(run_folder, tmp_path):
    moved = shutil.copytree(run_folder, tmp_path / run_folder.name)
    (moved / "report.html").unlink()
    assert report_run(moved) == json.loads((run_folder / "result.json").read_text())
    assert (moved / "report.html").read_bytes() == (run_folder / "report.html").read_bytes()


def test_failed_calls_come_before_the_figures(run_folder, tmp_path):
    broken = shutil.copytree(run_folder, tmp_path / "broken")
    shutil.rmtree(broken / "calls")
    assert len(report_run(broken)["failed"]) == 3
    html = (broken / "report.html").read_text("utf-8")
    assert html.index("Failed, and not scored: 3") < html.index("Nothing could be scored")
    assert "went wrong" not in html


def test_a_page_needs_no_calls(make_page):
    write_report(page := make_page(calls=[]))
    assert 'id="moments"' not in (page.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "markdwn"}, "Did you mean 'markdown'"),
        ({"out": "calls"}, "is not a file"),
        ({"out": "run.json"}, "would be lost"),
        ({"out": "run.json/report.html"}, "cannot be written"),
    ],
)
def test_bad_options_are_named(run_folder, monkeypatch, options, message):
    monkeypatch.chdir(run_folder)
    with pytest.raises(InputError, match=message):
        report_run(".", **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "has no run.json"),
        ("[]", "damaged"),
        ('{"end_of_turn": 1}', "damaged"),
        ('{"format": 2}', "later"),
    ],
)
def test_a_folder_with_no_result_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "result.json").write_text(content)
    with pytest.raises(InputError, match=message):
        report_run(tmp_path)
    assert not (tmp_path / "report.html").exists()


def test_a_result_alone_gives_its_figures(run_folder, tmp_path):
    shutil.copy(run_folder / "result.json", tmp_path)
    report_run(tmp_path, format="markdown")
    assert "| Replies when the caller is done | 100% |" in (tmp_path / "report.md").read_text("utf-8")


def test_an_analysis_is_counted_whole_where_only_its_worst_calls_are_shown(run_page, tmp_path, monkeypatch):
    monkeypatch.setattr(recorded, "PAGE_CALLS", 1)
    result = recorded.analyze([call.audio for call in run_page.calls[:2]], out=tmp_path)
    kinds = [moment["kind"] for call in result["calls"] for moment in call["moments"]]
    for name in ("html", "csv"):
        assert report_run(tmp_path, format=name)["recorded"] == result["recorded"]
    assert len(page_data(tmp_path / "report.html")["calls"]) == 1
    assert f" ms, n = {kinds.count('reply')}</text>" in (tmp_path / "report.html").read_text("utf-8")
    assert len(read_csv(tmp_path / "report.csv")) == len(kinds)


def test_the_command_prints_the_summary_or_only_the_result(cli, run_folder, tmp_path):
    done = cli("report", run_folder, "--format", "junit", "--out", out := tmp_path / "j.xml")
    assert done.code == 0
    assert done.out.startswith("Behaviour")
    assert done.out.endswith(f"Report: {out}\n")
    assert cli("report", run_folder, "--json").json == json.loads((run_folder / "result.json").read_text())


def test_another_commands_own_page_is_kept(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(new_result("a comparison")))
    write_document(tmp_path / "report.html", "A leaderboard", {}, [])
    page = (tmp_path / "report.html").read_text()
    for name, file in (("html", "report.html"), ("single", "report-single.html")):
        report_run(tmp_path, format=name)
        assert (tmp_path / file).read_text() == page
