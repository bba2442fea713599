from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkover.audio.conditions import NAMES, degrade, live_conditions
from talkover.audio.kaiser import resample_kaiser
from talkover.audio.pcm import from_mulaw, to_mulaw
from talkover.core.errors import InputError

RATE = 16_000


def burst(seconds=1.0, rate=RATE, silence_s=0.0):
    sound = np.random.default_rng(1).normal(0, 3000, int(seconds * rate)).astype(np.int16)
    return np.pad(sound, (0, int(silence_s * rate)))


def db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def by_scipy(samples, rate, to_rate):
    signal = pytest.importorskip("scipy.signal")
    up, down = Fraction(to_rate, rate).as_integer_ratio()
    taps = signal.firwin(64 * max(up, down) + 1, 1 / max(up, down), window=("kaiser", 8.6))
    return np.rint(signal.resample_poly(samples.astype(float), up, down, window=taps)).astype(np.int16)


@pytest.mark.parametrize("length", [1, 5, 4001])
@pytest.mark.parametrize(
    ("rate", "to_rate"), [(48_000, 8000), (8000, 48_000), (24_000, 16_000), (44_100, 8000), (8000, 22_050)]
)
def test_the_resampler_gives_scipys_samples(rate, to_rate, length):
    samples = burst()[:length]
    assert np.array_equal(resample_kaiser(samples, rate, to_rate), by_scipy(samples, rate, to_rate))


def test_telephone_is_a_round_trip_through_g711():
    samples = burst(0.5, 48_000)[:-1]
    expected = by_scipy(from_mulaw(to_mulaw(by_scipy(samples, 48_000, 8000))), 8000, 48_000)
    assert np.array_equal(degrade(samples, 48_000, "telephone"), expected[: len(samples)])


@pytest.mark.parametrize(("name", "under_db"), [("noise-20db", 20), ("noise-10db", 10)])
def test_noise_is_the_published_draw_under_the_whole_channel(name, under_db):
    samples = burst(silence_s=3)
    hz = np.fft.rfftfreq(len(samples), 1 / RATE)
    hz[0] = hz[1]
    pink = np.fft.irfft(np.fft.rfft(np.random.default_rng(101).standard_normal(len(samples))) / hz**0.5)
    pink *= 10 ** ((db(samples) - under_db - db(pink)) / 20)
    assert np.array_equal(degrade(samples, RATE, name), np.rint(samples + pink))


def test_reverb_is_the_direct_convolution():
    samples = burst(0.3, 8000, silence_s=0.7)
    tail = np.random.default_rng(202).standard_normal(3200) * np.exp(-6.9 * np.arange(3200) / 3200)
    wet = 0.6**0.5 * samples + 0.4**0.5 * np.convolve(samples, tail / np.linalg.norm(tail))[:8000]
    assert np.array_equal(
        degrade(samples, 8000, "reverb"), np.rint(wet * 10 ** ((db(samples) - db(wet)) / 20))
    )


def test_dropouts_start_at_250_ms():
    lost = np.flatnonzero(degrade(np.ones(RATE, np.int16), RATE, "dropouts") == 0)
    assert lost.tolist() == [*range(4000, 4960), *range(12_000, 12_960)]


def test_quiet_is_20_db_down():
    assert db(degrade(burst(), RATE, "quiet")) == pytest.approx(db(burst()) - 20, abs=0.01)


@pytest.mark.parametrize("speech_s", [2, 30])
def test_babble_is_15_db_under_the_speech_however_much_is_silent(speech_s):
    samples = burst(speech_s, silence_s=30 - speech_s)
    assert db(degrade(samples, RATE, "babble") - samples) == pytest.approx(db(burst()) - 15, abs=0.1)


def test_live_noise_is_a_two_minute_loop_set_against_the_joined_clips():
    clips = [burst(), burst(0.5, silence_s=0.5)]
    same, add = live_conditions(["noise-10db"], clips, RATE)
    assert all(a is b for a, b in zip(same, clips, strict=True))
    loop = add(np.zeros(120 * RATE, np.int16), 0)
    assert db(loop) == pytest.approx(db(np.concatenate(clips)) - 10, abs=0.01)
    assert np.array_equal(add(np.zeros(320, np.int16), 120 * RATE - 20), np.roll(loop, 20)[:320])


@pytest.mark.parametrize("name", ["clean", "telephone", "reverb", "quiet", "dropouts", "babble"])
def test_a_stream_of_frames_equals_the_whole_channel(name):
    (clip,), change = live_conditions([name], [burst()], RATE)
    assert (change is None) == (name not in ("dropouts", "babble"))
    if change:
        clip = np.concatenate([change(clip[i : i + 320], i) for i in range(0, RATE, 320)])
    assert np.array_equal(clip, degrade(burst(), RATE, name))


@settings(max_examples=60)
@given(
    st.sampled_from(NAMES),
    st.sampled_from([8000, 44_100]),
    st.lists(st.sampled_from([0, 1, 32767, -32768]), max_size=40),
)
def test_any_channel_keeps_its_length(name, rate, values):
    samples = np.array(values, np.int16)
    changed = degrade(samples, rate, name)
    assert (changed.dtype, len(changed), samples.tolist()) == (np.int16, len(values), values)


def test_a_misspelt_condition_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'telephone'"):
        degrade(burst(), RATE, "telefone")


def test_two_changes_to_the_stream_are_both_made():
    _, both = live_conditions(["noise-10db", "dropouts"], [burst()], RATE)
    _, noise = live_conditions(["noise-10db"], [burst()], RATE)
    assert np.array_equal(both(burst(), 0), degrade(noise(burst(), 0), RATE, "dropouts"))
