"""Limits on a result's figures, written like `pause_handling>=0.9`."""

import math
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final, Literal, NotRequired, cast

from talkover.core.errors import InputError, suggest
from talkover.core.figures import Figure
from talkover.core.result import Result
from talkover.core.rows import Unit, bounds
from talkover.core.typed import Stored
from talkover.decisions.measures import find_measure
from talkover.suites.part import AnyPart
from talkover.suites.registry import measures_of, parts_of

Status = Literal["passed", "broken", "too little scored"]
PASSED: Final = "passed"
BROKEN: Final = "broken"
UNSCORED: Final = "too little scored"

_FEW = 5  # moments, under which a resampled interval means nothing
_OPERATORS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
NUMBER = r"([-+]?\d*\.?\d+)\s*(%|ms|s)?"
_SYNTAX = re.compile(rf"([\w.+()-]+?)\s*(>=|<=|==|>|<)\s*{NUMBER}")
# What one of each written unit is worth, by the unit of the figure.
_SCALES: dict[Unit, dict[str, float]] = {
    "rate": {"%": 0.01},
    "points": {"%": 0.01},
    "ms": {"ms": 1, "s": 1000},
    "s": {"ms": 0.001, "s": 1},
    "number": {},
    "count": {},
}


class CheckedLimit(Stored):
    limit: str
    figure: str
    status: Status
    value: float | None
    ci95: list[float] | None
    n: int | None
    caution: NotRequired[str]
    wilson95: NotRequired[list[float]]
    too_slow: NotRequired[int]
    with_too_slow: NotRequired[float | None]


@dataclass(frozen=True)
class Found:
    """A figure or a count in a result."""

    part: AnyPart
    figures: Mapping[str, object]  # all of the part's
    path: tuple[str, ...]  # within those
    value: Figure | float | None

    @property
    def name(self) -> str:
        return ".".join((self.part.key, *self.path))


@dataclass(frozen=True)
class Limit:
    text: str
    name: str  # a suffix of the figure's dotted path
    sign: str
    number: float
    written_unit: str | None

    def allows(self, value: float, figure: str) -> bool:
        """`figure` is the dotted path of the one that it names."""
        return bool(_OPERATORS[self.sign](round(value, 9), self.bound(figure)))

    def bound(self, figure: str) -> float:
        measure = find_measure(figure)
        return in_unit(self.number, self.written_unit, measure.metric.unit if measure else None, self.text)


def in_unit(number: float, written: str | None, unit: Unit | None, text: str) -> float:
    """A number that a user wrote in `text`, in its figure's unit, which is None if no metric declares it."""
    scales = _SCALES[unit or "rate"]
    if written and written not in scales:
        fix = (
            f"Write {' or '.join(scales)} after the number, or nothing."
            if unit and scales
            else "Leave it out."
        )
        raise InputError(f"'{text}': {written} is not a unit of this figure. {fix}")
    value = round(number * scales[written], 9) if written else number
    if unit in ("rate", "points") and abs(value) > 1:
        raise InputError(f"'{text}': rates run from 0 to 1. Write a percentage like 90%.")
    return value


def parse_limit(text: str) -> Limit:
    text = text.strip().replace("≥", ">=").replace("≤", "<=")
    if not (parts := _SYNTAX.fullmatch(text)):
        raise InputError(f"'{text}' is no limit. Write it like 'pause_handling>=0.9', in quotes.")
    name, sign, number, unit = parts.groups()
    return Limit(text, name, sign, float(number), unit)


def _leaves(node: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Figure | float | None]]:
    if isinstance(node, dict) and "value" not in node:
        for key, inner in node.items():
            yield from _leaves(inner, (*path, key))
    elif not isinstance(node, str | list | bool):
        yield path, cast(Figure | float | None, node)


def find_figure(result: Result, name: str) -> Found:
    """The figure or count whose path ends with `name`. The whole run's comes before any group's."""
    every = [
        Found(part, figures, path, value)
        for part, figures in parts_of(result)
        if part.has_limits
        for path, value in _leaves(figures, ())
        if "by_" in name or "by_" not in ".".join(path)
    ]
    if not (matches := [found for found in every if f".{found.name}".endswith(f".{name}")]):
        known = dict.fromkeys(".".join(found.path) for found in every)
        raise InputError(f"The result has no figure '{name}'. {suggest(name, known)}")
    shortest = min(len(found.path) for found in matches)
    if len(matches := [found for found in matches if len(found.path) == shortest]) > 1:
        choices = ", ".join(found.name for found in matches)
        raise InputError(f"'{name}' could be several figures. Write one of: {choices}.")
    return matches[0]


def find_limited(result: Result, limit: Limit) -> Found:
    """Raises InputError if the result has no such figure, or the bound does not suit its unit."""
    found = find_figure(result, limit.name)
    limit.bound(found.name)
    return found


def check_limit(result: Result, limit: Limit) -> CheckedLimit:
    found = find_limited(result, limit)
    figure = found.value if isinstance(found.value, dict) else {"value": found.value, "ci95": None, "n": None}
    checked = cast(CheckedLimit, {"limit": limit.text, "figure": found.name, "status": UNSCORED, **figure})
    if checked["value"] is None:
        return checked
    failed, values = result["failed"], [checked["value"]]
    if found.part.too_little_scored(found.figures, found.path, failed):
        # A part of the moments still decides, if its whole interval is on one side of the limit.
        has_all_calls = not any(found.part in measures_of(failure.get("suite", "")) for failure in failed)
        is_sound = "wilson95" in checked or (checked["n"] or 0) >= _FEW
        if not (has_all_calls and is_sound and (ends := interval_of(checked))):
            return checked
        values += ends
    if "with_too_slow" in checked and limit.allows(checked["value"], found.name):
        values.append(math.inf if checked["with_too_slow"] is None else checked["with_too_slow"])
    if len(verdicts := {limit.allows(value, found.name) for value in values}) == 1:
        checked["status"] = PASSED if verdicts.pop() else BROKEN
    return checked


def interval_of(limit: CheckedLimit) -> tuple[float, float] | None:
    return bounds(cast(Figure, limit))
