"""A metric with the part of the result that it belongs to, and each moment's share in it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from talkover.core.figures import Figure
from talkover.core.result import Result
from talkover.decisions.paired import Observed
from talkover.suites.metric import AnyMetric
from talkover.suites.moment import Moment
from talkover.suites.part import AnyPart
from talkover.suites.registry import find_part
from talkover.suites.suite import Call, Outcome


@dataclass(frozen=True)
class Measure:
    part: AnyPart
    metric: AnyMetric

    @property
    def name(self) -> str:
        """Its dotted path in a result."""
        return f"{self.part.key}.{self.metric.key}"

    @property
    def label(self) -> str:
        return self.metric.compared_as or self.metric.label

    @property
    def is_detail(self) -> bool:
        return self.metric.shown == "detail"

    @property
    def full_label(self) -> str:
        """A detail's label means little without the heading that it stands under."""
        earlier = self.part.metrics[: self.part.metrics.index(self.metric)]
        headings = [Measure(self.part, m) for m in earlier if m.better and m.shown != "detail"]
        return f"{headings[-1].label}: {self.label}" if self.is_detail and headings else self.label

    def figure(self, result: Result) -> Figure | None:
        return self.metric.figure(result.get(self.part.key))


def compared_measures(part: AnyPart) -> Iterator[Measure]:
    return (Measure(part, metric) for metric in part.metrics if metric.better and metric.kind)


def find_measure(name: str) -> Measure | None:
    """By its dotted path in a result, which may lead through a breakdown such as `by_voice.f-gb`."""
    key, _, path = name.partition(".")
    if not (part := find_part(key)):
        return None
    in_group = path.startswith("by_")
    found = [m for m in part.metrics if path == m.key or (in_group and path.endswith(f".{m.key}"))]
    return Measure(part, max(found, key=lambda metric: len(metric.key))) if found else None


@dataclass(frozen=True)
class Observations:
    """One run's moments, as one metric counts them."""

    values: Observed  # an excess has the control rate taken off
    first: dict[Hashable, tuple[Call, Moment]]  # each moment in its first repeat
    controls: dict[float, list[float]]  # by stratum


def observe(measure: Measure, outcomes: Sequence[Outcome]) -> Observations:
    metric = measure.metric
    own = [(call, score) for call, score in outcomes if score and measure.part.covers(call.suite)]
    calls: dict[Hashable, Call] = {number: call for number, (call, _) in enumerate(own)}
    rows = [(number, moment) for number, (_, score) in enumerate(own) for moment in score["moments"]]
    controls = {
        stratum: [value for _, value in samples]
        for stratum, samples in metric.by_stratum(rows, of_controls=True).items()
    }
    rates = {stratum: fmean(values) for stratum, values in controls.items()}
    values: dict[tuple[Hashable, Hashable], dict[int, float]] = defaultdict(dict)
    first: dict[Hashable, tuple[Call, Moment]] = {}
    for number, moment, value in metric.observed(rows):
        if metric.controls:
            if (stratum := metric.controls.stratum(moment)) is None or stratum not in rates:
                continue
            value -= rates[stratum]
        if "id" in moment:
            call = calls[number]
            key = ((call.id, call.condition), moment["id"])
            values[key][call.repeat] = value
            first.setdefault(key, (call, moment))
    return Observations(values, first, controls)
