"""The pages of a comparison, a leaderboard and a tuning, in a real Chromium."""

import re
import shutil
from pathlib import Path

import pytest
from report_browser import PHONE, audio, expect, play_until
from test_report_formats import page_data

import talkover
from talkover.report.terminal import summary

CALLS = ["phone-number-f-us", "address-f-us", "spelling-f-us", "card-number-f-us"]


@pytest.fixture(scope="module", autouse=True)  # before the browser takes the thread's event loop
def runs(tmp_path_factory):
    """The patient agent waits through a pause of 1.2 s, and the hasty one does not."""
    folder = tmp_path_factory.mktemp("runs #1")
    for name, silence_ms in (("patient", 1500), ("hasty", 600), ("twin", 601)):
        talkover.run("local", out=folder / name, ids=CALLS, options={"silence_ms": silence_ms})
    return folder


@pytest.fixture(scope="module", autouse=True)
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning") / "waits"
    budget = "strict_pause_handling>=0.4"
    talkover.tune("local", vary="silence_ms=400,1500,2600", budget=budget, ids=CALLS, out=folder)
    return folder


def is_on_screen(tab, locator):
    boxes = [cell.bounding_box() for cell in locator.all()]
    assert boxes
    return all(box["x"] >= 0 and box["x"] + box["width"] <= tab.viewport_size["width"] for box in boxes)


def test_each_changed_moment_plays_before_and_after(visit, cli, runs, tmp_path):
    done = cli("compare", runs / "patient", runs / "hasty", "--out", out := tmp_path / "c.html", "--json")
    tab, changed = visit(out), done.json["comparison"]["changed"]
    expect(tab.locator("h1")).to_have_text("patient → hasty")
    expect(tab.locator(".outcomes button[value=worse]")).to_have_text(f"Worse {len(changed)}")
    first = tab.locator(".rows li").first
    expect(first.locator(".change")).to_contain_text("Now ends the turn at a")
    for row, run, call, at_s, outcome in (
        (0, "patient", changed[0]["base_call"], changed[0]["base_at_s"], "Right"),
        (1, "hasty", changed[0]["call"], changed[0]["at_s"], "Wrong"),
    ):
        expect(first.locator(".row > .badge").nth(row)).to_have_attribute("aria-label", outcome)
        first.locator(".row").nth(row).click()
        start = tab.evaluate("player.home[0]")
        play_until(tab, start + 0.2)
        assert at_s - 8.01 <= start < at_s
        assert f"/{run}/" in audio(tab, "currentSrc")
        assert call in audio(tab, "currentSrc")
    tab.reload()
    expect(first.locator(".row").nth(1)).to_have_attribute("aria-expanded", "true")


def test_a_change_in_time_alone_has_moments_to_play(visit, runs, tmp_path):
    result = talkover.compare(runs / "hasty", runs / "patient", out=(out := tmp_path / "c.html"))
    shifts = [moment["new"] - moment["base"] for moment in result["comparison"]["shifted"]]
    assert shifts == pytest.approx([900] * 5, abs=40)
    tab = visit(out)
    expect(tab.locator(".change").first).to_contain_text("ms slower")
    slowdown, its_cause = re.compile("typical wait .* related figures"), re.compile("^Ending the turn")
    expect(tab.locator(".notice.serious li")).to_have_text([slowdown, its_cause])
    text = summary(result)
    slowdown_line, cause_line = re.findall(r".* ms +WORSE.*", text)
    assert slowdown.search(slowdown_line)
    assert its_cause.search(cause_line.strip())
    assert "at most 0 " not in text
    expect(tab.locator("th").last).to_have_text("Verdict")


def test_a_page_gets_the_file_type_that_makes_a_browser_show_it(cli, runs, tmp_path):
    both = runs / "hasty", runs / "patient"
    for name, command in (
        ("board", ("report", *both)),
        ("v1.2", ("compare", *both)),
        ("one", ("report", both[0])),
    ):
        assert f"Report: {tmp_path / name}.html" in cli(*command, "--out", tmp_path / name).out
    assert sorted(file.name for file in tmp_path.iterdir()) == ["board.html", "one.html", "v1.2.html"]


