"""A platform's log of one call, in the same terms for every platform."""

import contextlib
import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict

from talkover.agents.interface import StageName, ToolStatus
from talkover.core.typed import as_type

Json = dict[str, Any]
Speaker = Literal["caller", "agent", "other"]  # the last is whoever a transfer reaches
Ending = Literal["caller", "agent", "transfer", "failed_transfer", "error", "other"]
Timed = StageName | Literal["total"]
# Platforms write null for an empty list.
type Listed[T] = Annotated[list[T], BeforeValidator(lambda items: items or [])]

_MAX_FACT = 80  # letters
_NUMBER = re.compile(r"\+?\d[\d ().-]{5,}\d")


class Record(BaseModel):
    """The part of a platform's JSON that we read."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Utterance(NamedTuple):
    speaker: Speaker
    text: str
    start_s: float
    end_s: float | None = None


class LoggedTool(NamedTuple):
    name: str
    arguments: Json | None
    start_s: float
    end_s: float | None = None  # None where the log has no time for its result
    status: ToolStatus | None = None


class CallLog(NamedTuple):
    """Its times are the platform's, and may lie a little off those of the recording."""

    platform: str
    names: Sequence[str]  # that its recording may go by
    facts: Mapping[str, str]  # to group calls by
    utterances: Sequence[Utterance] = ()
    tools: Sequence[LoggedTool] = ()
    latencies_ms: Mapping[Timed, Sequence[float]] = {}
    ending: Ending | None = None
    duration_s: float | None = None
    rounded_down_s: float = 0.0  # by how much a start may be, at most

    def packed(self) -> bytes:
        """Small enough for an analysis to hold one for each of its calls."""
        return zlib.compress(json.dumps(self).encode(), 1)


def unpacked(log: bytes) -> CallLog:
    return as_type(CallLog, json.loads(zlib.decompress(log)))


def facts_of(started: datetime | None, reason: str | None, **named: str | None) -> dict[str, str]:
    day = (started.astimezone(UTC) if started.tzinfo else started).date().isoformat() if started else None
    facts = {**named, "date": day, "ending": without_numbers(reason or "")}
    return {name: " ".join(fact.split())[:_MAX_FACT] for name, fact in facts.items() if fact}


def without_numbers(name: str) -> str:
    """Such as the phone number in a tool named `transfer_to_+15555550100`."""
    return _NUMBER.sub("#", name)


def arguments_of(given: object) -> Json | None:
    """Platforms give an object, or its JSON."""
    with contextlib.suppress(ValueError, RecursionError):
        given = json.loads(given) if isinstance(given, str) else given
    return given if isinstance(given, dict) else None


def known_ms(latencies: Mapping[Timed, Iterable[float | None]], scale: float = 1) -> dict[Timed, list[float]]:
    """A platform writes 0 or less for a time that it did not take."""
    known = {name: [round(scale * t, 1) for t in own if t and t > 0] for name, own in latencies.items()}
    return {name: own for name, own in known.items() if own}


def file_names(*addresses: str | None) -> list[str]:
    """Of recordings, without their suffixes."""
    names = (re.split(r"[/\\]", address.partition("?")[0])[-1] for address in addresses if address)
    return [name.rpartition(".")[0] or name for name in names]
