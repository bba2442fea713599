"""API keys, from the environment or else from `.env` in the working folder."""

import contextlib
import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values

from talkover.agents.secrets import Scrubber
from talkover.core.errors import InputError
from talkover.core.files import MB, read_text

Keys = Mapping[str, str]

_KEY_FILE = Path(".env")


def read_key_file(path: Path) -> dict[str, str]:
    saved = dotenv_values(stream=io.StringIO(read_text(path, MB)))
    return {name: (key or "").strip() for name, key in saved.items()}


def read_keys(names: Iterable[str]) -> dict[str, str]:
    """Those of `names` that are set and not empty. The process's environment is left as it is."""
    found = {name: os.environ.get(name, "").strip() for name in names}
    if not all(found.values()) and _KEY_FILE.is_file():
        saved = read_key_file(_KEY_FILE)
        found = {name: key or saved.get(name, "") for name, key in found.items()}
    for name, key in found.items():
        if not (key.isprintable() if name.endswith("_PASSWORD") else re.fullmatch(r"[!-~]*", key)):
            raise InputError(f"{name} holds a space or a character that no key has. Copy the key again.")
    return {name: key for name, key in found.items() if key}


class EnvironmentScrubber(Scrubber):
    """Also hides the keys in the environment and in `.env`, which the user's own code may repeat."""

    def __init__(self, target: str, options: Mapping[str, object], keys: Iterable[str] = ()) -> None:
        super().__init__(target, options, keys)
        with contextlib.suppress(InputError):  # `read_keys` says so, if a key is needed from it
            if _KEY_FILE.is_file():
                self.add_environment(read_key_file(_KEY_FILE))
        self._read_environment()

    def _read_environment(self) -> None:
        variables = dict(os.environ)
        self.add_environment(variables)
        self._variables = len(variables)

    def hide_keys(self, text: str) -> str:
        if len(os.environ) != self._variables:  # that code has loaded a key file of its own
            self._read_environment()
        return super().hide_keys(text)
