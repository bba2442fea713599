"""API keys, from the environment or else from `.env` in the working folder."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values

from talkover.core.errors import InputError
from talkover.core.files import MB, read_text

Keys = Mapping[str, str]


def read_key_file(path: Path) -> dict[str, str]:
    saved = dotenv_values(stream=io.StringIO(read_text(path, MB)))
    return {name: (key or "").strip() for name, key in saved.items()}


def read_keys(names: Iterable[str]) -> dict[str, str]:
    """Those of `names` that are set and not empty. The process's environment is left as it is."""
    found = {name: os.environ.get(name, "").strip() for name in names}
    if not all(found.values()) and (path := Path(".env")).is_file():
        saved = read_key_file(path)
        found = {name: key or saved.get(name, "") for name, key in found.items()}
    for name, key in found.items():
        if not (key.isprintable() if name.endswith("_PASSWORD") else re.fullmatch(r"[!-~]*", key)):
            raise InputError(f"{name} holds a space or a character that no key has. Copy the key again.")
    return {name: key for name, key in found.items() if key}
