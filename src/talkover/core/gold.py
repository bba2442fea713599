"""Gold events: what a system should and should not react to, from agreed labels (TurnBench's method)."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from talkover.core.labels import (
    ATTEMPT,
    BACKCHANNEL,
    INTERRUPTION,
    LABEL_VIEW,
    NON_CONTENT,
    TURN,
    TURN_VIEW,
    Annotation,
    agree,
)
from talkover.core.spans import Span, SpanIndex

SPEAKERS = (1, 2)
Annotations = Mapping[int, Sequence[Sequence[Annotation]]]  # by speaker, one list an annotator


@dataclass(frozen=True)
class Task:
    """Instants that call for a prediction, spans that call for none, and spans where any is ignored."""

    positives: list[float] = field(default_factory=list)
    negatives: list[Span] = field(default_factory=list)
    masked: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Gold:
    """One speaker's gold events."""

    eot: Task  # turn ends and pauses
    interruption: Task
    turns: list[Span]  # the speech that the pauses lie between


def gold_events(annotations: Annotations) -> dict[int, Gold]:
    labels = {speaker: agree(annotations[speaker], LABEL_VIEW) for speaker in SPEAKERS}
    turns = {speaker: agree(annotations[speaker], TURN_VIEW) for speaker in SPEAKERS}
    disputed = SpanIndex(span for view in (*labels.values(), *turns.values()) for span in view.disputed)
    gold = {}
    for speaker, other in (SPEAKERS, SPEAKERS[::-1]):
        own = labels[speaker]
        turn_ends, pauses = _turn_ends_and_pauses(turns[speaker].spans(TURN), turns[other].spans(TURN))
        cuts = [event.span.start for event in own.events if event.kind != TURN]
        cuts += [span.start for span in labels[other].spans(INTERRUPTION, ATTEMPT)]
        cuts.sort()
        shortened = {_cut_short(pause, cuts, disputed) for pause in pauses}
        gold[speaker] = Gold(
            eot=Task(turn_ends, sorted(p for p in shortened if p.duration > 0), turns[speaker].disputed),
            interruption=Task(
                [span.start for span in own.spans(INTERRUPTION)],
                own.spans(BACKCHANNEL, NON_CONTENT),
                own.disputed + own.spans(ATTEMPT),
            ),
            turns=turns[speaker].spans(TURN),
        )
    return gold


def _turn_ends_and_pauses(own: Sequence[Span], other: Sequence[Span]) -> tuple[list[float], list[Span]]:
    turn_ends, pauses = [], []
    in_own, in_other = SpanIndex(own), SpanIndex(other)
    for t in sorted({span.end for span in own}):
        if in_own.strictly_holds(t):
            continue
        resumes = _next_start(t, own)
        if resumes == math.inf or _next_start(t, other) < resumes or in_other.strictly_holds(t):
            turn_ends.append(t)
        else:
            pauses.append(Span(t, resumes))
    return turn_ends, pauses


def _next_start(t: float, spans: Sequence[Span]) -> float:
    i = bisect_right(spans, t, key=lambda span: span.start)
    return spans[i].start if i < len(spans) else math.inf


def _cut_short(pause: Span, cuts: Sequence[float], disputed: SpanIndex) -> Span:
    i = bisect_right(cuts, pause.start)
    dispute = disputed.first_overlap(pause)
    return Span(pause.start, min(pause.end, *cuts[i : i + 1], dispute.start if dispute else math.inf))
