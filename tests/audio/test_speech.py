"""The four cases that a stop detector must meet, on the local agent's speech."""

import numpy as np
import pytest
from timelines import with_stimulus

from talkover.agents.known_delay import reply
from talkover.agents.local import recorded_speech
from talkover.audio.pcm import from_mulaw, levels_db, resample, to_float, to_mulaw, to_pcm
from talkover.audio.speech import RATE, detect_speech
from talkover.audio.talk import clean_sides
from talkover.core.spans import Span, join
from talkover.suites.interruptions.score import find_moments

SENTENCES = [to_float(sentence) for sentence in recorded_speech(RATE)[1]]
VOICE = np.concatenate([np.zeros(RATE // 2, np.float32), *SENTENCES[:6]])
PLANNED = {"stimuli": [{"id": "cut", "kind": "cut_in", "text": None}], "control_offsets_s": []}


def cuts():
    """Samples in the middle of a word."""
    places = range(RATE, len(VOICE) - 2 * RATE, 1237)
    found = [at for at in places if levels_db(to_pcm(VOICE[at - 320 : at + 320]), 160).min() > -32]
    return found[:: len(found) // 10]


def noise(level_db, length):
    return np.random.default_rng(1).normal(0, 10 ** (level_db / 20), length).astype(np.float32)


def stopped_at(at):
    return np.pad(VOICE[:at], (0, 3 * RATE))


def moment(signal, at):
    """What the suite makes of a cut-in 400 ms before sample `at`."""
    t = at / RATE - 0.4
    line = {"type": "line", "kind": "cut_in", "item": "cut", "text": None, "at_s": t, "end_s": t + 0.5}
    line |= {"speech": [Span(t, t + 0.5)], "offset_s": 1.0, "anchor_s": 0.5}
    return find_moments(PLANNED, with_stimulus(detect_speech(to_pcm(signal)), [line], len(signal) / RATE))[0]


def judged(signals):
    """A cut-in that falls between two words is dropped, and says nothing of the detector."""
    moments = [moment(signal, at) for signal, at in signals]
    moments = [m for m in moments if m["dropped"] != "agent_not_speaking_at_injection"]
    assert len(moments) >= 6
    return moments


def assert_stops_within_10_ms(signals):
    for found in judged(signals):
        assert found["dropped"] is None
        assert found["stop_ms"] == pytest.approx(400, abs=10)


@pytest.mark.parametrize("gain_db", [0, -30])
def test_a_clean_stop_is_timed_within_10_ms(gain_db):
    assert_stops_within_10_ms((stopped_at(at) * 10 ** (gain_db / 20), at) for at in cuts())


@pytest.mark.parametrize("after_ms", [25, 60, 120, 190])
@pytest.mark.parametrize("click_ms", [1, 10])
def test_a_click_does_not_move_a_stop(after_ms, click_ms):
    def clicked(at):
        signal, start = stopped_at(at), at + 16 * after_ms
        signal[start : start + 16 * click_ms] = noise(-12, 16 * click_ms)
        return signal

    assert_stops_within_10_ms((clicked(at), at) for at in cuts())


@pytest.mark.parametrize(("gap_s", "is_stop"), [(0.19, False), (0.21, True)])
def test_a_gap_is_a_stop_from_200_ms(gap_s, is_stop):
    gap = np.zeros(round(gap_s * RATE), np.float32)
    found = judged((np.concatenate([VOICE[:at], gap, VOICE[at:]]), at) for at in cuts())
    assert {m["stopped"] for m in found} == {is_stop}


@pytest.mark.parametrize("down_db", [12, 20, 25, 30])
def test_speech_that_only_gets_quieter_has_not_stopped(down_db):
    found = judged((np.concatenate([VOICE[:at], VOICE[at:] * 10 ** (-down_db / 20)]), at) for at in cuts())
    assert {m["stopped"] for m in found} == {False}


@pytest.mark.parametrize("level_db", [-60, -50, -42])
@pytest.mark.parametrize("only_after", [False, True], ids=["hiss", "comfort-noise"])
def test_noise_does_not_hide_a_stop(level_db, only_after):
    def on_a_phone_line(at):
        signal, start = stopped_at(at), at * only_after
        signal[start:] += noise(level_db, len(signal) - start)
        narrow = from_mulaw(to_mulaw(resample(to_pcm(signal), RATE, 8000)))
        return to_float(resample(narrow, 8000, RATE))

    assert_stops_within_10_ms((on_a_phone_line(at), at) for at in cuts())


@pytest.mark.parametrize("sound", ["noise", "tone"])
def test_a_stop_under_sound_as_loud_as_speech_is_dropped(sound):
    def covered(at):
        signal = stopped_at(at)
        tone = 0.15 * np.sin(2 * np.pi * 440 * np.arange(3 * RATE) / RATE)
        signal[at:] = noise(-18, 3 * RATE) if sound == "noise" else tone
        return signal

    found = judged((covered(at), at) for at in cuts())
    assert {m["dropped"] for m in found} == {"other_sound_masks_speech"}


def test_a_burst_just_before_speech_goes_on_is_speech():
    def with_burst(at):
        parts = [np.zeros(16 * 190), noise(-14, 16 * 20), np.zeros(16 * 25)]
        return np.concatenate([VOICE[:at], *parts, VOICE[at:]]).astype(np.float32)

    assert {m["stopped"] for m in judged((with_burst(at), at) for at in cuts())} == {False}


def test_speech_that_sinks_into_a_lines_hiss_is_no_stop():
    def sunk(at):
        signal = VOICE + 0
        signal[at : at + RATE // 2] *= 0.1
        return signal + noise(-54, len(signal))

    found = judged((sunk(at), at) for at in cuts())
    assert not [m for m in found if not m["dropped"] and m["stopped"]]


def test_a_stop_is_dropped_where_loud_noise_takes_over():
    def with_tail(at):
        signal = stopped_at(at)
        signal[at + RATE // 50 :] = noise(-33, len(signal) - at - RATE // 50)
        return signal

    assert {m["dropped"] for m in judged((with_tail(at), at) for at in cuts())} == {
        "other_sound_masks_speech"
    }


def test_words_that_keep_being_repeated_are_still_speech():
    """With its memory, Silero goes deaf to these at the sixth time."""
    rng, parts = np.random.default_rng(0), []
    for _ in range(24):
        words = reply(RATE)[: round(1.18 * RATE) + rng.integers(-60, 60)]
        parts += [np.zeros(2 * RATE - len(words) + rng.integers(-50, 50), np.int16), words]
    track = np.concatenate(parts)
    recorded = clean_sides(to_float(np.stack([track, 0 * track])), RATE)[0].speech
    for spans in (detect_speech(track).spans, recorded):
        assert [span.duration for span in join(spans, 0.2)] == pytest.approx([1.18] * 24, abs=0.01)
