"""The length of a pause or a sound from which an agent reacts more often than not.

The chance of a reaction is only taken to rise with the length. The interval holds the lengths that a
likelihood ratio does not reject (Banerjee and Wellner, 2001), out to the next lengths that were tried.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from talkover.core.figures import Figure

_STEP_MS = 10
# 2.27 gives 95% for independent moments. Those of one call are alike, so more is asked.
_REJECTED_AT = 3.84

Tally = tuple[int, int]  # reactions, and of how many
Range = list[float | None]  # None where the lengths that were tried set no bound


class Threshold(NamedTuple):
    figure: Figure | None  # None unless both ends of the range are known
    range_ms: Range


def find_threshold(trials: Iterable[tuple[float, bool]]) -> Threshold:
    """Each trial is a length in seconds, and whether the agent reacted."""
    counts = Counter((round(1000 * length_s / _STEP_MS) * _STEP_MS, reacted) for length_s, reacted in trials)
    lengths = sorted({length for length, _ in counts})
    tallies = [(counts[ms, True], counts[ms, True] + counts[ms, False]) for ms in lengths]
    # Place k puts the threshold between ends[k] and ends[k + 1].
    ends: Range = [None, *map(float, lengths), None]
    below, above = _costs(tallies), _costs([(n - reactions, n) for reactions, n in reversed(tallies)])
    costs = [left + right for left, right in zip(below, reversed(above), strict=True)]
    least = min(costs)
    best = [k for k, cost in enumerate(costs) if cost < least + 1e-9]
    kept = [k for k, cost in enumerate(costs) if cost < least + _REJECTED_AT]
    low, high = ends[kept[0]], ends[kept[-1] + 1]
    if low is None or high is None:
        return Threshold(None, [low, high])
    value = (lengths[best[0] - 1] + lengths[best[-1]]) / 2
    return Threshold({"value": value, "ci95": [low, high], "n": counts.total()}, [low, high])


def _costs(tallies: Sequence[Tally]) -> list[float]:
    """For the first 0, 1, 2 … tallies: the deviance of the best rising rates that stay at or under a half."""
    blocks: list[Tally] = []  # neighbours are pooled wherever the rate would fall
    totals, costs = [0.0], [0.0]  # `totals` runs over the blocks
    for reactions, n in tallies:
        while blocks and blocks[-1][0] * n >= reactions * blocks[-1][1]:
            (earlier, of), _ = blocks.pop(), totals.pop()
            reactions, n = reactions + earlier, n + of
        blocks.append((reactions, n))
        rate = min(0.5, reactions / n)
        totals.append(
            totals[-1] - 2 * (reactions * math.log(rate or 1) + (n - reactions) * math.log(1 - rate))
        )
        costs.append(totals[-1])
    return costs


def in_words(figure: Figure | None, range_ms: Range | None) -> str | None:
    low, high = range_ms or (None, None)
    if figure:
        return f"about {figure['value']:.0f} ms (95% interval: {low:.0f} to {high:.0f} ms)"
    if high is not None:
        return f"under {high:.0f} ms"
    return None if low is None else f"over {low:.0f} ms"