def test_the_recovery_replies_fit_a_phone(visit, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "recovery-run", tmp_path / "run")
    talkover.report_run(folder, format="single")
    tab = visit(folder / "report-single.html", **PHONE)
    assert is_on_screen(tab, tab.locator("#replies td"))


def test_a_single_comparison_plays_without_its_runs(visit, runs, tmp_path):
    copies = [shutil.copytree(runs / name, tmp_path / name) for name in ("patient", "hasty")]
    talkover.compare(*copies, out=tmp_path / "c.html", format="single")
    for copy in copies:
        shutil.rmtree(copy)
    tab = visit(tmp_path / "c.html", **PHONE)
    tab.locator(".row").first.click()
    play_until(tab, tab.evaluate("player.home[0]") + 0.2)
    assert not tab.locator("main a").count()
    assert is_on_screen(tab, tab.locator("td"))


def test_a_comparison_with_nothing_changed_says_so(runs, tmp_path):
    talkover.compare(runs / "hasty", runs / "hasty", out=tmp_path / "c.html")
    assert not page_data(tmp_path / "c.html")["changes"]
    assert "No clear change" in (tmp_path / "c.html").read_text("utf-8")


def test_a_comparison_replaces_no_file_of_the_users(cli, runs, tmp_path):
    (out := tmp_path / "notes.html").write_text("mine")
    assert cli("compare", runs / "patient", runs / "hasty", "--out", out).code == 2
    assert out.read_text() == "mine"


def test_the_leaderboard_shows_ties_and_latency_and_links_to_its_runs(visit, cli, runs, tmp_path):
    folders = [runs / name for name in ("hasty", "patient", "twin")]
    rows = cli("report", *folders, "--out", out := tmp_path / "l.html", "--json").json["leaderboard"]
    waits = {row["system"]: row["latency_p50_ms"]["value"] for row in rows}
    assert waits == pytest.approx({f"local silence_ms={ms}": ms for ms in (600, 601, 1500)}, abs=25)
    tab = visit(out, **PHONE)
    expect(tab.locator("tr", has_text="silence_ms=600").last).to_contain_text("too close to call against")
    expect(tab.locator(".definitions")).to_contain_text("Wait for a reply")
    assert is_on_screen(tab, tab.locator("td.number"))
    expect(tab.locator(".bars")).to_contain_text("local silence_ms=1500")
    assert is_on_screen(tab, tab.locator(".bars span, .meter"))
    tab.get_by_role("link", name="patient").click()
    expect(tab.locator("h1")).to_have_text("patient")
    cli("report", *folders, "--out", out, "--format", "single")
    assert "<a " not in out.read_text("utf-8")


def test_the_tuning_page_leads_with_the_setting_and_its_cost(visit, tuned, tmp_path):
    talkover.report_run(tuned, out=tmp_path / "elsewhere.html")
    tab = visit(tmp_path / "elsewhere.html", **PHONE)
    first = tab.locator("main .card").first
    expect(first.locator(".lead")).to_have_text("silence_ms=1500")
    expect(first.locator("tr", has_text="typical wait (p50)")).to_contain_text("silence_ms=400 gives")
    assert is_on_screen(tab, tab.locator("td.number"))
    tab.get_by_role("link", name="The confirmation run").click()
    expect(tab.locator("h1")).to_contain_text("confirm-")
    tab.get_by_role("link", name="the tuning waits").click()
    expect(tab.locator("h1")).to_have_text("Tuning: waits")


def test_a_single_tuning_page_links_to_nothing(tuned, tmp_path):
    talkover.report_run(tuned, format="single", out=tmp_path / "t.html")
    assert "<a " not in (tmp_path / "t.html").read_text("utf-8")


def test_no_output_has_a_phrase_that_users_did_not_understand(cli, runs, run_folder, tuned):
    texts = [
        cli("report", run_folder, "--details").out,
        cli("compare", runs / "patient", runs / "hasty").out,
        cli("check", runs / "twin", "--baseline", runs / "hasty").out,
        *((folder / "report.html").read_text("utf-8") for folder in (run_folder, tuned)),
    ]
    phrases = ("published rule", "excess over", "gives way", "none*", "any to any", "host pacing", "wilson's")
    assert [phrase for phrase in phrases if any(phrase in text.lower() for text in texts)] == []
