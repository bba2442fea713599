"""TurnBench's matching of predictions to gold events. Window edges are plain float sums, as there."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from talkover.core.gold import Task
from talkover.core.spans import Span, join, span_at

EARLY_S, LATE_S = 0.25, 3.0
WINDOW = f"window=-{EARLY_S}..{LATE_S}s"


@dataclass(frozen=True)
class Match:
    hits: list[tuple[float, float | None]]  # each positive, and the prediction that it took
    alarms: list[tuple[Span, float | None]]  # each negative, and its first false alarm


def match(gold: Task, predictions: Sequence[float]) -> Match:
    masked = join(gold.masked)
    times = sorted(t for t in predictions if span_at(masked, t) is None)
    positives = sorted(gold.positives)
    hits, windows, first_free = [], [], 0
    for t in positives:
        later = bisect_right(positives, t)
        window = Span(t - EARLY_S, min([t + LATE_S, *positives[later : later + 1]]))
        # Windows start in order, so whatever lies before the last prediction taken is out of reach.
        i = max(first_free, bisect_left(times, window.start))
        hit = times[i] if i < len(times) and times[i] <= window.end else None
        first_free = i + (hit is not None)
        hits.append((t, hit))
        windows.append(window)
    excused = join(windows)
    strays = [t for t in times if span_at(excused, t) is None]
    return Match(hits, [(s, first_between(strays, s.start - EARLY_S, s.end)) for s in sorted(gold.negatives)])


def first_between(times: Sequence[float], start: float, end: float) -> float | None:
    """Edges included. `times` must be sorted."""
    i = bisect_left(times, start)
    return times[i] if i < len(times) and times[i] <= end else None
