"""The difference between two runs on the same moments. docs/compare.md gives the method."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from talkover.core.figures import Values
from talkover.core.student import t_critical

# For each call and moment, its value in each repeat that scored it.
Observed = Mapping[tuple[Hashable, Hashable], Mapping[int, float]]

_POWER_Z = 0.84  # for 80%
_MAX_REPEATS = 1000


@dataclass(frozen=True)
class Estimate:
    difference: float
    error: float
    df: int

    def margin_of_error(self, tail: float) -> float:
        """Half the width of the interval that leaves out `tail` on each side."""
        return t_critical(self.df, tail) * self.error if self.df else math.inf

    def significant_sign(self, tail: float) -> int:
        """1 or -1 if the difference is beyond chance, and otherwise 0."""
        return (
            int(np.sign(self.difference)) if abs(self.difference) > self.margin_of_error(tail) + 1e-12 else 0
        )


class Pairs:
    """The moments that both runs scored. `base` and `new` have a row a moment and a column a repeat."""

    def __init__(self, base: Observed, new: Observed) -> None:
        self.keys = [key for key in base if key in new]
        calls: dict[Hashable, int] = {}
        self._call = np.array([calls.setdefault(call, len(calls)) for call, _ in self.keys], int)
        self.calls = len(calls)
        self.base, self.new = (_table([side[key] for key in self.keys]) for side in (base, new))

    def mean_difference(self, extra_variance: float = 0.0) -> Estimate:
        return self._estimate(self.base, self.new, extra_variance)

    def share_above(self, q: float, shift: float) -> Estimate:
        """With `shift` taken off the new values: how many more of them pass the pooled percentile."""
        new = self.new - shift
        pooled = np.concatenate([self.base.ravel(), new.ravel()])
        bar = np.percentile(pooled[~np.isnan(pooled)], q)
        return self._estimate(*((np.sign(side - bar) + 1) / 2 for side in (self.base, new)))

    def shift_interval(self, q: float, tail: float) -> list[float | None]:
        """The shifts of a percentile that the data cannot rule out. None stands for no bound."""
        widest = (
            float(
                max(np.nanmax(self.base), np.nanmax(self.new))
                - min(np.nanmin(self.base), np.nanmin(self.new))
            )
            + 1
        )
        point = float(np.nanpercentile(self.new, q) - np.nanpercentile(self.base, q))

        def bound(direction: int) -> float | None:
            inside, outside = point, direction * widest
            if self.share_above(q, outside).significant_sign(tail) != -direction:
                return None
            while abs(outside - inside) > 0.25:
                middle = (inside + outside) / 2
                ruled_out = self.share_above(q, middle).significant_sign(tail) == -direction
                inside, outside = (inside, middle) if ruled_out else (middle, outside)
            return outside

        return [bound(-1), bound(1)]

    def repeats_to_settle(self, estimate: Estimate, tail: float) -> int | None:
        """Of both runs, to show the difference seen four times in five, were it the true one."""
        if not estimate.difference:
            return None
        now = 2 / (1 / self.base.shape[1] + 1 / self.new.shape[1])
        for repeats in range(math.floor(now) + 1, _MAX_REPEATS + 1):
            df = min(2 * self.calls * (repeats - 1), 100)
            error = estimate.error * math.sqrt(now / repeats)
            if (t_critical(df, tail) + _POWER_Z) * error <= abs(estimate.difference):
                return repeats
        return None

    def _estimate(self, base: Values, new: Values, extra_variance: float = 0.0) -> Estimate:
        differences = np.nanmean(new, axis=1) - np.nanmean(base, axis=1)
        by_call, df = self._variance_by_call(base, new, differences)
        # A few calls can agree by luck, so never trust them beyond what independent moments would give.
        weights = sum(1 / (~np.isnan(side)).sum(axis=1) for side in (base, new))
        by_moment = float(np.sum(np.nanvar(np.hstack([base, new]), axis=1, ddof=1) * weights))
        variance = max(by_call, by_moment) / len(differences) ** 2 + extra_variance
        return Estimate(float(differences.mean()), math.sqrt(variance), df)

    def _variance_by_call(self, base: Values, new: Values, differences: Values) -> tuple[float, int]:
        """Of the summed difference. Repeats show the noise itself; without them, calls must stand in."""
        df = self.calls * (base.shape[1] + new.shape[1] - 2)
        if not df:
            spread = np.bincount(self._call, differences - differences.mean())
            return float(spread @ spread) * self.calls / max(self.calls - 1, 1), self.calls - 1
        squares = 0.0
        for side in (base, new):
            for residuals in np.nan_to_num(side - np.nanmean(side, axis=1, keepdims=True)).T:
                spread = np.bincount(self._call, residuals)
                squares += float(spread @ spread)
        return squares * self.calls / df * (1 / base.shape[1] + 1 / new.shape[1]), df


def _table(rows: Sequence[Mapping[int, float]]) -> Values:
    repeats = sorted({repeat for row in rows for repeat in row})
    return np.array([[row.get(repeat, np.nan) for repeat in repeats] for row in rows], float)
