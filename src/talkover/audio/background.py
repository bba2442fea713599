"""The agent's voice against the sound behind it: chatter, traffic, typing or music.

Silero takes chatter for speech, and any of these hides the edges of words. But an agent's voice has one
level through a call, which finds its phrases, and its spectrum differs from that of the sound beside it,
which finds their edges. docs/terms.md gives the method.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.audio.frames import FRAME_S, Flags, bridged, joined_runs, smoothed, to_frames, widened
from talkover.audio.pcm import Floats, Pcm, runs

# Levels are in dB relative to the voice's, over windows of `_SMOOTH_S`.
_SMOOTH_S = 0.05
_AUDIBLE_DB = -31.0
_HIGH = 0.98  # the quantile that stands for a background's highest level
_MASKING_DB = -12.3  # a background that reaches this cannot be told from the weaker syllables
_MISLEADING_DB = -19.7  # a mean level from which the live caller mistimes its lines, and stops are misjudged
_NEVER_QUIET_DB = -17.0  # speech alone is under this for more than a twentieth of the time
# A phrase must reach the first level, and a syllable is sure from the second. Both follow the background.
_PEAK_RANGE_DB, _PEAK_OVER_DB = (-14.0, -5.0), 7.0
_SURE_RANGE_DB, _SURE_OVER_DB = (-18.0, -8.0), 1.5
_ONSET_DB, _KEY_DB = -11.0, -24.0

_SHORTEST_S, _LEAST_BACKGROUND_S = 10.0, 3.0  # less says too little of the levels
_TURN_GAP_S = 0.8
_BEFORE_S, _REACH_S = 0.3, 0.4  # speech seldom starts earlier, or ends later, than its sure syllables
_NEAR_S = 10.0  # this much background on each side of a turn describes it
_NOTE_S = 0.3
_TYPED_FROM_S, _TYPED_UNTIL_S = 0.45, 0.08  # before an onset
_GAP_S = 0.2
_HIDDEN_TAIL_S, _HIDDEN_GAP_S = 0.04, 0.09  # what a background hides of a fading word, and adds to a gap

_WINDOW_S = 0.024
_BANDS_HZ = (60, 190, 320, 500, 750, 1050, 1450, 1950, 2600, 3300, 4000, 5500)  # where each starts
_MARGIN_DB, _BAND_FLOOR_DB = 4.0, -34.0
_EVIDENCE_DB = (-1.8, 18.0)  # the most that one frame counts against speech, and for it
_ABRUPT_S, _ABRUPT_DB = 0.025, 10.0


class Foreground(NamedTuple):
    """Each has one value a frame. Outside `noisy`, the others say nothing."""

    noisy: Flags
    speech: Flags
    masked: Flags  # the background is too loud to measure the voice
    background_db: Floats  # its highest level, in dBFS
    is_constant: bool  # or else it plays only between turns


class _Track(NamedTuple):
    voice_db: np.float32
    levels: Floats
    smooth: Floats
    voiced: Flags


def find_foreground(samples: Pcm, rate: int, levels: Floats, voiced: Flags) -> Foreground | None:
    """None where there is no background to speak of."""
    if not voiced.any() or len(levels) < to_frames(_SHORTEST_S):
        return None
    smooth = smoothed(levels, _SMOOTH_S)
    voice_db, least_peak_db = _voice_levels(smooth, voiced)
    track = _Track(voice_db, levels - voice_db, smooth - voice_db, voiced)
    peak_db = float(np.clip(least_peak_db - voice_db, *_PEAK_RANGE_DB))
    strong = _sure_syllables(track, peak_db, peak_db - 3)
    turns, away, everywhere = joined_runs(strong, _TURN_GAP_S), _between_turns(strong), np.ones_like(voiced)
    if not turns or away.sum() < max(to_frames(_LEAST_BACKGROUND_S), len(away) / 20):
        never_quiet = np.quantile(track.smooth, 0.05) >= _NEVER_QUIET_DB
        return Foreground(everywhere, strong, everywhere, levels, True) if never_quiet else None
    audible = away & (track.smooth > _AUDIBLE_DB)
    if _is_behind_most([(a, b) for a, b in turns if track.smooth[a:b].max() > 0], away, audible):
        return _separate(track, _band_levels(samples, rate, len(levels)), away, None)
    typing = _typing_before(turns, track)
    noisy = _noisy_gaps(turns, audible, voiced) | widened(typing, _BEFORE_S, _TYPED_UNTIL_S)
    if not noisy.any():
        return None
    return _separate(track, _band_levels(samples, rate, len(levels)), (away & noisy) | typing, noisy)


def masked_for_live_calls(foreground: Foreground, levels: Floats, voiced: Flags) -> Foreground:
    """A live call's figures need more than the edges of phrases, so a fainter background spoils them."""
    alone = levels[_between_turns(foreground.speech)]
    if not foreground.is_constant or not len(alone):
        return foreground
    sounding = alone[alone > np.quantile(alone, 0.99) - 30]
    voice_db = _voice_levels(smoothed(levels, _SMOOTH_S), voiced)[0]
    is_loud = 10 * np.log10(np.mean(10 ** (sounding / 10))) > voice_db + _MISLEADING_DB
    return foreground._replace(masked=foreground.masked | is_loud)


