"""Two sides' evidence as verdicts: each figure is better, worse, or has not enough evidence."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from statistics import fmean
from typing import Final, Literal, TypedDict

from talkover.decisions.estimate import Estimate, paired, unpaired
from talkover.decisions.evidence import Evidence, Origin, Side, control_variance
from talkover.decisions.measures import NamedMetric
from talkover.decisions.suspects import suspects

Verdict = Literal["better", "worse", "higher", "lower", "not enough evidence"]
BETTER: Final = "better"
WORSE: Final = "worse"
UNCLEAR: Final = "not enough evidence"

# The gate may be wrong 5% of the time in each way: failing an unchanged agent, or passing a margin that is
# exceeded. A run that can stop early spends a fifth of that on its early looks, and the rest on the last.
EARLY_RISK, RISK = 0.01, 0.04
MARGIN_MS = 20.0  # one frame: a smaller shift is no change
MAX_ADVISED_MINUTES = 480
_MOST_SHIFTED = 5
_HINT = 1.5  # standard errors: a smaller shift is not worth more calls
_POWER_Z = 0.84  # for 80%
_LEAST_SHIFT = {"ms": MARGIN_MS, "s": MARGIN_MS / 1000}


class ComparedFigure(TypedDict):
    verdict: Verdict  # "higher" and "lower" are for a figure in which neither is better
    gated: bool
    suspect: bool  # it seems so much worse that the gate does not pass, whatever the verdict
    n: int
    base: float
    new: float
    difference: float
    interval: list[float | None]  # None stands for no bound
    largest_regression: float | None  # that is not ruled out. None if there is too little to bound it
    repeats_needed: int | None
    minutes_needed: int | None  # of calls in each run


class ChangedMoment(TypedDict):
    """`call`, `at_s` and `duration_s` are the new run's. With repeats, each side names one that shows it."""

    change: Verdict
    figure: str
    suite: str
    call: str
    kind: str
    id: str | None
    text: str | None
    at_s: float | None
    duration_s: float | None
    base_call: str
    base_at_s: float | None
    base: float
    new: float


class Differences(TypedDict):
    paired: bool
    level: float  # the least that any of the intervals has
    minutes: float | None  # of the new run's calls
    figures: dict[str, ComparedFigure]
    changed: list[ChangedMoment]
    shifted: list[ChangedMoment]  # for each typical time that clearly moved, the moments that moved most


class Comparison(Differences):
    base: str
    new: str


def compare_sides(base: Side, new: Side, *, is_paired: bool = True, risk: float = RISK) -> Differences:
    """`risk` is the chance that an unchanged agent is called worse in any gated figure."""
    estimates: dict[NamedMetric, Estimate] = {}
    for measure, before in base.evidence.items():
        after, estimate = new.evidence.get(measure, Evidence()), paired if is_paired else unpaired
        if found := estimate(
            before.observations, after.observations, measure.percentile, is_rate=measure.is_rate
        ):
            estimates[measure] = found.with_variance(control_variance(measure, before, after))
    # Groups of calls are compared in order to explore, so there the risk covers any figure, and both ways.
    sharing = [measure for measure in estimates if measure.metric.gated or not is_paired]
    tails = _shares_of_risk(estimates, sharing, risk if is_paired else risk / 2)
    changed = [
        moment
        for measure in estimates
        if is_paired and measure.metric.changed
        # With repeats, only what changed more often than not.
        for moment in _changed(measure, base.evidence[measure], new.evidence[measure], 0.5)
    ]
    figures = {m.name: _figure(m, estimate, tails[m], risk, new) for m, estimate in estimates.items()}
    for measure in suspects(estimates):
        figures[measure.name]["suspect"] = True
    shifted = [
        moment
        for measure in estimates
        if is_paired and measure.percentile == 50 and measure.metric.gated
        for moment in _most_shifted(measure, figures[measure.name], base, new)
    ]
    return {
        "paired": is_paired,
        "level": 1 - 2 * max(tails.values(), default=risk / 2),
        "minutes": new.minutes,
        "figures": figures,
        "changed": _distinct(changed),
        "shifted": _distinct(shifted),
    }


def _distinct(moments: Iterable[ChangedMoment]) -> list[ChangedMoment]:
    """One moment can change several figures. The worse ones come first."""
    distinct: dict[Hashable, ChangedMoment] = {}
    for moment in moments:
        distinct.setdefault((moment["suite"], moment["call"], moment["kind"], moment["at_s"]), moment)
    return sorted(distinct.values(), key=lambda moment: moment["change"] != WORSE)


def _most_shifted(measure: NamedMetric, figure: ComparedFigure, base: Side, new: Side) -> list[ChangedMoment]:
    least = _LEAST_SHIFT.get(measure.metric.unit)
    if figure["verdict"] == UNCLEAR or not least:
        return []
    moved = _changed(measure, base.evidence[measure], new.evidence[measure], least)
    same_way = (moment for moment in moved if moment["change"] == figure["verdict"])
    return heapq.nlargest(_MOST_SHIFTED, same_way, key=lambda moment: abs(moment["new"] - moment["base"]))


