"""From moments and calls to figures. Every metric is computed here."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from talkover.core.figures import Bootstrap, Figure, Sample, Term, mean_of_rates, ratio, widened, wilson
from talkover.suites.metric import AnyMetric, Rows
from talkover.suites.moment import Moment
from talkover.suites.part import AnyKind
from talkover.suites.scored import ScoredCall


class Samples(Sequence[Sample]):
    """A list of samples in a seventh of the memory."""

    def __init__(self, clusters: Sequence[Hashable]) -> None:
        self._clusters, self._places, self.values = clusters, array("I"), array("d")

    def append(self, place: int, value: float) -> None:
        """`place` is its cluster's."""
        self._places.append(place)
        self.values.append(value)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self._clusters[self._places[index]], self.values[index]

    def __iter__(self) -> Iterator[Sample]:
        return zip(map(self._clusters.__getitem__, self._places), self.values, strict=True)


class Totals:
    """Gathers the metrics' values a call at a time, and keeps only the numbers."""

    def __init__(self, metrics: Iterable[AnyMetric]) -> None:
        self.clusters: list[Hashable] = []  # those that gave any value
        self._places: dict[Hashable, int] = {}
        self._samples = {
            metric: Samples(self.clusters) for metric in metrics if metric.kind or metric.of_call
        }
        self._weights = {metric: Samples(self.clusters) for metric in self._samples if metric.call_weight}
        self._too_slow: Counter[AnyMetric] = Counter()
        self._with_controls: dict[AnyMetric, list[tuple[Hashable, Moment]]] = defaultdict(list)

    def add(self, cluster: Hashable, call: ScoredCall) -> None:
        self.add_moments([(cluster, moment) for moment in call.moments])
        for metric, samples in self._samples.items():
            if metric.of_call and (value := metric.of_call(call)) is not None:
                weight = metric.call_weight(call) if metric.call_weight else 1.0
                samples.append(self._place(cluster), weight * value)
                if metric.call_weight:
                    self._weights[metric].append(self._place(cluster), weight)

    def add_moments(self, rows: Rows) -> None:
        @cache  # so that many moments are sifted once a kind
        def of_kind(kind: AnyKind) -> Rows:
            return [row for row in rows if kind.holds(row[1])]

        for metric, samples in self._samples.items():
            if metric.kind and metric.controls:
                self._with_controls[metric] += [*of_kind(metric.kind), *of_kind(metric.controls.kind)]
            elif metric.kind:
                for cluster, moment in metric.counted(of_kind(metric.kind)):
                    if (value := metric.value(moment)) is not None:
                        samples.append(self._place(cluster), value)
                    elif metric.too_slow:
                        self._too_slow[metric] += metric.too_slow(moment)

    def _place(self, cluster: Hashable) -> int:
        if cluster not in self._places:
            self._places[cluster] = len(self.clusters)
            self.clusters.append(cluster)
        return self._places[cluster]

    def figures(self, bootstrap: Bootstrap) -> dict[str, Any]:
        """Nested by their keys."""
        figures: dict[str, Any] = {}
        for metric in self._samples:
            *groups, name = metric.key.split(".")
            place = figures
            for group in groups:
                place = place.setdefault(group, {})
            place[name] = self._figure(metric, bootstrap)
        return figures

    def _figure(self, metric: AnyMetric, bootstrap: Bootstrap) -> Figure | None:
        samples = self._samples[metric]
        if metric.controls:
            return _against_controls(metric, self._with_controls[metric], bootstrap)
        if metric.call_weight:
            return bootstrap.figure(
                ratio(bootstrap.sums(samples), bootstrap.sums(self._weights[metric])), samples
            )
        if metric.statistic == "percentile":
            figure = bootstrap.percentile(samples, metric.percentile)
            if figure and (too_slow := self._too_slow[metric]):
                figure["too_slow"] = too_slow
                figure["with_too_slow"] = _with_too_slow(samples.values, too_slow, metric.percentile)
            return figure
        if metric.unit == "rate":
            return bootstrap.rate(samples)
        return bootstrap.figure(bootstrap.means(samples), samples)


def compute_figures(metrics: Iterable[AnyMetric], rows: Rows, bootstrap: Bootstrap) -> dict[str, Any]:
    """For metrics of moments, which need no calls."""
    (totals := Totals(metrics)).add_moments(rows)
    return totals.figures(bootstrap)


def _with_too_slow(times: Sequence[float], too_slow: int, percentile: float) -> float | None:
    """A time flatters an agent if its slowest moments have none. A limit must hold with them too."""
    rank = (len(times) + too_slow - 1) * percentile / 100
    return float(np.interp(rank, range(len(times)), sorted(times))) if rank <= len(times) - 1 else None


def _against_controls(metric: AnyMetric, rows: Rows, bootstrap: Bootstrap) -> Figure | None:
    """Each draw matches afresh. A moment whose stratum has no controls is left out."""
    moments, controls = metric.by_stratum(rows), metric.by_stratum(rows, of_controls=True)
    matched: list[Sample] = []
    count = happened = expected = bootstrap.counts([])
    squared_weights = 0.0
    for stratum in sorted(moments.keys() & controls.keys()):
        own, base = moments[stratum], controls[stratum]
        base_rate = bootstrap.means(base)
        has_controls = ~np.isnan(base_rate)
        count = count + bootstrap.counts(own) * has_controls
        happened = happened + bootstrap.sums(own) * has_controls
        expected = expected + bootstrap.counts(own) * np.nan_to_num(base_rate)
        matched += own
        squared_weights += len(own) ** 2 / len(base)
    base_rate = ratio(expected, count)
    if not matched:
        return None
    # Controls weigh unequally, so they count for fewer: Kish's effective sample size.
    controls_term = Term(1, float(base_rate[0]), len(matched) ** 2 / squared_weights)
    if metric.statistic == "excess":
        excess = bootstrap.figure(ratio(happened, count) - base_rate, matched)
        return widened(excess, [*mean_of_rates([matched]), controls_term._replace(weight=-1)])
    if control := bootstrap.figure(base_rate, matched):
        control["effective_n"] = round(controls_term.n)
        if "caution" in control:
            control["wilson95"] = wilson(control["value"] * controls_term.n, controls_term.n)
    return control
