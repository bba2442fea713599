"""From a call's files to each side's speech and words, a few minutes at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from talkover.audio.pcm import resample
from talkover.audio.sides import Part
from talkover.audio.speech import RATE
from talkover.audio.talk import Talk, clean_sides
from talkover.audio.transcribe import Recogniser, Word, transcribe
from talkover.core.spans import Span, crop, join
from talkover.core.threads import ordered_map

OnPart = Callable[[Part, list[Talk]], None]  # may be called from several threads at once


@dataclass
class Activity:
    speech: list[Span] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    masked: list[Span] = field(default_factory=list)  # where a background is too loud to measure the voice


def detect_and_transcribe(
    parts: Iterable[Part],
    recogniser: Recogniser | None = None,
    threads: int = 1,
    on_part: OnPart | None = None,
) -> list[Activity]:
    """The speech, and with a recogniser the words, of the caller and of the agent."""
    sides = [Activity(), Activity()]
    for found in ordered_map(partial(_process_part, recogniser, on_part), parts, threads):
        for side, more in zip(sides, found, strict=True):
            side.speech += more.speech
            side.words += more.words
            side.masked += more.masked
    return [
        Activity(join(span.rounded() for span in side.speech), side.words, join(side.masked))
        for side in sides
    ]


def _process_part(recogniser: Recogniser | None, on_part: OnPart | None, part: Part) -> list[Activity]:
    sides, talks = [], clean_sides(part.signals, part.rate)
    if on_part:
        on_part(part, talks)
    for samples, speech, _, masked, *_ in talks:
        side = Activity(crop((span.shift(part.start_s) for span in speech), part.own))
        side.masked = crop((span.shift(part.start_s) for span in masked), part.own)
        if recogniser:
            samples = resample(samples, part.rate, RATE)
            for text, start, end in transcribe(
                samples, recogniser.model, speech=speech, language=recogniser.language
            ):
                if part.own.start <= part.start_s + (start + end) / 2 < part.own.end:
                    side.words.append(Word(text, *Span(start, end).shift(part.start_s).rounded()))
        sides.append(side)
    return sides
