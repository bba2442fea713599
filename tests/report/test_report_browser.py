"""The page in a real Chromium, opened from the disk."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from report_browser import PHONE, audio, expect, play_until

import talkover
from talkover.report.html import write_report
from talkover.report.single import write_single
from talkover.report.verdicts import verdicts


def rows(tab):
    return tab.locator("#moments .row")


def test_one_click_plays_a_moment_and_it_ends_by_itself(visit, run_folder, run_page):
    tab, second = visit(run_folder / "report.html"), verdicts(run_page)[1]
    assert audio(tab, "paused")
    rows(tab).nth(1).click()
    start = tab.evaluate("player.home[0]")
    assert second.span.start - 8.01 <= start <= second.span.start - 2.99
    assert start - 0.01 <= audio(tab, "currentTime") < second.span.end
    play_until(tab, start + 0.3)
    assert audio(tab, "duration") == pytest.approx(second.call.duration_s, abs=0.01)
    expect(tab.locator(".timeline .playhead")).not_to_have_attribute("style", "left: 0%;")
    expect(tab.locator("#player .facts")).to_contain_text("Stay silent: the caller has not finished.")
    expect(tab.locator("#player .words")).to_contain_text(second.words.split(" … ")[0])
    assert tab.locator(".speech.caller").count()
    assert tab.locator(".speech.agent").count()
    end = second.span.end + 2.5
    tab.get_by_label("Position in the call").fill(f"{end - 0.25:.1f}".removesuffix(".0"))
    expect(tab.locator(".toggle")).to_have_text("Play")
    assert end - 0.01 <= audio(tab, "currentTime") < second.call.duration_s - 0.5


def test_a_server_with_no_byte_ranges_plays_the_moment_and_not_the_calls_start(visit, served):
    tab = visit(served, "#moments?outcome=all&search=early+afternoon")
    start = tab.evaluate("document.querySelector('.row').open() ?? player.home[0]")
    assert start > 10
    rows(tab).first.click()
    play_until(tab, 0.01)
    assert start - 0.01 <= audio(tab, "currentTime") < start + 5
    play_until(tab, start + 0.2)


def test_filters_agree_with_the_figures(visit, run_folder, run_page):
    tab = visit(run_folder / "report.html")
    status, pauses = tab.locator("#moments [role=status]"), run_page.result["end_of_turn"]
    tab.get_by_label("Kind").select_option("pause")
    tab.get_by_label("Voice").select_option("m-us")
    figure = pauses["by_voice"]["m-us"]["strict_pause_handling"]
    expect(status).to_have_text(f"{round((1 - figure['value']) * figure['n'])} moments, worst first")
    tab.get_by_role("button", name=re.compile(r"^All \d")).click()
    expect(rows(tab)).to_have_count(figure["n"])
    tab.get_by_label("Search the moments").fill("EARLY afternoon")
    expect(rows(tab)).to_have_count(1)
    tab.get_by_label("Search the moments").fill("no such words")
    expect(status).to_have_text("No moment matches")


def test_controls_are_listed_only_when_asked_for(visit, run_folder, run_page):
    tab = visit(run_folder / "report.html")
    others = sum(v.kind.name not in ("control", "wait") for v in verdicts(run_page))
    expect(tab.get_by_role("button", name=f"All {others}")).to_be_visible()
    tab.get_by_label("Kind").select_option("control")
    scored = run_page.result["interruptions"]["controls"]["scored"]
    expect(tab.locator("#moments [role=status]")).to_contain_text(f"{scored} moments")


def test_a_finding_plays_its_worst_moment(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.locator(".findings li", has_text="backchannels").get_by_role("button").click()
    expect(tab.locator(".row.playing")).to_contain_text("Stopped for a backchannel")


def test_the_keyboard_is_enough(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.get_by_label("Search the moments").focus()
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        tab.keyboard.press(key)
    expect(rows(tab).nth(1)).to_have_class("row playing")
    tab.keyboard.press("Space")
    expect(tab.locator(".toggle")).to_have_text("Play")
    before = float(tab.get_by_label("Position in the call").input_value())
    tab.keyboard.press("ArrowRight")
    assert float(tab.get_by_label("Position in the call").input_value()) == pytest.approx(before + 1)
    tab.keyboard.press("Escape")
    expect(tab.locator("#player")).to_be_hidden()
    for _ in range(7):  # past the rows that were shown at first
        tab.keyboard.press("ArrowDown")
    expect(rows(tab).nth(8)).to_be_focused()


def test_a_whole_call_plays(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.get_by_label("Search the calls").fill("phone m-us")
    tab.locator("#calls .row").click()
    tab.get_by_label("Position in the call").fill("30")
    play_until(tab, 30.1)
    assert "phone-number-m-us" in audio(tab, "src")
    expect(tab.locator("#player .dialogue")).to_contain_text("early afternoon")
    expect(tab.locator("#calls .ending")).to_have_text("The caller hung up")


def test_markup_stays_text_and_audio_outside_the_folder_plays(visit, markup_page):
    write_report(markup_page)
    tab, text = visit(markup_page.folder / "report.html"), markup_page.title
    tab.get_by_role("button", name=re.compile(r"^All \d")).click()
    expect(rows(tab)).to_have_count(2)
    for row in tab.locator(".row").all():
        row.click()
        assert tab.locator("img, script").count() == 2  # the data and our own script
        assert not tab.locator("b", has_text="bold").count()
    play_until(tab, 0.1)
    expect(tab.locator("h1")).to_have_text(text)
    for selector in (
        ".notice.serious",
        "#moments .detail",
        "#calls .what",
        "#calls .ending",
        "#player .dialogue",
    ):
        expect(tab.locator(selector).first).to_contain_text(text)


def test_missing_audio_is_explained(visit, run_folder, tmp_path):
    tab = visit(shutil.copy(run_folder / "report.html", tmp_path / "report.html"))
    rows(tab).first.click()
    expect(tab.get_by_role("alert")).to_contain_text(
        re.compile(r"could not be loaded from calls/\S+/audio.flac")
    )
    expect(tab.locator(".toggle")).to_have_text("Play")


def test_a_dropped_moment_says_why_and_needs_no_time(visit, make_page):
    page = make_page({"kind": "cut_in", "at_s": None, "dropped": "event_not_reached"}, suite="interruptions")
    write_report(page)
    tab = visit(page.folder / "report.html")
    rows(tab).click()
    expect(rows(tab)).to_contain_text("Not scored: the call ended before it")
    expect(tab.get_by_role("alert")).to_contain_text("no audio")


def test_a_single_file_plays_alone_and_in_step_with_the_timeline(visit, run_page, tmp_path):
    call = run_page.calls[0]
    write_single(replace(run_page, calls=[call]), out := tmp_path / "one.html")
    tab = visit(out)
    rows(tab).first.click()
    play_until(tab, audio(tab, "currentTime") + 0.2)
    assert audio(tab, "src").startswith("data:audio/mpeg")
    onset = tab.evaluate(
        """async ([url, after]) => {
            const bytes = Uint8Array.from(atob(url.split(",")[1]), (c) => c.charCodeAt(0));
            const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
            const loud = (x, i) => i > after * 16000 && Math.abs(x) > 0.005;
            return sound.getChannelData(0).findIndex(loud) / 16000;
        }""",
        [audio(tab, "src"), call.caller[0][0] - 0.3],
    )
    assert onset == pytest.approx(call.caller[0][0], abs=0.03)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_needs_no_sideways_scrolling(visit, run_folder, scheme):
    tab = visit(run_folder / "report.html", viewport={"width": 360, "height": 700}, color_scheme=scheme)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    red = int(re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")


def test_a_thousand_calls_make_no_more_elements_than_ten(visit, run_page, tmp_path):
    def elements(count):
        calls = [
            replace(run_page.calls[0], id=str(i), moments=run_page.calls[0].moments) for i in range(count)
        ]
        write_report(replace(run_page, calls=calls), out := tmp_path / f"{count}.html")
        tab = visit(out)
        assert len(json.loads(tab.locator("#data").text_content())["calls"]) == count
        return tab.locator("#moments *, #calls *").count()

    assert elements(1000) == elements(10)


def position(tab):
    return float(tab.get_by_label("Position in the call").input_value())


def open_row(tab):
    return tab.locator(".row[aria-expanded=true]")


def test_a_copied_link_opens_the_same_moment_under_the_same_filters(visit, run_folder):
    tab = visit(run_folder / "report.html", permissions=["clipboard-read", "clipboard-write"])
    tab.get_by_label("Kind").select_option("turn_end")
    tab.get_by_label("Voice").select_option("m-us")
    rows(tab).nth(1).click()
    tab.locator("#player .copy").click()
    expect(tab.locator("#player .copy")).to_have_text("Copied")
    link = tab.evaluate("navigator.clipboard.readText()")
    other = visit(run_folder / "report.html", link[link.rindex("#") :])
    assert open_row(other).inner_text() == open_row(tab).inner_text()
    expect(open_row(other)).to_be_in_viewport()
    expect(other.get_by_label("Voice")).to_have_value("m-us")
    assert audio(other, "paused")


def test_reload_and_back_keep_the_place(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.get_by_role("button", name=re.compile(r"^All \d")).click()
    tab.get_by_role("button", name="Show more moments").click()
    rows(tab).nth(12).click()
    opened, count = open_row(tab).inner_text(), rows(tab).count()
    tab.reload()
    assert (open_row(tab).inner_text(), rows(tab).count()) == (opened, count)
    expect(open_row(tab)).to_be_in_viewport()
    tab.get_by_label("Search the moments").press_sequentially("five")
    assert rows(tab).count() < count
    tab.go_back()
    expect(tab.get_by_label("Search the moments")).to_have_value("")
    assert (open_row(tab).inner_text(), rows(tab).count()) == (opened, count)


def test_a_link_to_something_that_is_gone_says_so_and_shows_the_page(visit, run_folder):
    tab = visit(run_folder / "report.html", "#moments?kind=gone&outcome=%3Cb%3E&call=x/y&moment=pause&at=1")
    expect(rows(tab)).to_have_count(8)
    expect(tab.get_by_role("alert")).to_contain_text("the call x/y, which this page does not have")
    tab = visit(run_folder / "report.html", "#moments?call=end-of-turn/phone-number-f-us&moment=pause&at=999")
    expect(tab.get_by_role("alert")).to_contain_text("a moment that phone-number-f-us does not have")


def test_the_keyboard_keeps_its_row_after_back_to_a_section(visit, run_folder):
    tab = visit(run_folder / "report.html", "#calls")
    row = tab.locator("#calls .row").nth(1)
    row.press("Enter")
    tab.go_back()
    tab.wait_for_timeout(300)  # the browser moves the focus after the page has
    expect(row).to_be_focused()


def test_the_keyboard_keeps_its_row_after_back(visit, run_folder):
    tab = visit(run_folder / "report.html")
    for number in (2, 4):
        rows(tab).nth(number).press("Enter")
    for _ in range(2):  # to the row before, and then to the page with none chosen
        tab.go_back()
        expect(rows(tab).nth(2)).to_be_focused()


@pytest.mark.parametrize("across", [0.03, 0.5, 0.97])
def test_a_tap_on_the_strip_lands_where_it_was(visit, run_folder, run_page, across):
    tab, strip = (tab := visit(run_folder / "report.html", **PHONE)), tab.locator(".overview")
    box = strip.bounding_box()
    strip.tap(position={"x": across * box["width"], "y": 10})
    assert position(tab) == pytest.approx(across * verdicts(run_page)[0].call.duration_s, abs=0.3)


def test_a_moments_time_is_whole_on_a_phone(visit, run_folder):
    tab = visit(run_folder / "report.html", "#moments?outcome=all&kind=backchannel", **PHONE)
    times = tab.locator("#moments .where span:last-child")
    assert times.evaluate_all("all => all.length && all.every(t => t.scrollWidth <= t.clientWidth)")


def test_the_keys_work_after_a_click_on_the_timeline(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.locator(".timeline").click()
    scrolled = tab.evaluate("scrollY")
    tab.keyboard.press("Space")
    expect(tab.locator(".toggle")).to_have_text("Pause")
    assert tab.evaluate("scrollY") == scrolled
    tab.keyboard.press("Escape")
    expect(tab.locator("#player")).to_be_hidden()


def test_a_double_click_on_listen_plays_the_worst_moment(visit, run_folder):
    tab = visit(run_folder / "report.html")
    tab.locator(".findings li", has_text="pauses").get_by_role("button").dblclick(delay=40)
    expect(rows(tab).first).to_have_class("row playing")


def test_an_opened_call_explains_its_marks_and_leads_to_its_moments(visit, run_folder, run_page):
    tab = visit(run_folder / "report.html")
    tab.locator("#player .facts").get_by_role("button").click()
    call = verdicts(run_page)[0].call
    expect(tab.locator("#calls .row[aria-expanded=true]")).to_contain_text(call.id)
    own = sorted(
        (v for v in verdicts(run_page) if v.call is call and v.kind.name != "wait"),
        key=lambda v: v.span.start,
    )
    listed = tab.get_by_role("group", name="Dialogue").locator(".note")
    shown = listed.evaluate_all("all => all.filter(node => node.moment).map(node => node.moment.what)")
    assert shown == [v.what for v in own]
    listed.last.click()
    expect(tab.locator(".toggle")).to_have_text("Pause")
    assert own[-1].span.start - 8.01 <= position(tab) <= own[-1].span.end + 2.5


def test_search_finds_a_family_and_any_style_of_apostrophe(visit, run_folder, run_page):
    tab = visit(run_folder / "report.html", "#moments?outcome=all")
    status, family = tab.locator("#moments [role=status]"), run_page.calls[-1].tags["family"]
    tab.get_by_label("Search the moments").fill(family.replace("_", " "))
    expect(rows(tab).first).to_contain_text(run_page.calls[-1].id)
    tab.get_by_label("Search the moments").fill("'")
    straight = status.inner_text()
    tab.get_by_label("Search the moments").fill("\N{RIGHT SINGLE QUOTATION MARK}")
    assert status.inner_text() == straight != "No moment matches"


def test_a_slow_recorded_reply_is_drawn_where_it_began_and_plays_with_its_question(visit, make_page):
    page = make_page({"kind": "reply", "at_s": 20.0, "latency_ms": 9000}, suite="recorded")
    write_report(replace(page, calls=[replace(page.calls[0], caller=[[6, 11]], agent=[[20, 24]])]))
    tab = visit(page.folder / "report.html")
    left = {name: tab.locator(name).bounding_box()["x"] for name in (".acted", ".speech.agent")}
    assert left[".acted"] == pytest.approx(left[".speech.agent"], abs=2)
    assert position(tab) < 6


def test_an_analysis_plays_when_copied_or_reached_through_a_link(visit, run_page, tmp_path):
    (calls := tmp_path / "project" / "calls").mkdir(parents=True)
    shutil.copy(run_page.calls[0].audio, calls / "one.flac")
    talkover.analyze(calls, out=(out := calls.parent / "out"))
    (tmp_path / "link").symlink_to(out)
    (other := tmp_path / "other" / "calls").mkdir(parents=True)  # another recording, of the same name
    shutil.copy(run_page.calls[-1].audio, other / "one.flac")
    for folder in (tmp_path / "link", shutil.copytree(out, other.parent / "out")):
        tab = visit(folder / "report.html")
        tab.locator("#calls .row").click()
        play_until(tab, 0.2)
        assert audio(tab, "duration") == pytest.approx(run_page.calls[0].duration_s, abs=0.01)
