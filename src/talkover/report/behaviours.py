"""The behaviours that a result tests, each by the one figure that says the most about it."""

from talkover.core.result import Result
from talkover.suites.part import SIX_BEHAVIOURS, Behaviour
from talkover.suites.registry import parts_of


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
