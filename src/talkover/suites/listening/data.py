"""A listening dataset: its windows, each with the speaker's speech and how the human listened."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from talkover.audio.pcm import Floats
from talkover.audio.segments import silero_segments
from talkover.audio.silero import RATE
from talkover.audio.stream import SUFFIXES, read_mono
from talkover.audio.transcribe import Word, midpoint
from talkover.core.errors import InputError, suggest
from talkover.core.figures import in_id_order
from talkover.core.spans import Span, span_at
from talkover.core.text import some_of
from talkover.suites.listening.metrics import ListenerMetrics, listener_metrics
from talkover.suites.listening.reference import (
    Entry,
    Reference,
    as_spans,
    read_entries,
    read_words,
    stored_format,
    stored_metrics,
)

AUDIO, REFERENCE, WINDOWS, TRANSCRIPTS = "speaker_audio", "reference.json", "windows.json", "transcripts"
BUILTIN = Path(__file__).parent / "monologues"
MAX_WINDOW_S = 1800

_NEEDED = {"backchannels_per_min", "full_turns", "talk_share"}  # for a human with no segments
_PUBLISHED = (*sorted(_NEEDED), "latency_s", "mid_speech_share")
_WITHOUT_REFERENCE = "So there is no human reference, and the speaker's speech is taken from the audio."


@dataclass(frozen=True)
class Window:
    id: str
    session: str
    audio: Path
    sha256: str  # of its samples
    duration_s: float
    speaker: list[Span]
    listener: list[Span] | None  # the human
    words: list[Word] | None  # the human's, which only our first format has
    stored: Mapping[str, float | None]  # the human's metrics, as far as the reference states them
    word_rule: bool  # whether those follow the two-word rule

    @property
    def human(self) -> ListenerMetrics | None:
        """The stored metrics come first, since the words that they counted are not published."""
        if self.listener is None and not self.stored.keys() >= _NEEDED:
            return None
        found = listener_metrics(self.speaker, self.listener or [], self.duration_s, self.words)
        return cast(ListenerMetrics, {**found, **self.stored})


@dataclass
class Config:
    """`notes` says what was missing, and is complete once `windows` has been called."""

    folder: Path
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name = self.folder.resolve().name
        self.files = audio_files(self.folder / AUDIO)
        if not self.files:
            raise InputError(f"{self.folder / AUDIO}: holds no audio. Put one WAV a window there.")

    def windows(self, ids: Collection[str]) -> list[Window]:
        references: dict[str, Reference] = {}
        sessions: dict[str, Entry] = {}
        if self.folder == BUILTIN:
            self.notes.append("the built-in monologues are synthetic, and have no human reference.")
        else:
            references = self._entries(REFERENCE, Reference, _WITHOUT_REFERENCE)
            sessions = self._entries(
                WINDOWS, Entry, "So each window counts as a session, unless the reference names one."
            )
        if absent := sorted((sessions.keys() | references.keys()) - self.files.keys()):
            self.notes.append(
                f"{self.folder / AUDIO} lacks listed windows, which are left out: {some_of(absent, 10)}."
            )
        version = stored_format(self.folder / REFERENCE) if references else None
        windows = [self._window(id_, references.get(id_), sessions.get(id_), version) for id_ in ids]
        if lacking := [
            name for name in _PUBLISHED if any(w.stored and name not in w.stored for w in windows)
        ]:
            self.notes.append(
                f"{self.folder / REFERENCE} does not store the human's {', '.join(lacking)} for every "
                "window. Those are worked out from its segments where it has any, without the two-word rule."
            )
        if references and (bare := [window.id for window in windows if window.human is None]):
            self.notes.append(
                f"{self.folder / REFERENCE} has no speaker_segments and listener_segments, in seconds, for "
                f"{_with_keys(bare, references)}. So they have no human reference."
            )
        if sessions and (alone := [window.id for window in windows if window.session == window.id]):
            self.notes.append(
                f"{self.folder / WINDOWS} names no session for {_with_keys(alone, sessions)}. "
                "So each counts as a session."
            )
        if wordless := [w.id for w in windows if w.human and not w.word_rule]:
            self.notes.append(
                f"the two-word rule was left out for the human in {len(wordless)} of {len(windows)} windows, "
                "which have neither the listener's words nor metrics that counted them."
            )
        return windows

    def _entries[E: Entry](self, name: str, model: type[E], consequence: str) -> dict[str, E]:
        try:
            if not (self.folder / name).exists():
                raise InputError(f"{self.folder / name} is missing.")
            return read_entries(self.folder / name, model, set(self.files))
        except InputError as error:
            self.notes.append(f"{error} {consequence}")
            return {}

    def _window(
        self, id_: str, reference: Reference | None, entry: Entry | None, version: int | None
    ) -> Window:
        signal, warnings = read_window(self.files[id_])
        self.notes += warnings
        duration_s = len(signal) / RATE
        reference = reference or Reference(id=id_)
        speaker, listener = as_spans(reference.speaker, duration_s), as_spans(reference.listener, duration_s)
        if speaker is None:
            speaker = silero_segments(signal)
        stored, words = {}, None
        try:
            stored = {} if version == 1 else stored_metrics(reference, self.folder / REFERENCE, duration_s)
        except InputError as error:
            self.notes.append(f"{error} Until then they are worked out from its segments.")
        if listener is not None and not stored and version in (None, 1):
            words = self._words(id_, speaker, listener, duration_s)
        return Window(
            id=id_,
            session=(entry.session if entry else None) or reference.session or id_,
            audio=self.files[id_],
            sha256=hashlib.sha256(signal.tobytes()).hexdigest(),
            duration_s=duration_s,
            speaker=speaker,
            listener=listener,
            words=words,
            stored=stored,
            word_rule=reference.word_rule if stored else words is not None,
        )

    def _words(
        self, id_: str, speaker: list[Span], listener: list[Span], duration_s: float
    ) -> list[Word] | None:
        """The listener's words, as in our first format. None if most fall in the speaker's speech."""
        if not (path := self.folder / TRANSCRIPTS / f"{id_}.json").exists():
            return None
        try:
            words = read_words(path, duration_s)
        except InputError as error:
            self.notes.append(str(error))
            return None
        only = [(bool(span_at(speaker, t)), bool(span_at(listener, t))) for t in map(midpoint, words)]
        return words if only.count((True, False)) <= len(words) / 2 else None


def open_config(dataset: Path | None, name: str | None) -> Config:
    """With no dataset, the built-in monologues. With no name, the dataset's only config."""
    if dataset is None:
        if name not in (None, BUILTIN.name):
            raise InputError(f"--config {name} needs --dataset, the folder that holds it.")
        return Config(BUILTIN)
    if not dataset.is_dir():
        raise InputError(f"{dataset}: is no folder. Name the folder that holds <config>/{AUDIO}.")
    if (dataset / AUDIO).is_dir() and name in (None, dataset.resolve().name):
        return Config(dataset)
    names = sorted(path.parent.name for path in dataset.glob(f"*/{AUDIO}") if path.parent.name[0] != ".")
    if not names:
        raise InputError(f"{dataset}: has no <config>/{AUDIO} folder. `talkover set windows` builds one.")
    if name is None and len(names) > 1:
        raise InputError(f"{dataset}: has several configs. Give --config, one of: {', '.join(names)}.")
    if name is not None and name not in names:
        raise InputError(f"{dataset}: has no config '{name}'. {suggest(name, names)}")
    return Config(dataset / (name or names[0]))


def audio_files(folder: Path) -> dict[str, Path]:
    """By window id, in order."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is no folder. Name the folder that holds one WAV a window.")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        is_audio = path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
        if is_audio and files.setdefault(path.stem, path) != path:
            raise InputError(f"{path}: is the same window as {files[path.stem].name}. Remove one.")
    return {id_: files[id_] for id_ in in_id_order(files)}


def read_window(path: Path) -> tuple[Floats, list[str]]:
    return read_mono(path, RATE, MAX_WINDOW_S)


def _with_keys(ids: list[str], entries: Mapping[str, Entry]) -> str:
    found = f" (other keys found: {entries[ids[0]].unknown_keys})" if ids[0] in entries else ""
    return some_of(ids, 10) + found
