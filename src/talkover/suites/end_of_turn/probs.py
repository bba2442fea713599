"""TurnBench's probabilities file: reading one, and making one by playing a dataset to a detector."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from talkover.agents.detectors.causal import FRAME_RATE_HZ, DetectorAgent
from talkover.audio.pcm import Pcm, resample
from talkover.core.errors import CallError, InputError
from talkover.core.files import MB, read_json
from talkover.core.gold import SPEAKERS
from talkover.core.progress import OnProgress, Progress
from talkover.core.validation import validate
from talkover.scripts.dataset import Dataset
from talkover.suites.end_of_turn.predictions import Strict, check_calls

TASKS = ("eot", "int")
MAX_BYTES = 1000 * MB

Track = NDArray[np.float64]


class _Speaker(Strict):
    prob: Annotated[list[Annotated[float, Field(strict=True, ge=0, le=1)]], Field(fail_fast=True)]


class _Call(Strict):
    conversation_id: str
    speaker_1: _Speaker
    speaker_2: _Speaker


class _File(Strict):
    schema_version: Literal[1]
    task: Literal["eot", "int"]
    frame_rate_hz: Annotated[float, Field(gt=0, le=1000)]
    probs: Annotated[list[_Call], Field(fail_fast=True)]


@dataclass(frozen=True)
class Probs:
    task: str
    rate: float
    tracks: dict[str, dict[int, Track]]  # by call and speaker
    left_out: int  # calls of another test


def calls_for(dataset: Dataset, task: str) -> list[str]:
    return dataset.end_of_turn_ids() if task == "eot" else dataset.ids


def read_probs(path: Path, dataset: Dataset) -> Probs:
    data = read_json(path, MAX_BYTES)
    if isinstance(data, dict) and "predictions" in data:
        raise InputError(f"{path}: holds predictions, not probabilities. Give it with --predictions.")
    file = validate(_File, data, path, "docs/cekura.md gives the format.", id_key="conversation_id")
    given: dict[str, _Call] = {}
    for call in file.probs:
        if given.setdefault(call.conversation_id, call) is not call:
            raise InputError(f"{path}: the call '{call.conversation_id}' appears twice. Keep one entry.")
    ids = calls_for(dataset, file.task)
    check_calls(path, given, dataset, ids)
    tracks = {i: {1: np.array(given[i].speaker_1.prob), 2: np.array(given[i].speaker_2.prob)} for i in ids}
    for id_, duration_s in dataset.durations(ids).items():
        frames = duration_s * file.frame_rate_hz
        for speaker, track in tracks[id_].items():
            if len(track) not in (math.floor(frames), math.floor(frames + 1e-6)):  # in floats, or exactly
                raise InputError(
                    f"{path}: call '{id_}': speaker_{speaker} has {len(track)} values, but {duration_s:g} s "
                    f"at {file.frame_rate_hz:g} Hz hold {math.floor(frames)} whole frames. Give one value "
                    "for each, and check frame_rate_hz."
                )
    return Probs(file.task, file.frame_rate_hz, tracks, len(given) - len(ids))


def probs_file(
    dataset: Dataset, make: Callable[[], DetectorAgent], task: str, on_progress: OnProgress
) -> dict[str, Any]:
    """Each channel is played to a new detector. For `int`, a value is 1 - its probability."""
    ids, calls = calls_for(dataset, task), []
    durations = dataset.durations(ids)
    for done, id_ in enumerate(ids):
        on_progress(Progress(done, 0, len(ids), done / len(ids)))
        call: dict[str, Any] = {"conversation_id": id_}
        for speaker in SPEAKERS:
            agent = make()
            samples = resample(*dataset.audio(id_, speaker), agent.input_rate)
            try:
                values = list(_play(agent, samples, math.floor(durations[id_] * FRAME_RATE_HZ)))
            except Exception as error:  # the user's own code
                cause = error if isinstance(error, CallError) else f"{type(error).__name__}: {error}"
                raise InputError(
                    f"The detector failed on speaker {speaker} of call '{id_}' ({cause})."
                ) from None
            call[f"speaker_{speaker}"] = {
                "prob": [0 if p is None else p if task == "eot" else 1 - p for p in values]
            }
        calls.append(call)
    return {"schema_version": 1, "task": task, "frame_rate_hz": FRAME_RATE_HZ, "probs": calls}


def _play(agent: DetectorAgent, samples: Pcm, frames: int) -> Iterator[float | None]:
    size = agent.input_rate // FRAME_RATE_HZ
    for frame in np.pad(samples, (0, max(0, frames * size - len(samples))))[: frames * size].reshape(
        -1, size
    ):
        if agent.step(frame) and agent.probability is None:
            raise CallError("it gives decisions, which have no threshold to sweep: test it with talkover run")
        yield agent.probability
