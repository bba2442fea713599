"""Choosing the fastest setting within a budget, and confirming it."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

from talkover.core.errors import InputError
from talkover.core.result import Result, is_complete
from talkover.decisions.comparison import MARGIN_MS
from talkover.decisions.limits import BROKEN, PASSED, UNSCORED, Limit, check_limit, find_figure, parse_limit
from talkover.runs.result import summarise
from talkover.suites.suite import Call, Outcome

HOLDS, UNCLEAR, FAILS = "holds", "within its interval", "fails"
SHOWN = (
    "end_of_turn.strict_pause_handling",
    "end_of_turn.turn_taking",
    "end_of_turn.latency_p50_ms",
    "interruptions.cut_in.excess_stop_rate",
    "interruptions.cut_in.stop_p50_ms",
    "interruptions.backchannel.excess_stop_rate",
)
DEFAULT_BUDGET = (
    "strict_pause_handling>=0.5",
    "turn_taking>=0.9",
    "cut_in.excess_stop_rate>=0.7",
    "backchannel.excess_stop_rate<=0.3",
)
_MOVED = 0.2


def figure(result: Result, name: str) -> Any:
    with contextlib.suppress(InputError):
        return find_figure(result, name)[1]
    return None


def blank_result(calls: Sequence[Call]) -> Result:
    """A result with every figure's place, to check a budget's names against before any call."""
    return summarise([Outcome(call, None) for call in calls])


def default_budget(results: Sequence[Result]) -> tuple[list[Limit], list[str]]:
    """Without the limits that these settings neither meet nor move: those are another option's business."""
    limits, notes = [], []
    for limit in map(parse_limit, DEFAULT_BUDGET):
        values = [found["value"] for result in results if (found := figure(result, limit.name))]
        if values and (any(map(limit.allows, values)) or max(values) - min(values) >= _MOVED):
            limits.append(limit)
        elif values:
            notes.append(f"No setting meets or moves the default limit {limit.text}, so it is left out.")
    return limits, notes


def describe(result: Result, budget: Sequence[Limit]) -> dict[str, Any]:
    limits = [check_limit(result, limit) for limit in budget]
    return {
        "figures": {name: found for name in SHOWN if (found := figure(result, name))},
        "limits": limits,
        "complete": is_complete(result) and all(limit["status"] != UNSCORED for limit in limits),
        "within_budget": not result["incomplete"] and all(limit["status"] == PASSED for limit in limits),
    }


def fastest(trials: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """By its wait before replying and, among those within a frame of the best, by its time to stop."""
    chosen = [trial for trial in trials if trial["within_budget"]]
    for name, margin in (
        ("end_of_turn.latency_p50_ms", MARGIN_MS),
        ("interruptions.cut_in.stop_p50_ms", 0.0),
    ):
        times = [trial["figures"].get(name, {"value": math.inf})["value"] for trial in chosen]
        chosen = [trial for trial, time in zip(chosen, times, strict=True) if time <= min(times) + margin]
    return next(iter(chosen), None)


def confirmation(result: Result, budget: Sequence[Limit]) -> dict[str, Any]:
    """A limit that the new calls miss has failed only if their whole interval misses it."""
    described = describe(result, budget)
    verdict = HOLDS if described["within_budget"] else UNCLEAR if described["complete"] else UNSCORED
    for limit, checked in zip(budget, described["limits"], strict=True):
        ends = [*(checked["ci95"] or []), *checked.get("wilson95", [])]
        if checked["status"] == BROKEN and not any(map(limit.allows, ends)):
            verdict = FAILS
    return described | {"verdict": verdict}
