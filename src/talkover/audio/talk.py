"""Each side's speech in a recorded call, whatever its level, and without the other's bleed or echo.

Every threshold is relative to the side's own voice or background. docs/recorded.md gives the method.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from talkover.audio import bleed
from talkover.audio.background import Foreground, find_foreground
from talkover.audio.frames import CLICK_S, FRAME_S, Flags, joined_runs, smoothed, to_frames, widened
from talkover.audio.pcm import SILENCE_DB, Floats, Pcm, levels_db, to_pcm, to_samples
from talkover.audio.speech import DETECTOR, EDGE_UNDER_SPEECH_DB, Speech, locate_speech, without_blips
from talkover.audio.voiced import voiced_in_stream
from talkover.core.spans import Span, join, span_at

TALK_DETECTOR = f"{DETECTOR}+sides-2"  # raise the last number when spans would move

_TARGET_DB = -18.0  # each side is brought to this level
_MIN_DB, _QUANTISATION_DB = -130.0, -85.0  # under the second, a level may be only 16-bit noise
_AUDIBLE_DB = -55.0  # Silero is not run on sound under this level, or under the noise floor
_OVER_FLOOR_DB = 6.0
_EDGE_DB = -51.0
_STRONG_DB, _FAINTEST_DB = -36.0, -46.0  # a sound is strong from the first, or on a quiet line the second
_CLEAR_OVER_FLOOR_DB, _STRONG_OVER_FLOOR_DB = 12.0, 22.0
_SOUND_S = Span(0.06, 2.0)  # music and hum go on for longer
_MAX_ISOLATED_S = 1.0
_WORD_GAP_S = 0.4
_TAIL_S, _TAIL_WINDOW_S, _TAIL_OVER_NOISE_DB = 0.3, 0.02, 5.0
_RESIDUAL_DB, _OVER_LEAK_DB = -40.0, 4.0
_CANCEL_TARGET_DB = 45.0
_MOSTLY_VOICED, _TALK_BEHIND = 0.55, 0.4  # shares of a track, and of what lies between its own phrases
_PITCH_HZ = (60, 450)


class Talk(NamedTuple):
    samples: Pcm  # at a standard level, with the other side's echo cancelled
    speech: list[Span]
    has_leak: bool
    masked: Sequence[Span] = ()  # where a background is too loud to measure the voice
    has_background: bool = False  # behind the caller, only talk counts as one
    gain_db: float = 0.0  # that brought it to that level


def speech_in_mix(signal: Floats, rate: int) -> list[Span]:
    """A quiet speaker's last "s" lies just over the other line's noise, so each end is followed to that."""
    levels = _levels(signal, rate)
    spans = _speech(signal, rate, levels, None, is_agent=False)[1].spans
    smooth, tail = smoothed(levels, _TAIL_WINDOW_S) if spans else levels, to_frames(_TAIL_S)
    for number, (span, after) in enumerate(pairwise([*spans, Span(len(levels) * FRAME_S, math.inf)])):
        gap = smooth[to_frames(span.end) : to_frames(min(after.start, span.end + 4 * _TAIL_S))]
        if len(gap) < 2 * tail:
            continue
        voice_db = np.median(levels[to_frames(span.start) : to_frames(span.end) + 1])
        noise_db = np.median(gap[tail:])
        sounding = gap[:tail] > max(noise_db + _TAIL_OVER_NOISE_DB, voice_db - EDGE_UNDER_SPEECH_DB)
        frames = int(sounding.argmin()) - to_frames(_TAIL_WINDOW_S)  # none if it goes on, as noise does
        spans[number] = Span(span.start, span.end + max(0, frames) * FRAME_S).rounded()
    return spans


def clean_sides(signals: Floats, rate: int, agents: Sequence[int] = (1,)) -> list[Talk]:
    """Cancel each side's leak into the other, and find its speech.

    `signals` has the caller and the agent, unless `agents` says that either row may be the agent.
    """
    tracks = list(signals)
    levels = [_levels(track, rate) for track in tracks]
    found = (bleed.find_leak(levels[side], levels[1 - side]) for side in (0, 1))
    leaks = {side: leak for side, leak in enumerate(found) if leak}
    # Where both sides leak, cancelling one adds an echo of the side's own voice. Each round lowers that.
    round_trip_db = -sum(leak.gain_db for leak in leaks.values()) if len(leaks) == 2 else math.inf
    for _ in range(1 + int(_CANCEL_TARGET_DB / max(round_trip_db, 12))):
        for side, leak in leaks.items():
            if (residual := bleed.cancel(signals[side], tracks[1 - side], rate, leak)) is not None:
                tracks[side], levels[side] = residual, _levels(residual, rate)
    ceilings = {
        side: bleed.ceiling(levels[side], levels[1 - side], leak.delay) for side, leak in leaks.items()
    }
    detected = [
        _speech(tracks[side], rate, levels[side], ceilings.get(side), is_agent=side in agents)
        for side in (0, 1)
    ]
    talking = [join(speech.spans, _WORD_GAP_S) for _, speech, _ in detected]
    return [
        Talk(
            samples,
            [_without_masked_tail(span, samples, rate, talking[1 - side]) for span in speech.spans],
            side in leaks,
            speech.masked,
            speech.has_background,
            gain_db,
        )
        for side, (samples, speech, gain_db) in enumerate(detected)
    ]


def _levels(signal: Floats, rate: int) -> Floats:
    """As `levels_db` without the offset, for floats, which may be far fainter than 16 bits allow."""
    size = round(FRAME_S * rate)
    frames = signal[: len(signal) // size * size].reshape(-1, size)
    power = np.einsum("ij,ij->i", frames, frames) / size - (np.einsum("ij->i", frames) / size) ** 2
    levels: Floats = 10 * np.log10(np.maximum(power, np.float32(10 ** (_MIN_DB / 10))))
    return levels


def _speech(
    signal: Floats, rate: int, levels: Floats, leak_db: Floats | None, *, is_agent: bool
) -> tuple[Pcm, Speech, float]:
    """A person's voice varies too much in level for what tells an agent's from a background or a blip."""
    floor_db = float(np.quantile(levels, 0.1)) if len(levels) else _MIN_DB
    if leak_db is not None:
        levels = np.where(levels > leak_db, levels, np.minimum(levels, np.float32(floor_db + 2)))
    clear = levels[levels > max(floor_db + _OVER_FLOOR_DB + 3, _QUANTISATION_DB)]
    if len(clear) < to_frames(_SOUND_S.start):
        return np.zeros(len(signal), np.int16), Speech([], []), 0.0
    gain_db = _TARGET_DB - float(np.quantile(clear, 0.9))
    signal, floor_db = signal * np.float32(10 ** (gain_db / 20)), floor_db + gain_db
    levels = np.maximum(levels + np.float32(gain_db), np.float32(SILENCE_DB))
    audible = levels > max(_AUDIBLE_DB, floor_db + _OVER_FLOOR_DB)
    samples = to_pcm(signal)
    voiced = voiced_in_stream(samples, rate, levels, audible)
    foreground = (find_foreground if is_agent else _over_other_talk)(samples, rate, levels, voiced)
    _add_pitched_sounds(voiced, signal, rate, levels, floor_db)
    speech = locate_speech(samples, rate, levels, voiced, foreground)
    spans = without_blips(speech.spans, levels) if is_agent else speech.spans
    if leak_db is not None:
        # A leak passes its ceiling now and then, and such a microphone picks up the rest of the room too.
        over_leak = levels > np.maximum(_RESIDUAL_DB, leak_db + gain_db + _OVER_LEAK_DB)
        spans = [
            s for s in spans if over_leak[to_frames(s.start) : to_frames(s.end)].sum() >= to_frames(CLICK_S)
        ]
    return samples, replace(speech, spans=spans), gain_db


def _over_other_talk(samples: Pcm, rate: int, levels: Floats, voiced: Flags) -> Foreground | None:
    """A caller's voice against people who talk behind it throughout. Silero copes with any other sound."""
    found = find_foreground(samples, rate, levels, voiced) if voiced.mean() > _MOSTLY_VOICED else None
    if not (found and found.is_constant):
        return None
    between = voiced[~widened(found.speech, _TAIL_S, _TAIL_S)]
    return found if between.sum() > _TALK_BEHIND * len(between) else None


