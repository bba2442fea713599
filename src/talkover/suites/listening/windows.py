"""Cutting a listening dataset from two-channel recordings."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from talkover.audio.activity import detect_and_transcribe
from talkover.audio.files import encode
from talkover.audio.pcm import Floats, Pcm, to_float, to_pcm, to_samples
from talkover.audio.segments import MIN_SILENCE_S, silero_segments
from talkover.audio.sides import Sides, Source
from talkover.audio.silero import RATE
from talkover.audio.talk import Talk, clean_sides
from talkover.audio.transcribe import Recogniser, transcribe
from talkover.core.errors import InputError
from talkover.core.files import digest, write_bytes, write_json
from talkover.core.spans import Span, crop, join, total
from talkover.suites.listening.data import AUDIO, REFERENCE, TRANSCRIPTS, WINDOWS
from talkover.suites.listening.metrics import WINDOW_S, ListenerMetrics, listener_metrics
from talkover.suites.listening.reference import FORMAT, words_json

MIN_TIME_SHARE = 0.5  # the speaker's share of the window
MIN_SPEECH_SHARE = 2 / 3  # the speaker's share of all the speech in it

_LEAD_S = 0.25
_KEEP_S = 0.1  # around a side's own speech, where the rest is silenced
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # Thai, Lao, Japanese and Chinese: each character is a word


@dataclass(frozen=True)
class Excerpt:
    id: str
    session: str
    speaker: int  # 0 for the left channel, or the caller's file
    span: Span


class ListedWindow(TypedDict):
    id: str
    session: str
    start_s: float
    end_s: float
    speaker_speech_s: float
    listener_speech_s: float


class _Reference(TypedDict):
    speaker_segments: list[Span]
    listener_segments: list[Span]
    human_metrics: ListenerMetrics
    word_rule: bool  # whether those counted the listener's words, which are not kept


def session_id(source: Source) -> str:
    """A hash of the audio's bytes, so that it is stable and does not reveal a file's name."""
    hashes = []
    for path in source.files:
        if not path.is_file():
            raise InputError(f"{path}: is not a file. Check the path.")
        try:
            with path.open("rb") as file:
                hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}). Check its permissions.") from None
    return f"s{digest(hashes)}"


def find_excerpts(source: Source, session: str) -> tuple[list[Excerpt], list[str]]:
    """A recording's windows, and its warnings."""
    sides = Sides(source)
    speech = [join(side.speech, MIN_SILENCE_S) for side in detect_and_transcribe(sides.parts())]
    if not all(speech):
        raise InputError(f"{source.path}: one side has no speech, so nobody listens. Check both channels.")
    picked = enumerate(pick(speech, sides.duration_s), 1)
    return [Excerpt(f"{session}-{n:02}", session, side, span) for n, (side, span) in picked], sides.warnings


def pick(speech: Sequence[Sequence[Span]], duration_s: float) -> list[tuple[int, Span]]:
    """Windows that do not overlap, in order of time, each with its speaker. The most one-sided win."""
    candidates = []
    for side in (0, 1) if duration_s >= WINDOW_S else ():
        # They start just before the speaker does, unless that is too near the end.
        starts = np.unique(np.clip([span.start - _LEAD_S for span in speech[side]], 0, duration_s - WINDOW_S))
        starts = np.floor(starts * 100) / 100
        own, other = (
            _spoken(speech[s], starts + WINDOW_S) - _spoken(speech[s], starts) for s in (side, 1 - side)
        )
        fit = (own >= MIN_TIME_SHARE * WINDOW_S) & (own >= MIN_SPEECH_SHARE * (own + other))
        candidates += [
            (-round(lead), t, side) for lead, t in zip((own - other)[fit], starts[fit], strict=True)
        ]
    chosen: list[tuple[int, Span]] = []
    for _, start, side in sorted(candidates):
        span = Span(float(start), float(start) + WINDOW_S).rounded()
        if not any(span.overlaps(taken) for _, taken in chosen):
            chosen.append((side, span))
    return sorted(chosen, key=lambda window: window[1])


