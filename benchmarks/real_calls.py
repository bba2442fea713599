"""The whole real calls in the benchmarks' DATA folder, each with the agent on the right."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile


class RealCall(NamedTuple):
    name: str
    audio: np.ndarray  # a column for each side
    rate: int


def of_people(data: Path) -> Iterator[RealCall]:
    """At 8 kHz. In Harper Valley, an agent's file that is shorter started late."""
    for agent in (
        *sorted(data.glob("harper-valley/audio/agent/*")),
        *data.glob("aws-auto-repair/*_agent.wav"),
    ):
        left, rate = soundfile.read(data / str(agent.relative_to(data)).replace("agent", "caller"))
        right = soundfile.read(agent)[0]
        yield RealCall(agent.stem, np.stack([left, np.pad(right, (len(left) - len(right), 0))], axis=1), rate)


def of_bots(data: Path) -> Iterator[RealCall]:
    for path in sorted([*data.glob("clinic-bot-calls/*.mp3"), *data.glob("voxprobe-calls/*/recording.mp3")]):
        audio, rate = soundfile.read(path)
        yield RealCall(f"{path.parent.name}-{path.stem}", audio[:, ::-1], rate)


def write(calls: Iterable[RealCall], folder: Path) -> float:
    """Gives their seconds."""
    folder.mkdir(parents=True, exist_ok=True)
    seconds = 0.0
    for name, audio, rate in calls:
        soundfile.write(folder / f"{name}.wav", audio, rate)
        seconds += len(audio) / rate
    return seconds
