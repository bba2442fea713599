"""A private set's checksums in `sha256sum`'s format: they prove later that it has not changed."""

import re
from pathlib import Path, PurePosixPath

from talkover.core.errors import InputError
from talkover.core.files import MB, read_text
from talkover.scripts.manifest import file_sha256
from talkover.scripts.sets.folder import files_in

NAME = "PRIVATE_SET_SHA256.txt"
_LINE = re.compile(r"(\\?)([0-9a-fA-F]{64})[ \t]+\*?(.+)")
_NOT_DATA = (".md", ".txt")  # a card or a licence may be added, and edited, later


def _data_files(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in files_in(folder).items() if not name.lower().endswith(_NOT_DATA)}


def listing(folder: Path) -> bytes:
    return "".join(f"{file_sha256(path)}  {name}\n" for name, path in _data_files(folder).items()).encode()


def read_checksums(path: Path) -> dict[str, str]:
    sums: dict[str, str] = {}
    for number, line in enumerate(read_text(path, 50 * MB).split("\n"), 1):
        if not (line := line.strip()) or line[0] == "#":
            continue
        if not (parts := _LINE.fullmatch(line)):
            raise InputError(f"{path}:{number}: is no checksum. Write 64 hex digits, two spaces and a path.")
        # sha256sum marks a line whose backslashes are doubled, as in a path from Windows.
        name = PurePosixPath(parts[3].replace("\\\\" if parts[1] else "\\", "/"))
        if name.is_absolute() or ".." in name.parts or re.match(r"\w:", parts[3]):
            raise InputError(f"{path}:{number}: names a file outside the set. Give its path within the set.")
        if sums.setdefault(str(name), parts[2].lower()) != parts[2].lower():
            raise InputError(f"{path}:{number}: gives {name} a second checksum. Keep one.")
    if not sums:
        raise InputError(f"{path}: lists no files. Check that it is the right one.")
    return sums


def differences(folder: Path, sums: dict[str, str]) -> list[str]:
    """An added file counts as a difference, since another parquet file or script would change the set."""
    found = []
    for name, sha256 in sums.items():
        if not (folder / name).is_file():
            found.append(f"{name}: is missing.")
        elif file_sha256(folder / name) != sha256:
            found.append(f"{name}: has changed.")
    return found + [f"{name}: is not in the checksums." for name in _data_files(folder) if name not in sums]
