"""Annotators' labels, and the events on which they agree (TurnBench's method)."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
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


_Mark = tuple[float, int, float]  # its start, its place in the annotator's list, and its end


def agree(annotators: Sequence[Sequence[Annotation]], view: Mapping[str, str]) -> Agreement:
    """One speaker's events that two or more of the three annotators marked alike."""
    by_kind: defaultdict[str, tuple[list[_Mark], ...]] = defaultdict(lambda: ([], [], []))
    for who, marks in enumerate(annotators):
        for place, (start, end, label) in enumerate(marks):
            if label in view:
                by_kind[view[label]][who].append((start, place, end))
    agreed, left = [], []
    for kind, (a, b, c) in by_kind.items():
        b.sort()
        c.sort()
        with_a, only_a = _group(a, b, c)
        with_b, only_b = _group(sorted(b, key=itemgetter(1)), c, [])
        agreed += [Event(span, kind) for span in with_a + with_b]
        left += [Span(start, end) for start, _, end in only_a + only_b + c]
    agreed.sort()
    taken = SpanIndex(event.span for event in agreed)
    disputed = join(span for span in left if taken.first_overlap(span) is None)
    return Agreement(agreed, [span.rounded() for span in disputed])


def _group(own: list[_Mark], second: list[_Mark], third: list[_Mark]) -> tuple[list[Span], list[_Mark]]:
    """The median edges of each mark and its partners, which leave their lists; and the marks with none."""
    spans, alone = [], []
    for mark in own:
        start, _, end = mark
        i, j = _partner(start, end, second), _partner(start, end, third)
        if i is not None and j is not None and _alike(second[i], third[j]):
            (start_b, _, end_b), (start_c, _, end_c) = second.pop(i), third.pop(j)
            start, end = sorted((start, start_b, start_c))[1], sorted((end, end_b, end_c))[1]
        elif i is not None:
            start, end = _midway(mark, second.pop(i))
        elif j is not None:
            start, end = _midway(mark, third.pop(j))
        else:
            alone.append(mark)
            continue
        spans.append(Span(round(start, 4), round(end, 4)))
    return spans, alone


def _partner(start: float, end: float, marks: list[_Mark]) -> int | None:
    """Which of the sorted marks starts nearest, if it is alike. Of two as near, the first in the file.

    TurnBench looks only 0.5 s either way, which changes nothing: a mark further off is not alike.
    """
    i = bisect_left(marks, (start,))
    if i and start - marks[i - 1][0] <= AGREE_S:
        before = bisect_left(marks, marks[i - 1][:1])
        if i == len(marks) or (start - marks[before][0], marks[before][1]) < (
            marks[i][0] - start,
            marks[i][1],
        ):
            i = before
    if i < len(marks) and marks[i][0] - start <= AGREE_S and abs(marks[i][2] - end) <= AGREE_S:
        return i
    return None


def _alike(one: _Mark, other: _Mark) -> bool:
    return abs(one[0] - other[0]) <= AGREE_S and abs(one[2] - other[2]) <= AGREE_S


def _midway(one: _Mark, other: _Mark) -> tuple[float, float]:
    return (one[0] + other[0]) / 2, (one[2] + other[2]) / 2
