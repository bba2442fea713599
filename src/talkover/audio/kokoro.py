"""Speech from Kokoro-82M, split between chosen words."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talkover.audio import kokoro_files
from talkover.audio.kokoro_files import ACCENTS, MODEL_FILES, fetch, kokoro_name
from talkover.audio.pcm import Floats
from talkover.audio.phonemes import PUNCTUATION, to_phonemes
from talkover.audio.runtime import open_model
from talkover.core.errors import InputError, missing_extra
from talkover.core.files import read_json

RATE = 24_000

_UNIT = 600  # samples in one unit of the model's durations
_DURATIONS = "/encoder/Gather_output_0"
_MAX_PHONEMES = 400  # the model takes 510, and speeds up near that limit
# The least durations of the sound before a break and of its comma. With less, the words run together.
_BREAK_UNITS = (14, 6)
_QUIET_WINDOW = RATE // 25


def speak(segments: Sequence[str], voice: str, speed: float = 1.0) -> list[Floats]:
    """Say the segments as one utterance, and return it cut at the quietest point between each two."""
    name = kokoro_name(voice)
    if name is None:
        raise InputError(f"'{voice}' is no Kokoro voice that talkover can use. Use a name such as af_bella.")
    # Phonemes first: a missing extra should be named before 326 MB are downloaded.
    phrases = [to_phonemes(segment, ACCENTS[name[0]][1]) for segment in segments]
    styles = kokoro_files.styles(name)
    session, vocabulary = _load(*map(fetch, MODEL_FILES))
    phonemes, breaks = _join(segments, ["".join(p for p in phrase if p in vocabulary) for phrase in phrases])

    min_units = np.zeros(len(phonemes), np.int64)
    for mark in breaks:
        min_units[mark - 1 : mark + 1] = _BREAK_UNITS
    waves: list[Floats] = []
    starts: list[int] = []  # of each phoneme, in samples
    for part in _parts(phonemes):
        ids = [vocabulary[p] for p in phonemes[part]]
        wave, units = _run(session, ids, min_units[part], styles[len(ids) - 1], speed)
        starts += (sum(map(len, waves)) + np.cumsum(units)[:-2] * _UNIT).tolist()
        waves.append(wave)
    whole = np.concatenate(waves)
    return np.split(whole, [_quietest(whole, starts[mark - 1], starts[mark + 2]) for mark in breaks])


@cache
def load(voice: str) -> None:
    """Raises InputError. Its first line takes seconds longer than later ones."""
    speak(["Hello."], voice)


def _join(segments: Sequence[str], phrases: Sequence[str]) -> tuple[str, list[int]]:
    """One string, and the index of the mark at each break. A comma there avoids a final intonation."""
    phonemes = ""
    marks: list[int] = []
    for segment, phrase in zip(segments, phrases, strict=True):
        if not (phrase := phrase.lstrip(PUNCTUATION + " ").rstrip()):
            raise InputError(f"'{segment}' has nothing that this voice can say. Write it out in words.")
        mark = "." if len(marks) == len(segments) - 1 else ","
        phonemes += f"{phrase} " if phrase[-1] in PUNCTUATION else f"{phrase}{mark} "
        marks.append(len(phonemes) - 2)
    return phonemes.rstrip(), marks[:-1]


def _parts(phonemes: str) -> Iterator[slice]:
    """Pieces that fit the model, ending after a sentence if possible, else a clause, else a word."""
    start = 0
    while len(phonemes) - start > _MAX_PHONEMES:
        limit = start + _MAX_PHONEMES
        ends = (
            max(phonemes.rfind(m, start + 1, limit) for m in marks) for marks in (".?!", PUNCTUATION, " ")
        )
        end = next((end + 1 for end in ends if end > 0), limit)
        yield slice(start, end)
        start = end
    yield slice(start, len(phonemes))


def _run(
    session: Any, ids: list[int], min_units: NDArray[np.int64], style: Floats, speed: float
) -> tuple[Floats, NDArray[np.int64]]:
    """The wave, and the duration of each token, counting the padding token at each end."""
    inputs = {
        "input_ids": np.array([[0, *ids, 0]], np.int64),
        "min_units": np.pad(min_units, 1),
        "style": style,
        # Slowed, the silence before the first word fills with an "uh".
        "speed": np.array([1] + [speed] * (len(ids) + 1), np.float32),
    }
    wave, units = session.run(["waveform", _DURATIONS], inputs)
    return wave.reshape(-1), units


def _quietest(wave: Floats, start: int, end: int) -> int:
    power = np.convolve(np.square(wave[start:end], dtype=np.float64), np.ones(_QUIET_WINDOW), "valid")
    return start + int(power.argmin()) + _QUIET_WINDOW // 2


@cache
def _load(model_path: Path, tokenizer_path: Path) -> tuple[Any, dict[str, int]]:
    try:
        import onnx
    except ImportError:
        raise missing_extra("kokoro", "Voicing a new line") from None
    try:
        vocabulary = read_json(tokenizer_path)["model"]["vocab"]
        model = onnx.load(model_path)
        place = [_DURATIONS in node.output for node in model.graph.node].index(True)
    except Exception as error:  # whatever is wrong with the files, the fix is the same
        raise InputError(
            f"{model_path} or {tokenizer_path}: is damaged or not Kokoro v1.0 ({type(error).__name__}). "
            "Delete both and download them again."
        ) from None
    # Give the graph inputs for each token's speed and least duration, and an output for the durations used.
    graph = model.graph
    next(i for i in graph.input if i.name == "speed").type.tensor_type.shape.dim[0].dim_param = "tokens"
    graph.node[place].output[0] = "predicted"
    graph.node.insert(place + 1, onnx.helper.make_node("Max", ["predicted", "min_units"], [_DURATIONS]))
    graph.input.append(onnx.helper.make_tensor_value_info("min_units", onnx.TensorProto.INT64, [None]))
    graph.output.append(onnx.helper.make_tensor_value_info(_DURATIONS, onnx.TensorProto.INT64, [None]))

    threads = os.environ.get("OMP_NUM_THREADS", "")  # the usual limit, which onnxruntime does not read itself
    return open_model(model.SerializeToString(), int(threads) if threads.isdecimal() else 0), vocabulary
