"""The gate: a result held against limits, and against a baseline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal

from typing_extensions import TypedDict

from talkover.core.errors import InputError
from talkover.core.result import Result, ResultKey, is_complete, new_result
from talkover.decisions.differences import COMPARISON, WORSE, ComparedFigure, Differences, advised_minutes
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
from talkover.decisions.measures import Measure, compared_measures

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
    broken: bool  # a limit is, or a gated figure is worse. A check that is neither is incomplete
    limits: list[CheckedLimit]
    regressions: list[str]
    margins: list[CheckedMargin]


CHECK = ResultKey[Check]("check")


@dataclass(frozen=True)
class Margin:
    """The largest regression in a figure that may go unseen."""

    text: str
    measure: Measure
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


def regression_seen(measure: Measure, figure: ComparedFigure) -> float:
    change = figure["difference"]
    return max(0.0, {"higher": -change, "lower": change, None: abs(change)}[measure.metric.better])


def regressions(differences: Differences, margins: Sequence[CheckedMargin]) -> list[str]:
    """The figures that fail the gate. One that is shown to be within its margin does not."""
    status = {margin["figure"]: margin["status"] for margin in margins}
    return [
        name
        for name, figure in differences["figures"].items()
        if (status[name] == WORSE if name in status else figure["gated"] and figure["verdict"] == WORSE)
    ]


def check_result(
    measured: Result, limits: Sequence[Limit], compared: Result | None, margins: Sequence[Margin] = ()
) -> Result:
    """`compared` is the comparison of `measured` with a baseline, which the verdict is added to."""
    result = compared or new_result(measured["signature"]) | {
        "failed": measured["failed"],
        "incomplete": list(measured["incomplete"]),
    }
    checked = [check_limit(measured, limit) for limit in limits]
    comparison = COMPARISON.get(result)
    held = [check_margin(margin, comparison) for margin in margins] if comparison else []
    worse = regressions(comparison, held) if comparison else []
    result["incomplete"] += [
        f"Too little was scored to check {c['limit']}." for c in checked if c["status"] == UNSCORED
    ]
    result["incomplete"] += [
        f"These calls cannot rule out a regression beyond {m['within']}." for m in held if m["status"] == OPEN
    ]
    limited = [find_limited(measured, limit) for limit in limits]
    result["notes"] += dict.fromkeys(note for f in limited for note in f.part.limit_notes(f.figures, f.path))
    if not limits and not compared:
        result["notes"].append(
            "With no --require and no --baseline, this checks only that the run is complete."
        )
    broken = bool(worse) or any(c["status"] == BROKEN for c in checked)
    passed = not broken and is_complete(result)
    return CHECK.set(
        result, {"passed": passed, "broken": broken, "limits": checked, "regressions": worse, "margins": held}
    )
