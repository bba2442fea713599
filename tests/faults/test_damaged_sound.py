"""Each kind of damage is planted in the shipped voices. benchmarks/sound_faults.py has other voices."""

import json

import numpy as np
import pytest
from damage import KINDS, damaged_call
from damaged_agent import Damaged
from faulty_agent import write_turns
from material import moments
from rooms import sentences

import talkover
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
