"""The suites, and the other parts of a result. Each is imported on first use."""

from collections.abc import Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, cast

from talkover.core.errors import InputError, suggest
from talkover.core.grouping import grouped
from talkover.core.result import Result
from talkover.suites.part import AnyPart
from talkover.suites.suite import CallMeasure, Outcome, Suite

AnySuite = Suite[Any, Any]

# Those that make live calls.
SUITES = {
    "end-of-turn": "talkover.suites.end_of_turn.suite:SUITE",
    "interruptions": "talkover.suites.interruptions.suite:SUITE",
    "listening": "talkover.suites.listening.suite:SUITE",
    "conversation": "talkover.suites.conversation.suite:SUITE",
    "races": "talkover.suites.races.suite:SUITE",
}
OTHER_PARTS = {
    "load": "talkover.suites.load:PART",
    "stages": "talkover.suites.actions.stages:MEASURE",
    "tools": "talkover.suites.actions.tools:MEASURE",
    "hearing": "talkover.suites.actions.hearing:MEASURE",
    "faults": "talkover.suites.faults.part:PART",
    "lost-calls": "talkover.suites.faults.lost:PART",
    "recorded": "talkover.suites.recorded.part:PART",
    "recovery": "talkover.suites.recovery.parts:RECOVERY",
    "recovery-comparison": "talkover.suites.recovery.parts:COMPARISON",
    "recovery-agreement": "talkover.suites.recovery.parts:AGREEMENT",
    "judge-trial": "talkover.suites.recovery.parts:TRIAL",
    "live-recovery": "talkover.suites.recovery.live:MEASURE",
    "recovery-set": "talkover.suites.recovery.parts:GENERATED_SET",
}
_OF_EVERY_CALL = ("stages", "tools", "hearing", "faults", "lost-calls", "live-recovery")
DEFAULT = ("end-of-turn", "interruptions", "conversation")  # run when no suite is named


def find_suite(name: str) -> AnySuite:
    if place := SUITES.get(name.replace("_", "-")):
        return cast(AnySuite, resolve_name(place))
    raise InputError(f"There is no suite '{name}'. {suggest(name, [*SUITES, 'recovery', 'all'])}")


def measures_of(suite: str) -> list[AnyPart]:
    """The parts that describe the moments of that suite's calls, or of "recorded" ones. Its own is first."""
    own = find_part(suite)
    names = (suite, *(own.borrows if isinstance(own, Suite) else ()), *_OF_EVERY_CALL)
    return [part for name in names if (part := find_part(name))]


def of_every_call() -> list[CallMeasure[Any]]:
    return [cast(CallMeasure[Any], find_part(name)) for name in _OF_EVERY_CALL]


def by_measure(outcomes: Sequence[Outcome]) -> dict[CallMeasure[Any], list[Outcome]]:
    """Each measure with the calls that its figures take in."""
    taken: dict[CallMeasure[Any], list[Outcome]] = {}
    for suite, own in by_suite(outcomes).items():
        for measure in (suite, *map(find_suite, suite.borrows)):
            if measure is suite or measure.takes_in(own):
                taken.setdefault(measure, []).extend(own)
    return taken | {measure: list(outcomes) for measure in of_every_call()}


def by_suite(outcomes: Sequence[Outcome]) -> dict[AnySuite, list[Outcome]]:
    return {find_suite(name): own for name, own in grouped(outcomes, lambda one: one.call.suite).items()}


def find_part(name: str) -> AnyPart | None:
    """By its name, or its key in a result."""
    place = (SUITES | OTHER_PARTS).get(name.replace("_", "-"))
    return cast(AnyPart, resolve_name(place)) if place else None


def place_in_a_comparison(part: AnyPart) -> tuple[bool, int]:
    return part.name in _OF_EVERY_CALL, list(SUITES | OTHER_PARTS).index(part.name)


def parts_of(result: Result) -> Iterator[tuple[AnyPart, Mapping[str, object]]]:
    """Each part that the result has, with its figures, in the order of a report."""
    for name in SUITES | OTHER_PARTS:
        if (
            name.replace("-", "_") in result
            and (part := find_part(name))
            and (figures := part.figures(result))
        ):
            yield part, figures
