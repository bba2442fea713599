"""One side's voice on the other's channel: bleed between microphones, or the echo of a line.

A leak shows as levels that rise and fall with the other side's, at some delay. What a fixed filter can
explain is subtracted, so that a quiet voice under it comes clear. What is left sets a level that the
channel's own sound must pass.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.pcm import Floats
from talkover.audio.speech import FRAME_S, to_frames

MAX_DELAY_S = 0.8

_STEP = 4  # frames, for the search
_LOUD_WITHIN_DB = 15.0
_SURE, _LIKELY = 5.0, 1.0  # standard errors of the correlation
_ROOM_LAGS = 3
_FAINT_DB, _HARMLESS_DB = 20.0, 50.0  # under the channel's own voice
_MARGIN_DB = 7.0
_SPREAD_S = 0.02
_RING_DB_A_SECOND = 100.0  # how fast a room's sound dies away
_FILTER_S = 0.128
_FILTER_EXAMPLES = 200


Spectra = np.typing.NDArray[np.complex128]


class Leak(NamedTuple):
    delay: int  # in frames
    gain_db: float


def find_leak(own: Floats, other: Floats) -> Leak | None:
    """From the two channels' levels, in dB a frame."""
    own, other = _coarse(own), _coarse(other)
    lags = to_frames(MAX_DELAY_S) // _STEP
    if len(other) < 50 or len(loud := _loud(other)) < 10:
        return None
    own = np.pad(own, (0, lags), "edge")
    # Only whether a level rises or falls counts, so that a few large steps cannot pass for a pattern.
    moves, follows = (np.clip(x - np.roll(x, 2), -3, 3) for x in (other, own))
    near = np.unique(np.add.outer(loud, [-1, 0, 1, 2]))
    moves, follows = moves[near], sliding_window_view(follows, lags + 1)[near]
    agreement = np.einsum("i,ij->j", moves, follows)
    sureness = agreement / np.sqrt(np.einsum("i,ij->j", moves**2, follows**2) * 2 + 1)
    is_sure = sureness.max() >= _SURE
    lag = int(agreement.argmax() if is_sure else agreement[:_ROOM_LAGS].argmax())
    heard, own = own[loud + lag], own[lag : lag + len(other)]
    gain_db = _usual(heard - other[loud])
    under_own_db = np.quantile(own, 0.99) - np.median(other[loud]) - gain_db
    if under_own_db > _HARMLESS_DB:
        return None
    if is_sure:
        # With no delay, a leak and its reverse look alike. A channel that is only a copy is the fainter.
        has_own_voice = ((own - other > gain_db + 15) & (own > own.max() - 25)).sum() >= 10
        found = gain_db < -3 or has_own_voice
    else:
        # A room blurs the pattern, so a short clip shows little of it. Less proof will do for a leak that is
        # faint beside the channel's own voice, or where the channel is no more than a faint copy.
        is_copy = gain_db < -_FAINT_DB and _correlation(own, other) > 0.5
        is_lifted = np.quantile(heard, 0.2) > np.quantile(own[own >= min(own.max(), -100)], 0.03) + 4
        found = bool(sureness[lag] >= _LIKELY and (is_copy or (under_own_db > _FAINT_DB and is_lifted)))
    return Leak(lag * _STEP, gain_db) if found else None


def _correlation(first: Floats, second: Floats) -> float:
    return float(
        np.mean((first - first.mean()) * (second - second.mean())) / (first.std() * second.std() + 1e-6)
    )


def _loud(levels: Floats) -> np.typing.NDArray[np.intp]:
    return np.flatnonzero(levels[3:-2] > np.quantile(levels, 0.99) - _LOUD_WITHIN_DB) + 3


def _coarse(levels: Floats) -> Floats:
    power = 10 ** (levels[: len(levels) // _STEP * _STEP] / 10)
    coarse: Floats = 10 * np.log10(sum(power[i::_STEP] for i in range(_STEP)) / _STEP)
    return coarse


def _usual(differences: Floats) -> float:
    """The channel's own speech only ever adds, so the leak is the cluster at the low end."""
    return float(np.median(differences[differences <= np.quantile(differences, 0.2) + 10]))


def ceiling(own: Floats, other: Floats, delay: int) -> Floats:
    """For each frame, the level that what is left of a leak stays under."""
    heard, sent, lag = _coarse(own), _coarse(other), delay // _STEP
    loud = _loud(sent)
    gain_db = _usual(np.pad(heard, (0, lag), "edge")[loud + lag] - sent[loud]) if len(loud) else -np.inf
    spread = to_frames(_SPREAD_S)
    source = np.pad(other, (delay + spread, spread), constant_values=other.min())
    near = np.max([source[shift : shift + len(other)] for shift in range(2 * spread + 1)], axis=0)
    fall = np.arange(len(near)) * (FRAME_S * _RING_DB_A_SECOND)
    ringing = np.maximum.accumulate(near + fall) - fall
    return np.asarray(ringing + gain_db + _MARGIN_DB, np.float32)


def cancel(own: Floats, other: Floats, rate: int, leak: Leak) -> Floats | None:
    """`own` without what a filter of `other` explains. None where that is little, as in a room."""
    size, delay = round(_FILTER_S * rate), round(leak.delay * FRAME_S * rate)
    if len(own) < delay + 8 * size:
        return None
    source = np.pad(other, (delay, 0))[: len(own)]
    heard, sent = (sliding_window_view(x, 2 * size)[:: size // 2] for x in (own, source))
    heard_power, sent_power = (np.einsum("ij,ij->i", x, x) + 1e-12 for x in (heard, sent))
    only_leak = heard_power < sent_power * 10 ** ((leak.gain_db + 3) / 10)
    examples = np.flatnonzero(only_leak & (sent_power > np.quantile(sent_power, 0.99) / 100))
    if len(examples) < 8:
        return None
    examples = examples[:: 1 + len(examples) // _FILTER_EXAMPLES]
    response = _response(*(np.fft.rfft(x[examples] * np.hanning(2 * size)) for x in (heard, sent)))
    if response is None:
        return None
    taps = np.roll(np.fft.irfft(response), size // 2)[:size]
    return own - _filtered(source, taps.astype(np.float32))


def _response(heard: Spectra, sent: Spectra) -> Spectra | None:
    """The filter from one to the other, if it explains nine tenths of the power."""
    weights = np.ones((len(heard), 1))
    for _ in range(3):  # each round gives less weight to the examples in which this side spoke too
        power = (weights * np.abs(sent) ** 2).sum(axis=0)
        response = (weights * heard * sent.conj()).sum(axis=0) / (power + 1e-6 * power.mean())
        left = (np.abs(heard - response * sent) ** 2).sum(axis=1, keepdims=True) + 1e-12
        weights = 1 / np.maximum(left, np.quantile(left, 0.25))
    unexplained = np.median(left[:, 0] / ((np.abs(heard) ** 2).sum(axis=1) + 1e-12))
    return response if unexplained <= 0.1 else None


def _filtered(signal: Floats, taps: Floats) -> Floats:
    """Convolution by blocks, with the middle tap at no delay."""
    size = len(taps)
    step, response = 15 * size, np.fft.rfft(taps, 16 * size)
    out = np.zeros(len(signal) + 16 * size, np.float32)
    for start in range(0, len(signal), step):
        out[start : start + 16 * size] += np.fft.irfft(
            np.fft.rfft(signal[start : start + step], 16 * size) * response
        )
    return out[size // 2 : size // 2 + len(signal)]
