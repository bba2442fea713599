"""Ringing, beeps and chimes, which Silero often takes for speech."""

from functools import cache

import numpy as np

from talkover.audio.frames import FRAME_S, Flags
from talkover.audio.pcm import Floats, Pcm, runs

BLOCK_S = 0.128
# The share of a block's power in its two strongest lines. In 15,000 blocks of 53 voices none had more,
# and no tone had less after any codec.
_PURE = 0.995
_LOWEST_HZ = 330  # a hum can be as pure, but is lower
_LINE = np.arange(-2, 3)  # bins


@cache
def _taper(size: int) -> Floats:
    return np.hanning(size).astype(np.float32)


def are_tones(blocks: Pcm, rate: int) -> Flags:
    """Whether each row, of at least `BLOCK_S`, is one steady pitch or two."""
    power = np.abs(np.fft.rfft(blocks * _taper(blocks.shape[1]))) ** 2
    whole, rows = power.sum(axis=1), np.arange(len(power))[:, None]
    is_high = power.argmax(axis=1) * rate > _LOWEST_HZ * blocks.shape[1]
    for _ in range(2):
        power[rows, np.clip(power.argmax(axis=1)[:, None] + _LINE, 0, power.shape[1] - 1)] = 0
    return np.asarray(is_high & (power.sum(axis=1) < (1 - _PURE) * whole))


def without_tones(voiced: Flags, samples: Pcm, rate: int) -> Flags:
    """A tone is the whole of a run of speech or lies at one end, so most runs need only a look at those."""
    size, frames, frame = round(BLOCK_S * rate), round(BLOCK_S / FRAME_S), round(FRAME_S * rate)

    def tones_at(starts: list[int]) -> Flags:
        firsts = np.clip(np.array(starts, int) * frame, 0, len(samples) - size)
        return are_tones(samples[firsts[:, None] + np.arange(size)], rate)

    if len(samples) < size or not (found := runs(voiced)):
        return voiced
    # Silero is late at both ends.
    looks = [at for start, end in found for at in (start, max(start - frames // 2, end - 2 * frames))]
    for (start, end), has_one in zip(found, tones_at(looks).reshape(-1, 2).any(axis=1), strict=True):
        starts = list(range(start - frames // 2, end, frames // 2)) if has_one else []
        for at in np.compress(tones_at(starts), starts).tolist() if starts else ():
            voiced[max(start, at - frames) : min(end, at + 3 * frames)] = False
    return voiced
