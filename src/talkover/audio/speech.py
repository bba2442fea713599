"""Where the speech is. Silero says which sounds are speech, and the signal says where they start and end.

docs/terms.md gives the method.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from talkover.audio import silero
from talkover.audio.background import Foreground, find_foreground, masked_for_live_calls
from talkover.audio.frames import CLICK_S, FRAME_S, Flags, flagged_spans, to_frames, widened, without_clicks
from talkover.audio.pcm import SILENCE_DB, Floats, Pcm, levels_db, runs
from talkover.audio.tones import without_tones
from talkover.audio.voiced import STANDARD_DB, voiced_in_passages
from talkover.core.rules import BLIP_S, LONE_S
from talkover.core.spans import Span, join, span_at

RATE = silero.RATE
DETECTOR = f"silero-6.3@{silero.SHA256[:8]}+edges-6"  # raise the last number when edges would move

_FRAME = round(FRAME_S * RATE)

EDGE_DB = -50.0  # speech starts and ends at this level,
EDGE_UNDER_SPEECH_DB = 30.0  # or this far under the speaker's own, if that is lower
FAINT_DB = 12.0  # speech may sink this far under the edge level without having stopped
LEAD_S, TRAIL_S = 0.25, 0.15  # how far speech may extend beyond the frames that Silero marks
BRIDGE_S = 0.15  # a gap with less real quiet than this is part of the speech
NEAR_SPEECH_DB = 15.0  # other sound that comes this near the speech could be, or hide, a soft word
_RELEASE_S = 0.1
_BURST_GAP_S = 0.05
_IN_A_WORD_S = 0.3
_MAX_GAIN_DB = 40.0  # a quiet track is amplified for Silero


@dataclass(frozen=True)
class Speech:
    spans: list[Span]
    unclear: list[Span]  # where other sound is so loud that a silence cannot be told from speech
    masked: list[Span] = field(default_factory=list)  # the part of that in which no time can be trusted
    has_background: bool = False


def detect_speech(samples: Pcm) -> Speech:
    """The speech of the one main voice in a 16 kHz track."""
    levels = levels_db(samples, _FRAME, remove_offset=True)
    sound = levels[levels > SILENCE_DB]
    if not len(sound):
        return Speech([], [])
    gain_db = float(np.clip(STANDARD_DB - np.percentile(sound, 95), 0, _MAX_GAIN_DB))
    voiced = voiced_in_passages(samples, levels, EDGE_DB - gain_db, gain_db)
    if foreground := find_foreground(samples, RATE, levels, voiced):
        foreground = masked_for_live_calls(foreground, levels, voiced)
    speech = locate_speech(samples, RATE, levels, voiced, foreground)
    return replace(speech, spans=without_blips(speech.spans, levels))


def locate_speech(
    samples: Pcm, rate: int, levels: Floats, voiced: Flags, foreground: Foreground | None
) -> Speech:
    """Exact edges for the `voiced` frames. Both `levels` and `voiced` have one value a frame."""
    voiced = without_tones(voiced, samples, rate)
    if not voiced.any():
        return Speech([], [])
    speech_db = float(np.median(levels[voiced]))
    edge_db = min(EDGE_DB, speech_db - EDGE_UNDER_SPEECH_DB)
    noise_db = _noise_ceiling(levels, voiced)
    covered = noise_db > speech_db
    thresholds = np.maximum(edge_db, noise_db)

    sounds = without_clicks(np.where(covered, voiced, levels > thresholds))
    speech = _near_voice(sounds, voiced)
    quiet = ~voiced | (levels <= np.maximum(edge_db - FAINT_DB, noise_db))
    _bridge(speech, without_clicks(~quiet))
    _add_bursts(speech, levels > thresholds)
    unclear = covered | without_clicks(sounds & ~speech & (levels > speech_db - NEAR_SPEECH_DB), 0.1)
    unclear |= _sunk_into_noise(speech, levels, edge_db, noise_db > edge_db)

    masked = []
    if foreground:
        speech = np.where(foreground.noisy, foreground.speech, speech)
        thresholds = np.where(foreground.noisy, foreground.background_db, thresholds)
        unclear = foreground.masked if foreground.is_constant else unclear
        masked = flagged_spans(foreground.masked)
    if not (foreground and foreground.is_constant):  # which was there under the speech too
        unclear = unclear | _taken_over_by_noise(speech, levels, speech_db - NEAR_SPEECH_DB)
    spans = _refine_edges(samples, rate, runs(speech), thresholds)
    return Speech(spans, flagged_spans(unclear), masked, bool(foreground and foreground.is_constant))


def without_blips(spans: list[Span], levels: Floats) -> list[Span]:
    """Leave out each lone sound that is both short and faint, such as a codec makes as a stream opens."""
    peaks = {s: levels[to_frames(s.start) : to_frames(s.end) + 1].max() for s in join(spans, LONE_S)}
    faint_db = blip_db(float(np.median([p for s, p in peaks.items() if s.duration >= BLIP_S] or SILENCE_DB)))
    blips = [span for span, peak in peaks.items() if span.duration < BLIP_S and peak < faint_db]
    return [span for span in spans if not span_at(blips, (span.start + span.end) / 2)]


def blip_db(voice_peak_db: float) -> float:
    """A blip stays under this level."""
    return max(voice_peak_db - 24, -40)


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


def _near_voice(sounds: Flags, voiced: Flags) -> Flags:
    """The sounds that Silero marked as speech, and those beside them that it often misses.

    It is slow to react to an 's', and may have ended the speech before the release of a last 't'.
    """
    padded, onset_padded = widened(voiced, LEAD_S, TRAIL_S), widened(voiced, 0.1, 0)
    release = np.zeros_like(voiced)
    for _, end in runs(voiced):
        release[end : end + to_frames(_RELEASE_S)] = True
    speech = np.zeros_like(sounds)
    for start, end in runs(sounds):
        speech[start:end] = padded[start:end] & (onset_padded[start:end].any() or release[start:end].all())
    return speech


def _bridge(speech: Flags, faint_speech: Flags) -> None:
    """Fill the gaps that never fall quiet for long, so that speech which only gets softer has not stopped."""
    for (_, start), (end, _) in pairwise(runs(speech)):
        speech[start:end] = bytes(to_frames(BRIDGE_S)) not in faint_speech[start:end].tobytes()


def _add_bursts(speech: Flags, loud: Flags) -> None:
    """A short burst just before speech goes on, as after the closure of a 'p', is speech and no click."""
    for (_, start), (end, _) in pairwise(runs(speech)):
        first = max(start, end - to_frames(_BURST_GAP_S + CLICK_S))
        if end - start <= to_frames(_IN_A_WORD_S) and (bursts := runs(loud[first:end])):
            onset, offset = bursts[-1]
            if onset and first + offset > end - to_frames(_BURST_GAP_S):
                speech[first + onset : end] = True


def _sunk_into_noise(speech: Flags, levels: Floats, edge_db: float, noisy: Flags) -> Flags:
    """Short gaps that start with 100 ms of what would be speech on a clean line: it may only be softer."""
    sunk, block = np.zeros_like(speech), to_frames(0.025)
    for (_, start), (end, _) in pairwise(runs(speech)):
        if to_frames(0.2) <= end - start <= to_frames(1.0) and noisy[start]:
            blocks = np.median(levels[start : end - (end - start) % block].reshape(-1, block), axis=1)
            above = blocks[: to_frames(0.3) // block] > max(edge_db, float(blocks.min() + 4))
            sunk[start:end] = any(last - first >= 4 for first, last in runs(above))
    return sunk


def _taken_over_by_noise(speech: Flags, levels: Floats, loud_db: float) -> Flags:
    """Where a loud sound that was not there under the speech follows its end."""
    taken, length = np.zeros_like(speech), to_frames(0.2)
    for _, end in runs(speech):
        after, before = np.sort(levels[end : end + length]), levels[max(0, end - to_frames(1.0)) : end]
        if len(after) == length and after[length // 4] > loud_db and not speech[end : end + length].any():
            taken[end : end + length] = before.min() < after[length // 4] - 10
    return taken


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
