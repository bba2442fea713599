"""Smart Turn v3's weights, and its verdict on the last 8 s of a turn."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.audio.pcm import Floats
from talkover.audio.runtime import open_model
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes
from talkover.core.hub import model_file

REPOSITORY = "pipecat-ai/smart-turn-v3"
RATE = 16_000
WINDOW = 8 * RATE
_FFT, _HOP, _BANDS = 400, 160, 80


class Release(NamedTuple):
    sha256: str
    threshold: float
    interruption_threshold: float


# Each release has its own scale. docs/cekura.md says where these thresholds come from.
RELEASES = {
    "v3.1-gpu": Release("a32f7445d5076029472b6c9f7a71005df576ea19d5f929021200f535b962af84", 0.0082, 0.0155),
    "v3.2-cpu": Release("2bb026316b14a660486a75b1733cd3fbab8c2fd0314dc9af7be49f8cca967e4f", 0.95, 0.02),
}


class Model:
    def __init__(self, path: Path) -> None:
        weights = read_bytes(path, 500 * MB)
        sha256 = hashlib.sha256(weights).hexdigest()
        version = next((name for name, known in RELEASES.items() if known.sha256 == sha256), None)
        self.name = f"smart-turn-{version}" if version else path.stem
        self.release = RELEASES[version] if version else Release(sha256, 0.5, 0.5)  # the makers' threshold
        try:
            self._session = open_model(weights)
            self.completeness(np.zeros(1, np.float32))
        except Exception as error:  # onnxruntime's errors share no base
            raise InputError(
                f"{path}: is damaged, or no Smart Turn v3 model ({type(error).__name__}). "
                f"Take an .onnx file from {REPOSITORY}."
            ) from None

    def completeness(self, signal: Floats) -> float:
        """The probability that the turn which this 16 kHz signal ends with is over."""
        features = log_mel(np.pad(signal[-WINDOW:], (max(0, WINDOW - len(signal)), 0)))
        return float(self._session.run(None, {"input_features": features[None]})[0].item())


def own_files(target: str) -> list[Path]:
    """Nothing for a release, whose weights stay the same."""
    return [] if re.fullmatch(r"v\d+\.\d+(-\w+)?", target) else [Path(target).expanduser().absolute()]


@cache
def load(target: str) -> Model:
    """`target` is a release such as `v3.2-cpu`, or the path of a file."""
    if own_files(target):
        if not Path(target).expanduser().is_file():
            raise InputError(
                f"'{target}' is no file. Name an .onnx file, or a release: {', '.join(RELEASES)}."
            )
        return Model(Path(target).expanduser())
    path = in_pipecat(target) or _download(f"smart-turn-{target}.onnx")
    model = Model(path)
    if target in RELEASES and model.release != RELEASES[target]:
        raise InputError(
            f"{path}: is not the {target} that our thresholds are for (its hash differs). "
            "To use it all the same, give its path: --agent smart-turn:PATH -o threshold=…"
        )
    return model


def in_pipecat(version: str) -> Path | None:
    """The model's file in an installed Pipecat, which ships one release. Pipecat is not imported."""
    package = find_spec("pipecat")
    folders = (package and package.submodule_search_locations) or []
    paths = (Path(folder, "audio/turn/smart_turn/data", f"smart-turn-{version}.onnx") for folder in folders)
    return next((path for path in paths if path.is_file()), None)


def _download(name: str) -> Path:
    fix = "Check the release and the connection, or name a copy of the file: --agent smart-turn:PATH"
    return model_file(REPOSITORY, name, extra="smart-turn", needed_for="Downloading Smart Turn", fix=fix)


def log_mel(signal: Floats) -> Floats:
    """Whisper's features, 80 bands by 10 ms frames, of a signal brought to zero mean and unit variance."""
    standard = (signal - signal.mean()) / np.sqrt(signal.var() + 1e-7)
    padded = np.pad(standard.astype(np.float64), _FFT // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1])) ** 2
    bands = np.log10(np.maximum(_mel_filters() @ power.T, 1e-10))
    features: Floats = (np.maximum(bands, bands.max() - 8) / 4 + 1).astype(np.float32)
    return features


@cache
def _mel_filters() -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, linear up to 1 kHz (15 mel) and then logarithmic."""
    per_mel = 6.4 ** (1 / 27)
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / np.log(per_mel), _BANDS + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * per_mel ** (mels - 15))
    hz = np.fft.rfftfreq(_FFT, 1 / RATE)
    triples = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.array([np.interp(hz, triple, [0, 2 / (triple[2] - triple[0]), 0]) for triple in triples])
