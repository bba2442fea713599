"""A metric with the part of the result that it belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass

from talkover.core.figures import Figure
from talkover.core.result import Result
from talkover.suites.metric import AnyMetric
from talkover.suites.part import AnyPart
from talkover.suites.registry import find_part


@dataclass(frozen=True)
class NamedMetric:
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
        headings = [NamedMetric(self.part, m) for m in earlier if m.better and m.shown != "detail"]
        return f"{headings[-1].label}: {self.label}" if self.is_detail and headings else self.label

    @property
    def is_rate(self) -> bool:
        return self.metric.unit in ("rate", "points") and self.percentile is None

    @property
    def is_of_calls(self) -> bool:
        """Whether each call gives it one value."""
        return bool(self.metric.of_call or self.metric.fatal)

    @property
    def percentile(self) -> float | None:
        return self.metric.percentile if self.metric.statistic == "percentile" else None

    def worse_by(self, change: float) -> float:
        """Where neither direction is better, any change counts."""
        return {"higher": -change, "lower": change, None: abs(change)}[self.metric.better]

    def figure(self, result: Result) -> Figure | None:
        return self.metric.figure(result.get(self.part.key))


def compared_measures(part: AnyPart) -> Iterator[NamedMetric]:
    return (
        NamedMetric(part, metric) for metric in part.metrics if metric.better or metric.compared_either_way
    )


def find_measure(name: str) -> NamedMetric | None:
    """By its dotted path in a result, which may lead through a breakdown such as `by_voice.f-gb`."""
    key, _, path = name.partition(".")
    if not (part := find_part(key)):
        return None
    in_group = path.startswith("by_")
    found = [m for m in part.metrics if path == m.key or (in_group and path.endswith(f".{m.key}"))]
    return NamedMetric(part, max(found, key=lambda metric: len(metric.key))) if found else None
