"""Cutting a listening dataset from recordings."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from talkover.api.recorded import as_path, as_paths, failures, nothing_read
from talkover.audio.segments import SEGMENTER
from talkover.audio.sides import Source
from talkover.audio.transcribe import recogniser
from talkover.core.errors import InputError, suggest
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import Result, Summary, new_result
from talkover.core.storage import PathName
from talkover.scripts.sets.folder import atomic_folder
from talkover.suites.listening.metrics import WINDOW_S
from talkover.suites.listening.windows import (
    MIN_SPEECH_SHARE,
    MIN_TIME_SHARE,
    DatasetWriter,
    Excerpt,
    ListedWindow,
    find_excerpts,
    session_id,
)
from talkover.suites.recorded.sources import find_sources

_ONE_SIDED = (
    f"one person speaks for {MIN_TIME_SHARE:.0%} of the time and does {MIN_SPEECH_SHARE:.0%} of the talking"
)


class WrittenWindows(TypedDict):
    folder: str
    windows: list[ListedWindow]
    sessions: dict[str, str]  # each one's file
    held_out: list[str]
    excluded: list[str]


def cut_windows(
    paths: PathName | Sequence[PathName] = (),
    *,
    out: PathName,
    config: str = "default",
    caller: PathName | None = None,
    agent: PathName | None = None,
    agent_offset_s: float = 0.0,
    hold_out: Sequence[str] = (),
    exclude_windows: Sequence[str] = (),
    exclude_words: Sequence[str] = (),
    transcribe: bool = False,
    model: str | None = None,
    language: str = "en",
    on_progress: OnProgress | None = None,
) -> Result:
    """Write the listening dataset `out/config` from two-channel recordings, or from one pair of mono files.

    `hold_out` names sessions by file name or id. A window in which either side says one of `exclude_words`
    is left out. Only the result, and not the dataset, says which file a session came from.
    """
    folder = _new_config(Path(out), config)
    if any(isinstance(names, str) for names in (hold_out, exclude_windows, exclude_words)):
        raise InputError(
            "hold_out, exclude_windows and exclude_words take a list of strings, not one string."
        )
    sources = find_sources(as_paths(paths), None, as_path(caller), as_path(agent), agent_offset_s).sources
    whisper = recogniser(transcribe or bool(exclude_words), model, language)
    failed: dict[Source, str] = {}
    sessions: dict[Source, str] = {}
    for source in sources:
        with _noting_failure(failed, source):
            sessions[source] = session_id(source)
    held = _held_out(sessions, hold_out)
    wanted = {
        session: source for source, session in sessions.items() if session not in held
    }  # copies count once
    excerpts: dict[Source, list[Excerpt]] = {}
    notes = [] if whisper else ["no transcripts were written. --transcribe adds them."]
    for session, source in wanted.items():
        with _noting_failure(failed, source):
            excerpts[source], warnings = find_excerpts(source, session)
            notes += warnings
    if failed and not excerpts:
        raise nothing_read(list(failed.values()))
    ids = [excerpt.id for own in excerpts.values() for excerpt in own]
    for id_ in exclude_windows:
        if id_ not in ids and id_.partition("-")[0] not in held:
            raise InputError(f"--exclude-windows: there is no window '{id_}'. {suggest(id_, ids)}")
    with atomic_folder(folder) as draft:
        writer = DatasetWriter(draft, whisper, exclude_words)
        for done, (source, own) in enumerate(excerpts.items(), 1):
            writer.add(source, [excerpt for excerpt in own if excerpt.id not in exclude_windows])
            if on_progress:
                on_progress(Progress(done, 0, len(excerpts), done / len(excerpts)))
        if not writer.listed:
            why = f"no recording has {WINDOW_S:g} s in which {_ONE_SIDED}. Add longer ones."
            raise InputError(f"No window was written: {'all were left out.' if ids or not wanted else why}")
        writer.finish()
    written: WrittenWindows = {
        "folder": str(folder),
        "windows": writer.listed,
        "sessions": {session: str(source.path) for session, source in wanted.items() if source in excerpts},
        "held_out": sorted(held),
        "excluded": sorted({*exclude_windows, *writer.sensitive_windows}),
    }
    result = Summary(written, notes).add_to(new_result(f"windows:{WINDOW_S:g}s,{SEGMENTER}"), "windows")
    return {**result, "failed": failures(failed)}


def _new_config(out: Path, config: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", config):
        raise InputError(f"--config cannot be '{config}'. Use letters, digits, '_' and '-'.")
    if (out / config).exists() or out.is_file():
        raise InputError(
            f"{out if out.is_file() else out / config}: exists. Choose another --out or --config."
        )
    return out / config


@contextlib.contextmanager
def _noting_failure(failed: dict[Source, str], source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        failed[source] = str(error)


def _held_out(sessions: dict[Source, str], names: Sequence[str]) -> set[str]:
    """A name that matches nothing is an error, since a slip would publish the session."""

    def plain(name: object) -> str:
        return unicodedata.normalize("NFC", str(name)).replace("\\", "/").casefold()

    known: dict[str, set[str]] = {}
    for source, session in sessions.items():
        for name in (session, *(n for path in source.files for n in (path, path.name, path.stem))):
            known.setdefault(plain(name), set()).add(session)
    entries = [name for name in names if plain(name) in known or not is_comment(name)]  # a file may be "# 12"
    if names and not entries:
        raise InputError("--hold-out: lists only comments. Write one session on each line, or leave it out.")
    if unknown := next((name for name in entries if plain(name) not in known), None):
        hint = " A comment needs a space after its '#'." if unknown.startswith("#") else ""
        raise InputError(
            f"--hold-out: there is no session '{unknown}'. {suggest(plain(unknown), known)}{hint}"
        )
    return {session for name in entries for session in known[plain(name)]}


def is_comment(line: str) -> bool:
    """`# a note` is, and `#1234.wav` is not."""
    return bool(re.match(r"#+(\s|$)", line))
