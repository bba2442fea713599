"""The comparison of two results, whatever they measured."""

from collections.abc import Sequence

from talkover.core.result import Result, new_result
from talkover.decisions.differences import RISK, compare_sides
from talkover.decisions.evidence import Side, gather
from talkover.suites.scored import ScoredCall


def compare_results(
    sides: Sequence[Side],
    results: tuple[Result, Result],
    names: tuple[str, str],
    *,
    is_paired: bool = True,
    risk: float = RISK,
) -> Result:
    """Each pair has the base first. The comparison takes over the failures of both."""
    differences = compare_sides(*sides, is_paired=is_paired, risk=risk)
    result = new_result(results[1]["signature"])
    for name, own in zip(names, results, strict=True):
        result["incomplete"] += [f"{name}: {cause}" for cause in own["incomplete"]]
        result["failed"] += [failure | {"run": name} for failure in own["failed"]]
    if not differences["figures"] and not result["incomplete"]:
        result["incomplete"].append("No figure was scored on both sides, so nothing could be compared.")
    result["comparison"] = {"base": names[0], "new": names[1], **differences}
    return result


def compare_windows(base: Result, new: Result, names: tuple[str, str]) -> Result:
    """Two results of `score listening`, whose windows pair by their ids."""

    def side(result: Result) -> Side:
        windows = result["listening"]["windows"]
        calls = (
            ScoredCall(w["id"], "listening", key=w["id"], stored={"metrics": w["agent"]}) for w in windows
        )
        return Side(gather(calls))

    return compare_results([side(base), side(new)], (base, new), names)
