"""One side's voice on the other's channel: bleed between microphones, or the echo of a line.

A leak is found by cross-correlating the changes in the two channels' levels. A fixed filter cancels its
linear part, which uncovers a quiet voice under it. The residual sets a threshold that the channel's own
sound must pass.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.frames import FRAME_S, to_frames
from talkover.audio.pcm import Floats

MAX_DELAY_S = 0.8

_STEP = 4  # frames in one step of the delay search
_LOUD_WITHIN_DB = 15.0
_Z_STRONG, _Z_WEAK = 5.0, 1.0  # thresholds for the correlation, in standard errors
_ROOM_LAGS = 3
_FAINT_DB, _NEGLIGIBLE_DB = 20.0, 50.0  # under the channel's own voice
_MARGIN_DB = 7.0
_SPREAD_S = 0.02
_DECAY_DB_PER_S = 100.0  # how fast a room's sound dies away
_FILTER_S = 0.128
_FILTER_WINDOWS = 200


Spectra = np.typing.NDArray[np.complex128]


class Leak(NamedTuple):
    delay: int  # in frames
    gain_db: float


def find_leak(own: Floats, other: Floats) -> Leak | None:
    """The leak of `other` into `own`, if any. Both are levels in dB, one a frame."""
    own, other = _coarse_levels(own), _coarse_levels(other)
    lags = to_frames(MAX_DELAY_S) // _STEP
    if len(other) < 50 or len(loud := _loud_frames(other)) < 10:
        return None
    own = np.pad(own, (0, lags), "edge")
    # The slopes are clipped, so that a few large steps cannot dominate the correlation.
    other_slope, own_slope = (np.clip(x - np.roll(x, 2), -3, 3) for x in (other, own))
    near = np.unique(np.add.outer(loud, [-1, 0, 1, 2]))
    other_slope, own_slope = other_slope[near], sliding_window_view(own_slope, lags + 1)[near]
    covariance = np.einsum("i,ij->j", other_slope, own_slope)
    z_scores = covariance / np.sqrt(np.einsum("i,ij->j", other_slope**2, own_slope**2) * 2 + 1)
    is_strong = z_scores.max() >= _Z_STRONG
    lag = int(covariance.argmax() if is_strong else covariance[:_ROOM_LAGS].argmax())
    received, own = own[loud + lag], own[lag : lag + len(other)]
    gain_db = _low_cluster_median(received - other[loud])
    under_own_db = np.quantile(own, 0.99) - np.median(other[loud]) - gain_db
    if under_own_db > _NEGLIGIBLE_DB:
        return None
    if is_strong:
        # With no delay, a leak and its reverse look alike. A channel that is only a copy is the fainter.
        has_own_voice = ((own - other > gain_db + 15) & (own > own.max() - 25)).sum() >= 10
        found = bool(gain_db < -3 or has_own_voice)
    else:
        # Reverberation weakens the correlation, most in a short clip. A weak one is accepted for a leak that
        # is faint beside the channel's own voice, or where the channel is only a faint copy.
        is_copy = gain_db < -_FAINT_DB and _correlation(own, other) > 0.5
        floor_db = np.quantile(own[own >= min(float(own.max()), -100)], 0.03)
        is_over_floor = np.quantile(received, 0.2) > floor_db + 4
        found = bool(z_scores[lag] >= _Z_WEAK and (is_copy or (under_own_db > _FAINT_DB and is_over_floor)))
    return Leak(lag * _STEP, gain_db) if found else None


def _correlation(first: Floats, second: Floats) -> float:
    return float(
        np.mean((first - first.mean()) * (second - second.mean())) / (first.std() * second.std() + 1e-6)
    )


def _loud_frames(levels: Floats) -> np.typing.NDArray[np.intp]:
    return np.flatnonzero(levels[3:-2] > np.quantile(levels, 0.99) - _LOUD_WITHIN_DB) + 3


def _coarse_levels(levels: Floats) -> Floats:
    power = 10 ** (levels[: len(levels) // _STEP * _STEP] / 10)
    return cast(Floats, 10 * np.log10(sum(power[i::_STEP] for i in range(_STEP)) / _STEP))


def _low_cluster_median(differences: Floats) -> float:
    """The leak's gain. The channel's own speech only raises the differences, so the lowest are the leak."""
    return float(np.median(differences[differences <= np.quantile(differences, 0.2) + 10]))


def ceiling(own: Floats, other: Floats, delay: int) -> Floats:
    """For each frame, an upper bound on the level of the leak's residual."""
    received, sent, lag = _coarse_levels(own), _coarse_levels(other), delay // _STEP
    loud = _loud_frames(sent)
    gain_db = (
        _low_cluster_median(np.pad(received, (0, lag), "edge")[loud + lag] - sent[loud])
        if len(loud)
        else -np.inf
    )
    spread = to_frames(_SPREAD_S)
    source = np.pad(other, (delay + spread, spread), constant_values=other.min())
    near = np.max([source[shift : shift + len(other)] for shift in range(2 * spread + 1)], axis=0)
    fall = np.arange(len(near)) * (FRAME_S * _DECAY_DB_PER_S)
    reverberant = np.maximum.accumulate(near + fall) - fall
    return np.asarray(reverberant + gain_db + _MARGIN_DB, np.float32)


