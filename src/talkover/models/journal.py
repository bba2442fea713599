"""The cache of replies, one a line, written as each arrives. A run resumes from it."""

import contextlib
import json
import threading
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, TypedDict

from pydantic import TypeAdapter

from talkover.core.errors import InputError
from talkover.models.interface import Reply

FORMAT: Literal[1] = 1
JOURNAL = "requests.jsonl"


class Usage(TypedDict):
    requests: int
    input_tokens: int | None  # None if the server never gave a count
    output_tokens: int | None
    uncounted: int
    model: str | None


@dataclass(frozen=True, kw_only=True)
class _Entry(Reply):
    format: Literal[1]
    key: str
    role: str
    max_tokens: int | None = None
    code: str | None = None  # see ChatModel.code


_ENTRY = TypeAdapter(_Entry)


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._lock = threading.Lock()
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        data = self._path.read_bytes() if self._path.is_file() else b""
        self._torn = bool(data) and not data.endswith(b"\n")
        for line in data.splitlines():
            with contextlib.suppress(ValueError):  # a kill may leave half a line
                entry = _ENTRY.validate_python(json.loads(line))
                self._entries[entry.key].append(entry)
        is_first_half_line = b"\n" not in data and data.startswith(b"{") and not data.endswith(b"}")
        if data and not self._entries and not is_first_half_line:
            raise InputError(
                f"{self._path}: is not talkover's record of requests. Move it, or choose another --out."
            )

    def replies(self, key: str, max_tokens: int | None, code: str | None) -> list[Reply]:
        """The stored replies, except those that other code gave, or that a different `max_tokens` cut off."""
        entries = (entry for entry in self._entries.get(key, []) if entry.code in (None, code))
        return [entry for entry in entries if not entry.cut_off or entry.max_tokens == max_tokens]

    def add(self, key: str, role: str, max_tokens: int | None, code: str | None, reply: Reply) -> None:
        entry = _Entry(format=FORMAT, key=key, role=role, max_tokens=max_tokens, code=code, **asdict(reply))
        with self._lock:
            lead = "\n" if self._torn else ""
            self._torn = True
            with self._path.open("ab") as file:
                file.write(f"{lead}{json.dumps(asdict(entry))}\n".encode())
            self._torn = False
            self._entries[key].append(entry)

    def usage(self) -> dict[str, Usage]:
        """The requests and tokens of each role."""
        by_role = defaultdict(list)
        with self._lock:
            for entry in (entry for entries in self._entries.values() for entry in entries):
                by_role[entry.role].append(entry)
        return {role: _usage(entries) for role, entries in sorted(by_role.items())}


def _usage(entries: list[_Entry]) -> Usage:
    counted = [entry for entry in entries if entry.input_tokens is not None]
    return Usage(
        requests=len(entries),
        input_tokens=sum(entry.input_tokens or 0 for entry in counted) if counted else None,
        output_tokens=sum(entry.output_tokens or 0 for entry in counted) if counted else None,
        uncounted=len(entries) - len(counted),
        model=", ".join(sorted({entry.model for entry in entries if entry.model})) or None,
    )
