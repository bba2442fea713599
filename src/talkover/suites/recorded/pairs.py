"""Calls that are kept as two files, one for each side."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from talkover.audio.pcm import Floats
from talkover.audio.sides import Source
from talkover.audio.stream import open_audio
from talkover.core.errors import InputError
from talkover.core.storage import as_url
from talkover.timeline.from_log import STEP_S, loud_steps

_SIDE = re.compile(r"(?i)(?<![a-z])(?:(caller|customer|user|client|human)|agent|assistant|bot|ai)(?![a-z])")
_SAME_LENGTH_S = 0.25
_RATE = 8000


def paired(sources: Sequence[Source], agent_offset_s: float | None) -> list[Source]:
    """Two mono files whose paths differ only in the word for a side are one call."""
    by_rest: defaultdict[tuple[str, str], tuple[list[Source], list[Source]]] = defaultdict(lambda: ([], []))
    for source in sources:
        name = source.path.with_suffix("").as_posix()
        for side in _SIDE.finditer(name):
            by_rest[name[: side.start()], name[side.end() :]][side[1] is None].append(source)
    calls: dict[Source, Source | None] = {source: source for source in sources}
    for callers, agents in by_rest.values():
        both = [*callers, *agents]
        if len(callers) == len(agents) == 1 and all(calls[one] == one and _is_mono(one) for one in both):
            caller, agent = both
            calls[agent], calls[caller] = (
                None,
                Source(
                    caller.path,
                    agent_path=agent.path,
                    agent_offset_s=agent_offset_s or 0.0,
                    raw=caller.raw,
                    finds_offset=agent_offset_s is None,
                ),
            )
    return [call for call in calls.values() if call]


def _is_mono(source: Source) -> bool:
    """A remote file is taken at its name. One that cannot be read fails with its pair."""
    with contextlib.suppress(InputError):
        if not as_url(source.path):
            with open_audio(source.path, source.raw) as stream:
                return stream.channels == 1
    return True


def call_path(source: Source) -> Path:
    """Without the suffix, and for a pair without the word for a side."""
    path = source.path.with_suffix("")
    if not source.agent_path or source.path.stem == source.agent_path.stem:
        return path
    name = _SIDE.sub("", path.name).strip("-_. ")
    return path.with_name(name) if name else path.parent / path.parent.name


def with_its_offset(source: Source) -> Source:
    """The shorter file starts late, or ends early. The wrong guess has both sides talk at once."""
    (caller, caller_s), (agent, agent_s) = (_loud(path, source) for path in source.files)
    if abs(late_s := caller_s - agent_s) <= _SAME_LENGTH_S:
        return source
    steps = min(len(caller), len(agent))
    from_start, from_end = caller[:steps] @ agent[:steps], caller[-steps:] @ agent[-steps:]
    if max(from_start, from_end) < 2 * min(from_start, from_end) + 1 / STEP_S:
        raise InputError(
            f"{source.path}: it and its agent's file differ in length by {abs(late_s):.2f} s, and "
            "their sound does not tell at which end. Give --agent-offset, with 0 if both start together."
        )
    return replace(source, agent_offset_s=round(late_s, 3)) if from_end < from_start else source


def _loud(path: Path, source: Source) -> tuple[Floats, float]:
    with open_audio(path, source.raw) as stream:
        signal = np.concatenate([block.mean(axis=1).astype(np.float16) for block in stream.blocks(_RATE)])
    return loud_steps(signal.astype(np.float32), _RATE), len(signal) / _RATE
