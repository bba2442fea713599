"""An opened call as a dialogue, in a real Chromium."""

import json
import re
import shutil
from dataclasses import replace

import pytest
import soundfile
from clerk_agent import ANSWERS, BOOKS, ONE_CALL, clerk, tool
from desk_agent import BOOK, RATE
from material import sentence
from production import SECRET, constructed, keep
from report_browser import PHONE, audio, expect, play_until
from test_report_formats import page_data
from workflow_agent import Workflow

import talkover
from talkover.api.ranking import rank_runs
from talkover.api.reporting import read_page
from talkover.report.dialogue import distinct_names, shown_lines
from talkover.report.html import write_report
from talkover.report.terminal import summary
from talkover.report.verdicts import verdicts
from talkover.runs.folder import RunFolder
from talkover.suites.scored import ScoredCall

RECORDED_NAME = ANSWERS.replace('caller: "My name is Maria Lopez."', "audio: name.wav")
KEYED_OPENING = RECORDED_NAME.replace("""caller: "I'd like to book a visit.\"""", 'keys: "1"')
EXPECTS = KEYED_OPENING.replace("    sets:", "    expect: goodbye\n    sets:")
STUCK = ANSWERS.replace(
    "until:", '  - {when: shall I book, caller: "Yes, please.", expect: booked for $day}\nuntil:'
)


class TalksThrough(Workflow):
    """It sends its words, and does not stop for a backchannel."""

    def __init__(self):
        super().__init__(transcripts=True, stop_ms=800)


class Clears(Workflow):
    def __init__(self):
        super().__init__(transcripts=True, streams=False, clears=True)


@pytest.fixture(scope="module", autouse=True)  # before the browser takes the thread's event loop
def made(tmp_path_factory):
    """A call that books a day, a workflow with a holding line, and recordings with their logs."""
    folder = tmp_path_factory.mktemp("dialogue")

    def run(name, agent, script, **settings):
        (file := folder / f"{name}.yaml").write_text(script)
        talkover.run(agent, scripts=file, out=folder / name, transcribe_model="none", **settings)

    soundfile.write(folder / "name.wav", sentence(2.0), RATE)
    run("clerk", clerk(tool("book", day="Friday")), EXPECTS + BOOKS + ONE_CALL)
    run("stuck", clerk(), STUCK + BOOKS + ONE_CALL)
    run("cleared", Clears, BOOK, ids=["cleared-f-us-clean", "cleared-f-us-1"])
    run("book", TalksThrough, BOOK, ids=["book-f-us-clean", "book-f-us-1"])
    for name, ending in (("monday", "caller"), ("friday", "transfer")):
        keep(replace(constructed(1, turns=2), ending=ending), folder / "calls" / name / "call.wav", "retell")
    talkover.analyze(folder / "calls", out=folder / "analysis")
    return folder


def open_call(tab, search=""):
    tab.get_by_label("Search the calls").fill(search)
    tab.locator("#calls .row").first.click()
    return tab.get_by_role("group", name="Dialogue").get_by_role("button")


def test_every_turn_wait_tool_call_and_expectation_is_in_its_place(visit, made):
    lines = open_call(visit(made / "clerk" / "report.html"))
    said = [" ".join(text.split()) for text in lines.locator(".said").all_inner_texts()]
    expected = [
        "Good morning, how can I help you?",
        "Keys: 1",
        r"Replied after 1\.\d\d s",
        "What is your name?",
        "s of speech, words not known ?the recording “name”",
        r"Replied after 1\.\d\d s",
        "And which day is best?",
        "I could come in on Friday.",
        "Ran book.* day: Friday",
        r"Replied after 1\.\d\d s",
        "Thank you for your call. Goodbye.",
        "Said “goodbye”",
        "The call reached its end",
    ]
    remaining = iter(said)
    assert [line for line in expected if not any(re.search(line, text) for text in remaining)] == [], said
    assert not [text for text in said if "control" in text.lower()]


def test_what_never_happened_is_told_after_the_last_line(visit, made):
    lines = open_call(visit(made / "stuck" / "report.html"))
    said = "\n".join(lines.locator(".said").all_inner_texts())
    last_line = said.rindex("Thank you for your call. Goodbye.")
    assert said.index("Never called book") > last_line
    assert said.index("Did not say “booked for Friday”") > last_line


