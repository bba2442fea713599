import numpy as np
import pytest

from talkover.audio import silero, sounds
from talkover.audio.pcm import from_mulaw, levels_db, resample, to_float, to_mulaw
from talkover.audio.silero import RATE

VOICES = {"f-us": 200, "m-us": 118, "f-gb": 182}


def pitch_hz(samples, at_s):
    part = samples[round((at_s - 0.02) * RATE) : round((at_s + 0.02) * RATE)].astype(float)
    lags = np.arange(RATE // 300, RATE // 80)
    return RATE / lags[np.correlate(part, part, "full")[len(part) - 1 + lags].argmax()]


@pytest.mark.parametrize("text", ["Mm-hmm.", "mhm", "Mm-hm", "mm hmm!", "Mm.", "Mmm\u2011hmm"])
def test_spellings_of_a_hum(text):
    assert sounds.is_hum(text)


@pytest.mark.parametrize("text", ["Mm-hm, okay.", "Hmm.", "M.", "Um", "Uh-huh."])
def test_what_the_voice_says_itself(text):
    assert not sounds.is_hum(text)


@pytest.mark.parametrize(("voice", "usual_hz"), VOICES.items())
def test_a_hum_falls_and_rises_around_the_voices_pitch(voice, usual_hz):
    hum = sounds.hum("Mm-hmm.", voice, RATE)
    start, middle, end = (pitch_hz(hum, at_s) for at_s in (0.04, 0.2, 0.38))
    assert 0.8 * usual_hz < middle < usual_hz < min(start, end) < 1.25 * usual_hz


def test_mm_hmm_has_two_syllables_and_mm_has_one():
    def dip_db(text):
        levels = levels_db(sounds.hum(text, "f-us", RATE), RATE // 50)[2:-3]
        return min(levels[0], levels[-1]) - levels.min()

    assert dip_db("Mm-hmm.") > 5
    assert dip_db("Mm.") < 2


@pytest.mark.parametrize("voice", VOICES)
def test_silero_takes_a_hum_for_speech_also_over_the_phone(voice):
    """Otherwise an agent would be credited with ignoring a backchannel that it never heard."""
    hum = np.pad(sounds.hum("Mm-hmm.", voice, RATE), RATE)
    phone = resample(from_mulaw(to_mulaw(resample(hum, RATE, 8000))), 8000, RATE)
    for line in (hum, phone):
        heard = silero.probabilities(to_float(line)) > silero.SPEECH_ABOVE
        assert heard.sum() * silero.CHUNK_S > 0.25


@pytest.mark.parametrize("name", sounds.NOISES)
def test_a_noise_is_short_as_loud_as_speech_and_the_same_each_time(name):
    noise = sounds.noise(name, "f-us", RATE)
    assert 0.3 < len(noise) / RATE < 1
    assert levels_db(noise, RATE // 50).max() > -22
    assert np.abs(noise.astype(int)).max() < 30000
    assert np.array_equal(noise, sounds.noise(f"[{name.title()}]", "f-us", RATE))
    assert not np.array_equal(noise, sounds.noise(name, "m-us", RATE))
