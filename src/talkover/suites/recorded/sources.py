"""From the paths that the user named to the calls in them."""

import contextlib
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkover.audio import headerless
from talkover.audio.sides import Source
from talkover.audio.stream import SUFFIXES
from talkover.core.errors import InputError, suggest
from talkover.core.files import read_json
from talkover.core.storage import Stamp, absolute, as_url, listing, shown
from talkover.core.text import pluralise, printable

MEASURED = "measured"  # in an output folder
MAX_OFFSET_S = 600
_CHANNELS = ("left", "right")
_AUDIO_SUFFIXES = (*SUFFIXES, *headerless.SUFFIXES)
_LOG = logging.getLogger(__name__)


def find_sources(
    paths: Sequence[Path],
    agent_channel: str | None,
    caller: Path | None,
    agent: Path | None,
    agent_offset_s: float,
    raw: str | None = None,
    mono: bool = False,
) -> list[Source]:
    raw_format = None if raw is None else headerless.parse_raw_format(raw)
    if agent_channel is not None and agent_channel.lower() not in _CHANNELS:
        raise InputError(f"--agent-channel cannot be '{agent_channel}'. {suggest(agent_channel, _CHANNELS)}")
    if not abs(agent_offset_s) <= MAX_OFFSET_S:
        raise InputError(
            f"--agent-offset cannot be {agent_offset_s:g}. Give seconds, up to {MAX_OFFSET_S} either way."
        )
    if caller and agent and not paths and agent_channel is None:
        return [Source(caller, agent_path=agent, agent_offset_s=agent_offset_s, raw=raw_format)]
    if caller or agent or agent_offset_s or not paths:
        raise InputError(
            "Give files or folders of two-channel calls, with --agent-channel if need be; "
            "or else both --caller and --agent, with --agent-offset if need be."
        )
    sources: dict[str, Source] = {}
    for path in paths:
        found = _remote_files(url) if (url := as_url(path)) else dict.fromkeys(_local_files(path))
        if not found:
            raise InputError(f"{shown(path)}: holds no audio file. These count: {', '.join(SUFFIXES)}.")
        known = {f: s for f, s in found.items() if f.suffix.lower() not in headerless.SUFFIXES}
        if not raw_format and 0 < len(known) < len(found):
            left_out = pluralise(len(found) - len(known), "file")
            _LOG.info("Left out %s with no header in %s. See --raw.", left_out, printable(shown(path)))
            found = known
        for file, stamp in found.items():
            source = Source(
                file, str(agent_channel).lower() == "left", stamp=stamp, raw=raw_format, mono=mono
            )
            sources.setdefault(absolute(file), source)
    return list(sources.values())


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
    return any((folder / MEASURED).glob(f"*-{'[0-9a-f]' * 12}.json"))


def _is_run(folder: Path) -> bool:
    with contextlib.suppress(InputError):
        match read_json(folder / "run.json"):
            case {"format": int(), "agent": dict(), "calls": list()}:
                return True
    return False


def _local_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: does not exist. Check the path.")
    return list(_audio_files(path)) if path.is_dir() else [path]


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
            name.lower().endswith(_AUDIO_SUFFIXES)
            and MEASURED not in parts
            and not name.startswith(runs)
            and not any(p[0] == "." for p in parts if p)
        )

    return {Path(url, name): stamp for name, stamp in files.items() if not name or is_call(name)}


def _audio_files(folder: Path) -> Iterator[Path]:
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
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and name.lower().endswith(_AUDIO_SUFFIXES):
                yield Path(parent, name)
