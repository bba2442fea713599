"""A figure is a value with its count and a 95% interval. With nothing to count, it is None.

Intervals are Cekura's: a seeded percentile bootstrap over clusters (calls, or scripts), because the
moments of one call are not independent.
"""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NotRequired

import numpy as np
from numpy.typing import NDArray

from talkover.core.text import pluralise
from talkover.core.typed import Stored

SEED = 7
DRAWS = 2000
BOOTSTRAP = f"bootstrap:{DRAWS},seed={SEED}"  # for signatures
FEW_CLUSTERS = 10
_LEVEL = 0.95
_Z = 1.959963984540054

Values = NDArray[np.float64]
Places = NDArray[np.intp]
Sample = tuple[Hashable, float]  # a moment's cluster, and its value


class Figure(Stored):
    value: float
    ci95: list[float] | None
    n: int
    caution: NotRequired[str]  # why ci95 is likely too narrow
    wilson95: NotRequired[list[float]]  # a second interval for such a rate, or a sum of rates
    effective_n: NotRequired[int]  # for a control rate, whose n counts the stimuli: the controls behind it
    too_slow: NotRequired[int]  # for a time: the moments that it leaves out, since they took too long
    with_too_slow: NotRequired[float | None]  # its value with those as the slowest. None if it is among them


def in_id_order(ids: Collection[str]) -> list[str]:
    """Numeric ids by their value, as published intervals order them, and then the others."""
    return sorted(ids, key=lambda id_: (0, len(id_.lstrip("0")), id_) if id_.isdecimal() else (1, 0, id_))


