"""The search for races, against a desk on the virtual clock that has one planted in it, or none."""

import json
import re

import pytest
import soundfile
import yaml
from following import success
from racing_agent import RACES, SCRIPT, racing

import talkover
from talkover.api.running import dry_run
from talkover.core.spans import Span
from talkover.scripts.format import Item
from talkover.scripts.voicing import clip_for
from talkover.suites.races.tools import rules_for
from talkover.timeline.call import ToolRun


def search(out, agent, scripts=SCRIPT, **settings):
    return talkover.run(agent, suites="races", scripts=scripts, transcribe_model="none", out=out, **settings)


def replay(script, agent, out):
    return talkover.run(agent, scripts=script, transcribe_model="none", out=out)


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("races") / "run"
    return folder, search(folder, racing("books_twice"))


@pytest.mark.parametrize(
    ("race", "step", "phases"),
    [
        ("books_the_old_day", "confirm", ["thinking"]),
        ("loses_the_result", "confirm", ["tool"]),
        ("hum_is_a_yes", "day", ["start", "middle", "last_word"]),
        ("dies_while_thinking", "name", ["thinking"]),
        ("books_again", "confirm", ["tool_result"]),
        ("hangs_up", "day", ["holding"]),
        ("skips_the_name", "open", ["start", "middle", "last_word"]),
    ],
)
def test_a_planted_race_is_found_at_its_place_and_its_script_fails_until_it_is_fixed(
    tmp_path, race, step, phases
):
    figures = search(tmp_path / "run", racing(race))["races"]
    [found] = figures["found"]
    assert (found["step"], found["stimulus"], found["phase"] in phases) == (step, RACES[race][1], True)
    assert figures["minutes"] <= 20
    script = tmp_path / "run" / found["script"]
    assert success(replay(script, racing(race), tmp_path / "broken")) == 0
    fixed = replay(script, racing(), tmp_path / "fixed")
    assert (success(fixed), fixed["incomplete"]) == (1, [])


def test_a_race_is_told_with_its_window_its_counts_and_its_evidence(twice):
    folder, result = twice
    [found] = result["races"]["found"]
    pattern = r"A correction (\S+) to \S+ s into `book` makes it call `book` twice: 3 of 3, against 0 of 3 .*"
    assert (
        1.3 <= float(re.fullmatch(pattern, found["text"])[1]) < found["window_s"][1] <= 3
    )  # after its holding line
    assert (folder / found["audio"]).is_file()
    assert [line[:16] for line in found["tools"] if "book" in line] == [
        "book(day: Friday",
        "book(day: Monday",
    ]
    page = (folder / "report.html").read_text()
    assert ("RACE: correction" in page, "Not tried" in page) == (True, True)


def test_it_fails_any_check_and_scores_and_resumes_to_the_same_result(twice, cli):
    folder, result = twice
    checked = cli("check", folder)
    assert (checked.code, "call `book` twice" in checked.out) == (1, True)
    assert talkover.score_run(folder) == result
    assert search(folder, racing("books_twice")) == result


@pytest.mark.parametrize(("fails", "seed"), [(0, 0), (0.1, 1), (0.1, 3)])
def test_a_sound_agent_and_one_that_fails_by_chance_have_no_race(tmp_path, fails, seed):
    result = search(tmp_path, racing(fails=fails, seed=seed))
    assert result["races"]["count"] == 0
    is_noted = any("no stimulus does so reliably" in note for note in result["notes"])
    # Seed 1 happens to fail in 5 of its 22 calls, which the minutes do not settle.
    assert (is_noted, bool(result["incomplete"])) == (seed == 3, seed == 1)
    if not fails:
        assert result["races"]["tried"] > 0.8 * result["races"]["places"]
        assert talkover.check(tmp_path, require="races.count<=0")["check"]["passed"]


def test_a_failure_that_the_minutes_do_not_settle_is_no_pass_and_more_minutes_go_on(tmp_path):
    result = search(tmp_path, racing("books_twice"), minutes=4)
    assert (result["races"]["count"], "the minutes ran out" in result["incomplete"][0]) == (0, True)
    first = {path: path.stat().st_mtime_ns for path in tmp_path.glob("calls/*/audio.flac")}
    assert search(tmp_path, racing("books_twice"), minutes=9)["races"]["count"] == 1
    assert first == {path: path.stat().st_mtime_ns for path in first}


def test_an_agent_that_fails_with_no_interruption_is_not_searched(tmp_path):
    result = search(tmp_path, racing(fails=1))
    assert (result["races"]["calls"], "fails with no interruption" in result["incomplete"][0]) == (3, True)


