"""What a reader must know before trusting a result's figures."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from talkover.core.result import Result

_MAX_LISTED = 10


class Caution(NamedTuple):
    title: str
    lines: list[str]
    serious: bool


def cautions(result: Result, notes: Sequence[str] = ()) -> list[Caution]:
    found = (
        Caution("Incomplete", result["incomplete"], serious=True),
        Caution(f"Failed, and not scored: {len(result['failed'])}", _failures(result), serious=True),
        Caution("Notes", [*result["notes"], *notes], serious=False),
    )
    return [caution for caution in found if caution.lines]


def _failures(result: Result) -> list[str]:
    by_reason = defaultdict(list)
    for failure in result["failed"]:
        by_reason[failure["reason"]].append(str(failure["id"]))
    lines = [f"{_some(ids)}: {reason}" for reason, ids in by_reason.items()]
    return lines if len(lines) <= _MAX_LISTED else [*lines[:_MAX_LISTED], "result.json lists the rest."]


def _some(ids: Sequence[str]) -> str:
    more = len(ids) - _MAX_LISTED
    return ", ".join(ids[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
