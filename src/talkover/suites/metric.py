"""A metric is a figure's one definition. Summaries, limits, comparisons and reports all read it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, cast

import numpy as np

from talkover.core.figures import Bootstrap, Figure, Sample, Term, mean_of_rates, ratio, widened, wilson
from talkover.core.rows import Row, Unit
from talkover.suites.moment import M, Moment, MomentKind

Rows = Sequence[tuple[Hashable, Moment]]  # each moment with its cluster
Direction = Literal["higher", "lower"]
Shown = Literal["row", "detail", "hidden"]
CORRELATED_WEIGHT = 0.25  # the risk weight of a figure that mostly moves with another gated one


@dataclass(frozen=True, eq=False)
class MatchedControls(Generic[M]):
    """Moments with no stimulus, which a moment is held against where `stratum` is the same."""

    kind: MomentKind[M]
    stratum: Callable[[M], float | None]


@dataclass(frozen=True, eq=False)
class Metric(Generic[M]):
    key: str  # its dotted path in the suite's figures
    label: str
    unit: Unit = "rate"
    # How it is computed: from each scored moment of a kind. A figure with no kind is its suite's own work.
    kind: MomentKind[M] | None = None
    value: Callable[[M], float | None] = lambda moment: None  # None where a moment does not count
    statistic: Literal["mean", "percentile", "control_rate", "excess"] = "mean"
    percentile: float = 50
    controls: MatchedControls[M] | None = None  # for a control rate or an excess
    counts_when_dropped_for: Collection[str] = ()  # these reasons do not keep a moment out of this figure
    too_slow: Callable[[M], bool] | None = None  # for a time: it has none, since it never came
    # How runs are compared. A figure that has neither of the first two is not.
    of_call: Callable[[Any], float | None] | None = None  # a whole call's value, from its score
    better: Direction | None = None
    call_weight: Callable[[Any], float] = lambda score: 1.0  # in a mean of calls that are not paired
    gated: bool = False  # `check --baseline` fails if it is worse
    fatal: bool = False  # it counts calls that were lost to the caller, so even a few new ones matter
    risk_weight: float = 1.0  # its share of the gate's false alarms, beside the other gated figures
    changed: tuple[str, str] | None = None  # what to say of a moment whose value rose, and of one that fell
    # How it is shown.
    shown: Shown = "row"
    compared_as: str | None = None  # its label in a comparison, where it has other neighbours
    tuned_as: str | None = None  # its column in a tuning. With none in a suite, the gated ones are shown
    plotted_as: str | None = None  # the name under which its moments' values are plotted

    def figure(self, figures: object) -> Figure | None:
        """None too in a result from a release that did not have it."""
        for key in self.key.split("."):
            figures = figures.get(key) if isinstance(figures, Mapping) else None
        return cast(Figure | None, figures)

    def row(self, figures: object, label: str | None = None) -> Row:
        """Under a label of its own, it is no detail of the row before."""
        return Row(label or self.label, self.figure(figures), self.unit, not label and self.shown == "detail")

    def observed(self, rows: Rows, kind: MomentKind[M] | None = None) -> list[tuple[Hashable, M, float]]:
        """The moments that count, each with its cluster and its value."""
        own = self._counted(rows, kind)
        return [(cluster, m, value) for cluster, m in own if (value := self.value(m)) is not None]

    def _counted(self, rows: Rows, kind: MomentKind[M] | None = None) -> list[tuple[Hashable, M]]:
        if not (kind := kind or self.kind):
            return []
        return [
            (cluster, cast(M, moment))
            for cluster, moment in rows
            if kind.is_scored(moment)
            or (moment.get("dropped") in self.counts_when_dropped_for and kind.holds(moment))
        ]

    def samples(self, rows: Rows) -> list[Sample]:
        return [(cluster, value) for cluster, _, value in self.observed(rows)]

    def by_stratum(self, rows: Rows, *, of_controls: bool = False) -> dict[float, list[Sample]]:
        strata = defaultdict(list)
        if self.controls:
            for cluster, moment, value in self.observed(rows, self.controls.kind if of_controls else None):
                if (stratum := self.controls.stratum(moment)) is not None:
                    strata[stratum].append((cluster, value))
        return dict(strata)

    def compute(self, rows: Rows, bootstrap: Bootstrap) -> Figure | None:
        if self.controls:
            return self._against_controls(rows, bootstrap)
        samples = self.samples(rows)
        if self.statistic == "percentile":
            return self._with_left_out(bootstrap.percentile(samples, self.percentile), samples, rows)
        if self.unit == "rate":
            return bootstrap.rate(samples)
        return bootstrap.figure(bootstrap.means(samples), samples)

    def _with_left_out(self, figure: Figure | None, samples: Sequence[Sample], rows: Rows) -> Figure | None:
        """A time flatters an agent if its slowest moments have none. A limit must hold with them too."""
        if not self.too_slow:
            return figure
        left_out = sum(self.too_slow(m) for _, m in self._counted(rows) if self.value(m) is None)
        if figure and left_out:
            times = [value for _, value in samples]
            rank = (len(times) + left_out - 1) * self.percentile / 100
            figure["too_slow"] = left_out
            figure["with_too_slow"] = (
                float(np.interp(rank, range(len(times)), sorted(times))) if rank <= len(times) - 1 else None
            )
        return figure

    def _against_controls(self, rows: Rows, bootstrap: Bootstrap) -> Figure | None:
        """Each draw matches afresh. A moment whose stratum has no controls is left out."""
        moments, controls = self.by_stratum(rows), self.by_stratum(rows, of_controls=True)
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
        if self.statistic == "excess":
            excess = bootstrap.figure(ratio(happened, count) - base_rate, matched)
            return widened(excess, [*mean_of_rates([matched]), controls_term._replace(weight=-1)])
        if control := bootstrap.figure(base_rate, matched):
            control["effective_n"] = round(controls_term.n)
            if "caution" in control:
                control["wilson95"] = wilson(control["value"] * controls_term.n, controls_term.n)
        return control


AnyMetric = Metric[Any]


def compute_figures(metrics: Iterable[AnyMetric], rows: Rows, bootstrap: Bootstrap) -> dict[str, object]:
    """Those that come from moments, nested by their keys."""
    figures: dict[str, object] = {}
    own_rows: dict[tuple[object, object], Rows] = {}  # so that many moments are sifted once a kind
    for metric in metrics:
        if not metric.kind:
            continue
        kinds = (metric.kind, metric.controls.kind if metric.controls else metric.kind)
        if kinds not in own_rows:
            own_rows[kinds] = [row for row in rows if kinds[0].holds(row[1]) or kinds[1].holds(row[1])]
        *groups, name = metric.key.split(".")
        place = figures
        for group in groups:
            place = cast(dict[str, object], place.setdefault(group, {}))
        place[name] = metric.compute(own_rows[kinds], bootstrap)
    return figures
