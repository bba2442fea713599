"""Limits on a result's figures, written like `pause_handling>=0.9`."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from talkover.core.errors import InputError, suggest
from talkover.core.result import Result
from talkover.suites.part import ENOUGH

PASSED, BROKEN, UNSCORED = "passed", "broken", "too little scored"

_OPERATORS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
_SYNTAX = re.compile(r"([\w.+()-]+?)\s*(>=|<=|==|>|<)\s*([-+]?\d*\.?\d+)\s*(%|ms)?")
_PARTS = ("end_of_turn", "interruptions", "listening", "recovery", "recorded")
_RATE = re.compile(r"(_rate|_share|handling|turn_taking|overall)$")

Place = tuple[str, ...]


@dataclass(frozen=True)
class Limit:
    text: str
    name: str  # the end of the figure's place in a result
    sign: str
    bound: float

    def allows(self, value: float) -> bool:
        return bool(_OPERATORS[self.sign](round(value, 9), self.bound))


def parse_limit(text: str) -> Limit:
    text = text.strip().replace("≥", ">=").replace("≤", "<=")
    if not (parts := _SYNTAX.fullmatch(text)):
        raise InputError(f"'{text}' is no limit. Write it like 'pause_handling>=0.9', in quotes.")
    name, sign, number, unit = parts.groups()
    bound = round(float(number) / 100, 9) if unit == "%" else float(number)
    if _RATE.search(name) and abs(bound) > 1:
        raise InputError(f"'{text}': rates run from 0 to 1. Write {name}{sign}{number}% for a percentage.")
    return Limit(text, name, sign, bound)


def _figures(node: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    if isinstance(node, dict) and "value" not in node:
        for key, inner in node.items():
            yield from _figures(inner, (*place, key))
    elif not isinstance(node, str | list | bool):
        yield place, node


def find_figure(result: Result, name: str) -> tuple[Place, Any]:
    """The figure or count whose place ends with `name`. The whole run's comes before any group's."""
    every = [found for part in _PARTS if part in result for found in _figures(result[part], (part,))]
    every = [(place, figure) for place, figure in every if "by_" in name or "by_" not in ".".join(place)]
    matches = [(place, figure) for place, figure in every if f".{'.'.join(place)}".endswith(f".{name}")]
    if not matches:
        known = dict.fromkeys(".".join(place[1:]) for place, _ in every)
        raise InputError(f"The result has no figure '{name}'. {suggest(name, known)}")
    shortest = min(len(place) for place, _ in matches)
    if len(matches := [match for match in matches if len(match[0]) == shortest]) > 1:
        choices = ", ".join(".".join(place[1:]) for place, _ in matches)
        raise InputError(f"'{name}' could be several figures. Write one of: {choices}.")
    return matches[0]


def check_limit(result: Result, limit: Limit) -> dict[str, Any]:
    place, found = find_figure(result, limit.name)
    figure = found if isinstance(found, dict) else {"value": found, "ci95": None, "n": None}
    if figure["value"] is None or _too_little_scored(result, place):
        status = UNSCORED
    else:
        status = PASSED if limit.allows(figure["value"]) else BROKEN
    return {"limit": limit.text, "figure": ".".join(place), "status": status, **figure}


def _too_little_scored(result: Result, place: Place) -> bool:
    part = result[place[0]]
    if place[0] == "interruptions" and place[-1] not in ("planned", "scored"):
        for key in place[1:-1]:
            part = part[key]
        return bool(part.get("indicative"))
    if place[0] != "end_of_turn":
        return False
    failed = sum(failure.get("suite") == "end-of-turn" for failure in result["failed"])
    return part["overall"] is None or part["calls"] < ENOUGH * (part["calls"] + failed)