def cancel(own: Floats, other: Floats, rate: int, leak: Leak) -> Floats | None:
    """`own` with the linear echo of `other` cancelled. None where a filter explains little, as in a room."""
    size, delay = round(_FILTER_S * rate), round(leak.delay * FRAME_S * rate)
    if len(own) < delay + 8 * size:
        return None
    source = np.pad(other, (delay, 0))[: len(own)]
    received, sent = (sliding_window_view(x, 2 * size)[:: size // 2] for x in (own, source))
    received_power, sent_power = (np.einsum("ij,ij->i", x, x) + 1e-12 for x in (received, sent))
    only_leak = received_power < sent_power * 10 ** ((leak.gain_db + 3) / 10)
    windows = np.flatnonzero(only_leak & (sent_power > np.quantile(sent_power, 0.99) / 100))
    if len(windows) < 8:
        return None
    windows = windows[:: 1 + len(windows) // _FILTER_WINDOWS]
    response = _frequency_response(
        *(np.fft.rfft(x[windows] * np.hanning(2 * size)) for x in (received, sent))
    )
    if response is None:
        return None
    taps = np.roll(np.fft.irfft(response), size // 2)[:size]
    return own - _convolve(source, taps.astype(np.float32))


def _frequency_response(received: Spectra, sent: Spectra) -> Spectra | None:
    """The filter from `sent` to `received`, if it explains 90% of the power."""
    weights = np.ones((len(received), 1))
    for _ in range(3):  # each round gives less weight to the windows in which this side spoke too
        power = (weights * np.abs(sent) ** 2).sum(axis=0)
        response = (weights * received * sent.conj()).sum(axis=0) / (power + 1e-6 * power.mean())
        residual = (np.abs(received - response * sent) ** 2).sum(axis=1, keepdims=True) + 1e-12
        weights = 1 / np.maximum(residual, np.quantile(residual, 0.25))
    unexplained = np.median(residual[:, 0] / ((np.abs(received) ** 2).sum(axis=1) + 1e-12))
    return response if unexplained <= 0.1 else None


def _convolve(signal: Floats, taps: Floats) -> Floats:
    """Convolution by blocks, with the middle tap at no delay."""
    size = len(taps)
    step, response = 15 * size, np.fft.rfft(taps, 16 * size)
    out = np.zeros(len(signal) + 16 * size, np.float32)
    for start in range(0, len(signal), step):
        out[start : start + 16 * size] += np.fft.irfft(
            np.fft.rfft(signal[start : start + step], 16 * size) * response
        )
    return out[size // 2 : size // 2 + len(signal)]
