"""Comparing two sets of recorded calls. They are different calls, so nothing is paired."""

from collections.abc import Iterable

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.core.text import pluralise
from talkover.decisions.comparison import new_comparison
from talkover.decisions.differences import Differences, compare_sides
from talkover.decisions.evidence import ScoredCall, Side, gather
from talkover.suites.faults.part import PART as FAULTS
from talkover.suites.recorded.part import PART as RECORDED
from talkover.suites.recorded.score import RecordedCall


def compare_calls(base: Iterable[RecordedCall], new: Iterable[RecordedCall]) -> Differences:
    """Any two groups of calls that were measured alike. Each call is read once."""
    return compare_sides(_side(base), _side(new), is_paired=False)


def _side(calls: Iterable[RecordedCall]) -> Side:
    scored = (
        ScoredCall(number, call["path"], RECORDED.name, {**call, "faults_checked": True})
        for number, call in enumerate(calls)
    )
    return Side(gather(scored, [RECORDED, FAULTS]))


def compare_analyses(base: tuple[str, Result], new: tuple[str, Result]) -> Result:
    """Each is a name, and the result of `analyze`."""
    (base_name, before), (new_name, after) = base, new
    if before["signature"] != after["signature"]:
        raise InputError(
            f"{base_name} and {new_name} cannot be compared: they were measured with other settings, or by "
            "another version of talkover. Run analyze again on both, with the same flags."
        )
    result = new_comparison(compare_calls(before["calls"], after["calls"]), base, new)
    if shared := {call["path"] for call in before["calls"]} & {call["path"] for call in after["calls"]}:
        result["notes"].append(
            f"Both have {pluralise(len(shared), 'file')} of the same path. Shared calls hide a change."
        )
    return result
