"""Stretches of time, in seconds, and their arithmetic."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self


class Span(NamedTuple):
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlaps(self, other: Span) -> bool:
        """Each starts strictly before the other ends, so spans that only touch do not overlap."""
        return self.start < other.end and other.start < self.end

    def shift(self, by: float) -> Span:
        return Span(self.start + by, self.end + by)

    def rounded(self, digits: int = 4) -> Span:
        return Span(round(self.start, digits), round(self.end, digits))


def join(spans: Iterable[Span], gaps_under: float = 0.0) -> list[Span]:
    """Sort, and merge spans that overlap, touch, or lie less than `gaps_under` apart."""
    joined: list[Span] = []
    for span in sorted(spans):
        # Rounding keeps a gap of exactly the limit from falling either side of it by float error.
        if joined and (span.start <= joined[-1].end or round(span.start - joined[-1].end, 9) < gaps_under):
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def crop(spans: Iterable[Span], window: Span) -> list[Span]:
    """The parts of `spans` inside `window`."""
    return [Span(max(s.start, window.start), min(s.end, window.end)) for s in spans if s.overlaps(window)]


def gaps(spans: Iterable[Span], window: Span) -> list[Span]:
    """The parts of `window` that `spans` leave free."""
    edges = [window.start, *(t for span in join(crop(spans, window)) for t in span), window.end]
    return [Span(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b > a]


def total(spans: Iterable[Span]) -> float:
    return sum(span.duration for span in spans)


def span_at(joined: Sequence[Span], t: float) -> Span | None:
    """The span that holds `t`, edges included. `joined` must be sorted and free of overlaps."""
    i = bisect_right(joined, t, key=lambda span: span.start)
    return joined[i - 1] if i and t <= joined[i - 1].end else None


class Timeline(tuple[Span, ...]):
    """Spans in order. To look a time up, none may overlap another, which `joined` sees to."""

    def __new__(cls, spans: Iterable[Span] = ()) -> Self:
        return super().__new__(cls, sorted(spans))

    def joined(self, gaps_under: float = 0.0) -> Timeline:
        return Timeline(join(self, gaps_under))

    def without(self, others: Sequence[Span]) -> Timeline:
        return Timeline(part for span in self for part in gaps(others, span))

    def at(self, t: float) -> Span | None:
        """The span that holds `t`, edges included."""
        return span_at(self, t)

    def first_from(self, t: float) -> Span | None:
        """The first that starts at `t` or later."""
        i = bisect_left(self, t, key=lambda span: span.start)
        return self[i] if i < len(self) else None

    def last_begun_before(self, t: float) -> Span | None:
        i = bisect_left(self, t, key=lambda span: span.start)
        return self[i - 1] if i else None

    def last_ended_by(self, t: float) -> Span | None:
        i = bisect_right(self, t, key=lambda span: span.end)
        return self[i - 1] if i else None

    def overlaps(self, window: Span) -> bool:
        last = self.last_begun_before(window.end)
        return last is not None and last.overlaps(window)


class SpanIndex:
    """Finds overlaps among any spans, nested ones and those of no length too, in logarithmic time."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)
        self._reach = list(accumulate((span.end for span in self._spans), max))

    def first_overlap(self, span: Span) -> Span | None:
        i = bisect_right(self._reach, span.start)
        return self._spans[i] if i < len(self._spans) and self._spans[i].start < span.end else None

    def strictly_holds(self, t: float) -> bool:
        return self.first_overlap(Span(t, t)) is not None


def to_spans(pairs: Iterable[Sequence[float]]) -> list[Span]:
    """Spans from the `[start, end]` pairs that they become in JSON."""
    return [Span(start, end) for start, end in pairs]
