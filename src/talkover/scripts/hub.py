"""A dataset by its folder or URL, or by its id on the Hugging Face hub."""

import re
from os import PathLike
from pathlib import Path

from talkover.core.errors import InputError
from talkover.core.hub import dataset_folder
from talkover.core.storage import as_url, local_input

_HUB_ID = re.compile(r"(?:hf://(?:datasets/)?)?(\w[\w.-]*/\w[\w.-]*)(?:@(\S+))?")


def locate(dataset: str | PathLike[str], revision: str | None = None) -> Path:
    """`owner/name` or `owner/name@revision` is downloaded, unless it is a path that exists or nearly does."""
    path, url = Path(dataset), as_url(dataset)
    if url and not url.startswith("hf:"):
        return local_input(url)
    named = _HUB_ID.fullmatch(url or path.as_posix())
    if not named or path.exists() or (path.parent.is_dir() and not revision and not named[2]):
        if revision:
            raise InputError(f"{path}: --revision is for a hub id such as owner/name, not for a folder.")
        return path
    return dataset_folder(named[1], revision or named[2])