def test_words_that_were_cut_short_or_recognised_are_marked(made, tmp_path):
    def labels(folder):
        calls = read_page(RunFolder(folder)).calls
        return {
            call.id: [line.label for line in shown_lines(call) if line.speaker == "agent"] for call in calls
        }

    own = labels(made / "cleared")
    assert [any("cut short" in label for label in own[id_]) for id_ in sorted(own)] == [True, False]
    assert "recognised" not in str(own)
    [events] = shutil.copytree(made / "clerk", tmp_path / "run").glob("calls/*/events.json")
    events.write_text(re.sub(r'("source": ?)"transcript"', r'\1"a-model"', events.read_text(), count=1))
    talkover.score_run(tmp_path / "run")
    [(first, *others)] = labels(tmp_path / "run").values()
    assert (first, any(others)) == ("words recognised from the sound", False)


def test_a_leaderboard_says_why_conversations_have_no_rank(made):
    notes = rank_runs([made / "clerk", made / "book"])["notes"]
    assert sum("no end-of-turn calls to rank it by" in note for note in notes) == 2


def test_a_row_has_the_version_from_the_metadata(made, tmp_path):
    (metadata := tmp_path / "calls.csv").write_text("file,Version\nmonday/call.wav,v7\nfriday/call.wav,v8\n")
    talkover.analyze(made / "calls", out=tmp_path / "out", metadata=metadata)
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "version v7" in page
    assert "version v8" in page


def test_a_click_or_the_keyboard_plays_a_line(visit, made):
    tab, [call] = visit(made / "clerk" / "report.html"), read_page(RunFolder(made / "clerk")).calls
    lines = open_call(tab)
    recording = next(said for said in call.dialogue if "recording" in said)
    (line := lines.filter(has_text="the recording")).click()
    play_until(tab, recording["start_s"])
    assert audio(tab, "currentTime") < recording["end_s"]
    expect(line).to_have_class(re.compile("now"))
    tab.keyboard.press("Enter")
    expect(tab.locator(".toggle")).to_have_text("Play")
    for key in ("ArrowDown", "ArrowDown", "Enter"):  # past the wait
        tab.keyboard.press(key)
    expect(tab.locator(".line.now")).to_contain_text("And which day is best?")


def test_a_turn_end_quotes_its_own_words_and_all_of_them(made):
    def quoted(name):
        ends = (v for v in verdicts(read_page(RunFolder(made / name))) if v.kind.name == "turn_end")
        return [v.words for v in sorted(ends, key=lambda v: v.span.start)]

    assert quoted("clerk") == ["Keys: 1", "", "I could come in on Friday."]
    assert any(re.fullmatch("It's five .* … .*eight.", words) for words in quoted("book"))


def test_the_wait_for_a_holding_line_is_told_from_the_wait_for_the_answer(visit, made):
    tab = visit(made / "book" / "report.html")
    lines = open_call(tab, "conversation-book-f-us-clean")
    in_order = [
        r"Began a holding line after (1\.0\d s|9\d\d ms)",
        "One moment",
        r"Answered after 5\.\d\d s in all",
        "two open",
    ]
    expect(lines).to_contain_text(list(map(re.compile, in_order)))
    answer_s = float(lines.filter(has_text="two openings").evaluate("node => node.line.start"))
    lines.filter(has_text="Began a holding line").click()
    assert tab.evaluate("player.stopAt") > answer_s + 2
    expect(tab.locator(".acted")).to_have_count(2)


def test_the_summary_gives_both_waits_where_most_turns_get_a_holding_line(run_page):
    figures = run_page.result["end_of_turn"]
    later = figures | {"answer_latency_p50_ms": figures["latency_p50_ms"] | {"value": 4000}}
    text = " ".join(summary(run_page.result | {"end_of_turn": later}, details=False).split())
    assert re.search(r"for a first sound: \d+ ms. Typical wait for the answer: 4000 ms", text)
    assert "first sound" not in summary(run_page.result, details=False)


def test_a_reply_that_goes_on_after_a_backchannel_is_read_after_it(run_page):
    dialogue = next(call for call in run_page.calls if call.suite == "interruptions").dialogue
    sounds = [i for i, said in enumerate(dialogue) if said.get("role") == "backchannel"]
    assert {dialogue[i + 1]["speaker"] for i in sounds} == {"agent"}
    assert all(dialogue[i - 1]["end_s"] < dialogue[i]["end_s"] + 1 for i in sounds)


