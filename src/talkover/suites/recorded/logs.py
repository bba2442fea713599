"""Which of a platform's logs is of which recording."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from talkover.audio.sides import Source
from talkover.core.storage import as_url, shown
from talkover.core.text import pluralise, some_of
from talkover.core.typed import Stored
from talkover.platforms.files import SUFFIXES, Unusable, read_logs
from talkover.suites.groups.matching import ids_in
from talkover.suites.recorded.pairs import call_path

_AT_ONCE = 8  # remote files
_MAX_NAMED = 5  # in a note
_ANY_CALLS = ("audio", "recording", "call", "stereo", "mono")  # names that tell no call from another


class LogUse(Stored):
    """Each list names files, and a call's id too for one of a list."""

    used: int
    without_audio: list[str]
    audio_without_log: list[str]
    of_another_call: list[str]
    unknown_layout: list[str]
    unreadable: list[str]


_PROBLEMS = {  # a noun, and what is wrong with it
    "without_audio": ("log", "with no audio"),
    "audio_without_log": ("recording", "with no log"),
    "of_another_call": ("log", "that the audio does not fit, as if of another call"),
    "unknown_layout": ("file", "in an unknown layout"),
    "unreadable": ("file", "that could not be read whole"),
}


class _Read(NamedTuple):
    names: Sequence[str]
    facts: Mapping[str, str]
    packed: bytes


@dataclass
class Logs:
    sources: list[Source]  # each with its log
    facts: dict[Source, Mapping[str, str]] = field(default_factory=dict)
    places: dict[Source, str] = field(default_factory=dict)
    without_audio: list[str] = field(default_factory=list)
    unusable: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def use(self, misfits: Sequence[Source]) -> LogUse | None:
        """None if the calls have nothing that looks like a log."""
        if not (self.places or self.without_audio or self.unusable):
            return None
        has_logs = bool(self.places or self.without_audio)
        return LogUse(
            used=len(self.places) - len(misfits),
            without_audio=self.without_audio,
            audio_without_log=[shown(s.path) for s in self.sources if has_logs and s not in self.places],
            of_another_call=[self.places[source] for source in misfits],
            unknown_layout=self.unusable.get("unknown_layout", []),
            unreadable=self.unusable.get("unreadable", []),
        )


def log_notes(use: LogUse) -> Iterator[str]:
    for key, (noun, problem) in _PROBLEMS.items():
        if names := use.get(key):
            assert isinstance(names, list)
            rest = ", which result.json lists" if len(names) > _MAX_NAMED else ""
            yield f"Logs: {pluralise(len(names), noun)} {problem}: {some_of(names, _MAX_NAMED)}{rest}."


def find_logs(
    sources: Sequence[Source], files: Sequence[Path], named: Sequence[Path], also: Sequence[Path]
) -> Logs:
    """`files` lie in the folders that were named, and `named` are the recordings that were named singly.

    `also` are files that may be logs. Like those beside a single recording, they count only if they fit one.
    """
    calls = _Calls(sources)
    beside = [file for file in _beside(named, calls) if file not in files]
    asked = {*files, *(file for file in beside if calls.by_file(file))} - set(also)
    every = list(dict.fromkeys([*files, *beside, *also]))
    logs, packed, problems = Logs(list(sources)), dict[Source, bytes](), list[tuple[Path, Unusable]]()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        read = pool.map(_read, every) if any(map(as_url, every)) else map(_read, every)
        for file, (found, unusable) in zip(every, read, strict=True):
            problems += [(file, problem) for problem in unusable if file in asked]
            for log in found:
                place = shown(file) + (f" ({log.names[0][:80]})" if len(found) > 1 else "")
                own = calls.by_file(file) if len(found) == 1 else []
                matched = (
                    own or calls.by_names(log.names, file) or (calls.alone_with(file) * (len(found) == 1))
                )
                for source in matched:
                    if own or source not in packed:
                        packed[source], logs.facts[source], logs.places[source] = log.packed, log.facts, place
                if not matched and file in asked:
                    logs.without_audio.append(place)
    for file, (kind, cause) in problems:
        if logs.places or logs.without_audio or calls.by_file(file):  # a folder may hold any other JSON
            logs.unusable[kind].append(f"{shown(file)} ({cause})")
    logs.sources = [replace(source, log=packed[source]) if source in packed else source for source in sources]
    return logs


def _read(file: Path) -> tuple[list[_Read], list[Unusable]]:
    found, problems = [], {}
    for log in read_logs(file):
        if isinstance(log, Unusable):
            problems[log.kind] = log
        else:
            found.append(_Read(log.names, log.facts, log.packed()))
    return found, list(problems.values())


def _beside(named: Sequence[Path], calls: _Calls) -> Iterator[Path]:
    """A recording's own log if it has one, and otherwise any list of them in its folder."""
    for folder, count in Counter(path.parent for path in named if not as_url(path)).items():
        with contextlib.suppress(OSError):
            files = sorted(
                file for file in folder.iterdir() if file.suffix.lower() in SUFFIXES and file.is_file()
            )
            own = [file for file in files if calls.by_file(file)]
            yield from own if len(own) >= count else (file for file in files if not file.name.startswith("."))


class _Calls:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._by_path, self._by_folder = defaultdict(list), defaultdict(list)
        for source in sources:
            self._by_path[str(call_path(source)).casefold()].append(source)
            self._by_folder[source.path.parent].append(source)

    def by_file(self, log: Path) -> list[Source]:
        """`NAME.json` or `NAME.wav.json`, beside `NAME.wav`."""
        name = log.with_suffix("")
        found = self._by_path.get(str(name).casefold())
        return found or (self._by_path.get(str(name.with_suffix("")).casefold(), []) if name.suffix else [])

    def by_names(self, names: Iterable[str], log: Path) -> list[Source]:
        """A name that several recordings have, as "audio" may be, counts only in the log's own folder."""
        for name in (name.casefold() for name in [*names, log.stem]):
            found = self._by_name.get(name, [])
            found = found if len(found) == 1 else [one for one in found if one.path.parent == log.parent]
            if found and (name not in _ANY_CALLS or found[0].path.parent == log.parent):
                return found
        return []

    def alone_with(self, log: Path) -> list[Source]:
        """The one recording of a folder that is one call's."""
        found = self._by_folder.get(log.parent, [])
        return found if len(found) == 1 and call_path(found[0]).name.casefold() in _ANY_CALLS else []

    @cached_property
    def _by_name(self) -> dict[str, list[Source]]:
        by_name = defaultdict(list)
        for source in self._sources:
            path = call_path(source)
            for name in {path.name, *ids_in((path.name, path.parent.name))}:
                by_name[name.casefold()].append(source)
        return by_name
