"""Annotators' labels, and the events on which they agree (TurnBench's method)."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from talkover.core.spans import Span, SpanIndex, join

TURN, INTERRUPTION, ATTEMPT = "Turn", "Interruption", "Attempt"
BACKCHANNEL, NON_CONTENT = "Backchannel", "NonContent"

_LABELS = {
    TURN: ("Normal Turn", "Regular Turn", "Strong Floor Hold", "Bounded Response", "Filler", "Overlap"),
    INTERRUPTION: ("Floor-taking Competitive Interruption", "Floor-taking Cooperative Interruption"),
    ATTEMPT: ("Non-floor Taking Competitive Interruption", "Non-floor Taking Cooperative Interruption"),
    BACKCHANNEL: ("Acknowledgement Backchannel", "Continuer Backchannel", "Reaction Backchannel"),
    NON_CONTENT: ("Non-Speech Noise", "Channel Bleed", "Speech, Non-Linguistic"),
    "Laughter": ("Laughter",),
    "AwkwardSilence": ("Awkward Silence",),
}
# A view maps each label that it keeps to a class.
LABEL_VIEW = {label: kind for kind, labels in _LABELS.items() for label in labels}
TURN_VIEW = {label: TURN for label, kind in LABEL_VIEW.items() if kind in (TURN, INTERRUPTION)}

SEARCH_S = 0.5
AGREE_S = 0.2


class Annotation(NamedTuple):
    start: float
    end: float
    label: str


class Event(NamedTuple):
    span: Span
    kind: str


@dataclass(frozen=True)
class Agreement:
    events: list[Event]
    disputed: list[Span]

    def spans(self, *kinds: str) -> list[Span]:
        return [event.span for event in self.events if event.kind in kinds]


class _Pool:
    """One annotator's marks that no group has used yet, by their place in the file."""

    def __init__(self, marks: Sequence[Annotation], view: Mapping[str, str]) -> None:
        self.unused = {
            i: (start, end, view[label]) for i, (start, end, label) in enumerate(marks) if label in view
        }
        self._places = sorted(self.unused, key=self.unused.__getitem__)
        self._starts = [marks[i].start for i in self._places]

    def nearest(self, t: float, kind: str) -> int | None:
        best, reach = (math.inf, 0), SEARCH_S + 0.001  # a little wide, so that the exact test decides
        for i in self._places[bisect(self._starts, t - reach) : bisect(self._starts, t + reach)]:
            if (mark := self.unused.get(i)) and mark[2] == kind and (abs(mark[0] - t), i) < best:
                best = abs(mark[0] - t), i
        return best[1] if best[0] <= SEARCH_S else None


def agree(annotators: Sequence[Sequence[Annotation]], view: Mapping[str, str]) -> Agreement:
    """One speaker's events that two or more annotators marked alike. File order breaks ties."""
    pools = [_Pool(marks, view) for marks in annotators]
    agreed = []
    for first, own in enumerate(pools[:-1]):
        later = pools[first + 1 :]
        for index, (start, end, kind) in list(own.unused.items()):
            partners = [(pool, i) for pool in later if (i := pool.nearest(start, kind)) is not None]
            for group in (partners, *zip(partners)) if partners else ():
                if span := _common_span(start, end, group):
                    agreed.append(Event(span, kind))
                    del own.unused[index]
                    for pool, i in group:
                        del pool.unused[i]
                    break
    taken = SpanIndex(event.span for event in agreed)
    left = (Span(start, end) for pool in pools for start, end, _ in pool.unused.values())
    disputed = join(span for span in left if taken.first_overlap(span) is None)
    return Agreement(sorted(agreed), [span.rounded() for span in disputed])


def _common_span(start: float, end: float, group: Sequence[tuple[_Pool, int]]) -> Span | None:
    """The median of the marks' edges, if those lie close enough."""
    starts, ends = [start], [end]
    for pool, i in group:
        starts.append(pool.unused[i][0])
        ends.append(pool.unused[i][1])
    starts.sort()
    ends.sort()
    if starts[-1] - starts[0] > AGREE_S or ends[-1] - ends[0] > AGREE_S:
        return None
    low, high = (len(starts) - 1) // 2, len(starts) // 2
    return Span(round((starts[low] + starts[high]) / 2, 4), round((ends[low] + ends[high]) / 2, 4))
