"""A metric is a figure's one definition. Summaries, limits, comparisons and reports all read it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from talkover.core.figures import Figure, Sample
from talkover.core.rows import Row, Unit
from talkover.suites.moment import Moment, MomentKind
from talkover.suites.scored import ScoredCall

Rows = Sequence[tuple[Hashable, Moment]]  # each moment with its cluster
Direction = Literal["higher", "lower"]
Shown = Literal["row", "detail", "hidden"]
CORRELATED_WEIGHT = 0.25  # the risk weight of a figure that mostly moves with another gated one


@dataclass(frozen=True, eq=False)
class MatchedControls[M: Moment]:
    """Moments with no stimulus, which a moment is held against where `stratum` is the same."""

    kind: MomentKind[M]
    stratum: Callable[[M], float | None]


@dataclass(frozen=True, eq=False)
class Metric[M: Moment]:
    key: str  # its dotted path in the suite's figures
    label: str
    unit: Unit = "rate"
    # How it is computed: from each scored moment of a kind.
    kind: MomentKind[M] | None = None
    value: Callable[[M], float | None] = lambda moment: None  # None where a moment does not count
    statistic: Literal["mean", "percentile", "control_rate", "excess"] = "mean"
    percentile: float = 50
    controls: MatchedControls[M] | None = None  # for a control rate or an excess
    counts_when_dropped_for: Collection[str] = ()  # these reasons do not keep a moment out of this figure
    too_slow: Callable[[M], bool] | None = None  # for a time: it has none, since it never came
    # Or else from each whole call. A figure that has neither is its part's own work.
    of_call: Callable[[ScoredCall], float | None] | None = None
    call_weight: Callable[[ScoredCall], float] | None = None  # in the mean of the calls

    # How runs are compared. A figure that has neither of the first two is not.
    better: Direction | None = None
    compared_either_way: bool = False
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
        own = self.counted(rows, kind)
        return [(cluster, m, value) for cluster, m in own if (value := self.value(m)) is not None]

    def counted(self, rows: Rows, kind: MomentKind[M] | None = None) -> list[tuple[Hashable, M]]:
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


AnyMetric = Metric[Any]
