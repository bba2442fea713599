"""What makes an agent the same one for resuming and for a leaderboard: all but its credentials."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NotRequired, TypedDict
from urllib.parse import parse_qsl

from talkover.agents.code import name_in_checkout
from talkover.agents.secrets import is_credential, split_address
from talkover.core.files import MB, digest, read_bytes

# Any other option that names a file may name one that the agent writes, such as its log.
_NAMES_AN_INPUT = re.compile(r"(.*_)?(prompt|instruction|config)s?(_file|_path)?", re.I)
# A relative path moves with its checkout, so another one is another agent.
_ABSOLUTE_FOLDER = re.compile(r"(?:^|(?<=^python:))(?:[A-Za-z]:)?[/\\](?:.*[/\\])?")
_MAX_FILE_BYTES = 500 * MB  # a detector's weights


class Fingerprints(TypedDict):
    fingerprint: str  # a run resumes only with the same one
    files: NotRequired[dict[str, str]]  # a hash of each of the user's own
    fingerprint_anywhere: NotRequired[str]  # without absolute folders, so that a checkout may move


def fingerprints(
    target: str,
    options: Mapping[str, object],
    around: Callable[[list[object]], list[object]],
    files: Collection[Path],
) -> Fingerprints:
    """`around` adds whatever else counts, such as the agent's kind. `files` are those that it is made of."""

    def hashed(target: str, options: Mapping[str, object]) -> str:
        def identity(value: str) -> object:
            if not (url := split_address(value)):
                return value
            query = [
                pair for pair in parse_qsl(url.query, keep_blank_values=True) if not is_credential(*pair)
            ]
            return [url.scheme, url.netloc.rpartition("@")[2], url.path, query]

        kept = {
            name: identity(str(value))
            for name, value in options.items()
            if not is_credential(name, str(value))
        }
        return digest(around([identity(target), kept]))

    found: Fingerprints = {"fingerprint": hashed(target, options)}
    if files:
        inputs = _input_files(options)
        found["files"] = file_hashes({*files, *inputs.values()})
        moved = {**options, **{name: _ABSOLUTE_FOLDER.sub("", str(options[name])) for name in inputs}}
        found["fingerprint_anywhere"] = hashed(_ABSOLUTE_FOLDER.sub("", target), moved)
    return found


def _input_files(options: Mapping[str, object]) -> dict[str, Path]:
    return {
        name: Path(str(value)).absolute()
        for name, value in options.items()
        if _NAMES_AN_INPUT.fullmatch(name) and os.path.isfile(str(value))  # noqa: PTH113, as it may be long
    }


def file_hashes(files: Collection[Path]) -> dict[str, str]:
    """Line ends do not count, since Git changes them from one machine to the next."""
    by_name = defaultdict(list)
    for file in files:
        content = read_bytes(file, _MAX_FILE_BYTES).replace(b"\r\n", b"\n")
        by_name[name_in_checkout(file)].append(hashlib.sha256(content).hexdigest())
    return {name: digest(sorted(hashes)) for name, hashes in sorted(by_name.items())}
