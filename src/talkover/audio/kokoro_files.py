"""Kokoro's voice names, and where its files come from: the package, a folder, or the model hub."""

import os
import re
from pathlib import Path

from talkover.core.errors import InputError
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

_PACKAGED = Path(__file__).parent / "data"


def kokoro_name(voice: str) -> str | None:
    """Kokoro's name for one of our voices or its own: an accent, a sex (f, m), `_`, and a name."""
    return (
        voice if re.fullmatch(rf"[{''.join(ACCENTS)}][fm]_[a-z]{{1,30}}", voice) else CALLER_VOICES.get(voice)
    )


def voice_language(voice: str) -> str | None:
    return ACCENTS[name[0]][0] if (name := kokoro_name(voice)) else None


def find(name: str) -> Path | None:
    """A file of the model's repository, if it is on this machine. This never uses the network."""
    if (_PACKAGED / name).is_file():
        return _PACKAGED / name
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
