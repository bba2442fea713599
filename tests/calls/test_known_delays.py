"""Programmed delays on the virtual clock, where the truth is exact. benchmarks/timing.py uses sockets."""

import json

import pytest
from material import ANSWER, moments, write_script
from scripted_agents import NEVER, Programmed

import talkover


def play(tmp_path, items, **options):
    script = write_script(tmp_path / "scripts", items)
    talkover.run(Programmed, options=options, scripts=script, out=tmp_path / "run")
    return tmp_path / "run"


@pytest.mark.parametrize("rate", [8_000, 16_000, 24_000, 44_100])
@pytest.mark.parametrize(("reply_ms", "zeros_ms"), [(300, 0), (1240, 0), (900, 400)])
def test_replies(tmp_path, rate, reply_ms, zeros_ms):
    run = play(tmp_path, [{"say": [1]}, ANSWER] * 2, reply_ms=reply_ms, zeros_ms=zeros_ms, rate=rate)
    assert [m["latency_ms"] for m in moments(run, "turn_end")] == pytest.approx([reply_ms] * 2, abs=3)


def test_seven_seconds_of_nothing_between_utterances(tmp_path):
    run = play(tmp_path, [{"say": [1]}, ANSWER, {"say": [7]}, ANSWER])
    assert [m["latency_ms"] for m in moments(run, "turn_end")] == pytest.approx([500, 500], abs=3)


CUT_IN = [{"say": [1]}, ANSWER, {"say": [1], "kind": "cut_in", "offset_s": 2}, ANSWER]


@pytest.mark.parametrize("stop_ms", [100, 460, 980])
def test_twelve_seconds_at_once_and_then_a_clear(tmp_path, stop_ms):
    (moment,) = moments(play(tmp_path, CUT_IN, reply_s=12.0, stop_ms=stop_ms), "cut_in")
    assert moment["at_s"] - moment["anchor_s"] == pytest.approx(2, abs=0.021)
    assert moment["stop_ms"] == pytest.approx(stop_ms, abs=3)


def test_an_agent_that_never_clears_talks_on(tmp_path):
    (moment,) = moments(play(tmp_path, CUT_IN, reply_s=12.0, stop_ms=NEVER), "cut_in")
    assert (moment["stopped"], moment["yielded"]) == (False, False)
    assert moment["talk_over_ms"] == pytest.approx(1000, abs=3)


def test_a_stall_is_heard_as_a_gap_and_the_rest_is_not_squeezed(tmp_path):
    run = play(tmp_path, [{"say": [1]}, ANSWER], reply_s=2.0, stall_ms=900)
    first, second = json.loads(next(run.glob("calls/*/moments.json")).read_text())["agent"]
    lengths = [first[1] - first[0], second[0] - first[1], second[1] - second[0]]
    assert lengths == pytest.approx([0.5, 0.4, 1.5], abs=0.005)
