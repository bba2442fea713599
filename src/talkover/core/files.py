"""Reading text however it was saved, and writing files so that a kill leaves none half done."""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from talkover.core.errors import InputError

MB = 1_000_000
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    data = read_bytes(path, max_bytes)
    marked = [name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path}: is not a text file. Save it as UTF-8.")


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
            "Check the commas, quotes and brackets there."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: nested too deeply, or a number is too long. Check the file.") from None


def read_json(path: Path, max_bytes: int = 200 * MB) -> Any:
    return parse_json(read_text(path, max_bytes), path)


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
        yield from (
            f"{',' * bool(i)}\n  {json.dumps(item, allow_nan=False)}" for i, item in enumerate(sequence)
        )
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
