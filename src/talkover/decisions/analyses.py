"""Comparing two sets of recorded calls. They are different calls, so nothing is paired."""

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.core.text import pluralise
from talkover.decisions.comparison import compare_results
from talkover.decisions.differences import UNCLEAR
from talkover.decisions.evidence import Side, gather
from talkover.decisions.measures import NamedMetric
from talkover.suites.recorded.doubts import doubts
from talkover.suites.recorded.metrics import BACKCHANNEL
from talkover.suites.recorded.part import PART as RECORDED
from talkover.suites.recorded.summary import scored_recording

MIN_CALLS = 3  # on each side. With fewer, no figure could be found to differ


def _side(result: Result) -> Side:
    """Without the figures that the analysis withholds."""
    evidence = gather(map(scored_recording, result["calls"]))
    return Side({measure: own for measure, own in evidence.items() if measure.figure(result)})


def compare_analyses(before: Result, after: Result, names: tuple[str, str]) -> Result:
    if before["signature"] != after["signature"]:
        raise InputError(
            f"{names[0]} and {names[1]} cannot be compared: they were measured with other settings, or by "
            "another version of talkover. Run analyze again on both, with the same flags."
        )
    result = compare_results([_side(before), _side(after)], (before, after), names, is_paired=False)
    stops = result["comparison"]["figures"].get(NamedMetric(RECORDED, BACKCHANNEL[0]).name)
    if stops and stops["verdict"] != UNCLEAR and not after["recorded"]["told_by"]["words"]:
        stops["verdict"] = "higher" if stops["difference"] > 0 else "lower"  # the sound may have been "wait"
    named = list(zip(names, (before, after), strict=True))
    result["incomplete"] += [
        f"{name} has {pluralise(count, 'call')}, and a comparison needs {MIN_CALLS} on each side."
        for name, own in named
        if (count := len(own["calls"])) < MIN_CALLS
    ]
    result["notes"] += [f"{name}: {note}" for name, own in named for note in doubts(own)]
    if after["recorded"].get("mono"):
        result["notes"].append("A mono mix shows no stop and no talk-over, and few of the faults.")
    if shared := {call["path"] for call in before["calls"]} & {call["path"] for call in after["calls"]}:
        result["notes"].append(
            f"Both have {pluralise(len(shared), 'file')} of the same path. Shared calls hide a change."
        )
    return result
