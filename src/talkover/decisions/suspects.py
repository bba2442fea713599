"""Changes that are too large to pass, though the calls do not prove them. docs/gate.md gives the rule."""

from collections.abc import Iterator, Mapping

from talkover.core.rows import Unit
from talkover.decisions.estimate import Estimate
from talkover.decisions.measures import NamedMetric

GROSS: Mapping[Unit, float] = {"ms": 300.0, "s": 0.3, "rate": 0.25}  # no caller would overlook so much
_NEW_IN_CALLS = 3  # an unchanged agent has a fault in that many calls, and none before, under 5% of the time
# These two let an unchanged agent pass 90% of the time in benchmarks/gate.py, however much it varies.
_STEADY = 0.03  # the share of outcomes that may change by chance, in an agent whose every change counts
_BEYOND_NOISE = 2.0  # standard errors
_TAIL_TIMES = 2.0  # a few tool calls of random length move the slowest waits by more than the typical one


def suspects(estimates: Mapping[NamedMetric, Estimate]) -> Iterator[NamedMetric]:
    chance = _share_changed_by_chance(estimates)
    for measure, estimate in estimates.items():
        if gross_change(measure) is None:
            continue
        if _is_gross(measure, estimate, chance) or _is_new(measure, estimate, chance):
            yield measure


def gross_change(measure: NamedMetric) -> float | None:
    """None for a figure that is not held to one."""
    return GROSS.get(measure.metric.unit) if measure.metric.gated else None


def _share_changed_by_chance(estimates: Mapping[NamedMetric, Estimate]) -> float:
    """A change to the agent moves a figure's moments one way. Chance moves them both ways."""
    rates = [
        estimate
        for measure, estimate in estimates.items()
        if measure.metric.gated and measure.metric.unit == "rate" and not measure.is_of_calls
    ]
    return round(sum(e.changed_both_ways * e.n for e in rates) / max(1, sum(e.n for e in rates)), 9)


def _is_gross(measure: NamedMetric, estimate: Estimate, chance: float) -> bool:
    """A figure of a few moments that vary moves this far by chance alone, so it needs more to go on."""
    gross, shift = GROSS[measure.metric.unit], measure.worse_by(estimate.shift)
    if (change := round(measure.worse_by(estimate.new - estimate.base), 9)) < gross:
        return False
    if measure.is_of_calls or shift > _BEYOND_NOISE * estimate.error:
        return True
    if measure.is_rate:
        return chance <= _STEADY and round(change * estimate.smaller_side) > 1  # one moment is no rate
    if measure.percentile == 50:
        return chance <= _STEADY or shift >= gross
    return shift >= _TAIL_TIMES * gross


def _is_new(measure: NamedMetric, estimate: Estimate, chance: float) -> bool:
    """Whether several calls go wrong in a way that none of the baseline's did."""
    if not (measure.is_of_calls and measure.is_rate and (chance <= _STEADY or measure.metric.fatal)):
        return False
    was_flawless = estimate.base == (measure.metric.better == "higher")
    calls = measure.worse_by(estimate.new - estimate.base) * estimate.smaller_side
    return was_flawless and round(calls, 9) >= _NEW_IN_CALLS