def test_with_no_tools_in_the_script_it_is_held_to_the_clean_calls_and_recordings_go_with_the_replay(
    tmp_path,
):
    script = yaml.safe_load(SCRIPT.read_text())
    del script["tools"], script["answers"][3]["expect"]
    clip = clip_for(Item(text=script["answers"][4]["caller"]), "f-us")
    soundfile.write(tmp_path / "done.wav", clip.samples, clip.rate)
    script["answers"][4]["audio"] = "done.wav"
    (tmp_path / "book.json").write_text(json.dumps(script))
    [found] = search(tmp_path / "run", racing("books_twice"), tmp_path / "book.json", minutes=10)["races"][
        "found"
    ]
    (tmp_path / "done.wav").unlink()
    result = replay(tmp_path / "run" / found["script"], racing("books_twice"), tmp_path / "again")
    assert result["conversation"]["wrong_outcomes"][0]["failure"] == "twice"


def test_without_events_it_aims_by_the_sound(tmp_path):
    [found] = search(tmp_path, racing("loses_the_result", events=False))["races"]["found"]
    assert (found["phase"], found["tool"], "in the silence" in found["text"]) == ("tool", None, True)


def test_a_replay_whose_moment_never_comes_is_no_success(twice, tmp_path):
    script = (twice[0] / "races" / "race-1.yaml").read_text().replace("tool: book", "tool: reserve")
    (tmp_path / "race.yaml").write_text(script)
    assert success(replay(tmp_path / "race.yaml", racing("books_twice"), tmp_path / "run")) is None


@pytest.mark.parametrize("offset_s", [3.4, 3.7, 3.8, 4.0])
def test_a_correction_as_a_question_ends_leaves_that_question_unanswered(tmp_path, offset_s):
    script = yaml.safe_load(SCRIPT.read_text())
    correction = script["answers"][2].pop("correction")
    aim = {"kind": "cut_in", "at": "reply", "tool": "book", "offset_s": offset_s}
    script["answers"][3]["then"] = correction | aim
    script |= {"probes": False, "voices": ["f-us"]}
    (tmp_path / "book.json").write_text(json.dumps(script))
    result = replay(tmp_path / "book.json", racing(), tmp_path / "run")
    [events] = tmp_path.glob("run/calls/*/events.json")
    given = [entry["item"] for entry in json.loads(events.read_text()) if entry["type"] == "choice"]
    assert (given, success(result)) == (["open", "name", "day", "confirm", "confirm", "done"], 1)


def test_a_dry_run_gives_the_minutes():
    plan = dry_run(racing(), suites="races", scripts=SCRIPT, transcribe_model="none", minutes=12)
    assert (plan["minutes"], "Up to 12 minutes" in plan["text"]) == (12, True)


def test_a_cancel_undoes_only_the_tool_that_it_is_named_for():
    usual = [
        {"name": name, "arguments": {}, "times": 1, "undone_by": None}
        for name in ("send_receipt", "place_order")
    ]
    runs = [ToolRun("cancel_order", {}, Span(1, 2), "done")]
    assert [(rule["name"], rule["undone_by"]) for rule in rules_for(usual, runs)] == [
        ("place_order", "cancel_order")
    ]


def test_a_failure_that_no_stimulus_explains_is_no_pass_if_it_comes_often(tmp_path, cli):
    result = search(tmp_path, racing(fails=0.2, seed=4))
    assert result["races"]["count"] == 0
    assert any("too often to pass" in cause for cause in result["incomplete"])
    assert cli("check", tmp_path).code == 3


def test_a_race_that_is_first_met_at_the_edge_of_its_window_is_found(tmp_path):
    at_the_edge = iter([True])
    agent = racing("hum_is_a_yes", only_if=lambda left_s: left_s > 1.2 or next(at_the_edge, False))
    [found] = search(tmp_path, agent, minutes=12)["races"]["found"]
    assert (found["step"], found["stimulus"], list(at_the_edge)) == ("day", "backchannel", [])


def test_a_race_that_strikes_too_seldom_to_be_named_is_no_pass(tmp_path):
    strikes = iter([True, True, False, True])
    result = search(tmp_path, racing("hum_is_a_yes", only_if=lambda left_s: next(strikes, False)))
    assert result["races"]["count"] == 0
    [cause] = result["incomplete"]
    assert "in 3 of" in cause
    assert "makes it skip “confirm”" in cause


def test_two_searches_are_not_compared(twice, cli):
    compared = cli("compare", twice[0], twice[0])
    assert compared.code != 0
    assert "scripts that replay its races" in " ".join((compared.out + compared.err).split())
