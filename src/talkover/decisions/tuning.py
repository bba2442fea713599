"""Choosing the fastest setting within a budget, and confirming it."""

import math
from collections.abc import Iterable, Sequence
from typing import Final, Literal, NotRequired, cast

from talkover.core.figures import Figure
from talkover.core.result import Result, is_complete
from talkover.core.typed import Stored
from talkover.decisions.differences import MARGIN_MS
from talkover.decisions.grid import Setting
from talkover.decisions.limits import (
    BROKEN,
    PASSED,
    UNSCORED,
    CheckedLimit,
    Limit,
    check_limit,
    interval_of,
    parse_limit,
)
from talkover.decisions.measures import NamedMetric, find_measure
from talkover.runs.result import summarise
from talkover.suites.registry import of_every_call, parts_of
from talkover.suites.suite import Call, Outcome

BudgetVerdict = Literal["holds", "holds in part", "within its interval", "fails", "too little scored"]
HOLDS: Final = "holds"
HOLDS_IN_PART: Final = "holds in part"  # but for the default limits that were left out
UNCLEAR: Final = "within its interval"
FAILS: Final = "fails"
_MOVED = 0.2


class Measured(Stored):
    run: str
    figures: dict[str, Figure]
    limits: list[CheckedLimit]
    complete: bool
    within_budget: bool


class Trial(Measured):
    setting: Setting


class Confirmation(Measured):
    verdict: BudgetVerdict
    left_out: NotRequired[list[CheckedLimit]]


class Tuning(Stored):
    agent: str
    budget: list[str]
    left_out: NotRequired[list[str]]  # the default limits that could not guide the choice
    chosen_on: list[str]
    confirmed_on: list[str]
    trials: list[Trial]
    recommended: Setting | None
    confirmation: Confirmation | None


def blank_result(calls: Sequence[Call]) -> Result:
    """A result with every figure's key, to check a budget's names against before any call."""
    outcomes = [Outcome(call, None) for call in calls]
    of_events = {measure.name: measure.computed(outcomes) for measure in of_every_call()}
    return cast(Result, {**of_events, **summarise(outcomes)})


def default_budget(results: Sequence[Result]) -> tuple[list[Limit], list[Limit]]:
    """The limits to choose by, and those that were not measured, or that no setting meets or moves."""
    limits, left_out = [], []
    for limit in (
        parse_limit(text) for part, own in parts_of(results[0]) for text in part.default_budget(own)
    ):
        checked = [check_limit(result, limit) for result in results]
        values = [own["value"] for own in checked if own["value"] is not None]
        if values and (
            any(limit.allows(value, checked[0]["figure"]) for value in values)
            or max(values) - min(values) >= _MOVED
        ):
            limits.append(limit)
        else:
            left_out.append(limit)
    return limits, left_out


def _shown(result: Result) -> Iterable[NamedMetric]:
    for part, _ in parts_of(result):
        columns = [m for m in part.metrics if m.tuned_as] or [m for m in part.metrics if m.gated]
        yield from (NamedMetric(part, metric) for metric in columns)


def shown_measures(trials: Sequence[Trial]) -> list[NamedMetric]:
    """Those that any of the trials has a figure for, in the order of their parts' metrics."""
    names = dict.fromkeys(name for trial in trials for name in trial["figures"])
    measures = [measure for name in names if (measure := find_measure(name))]
    parts = [measure.part for measure in measures]
    return sorted(measures, key=lambda m: (parts.index(m.part), m.part.metrics.index(m.metric)))


def describe(run: str, result: Result, budget: Sequence[Limit]) -> Measured:
    limits = [check_limit(result, limit) for limit in budget]
    return {
        "run": run,
        "figures": {measure.name: found for measure in _shown(result) if (found := measure.figure(result))},
        "limits": limits,
        "complete": is_complete(result) and all(limit["status"] != UNSCORED for limit in limits),
        "within_budget": not result["incomplete"] and all(limit["status"] == PASSED for limit in limits),
    }


def fastest(trials: Sequence[Trial]) -> Trial | None:
    """By the first time that is shown and, among those within a frame of the best, by the next."""
    chosen = [trial for trial in trials if trial["within_budget"]]
    timed = [m for m in shown_measures(trials) if m.metric.unit == "ms" and m.metric.better == "lower"]
    for measure in timed:
        margin = 0.0 if measure is timed[-1] else MARGIN_MS
        times = [f["value"] if (f := trial["figures"].get(measure.name)) else math.inf for trial in chosen]
        chosen = [trial for trial, time in zip(chosen, times, strict=True) if time <= min(times) + margin]
    return next(iter(chosen), None)


def confirmation(
    run: str, result: Result, budget: Sequence[Limit], left_out: Sequence[Limit]
) -> Confirmation:
    """A limit that the new calls miss has failed only if their whole interval misses it."""
    described = describe(run, result, budget)
    verdict: BudgetVerdict = (
        HOLDS if described["within_budget"] else UNCLEAR if described["complete"] else UNSCORED
    )
    for limit, checked in zip(budget, described["limits"], strict=True):
        ends = interval_of(checked) or ()
        if checked["status"] == BROKEN and not any(limit.allows(end, checked["figure"]) for end in ends):
            verdict = FAILS
    others = [check_limit(result, limit) for limit in left_out]
    if verdict == HOLDS and others:
        verdict = HOLDS_IN_PART
    return {**described, "verdict": verdict, "left_out": others}


def is_confirmed(result: Result) -> bool:
    confirmed = tuning["confirmation"] if (tuning := result.get("tuning")) else None
    return confirmed is not None and confirmed["verdict"] != FAILS
