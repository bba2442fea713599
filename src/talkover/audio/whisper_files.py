"""Where a Whisper model comes from: a folder or the model hub, converted once if need be."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs
from filelock import FileLock

from talkover.core.errors import InputError
from talkover.core.files import digest, drafted, safe_name
from talkover.core.hub import model_file

_HUB_PREFIX = "openai/whisper-"
_WEIGHTS = "model.safetensors"


def _converted(name: str) -> Path:
    return platformdirs.user_cache_path("talkover") / "whisper" / safe_name(name)


def is_on_disk(model: str) -> bool:
    """Whether it is a folder, or one of OpenAI's that has been converted. This never uses the network."""
    return Path(model).expanduser().is_dir() or _converted(model).is_dir()


def locate(model: str) -> str:
    """The name or the folder to give faster-whisper."""
    folder = Path(model).expanduser()
    if (folder / "model.bin").is_file():
        return str(folder)
    if (weights := folder / _WEIGHTS).is_file():
        stamp = digest([str(weights.resolve()), weights.stat().st_size, weights.stat().st_mtime_ns])
        return _convert_once(f"folder-{stamp}", folder.joinpath)
    if folder.exists() or folder.is_absolute() or model.startswith("."):
        raise InputError(f"{model}: is no folder with a model.bin or a {_WEIGHTS}. Name a Whisper model's.")
    return _convert_once(model, partial(_download, model)) if model.startswith(_HUB_PREFIX) else model


def _download(repository: str, name: str) -> Path:
    fix = "Check the connection and the name, or give a folder that holds the Whisper model."
    return model_file(repository, name, extra="transcribe", needed_for="Transcription", fix=fix)


def _convert_once(name: str, source: Callable[[str], Path]) -> str:
    folder = _converted(name)
    if folder.is_dir():
        return str(folder)
    from talkover.audio.whisper_convert import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.is_dir():  # another process may have held the lock
            with drafted(folder) as draft:
                convert(source, draft)
    return str(folder)
