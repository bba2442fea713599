"""Reading text however it was saved, and writing files so that a kill leaves none half done."""

import hashlib
import json
import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from talkover.core.errors import InputError

MB = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # what editors and spreadsheets save in


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if (too_big := path.stat().st_size > max_bytes) else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if too_big or len(data) > max_bytes:
        raise InputError(f"{path}: over the limit of {max_bytes // MB} MB. Check that it is the right file.")
    return data


def read_text(path: Path, max_bytes: int) -> str:
    """UTF-8, UTF-16 or UTF-32 with a byte order mark, or Windows-1252, with any line ends."""
    from charset_normalizer import from_bytes

    data = read_bytes(path, max_bytes)
    match = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        # How the text looks must not count: by that, the UTF-8 of "It is €5" is taken for Windows-1252.
        threshold=math.inf,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: is not a text file. Save it as UTF-8.")
    if match.encoding == "cp1252" and not data.decode(errors="ignore").isascii():
        raise InputError(
            f"{path}: seems to mix UTF-8 with another encoding. "
            "Save it as UTF-8, and retype any character that looks wrong."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def pasting_fix(text: str) -> str | None:
    """For text that does not parse: the fix for what copying from a web page or a chat leaves in it."""
    if not text.strip():
        return "The file is empty."
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines round it."
    if found := re.search(r"(?m)(^ *|[:=,-] ?)\xa0", text):
        line = text.count("\n", 0, found.end()) + 1
        return f"Line {line} has a no-break space. Type an ordinary one in its place."
    return None


def parse_json(text: str, path: Path) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen:
                raise InputError(f"{path}: the key '{key}' appears twice in one object. Remove one.")
            seen[key] = value
        return seen

    try:
        return json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: not valid JSON ({error.msg}, column {error.colno}). "
            + (pasting_fix(text) or "Check the commas, quotes and brackets there.")
        ) from None
    except RecursionError, ValueError:
        raise InputError(f"{path}: nested too deeply, or a number is too long. Check the file.") from None


def read_json(path: Path, max_bytes: int = 200 * MB) -> Any:
    return parse_json(read_text(path, max_bytes), path)


def dig(data: Any, *keys: str) -> Any:
    """The value at a path of keys in another program's JSON, or None if any of them is missing."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A temporary path for a file or folder. It is renamed to `path` if the block ends well, or removed."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    with drafted(path) as draft, draft.open("wb") as file:
        file.writelines(chunks)


def write_bytes(path: Path, data: bytes) -> None:
    write_chunks(path, [data])


def json_chunks(value: Any) -> Iterator[str]:
    """JSON, with a line's end. A top-level key may hold a sequence that reads its items only when asked."""
    items = value.items() if isinstance(value, dict) else []
    lazy = {k: v for k, v in items if isinstance(v, Sequence) and not isinstance(v, list | tuple | str)}
    text = json.dumps({k: v for k, v in items if k not in lazy} if lazy else value, indent=1, allow_nan=False)
    yield text.removesuffix("\n}") if lazy else text
    for key, sequence in lazy.items():
        yield f",\n {json.dumps(key)}: ["
        for index, item in enumerate(sequence):
            yield (",\n  " if index else "\n  ") + json.dumps(item, allow_nan=False)
        yield "\n ]"
    yield "\n}\n" if lazy else "\n"


def write_json(path: Path, value: Any) -> None:
    write_chunks(path, map(str.encode, json_chunks(value)))


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def safe_name(text: str) -> str:
    """A file name for any id. Distinct ids get distinct names, also where case is ignored."""
    name = re.sub(r"[^a-z0-9_-]+", "_", text.lower())[:60]
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d|", name)  # devices on Windows
    return name if name == text and not reserved else f"{name}-{digest(text)[:8]}"
