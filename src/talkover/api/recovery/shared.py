"""What the recovery commands have in common."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from talkover.core.errors import InputError
from talkover.core.storage import PathName, as_url, shown
from talkover.models.registry import ChatModel, ModelName, resolve_model
from talkover.runs.folder import RunFolder

Options = Mapping[str, Any] | None

SAMPLING = {"temperature": 1.0, "top_p": 0.9, "max_tokens": 4096}  # as published


def local_folder(name: PathName) -> Path:
    """The journal of requests is added to line by line, which an object store cannot do."""
    if as_url(name):
        raise InputError(
            f"{shown(name)}: recovery needs a folder on this machine. Use one, and copy it afterwards."
        )
    return Path(name)


def resolve_judge(judge: ModelName | None, options: Options) -> ChatModel | None:
    if judge is None and options:
        raise InputError("--judge-option needs a judge. Add one, such as --judge openai:gpt-5.4-mini.")
    return None if judge is None else resolve_model(judge, options or {})


def in_run(path: Path, name: str) -> Path:
    return path / name if RunFolder(path).exists else path
