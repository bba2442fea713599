"""The suites, and the other parts of a result. Each is imported on first use."""

from collections.abc import Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, cast

from talkover.core.errors import InputError, suggest
from talkover.core.result import Result
from talkover.suites.part import AnyPart
from talkover.suites.suite import Outcome, Suite

AnySuite = Suite[Any, Any]

# Those that make live calls.
SUITES = {
    "end-of-turn": "talkover.suites.end_of_turn:SUITE",
    "interruptions": "talkover.suites.interruptions:SUITE",
    "listening": "talkover.suites.listening:SUITE",
    "conversation": "talkover.suites.conversation:SUITE",
}
OTHER_PARTS = {
    "faults": "talkover.suites.faults.part:PART",
    "lost-calls": "talkover.suites.faults.lost:PART",
    "recorded": "talkover.suites.recorded.part:PART",
    "recovery": "talkover.recovery.report.parts:RECOVERY",
    "recovery-comparison": "talkover.recovery.report.parts:COMPARISON",
    "recovery-agreement": "talkover.recovery.report.parts:AGREEMENT",
    "judge-trial": "talkover.recovery.report.parts:TRIAL",
    "live-recovery": "talkover.recovery.report.parts:LIVE_RECOVERY",
    "recovery-set": "talkover.recovery.report.parts:GENERATED_SET",
}
DEFAULT = ("end-of-turn", "interruptions", "conversation")  # run when no suite is named


def find_suite(name: str) -> AnySuite:
    if place := SUITES.get(name.replace("_", "-")):
        return cast(AnySuite, resolve_name(place))
    raise InputError(f"There is no suite '{name}'. {suggest(name, [*SUITES, 'recovery', 'all'])}")


def by_suite(outcomes: Sequence[Outcome]) -> list[tuple[AnySuite, list[Outcome]]]:
    """Each suite with the calls that its figures take in: its own, and those that also count in it."""
    groups: dict[str, list[Outcome]] = {}
    for name in dict.fromkeys(call.suite for call, _ in outcomes):
        own = [outcome for outcome in outcomes if outcome.call.suite == name]
        for counted_in in (name, *find_suite(name).also_counts_in(own)):
            groups.setdefault(counted_in, []).extend(own)
    return [(find_suite(name), own) for name, own in groups.items()]


def find_part(name: str) -> AnyPart | None:
    """By its name, or its key in a result."""
    place = (SUITES | OTHER_PARTS).get(name.replace("_", "-"))
    return cast(AnyPart, resolve_name(place)) if place else None


def all_parts() -> list[AnyPart]:
    return [resolve_name(place) for place in (SUITES | OTHER_PARTS).values()]


def parts_of(result: Result) -> Iterator[tuple[AnyPart, Mapping[str, object]]]:
    """Each part that the result has, with its figures, in the order of a report."""
    for name in SUITES | OTHER_PARTS:
        if result.get(name.replace("-", "_")) and (part := find_part(name)):
            yield part, result[part.key]