def _without_masked_tail(span: Span, samples: Pcm, rate: int, other: list[Span]) -> Span:
    """Trim a faint tail that the other side's speech masks, so that it does not delay a stop.

    In silence the tail is kept, since it may be all that a phone line leaves of an "s".
    """
    if not span_at(other, span.end):
        return span
    sound = samples[to_samples(span.start, rate) : to_samples(span.end, rate)]
    levels = levels_db(sound[::-1], round(FRAME_S * rate), remove_offset=True)
    faint = int((levels > _EDGE_DB).argmax()) if len(levels) else 0
    return Span(span.start, span.end - faint * FRAME_S).rounded()


def _add_pitched_sounds(voiced: Flags, signal: Floats, rate: int, levels: Floats, floor_db: float) -> None:
    """Silero misses a quiet "mhm", and bits of words on a poor line. A strong, pitched sound counts too."""
    size, clear = round(FRAME_S * rate), levels > max(_EDGE_DB, floor_db + _CLEAR_OVER_FLOOR_DB)
    missed = clear & ~voiced & (levels > np.clip(floor_db + _STRONG_OVER_FLOOR_DB, _FAINTEST_DB, _STRONG_DB))
    for start, end in joined_runs(clear, 0.05, _SOUND_S.start):
        # Silero is a little late at the start of any word, which the edges allow for.
        least_s, longest_s = (0.12, _SOUND_S.end) if voiced[start:end].any() else (0.05, _MAX_ISOLATED_S)
        if end - start <= to_frames(longest_s) and missed[start:end].sum() >= to_frames(least_s):
            first, last = start + np.flatnonzero(missed[start:end])[[0, -1]]
            if _is_pitched_voice(signal[first * size : (last + 1) * size], rate):
                voiced[start:end] = True


def _is_pitched_voice(sound: Floats, rate: int) -> bool:
    """Whether it has a pitch, which a knock or a breath lacks, and is not as steady or as high as a beep."""
    size = rate // 25
    frames = np.lib.stride_tricks.sliding_window_view(sound - sound.mean(), size)[:: size // 4]
    power = np.abs(np.fft.rfft(frames, 2 * size)) ** 2
    autocorrelation = np.fft.irfft(power)[:, :size]
    lags = np.arange(rate // _PITCH_HZ[1], rate // _PITCH_HZ[0])
    periodic = (autocorrelation[:, lags] * size / (size - lags)).max(axis=1) > 0.7 * autocorrelation[:, 0]
    hz = np.fft.rfftfreq(2 * size, 1 / rate)
    pitched = periodic & (power[:, (hz > 75) & (hz < 950)].sum(axis=1) > 0.3 * power.sum(axis=1))
    energy = np.sort(autocorrelation[pitched, 0])
    return len(energy) > max(1, 0.3 * len(frames)) and bool(energy[-1] > 1.2 * energy[len(energy) // 3])
