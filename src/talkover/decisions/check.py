"""The gate: a result held against limits, and against a baseline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypedDict

from talkover.core.errors import InputError
from talkover.core.result import Result, is_complete, new_result
from talkover.core.rows import show
from talkover.core.text import pluralise
from talkover.decisions.differences import WORSE, ComparedFigure, Differences, advised_minutes
from talkover.decisions.limits import (
    BROKEN,
    NUMBER,
    UNSCORED,
    CheckedLimit,
    Limit,
    check_limit,
    find_figure,
    find_limited,
    in_unit,
)
from talkover.decisions.measures import NamedMetric, compared_measures, find_measure
from talkover.suites.recorded.doubts import doubts, is_doubt
from talkover.suites.registry import parts_of

MET: Final = "met"
OPEN: Final = "not ruled out"
_SYNTAX = re.compile(rf"([\w.+()-]+?)\s*=\s*{NUMBER}")


class CheckedMargin(TypedDict):
    within: str
    figure: str
    margin: float
    largest_regression: float | None
    status: Literal["met", "not ruled out", "worse"]
    minutes_needed: int | None  # of calls in each run, to meet it if nothing else changes


class Check(TypedDict):
    passed: bool
    broken: bool  # a limit or a rule is, or a gated figure is worse. A check that is neither is incomplete
    limits: list[CheckedLimit]
    regressions: list[str]
    margins: list[CheckedMargin]
    suspects: list[str]  # figures that seem grossly worse, though the calls do not prove it
    breaches: list[str]  # what the agent must never do, and did


@dataclass(frozen=True)
class Margin:
    """The largest regression in a figure that may go unseen."""

    text: str
    measure: NamedMetric
    size: float


def parse_margin(text: str, result: Result) -> Margin:
    """`FIGURE=MARGIN`, for a figure that `result` has."""
    if not (parts := _SYNTAX.fullmatch(text := text.strip())):
        raise InputError(f"'{text}' is no margin. Write it like latency_p50_ms=100 or turn_taking=10%.")
    name, number, unit = parts.groups()
    found = find_figure(result, name)
    compared = {measure.name: measure for measure in compared_measures(found.part)}
    if not (measure := compared.get(found.name)):
        choices = ", ".join(measure.metric.key for measure in compared.values())
        raise InputError(f"'{text}': runs are not compared on {name}. Choose from: {choices}.")
    if (size := in_unit(float(number), unit, measure.metric.unit, text)) <= 0:
        raise InputError(f"'{text}': no number of calls rules that out. Give a margin over 0.")
    return Margin(text, measure, size)


def check_margin(margin: Margin, differences: Differences) -> CheckedMargin:
    figure = differences["figures"].get(margin.measure.name)
    largest = figure["largest_regression"] if figure else None
    checked: CheckedMargin = {
        "within": margin.text,
        "figure": margin.measure.name,
        "margin": margin.size,
        "largest_regression": largest,
        "status": OPEN,
        "minutes_needed": None,
    }
    if largest is not None and largest <= margin.size:
        checked["status"] = MET
    elif figure and figure["verdict"] in (WORSE, "higher", "lower"):
        checked["status"] = WORSE
    elif figure and largest is not None and (seen := regression_seen(margin.measure, figure)) < margin.size:
        factor = max(2.0, ((largest - seen) / (margin.size - seen)) ** 2)
        checked["minutes_needed"] = advised_minutes(differences["minutes"], factor)
    return checked


def regression_seen(measure: NamedMetric, figure: ComparedFigure) -> float:
    return max(0.0, measure.worse_by(figure["difference"]))


def regressions(differences: Differences, margins: Sequence[CheckedMargin]) -> list[str]:
    """The figures that fail the gate. One that is shown to be within its margin does not."""
    status = {margin["figure"]: margin["status"] for margin in margins}
    return [
        name
        for name, figure in differences["figures"].items()
        if (status[name] == WORSE if name in status else figure["gated"] and figure["verdict"] == WORSE)
    ]


def suspected(differences: Differences, margins: Sequence[CheckedMargin]) -> list[str]:
    """A figure that has a margin is held to that alone."""
    judged = {*regressions(differences, margins), *(margin["figure"] for margin in margins)}
    return [
        name for name, figure in differences["figures"].items() if figure["suspect"] and name not in judged
    ]


def check_result(
    measured: Result, limits: Sequence[Limit], compared: Result | None, margins: Sequence[Margin] = ()
) -> Result:
    """`compared` is the comparison of `measured` with a baseline, which the verdict is added to."""
    result: Result = compared or {
        **new_result(measured["signature"]),
        "failed": measured["failed"],
        "incomplete": list(measured["incomplete"]),
    }
    checked = [check_limit(measured, limit) for limit in limits]
    comparison = result.get("comparison")
    held = [check_margin(margin, comparison) for margin in margins] if comparison else []
    worse = regressions(comparison, held) if comparison else []
    suspects = suspected(comparison, held) if comparison else []
    breaches = [text for part, figures in parts_of(measured) for text in part.breaches(figures)]
    result["incomplete"] += [_why_unchecked(limit) for limit in checked if limit["status"] == UNSCORED]
    result["incomplete"] += [
        f"These calls cannot rule out a regression beyond {m['within']}." for m in held if m["status"] == OPEN
    ]
    if comparison and not worse:
        result["incomplete"] += [_suspicion(name, comparison["figures"][name]) for name in suspects]
    own = [
        note
        for note in [*measured["notes"], *doubts(measured)]
        if not any(note in other for other in result["notes"])
    ]
    notes = dict.fromkeys([*_limit_notes(measured, limits), *result["notes"], *own])
    result["incomplete"] += filter(is_doubt, notes)
    result["notes"] = [note for note in notes if not is_doubt(note)]
    if not (limits or compared or breaches):
        result["notes"].append(
            "With no --require and no --baseline, this checks only that the run is complete."
        )
    broken = bool(worse or breaches) or any(c["status"] == BROKEN for c in checked)
    verdict = Check(
        passed=not broken and is_complete(result),
        broken=broken,
        limits=checked,
        regressions=worse,
        margins=held,
        suspects=suspects,
        breaches=breaches,
    )
    result["check"] = verdict
    return result


def _limit_notes(measured: Result, limits: Sequence[Limit]) -> Iterator[str]:
    for limit in limits:
        found = find_limited(measured, limit)
        yield from found.part.limit_notes(found.figures, found.path)


def _why_unchecked(limit: CheckedLimit) -> str:
    text = f"Too little was scored to check {limit['limit']}."
    if left_out := limit.get("too_slow"):
        text += f" It leaves out {pluralise(left_out, 'moment')} in which the agent was too slow to time."
    return text


def _suspicion(name: str, figure: ComparedFigure) -> str:
    measure = find_measure(name)
    assert measure
    base, new = (show(value, measure.metric.unit) for value in (figure["base"], figure["new"]))
    return (
        f"“{measure.full_label}” went from {base} to {new}. These calls do not prove that it is worse, and "
        f"it is too much to pass. Make more calls, or say what you accept with --within {name}=MARGIN."
    )
