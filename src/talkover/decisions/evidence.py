"""What one side of a comparison has for each figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean
from typing import NamedTuple

from talkover.decisions.estimate import Observation
from talkover.decisions.measures import NamedMetric, compared_measures
from talkover.suites.moment import Moment
from talkover.suites.part import AnyKind
from talkover.suites.registry import measures_of, place_in_a_comparison
from talkover.suites.scored import ScoredCall
from talkover.suites.suite import Outcome, scored_calls


class Origin(NamedTuple):
    call: ScoredCall
    moment: Moment


@dataclass
class Evidence:
    observations: list[Observation] = field(default_factory=list)
    sources: list[Origin] = field(default_factory=list)  # of each, for a figure of moments
    controls: dict[float, list[float]] = field(default_factory=dict)  # by stratum


@dataclass(frozen=True)
class Side:
    evidence: Mapping[NamedMetric, Evidence]
    minutes: float | None = None  # of calls that more could be made of
    repeats: int = 1


def side_of_outcomes(outcomes: Sequence[Outcome]) -> Side:
    calls = scored_calls(outcomes)
    minutes = sum(call.duration_s for call in calls) / 60
    return Side(gather(calls), minutes, max((call.repeat for call in calls), default=1))


def gather(calls: Iterable[ScoredCall]) -> dict[NamedMetric, Evidence]:
    """Reads each call once. A figure that no call has a value for is left out."""

    @cache
    def measures(suite: str) -> list[NamedMetric]:
        return [measure for part in measures_of(suite) for measure in compared_measures(part)]

    found: dict[NamedMetric, Evidence] = defaultdict(Evidence)
    for call in calls:
        by_kind: dict[object, list[tuple[None, Moment]]] = {}
        for measure in measures(call.suite):
            _add(found[measure], measure, call, by_kind)
    for measure, evidence in found.items():
        if measure.metric.controls:
            _take_off_controls(evidence, measure)
    in_order = sorted(found, key=lambda measure: place_in_a_comparison(measure.part))
    return {measure: found[measure] for measure in in_order if found[measure].observations}


def _add(
    evidence: Evidence,
    measure: NamedMetric,
    call: ScoredCall,
    by_kind: dict[object, list[tuple[None, Moment]]],
) -> None:
    """`by_kind` keeps the call's moments of each kind, so that they are sifted once."""
    metric = measure.metric

    def rows(kind: AnyKind) -> list[tuple[None, Moment]]:
        if kind not in by_kind:
            by_kind[kind] = [(None, m) for m in call.moments if kind.holds(m)]
        return by_kind[kind]

    if metric.of_call:
        if (value := metric.of_call(call)) is not None:
            weight = metric.call_weight(call) if metric.call_weight else 1.0
            evidence.observations.append(Observation(call.key, None, value, call.repeat, weight))
    elif metric.kind:
        for number, (_, moment, value) in enumerate(metric.observed(rows(metric.kind))):
            evidence.observations.append(Observation(call.key, moment.get("id", number), value, call.repeat))
            if metric.changed or metric.controls or (metric.gated and measure.part.plays_a_caller):
                evidence.sources.append(Origin(call, moment))
    if metric.controls:
        for stratum, samples in metric.by_stratum(rows(metric.controls.kind), of_controls=True).items():
            evidence.controls.setdefault(stratum, []).extend(value for _, value in samples)


def _take_off_controls(evidence: Evidence, measure: NamedMetric) -> None:
    """As in the run's own excess, a moment whose stratum has no controls is left out."""
    assert measure.metric.controls
    rates = {stratum: fmean(values) for stratum, values in evidence.controls.items()}
    matched = [
        (seen._replace(value=seen.value - rates[stratum]), source)
        for seen, source in zip(evidence.observations, evidence.sources, strict=True)
        if (stratum := measure.metric.controls.stratum(source.moment)) is not None and stratum in rates
    ]
    evidence.observations = [seen for seen, _ in matched]
    evidence.sources = [source for _, source in matched]


def control_variance(measure: NamedMetric, base: Evidence, new: Evidence) -> float:
    """The controls' own noise in the difference of an excess, which all the moments of a stratum share."""
    if not (controls := measure.metric.controls):
        return 0.0
    in_base = {(seen.call, seen.id) for seen in base.observations}
    strata = Counter(
        controls.stratum(source.moment)
        for seen, source in zip(new.observations, new.sources, strict=True)
        if (seen.call, seen.id) in in_base
    )
    variance = 0.0
    for stratum, count in strata.items():
        sides = [side.controls.get(stratum, []) for side in (base, new) if stratum is not None]
        rate = fmean(value for own in sides for value in own)
        variance += (
            (count / strata.total()) ** 2 * rate * (1 - rate) * sum(1 / max(1, len(own)) for own in sides)
        )
    return variance
