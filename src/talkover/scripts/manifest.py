"""A dataset's `manifest.json`: the size and hash of each file, as its makers wrote them."""

import hashlib
import math
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ValidationError

from talkover.core.errors import InputError
from talkover.core.files import read_json

NAME = "manifest.json"


class _FileEntry(BaseModel):
    path: str
    size: int | None = None
    sha256: str


class Manifest(BaseModel):
    files: list[_FileEntry] = []
    name: Any = None
    split: Any = None
    revision: Any = None


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """An empty manifest if the folder has none."""
    if not (folder / NAME).is_file():
        return Manifest()
    try:
        return Manifest.model_validate(read_json(folder / NAME))
    except ValidationError:
        raise InputError(
            f"{folder / NAME}: its 'files' must list a path and a sha256 for each. Download it again."
        ) from None


def check_manifest(folder: Path, max_hashed_bytes: float = math.inf) -> list[str]:
    """Raises InputError for a missing or changed file. Gives the files that were checked by size only."""
    paths = []
    for entry in read_manifest(folder).files:
        name = PurePosixPath(entry.path.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or ":" in entry.path or "\0" in entry.path:
            raise InputError(f"{folder / NAME}: lists '{entry.path}', outside its folder. Remove that entry.")
        if not (path := folder / name).is_file():
            raise InputError(
                f"{path}: is missing, though {NAME} lists it. Download the dataset again, whole."
            )
        paths.append((path.stat().st_size, path, entry))
    unhashed = []
    for size, path, entry in sorted(paths, key=lambda found: found[0]):
        max_hashed_bytes -= size
        if entry.size not in (None, size) or (
            max_hashed_bytes >= 0 and file_sha256(path) != entry.sha256.lower()
        ):
            raise InputError(
                f"{path}: has changed since {NAME} was written (its hash differs). Download it again or, "
                f"if you changed it on purpose, remove {NAME}."
            )
        if max_hashed_bytes < 0:
            unhashed.append(entry.path)
    return unhashed
