"""A small network that hears what is wrong in a third of a second of a voice, in the telephone's band.

tools/sound_faults/ trains it and fits its thresholds. docs/benchmarks.md gives its accuracy.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from talkover.audio.pcm import Floats, Pcm
from talkover.audio.runtime import open_model

WEIGHTS = Path(__file__).parent / "data" / "damage.onnx"
THRESHOLDS = WEIGHTS.with_suffix(".json")
RATE, FRAMES, HOP, SIZE = 8000, 16, 160, 256
WINDOW_S = FRAMES * HOP / RATE
SIGNS = ("cut_off", "clipped_start", "garbled", "clicks", "clipping")
SPEEDS = (1 / 3, 1 / 2, 2 / 3, 1.0, 3 / 2, 2.0, 3.0)
NO_VOICE = len(SPEEDS)
PLAIN_SPEEDS = [SPEEDS.index(1.0), NO_VOICE]
MARGIN = (SIZE - HOP) // 2  # so that each spectrum is centred on its frame
_TAPER = np.hanning(SIZE + 1)[:-1].astype(np.float32)


class Heard(NamedTuple):
    """Each has a row for each window."""

    signs: Floats  # log odds, for each of SIGNS
    speeds: Floats  # log probabilities, for each of SPEEDS, and last for a sound that is no voice
    voices: Floats  # rough embeddings


@cache
def _load() -> Any:
    return open_model(WEIGHTS.read_bytes())


@cache
def thresholds() -> dict[str, float]:
    return dict(json.loads(THRESHOLDS.read_bytes()))


def cut_windows(samples: Pcm, rate: int, starts_s: NDArray[np.float64], levels_db: Floats) -> Floats:
    """A row for each, at `RATE`, and scaled by the level of the voice that it is part of."""
    size = round((FRAMES * HOP + 2 * MARGIN) * rate / RATE)
    windows = np.zeros((len(starts_s), size), np.float32)
    for row, first in zip(
        windows, np.rint((starts_s - MARGIN / RATE) * rate).astype(int).tolist(), strict=True
    ):
        part = samples[max(0, first) : max(0, first + size)]
        row[max(0, -first) :][: len(part)] = part
    windows *= (10 ** (-levels_db / 20) / 32768)[:, None]
    if rate == RATE:
        return windows
    wanted = FRAMES * HOP + 2 * MARGIN
    return np.resize(soxr.resample(windows.ravel(), size, wanted, "LQ"), (len(windows), wanted))


def inputs(windows: Floats) -> dict[str, Floats]:
    """The spectra, and the samples, which show an edge or a flat top more finely."""
    spectra = np.fft.rfft(sliding_window_view(windows, SIZE, axis=1)[:, ::HOP] * _TAPER)
    return {
        "spectra": np.abs(spectra[..., :-1]),
        "samples": np.ascontiguousarray(windows[:, MARGIN:-MARGIN]).reshape(-1, FRAMES, HOP),
    }


def hear(windows: Floats) -> Heard:
    return Heard(*_load().run(None, inputs(windows)))
