"""Where a clean recording's sound starts and ends, and its level."""

import math
from itertools import pairwise

import numpy as np

from talkover.audio.pcm import Floats, Pcm, levels_db, runs, to_float, to_pcm, to_samples

EDGE_DB = -50.0
LEVEL_DB = -22.0

_FRAME_S = 0.005
_CLEAR_DB = -44.0
_STRAY_DB, _STRAY_GAP_S = -36.0, 0.04
_CLICK_S, _CLICK_GAP_S = 0.03, 0.02
_PEAK = 0.85  # leaves room for the overshoot of codecs and resampling
_FADE_S = 0.002


def sounds(samples: Pcm, rate: int) -> list[tuple[int, int]]:
    """The first and last (exclusive) sample of each stretch at -50 dBFS or more, on 5 ms frames.

    A stretch that stays under -44 dBFS is left out: it is a breath, and lossy coding may remove it.
    """
    frame = to_samples(_FRAME_S, rate)
    levels = levels_db(samples, frame)
    return [(a * frame, b * frame) for a, b in runs(levels >= EDGE_DB) if levels[a:b].max() >= _CLEAR_DB]


def normalise(signal: Floats, rate: int) -> Pcm:
    """Scale to -22 dBFS RMS over the frames within 30 dB of the loudest, or less if that would clip."""
    if not signal.any():
        return to_pcm(signal)
    signal = signal * (_PEAK / np.abs(signal).max())
    levels = levels_db(to_pcm(signal), to_samples(_FRAME_S, rate))
    level = 10 * np.log10(np.mean(10 ** (levels[levels > levels.max() - 30] / 10)))
    return to_pcm(signal * min(1.0, 10 ** ((LEVEL_DB - level) / 20)))


def faded(samples: Pcm, rate: int) -> Pcm:
    """Bring both ends to zero, so that they meet silence without a click."""
    near = np.arange(min(len(samples), math.ceil(_FADE_S * rate)))
    at, result = np.concatenate([near, len(samples) - 1 - near]), samples.copy()
    from_edge = np.minimum(at, len(samples) - 1 - at)
    result[at] = to_pcm(to_float(samples[at]) * np.minimum(1, from_edge / (_FADE_S * rate)))
    return result


def trimmed(samples: Pcm, rate: int, max_gap_s: float) -> Pcm:
    """From the first sound to the last, with each longer gap cut to `max_gap_s`. Empty with no sound."""
    found = _without_last_click(_without_lip_noise(sounds(samples, rate), samples, rate), rate)
    if not found:
        return samples[:0]
    keep = to_samples(max_gap_s / 2, rate)
    edges = [found[0][0]]
    for (_, end), (start, _) in pairwise(found):
        if start - end > 2 * keep:
            edges += [end + keep, start - keep]
    edges.append(found[-1][1])
    return np.concatenate([faded(samples[a:b], rate) for a, b in zip(edges[::2], edges[1::2], strict=True)])


def _without_lip_noise(found: list[tuple[int, int]], samples: Pcm, rate: int) -> list[tuple[int, int]]:
    """Drop the faint lip noises that stand apart before and after the words."""
    frame = to_samples(_FRAME_S, rate)
    strong = [i for i, (a, b) in enumerate(found) if levels_db(samples[a:b], frame).max() >= _STRAY_DB]
    if not strong:
        return found
    first, last, near = strong[0], strong[-1], _STRAY_GAP_S * rate
    while first > 0 and found[first][0] - found[first - 1][1] < near:
        first -= 1
    while last + 1 < len(found) and found[last + 1][0] - found[last][1] < near:
        last += 1
    return found[first : last + 1]


def _without_last_click(found: list[tuple[int, int]], rate: int) -> list[tuple[int, int]]:
    """A lone tick after the last word, such as the release of a "d", would put the label after the speech."""
    if len(found) < 2:
        return found
    (_, before), (start, end) = found[-2:]
    lone = end - start < _CLICK_S * rate and start - before >= _CLICK_GAP_S * rate
    return _without_last_click(found[:-1], rate) if lone else found
