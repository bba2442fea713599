"""The difference in one figure between two sides, with its uncertainty. docs/gate.md gives the method."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from talkover.core.figures import Places, Values
from talkover.core.student import t_critical
from talkover.decisions.ranks import RankShift

_MAX_DF = 200
_MIN_DIFFERING = 3  # fewer pairs than this that differ could never show a change
_CORRELATION = 0.25  # assumed between the moments of a call, where the calls cannot show it
_CALL_SPREAD = 0.15  # assumed between calls, as a share of a time, where they are too few to show it
_FEW_DF = 3
_TRIMMED = 0.1  # of the times at each end, for a median's shift
_TRIMMED_MORE, _MIN_TO_TRIM_MORE = 0.3, 20
_MIN_IN_TAIL = 8


class Observation(NamedTuple):
    call: Hashable  # these two are the same on both sides of a pair
    id: Hashable
    value: float
    repeat: int = 1
    weight: float = 1.0  # in an unpaired mean


@dataclass(frozen=True)
class Estimate:
    base: float
    new: float
    n: int
    shift: float  # what is tested: `new` less `base` or, for a percentile, the move of the values around it
    error: float
    df: float
    testable: bool
    smaller_side: int  # the values on the side that has fewer, with each repeat counted
    changed_both_ways: float = 0.0  # of a paired rate: the share of pairs whose changes cancel each other
    independent_n: float | None = None  # for a rate: how many independent moments the pairs are worth

    def critical(self, tail: float) -> float:
        return t_critical(min(round(self.df), _MAX_DF), tail) if self.df >= 1 else math.inf

    def margin_of_error(self, tail: float) -> float:
        """Half the width of the interval that leaves out `tail` on each side."""
        return self.critical(tail) * self.error if self.df >= 1 else math.inf

    def significant_sign(self, tail: float) -> int:
        """1 or -1 if the shift is beyond chance, and otherwise 0."""
        is_beyond = self.testable and abs(self.shift) > self.margin_of_error(tail) + 1e-12
        return int(np.sign(self.shift)) if is_beyond else 0

    def bound(self, tail: float, direction: int) -> float:
        """The furthest that the true difference can be in that direction, but for `tail` of the time."""
        margin = self.margin_of_error(tail)
        if self.independent_n and math.isfinite(margin):
            # As in Wilson's interval: moments that did not change this time still could.
            squared = self.critical(tail) ** 2
            margin = max(margin, squared / (self.independent_n + squared))
        return direction * max(direction * self.shift + margin, direction * (self.new - self.base))

    def with_variance(self, extra: float) -> Estimate:
        return replace(self, error=math.sqrt(self.error**2 + extra))


def _band(sides: Sequence[Values], n: int, percentile: float) -> tuple[float, float]:
    """The quantiles between which the values are averaged, to measure a percentile's shift."""
    if percentile == 50:
        # Where many answers follow a tool call, they would drown a shift in the typical one.
        usual, narrow = ((trimmed, 1 - trimmed) for trimmed in (_TRIMMED, _TRIMMED_MORE))
        spreads = [sum(np.var(_contributions(own, band)) for own in sides) for band in (usual, narrow)]
        return narrow if n >= _MIN_TO_TRIM_MORE and spreads[1] < spreads[0] / 4 else usual
    width = min(1.0, max(2 * min(percentile, 100 - percentile) / 100, _MIN_IN_TAIL / n))
    return (1 - width, 1.0) if percentile > 50 else (0.0, width)


def _contributions(values: Values, band: tuple[float, float]) -> Values:
    """One for each value, so that their mean is the band's, and their spread gives its error (Yuen, 1974)."""
    (low, high), (least, most) = band, np.quantile(values, band, method="inverted_cdf")
    return np.asarray((np.clip(values, least, most) - low * least - (1 - high) * most) / (high - low))


def _numbered(keys: Sequence[Hashable]) -> Places:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _variance_between_calls(values: Values, calls: Places, weights: Values) -> float:
    """Of the weighted mean, by leaving out one call at a time."""
    sizes = np.bincount(calls, weights)
    if len(sizes) < 2:
        return 0.0
    residuals = np.bincount(calls, weights * (values - np.average(values, weights=weights)))
    moves = residuals / (sizes.sum() - sizes)
    return float(moves @ moves) * (len(sizes) - 1) / len(sizes)