def test_what_the_caller_had_heard_ends_where_they_spoke(made):
    found = verdicts(read_page(RunFolder(made / "book")))
    facts = [v.facts for v in found if v.kind.name == "recovery" and "It stopped at" not in v.facts]
    assert facts
    assert [own for own in facts if own.get("The caller had heard", "").endswith("?")] == []


@pytest.mark.parametrize(
    ("name", "search", "found"),
    [
        ("book", "honda civic", 2),
        ("book", "completed", 2),
        ("book", "conversation-book-f-us-1", 1),
        ("book", "diverged", 0),
        ("analysis", "transfer", 1),
        ("analysis", "monday/call.wav", 1),
    ],
)
def test_search_finds_a_calls_words_its_ending_and_its_name(visit, made, name, search, found):
    tab = visit(made / name / "report.html")
    tab.get_by_label("Search the calls").fill(search)
    expect(tab.locator("#calls .row")).to_have_count(found)


def test_a_recordings_row_tells_it_from_others_and_its_dialogue_keeps_no_words_unasked(visit, made):
    tab = visit(made / "analysis" / "report.html", **PHONE)
    lines = open_call(tab, "monday")
    row = tab.locator("#calls .row")
    expect(row).to_contain_text(re.compile("monday/call.wav.*Ended by the caller · 2026-03-02 · version 1"))
    expect(tab.locator("#moments .where").first).to_contain_text("day/call.wav")
    expect(lines.filter(has_text="words not known")).to_have_count(5)
    expect(lines.filter(has_text=re.compile(r"Replied after \d+ ms"))).to_have_count(2)
    assert SECRET not in (made / "analysis" / "report.html").read_text("utf-8")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_an_analysis_with_no_stored_dialogue_shows_its_speech(made, tmp_path):
    file = shutil.copytree(made / "analysis", tmp_path / "old") / "result.json"
    result = json.loads(file.read_bytes())
    for call in result["calls"]:
        del call["dialogue"], call["log"]
    file.write_text(json.dumps(result))
    talkover.report_run(file.parent)
    call = page_data(file.with_name("report.html"))["calls"][0]
    assert [line[0] for line in call["lines"]] == ["agent", "caller", "agent", "caller", "agent"]
    assert call["ending"] == "The agent spoke last"


def test_a_long_reason_for_a_calls_rank_is_shown_whole(visit, make_page):
    page = make_page(suite="recorded")
    write_report(replace(page, calls=[replace(page.calls[0], remark="The agent replies slowly, " * 12)]))
    detail = visit(page.folder / "report.html").locator("#calls .detail")
    assert detail.evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_name_has_as_many_folders_as_tell_it_apart():
    paths = ["/x/a/in/call.wav", "/x/b/in/call.wav", "/x/b/in/other.wav", "alone.wav"]
    names = distinct_names([ScoredCall(path, "recorded") for path in paths])
    assert list(names.values()) == ["a/in/call.wav", "b/in/call.wav", "in/other.wav", "alone.wav"]


def test_a_faults_listen_plays_the_call_that_it_names(visit, run_page, tmp_path):
    """The sentence names the one that the log explains, and the longer one is the worst."""
    first, second = run_page.calls[:2]
    fault = {"kind": "dead_air", "at_s": 12.0, "duration_s": 4.0, "waiting_for": "agent"}
    calls = [replace(first, moments=[fault | {"duration_s": 9.0}]), replace(second, moments=[fault])]
    figures = {
        "count": 2,
        "calls": 2,
        "call_rate": {"value": 1.0, "ci95": None, "n": 2},
        "examples": [{"call": f"{second.suite}-{second.id}", "at_s": 12.0}],
    }
    result = run_page.result | {"faults": run_page.result["faults"] | {"dead_air": figures}}
    write_report(replace(run_page, calls=calls, result=result), out := tmp_path / "report.html")
    tab = visit(out)
    tab.locator(".faults li", has_text="dead air").get_by_role("button").click()
    expect(tab.locator(".row.playing")).to_contain_text(second.id)
