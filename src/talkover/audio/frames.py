"""Speech is located on frames of 5 ms. These work on arrays that have one value a frame."""

import numpy as np
from numpy.typing import NDArray

from talkover.audio.pcm import Floats, runs
from talkover.core.spans import Span

FRAME_S = 0.005
CLICK_S = 0.03  # a lone sound shorter than this is no speech

Flags = NDArray[np.bool_]


def to_frames(seconds: float) -> int:
    return round(seconds / FRAME_S)


def flagged_spans(flags: Flags) -> list[Span]:
    return [Span(start * FRAME_S, end * FRAME_S).rounded() for start, end in runs(flags)]


def joined_runs(flags: Flags, gaps_under_s: float, shortest_s: float = 0.0) -> list[tuple[int, int]]:
    """The runs of true frames, joined across short gaps, without those that are then too short."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    apart = starts[1:] - ends[:-1] >= to_frames(gaps_under_s)
    starts, ends = np.append(starts[:1], starts[1:][apart]), np.append(ends[:-1][apart], ends[-1:])
    long = ends - starts >= to_frames(shortest_s)
    return list(zip(starts[long].tolist(), ends[long].tolist(), strict=True))


def bridged(flags: Flags, gaps_under_s: float, shortest_s: float = 0.0) -> Flags:
    """As `joined_runs`, with one flag a frame."""
    joined = np.zeros_like(flags)
    for start, end in joined_runs(flags, gaps_under_s, shortest_s):
        joined[start:end] = True
    return joined


def without_clicks(loud: Flags, shortest_s: float = CLICK_S) -> Flags:
    """Closes the dips between a low voice's pulses, then drops what is still too short."""
    return bridged(loud, 0.02, shortest_s)


def widened(flags: Flags, before_s: float, after_s: float) -> Flags:
    wide = np.zeros_like(flags)
    for start, end in runs(flags):
        wide[max(0, start - to_frames(before_s)) : end + to_frames(after_s)] = True
    return wide


def smoothed(levels: Floats, window_s: float) -> Floats:
    """The level of the window round each frame."""
    size = min(to_frames(window_s), len(levels))
    power = np.convolve(10 ** (levels / 10), np.full(size, 1 / size, np.float32), "same")
    return np.asarray(10 * np.log10(power), np.float32)
