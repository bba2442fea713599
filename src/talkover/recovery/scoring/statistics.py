"""The few tests that the method needs, without SciPy. Each gives None where the data cannot support it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from talkover.core.student import t_tail
from talkover.core.typed import Stored

Numbers = Sequence[float]
_NO_SPREAD = 1e-12


class TTest(Stored):
    t: float
    df: float
    p: float


class FittedLine(Stored):
    slope: float
    intercept: float


def standard_error(values: Numbers) -> float:
    return float(np.std(values, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else 0.0


def t_test(values: Numbers) -> TTest | None:
    """Of the mean against zero, two-sided."""
    if (error := standard_error(values)) < _NO_SPREAD:
        return None
    t, df = float(np.mean(values)) / error, len(values) - 1
    return {"t": t, "df": df, "p": 2 * t_tail(abs(t), df)}


def welch(a: Numbers, b: Numbers) -> TTest | None:
    va, vb = standard_error(a) ** 2, standard_error(b) ** 2
    if min(len(a), len(b)) < 2 or va + vb < _NO_SPREAD**2:
        return None
    t = float(np.mean(a) - np.mean(b)) / math.sqrt(va + vb)
    df = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1))
    return {"t": t, "df": df, "p": 2 * t_tail(abs(t), df)}


def tost(differences: Numbers, margin: float) -> float | None:
    """The larger p-value of the two one-sided tests that the mean lies within the margin."""
    if (error := standard_error(differences)) < _NO_SPREAD:
        return None
    return t_tail((margin - abs(float(np.mean(differences)))) / error, len(differences) - 1)


def logistic_slope(x: Numbers, y: Numbers) -> float | None:
    """Unpenalised, with an intercept. There is none if `x` separates the outcomes."""
    xs, ys = np.array(x, float), np.array(y, float)
    won, lost = xs[ys > 0], xs[ys < 1]
    if not len(won) or not len(lost) or won.min() >= lost.max() or lost.min() >= won.max():
        return None
    design, weights = np.stack([np.ones(len(xs)), xs - xs.mean()], axis=1), np.zeros(2)

    def likelihood(at: NDArray[np.float64]) -> float:
        return float(ys @ (design @ at) - np.logaddexp(0, design @ at).sum())

    for _ in range(200):
        p = (1 + np.tanh(design @ weights / 2)) / 2
        step = np.linalg.solve(design.T * (p * (1 - p)) @ design, design.T @ (ys - p))
        while likelihood(weights + step) < likelihood(weights) - 1e-9:  # Newton's step can overshoot
            step /= 2
        weights = weights + step
        if np.abs(step).max() < 1e-11:
            break
    return float(weights[1])


def kappa(a: Numbers, b: Numbers) -> float | None:
    """Cohen's."""
    in_a, in_b, n = Counter(a), Counter(b), len(a)
    chance = sum(count * in_b[value] for value, count in in_a.items())
    agreed = sum(x == y for x, y in zip(a, b, strict=True))
    return (agreed * n - chance) / (n * n - chance) if chance < n * n else None


def pearson(a: Numbers, b: Numbers) -> float | None:
    varies = len(a) > 2 and min(standard_error(a), standard_error(b)) > _NO_SPREAD
    return float(np.corrcoef(a, b)[0, 1]) if varies else None


def spearman(a: Numbers, b: Numbers) -> float | None:
    def ranks(values: Numbers) -> list[float]:
        return [sum(v < value for v in values) + sum(v == value for v in values) / 2 for value in values]

    return pearson(ranks(a), ranks(b))


def line(x: Numbers, y: Numbers) -> FittedLine | None:
    """Least squares."""
    if len(x) < 3 or standard_error(x) < _NO_SPREAD:
        return None
    slope, intercept = np.polyfit(x, y, 1)
    return {"slope": float(slope), "intercept": float(intercept)}
