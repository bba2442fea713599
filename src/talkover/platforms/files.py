"""The logs in a file of any platform's: one call, a list, a page of a list, or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from talkover.core.errors import InputError
from talkover.core.files import MB, read_text
from talkover.core.storage import local_file
from talkover.platforms import elevenlabs, livekit, retell, twilio, vapi
from talkover.platforms.log import CallLog, without_numbers

SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_BYTES = 200 * MB
_READERS = (retell.read, elevenlabs.read, livekit.read, twilio.read, vapi.read)
_LISTS = ("items", "calls", "results", "data", "conversations", "recordings")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


class Unusable(NamedTuple):
    """Its cause never quotes the file, which may hold what was said."""

    kind: Literal["unknown_layout", "unreadable"]
    cause: str


def read_logs(path: Path) -> Iterator[CallLog | Unusable]:
    """One record at a time, so that a long list is never whole in memory, and a cut loses only its end."""
    try:
        with local_file(path) as copy:
            text = read_text(copy, MAX_BYTES)
    except InputError as error:
        yield Unusable("unreadable", str(error).partition(": ")[2].partition(". ")[0])
        return
    decoder, at = json.JSONDecoder(), 0
    while (start := _BETWEEN_RECORDS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            record, at = decoder.raw_decode(text, start)
        except ValueError, RecursionError:
            yield Unusable("unreadable", "is cut off, or is not JSON")
            return
        yield from _logs_in(record)
    if not text.strip():
        yield Unusable("unreadable", "is empty")
    elif text[: len(text) - len(text.lstrip()) + 1].endswith("[") and "]" not in text[at:]:
        yield Unusable("unreadable", "is cut off")


def _logs_in(record: object) -> Iterator[CallLog | Unusable]:
    if not isinstance(record, dict):
        yield Unusable("unknown_layout", "holds no call")
    elif found := _log_of(record):
        yield found
    elif lists := [record[key] for key in _LISTS if isinstance(record.get(key), list)]:
        yield from (log for inner in lists[0] for log in _logs_in(inner))
    else:
        yield Unusable("unknown_layout", "is in no platform's layout")


def _log_of(record: dict[str, object]) -> CallLog | Unusable | None:
    try:
        log = next(filter(None, (read(record) for read in _READERS)), None)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        return Unusable("unknown_layout", f"its {place[:80]} is not as the platform writes it")
    except ValueError, TypeError, KeyError, OverflowError, OSError:
        return Unusable("unknown_layout", "is not as the platform writes it")
    return log and log._replace(
        utterances=sorted(log.utterances, key=lambda said: said.start_s),
        tools=[tool._replace(name=without_numbers(tool.name)) for tool in log.tools],
    )
