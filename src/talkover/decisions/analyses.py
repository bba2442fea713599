"""Comparing two sets of recorded calls. They are different calls, so nothing is paired."""

from collections.abc import Iterable

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.core.text import pluralise
from talkover.decisions.comparison import new_comparison
from talkover.decisions.differences import UNCLEAR, compare_sides
from talkover.decisions.evidence import ScoredCall, Side, gather
from talkover.decisions.measures import Measure
from talkover.suites.faults.part import PART as FAULTS
from talkover.suites.recorded.doubts import is_doubt
from talkover.suites.recorded.metrics import BACKCHANNEL, shows_faults
from talkover.suites.recorded.part import PART as RECORDED
from talkover.suites.recorded.score import RecordedCall

MIN_CALLS = 3  # on each side. With fewer, no figure could be found to differ


def side_of_calls(calls: Iterable[RecordedCall]) -> Side:
    scored = (
        ScoredCall(number, call["path"], RECORDED.name, {**call, "faults_checked": shows_faults(call)})
        for number, call in enumerate(calls)
    )
    return Side(gather(scored, [RECORDED, FAULTS]))


def _side(result: Result) -> Side:
    """Without the figures that the analysis withholds, such as who hung up."""
    evidence = side_of_calls(result["calls"]).evidence
    return Side({measure: own for measure, own in evidence.items() if measure.figure(result)})


def compare_analyses(base: tuple[str, Result], new: tuple[str, Result]) -> Result:
    """Each is a name, and the result of `analyze`."""
    (base_name, before), (new_name, after) = base, new
    if before["signature"] != after["signature"]:
        raise InputError(
            f"{base_name} and {new_name} cannot be compared: they were measured with other settings, or by "
            "another version of talkover. Run analyze again on both, with the same flags."
        )
    differences = compare_sides(_side(before), _side(after), is_paired=False)
    stops = differences["figures"].get(Measure(RECORDED, BACKCHANNEL[0]).name)
    if stops and stops["verdict"] != UNCLEAR and not after["recorded"]["told_by"]["words"]:
        stops["verdict"] = "higher" if stops["difference"] > 0 else "lower"  # the sound may have been "wait"
    result = new_comparison(differences, base, new)
    result["incomplete"] += [
        f"{name} has {pluralise(count, 'call')}, and a comparison needs {MIN_CALLS} on each side."
        for name, own in (base, new)
        if (count := len(own["calls"])) < MIN_CALLS
    ]
    result["notes"] += [
        f"{name}: {note}" for name, own in (base, new) for note in own["notes"] if is_doubt(note)
    ]
    if after["recorded"].get("mono"):
        result["notes"].append("A mono mix shows no stop, no talk-over, and no fault but dead air.")
    if shared := {call["path"] for call in before["calls"]} & {call["path"] for call in after["calls"]}:
        result["notes"].append(
            f"Both have {pluralise(len(shared), 'file')} of the same path. Shared calls hide a change."
        )
    return result
