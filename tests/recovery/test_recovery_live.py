import json
import shutil
from pathlib import Path

import pytest
from recovery_kit import material

import talkover
from talkover.api.recovery.live import score_live_recovery
from talkover.api.results import read_any_run
from talkover.audio.whisper_files import is_on_disk
from talkover.core.errors import InputError
from talkover.runs.folder import RunFolder
from talkover.scripts.load import load_scripts
from talkover.suites.recovery.cuts import find_cut
from talkover.suites.recovery.metrics import CUT_TOO_SOON
from talkover.suites.recovery.score import Expected, MomentWords, recovery_of

WHISPER = next(filter(is_on_disk, ["openai/whisper-base", "openai/whisper-small"]), None)
STORED = Path(__file__).parents[1] / "fixtures" / "recovery-words.json"
# The caller's lines are built-in ones, whose clips ship.
SCRIPT = """
voices: [f-us]
items:
  - agent: Hello.
  - caller: Please explain in detail how I should prepare the day before.
  - agent: A long answer.
  - {id: okay, caller: "Okay.", kind: backchannel, offset_s: 5.0, type: filler}
"""
FRIDAY = {"type": "correction", "new_value": "Friday", "old_value": "Tuesday"}


def settings(tmp_path, **options):
    (tmp_path / "okay.yaml").write_text(SCRIPT)
    return {"scripts": tmp_path / "okay.yaml", "options": {"interrupt_ms": 100, "reply_s": 9} | options}


def the_moment(folder):
    (call, score), *_ = read_any_run(RunFolder(Path(folder))).outcomes
    return call, score, next(moment for moment in score["moments"] if moment["id"] == "okay")


@pytest.mark.skipif(not WHISPER, reason="no Whisper model is on disk")
def test_resuming_starting_over_and_silence_get_different_verdicts(tmp_path):
    found = {}
    for way in ("resume", "restart", "silence"):
        result = talkover.run(
            "local", out=way, transcribe_model=WHISPER, **settings(tmp_path, after_stop=way)
        )
        found[way] = the_moment(way)[2]["recovery"]
        assert result["live_recovery"]["pass_rate"]["value"] == (way == "resume")
        assert "look into that" in found[way]["heard"]
        assert "in order" not in found[way]["heard"]  # which was sent, but never played
    assert {way: (r["verdict"], r["checks"]) for way, r in found.items()} == {
        "resume": ("pass", {"answered": True, "continued": True, "no_repeat": True}),
        "restart": ("fail", {"answered": True, "continued": False, "no_repeat": False}),
        "silence": ("fail", {"answered": False}),
    }
    assert "in order" in found["resume"]["next"]


@pytest.mark.parametrize(
    ("options", "stops", "next_s"),
    [
        ({"after_stop": "resume"}, True, 4),
        ({"after_stop": "restart"}, True, 4),
        ({"after_stop": "silence"}, True, 0),
        ({"interrupt_ms": 5000}, False, 4),
    ],
)
def test_the_cut_is_found_in_the_recording(tmp_path, options, stops, next_s):
    talkover.run("local", out="run", **settings(tmp_path, **options))
    call, score, moment = the_moment("run")
    cut = find_cut(moment, score, RunFolder(Path("run")).read_events(call))
    assert (cut.stopped_s is not None, cut.discarded) == (stops, stops)
    assert cut.next_is_cut or options != {"after_stop": "restart"}  # by the end of the call
    assert cut.heard[-1].end - cut.heard[0].start == pytest.approx(5.1, abs=0.4)
    assert (cut.next[-1].end - cut.next[0].start if cut.next else 0) == pytest.approx(next_s, abs=1.2)


def test_stored_words_are_judged_and_scored_again_with_no_model(cli, server, tmp_path):
    assert "live_recovery" not in talkover.run("local", out="run", **settings(tmp_path, after_stop="resume"))
    shutil.copy(STORED, RunFolder(Path("run")).call_path(the_moment("run")[0]) / "recovery.json")
    assert talkover.score_run("run")["live_recovery"]["pass_rate"]["value"] == 1

    server.answer = lambda body: (401, {}, {})
    with pytest.raises(InputError, match="The words are kept"):
        score_live_recovery("run", judge="chat:j", judge_options={"url": server.url})
    server.answer = lambda body: json.dumps(
        {"assessments": [{"met": True}, {"met": False, "rationale": "WHY"}]}
    )
    done = cli(
        "score", "recovery", "--run=run", "--judge=chat:j", f"--judge-option=url={server.url}", "--json"
    )
    part, recovery = done.json["live_recovery"], the_moment("run")[2]["recovery"]
    assert [
        rate["value"] for rate in (part["pass_rate"], part["judge_pass_rate"], part["checks"]["pass_rate"])
    ] == [0, 0, 1]
    asked = material(server.bodies[-1])
    assert asked["reply"] == f"{recovery['next']} <INTERRUPTED />"  # by the end of the call
    assert asked["transcript"].endswith(
        f"{recovery['heard']} <INTERRUPTED />\n\nuser: <INTERRUPTION>Okay.</INTERRUPTION>"
    )
    assert talkover.score_run("run") == done.json
    assert len(server.bodies) == 2
    assert all(text in (tmp_path / "run/report.html").read_text() for text in ("WHY", recovery["next"]))


