"""Where the speech is. Silero says which sounds are speech, and the signal says where they start and end.

docs/timing.md gives the method and its measured error.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from talkover.audio import silero
from talkover.audio.pcm import SILENCE_DB, Floats, Pcm, levels_db, runs
from talkover.core.spans import Span

RATE = silero.RATE
DETECTOR = f"silero-6.3@{silero.SHA256[:8]}+edges-2"  # raise the last number when edges would move

FRAME_S = 0.005
_FRAME = round(FRAME_S * RATE)

EDGE_DB = -50.0  # speech starts and ends at this level,
EDGE_UNDER_SPEECH_DB = 30.0  # or this far under the speaker's own, if that is lower
FAINT_DB = 12.0  # speech may sink this far under the edge level without having stopped
CLICK_S = 0.03  # a lone sound shorter than this is no speech
LEAD_S, TRAIL_S = 0.25, 0.15  # how far speech may extend beyond the frames that Silero marks
BRIDGE_S = 0.15  # a gap with less real quiet than this is part of the speech
_RELEASE_S = 0.1
_RECHECK_ABOVE_DB = -70.0
_PASSAGE_GAP_S, _BEFORE_S = 0.4, 0.1

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Speech:
    spans: list[Span]
    unclear: list[Span]  # where other sound is so loud that speech cannot be told from it


def detect_speech(samples: Pcm) -> Speech:
    """The speech in a 16 kHz track."""
    levels = levels_db(samples, _FRAME, remove_offset=True)
    return locate_speech(samples, RATE, levels, _voiced_frames(samples, levels))


def locate_speech(samples: Pcm, rate: int, levels: Floats, voiced: Flags) -> Speech:
    """Exact edges for the `voiced` frames. Both `levels` and `voiced` have one value a frame."""
    if not voiced.any():
        return Speech([], [])
    speech_db = float(np.median(levels[voiced]))
    edge_db = min(EDGE_DB, speech_db - EDGE_UNDER_SPEECH_DB)
    noise_db = _noise_ceiling(levels, voiced)
    masked = noise_db > speech_db
    thresholds = np.maximum(edge_db, noise_db)

    sounds = without_clicks(np.where(masked, voiced, levels > thresholds))
    speech = _near_voice(sounds, voiced)
    quiet = ~voiced | (levels <= np.maximum(edge_db - FAINT_DB, noise_db))
    _bridge(speech, without_clicks(~quiet))

    others = without_clicks(sounds & ~speech & (levels > speech_db - 15), 0.1)
    return Speech(
        _refine_edges(samples, rate, runs(speech), thresholds),
        [Span(start * FRAME_S, end * FRAME_S).rounded() for start, end in runs(masked | others)],
    )


def to_frames(seconds: float) -> int:
    return round(seconds / FRAME_S)


def _voiced_frames(samples: Pcm, levels: Floats) -> Flags:
    """For each frame, whether Silero detects speech. A quiet track is amplified first."""
    audible = levels[levels > SILENCE_DB]
    if not len(audible):
        return np.zeros(len(levels), bool)
    gain_db = float(np.clip(-20 - np.percentile(audible, 95), 0, 30))
    voiced = np.zeros(len(levels), bool)
    for start, end in _passages(levels, EDGE_DB - gain_db):
        probabilities = silero.speech_probabilities(
            samples[start * _FRAME : end * _FRAME], 10 ** (gain_db / 20)
        )
        voiced[start:end] = voiced_flags(probabilities, end - start)
    _recheck_short_gaps(samples, levels, voiced)
    return voiced


def _passages(levels: Floats, quiet_db: float) -> Iterator[tuple[int, int]]:
    """Split the track at the end of each quiet gap, and leave out digital silence.

    Silero's state is reset for each passage. Otherwise it takes the sixth repeat of a phrase for noise.
    """
    sounds = joined_runs(levels > quiet_db, _PASSAGE_GAP_S)
    cuts = [0, *(start - to_frames(_BEFORE_S) for start, _ in sounds[1:]), len(levels)]
    for start, end in pairwise(cuts):
        if len(audible := start + np.flatnonzero(levels[start:end] > SILENCE_DB)):
            yield (
                max(start, audible[0] - to_frames(_BEFORE_S)),
                min(end, audible[-1] + to_frames(_PASSAGE_GAP_S / 2)),
            )


def _recheck_short_gaps(samples: Pcm, levels: Floats, voiced: Flags) -> None:
    """Run Silero again, with gain and a reset state, on short gaps whose level varies as speech does.

    It briefly misses speech whose volume drops sharply, which would count as a stop.
    """
    for (_, start), (end, _) in pairwise(runs(voiced)):
        if to_frames(0.1) <= end - start <= to_frames(1.5):
            low, middle, high = np.percentile(levels[start:end], [10, 50, 90])
            if middle > _RECHECK_ABOVE_DB and high - low > 10 and high - middle < 15:
                sound = samples[start * _FRAME : (end + to_frames(0.2)) * _FRAME]
                again = silero.speech_probabilities(sound, 10 ** (max(0, -20 - high) / 20))
                voiced[start:end] = voiced_flags(again, end - start).mean() > 0.5


def voiced_flags(probabilities: Floats, frames: int) -> Flags:
    """Threshold Silero's probabilities with hysteresis, giving one flag a frame."""
    voiced = np.zeros(frames, bool)
    for start, end in runs(probabilities >= silero.SILENCE_BELOW):
        if len(confident := np.flatnonzero(probabilities[start:end] > silero.SPEECH_ABOVE)):
            voiced[to_frames((start + confident[0]) * silero.CHUNK_S) : to_frames(end * silero.CHUNK_S)] = (
                True
            )
    return voiced