def wilson(successes: float, n: float) -> list[float]:
    centre = (successes + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(successes * (n - successes) / n + _Z**2 / 4) / (n + _Z**2)
    return [centre - half if successes else 0.0, centre + half if successes < n else 1.0]


class Term(NamedTuple):
    """A rate, and its weight in a sum of rates."""

    weight: float
    rate: float
    n: float


def mean_of_rates(groups: Sequence[Sequence[Sample]]) -> list[Term]:
    own = [group for group in groups if group]
    return [Term(1 / len(own), sum(value for _, value in group) / len(group), len(group)) for group in own]


def widened(figure: Figure | None, terms: Sequence[Term]) -> Figure | None:
    """A weighted sum of rates gets a second interval where a single rate would: Newcombe's, from Wilson's."""
    if figure and "caution" in figure:
        moves = [sorted(weight * (end - rate) for end in wilson(rate * n, n)) for weight, rate, n in terms]
        down, up = (math.hypot(*side) for side in zip(*moves, strict=True))
        figure["wilson95"] = [figure["value"] - down, figure["value"] + up]
    return figure


def add_caution(figure: Figure, clusters: int, noun: str) -> None:
    """If its interval, which was drawn from that many clusters, is likely too narrow."""
    if clusters < FEW_CLUSTERS:
        figure["caution"] = f"rests on {pluralise(clusters, noun)}"
    elif (bounds := figure["ci95"]) and bounds[0] == bounds[1]:
        figure["caution"] = "every draw gave the same value"


def ratio(above: Values, below: Values) -> Values:
    """NaN where there is nothing to divide by."""
    quotient = np.full(len(above), np.nan)
    np.divide(above, below, out=quotient, where=below > 0)
    return quotient


def _blocks(matrix: NDArray[Any], width: int) -> Iterator[NDArray[Any]]:
    """A few rows at a time, so that what is made from them, `width` values a row, stays small."""
    rows = max(1, 500_000 // max(width, 1))
    return (matrix[start : start + rows] for start in range(0, len(matrix), rows))


class Bootstrap:
    """One set of draws over `clusters`, in the order given.

    Its arrays of values hold the point estimate first and then one value a draw, NaN where undefined,
    so that a derived figure is plain arithmetic on them.
    """

    def __init__(self, clusters: Sequence[Hashable]) -> None:
        self._column = {cluster: i for i, cluster in enumerate(clusters)}
        n = len(clusters)
        self._times_drawn = np.ones((1 + DRAWS if n > 1 else 1, n), np.uint8)  # a byte each keeps it small
        generator = np.random.default_rng(SEED)
        for rows in _blocks(self._times_drawn[1:], n):
            draws = generator.integers(0, n, size=rows.shape) + n * np.arange(len(rows))[:, None]
            rows[:] = np.bincount(draws.ravel(), minlength=rows.size).reshape(rows.shape)

    def sums(self, samples: Iterable[Sample]) -> Values:
        by_cluster = np.zeros(len(self._column))
        for cluster, value in samples:
            by_cluster[self._column[cluster]] += value
        return self._weighted(by_cluster)

    def _weighted(self, by_cluster: Values) -> Values:
        blocks = _blocks(self._times_drawn, len(by_cluster))
        return np.concatenate([np.einsum("ij,j->i", rows, by_cluster) for rows in blocks])

    def counts(self, samples: Iterable[Sample]) -> Values:
        return self.sums((cluster, 1) for cluster, _ in samples)

    def means(self, samples: Sequence[Sample]) -> Values:
        return ratio(self.sums(samples), self.counts(samples))

    def rate(self, outcomes: Sequence[Sample]) -> Figure | None:
        """The share of true outcomes."""
        figure = self.figure(self.means(outcomes), outcomes)
        if figure and "caution" in figure:
            figure["wilson95"] = wilson(sum(outcome for _, outcome in outcomes), len(outcomes))
        return figure

    def percentile(self, samples: Sequence[Sample], q: float) -> Figure | None:
        return self.figure(self.percentiles(samples, q), samples)

    def percentiles(self, samples: Sequence[Sample], q: float) -> Values:
        """Interpolated linearly, over the pooled samples."""
        if not samples:
            return np.full(len(self._times_drawn), np.nan)
        values = np.fromiter((value for _, value in samples), float)
        columns = np.fromiter((self._column[cluster] for cluster, _ in samples), np.intp)
        order = np.argsort(values, kind="stable")
        values, columns = values[order], columns[order]
        sizes = self._drawn(columns)
        position = np.maximum(sizes - 1, 0) * (q / 100)
        low, high = values[
            self._ranked(columns, np.stack([np.floor(position), np.ceil(position)]), sizes > 0)
        ]
        between: Values = low + (high - low) * (position % 1)
        return np.where(sizes > 0, between, np.nan)

    def _drawn(self, columns: Places) -> Values:
        """How many of the samples in these clusters each draw holds."""
        return self._weighted(np.bincount(columns, minlength=len(self._column)).astype(float))

    def _ranked(self, columns: Places, ranks: Values, matters: NDArray[np.bool_]) -> Places:
        """Which of the sorted samples has each rank in its draw. `ranks` has one column a draw.

        No draw is ever built: running counts tell. They cover only a band of the samples around the point
        estimate, which is widened until it holds every draw's answer.
        """
        margin = 4 * math.isqrt(len(columns))
        while True:
            first = max(0, int(ranks[0, 0]) - margin)
            band = columns[first : int(ranks[0, 0]) + margin + 1]
            wanted = (ranks - self._drawn(columns[:first])).astype(np.int32)
            if ((wanted[0] >= 0) & (wanted[1] < self._drawn(band)))[matters].all():
                break
            margin *= 2
        found = []
        for rows, own in zip(
            _blocks(self._times_drawn, len(band)), _blocks(wanted.T, len(band)), strict=True
        ):
            counts = np.cumsum(rows.take(band, axis=1), axis=1, dtype=np.int32)
            found.append([np.count_nonzero(counts <= rank[:, None], axis=1) for rank in own.T])
        places: Places = np.minimum(first + np.concatenate(found, axis=1), len(columns) - 1)
        return places

    @staticmethod
    def interval(values: Values) -> list[float] | None:
        drawn = values[1:][~np.isnan(values[1:])]
        return np.percentile(drawn, [100 * (1 - _LEVEL) / 2, 97.5]).tolist() if len(drawn) else None

    @staticmethod
    def figure(values: Values, samples: Sequence[Sample]) -> Figure | None:
        """The figure of `values`, which were worked out from `samples`."""
        if not samples or np.isnan(values[0]):
            return None
        bounds = Bootstrap.interval(values)
        figure = Figure(value=float(values[0]), ci95=bounds, n=len(samples))
        add_caution(figure, len({cluster for cluster, _ in samples}), "independent group")
        return figure
