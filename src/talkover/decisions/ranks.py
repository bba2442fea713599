"""The shift between two sets of times, by ranks: the Hodges-Lehmann estimate.

An agent's waits are mostly alike, with a few long ones for its tools. Those few would decide a mean.
"""

import numpy as np

from talkover.core.figures import Values

_MAX_VALUES = 500  # of a side, which are evenly spaced ranks if it has more
_REACH = 2  # standard errors either side


class RankShift:
    def __init__(self, base: Values, new: Values) -> None:
        self._differences = np.subtract.outer(_thinned(new), _thinned(base)).ravel()
        self.shift = float(np.median(self._differences))
        aligned = [base, new - self.shift]
        pooled = np.sort(np.concatenate(aligned))
        # Each value's rank among all, from 0 to 1, once the shift is taken off. Ties share theirs.
        self.ranks = [
            (np.searchsorted(pooled, own, "left") + np.searchsorted(pooled, own, "right")) / (2 * len(pooled))
            for own in aligned
        ]

    def error(self, rank_error: float) -> float:
        """The shift's standard error, from that of the difference in mean rank."""
        reach = np.tanh(2 * _REACH * rank_error) / 2  # on the logit scale, since ranks end at 0 and 1
        low, high = np.quantile(self._differences, [0.5 - reach, 0.5 + reach])
        return float(high - low) / (2 * _REACH)


def _thinned(values: Values) -> Values:
    if len(values) <= _MAX_VALUES:
        return values
    return np.asarray(np.quantile(values, (np.arange(_MAX_VALUES) + 0.5) / _MAX_VALUES))
