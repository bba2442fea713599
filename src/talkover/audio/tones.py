"""Ringing, beeps and chimes, which Silero often takes for speech."""

from functools import cache
from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.frames import FRAME_S, Flags
from talkover.audio.pcm import Floats, Pcm, runs, to_samples
from talkover.core.spans import Span

BLOCK_S = 0.16
# For the strongest line of the spectrum and for three, as in Australia's ring: the least share of the power,
# and the lowest pitch. None of over 50 voices came so near. A hummed "mm" is purer than speech, but low.
_PURITY = {1: (0.999, 140), 3: (0.99, 330)}
_LINE = np.arange(-2, 3)  # bins


@cache
def _taper(size: int) -> Floats:
    return np.hanning(size).astype(np.float32)


def are_tones(blocks: Pcm, rate: int) -> Flags:
    """Whether each row, of at least `BLOCK_S`, is a few steady pitches."""
    power = np.abs(np.fft.rfft(blocks * _taper(blocks.shape[1]))) ** 2
    whole, rows = power.sum(axis=1), np.arange(len(power))[:, None]
    pitch_hz, found = power.argmax(axis=1) * rate / blocks.shape[1], np.zeros(len(power), bool)
    for lines in range(1, max(_PURITY) + 1):
        power[rows, np.clip(power.argmax(axis=1)[:, None] + _LINE, 0, power.shape[1] - 1)] = 0
        if lines in _PURITY:
            share, lowest_hz = _PURITY[lines]
            found |= (pitch_hz > lowest_hz) & (power.sum(axis=1) < (1 - share) * whole)
    return found


def has_a_tone(samples: Pcm, rate: int, span: Span) -> bool:
    part, size = samples[to_samples(span.start, rate) : to_samples(span.end, rate)], round(BLOCK_S * rate)
    return len(part) >= size and bool(are_tones(sliding_window_view(part, size)[:: size // 2], rate).any())


def without_tones(voiced: Flags, samples: Pcm, rate: int) -> Flags:
    """A tone is the whole of a run of speech or lies at one end, so most runs need only a look at those."""
    size, frames, frame = round(BLOCK_S * rate), round(BLOCK_S / FRAME_S), round(FRAME_S * rate)

    def tones_at(starts: list[int]) -> Flags:
        firsts = np.clip(np.array(starts, int) * frame, 0, len(samples) - size)
        return are_tones(samples[firsts[:, None] + np.arange(size)], rate)

    if len(samples) < size or not (found := runs(voiced)):
        return voiced
    # Silero is late at both ends.
    looks = [at for start, end in found for at in (start - frames, start, end - 2 * frames)]
    has_a_tone = np.reshape(tones_at(looks), (-1, 3)).sum(axis=1)
    voiced, step = voiced.copy(), frames // 2
    for start, end in compress(found, has_a_tone):
        starts = list(range(start - frames, end, step))
        for at in compress(starts, tones_at(starts)):
            voiced[max(start, at - step) : max(start, min(end, at + frames + step))] = False
        for first, last in runs(voiced[start:end]):
            if last - first < 2 * frames:  # what is left of the tone's own edges
                voiced[start + first : start + last] = False
    return voiced
