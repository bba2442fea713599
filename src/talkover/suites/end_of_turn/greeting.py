"""A greeting that came so late that it met the caller's first line."""

from collections.abc import Iterator, Sequence

from talkover.core.gold import Gold
from talkover.core.spans import Span, Timeline
from talkover.suites.end_of_turn.kinds import TALK_OVER
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S
from talkover.suites.moment import Moment


def late_greeting(gold: Gold, replies: Sequence[Span]) -> Span | None:
    """The agent's first words, if they began over the caller's first turn with no pause to set them off."""
    if not replies or Timeline(gold.turns).joined().at(start := replies[0].start) is None:
        return None
    after_a_pause = any(start - LATE_S < pause.end and pause.start < start for pause in gold.eot.negatives)
    return None if after_a_pause or any(t - EARLY_S <= start for t in gold.eot.positives) else replies[0]


def allow_for_greeting(moments: Sequence[Moment], greeting: Span, *, drops: bool) -> Iterator[Moment]:
    """It is no talk-over. With `drops`, what the caller said under it is not scored either."""
    for moment in moments:
        if not greeting.start - 0.001 <= (moment["at_s"] or 0.0) <= greeting.end:
            yield moment
        elif not TALK_OVER.holds(moment):
            yield {**moment, "dropped": "late_greeting"} if drops else moment
