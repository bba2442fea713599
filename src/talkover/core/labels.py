"""Annotators' labels, and the events on which they agree (TurnBench's method)."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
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
    """One annotator's events that no group has used yet, by their place in the file."""

    def __init__(self, marks: Sequence[Annotation], view: Mapping[str, str]) -> None:
        self.unused = {
            i: Event(Span(a.start, a.end), view[a.label]) for i, a in enumerate(marks) if a.label in view
        }
        self._starts = sorted((event.span.start, i) for i, event in self.unused.items())

    def nearest(self, anchor: Event) -> int | None:
        t, reach = anchor.span.start, SEARCH_S + 0.001  # a little wide, so that the exact test decides
        near = self._starts[bisect(self._starts, (t - reach, 0)) : bisect(self._starts, (t + reach, 0))]
        alike = [(abs(s - t), i) for s, i in near if i in self.unused and self.unused[i].kind == anchor.kind]
        return min(alike)[1] if alike and min(alike)[0] <= SEARCH_S else None


def agree(annotators: Sequence[Sequence[Annotation]], view: Mapping[str, str]) -> Agreement:
    """One speaker's events that two or more annotators marked alike. File order breaks ties."""
    pools = [_Pool(marks, view) for marks in annotators]
    agreed = []
    for first, own in enumerate(pools):
        for index, anchor in list(own.unused.items()):
            partners = [(pool, i) for pool in pools[first + 1 :] if (i := pool.nearest(anchor)) is not None]
            for group in (partners, *([partner] for partner in partners)):
                spans = [anchor.span, *(pool.unused[i].span for pool, i in group)]
                starts, ends = zip(*spans, strict=True)
                if group and max(starts) - min(starts) <= AGREE_S and max(ends) - min(ends) <= AGREE_S:
                    agreed.append(Event(Span(median(starts), median(ends)).rounded(), anchor.kind))
                    for pool, i in [(own, index), *group]:
                        del pool.unused[i]
                    break
    taken = SpanIndex(event.span for event in agreed)
    left = (event.span for pool in pools for event in pool.unused.values())
    disputed = join(span for span in left if taken.first_overlap(span) is None)
    return Agreement(sorted(agreed), [span.rounded() for span in disputed])
