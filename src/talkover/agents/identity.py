"""What makes an agent the same one for resuming and for a leaderboard: all but its credentials."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NotRequired
from urllib.parse import parse_qsl

from typing_extensions import TypedDict

from talkover.agents.code import name_in_checkout
from talkover.agents.secrets import HIDDEN, is_credential, split_address
from talkover.core.files import MB, digest, read_bytes

# The first release left out every header, and every name that held one of these anywhere.
_LEFT_OUT_AT_FIRST = re.compile(
    r"^header\.|key|token|secret|auth|pass|sig|cred|jwt|session|cookie|\bpin\b", re.I
)
# Any other option that names a file may name one that the agent writes, such as its log.
_NAMES_AN_INPUT = re.compile(r"(.*_)?(prompt|instruction|config)s?(_file|_path)?", re.I)
# A relative path moves with its checkout, so another one is another agent.
_ABSOLUTE_FOLDER = re.compile(r"(?:^|(?<=^python:))(?:[A-Za-z]:)?[/\\](?:.*[/\\])?")
_MAX_FILE_BYTES = 500 * MB  # a detector's weights


class Fingerprints(TypedDict):
    fingerprint: str  # a run resumes only with the same one
    fingerprint_v1: str  # what the first release would have stored, so that its runs resume
    files: NotRequired[dict[str, str]]  # a hash of each of the user's own
    fingerprint_anywhere: NotRequired[str]  # without absolute folders, so that a checkout may move


def fingerprints(
    target: str,
    options: Mapping[str, object],
    around: Callable[[list[object]], list[object]],
    files: Collection[Path],
) -> Fingerprints:
    """`around` adds whatever else counts, such as the agent's kind. `files` are those that it is made of."""

    def hashed(target: str, options: Mapping[str, object], left_out: Callable[[str, str], object]) -> str:
        def identity(value: str) -> object:
            if not (url := split_address(value)):
                return value
            query = [pair for pair in parse_qsl(url.query, keep_blank_values=True) if not left_out(*pair)]
            return [url.scheme, url.netloc.rpartition("@")[2], url.path, query]

        kept = {
            name: identity(str(value)) for name, value in options.items() if not left_out(name, str(value))
        }
        return digest(around([identity(target), kept]))

    found: Fingerprints = {
        "fingerprint": hashed(target, options, is_credential),
        "fingerprint_v1": hashed(target, options, lambda name, _: _LEFT_OUT_AT_FIRST.search(name)),
    }
    if files:
        inputs = _input_files(options)
        found["files"] = file_hashes({*files, *inputs.values()})
        moved = {**options, **{name: _ABSOLUTE_FOLDER.sub("", str(options[name])) for name in inputs}}
        found["fingerprint_anywhere"] = hashed(_ABSOLUTE_FOLDER.sub("", target), moved, is_credential)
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


def unrecorded_notes(stored: Mapping[str, object]) -> list[str]:
    """A warning if the first release stored this description, and left out options that are no secrets."""
    options = stored.get("options")
    if "fingerprint_v1" in stored or not isinstance(options, dict):
        return []
    names = [name for name in options if _LEFT_OUT_AT_FIRST.search(name) and not is_credential(name, HIDDEN)]
    if not names:
        return []
    return [
        f"An earlier talkover made this run and did not record the value of {', '.join(names)}, so a change "
        "cannot be noticed. To test another value, use a new output folder."
    ]
