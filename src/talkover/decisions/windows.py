"""Comparing two results of `score listening`, which have windows and no calls."""

from talkover.core.result import Result
from talkover.decisions.comparison import new_comparison
from talkover.decisions.differences import compare_sides
from talkover.decisions.evidence import ScoredCall, Side, gather
from talkover.suites.listening import SUITE


def compare_windows(base: tuple[str, Result], new: tuple[str, Result]) -> Result:
    """Each is a name and its result. Windows pair by their ids."""
    return new_comparison(compare_sides(_side(base[1]), _side(new[1])), base, new)


def _side(result: Result) -> Side:
    windows = figures["windows"] if (figures := SUITE.figures(result)) else []
    scored = (ScoredCall(w["id"], w["id"], SUITE.name, {"metrics": w["agent"]}) for w in windows)
    return Side(gather(scored, [SUITE]))