def _noise_ceiling(levels: Floats, voiced: Flags) -> Floats:
    """For each frame, an upper bound on the level of the nearest background noise.

    It is measured beside each stretch of speech, since comfort noise may come and go with the speech.
    """
    probes = []  # where, and what level
    for start, end in runs(~voiced):
        if end < len(levels):
            end -= to_frames(0.1)  # Silero is late, so the next speech may have begun
        if end - start >= to_frames(0.1):
            length = min(to_frames(0.3), end - start)
            probes += [
                (start, _background_ceiling(levels[start : start + length])),
                (end, _background_ceiling(levels[end - length : end])),
            ]
    ceilings = np.full(len(levels), probes[0][1] if probes else SILENCE_DB, np.float32)
    for (before, _), (at, ceiling), (after, _) in zip(
        probes, probes[1:], [*probes[2:], (2 * len(levels), 0)], strict=False
    ):
        ceilings[(before + at) // 2 : (at + after) // 2 + 1] = ceiling
    return ceilings


def _background_ceiling(background: Floats) -> float:
    """Estimated from the lower half of the levels, which clicks and the tail of a word do not affect."""
    ordered = sorted(background.tolist())  # for so few values, numpy's percentile is ten times as slow
    low, middle = _quantile(ordered, 0.1), _quantile(ordered, 0.5)
    return middle + min(max(3 * (middle - low), 4), 12) if middle - low < 8 else low + 6


def _quantile(ordered: list[float], share: float) -> float:
    below, part = divmod(share * (len(ordered) - 1), 1)
    return ordered[int(below)] * (1 - part) + ordered[int(below) + 1] * part


def without_clicks(loud: Flags, shortest_s: float = CLICK_S) -> Flags:
    """Closes the dips between a low voice's pulses, then drops what is still too short."""
    sounds = np.zeros_like(loud)
    for start, end in joined_runs(loud, 0.02, shortest_s):
        sounds[start:end] = True
    return sounds


def joined_runs(flags: Flags, gaps_under_s: float, shortest_s: float = 0.0) -> list[tuple[int, int]]:
    """The runs of true frames, joined across short gaps, without those that are then too short."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    apart = starts[1:] - ends[:-1] >= to_frames(gaps_under_s)
    starts, ends = np.append(starts[:1], starts[1:][apart]), np.append(ends[:-1][apart], ends[-1:])
    long = ends - starts >= to_frames(shortest_s)
    return list(zip(starts[long].tolist(), ends[long].tolist(), strict=True))


def _near_voice(sounds: Flags, voiced: Flags) -> Flags:
    """The sounds that Silero marked as speech, and those beside them that it often misses.

    It is slow to react to an 's', and may have ended the speech before the release of a last 't'.
    """
    padded, onset_padded, release = np.zeros((3, len(voiced)), bool)
    for start, end in runs(voiced):
        padded[max(0, start - to_frames(LEAD_S)) : end + to_frames(TRAIL_S)] = True
        onset_padded[max(0, start - to_frames(0.1)) : end] = True
        release[end : end + to_frames(_RELEASE_S)] = True
    speech = np.zeros_like(sounds)
    for start, end in runs(sounds):
        speech[start:end] = padded[start:end] & (onset_padded[start:end].any() or release[start:end].all())
    return speech


def _bridge(speech: Flags, faint_speech: Flags) -> None:
    """Fill the gaps that never fall quiet for long, so that speech which only gets softer has not stopped."""
    for (_, start), (end, _) in pairwise(runs(speech)):
        speech[start:end] = bytes(to_frames(BRIDGE_S)) not in faint_speech[start:end].tobytes()


def _refine_edges(samples: Pcm, rate: int, found: list[tuple[int, int]], thresholds: Floats) -> list[Span]:
    """Move each edge to the first or last sample of its frame that passes the threshold."""
    size = round(FRAME_S * rate)
    frames = np.array(found, int).reshape(-1, 2) - [0, 1]
    parts = samples[frames[..., None] * size + np.arange(size)].astype(np.float32)
    amplitudes = 32768 * 10 ** (thresholds[frames, None] / 20)
    loud = np.abs(parts - np.median(parts, axis=2, keepdims=True)) > amplitudes
    starts = frames[:, 0] * size + loud[:, 0].argmax(axis=1)
    ends = (frames[:, 1] + 1) * size - loud[:, 1, ::-1].argmax(axis=1)
    return [Span(a / rate, b / rate).rounded() for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


def loud_spans(samples: Pcm) -> list[Span]:
    """Cekura's test for the caller's speech: 30 ms or more at over 8 dB above the quietest tenth."""
    levels = levels_db(samples, RATE // 100)
    if not len(levels):
        return []
    loud = runs(levels > np.percentile(levels, 10) + 8)
    return [Span(start / 100, end / 100) for start, end in loud if end - start >= 3]
