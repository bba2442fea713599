"""The gate: a result held against limits, and against a baseline."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from talkover.core.result import Result, ResultKey, is_complete, new_result
from talkover.decisions.comparison import COMPARISON, WORSE
from talkover.decisions.limits import BROKEN, UNSCORED, CheckedLimit, Limit, check_limit, find_limited


class Check(TypedDict):
    passed: bool
    broken: bool  # a limit is, or a gated figure is worse. A check that is neither is incomplete
    limits: list[CheckedLimit]
    regressions: list[str]


CHECK = ResultKey[Check]("check")


def check_result(measured: Result, limits: Sequence[Limit], compared: Result | None) -> Result:
    """`compared` is the comparison of `measured` with a baseline, which the verdict is added to."""
    result = compared or new_result(measured["signature"]) | {
        "failed": measured["failed"],
        "incomplete": list(measured["incomplete"]),
    }
    checked = [check_limit(measured, limit) for limit in limits]
    figures = comparison["figures"] if (comparison := COMPARISON.get(result)) else {}
    regressions = [name for name, figure in figures.items() if figure["gated"] and figure["verdict"] == WORSE]
    result["incomplete"] += [
        f"Too little was scored to check {c['limit']}." for c in checked if c["status"] == UNSCORED
    ]
    limited = [find_limited(measured, limit) for limit in limits]
    result["notes"] += dict.fromkeys(note for f in limited for note in f.part.limit_notes(f.figures, f.path))
    if not limits and not compared:
        result["notes"].append(
            "With no --require and no --baseline, this checks only that the run is complete."
        )
    broken = bool(regressions) or any(c["status"] == BROKEN for c in checked)
    passed = not broken and is_complete(result)
    return CHECK.set(
        result, {"passed": passed, "broken": broken, "limits": checked, "regressions": regressions}
    )