def _separate(track: _Track, bands: Floats, alone: Flags, only_in: Flags | None) -> Foreground:
    """`alone` marks frames of nothing but background, which plays throughout unless `only_in` is given."""
    is_constant, noisy = only_in is None, np.ones_like(alone) if only_in is None else only_in
    high_db = float(np.quantile(track.smooth[alone], _HIGH))
    sure_db = float(np.clip(high_db + _SURE_OVER_DB, *_SURE_RANGE_DB))
    if not is_constant:  # Silero is seldom misled by such a sound, so the voice need not be far above it
        sure_db = min(sure_db, _ONSET_DB)
    sure = _sure_syllables(track, float(np.clip(high_db + _PEAK_OVER_DB, *_PEAK_RANGE_DB)), sure_db)
    sure &= track.levels > sure_db
    if is_constant and (between := _between_turns(sure)).sum() >= to_frames(0.5):
        alone = between
    hiding = float(np.interp(high_db, [_AUDIBLE_DB - 5, -16], [0, 1])) if is_constant else 0.0
    masked = np.full(len(sure), is_constant and np.quantile(track.smooth[alone], _HIGH) > _MASKING_DB)
    speech, background_db = np.zeros_like(sure), np.zeros_like(track.levels)
    beside, turns, bands = np.flatnonzero(alone), joined_runs(sure, _TURN_GAP_S), bands - track.voice_db
    for number, (start, end) in enumerate(turns):
        at = int(np.searchsorted(beside, start))
        near = beside[max(0, at - to_frames(_NEAR_S)) : at + to_frames(_NEAR_S) : 2]
        turn = slice(max(0, start - to_frames(_REACH_S)), end + to_frames(_REACH_S))
        ceilings = np.maximum(np.quantile(bands[near], _HIGH, axis=0) + _MARGIN_DB, _BAND_FLOOR_DB)
        over_db = (bands[turn] - ceilings).max(axis=1)
        stands_out = np.median(over_db[sure[turn]]) >= _MARGIN_DB
        if end - start < to_frames(_NOTE_S / 3 if stands_out else _NOTE_S):
            noisy[turn] = True  # Silero takes a note of music for a syllable now and then
            continue
        background_db[turn] = ceiling_db = np.quantile(track.levels[near], _HIGH)
        found = _extended(sure[turn], over_db)
        speech[turn] |= _with_exact_edges(found, track.levels[turn] - ceiling_db, hiding * _HIDDEN_TAIL_S)
        if is_constant and np.quantile(track.smooth[near], _HIGH) > _MASKING_DB + 2:  # it grew louder here
            until = turns[number + 1][0] if number + 1 < len(turns) else None
            masked[turns[number - 1][1] if number else 0 : until] = True
    speech = bridged(speech, _GAP_S + hiding * _HIDDEN_GAP_S)
    return Foreground(noisy, speech, masked, background_db + track.voice_db, is_constant)


def _voice_levels(smooth: Floats, voiced: Flags) -> tuple[np.float32, np.float32]:
    """The voice's usual level, and a level that its phrases pass and a steady background does not.

    The loudest speech alone would mislead, since a recorded announcement may be 10 dB over the rest.
    """
    seconds = np.arange(0, len(smooth), to_frames(1))
    over_background = np.quantile(np.maximum.reduceat(smooth, seconds), 0.2) + 15
    peaks = np.maximum.reduceat(np.where(voiced, smooth, -np.inf), seconds)
    usual = np.median(peaks[peaks >= np.clip(over_background, peaks.max() - 16, peaks.max() - 7)])
    return np.float32(usual - 3), np.float32(over_background)


def _sure_syllables(track: _Track, peak_db: float, sure_db: float) -> Flags:
    """The voiced frames over `sure_db`, in the phrases that reach `peak_db`."""
    loud, sure = track.voiced & (track.smooth > sure_db), np.zeros_like(track.voiced)
    for start, end in joined_runs(loud, 0.15, 0.06):
        if track.smooth[start:end].max() > peak_db:
            sure[start:end] = loud[start:end]
    return sure


def _between_turns(sure: Flags) -> Flags:
    between = np.ones_like(sure)
    for start, end in joined_runs(sure, _TURN_GAP_S):
        between[max(0, start - to_frames(_BEFORE_S)) : end + to_frames(_REACH_S)] = False
    return between


