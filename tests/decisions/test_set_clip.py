import numpy as np
import pytest
import soundfile
import yaml
from material import moments, silence, speech
from timelines import recorded

import talkover
from talkover.suites.recorded.replay import find_replay


@pytest.fixture
def recording(tmp_path):
    # caller  1---3      4.2---6                 13---15      18-18.4
    # agent          3.7--4.6     7------------13.4     16----------22
    tracks = np.stack([silence(24)] * 2, axis=1)
    spans = [[(1, 3), (4.2, 6), (13, 15), (18, 18.4)], [(3.7, 4.6), (7, 13.4), (16, 22)]]
    for side, own in enumerate(spans):
        for start, end in own:
            said = speech(round(end - start, 1), skip=4 * side)
            tracks[round(start * 16_000) :][: len(said), side] = said
    soundfile.write(tmp_path / "Bad call.wav", tracks, 16_000)
    return tmp_path / "Bad call.wav"


def replay(cli, recording, at_s, **options):
    made = cli("set", "clip", recording, "--at", at_s, "--json", cwd=recording.parent).json
    out = recording.parent / f"run-{len(list(recording.parent.glob('run-*')))}"
    talkover.run("local", scripts=recording.parent / made["script"], options=options, out=out)
    return made["expect"], out


def test_a_pause_that_was_cut_into_becomes_a_test_of_waiting(cli, recording):
    expect, run = replay(cli, recording, 3.6, silence_ms=700)
    (pause,) = moments(run, "pause")
    assert (expect, pause["waited"], pause["duration_s"]) == ("wait", False, pytest.approx(1.2, abs=0.02))


@pytest.mark.parametrize(
    ("at_s", "expected", "kind", "offset_s"),
    [(13, "stop", "cut_in", 6), (18.2, "continue", "backchannel", 2)],
)
def test_a_stimulus_is_replayed_at_its_offset(cli, recording, at_s, expected, kind, offset_s):
    expect, run = replay(cli, recording, at_s, interrupt_ms=700)
    (moment,) = moments(run, kind)
    assert (expect, moment["stopped"]) == (expected, kind == "cut_in")
    assert moment["offset_s"] == pytest.approx(offset_s, abs=0.03)


def test_a_time_with_no_moment_names_the_nearest(cli, recording):
    done = cli("set", "clip", recording, "--at", 10, cwd=recording.parent)
    assert (done.code, "reply at 7.0" in done.err, (recording.parent / "clips").exists()) == (2, True, False)


def test_a_real_call_in_which_the_agent_jumped_in(cli, shared, tmp_path):
    """The caller stops at 3.21 s and speaks again at 8.15 s. A click at 7.85 s is no speech."""
    (call,) = shared.glob("data/vapi-calls/audio/*09-pause*")
    made = cli("set", "clip", call, "--at", 6.8, "--out", tmp_path / "s", "--json").json
    talkover.run("local", scripts=made["script"], out=tmp_path / "run")
    assert max(moment["duration_s"] for moment in moments(tmp_path / "run", "pause")) == pytest.approx(
        4.94, abs=0.05
    )


@pytest.fixture
def greeted(tmp_path):
    # caller        2.5--4              14--16
    # agent   0.5-----3       5---8              17--19
    tracks = np.stack([silence(20)] * 2, axis=1)
    for side, start, length in ((0, 2.5, 1.5), (0, 14, 2), (1, 0.5, 2.5), (1, 5, 3), (1, 17, 2)):
        said = speech(length, skip=4 * side)
        tracks[round(start * 16_000) :][: len(said), side] = said
    soundfile.write(tmp_path / "call.wav", tracks, 16_000)
    return tmp_path / "call.wav"


def test_a_cut_in_on_the_greeting_is_replayed_into_the_greeting(cli, greeted):
    made = cli("set", "clip", greeted, "--at", 2.5, "--json", cwd=greeted.parent).json
    greeting, cut_in, _ = yaml.safe_load((greeted.parent / made["script"]).read_text())["items"]
    assert (list(greeting), cut_in["kind"]) == (["agent"], "cut_in")
    assert cut_in["offset_s"] == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize("at_s", [8, 11])
def test_the_callers_own_silence_is_no_test(cli, greeted, at_s):
    done = cli("set", "clip", greeted, "--at", at_s, cwd=greeted.parent)
    assert (done.code, "the caller's own" in done.err) == (2, True)


def test_a_hello_before_the_greeting_is_no_turn():
    call = recorded([(0.2, 0.7), (4, 6)], [(1.5, 4.5), (7, 9)], 10)
    replay = find_replay(call, 4, None)
    assert (replay.turn, replay.offset_s) == ([], 2.5)


def test_what_may_be_the_callers_pause_needs_an_expectation():
    call = recorded([(3, 5), (9, 12)], [(0, 2), (8.5, 9.5), (13, 15)], 16)
    with pytest.raises(talkover.InputError, match="caller's own pause"):
        find_replay(call, 6, None)
    assert find_replay(call, 6, "wait").turn == [(3, 5), (9, 12)]
