"""Agreement among annotators, held against TurnBench's rule followed step by step."""

import random
from statistics import median

import pytest

from talkover.core.labels import LABEL_VIEW, TURN_VIEW, Annotation, agree
from talkover.core.spans import Span, join

LABELS = ["Normal Turn", "Filler", "Floor-taking Competitive Interruption", "Laughter", "Unheard Of"]


def step_by_step(annotators, view):
    unused = [[(m.start, m.end, view[m.label]) for m in marks if m.label in view] for marks in annotators]
    events = []
    for who, own in enumerate(unused):
        for anchor in list(own):
            near = []
            for marks in unused[who + 1 :]:
                if found := [m for m in marks if m[2] == anchor[2] and abs(m[0] - anchor[0]) <= 0.5]:
                    near.append((marks, min(found, key=lambda m: abs(m[0] - anchor[0]))))
            for partners in (near, near[:1], near[1:]):
                starts, ends, _ = zip(anchor, *(mark for _, mark in partners), strict=True)
                if partners and max(starts) - min(starts) <= 0.2 and max(ends) - min(ends) <= 0.2:
                    events.append((Span(median(starts), median(ends)).rounded(), anchor[2]))
                    for marks, mark in ((own, anchor), *partners):
                        marks.remove(mark)
                    break
    left = [Span(start, end) for marks in unused for start, end, _ in marks]
    disputed = join(span for span in left if not any(span.overlaps(event) for event, _ in events))
    return sorted(events), [span.rounded() for span in disputed]


@pytest.mark.parametrize("view", [LABEL_VIEW, TURN_VIEW])
@pytest.mark.parametrize("step", [0.01, 0.1, 0.125])  # coarse steps make ties, and gaps of just 0.2
def test_crowded_unsorted_marks_agree_as_the_rule_says(view, step):
    rng, agreed = random.Random(0), 0

    def mark():
        start = rng.randrange(round(1.5 / step)) * step
        return Annotation(start, start + rng.randrange(round(0.5 / step)) * step, rng.choice(LABELS))

    for _ in range(400):
        annotators = [[mark() for _ in range(rng.randrange(16))] for _ in "abc"]
        found = agree(annotators, view)
        assert (found.events, found.disputed) == step_by_step(annotators, view)
        agreed += len(found.events)
    assert agreed > 400
