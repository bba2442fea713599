"""Measures of damaged speech: holes, sudden ends, undecodable noise, and the same words twice.

Levels are relative to the track's own voice, except for noise from a wrong encoding, which is loud whatever
the voice was.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from talkover.audio.pcm import Floats, Pcm, levels_db, runs, to_float, to_samples
from talkover.core.spans import Span, SpanIndex, crop, join

FRAME_S = 0.005
_EDGE_FRAMES = 3  # a codec or a resampler spreads a cut over this many
_LOUD_UNDER_VOICE_DB, _QUIET_UNDER_VOICE_DB, _EMPTY_UNDER_VOICE_DB = 8.0, 33.0, 48.0
_OVER_FLOOR_DB, _LEAST_FALL_DB = 6.0, 20.0
_SHORTEST_HOLE_S, _LONGEST_HOLE_S = 0.01, 5.0
_LONGEST_CLOSURE_S = 0.2
_ENDED_S = 0.15
_CLOSURE_UNDER_VOICE_DB = 36.0

_BLOCK_S = 0.1
_LOUD_DB = -24.0
_FLAT, _FLAT_IF_BLARING, _BLARING_DB = 0.4, 0.2, -16.0  # spectral flatness: speech has about 0.05
_SHORTEST_NOISE_S = 0.6  # no hiss in speech lasts so long
_BAND_HZ = (250, 3400)  # what a telephone line carries

_HOP_S, _BANDS, _RANGE_DB = 0.02, 16, 35.0
_NEAR_S, _OPENING_S = 0.2, 0.5


class Breaks(NamedTuple):
    holes: list[Span]  # silences that begin and end in the middle of a loud sound
    cuts: list[float]  # where a loud sound ends at once, and does not go on in the same way


def fine_levels(samples: Pcm, rate: int) -> Floats:
    return levels_db(samples, round(FRAME_S * rate))


def find_breaks(levels: Floats, speech: Sequence[Span]) -> Breaks:
    """Speech fades out over some tens of milliseconds. Audio that ran out, or was discarded, does not."""
    spoken = [levels[round(start / FRAME_S) : round(end / FRAME_S)] for start, end in speech]
    if not sum(map(len, spoken)):
        return Breaks([], [])
    voice_db = float(np.quantile(np.concatenate(spoken)[::4], 0.7))
    floor_db = float(np.quantile(levels[::4], 0.1)) + _OVER_FLOOR_DB
    quiet = levels <= max(floor_db, voice_db - _QUIET_UNDER_VOICE_DB)
    starts, ends = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2).T
    padded, reach = np.pad(levels, _EDGE_FRAMES, constant_values=-np.inf), np.arange(_EDGE_FRAMES)
    before = padded[starts[:, None] + reach].max(axis=1, initial=-np.inf)
    after = padded[ends[:, None] + _EDGE_FRAMES + reach].max(axis=1, initial=-np.inf)
    loud_db = max(voice_db - _LOUD_UNDER_VOICE_DB, floor_db + _LEAST_FALL_DB - _OVER_FLOOR_DB)
    breaks, spans = Breaks([], []), SpanIndex(speech)
    for i in np.flatnonzero((before > loud_db) & (ends - starts >= _SHORTEST_HOLE_S / FRAME_S)):
        # The closure of a "p" or a "t" can be as sudden, but it is not empty.
        inside_db = np.median(levels[starts[i] : ends[i]])
        if inside_db > max(floor_db, voice_db - _EMPTY_UNDER_VOICE_DB):
            continue
        # Where the floor is high enough to cover a closure, only its length tells a hole from one.
        shortest_s = _LONGEST_CLOSURE_S if inside_db > voice_db - _CLOSURE_UNDER_VOICE_DB else 0.0
        gap = Span(float(starts[i] * FRAME_S), float(ends[i] * FRAME_S)).rounded()
        if gap.duration < _ENDED_S and floor_db > voice_db - _CLOSURE_UNDER_VOICE_DB:
            continue  # under a background, or from a very quiet agent, a closure seems empty too
        if not spans.first_overlap(Span(gap.start - _ENDED_S, gap.start)):  # a tone ends at once too
            continue
        if after[i] > loud_db and shortest_s <= gap.duration <= _LONGEST_HOLE_S:
            breaks.holes.append(gap)
        if gap.duration >= _ENDED_S:
            breaks.cuts.append(gap.start)
    return breaks


def find_garbled(signal: Floats, rate: int) -> list[Span]:
    """Bytes played in the wrong encoding: loud sound with a flat spectrum."""
    size = round(_BLOCK_S * rate)
    blocks = signal[: len(signal) // size * size].reshape(-1, size)
    power = np.einsum("ij,ij->i", blocks, blocks) / size
    low, high = (round(hz * _BLOCK_S) for hz in _BAND_HZ)
    found = []
    for start, end in runs(power > 10 ** (_LOUD_DB / 10)):
        if end - start < round(_SHORTEST_NOISE_S / _BLOCK_S):
            continue
        sampled = blocks[start : end : max(1, (end - start) // 5)]
        spectra = np.abs(np.fft.rfft(sampled)[:, low:high]) ** 2 + 1e-12
        flat = np.exp(np.log(spectra).mean(axis=1)) / spectra.mean(axis=1)
        blaring = power[start:end].mean() > 10 ** (_BLARING_DB / 10)
        if 2 * np.count_nonzero(flat > (_FLAT_IF_BLARING if blaring else _FLAT)) > len(flat):
            found.append(Span((start - 1) * _BLOCK_S, (end + 1) * _BLOCK_S).rounded())
    return crop(join(found, _SHORTEST_NOISE_S), Span(0, len(signal) / rate))


def next_copy_s(samples: Pcm, rate: int, sound: Span) -> float:
    """The time near the end of `sound` from which the level runs most as it did from its start."""

    def levels(start_s: float, length_s: float) -> Floats:
        part = samples[to_samples(start_s, rate) : to_samples(start_s + length_s, rate)]
        return levels_db(part, frame).astype(np.float32)

    frame, earliest_s = round(FRAME_S * rate), sound.end - _NEAR_S
    opening, near = levels(sound.start, _OPENING_S), levels(earliest_s, _OPENING_S + 2 * _NEAR_S)
    if not 0 < len(opening) <= len(near):
        return sound.end
    floor_db = opening.max() - _RANGE_DB
    windows = np.lib.stride_tricks.sliding_window_view(near.clip(floor_db), len(opening))
    return earliest_s + int(np.abs(windows - opening.clip(floor_db)).sum(axis=1).argmin()) * frame / rate


def difference(samples: Pcm, rate: int, first: Span, second: Span) -> float:
    """How unlike the start of `first` the whole of `second` sounds: 0 for a copy, about 1 for noise.

    The two are aligned by dynamic time warping, since a voice that says the same words again may differ
    in pace.
    """
    longest = Span(first.start, min(first.end, first.start + 1.3 * second.duration))
    a, b = _spectra(samples, rate, longest), _spectra(samples, rate, second)
    if not len(a) or not len(b):
        return 1.0
    # With the voice's own colour taken out, what is left is what it says.
    colour = np.concatenate([a, b]).mean(axis=0)
    a, b = ((x := side - colour) / (np.linalg.norm(x, axis=1, keepdims=True) + 1e-6) for side in (a, b))
    costs = 1 - np.einsum("ik,jk->ij", b, a)
    earlier, last = np.full((2, len(a) + 2), np.inf, np.float32)
    last[2:5] = costs[0, :3]
    for row, row_before in zip(costs[1:], costs, strict=False):
        # The pace may halve or double: a step takes one frame of each, or two of one.
        best = np.full_like(last, np.inf)
        best[2:] = row + np.minimum(np.minimum(last[1:-1], last[:-2]), earlier[1:-1] + row_before)
        earlier, last = last, best
    return min(1.0, float(last.min()) / len(b))


def _spectra(samples: Pcm, rate: int, span: Span) -> Floats:
    """Levels in mel bands, one row a frame. Silence is left out, since it is alike in any two sounds."""
    hop = round(_HOP_S * rate)
    sound = to_float(samples[to_samples(span.start, rate) : to_samples(span.end, rate)])
    if len(sound) < 2 * hop:
        return np.zeros((0, _BANDS), np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(sound, 2 * hop)[::hop]
    power = np.abs(np.fft.rfft(frames * np.hanning(2 * hop).astype(np.float32))) ** 2
    edges = _band_edges()
    levels = 10 * np.log10(np.add.reduceat(power[:, : edges[-1]], edges[:-1], axis=1) + 1e-12)
    levels -= levels.max()
    spectra: Floats = np.maximum(levels[levels.max(axis=1) > -_RANGE_DB], -_RANGE_DB)
    return spectra


@cache
def _band_edges() -> list[int]:
    low, high = (700 + hz for hz in _BAND_HZ)
    return [round((hz - 700) * 2 * _HOP_S) for hz in np.geomspace(low, high, _BANDS + 1)]
