"""Each kind of damage is planted in the shipped voices. benchmarks/sound_faults.py has other voices."""

import json

import numpy as np
import pytest
from damage import KINDS, Call, damaged_call
from damaged_agent import Damaged
from faulty_agent import write_turns
from material import moments
from rooms import RATE, background, sentences, under

import talkover
from talkover.agents.local import recorded_speech
from talkover.audio.pcm import to_float
from talkover.audio.speech import detect_speech
from talkover.core.spans import Span
from talkover.report.terminal import summary
from talkover.suites.faults.kinds import faults_in, span_of

CUT_INS = {"suites": ["interruptions"], "ids": ["correction", "new-question"], "voices": ["f-us"]}


def voices():
    return {voice: sentences(voice) for voice in ("f-us", "m-us", "f-gb")}


def kinds(result):
    return {name for name, own in result["faults"].items() if own["count"]}


def run(tmp_path, condition="clean", **options):
    script = write_turns(tmp_path / "turns.yaml", 4)
    return talkover.run(
        Damaged, options=options, scripts=script, conditions=[condition], out=tmp_path / "run"
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_recording_has_the_fault_where_it_was_planted(tmp_path, kind):
    calls = [damaged_call(voices(), kind, seed) for seed in range(5)]
    paths = [call.write(tmp_path / "calls" / f"{n}.wav") for n, call in enumerate(calls)]
    found = 0
    for call, scored in zip(calls, talkover.analyze(paths, out=tmp_path / "out")["calls"], strict=True):
        planted = [Span(span.start - 0.1, span.end + 0.1) for own, span in call.marks if own == kind]
        spans = map(span_of, faults_in(scored["moments"], kind))
        found += any(span.overlaps(place) for span in spans for place in planted)
    assert found >= 4


def test_sound_calls_have_no_such_fault(tmp_path):
    """Among them are stops for the caller, ringing and transfers."""
    calls = [damaged_call(voices(), None, seed) for seed in range(20)]
    assert any(call.about["transfer"] for call in calls)
    paths = [call.write(tmp_path / "calls" / f"{n}.wav") for n, call in enumerate(calls)]
    faults = talkover.analyze(paths, out=tmp_path / "out")["faults"]
    assert {kind: (faults[kind]["count"], faults[kind]["call_rate"]["n"] > 15) for kind in KINDS} == (
        dict.fromkeys(KINDS, (0, True))
    )


@pytest.mark.parametrize("kind", [None, *(kind for kind in KINDS if kind != "wrong_speed")])
def test_a_live_call_has_the_fault_and_no_other(tmp_path, kind):
    result = run(tmp_path, kind=kind)
    assert kinds(result) == ({kind} if kind else set())
    verdict = talkover.check(tmp_path / "run", require=[f"faults.{kind or 'cut_off'}.count<=0"])
    assert verdict["check"]["passed"] == (kind is None)


@pytest.mark.parametrize(("speed", "true_hz"), [(1 / 3, 48_000), (2 / 3, 24_000), (2, 8000)])
def test_a_wrong_speed_gives_the_true_rate_and_blames_no_background(tmp_path, speed, true_hz):
    result = run(tmp_path, speed=speed)
    assert kinds(result) == {"wrong_speed"}
    assert f"likely {true_hz} " in (text := " ".join(summary(result).split()))
    assert "background" not in text
    recorded = talkover.analyze(next(tmp_path.glob("run/calls/*/audio.flac")), out=tmp_path / "analysis")
    assert (kinds(recorded), "background" in summary(recorded)) == ({"wrong_speed"}, False)


def test_replies_that_break_off_do_not_pass_for_stops(tmp_path):
    options = {"kind": "cut_off", "barge_in": False}
    talkover.run(Damaged, options=options, out=tmp_path, **CUT_INS)
    cut_ins = moments(tmp_path, "cut_in")
    assert cut_ins
    assert not any(m.get("interrupted") for m in cut_ins if not m["dropped"])


def test_a_call_that_was_stored_before_these_checks_does_not_pass_them(tmp_path):
    run(tmp_path, kind="cut_off")
    (call,) = tmp_path.glob("run/calls/*")
    score = json.loads((call / "moments.json").read_text())
    del score["more_faults_checked"]
    score |= {"scoring": "earlier", "moments": [m for m in score["moments"] if m["kind"] != "cut_off"]}
    (call / "moments.json").write_text(json.dumps(score))
    (call / "audio.flac").unlink()
    assert not talkover.check(tmp_path / "run", require=["faults.cut_off.count<=0"])["check"]["passed"]


def test_the_caller_waits_through_ringing_for_the_greeting(tmp_path):
    result = run(tmp_path, rings=20)
    (call,) = tmp_path.glob("run/calls/*")
    score = json.loads((call / "moments.json").read_text())
    assert score["agent"][0][0] == pytest.approx(20, abs=0.4)
    assert (score["caller"][0][0] > 21, kinds(result)) == (True, set())


@pytest.mark.parametrize("answers_sounds", [False, True])
def test_replies_to_short_sounds_are_noted(tmp_path, answers_sounds):
    options = {"answers_sounds": answers_sounds, "stop_ms": 900}
    result = talkover.run(Damaged, options=options, out=tmp_path, suites=["interruptions"], voices=["f-us"])
    assert any("reply to short sounds" in note for note in result["notes"]) == answers_sounds


def test_any_recording_gets_a_result(tmp_path):
    """Speech that touches either end, one sample of it, and none."""
    call = damaged_call(voices(), None, 0)
    start, end = (round(t * call.rate) for t in call.replies[1][0])
    whole = call.tracks
    for name, tracks in {"inside": whole[:, start + 3000 : end - 3000], "empty": np.zeros((2, 9000))}.items():
        call.tracks = tracks
        assert not kinds(talkover.analyze(call.write(tmp_path / f"{name}.wav"), out=tmp_path / name))


def analysed(call, tmp_path):
    return talkover.analyze(call.write(tmp_path / "call.wav"), out=tmp_path / "out")


def plain_call(replies, wait_s=0.8):
    """The caller asks, and gets each of these replies in turn."""
    parts = []
    for question, reply in zip(sentences("m-us"), replies, strict=False):
        parts += [np.outer([1, 0], question), np.zeros((2, round(wait_s * RATE))), np.outer([0, 1], reply)]
        parts.append(np.zeros((2, RATE)))
    return Call(np.concatenate([np.zeros((2, RATE)), *parts, np.zeros((2, RATE))], axis=1), RATE, [], [])


def test_a_reply_that_fades_half_way_is_too_quiet(tmp_path):
    lines = sentences("f-gb")
    call = plain_call([np.r_[lines[n], 0.02 * lines[n + 1], 0.02 * lines[n + 2]] for n in (0, 3, 6)])
    faults = faults_in(analysed(call, tmp_path)["calls"][0]["moments"])
    assert [(m["kind"], m["due_to"]) for m in faults] == 3 * [("too_quiet", "fade")]
    assert [m["under_db"] for m in faults] == 3 * [pytest.approx(34, abs=4)]


def test_another_voice_may_take_over_within_a_reply(tmp_path):
    old, new, breath = sentences("f-gb"), sentences("m-us")[10:], np.zeros(round(0.7 * RATE))
    call = plain_call([old[0], old[1], np.r_[old[2], breath, new[0]], new[1], new[2]])
    assert kinds(analysed(call, tmp_path)) == {"voice_changed"}


def test_hold_music_is_no_slow_speech_and_no_silent_tool(tmp_path):
    lines, music = sentences("f-gb"), background("music")[: 12 * RATE]
    music = np.r_[np.zeros(RATE), under(np.resize(lines[0], len(music)), music, 3), np.zeros(RATE)]
    call = plain_call([lines[0], lines[1], np.r_[music, lines[2]], lines[3]])
    faults = faults_in(analysed(call, tmp_path)["calls"][0]["moments"])
    assert {(m["kind"], m.get("due_to")) for m in faults} <= {("dead_air", "on_hold")}


def test_one_line_that_starts_abruptly_does_not_add_up_to_a_fault(tmp_path):
    line = to_float(recorded_speech(RATE)[1][0])
    assert kinds(analysed(plain_call(8 * [line]), tmp_path)) == set()


def test_babble_that_holds_the_turn_open_is_named_as_the_cause(tmp_path):
    result = run(tmp_path, "babble", greet_after_s=-1)
    assert result["faults"]["went_silent"]["examples"][0]["due_to"] == "line_noise"
    assert ("task died" in summary(result), "under the noise" in result["incomplete"][0]) == (False, True)


def test_a_kind_that_other_damage_hides_is_not_passed(tmp_path):
    run(tmp_path, kind="clipping")
    assert not talkover.check(tmp_path / "run", require=["faults.voice_changed.count<=0"])["check"]["passed"]


def test_another_voice_may_have_just_one_reply_of_short_sentences(tmp_path):
    old, new, breath = sentences("f-gb"), sentences("m-us")[10:], np.zeros(round(0.7 * RATE))
    short = sorted(new, key=len)[:2]
    call = plain_call([old[0], old[1], np.r_[short[0], breath, short[1]], old[2], old[3]])
    assert kinds(analysed(call, tmp_path)) == {"voice_changed"}


@pytest.mark.parametrize("hz", [150, 220, 300])
def test_a_low_beep_is_no_speech(hz):
    beep = 6000 * np.sin(2 * np.pi * hz * np.arange(RATE // 2) / RATE)
    assert not detect_speech(np.tile(np.pad(beep, RATE // 2), 3).astype(np.int16)).spans
