"""The moments that a call's late greeting or early end took away."""

from collections import Counter
from collections.abc import Iterator, Sequence

from talkover.calls.log import HangUpEntry, Log, UnsaidEntry, entries
from talkover.core.gold import Gold
from talkover.core.spans import Span, span_at
from talkover.suites.end_of_turn.kinds import PAUSE, TALK_OVER, TURN_END
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S
from talkover.suites.moment import HUNG_UP, Moment


def late_greeting(gold: Gold, turns: Sequence[Span], replies: Sequence[Span]) -> Span | None:
    """The agent's first words, if they began over the caller's first turn with no pause to set them off."""
    if not replies or span_at(turns, start := replies[0].start) is None:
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


def allow_for_hang_up(moments: Sequence[Moment], events: Log) -> Iterator[Moment]:
    """Drops what the hang-up left undecided, and adds the moments of the lines that were never said."""
    end_s = min((entry["at_s"] for entry in entries(events, HangUpEntry)), default=float("inf"))
    for moment in moments:
        at_s = moment["at_s"] or 0.0
        no_reply_yet = any(
            m["latency_ms"] is None and at_s + LATE_S > end_s for m in TURN_END.scored([moment])
        )
        still_paused = any(m["waited"] and at_s + m["duration_s"] > end_s for m in PAUSE.scored([moment]))
        if not (at_s > end_s or no_reply_yet or still_paused):
            yield moment
        elif not TALK_OVER.holds(moment):
            yield {**moment, "dropped": HUNG_UP}
    counts = Counter(moment["kind"] for moment in moments)
    for line in entries(events, UnsaidEntry):
        for kind in [PAUSE.name] * line["pauses"] + [TURN_END.name] * line["ends_turn"]:
            counts[kind] += 1
            yield Moment(
                kind=kind, id=f"{kind}-{counts[kind]}", at_s=None, text=line["text"], dropped=HUNG_UP
            )
