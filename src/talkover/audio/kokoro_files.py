"""Kokoro's voice names, and where its files come from: the package, a folder, or the model hub."""

import os
import re
from pathlib import Path

import numpy as np

from talkover.audio.pcm import Floats
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes
from talkover.core.hub import cached_file, model_file

MODEL = "Kokoro-82M-v1.0-ONNX"
REPOSITORY = f"onnx-community/{MODEL}"
MODEL_FILES = ("onnx/model.onnx", "tokenizer.json")
FOLDER_VARIABLE = "TALKOVER_KOKORO_DIR"
CALLER_VOICES = {
    "f-us": "af_heart",
    "m-us": "am_michael",
    "f-gb": "bf_emma",
    "f-es": "ef_dora",
    "m-es": "em_alex",
    "f-fr": "ff_siwis",
    "f-it": "if_sara",
    "m-it": "im_nicola",
    "f-pt": "pf_dora",
    "m-pt": "pm_alex",
}
# By the first letter of Kokoro's name for a voice: its language, and espeak-ng's name for its accent.
ACCENTS = {
    "a": ("en", "en-us"),
    "b": ("en", "en"),
    "e": ("es", "es"),
    "f": ("fr", "fr"),
    "i": ("it", "it"),
    "p": ("pt", "pt-br"),
}

PACKAGED = Path(__file__).parent / "data" / "voices"
STYLE_SHAPE = (510, 1, 256)  # one style for each length of input


def kokoro_name(voice: str) -> str | None:
    """Kokoro's name for one of our voices or its own: an accent, a sex (f, m), `_`, and a name."""
    return (
        voice if re.fullmatch(rf"[{''.join(ACCENTS)}][fm]_[a-z]{{1,30}}", voice) else CALLER_VOICES.get(voice)
    )


def voice_language(voice: str) -> str | None:
    return ACCENTS[name[0]][0] if (name := kokoro_name(voice)) else None


def styles(name: str) -> Floats:
    """A voice, by Kokoro's name for it."""
    if name in CALLER_VOICES.values():  # packed as the steps from each style's bits to the next one's
        with np.load(PACKAGED / f"{name}.npz") as packed:
            data = packed["steps"].T.copy().view("<i4").cumsum(axis=0, dtype="<i4").tobytes()
    elif len(data := read_bytes(path := fetch(f"voices/{name}.bin"), MB)) != 4 * np.prod(STYLE_SHAPE):
        raise InputError(f"{path}: is not a Kokoro voice file. Delete it and download it again.")
    return np.frombuffer(data, "<f4").reshape(STYLE_SHAPE)


def find(name: str) -> Path | None:
    """A file of the model's repository, if it is on this machine. This never uses the network."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder).expanduser() / name
        return path if path.is_file() else None
    return cached_file(REPOSITORY, name)


def fetch(name: str) -> Path:
    """As `find`, but downloads the file if need be."""
    if path := find(name):
        return path
    if folder := os.environ.get(FOLDER_VARIABLE):
        raise InputError(
            f"{FOLDER_VARIABLE} names {folder}, which has no {name}. "
            f"Copy that file there from {REPOSITORY}, or unset the variable to download it."
        )
    fix = f"Check the name and the connection, or set {FOLDER_VARIABLE} to a folder that holds it."
    return model_file(REPOSITORY, name, extra="kokoro", needed_for="Voicing a new line", fix=fix)