def paired(
    base: Sequence[Observation], new: Sequence[Observation], percentile: float | None, *, is_rate: bool
) -> Estimate | None:
    """Over the moments that both sides have. None if there are none."""
    # Repeat 1 pairs with repeat 1, and so on. The side that has more repeats shares them out.
    repeats = [sorted({o.repeat for o in side}) for side in (base, new)]
    rounds = min(map(len, repeats))
    keys = [
        [(o.call, order.index(o.repeat) % rounds, o.id) for o in side] if rounds else []
        for side, order in zip((base, new), repeats, strict=True)
    ]
    in_new = set(keys[1])
    if not (pairs := {key: i for i, key in enumerate(dict.fromkeys(k for k in keys[0] if k in in_new))}):
        return None
    raw = [
        np.array([o.value for o, key in zip(side, own, strict=True) if key in pairs], float)
        for side, own in zip((base, new), keys, strict=True)
    ]
    band = None if percentile is None else _band(raw, len(pairs), percentile)
    figures, sides = [], []
    for values, own in zip(raw, keys, strict=True):
        places = np.array([pairs[key] for key in own if key in pairs], np.intp)
        sides.append(
            np.bincount(places, _contributions(values, band) if band else values) / np.bincount(places)
        )
        figures.append(float(sides[-1].mean() if percentile is None else np.percentile(values, percentile)))
    differences, calls = sides[1] - sides[0], _numbered([key[:2] for key in pairs])
    n, call_count = len(pairs), int(calls.max()) + 1
    variance, df = _paired_variance(sides[0], sides[1], calls, is_rate=is_rate)
    if not is_rate and n > 1:
        # Very few calls cannot show how much calls vary, so a generous spread stands in where it says more.
        assumed = variance + 2 * (_CALL_SPREAD * figures[0]) ** 2 / call_count
        if call_count == 1 or (df < _FEW_DF and _width(assumed, n - 1) < _width(variance, df)):
            variance, df = assumed, n - 1
    return Estimate(
        base=figures[0],
        new=figures[1],
        n=len({(call, id_) for call, _, id_ in pairs}),
        shift=round(float(differences.mean()), 9),
        error=math.sqrt(variance),
        df=min(df, n * (band[1] - band[0]) - 1) if band else df,
        testable=int(np.count_nonzero(np.abs(differences) > 1e-9)) >= _MIN_DIFFERING,
        smaller_side=n,
        changed_both_ways=float(np.abs(differences).mean() - abs(differences.mean())) if is_rate else 0.0,
        independent_n=n / (1 + (n / call_count - 1) * _CORRELATION) if is_rate else None,
    )


def _width(variance: float, df: float) -> float:
    return t_critical(min(max(1, round(df)), _MAX_DF), 0.005) * math.sqrt(variance)


def _paired_variance(base: Values, new: Values, calls: Places, *, is_rate: bool) -> tuple[float, float]:
    """Of the mean difference, with its degrees of freedom."""
    differences, sizes = new - base, np.bincount(calls)
    n, call_count = len(differences), len(sizes)
    if n < 2:
        return 0.0, _MAX_DF if is_rate else 0
    between = _variance_between_calls(differences, calls, np.ones(n))
    if is_rate:  # were nothing changed (McNemar), and no more than two unrelated runs would give
        by_moment = min(float(np.mean(differences**2)), 2 * float(np.var([base, new], ddof=1))) / n
    else:
        by_moment = float(np.var(differences, ddof=1)) / n
    # A few calls can agree by luck, so their moments are taken to be somewhat alike.
    least = by_moment * (1 + (n / call_count - 1) * _CORRELATION / max(1, call_count - 1))
    # The degrees of freedom run from the calls' to the moments', as far as the calls differ only by chance.
    residuals = differences - (np.bincount(calls, differences) / sizes)[calls]
    within = by_moment if is_rate else float(residuals @ residuals) / max(1, n - call_count) / n
    by_chance = 1.0 if between <= within + 1e-12 else within / between
    most = _MAX_DF if is_rate else n - 1
    df = 1 / (by_chance**2 / most + (1 - by_chance**2) / max(1, call_count - 1))
    return max(between, least), df


def unpaired(
    base: Sequence[Observation], new: Sequence[Observation], percentile: float | None, *, is_rate: bool
) -> Estimate | None:
    """Between two sets of different calls. None if either has no values."""
    if not base or not new:
        return None
    raw = [np.array([o.value for o in side], float) for side in (base, new)]
    band = None if percentile is None or percentile == 50 else _band(raw, min(map(len, raw)), percentile)
    ranked = RankShift(*raw) if percentile == 50 else None
    values = ranked.ranks if ranked else [_contributions(own, band) for own in raw] if band else raw
    weights = [np.array([o.weight for o in side]) for side in (base, new)]
    calls = [_numbered([o.call for o in side]) for side in (base, new)]
    means = [float(np.average(own, weights=weight)) for own, weight in zip(values, weights, strict=True)]
    # A small side can look uniform by luck, so it is given at least the spread of both.
    centred = values if is_rate else [own - mean for own, mean in zip(values, means, strict=True)]
    spread = float(np.cov(np.concatenate(centred), aweights=np.concatenate(weights)))
    variances = [
        max(_variance_between_calls(own, call, weight), spread / len(own))
        for own, call, weight in zip(values, calls, weights, strict=True)
    ]
    figures = means if percentile is None else [float(np.percentile(own, percentile)) for own in raw]
    counts = [int(call.max()) + 1 for call in calls]
    df = float(min(counts) - 1)
    if df and (total := sum(variances)):  # Welch's
        df = total**2 / sum(v**2 / (count - 1) for v, count in zip(variances, counts, strict=True))
    sizes = [
        len(own) / (1 + (len(own) / count - 1) * _CORRELATION) for own, count in zip(raw, counts, strict=True)
    ]
    return Estimate(
        base=figures[0],
        new=figures[1],
        n=len(base) + len(new),
        shift=ranked.shift if ranked else means[1] - means[0],
        error=ranked.error(math.sqrt(sum(variances))) if ranked else math.sqrt(sum(variances)),
        df=min(df, (len(base) + len(new)) * (band[1] - band[0]) - 2) if band else df,
        testable=min(counts) >= _MIN_DIFFERING and float(np.ptp(np.concatenate(raw))) > 0,
        smaller_side=min(len(base), len(new)),
        independent_n=min(sizes) if is_rate else None,
    )