def _is_behind_most(turns: list[tuple[int, int]], away: Flags, audible: Flags) -> bool:
    """Whether there is sound both before most full-level turns and after them.

    An agent that turns its volume down leaves faint speech only after a turn, and that is no background.
    """
    side = to_frames(1.6)
    for windows in (
        [slice(max(0, start - side), start) for start, _ in turns],
        [slice(end, end + side) for _, end in turns],
    ):
        counts = [(audible[window].sum(), away[window].sum()) for window in windows]
        # Sound in a short gap may be only a weak syllable of the agent's.
        shares = [
            heard / count for heard, count in counts if count >= to_frames(_NOTE_S) or heard < count / 5
        ]
        if shares and np.median(shares) < 0.2:
            return False
    return True


def _noisy_gaps(turns: list[tuple[int, int]], audible: Flags, voiced: Flags) -> Flags:
    """The gaps between turns that hold a lasting sound other than speech, such as hold music.

    A short one may be speech that Silero missed.
    """
    noisy = np.zeros_like(voiced)
    turns = [(start, end) for start, end in turns if end - start >= to_frames(_NOTE_S)]  # or it may be a note
    for (_, start), (end, _) in pairwise([(0, 0), *turns, (len(voiced), 0)]):
        sound = audible[start:end]
        if sound.sum() >= to_frames(_LEAST_BACKGROUND_S) and voiced[start:end][sound].mean() < 0.3:
            noisy[start:end] = True
    return bridged(noisy, _NOTE_S)


def _typing_before(turns: list[tuple[int, int]], track: _Track) -> Flags:
    """The moments before the onsets, if most hold the clicks that some agents play while they think."""
    levels, smooth = track.levels, track.smooth
    typing, typed = np.zeros(len(levels), bool), 0
    keys = (levels > _KEY_DB) & (levels > np.roll(levels, 2) + 8) & (levels > np.roll(levels, -6) + 4)
    for start, end in turns[1:]:
        onset = start + int((smooth[start:end] > _ONSET_DB).argmax())
        window = slice(onset - to_frames(_TYPED_FROM_S), onset - to_frames(_TYPED_UNTIL_S))
        typing[window] = np.median(smooth[window]) > _AUDIBLE_DB
        typed += len(joined_runs(keys[window], 0.04)) >= 2
    return typing & (typed >= max(2, len(turns) / 2 - 1))


def _extended(sure: Flags, over_db: Floats) -> Flags:
    """Extend each sure syllable both ways, to where the sum of the evidence for speech is greatest."""
    found, evidence = sure.copy(), np.clip(over_db, *_EVIDENCE_DB)

    def frames_gained(outwards: Floats) -> int:
        return int(np.cumsum(np.concatenate([[0.0], outwards[: to_frames(_REACH_S)]])).argmax())

    for start, end in runs(~sure):
        if start > 0:
            found[start : start + frames_gained(evidence[start:end])] = True
        if end < len(sure):
            found[end - frames_gained(evidence[start:end][::-1]) : end] = True
    return found


def _with_exact_edges(found: Flags, over_db: Floats, tail_s: float) -> Flags:
    """The spectrum's window smears an abrupt edge, so the level places that. A fading end goes on unseen."""
    speech, abrupt = np.zeros_like(found), to_frames(_ABRUPT_S)
    for start, end in joined_runs(found, 0.05):
        inside = start + np.flatnonzero(over_db[start:end] > _MARGIN_DB)
        first = inside[0] if len(inside) and inside[0] - start <= abrupt else start
        ends_abruptly = len(inside) and over_db[max(start, end - abrupt - 2) : end].max() > _ABRUPT_DB
        speech[first : inside[-1] + 1 if ends_abruptly else end + to_frames(tail_s)] = True
    return speech


def _band_levels(samples: Pcm, rate: int, frames: int) -> Floats:
    """The level in each band round each frame, in dBFS."""
    size, hop, block = round(_WINDOW_S * rate), round(FRAME_S * rate), 2048
    windows = sliding_window_view(np.pad(samples, ((size - hop) // 2, size)), size)[::hop][:frames]
    taper = np.hanning(size + 2)[1:-1].astype(np.float32)
    taper /= 32768 * np.sqrt((taper**2).sum() * size / 2)
    firsts = [math.ceil(hz * _WINDOW_S) for hz in _BANDS_HZ if hz < rate / 2]
    power = np.concatenate(
        [
            np.add.reduceat(np.abs(np.fft.rfft(windows[at : at + block] * taper)) ** 2, firsts, axis=1)
            for at in range(0, frames, block)
        ]
    )
    power[1:-1] = (power[:-2] + power[1:-1] + power[2:]) / 3
    return np.asarray(10 * np.log10(power + 1e-12), np.float32)
