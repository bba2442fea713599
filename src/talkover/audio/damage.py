"""Where an agent's track is listened to for damage, and the evidence of each kind in each stretch.

Only a few windows of each stretch are heard, since the rest of an analysis takes little more.
"""

from collections.abc import Iterator, Sequence
from math import inf
from statistics import median
from typing import Literal, NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from talkover.audio import silero
from talkover.audio.damage_model import (
    HOP,
    MARGIN,
    PLAIN_SPEEDS,
    RATE,
    SIGNS,
    WINDOW_S,
    Heard,
    cut_windows,
    hear,
)
from talkover.audio.defects import FRAME_S
from talkover.audio.pcm import Floats, Pcm, levels_db, to_float, to_pcm, to_samples
from talkover.core.grouping import grouped
from talkover.core.rules import BLIP_S, LEAST_VOICE_S, SHORT_SOUND_S
from talkover.core.spans import Span, Timeline

Role = Literal["start", "end", "middle", "spike", "other"]

_OUTSIDE_S = 0.08  # of a window at an edge
_APART_S, _MOST_MIDDLES, _MOST_CLOSE_MIDDLES = 0.7, 5, 24
_ENOUGH_WINDOWS = 5
_MOST_SPIKES, _MOST_OTHERS = 4, 6
_UNDONE_S = 2.0
_LOUD_DB = 10.0  # under the voice's level


class Window(NamedTuple):
    role: Role
    start_s: float
    level_db: float  # of the voice
    stretch: int = -1

    @property
    def span(self) -> Span:
        return Span(max(0.0, self.start_s), self.start_s + WINDOW_S)


def level_of(levels: Floats) -> float:
    """That of the louder syllables, which pauses, a lowered voice and talk behind it leave as it is."""
    place = len(levels) * 4 // 5
    return max(float(np.partition(levels, place)[place]), loudest_word_db(levels) - _LOUD_DB / 2)


def loudest_word_db(levels: Floats) -> float:
    place = max(0, len(levels) - round(BLIP_S / FRAME_S))
    return float(np.partition(levels, place)[place])


def windows_in(levels: Floats, stretches: Sequence[Span]) -> list[Window]:
    """`levels` are the whole track's, one for each `FRAME_S`."""
    windows, unheard = [], levels.copy()
    for number, (start, end) in enumerate(stretches):
        inner = [window._replace(stretch=number) for window in middles(levels, Span(start, end))]
        windows += [
            inner[0]._replace(role="start", start_s=start - _OUTSIDE_S),
            inner[0]._replace(role="end", start_s=end + _OUTSIDE_S - WINDOW_S),
            *inner,
        ]
        unheard[round(start / FRAME_S) : round(end / FRAME_S)] = -np.inf
    usual_db = median([window.level_db for window in windows] or [float(levels.max()) - _LOUD_DB])
    windows += [Window("spike", at_s - WINDOW_S / 2, usual_db) for at_s in _spikes(levels, usual_db)]
    # Speech at a far wrong speed is not found as speech.
    is_loud = unheard > usual_db - _LOUD_DB / 2
    if count := min(_MOST_OTHERS, int(is_loud.sum() * FRAME_S / _APART_S)):
        windows += [Window("other", at_s, level_of(unheard[is_loud])) for at_s in _spread(is_loud, count)]
    return windows


def middles(levels: Floats, stretch: Span, *, closely: bool = False) -> list[Window]:
    apart_s, most = (WINDOW_S, _MOST_CLOSE_MIDDLES) if closely else (_APART_S, _MOST_MIDDLES)
    first = min(round(stretch.start / FRAME_S), len(levels) - 1)
    own = levels[first : max(first + 1, round(stretch.end / FRAME_S))]
    is_loud = own > (level_db := level_of(own)) - _LOUD_DB
    # With little loud speech, more windows would lie on each other.
    speech_s = min(stretch.duration, 2 * FRAME_S * int(is_loud.sum()))
    places_s = _spread(is_loud, min(most, 1 + int(speech_s / apart_s)))
    return [Window("middle", stretch.start + at_s, level_db) for at_s in places_s]