def _shares_of_risk(
    estimates: Mapping[NamedMetric, Estimate], sharing: list[NamedMetric], risk: float
) -> dict[NamedMetric, float]:
    """A figure that could not fail takes no share, and two with the same values take one."""
    weights: dict[tuple[float, float], float] = defaultdict(float)
    for measure, e in estimates.items():
        if measure in sharing and e.testable:
            weights[e.shift, e.error] = max(weights[e.shift, e.error], measure.metric.risk_weight)
    share = risk / max(2, sum(weights.values()))
    return {m: share * weights.get((e.shift, e.error), m.metric.risk_weight) for m, e in estimates.items()}


def _direction(measure: NamedMetric, change: float) -> Verdict:
    if not measure.metric.better:
        return "higher" if change > 0 else "lower"
    return BETTER if (change > 0) == (measure.metric.better == "higher") else WORSE


def _figure(measure: NamedMetric, estimate: Estimate, tail: float, risk: float, new: Side) -> ComparedFigure:
    difference = estimate.new - estimate.base
    is_notable = (
        abs(estimate.shift) > _LEAST_SHIFT.get(measure.metric.unit, 0) and estimate.shift * difference > 0
    )
    sign = estimate.significant_sign(tail) if is_notable else 0
    limit = max(1.0, abs(difference)) if measure.is_rate else math.inf
    ends = [max(-limit, estimate.bound(tail, -1)), min(limit, estimate.bound(tail, 1))]
    if sign:  # the end that is nearer to no change is the test's own
        ends[sign < 0] = sign * min(abs(estimate.shift) - estimate.margin_of_error(tail), abs(difference))
    minutes = None
    if is_notable and not sign and _HINT * estimate.error < abs(estimate.shift) and estimate.df >= 1:
        needed = (estimate.critical(tail) + _POWER_Z) * estimate.error
        minutes = advised_minutes(new.minutes, max(2.0, (needed / estimate.shift) ** 2))
    return {
        "verdict": _direction(measure, sign) if sign else UNCLEAR,
        "gated": measure.metric.gated,
        "suspect": False,
        "n": estimate.n,
        "base": estimate.base,
        "new": estimate.new,
        "difference": difference,
        "interval": [round(end, 9) if math.isfinite(end) else None for end in ends],
        "largest_regression": _largest_regression(measure, estimate, risk),
        "repeats_needed": math.ceil(new.repeats * minutes / new.minutes) if minutes and new.minutes else None,
        "minutes_needed": minutes,
    }


def advised_minutes(minutes: float | None, factor: float) -> int | None:
    """None if nobody would make that many calls."""
    return math.ceil(minutes * factor) if minutes and minutes * factor <= MAX_ADVISED_MINUTES else None


def _largest_regression(measure: NamedMetric, estimate: Estimate, risk: float) -> float | None:
    """Where neither direction is better, the largest change."""
    # So few values could all lie on one side of the percentile, and say nothing of the other.
    if (q := measure.percentile) is not None and (max(q, 100 - q) / 100) ** estimate.n > risk:
        return None
    directions = {"higher": [-1], "lower": [1], None: [-1, 1]}[measure.metric.better]
    largest = max(0.0, *(direction * estimate.bound(risk, direction) for direction in directions))
    if measure.is_rate:
        return min(largest, 1.0)
    return largest if math.isfinite(largest) else None


def _by_moment(evidence: Evidence) -> Mapping[Hashable, list[tuple[float, Origin]]]:
    repeats: dict[Hashable, list[tuple[float, Origin]]] = defaultdict(list)
    for seen, source in zip(evidence.observations, evidence.sources, strict=False):
        repeats[seen.call, seen.id].append((seen.value, source))
    return repeats


def _changed(measure: NamedMetric, base: Evidence, new: Evidence, least: float) -> Iterator[ChangedMoment]:
    before = _by_moment(base)
    for key, after in _by_moment(new).items():
        if key not in before:
            continue
        was, now = (fmean(value for value, _ in side) for side in (before[key], after))
        if abs(now - was) >= least:
            _, old = min(before[key], key=lambda seen: seen[0] * (now - was))
            _, (call, moment) = max(after, key=lambda seen: seen[0] * (now - was))
            yield {
                "change": _direction(measure, now - was),
                "figure": measure.name,
                "suite": call.suite,
                "call": call.id,
                "kind": moment["kind"],
                "id": moment.get("id"),
                "text": moment.get("text"),
                "at_s": moment["at_s"],
                "duration_s": moment.get("duration_s"),
                "base_call": old.call.id,
                "base_at_s": old.moment["at_s"],
                "base": was,
                "new": now,
            }
