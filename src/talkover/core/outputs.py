"""Writing a page, table or result without replacing a file that talkover did not write.

Our files are known by how they start, so this holds for those of any release, wherever they were moved.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from talkover.core.errors import InputError
from talkover.core.files import json_chunks, write_chunks
from talkover.core.storage import as_url, shown

_HEAD_BYTES = 16_384
# A file is replaced only by one with the same groups, so a table of moments never replaces one of calls.
_OUR_STARTS = re.compile(
    r"(<!doctype html>)\n.*? · talkover</title>"
    r"|(## talkover)"
    r"|(One call), as exchanged by talkover"
    r'|<\?xml [^>]*>\s*<(testsuites) name="talkover'
    r"|\ufeff((?:suite|path|field),\w+),"
    r'|\{\s*"format": ?\d+,\s*"signature": ?"([\w-]*(?::[a-z]+(?=[,|"]))?)',
    re.DOTALL,
)


def write_output(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Makes the folder if need be. Raises InputError if `path` holds anything but an earlier such output.

    GitHub's step summary is added to, since the other commands of the step write there too.
    """
    chunks = iter([content] if isinstance(content, bytes) else content)
    if _is_step_summary(path):
        with path.open("ab") as file:
            file.writelines(chain([b"\n"] if file.tell() else [], chunks))
        return
    head = b""
    while len(head) < _HEAD_BYTES and (chunk := next(chunks, None)) is not None:
        head += chunk
    check_output(path)
    if (old := _head(path)) and _form(old) != _form(head):
        raise _would_be_lost(path, "is another kind of talkover's output")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_chunks(path.resolve(), chain([head], chunks))  # resolved, so that a link stays one


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the file that `--out` asked for, if the system refuses it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another --out.") from None


def page_path(out: Path) -> Path:
    """With ".html" after a name that has no file type, since a browser would show the page's source."""
    has_a_type = out.suffix[1:].isalpha()
    return out if has_a_type or out.is_dir() or as_url(out) else out.with_name(f"{out.name}.html")


def write_result(path: Path, result: Mapping[str, object]) -> None:
    write_output(path, map(str.encode, json_chunks(result)))


def check_output(*paths: Path) -> None:
    """For before long work, or before the first of several files is written."""
    for path in paths:
        refuse_url(path)
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a file. Choose another --out.")
        if blocked := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{path}: cannot be written, since {blocked} is a file. Choose another --out.")
        if _head(path) and not is_ours(path) and not _is_step_summary(path):
            raise _would_be_lost(path, "is not an output of this command")


def refuse_url(path: Path) -> None:
    if as_url(path):
        raise InputError(f"{shown(path)}: this command writes only on this machine. Give --out a local path.")


def is_ours(path: Path) -> bool:
    return _form(_head(path)) is not None


def _is_step_summary(path: Path) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary) and path.resolve() == Path(summary or "").resolve()


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _form(head: bytes) -> tuple[str | None, ...] | None:
    found = _OUR_STARTS.match(head[:_HEAD_BYTES].decode(errors="replace").replace("\r\n", "\n"))
    return found.groups() if found else None


def _would_be_lost(path: Path, cause: str) -> InputError:
    return InputError(f"{path}: {cause}, and would be lost. Move it, or choose another --out.")
