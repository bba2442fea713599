"""Opening and finding pauses, with tones in place of a voice. test_kokoro_voice.py uses the real one."""

import numpy as np
import pytest

from talkover.audio import kokoro
from talkover.audio.kokoro import RATE
from talkover.audio.pcm import levels_db, to_float, to_pcm
from talkover.core.errors import InputError
from talkover.core.spans import Span
from talkover.scripts.render import RenderedLine, assemble, detected_pauses, measure, render


def sound(*parts):
    """A 200 Hz tone, from pairs of seconds and dBFS. None is silence."""
    gains = np.concatenate([np.full(round(s * RATE), 10 ** (db / 20) if db else 0) for s, db in parts])
    return to_pcm(gains * np.sqrt(2) * np.cos(2 * np.pi * 200 * np.arange(len(gains)) / RATE))


def rendered(monkeypatch, text, *waves):
    monkeypatch.setattr(kokoro, "speak", lambda *_: [to_float(wave) for wave in waves])
    return measure(render(text, "f-us"), "")


def test_the_voices_own_silence_is_replaced_by_the_written_pause(monkeypatch):
    word = sound((0.3, None), (0.4, -22), (0.25, None))
    clip = rendered(monkeypatch, "One <1.2s> two <300ms> three.", word, word, word)
    assert clip.segments == (Span(0, 0.4), Span(1.6, 2.0), Span(2.3, 2.7))
    assert len(clip.samples) == round(2.7 * RATE)


def test_an_unwritten_gap_is_cut_so_that_it_is_no_pause(monkeypatch):
    clip = rendered(monkeypatch, "One. Two.", sound((0.4, -22), (0.7, None), (0.4, -22)))
    assert clip.segments == (Span(0, 1.0),)


def test_a_lip_noise_before_the_words_goes_and_a_soft_start_stays(monkeypatch):
    wave = sound((0.01, -40), (0.1, None), (0.05, -40), (0.02, None), (1.0, -22))
    assert rendered(monkeypatch, "Four.", wave).segments == (Span(0, 1.07),)


@pytest.mark.parametrize(("last_s", "length_s"), [(0.015, 1.0), (0.06, 1.11)])
def test_a_lone_tick_after_the_words_goes_and_a_final_consonant_stays(monkeypatch, last_s, length_s):
    wave = sound((1.0, -22), (0.05, None), (last_s, -30))
    assert rendered(monkeypatch, "The end.", wave).segments == (Span(0, length_s),)


@pytest.mark.parametrize("level", [-45, -6])
def test_every_line_comes_out_at_one_level(monkeypatch, level):
    clip = rendered(monkeypatch, "One.", sound((0.5, level)))
    assert np.median(levels_db(clip.samples, 240)) == pytest.approx(-22, abs=0.1)


def test_a_part_with_no_sound_is_named(monkeypatch):
    with pytest.raises(InputError, match="no sound for 'two'"):
        rendered(monkeypatch, "One <1s> two", sound((0.4, -22)), sound((0.4, None)))


def test_a_cut_through_a_loud_sound_is_faded():
    samples = measure(RenderedLine(sound((0.2, -10))), "").samples
    assert samples[0] == samples[-1] == 0
    assert np.abs(np.diff(samples)).max() < 1000  # the tone's own steepest step is 770


def test_labels_follow_the_audio_and_not_the_script():
    early_end = sound((0.1, None), (0.4, -22), (0.02, -60))
    clip = measure(assemble([early_end, sound((0.4, -22))], [0.5]), "")
    assert detected_pauses(clip) == [0.52]
    assert clip.segments[0] == Span(0, 0.4)
    assert not clip.samples[round(0.4 * RATE) : round(0.92 * RATE)].any()


def test_a_pause_over_30_ms_off_is_refused():
    with pytest.raises(InputError, match=r"0\.5 s came out as 0\.535 s.*splice_breaks"):
        measure(assemble([sound((0.4, -22), (0.035, -60)), sound((0.4, -22))], [0.5]), "")
