"""Silero VAD 6.3 on onnxruntime: the probability of speech in each 32 ms of 16 kHz audio."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from talkover.audio.pcm import Floats, Pcm
from talkover.audio.runtime import open_model
from talkover.core.errors import InputError

WEIGHTS = Path(__file__).parent / "data" / "silero-vad-6.3.onnx"  # built by tools/build_silero.py
SHA256 = "82f5ecff526523aee4a620b1d4631d32183042db54a60a610e583ce8a6c7b7f4"
RATE = 16_000
CHUNK = 512
CHUNK_S = CHUNK / RATE
SPEECH_ABOVE, SILENCE_BELOW = 0.5, 0.35  # the makers' thresholds; in between, the last decision holds

_CONTEXT = 64
_BLOCK = 128 * CHUNK
_WINDOW, _HOP = 256, 128


@cache
def load() -> Any:
    """The model, loaded once. A live run calls this first, so that no call waits for it."""
    weights = WEIGHTS.read_bytes()
    if hashlib.sha256(weights).hexdigest() != SHA256:
        raise InputError(f"{WEIGHTS}: is damaged. Install talkover again.")
    return open_model(weights)


class Silero:
    """The model's state along one stream."""

    def __init__(self) -> None:
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT, np.float32)

    def feed(self, signal: Floats) -> Floats:
        """One probability a chunk. `signal` holds whole chunks."""
        stream = np.concatenate([self._context, signal])
        self._context = stream[-_CONTEXT:]
        # The model reads the context and the chunk, mirrored at the end, as four overlapping windows.
        count, size = len(signal) // CHUNK, stream.itemsize
        windows = np.empty((count, 4, _WINDOW), np.float32)
        windows[:, :3] = np.ndarray(
            (count, 3, _WINDOW), stream.dtype, stream, 0, (CHUNK * size, _HOP * size, size)
        )
        chunks = signal.reshape(count, CHUNK)
        windows[:, 3, :-_CONTEXT] = chunks[:, _CONTEXT - _WINDOW :]
        windows[:, 3, -_CONTEXT:] = chunks[:, -2 : -2 - _CONTEXT : -1]
        ahead, behind = windows[..., _HOP:], windows[..., _HOP:0:-1].copy()  # folded, which halves the STFT
        feed = {"sums": ahead + behind, "differences": ahead - behind, "h": self._h, "c": self._c}
        probabilities, self._h, self._c = load().run(None, feed)
        return np.asarray(probabilities, np.float32)


def probabilities(signal: Floats | Pcm, gain: float = 1.0) -> Floats:
    """One probability for each chunk of a 16 kHz signal, which `gain` brings to a full scale of 1.

    The last chunk is filled up with silence.
    """
    model, found = Silero(), [np.zeros(0, np.float32)]
    for start in range(0, len(signal), _BLOCK):
        block = np.multiply(signal[start : start + _BLOCK], np.float32(gain), dtype=np.float32)
        found.append(model.feed(np.pad(block, (0, -len(block) % CHUNK)) if len(block) % CHUNK else block))
    return np.concatenate(found)
