"""From the paths that the user named to the calls in them."""

import contextlib
import logging
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from talkover.audio import headerless
from talkover.audio.sides import Source
from talkover.audio.stream import SUFFIXES
from talkover.core.errors import InputError, suggest
from talkover.core.files import read_json
from talkover.core.storage import Stamp, absolute, as_url, listing, shown
from talkover.core.text import pluralise, printable
from talkover.platforms.files import SUFFIXES as LOG_SUFFIXES
from talkover.suites.recorded.pairs import paired

MEASURED = "measured"  # in an output folder
MAX_OFFSET_S = 600
_CHANNELS = ("left", "right")
SAMPLES = ("voice-1.flac", "voice-2.flac")  # in MEASURED, of a call whose roles are not known
_WANTED = (*SUFFIXES, *headerless.SUFFIXES, *LOG_SUFFIXES)
_USAGE = (
    "Give files or folders of calls, with --agent-channel if need be; "
    "or else both --caller and --agent, with --agent-offset if need be."
)
_LOG = logging.getLogger(__name__)


class Found(NamedTuple):
    sources: list[Source]
    logs: list[Path]  # the JSON files in the folders that were named


def find_sources(
    paths: Sequence[Path],
    agent_channel: str | None,
    caller: Path | None,
    agent: Path | None,
    agent_offset_s: float | None,
    raw: str | None = None,
    mono: bool = False,
) -> Found:
    raw_format = None if raw is None else headerless.parse_raw_format(raw)
    if agent_channel is not None and agent_channel.lower() not in _CHANNELS:
        raise InputError(f"--agent-channel cannot be '{agent_channel}'. {suggest(agent_channel, _CHANNELS)}")
    if not abs(agent_offset_s or 0) <= MAX_OFFSET_S:
        raise InputError(
            f"--agent-offset cannot be {agent_offset_s:g}. Give seconds, up to {MAX_OFFSET_S} either way."
        )
    if caller and agent and not paths and agent_channel is None:
        return Found(
            [Source(caller, agent_path=agent, agent_offset_s=agent_offset_s or 0.0, raw=raw_format)], []
        )
    if caller or agent or not paths:
        raise InputError(_USAGE)
    sources: dict[str, Source] = {}
    logs: list[Path] = []
    for path in paths:
        files = files_in(path)
        logs += (file for file in files if file.suffix.lower() in LOG_SUFFIXES and file != path)
        for file in _recordings(path, files, has_raw_format=bool(raw_format)):
            source = Source(
                file, str(agent_channel).lower() == "left", stamp=files[file], raw=raw_format, mono=mono
            )
            sources.setdefault(absolute(file), source)
    if not sources:
        raise _no_audio(paths[0], has_logs=bool(logs))
    calls = list(sources.values()) if mono else paired(list(sources.values()), agent_offset_s)
    if agent_offset_s and not any(call.agent_path for call in calls):
        raise InputError(_USAGE)
    return Found(calls, logs)


def files_in(path: Path) -> dict[Path, Stamp | None]:
    """A folder's audio and JSON files, or the one file that was named."""
    return _remote_files(url) if (url := as_url(path)) else dict.fromkeys(_local_files(path))


def _recordings(path: Path, files: Collection[Path], *, has_raw_format: bool) -> list[Path]:
    if not files:
        raise _no_audio(path, has_logs=False)
    audio = [file for file in files if file.suffix.lower() not in LOG_SUFFIXES or file == path]
    known = [file for file in audio if file.suffix.lower() not in headerless.SUFFIXES]
    if has_raw_format or len(known) in (0, len(audio)):
        return audio
    left_out = pluralise(len(audio) - len(known), "file")
    _LOG.info("Left out %s with no header in %s. See --raw.", left_out, printable(shown(path)))
    return known


def _no_audio(path: Path, *, has_logs: bool) -> InputError:
    logs = " A log alone cannot be measured: talkover pull fetches the recordings too." if has_logs else ""
    return InputError(f"{shown(path)}: holds no audio file. These count: {', '.join(SUFFIXES)}.{logs}")


def check_agent_channel(agent_channel: str | None, *, mono: bool) -> str | None:
    """As `analyze` takes it, in lower case."""
    choices = ("auto", "first", "second") if mono else (*_CHANNELS, "auto")
    if agent_channel is not None and agent_channel.lower() not in choices:
        when = " with --mono" if mono else ""
        raise InputError(
            f"--agent-channel cannot be '{agent_channel}'{when}. {suggest(agent_channel, choices)}"
        )
    return agent_channel and agent_channel.lower()


def is_analysis(folder: Path) -> bool:
    """Known by the names of its calls' files, since a user may have a folder called `measured` too."""
    measured = folder / MEASURED
    return any(measured.glob(f"*-{'[0-9a-f]' * 12}.json")) or (measured / SAMPLES[0]).exists()


def _is_run(folder: Path) -> bool:
    with contextlib.suppress(InputError):
        match read_json(folder / "run.json"):
            case {"format": int(), "agent": dict(), "calls": list()}:
                return True
    return False


def _local_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: does not exist. Check the path.")
    return list(_folder_files(path)) if path.is_dir() else [path]


def _remote_files(url: str) -> dict[Path, Stamp | None]:
    files = listing(url)
    runs = tuple(
        name.removesuffix("run.json") + part
        for name in files
        if name.endswith("/run.json")
        for part in ("calls/", "failed/")
    )

    def is_call(name: str) -> bool:
        parts = name.split("/")
        return (
            name.lower().endswith(_WANTED)
            and MEASURED not in parts
            and not name.startswith(runs)
            and not any(p[0] == "." for p in parts if p)
        )

    return {Path(url, name): stamp for name, stamp in files.items() if not name or is_call(name)}


def _folder_files(folder: Path) -> Iterator[Path]:
    """Hidden files, such as macOS's `._call.wav`, and the audio that talkover wrote, are no calls.

    A run's own calls count only if its folder is the one that was named.
    """

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be listed ({error.strerror}). Check its permissions.")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        is_run = "run.json" in names and Path(parent) != folder and _is_run(Path(parent))
        if is_run:
            _LOG.info("Left out %s, which is a run of talkover's.", printable(parent))
        if is_run or (real := os.path.realpath(parent)) in seen:  # a link may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        if MEASURED in folders and is_analysis(Path(parent)):
            folders.remove(MEASURED)
            names = [name for name in names if name != "result.json"]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and name.lower().endswith(_WANTED):
                yield Path(parent, name)
