"""A panned mix: both voices are on both channels, each at a fixed balance.

While one voice sounds, the channels differ only by a gain, so each voice has an angle in the plane of the
two channels. Two angles give the mixing matrix, and its inverse gives the two voices back.
"""

from typing import NamedTuple

import numpy as np

from talkover.audio.pcm import Floats

_FRAME_S = 0.02
_LOUD_WITHIN_DB = 30.0
_COHERENT = 0.98  # the squared correlation of the channels, in a frame that holds one voice
_OFF_AXIS_DEG = 8.0  # nearer to a channel's own axis, it is bleed, 17 dB or more down
_APART_DEG, _CLUSTER_DEG = 6.0, 2.0
_LEAST_FRAMES, _LEAST_SHARE = 25, 0.04
_MAX_LEAK = 0.05  # of one voice in the other once they are apart, which lossy coding raises


class Panning(NamedTuple):
    unmixing: Floats  # from the two channels to the two voices, each on the channel that it leans to
    is_exact: bool


def find_panning(signals: Floats, rate: int) -> Panning | None:
    """None for separate channels, and for one mix on both."""
    size = round(_FRAME_S * rate)
    frames = signals[:, : signals.shape[1] // size * size].reshape(2, -1, size)
    if frames.shape[1] < _LEAST_FRAMES:
        return None
    means = frames.mean(axis=2)
    a, b, both = (
        np.einsum("ij,ij->i", frames[i], frames[j]) / size - means[i] * means[j]
        for i, j in ((0, 0), (1, 1), (0, 1))
    )
    power = a + b
    loud = power > np.quantile(power, 0.99) * 10 ** (-_LOUD_WITHIN_DB / 10)
    on_axis = np.minimum(a, b) < power * np.sin(np.radians(_CLUSTER_DEG)) ** 2
    alone = loud & (on_axis | (both**2 > _COHERENT * a * b))
    angles = (np.degrees(np.arctan2(2 * both, a - b)[alone]) / 2 + 45) % 180 - 45
    voices = []
    for _ in range(2):
        if len(near := _densest(angles)) < max(_LEAST_FRAMES, _LEAST_SHARE * loud.sum()):
            return None
        voices.append((centre := float(np.median(near)), float(np.quantile(abs(near - centre), 0.9))))
        angles = angles[abs(angles - centre) > _APART_DEG]
    (low, low_spread), (high, high_spread) = sorted(voices)
    if abs(low) < _OFF_AXIS_DEG and abs(high - 90) < _OFF_AXIS_DEG:
        return None
    directions = np.radians([low, high])
    unmixing = np.linalg.inv([np.cos(directions), np.sin(directions)]).astype(np.float32)
    return Panning(unmixing, max(low_spread, high_spread) < _MAX_LEAK * (high - low))


def _densest(angles: Floats) -> Floats:
    ordered = np.sort(angles)
    ends = np.searchsorted(ordered, ordered + 2 * _CLUSTER_DEG)
    start = int((ends - np.arange(len(ends))).argmax()) if len(ends) else 0
    return ordered[start : ends[start]] if len(ends) else ordered
