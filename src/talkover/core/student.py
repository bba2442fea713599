"""Student's t distribution, which is all that the core would need SciPy for."""

import math
from functools import cache


def t_tail(t: float, df: float) -> float:
    """The chance that Student's t exceeds `t`."""
    half = _incomplete_beta(df / (df + t * t), t * t / (df + t * t), df / 2, 0.5) / 2
    return half if t > 0 else 1 - half


@cache
def t_critical(df: float, tail: float = 0.025) -> float:
    """The value that t exceeds `tail` of the time."""
    low, high = 0.0, 1e4
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, df) > tail else (low, middle)
    return high


def _incomplete_beta(x: float, rest: float, a: float, b: float) -> float:
    """Regularised, by its continued fraction (DLMF 8.17.22). `rest` is 1 - x, without the rounding."""
    if x <= 0 or rest <= 0:
        return float(x > 0)
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(rest, x, b, a)
    fraction = 1.0
    for m in range(200 + 2 * math.isqrt(int(a + b)), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / (a * fraction)