def _spoken(speech: Sequence[Span], until: np.typing.NDArray[np.float64]) -> np.typing.NDArray[np.float64]:
    """The seconds of speech before each time."""
    so_far = np.cumsum([0.0, *(seconds for span in speech for seconds in (0.0, span.duration))])
    return np.asarray(np.interp(until, [-1.0, *(t for span in speech for t in span)], so_far))


class DatasetWriter:
    def __init__(self, folder: Path, recogniser: Recogniser | None, sensitive: Iterable[str]) -> None:
        self.listed: list[ListedWindow] = []
        self.sensitive_windows: list[str] = []
        self._folder, self._recogniser = folder, recogniser
        self._sensitive = [_searchable(phrase) for phrase in sensitive]
        self._references: dict[str, _Reference] = {}
        for name in (AUDIO, TRANSCRIPTS) if recogniser else (AUDIO,):
            (folder / name).mkdir(parents=True)

    def add(self, source: Source, excerpts: Sequence[Excerpt]) -> None:
        for excerpt, signals in _audio_of(source, excerpts):
            tracks = [
                _without_bleed(raw, talk)
                for raw, talk in zip(signals, clean_sides(signals, RATE), strict=True)
            ]
            self._add(excerpt, tracks[excerpt.speaker], tracks[1 - excerpt.speaker])

    def _add(self, excerpt: Excerpt, speaker: Pcm, listener: Pcm) -> None:
        listener_words = None
        if chosen := self._recogniser:
            speaker_words, listener_words = (
                transcribe(t, chosen.model, language=chosen.language) for t in (speaker, listener)
            )
            texts = [
                _searchable(" ".join(word.text for word in words))
                for words in (speaker_words, listener_words)
            ]
            if any(phrase in text for phrase in self._sensitive for text in texts):
                self.sensitive_windows.append(excerpt.id)
                return
            write_json(self._folder / TRANSCRIPTS / f"{excerpt.id}.json", words_json(speaker_words))
        write_bytes(self._folder / AUDIO / f"{excerpt.id}.wav", encode(speaker, RATE, "WAV"))
        talks, responds = (silero_segments(to_float(track)) for track in (speaker, listener))
        self._references[excerpt.id] = {
            "speaker_segments": talks,
            "listener_segments": responds,
            "human_metrics": listener_metrics(talks, responds, WINDOW_S, listener_words),
            "word_rule": listener_words is not None,
        }
        self.listed.append(
            {
                "id": excerpt.id,
                "session": excerpt.session,
                "start_s": excerpt.span.start,
                "end_s": excerpt.span.end,
                "speaker_speech_s": round(total(talks), 3),
                "listener_speech_s": round(total(responds), 3),
            }
        )

    def finish(self) -> None:
        """Write both indexes, sorted by id: the order of the files could reveal whose they are."""
        self.listed.sort(key=lambda window: window["id"])
        write_json(self._folder / WINDOWS, {"format": FORMAT, "windows": self.listed})
        write_json(
            self._folder / REFERENCE, {"format": FORMAT, "windows": dict(sorted(self._references.items()))}
        )


def _searchable(text: str) -> str:
    """Whole words, without case or accents, so that `José's` holds `jose`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " {} ".format(" ".join(re.findall(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+", plain)))


def _audio_of(source: Source, excerpts: Sequence[Excerpt]) -> Iterator[tuple[Excerpt, Floats]]:
    pieces: dict[Excerpt, list[Floats]] = {excerpt: [] for excerpt in excerpts}
    for part in Sides(source, RATE).parts() if excerpts else ():
        for excerpt in list(pieces):
            for span in crop([excerpt.span], part.own):
                first, last = (to_samples(t - part.start_s, RATE) for t in span)
                pieces[excerpt].append(part.signals[:, first:last].copy())
            if excerpt.span.end <= part.own.end + 1 / RATE:
                yield excerpt, np.concatenate(pieces.pop(excerpt), axis=1)


def _without_bleed(raw: Floats, talk: Talk) -> Pcm:
    """The side as recorded or, where the other leaks into it, with all but its own speech silenced."""
    if not talk.has_leak:
        return to_pcm(raw)
    alone = np.zeros_like(talk.samples)
    for start, end in talk.speech:
        kept = slice(to_samples(max(0, start - _KEEP_S), RATE), to_samples(end + _KEEP_S, RATE))
        alone[kept] = talk.samples[kept]
    return alone
