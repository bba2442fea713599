"""What every kind of report says of a result: its behaviours, its figures and their cautions."""

from collections import defaultdict
from collections.abc import Sequence

from talkover.core.result import Result
from talkover.core.rows import Notice, Section, Table
from talkover.core.text import some_of
from talkover.suites.load import PART as LOAD
from talkover.suites.part import SIX_BEHAVIOURS, Behaviour
from talkover.suites.registry import parts_of

_MAX_LISTED = 10


def behaviours(result: Result) -> list[Behaviour]:
    """Those that were run. One that could not be scored has no figure."""
    return [behaviour for part, figures in parts_of(result) for behaviour in part.behaviours(figures)]


def basis(result: Result) -> list[str]:
    return [line for part, figures in parts_of(result) for line in part.basis(figures)]


def not_tested(result: Result) -> str:
    """A sentence that names the other behaviours, with the command for them. Empty if there are none."""
    tested = {behaviour.stands_for or behaviour.row.label for behaviour in behaviours(result)}
    missing = [name.lower() for name in SIX_BEHAVIOURS if name not in tested]
    if not (tested and missing and all(part.plays_a_caller for part, _ in parts_of(result))):
        return ""
    return f"Not tested here: {'; '.join(missing)}. To test all six: talkover run --agent … --suite all"


def sections(result: Result) -> list[Section]:
    return [section for part, figures in parts_of(result) for section in part.sections(figures)]


def cautions(result: Result, notes: Sequence[str] = ()) -> list[Notice]:
    found = (
        Notice("Incomplete", result["incomplete"], "serious"),
        Notice(f"Failed, and not scored: {len(result['failed'])}", _failures(result), "serious"),
        Notice("Notes", [*result["notes"], *notes]),
    )
    return [caution for caution in found if caution.lines]


def _failures(result: Result) -> list[str]:
    by_reason = defaultdict(list)
    for failure in result["failed"]:
        by_reason[failure["reason"]].append(str(failure["id"]))
    lines = [f"{some_of(ids, _MAX_LISTED)}: {reason}" for reason, ids in by_reason.items()]
    return lines if len(lines) <= _MAX_LISTED else [*lines[:_MAX_LISTED], "result.json lists the rest."]


def load_tables(result: Result) -> list[Table]:
    """The one table that is a run's headline."""
    return list(LOAD.tables(result["load"])) if "load" in result else []
