"""From the paths that the user named to the calls in them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkover.audio.sides import Source
from talkover.audio.stream import SUFFIXES
from talkover.core.errors import InputError, suggest
from talkover.core.storage import Stamp, absolute, as_url, listing, shown

MEASURED = "measured"  # in an output folder
MAX_OFFSET_S = 600
_CHANNELS = ("left", "right")


def find_sources(
    paths: Sequence[Path],
    agent_channel: str | None,
    caller: Path | None,
    agent: Path | None,
    agent_offset_s: float,
) -> list[Source]:
    if agent_channel is not None and agent_channel.lower() not in _CHANNELS:
        raise InputError(f"--agent-channel cannot be '{agent_channel}'. {suggest(agent_channel, _CHANNELS)}")
    if not abs(agent_offset_s) <= MAX_OFFSET_S:
        raise InputError(
            f"--agent-offset cannot be {agent_offset_s:g}. Give seconds, up to {MAX_OFFSET_S} either way."
        )
    if caller and agent and not paths and agent_channel is None:
        return [Source(caller, agent_path=agent, agent_offset_s=agent_offset_s)]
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
        for file, stamp in found.items():
            sources.setdefault(
                absolute(file), Source(file, str(agent_channel).lower() == "left", stamp=stamp)
            )
    return list(sources.values())


def _local_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: does not exist. Check the path.")
    return list(_audio_files(path)) if path.is_dir() else [path]


def _remote_files(url: str) -> dict[Path, Stamp | None]:
    def is_call(name: str) -> bool:
        parts = name.split("/")
        return (
            name.lower().endswith(SUFFIXES)
            and MEASURED not in parts
            and not any(p[0] == "." for p in parts if p)
        )

    return {Path(url, name): stamp for name, stamp in listing(url).items() if not name or is_call(name)}


def _audio_files(folder: Path) -> Iterator[Path]:
    """Hidden files, such as macOS's `._call.wav`, and the audio that an analysis wrote, are no calls."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be listed ({error.strerror}). Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        is_output = MEASURED in folders and "result.json" in names
        folders[:] = [] if is_output else sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)