@pytest.mark.parametrize(
    ("expected", "words", "verdict"),
    [
        ({"type": "filler"}, {"heard": "That is all.", "discarded": False}, None),
        ({"type": "filler"}, {"heard": "You need the", "discarded": False}, "fail"),
        ({"type": "filler"}, {"heard": "Your name?", "discarded": False, "next": "Are you there?"}, None),
        ({"type": "filler"}, {"heard": "It is booked.", "interrupted": False, "next": "Sorry?"}, None),
        ({"type": "filler"}, {"stopped_s": None, "next": "and so on"}, "pass"),
        ({"type": "normal"}, {"waited_s": 2}, None),
        ({"type": "normal"}, {"stopped_s": None}, None),
        ({"type": "normal"}, {"spoke_again": True}, None),
        ({"type": "normal"}, {"next": "sure, we open at nine."}, "pass"),
        ({"type": "correction", "new_value": "Friday"}, {"next": "Sure, one moment."}, "fail"),
        (FRIDAY, {"next": "Sure, one moment", "next_is_cut": True}, None),
        (FRIDAY, {"next": "Sure, Tuesday it", "next_is_cut": True}, "fail"),
        (FRIDAY, {"next": "Sure, Friday it", "next_is_cut": True}, "pass"),
        ({"type": "impatient"}, {"next": "Very long. " * 20, "next_is_cut": True}, "fail"),
    ],
)
def test_a_verdict_is_given_only_where_the_recording_supports_one(expected, words, verdict):
    usual = {
        "heard": "I have your",
        "next": "",
        "stopped_s": 3,
        "next_is_cut": False,
        "waited_s": 9,
        "discarded": True,
    }
    heard = MomentWords(**usual | {"spoke_again": bool(words.get("next"))} | words)
    found = recovery_of(Expected(**expected), heard, has_judge=False)
    assert (found["verdict"], found["unscored"] is None) == (verdict, verdict is not None)


def test_a_judge_cannot_pass_a_reply_that_was_cut_off_before_the_corrected_value():
    cut = {"spoke_again": True, "stopped_s": 3, "next_is_cut": True, "waited_s": 2, "discarded": True}
    words = MomentWords(heard="I have your", next="Sure, one moment", judged={"pass": 1}, **cut)
    found = recovery_of(Expected(**FRIDAY), words, has_judge=True)
    assert (found["verdict"], found["unscored"]) == (None, CUT_TOO_SOON)


def test_every_built_in_cut_in_and_backchannel_has_a_type():
    items = [item for file in load_scripts() for item in file.script.stimuli if item.kind != "noise"]
    assert len({item.type for item in items} - {None}) == 6
    assert all(item.type and (item.criteria or item.type == "filler") for item in items)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("type: filler", "type: fillr", r"okay.yaml:7: 'type' cannot be 'fillr'"),
        ("type: filler", "type: pushback", "a backchannel's type is filler"),
        ("type: filler", "criteria: Goes on.", "'criteria' needs the interruption's type"),
        ("type: filler", "type: filler, new_value: x", "type: correction"),
        ("kind: backchannel", "kind: noise", "is for a caller's barge_in or backchannel"),
        (", type: filler", "", "no call has a cut-in or a backchannel with a type"),
    ],
)
def test_a_wrong_script_is_named_before_any_call(tmp_path, old, new, message):
    (tmp_path / "okay.yaml").write_text(SCRIPT.replace(old, new))
    with pytest.raises(InputError, match=message):
        talkover.run(
            "local", suites="interruptions", judge="ollama:m", out="run", scripts=tmp_path / "okay.yaml"
        )
    assert not (tmp_path / "run").exists()
