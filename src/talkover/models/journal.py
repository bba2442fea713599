"""Every reply that was paid for, one a line, written as it arrives. It is the cache, and what resumes."""

import contextlib
import json
import threading
from collections import defaultdict
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from talkover.models.interface import Reply

FORMAT = 1
NAME = "requests.jsonl"


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._lock = threading.Lock()
        self._entries: dict[str, list[dict[str, Any]]] = defaultdict(list)
        data = self._path.read_bytes() if self._path.is_file() else b""
        self._torn = bool(data) and not data.endswith(b"\n")
        for line in data.splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):  # a kill may leave half a line
                entry = json.loads(line)
                if entry["format"] == FORMAT and entry["role"] and isinstance(_reply(entry).text, str):
                    self._entries[entry["key"]].append(entry)

    def replies(self, key: str, max_tokens: int | None) -> list[Reply]:
        """Without those that another limit of tokens cut off, which deserve another try."""
        entries = self._entries.get(key, [])
        return [_reply(e) for e in entries if not e["cut_off"] or e.get("max_tokens") == max_tokens]

    def add(self, key: str, role: str, max_tokens: int | None, reply: Reply) -> None:
        entry = {"format": FORMAT, "key": key, "role": role, "max_tokens": max_tokens, **asdict(reply)}
        with self._lock:
            lead, self._torn = "\n" * self._torn, True
            with self._path.open("ab") as file:
                file.write(f"{lead}{json.dumps(entry)}\n".encode())
            self._torn = False
            self._entries[key].append(entry)

    def usage(self) -> dict[str, dict[str, Any]]:
        """By role. The tokens are None where the server never gave any."""
        by_role = defaultdict(list)
        with self._lock:
            for entry in (entry for entries in self._entries.values() for entry in entries):
                by_role[entry["role"]].append(entry)
        return {role: _usage(entries) for role, entries in sorted(by_role.items())}


def _reply(entry: dict[str, Any]) -> Reply:
    return Reply(**{field.name: entry[field.name] for field in fields(Reply)})


def _usage(entries: list[dict[str, Any]]) -> dict[str, Any]:
    counted = [entry for entry in entries if entry["input_tokens"] is not None]
    tokens = {
        name: sum(entry[name] or 0 for entry in counted) if counted else None
        for name in ("input_tokens", "output_tokens")
    }
    models = ", ".join(sorted({entry["model"] for entry in entries if entry["model"]})) or None
    return {"requests": len(entries), **tokens, "uncounted": len(entries) - len(counted), "model": models}
