"""The resampler of Cekura's datasets and conditions. Everything else uses soxr, which is faster."""

from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.pcm import Pcm, to_pcm

_BETA = 8.6
_ZERO_CROSSINGS = 32  # on each side


def resample_kaiser(samples: Pcm, rate: int, to_rate: int) -> Pcm:
    """A zero-phase Kaiser-windowed sinc, cut off at the lower rate's Nyquist frequency."""
    if rate == to_rate or not len(samples):
        return samples
    up, down = Fraction(to_rate, rate).as_integer_ratio()
    half = _ZERO_CROSSINGS * max(up, down)
    taps = np.sinc(np.arange(-half, half + 1) / max(up, down)) * np.kaiser(2 * half + 1, _BETA)
    # One column for each place that an output sample can have between two input samples.
    phases = np.pad(taps * (up / taps.sum()), (0, -len(taps) % up)).reshape(-1, up)[::-1]
    taps_per_phase = len(phases)
    signal = np.pad(samples / 32768, (taps_per_phase - 1, taps_per_phase))
    windows = sliding_window_view(signal, taps_per_phase)
    out = np.empty(-(-len(samples) * up // down))
    for first in range(min(up, len(out))):
        newest, phase = divmod(first * down + half, up)
        own, weights = out[first::up], phases[:, phase].copy()
        if down == 1:  # the same sums, at twice the speed
            own[:] = np.correlate(signal[newest:], weights)[: len(own)]
        else:
            own[:] = np.einsum("ij,j->i", windows[newest::down][: len(own)], weights)
    return to_pcm(out)
