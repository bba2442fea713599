"""Ringing, beeps and chimes, which Silero often takes for speech."""

from functools import cache
from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.frames import FRAME_S, Flags
from talkover.audio.pcm import Floats, Pcm, runs, to_samples
from talkover.core.spans import Span

BLOCK_S = 0.16
_LINES = 3  # as in Australia's ring, or a chord
_PURE = 0.99  # of a block's power. In 60,000 blocks of over 50 voices, none had so much in those
_LOWEST_HZ = 330  # a hum can be as pure, but is lower
_LINE = np.arange(-2, 3)  # bins


@cache
def _taper(size: int) -> Floats:
    return np.hanning(size).astype(np.float32)


def are_tones(blocks: Pcm, rate: int) -> Flags:
    """Whether each row, of at least `BLOCK_S`, is a few steady pitches."""
    power = np.abs(np.fft.rfft(blocks * _taper(blocks.shape[1]))) ** 2
    whole, rows = power.sum(axis=1), np.arange(len(power))[:, None]
    is_high = power.argmax(axis=1) * rate > _LOWEST_HZ * blocks.shape[1]
    for _ in range(_LINES):
        power[rows, np.clip(power.argmax(axis=1)[:, None] + _LINE, 0, power.shape[1] - 1)] = 0
    return np.asarray(is_high & (power.sum(axis=1) < (1 - _PURE) * whole))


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
