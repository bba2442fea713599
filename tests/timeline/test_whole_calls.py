"""The timeline's rules on audio. The truth is the construction, or the agent's own log."""

import numpy as np
import pytest
import soundfile
from rooms import RATE, sentences, talker, under
from workflow_agent import Workflow

import talkover

AGENT, CALLER = sentences("local"), sentences("m-us")


def analyse(tmp_path, *pieces, behind_caller=None, tail_s=2):
    """Each piece is a side, the time since the last one's end, and its samples."""
    tracks, end = np.zeros((150 * RATE, 2)), 0
    for side, gap_s, samples in pieces:
        start = end + round(gap_s * RATE)
        tracks[start : (end := start + len(samples)), side] += samples
    tracks = tracks[: end + tail_s * RATE]
    if behind_caller:
        tracks[:, 0] += under(tracks[:, 0], talker(len(tracks), np.random.default_rng(0)), behind_caller)
    soundfile.write(tmp_path / "call.wav", tracks, RATE)
    return talkover.analyze(tmp_path / "call.wav", out=tmp_path / "out")


def turns(count):
    return [piece for i in range(count) for piece in ((0, 0.7, CALLER[i]), (1, 0.9, AGENT[i]))]


def counted(result):
    kinds = [m["kind"] for m in result["calls"][0]["moments"] if not m.get("dropped")]
    return [kind for kind in kinds if kind != "reply"]


@pytest.mark.parametrize("down_db", [12, 15, 20])
def test_talk_behind_the_caller_is_no_cut_in(tmp_path, down_db):
    result = analyse(tmp_path, *turns(6), behind_caller=down_db)
    assert counted(result) == []
    assert any("talk behind the caller" in note for note in result["notes"])


def test_a_remark_in_the_callers_room_is_no_turn(tmp_path):
    remark = sentences("f-gb")[0] / 16
    result = analyse(tmp_path, *turns(2), (0, 1, remark), (0, 6, CALLER[3]), (1, 0.9, AGENT[3]))
    silences = [m["waiting_for"] for m in result["calls"][0]["moments"] if m["kind"] == "dead_air"]
    assert (counted(result), silences) == (["dead_air"], ["caller"])


def test_a_faint_sound_starts_no_reply(tmp_path):
    faint = AGENT[7][RATE // 2 : RATE] / 12
    result = analyse(tmp_path, *turns(2), (0, 0.7, CALLER[3]), (1, 0.5, faint), (1, 1.0, AGENT[3]))
    assert result["calls"][0]["moments"][-1]["latency_ms"] == pytest.approx(2000, abs=250)


@pytest.mark.parametrize(("voice", "is_blamed"), [("f-gb", False), ("local", True)])
def test_silence_after_an_announcement_counts_against_nobody(tmp_path, voice, is_blamed):
    last = [(1, 1.5, sentences(voice)[6]), (1, 0.2, sentences(voice)[7])]
    result = analyse(tmp_path, *turns(3), *last, (0, 1, CALLER[4]), (0, 1, CALLER[5]), tail_s=20)
    assert result["faults"]["went_silent"]["count"] == is_blamed


@pytest.mark.parametrize(("barge_in", "rate"), [(False, 0), (True, 1)])
def test_a_stop_means_the_same_in_a_run_and_in_its_recordings(tmp_path, barge_in, rate):
    settings = {"suites": "interruptions", "voices": "f-us", "options": {"barge_in": barge_in}}
    live = talkover.run(Workflow, out=tmp_path / "run", **settings)["interruptions"]
    recorded = talkover.analyze(tmp_path / "run", out=tmp_path / "out")["recorded"]
    assert live["cut_in"]["interrupted_rate"]["value"] == rate
    assert recorded["cut_in"]["interrupted_rate"]["value"] == rate
    assert live["reply_wait_p50_ms"]["value"] == pytest.approx(1000, abs=80)  # its silence, and its thinking


class Breathy(Workflow):
    def voiced(self, line):
        samples = super().voiced(line)
        return np.concatenate([samples, np.zeros(round(1.4 * RATE), np.int16), super().voiced("car")])


def test_the_caller_lets_an_agent_pause_between_sentences(tmp_path):
    settings = {
        "ids": "plain-turns",
        "voices": "f-us",
        "options": {"order": "name,phone,name,phone,name,phone"},
    }
    figures = talkover.run(Breathy, out=tmp_path, **settings)["end_of_turn"]
    assert (figures["talk_overs"], figures["turn_taking"]["value"]) == (0, 1)
