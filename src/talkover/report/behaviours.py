"""The behaviours that a result tests, each by the one figure that says the most about it."""

from talkover.core.result import Result
from talkover.suites.part import SIX_BEHAVIOURS, Behaviour
from talkover.suites.registry import parts_of


def behaviours(result: Result) -> list[Behaviour]:
    """Those that were run. One that could not be scored has no figure."""
    return [behaviour for part, figures in parts_of(result) for behaviour in part.behaviours(figures)]


def not_tested(result: Result) -> list[str]:
    tested = {behaviour.row.label for behaviour in behaviours(result)}
    if not tested or not all(part.plays_a_caller for part, _ in parts_of(result)):
        return []
    return [name for name in SIX_BEHAVIOURS if name not in tested]
