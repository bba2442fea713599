"""IHBench's figures: each point averaged over its epochs, and a bootstrap over the points."""

import random
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple, NotRequired

import numpy as np
from numpy.typing import NDArray

from talkover.core.figures import Bootstrap, Figure, add_caution, wilson
from talkover.core.student import t_critical
from talkover.recovery.scoring.statistics import standard_error

DRAWS, LOW, HIGH = 1000, 25, 974
METHOD = f"points-bootstrap:{DRAWS},seed=0"


class PointFigure(Figure):
    """`n` counts the points. The baseline's win rate against itself has none of these."""

    conversation_ci95: NotRequired[list[float] | None]
    conversations: NotRequired[int]
    epoch_ci95: NotRequired[list[float] | None]
    row_mean: NotRequired[float]
    rows: NotRequired[int]  # the points' epochs


class PointValue(NamedTuple):
    point: str
    conversation: str
    epoch: int
    value: float


@lru_cache(maxsize=32)
def _draws(n: int) -> NDArray[np.int32]:
    """Python's own generator, since the published intervals come from it."""
    draw = random.Random(0).randrange
    return np.fromiter((draw(n) for _ in range(DRAWS * n)), np.int32, DRAWS * n).reshape(DRAWS, n)


def published_interval(averages: list[float]) -> list[float]:
    means = np.sort(np.array(averages)[_draws(len(averages))].mean(axis=1))
    return [float(means[LOW]), float(means[HIGH])]


@lru_cache(maxsize=64)
def _over_clusters(count: int) -> Bootstrap:
    return Bootstrap(range(count))


def point_averages(observations: Iterable[PointValue]) -> dict[tuple[str, str], float]:
    """By conversation and point, in first-seen order."""
    by_point = defaultdict(list)
    for seen in observations:
        by_point[seen.conversation, seen.point].append(seen.value)
    return {point: fmean(values) for point, values in by_point.items()}


def figure(observations: list[PointValue], *, is_rate: bool = True) -> PointFigure | None:
    if not observations:
        return None
    by_point = point_averages(observations)
    averages = list(by_point.values())
    numbers = {name: number for number, name in enumerate(sorted({name for name, _ in by_point}))}
    clustered = [(numbers[conversation], average) for (conversation, _), average in by_point.items()]
    bootstrap = _over_clusters(len(numbers))
    over_conversations = bootstrap.figure(bootstrap.means(clustered), clustered)
    found: PointFigure = {
        "value": fmean(averages),
        "ci95": published_interval(averages),
        "n": len(averages),
        "conversation_ci95": over_conversations["ci95"] if over_conversations else None,
        "conversations": len(numbers),
        "epoch_ci95": _over_epochs(observations),
        "row_mean": fmean(seen.value for seen in observations),
        "rows": len(observations),
    }
    add_caution(found, len(averages), "point")
    if "caution" in found and is_rate:
        found["wilson95"] = wilson(sum(averages), len(averages))
    return found


def _over_epochs(observations: list[PointValue]) -> list[float] | None:
    by_epoch = defaultdict(list)
    for seen in observations:
        by_epoch[seen.epoch].append(seen.value)
    if len(means := [fmean(values) for values in by_epoch.values()]) < 2:
        return None
    half = t_critical(len(means) - 1) * standard_error(means)
    return [fmean(means) - half, fmean(means) + half]