def _spread(is_loud: NDArray[np.bool_], count: int) -> list[float]:
    """The starts of so many windows, spread evenly over the loud frames."""
    loud = np.flatnonzero(is_loud)
    return [
        float(loud[(2 * n + 1) * len(loud) // (2 * count)]) * FRAME_S - WINDOW_S / 2 for n in range(count)
    ]


def _spikes(levels: Floats, voice_db: float) -> Iterator[float]:
    """The loud sounds that come and go most suddenly."""
    loud = np.flatnonzero(levels > voice_db)
    around = np.maximum(levels.take(loud - 2, mode="clip"), levels.take(loud + 11, mode="clip"))
    rises = levels[loud] - around
    for _ in range(_MOST_SPIKES):
        if not len(loud) or rises.max() < _LOUD_DB:
            return
        at = loud[rises.argmax()]
        rises[abs(loud - at) * FRAME_S < WINDOW_S] = 0
        yield float(at * FRAME_S)


def sound_of(samples: Pcm, rate: int, windows: Sequence[Window]) -> Floats:
    starts_s = np.array([window.start_s for window in windows])
    return cut_windows(samples, rate, starts_s, np.array([window.level_db for window in windows], np.float32))


class Stretch(NamedTuple):
    span: Span
    level_db: float
    signs: dict[str, float]  # the log odds of each kind of damage
    speeds: Floats  # the mean log probabilities
    voices: Floats  # a row for each window


class Listened(NamedTuple):
    stretches: list[Stretch]
    clicks: list[tuple[Span, float]]  # with their log odds
    others: list[tuple[Span, Floats]]  # loud sounds outside the speech, with their speeds


def listen(samples: Pcm, rate: int, levels: Floats, stretches: Sequence[Span], holes: Timeline) -> Listened:
    if not (windows := windows_in(levels, stretches) if len(levels) else []):
        return Listened([], [], [])
    heard = hear(sound_of(samples, rate, windows))
    starts, ends = (_odds_at_edges(heard, kind).tolist() for kind in ("clipped_start", "cut_off"))
    listened, places = Listened([], [], []), grouped(range(len(windows)), lambda n: windows[n].stretch)
    for number, span in enumerate(stretches):
        start, end, *inside = places[number]
        inner = Heard(*(own[inside] for own in heard))
        voices = inner.voices
        if _is_suspect(inner, span):
            # A hole sounds much like the seam between two voices.
            close = [w for w in middles(levels, span, closely=True) if not holes.overlaps(w.span)]
            inner = hear(sound_of(samples, rate, close or [windows[start]]))
        own = {
            "clipped_start": starts[start],
            "cut_off": ends[end],
            "garbled": _in_much(inner.signs[:, SIGNS.index("garbled")]),
            "clipping": _in_much(inner.signs[:, SIGNS.index("clipping")]),
        }
        listened.stretches.append(
            Stretch(span, windows[start].level_db, own, inner.speeds.mean(axis=0), voices)
        )
    clicks = heard.signs[:, SIGNS.index("clicks")].tolist()
    for window, odds, speeds in zip(windows, clicks, heard.speeds, strict=True):
        span = window.span
        if odds > 0 and not any(span.overlaps(other) for other, _ in listened.clicks):
            listened.clicks.append((span, odds))
        if window.role == "other":
            listened.others.append((span, speeds))
    return listened


def odds_of_cuts(samples: Pcm, rate: int, times_s: Sequence[float], level_db: float) -> Floats:
    """For speech that stops at each time, whatever follows."""
    sounds = sound_of(samples, rate, [Window("end", t + _OUTSIDE_S - WINDOW_S, level_db) for t in times_s])
    sounds[:, -round(_OUTSIDE_S * RATE) - MARGIN + HOP // 2 :] = 0
    return _odds_at_edges(hear(sounds), "cut_off")


def _odds_at_edges(heard: Heard, kind: str) -> Floats:
    """A click is a sudden edge too."""
    return np.where(heard.signs[:, SIGNS.index("clicks")] < 0, heard.signs[:, SIGNS.index(kind)], -inf)


def is_speech_at(speed: float, samples: Pcm, rate: int, span: Span) -> bool:
    """Whether it is speech once that speed is undone. Music is much like very slow speech."""
    middle_s, half_s = span.start + span.duration / 2, _UNDONE_S / speed / 2
    part = samples[to_samples(max(0, middle_s - half_s), rate) : to_samples(middle_s + half_s, rate)]
    signal = soxr.resample(to_float(part), rate / speed, silero.RATE, "LQ")
    chances = silero.probabilities(signal, 0.5 / max(float(abs(signal).max()), 1e-4))
    levels = levels_db(to_pcm(signal), silero.CHUNK)[: len(chances)]
    is_sound = levels > levels.max(initial=-inf) - 3 * _LOUD_DB  # a short reply has silence round it
    return bool(np.sum(chances[: len(levels)][is_sound] > silero.SPEECH_ABOVE) > is_sound.sum() / 2)


def _is_suspect(inner: Heard, stretch: Span) -> bool:
    """Two voices at once show only where both are loud, so a few windows can only hint at them."""
    is_garbled = inner.signs[:, SIGNS.index("garbled")].max() > 0
    is_off_speed = (
        stretch.duration >= LEAST_VOICE_S and inner.speeds.mean(axis=0).argmax() not in PLAIN_SPEEDS
    )
    return bool(stretch.duration >= SHORT_SOUND_S and (is_garbled or is_off_speed))


def _in_much(odds: Floats) -> float:
    """Damage need not last a whole stretch, but a few windows say too little."""
    return float(np.sort(odds)[-_ENOUGH_WINDOWS:].mean()) if len(odds) > 2 else -inf
