"""When each turn got its answer, past any holding line and however late."""

import math
from collections.abc import Sequence

from talkover.calls.log import HeardEntry, HoldingEntry, Log, TranscriptEntry, entries
from talkover.core.phrases import is_idle_prompt
from talkover.core.spans import Span
from talkover.suites.end_of_turn.kinds import TurnEnd
from talkover.suites.end_of_turn.match import EARLY_S
from talkover.suites.holding import came_back_by_itself
from talkover.timeline.rules import IDLE_TEXT_LEAD_S, SAME_LINE_S


def time_answers(ends: Sequence[TurnEnd], replies: Sequence[Span], turns: Sequence[Span], events: Log) -> int:
    """Fills in each turn end's `answer_ms`. Gives the number of holding lines known by sound alone."""
    prompts = _idle_prompts(replies, events)
    said = [[r for r in _replies_to(end["at_s"], replies, turns) if r not in prompts] for end in ends]
    logged = [
        Span(e["start_s"], e["end_s"]) for e in entries(events, HoldingEntry) if e["known_by"] != "sound"
    ]
    known = {reply for reply in replies if any(reply.overlaps(line) for line in logged)}
    heard = [Span(e["start_s"], e["end_s"]) for e in entries(events, HeardEntry)]
    guessed = {
        own[0]
        for end, own in zip(ends, said, strict=True)
        if len(own) > 1 and came_back_by_itself(*own[:2])
        # One that began over the caller, and whose words are no holding line, was merely cut off.
        if not (end["over_agent"] and any(own[0].overlaps(span) for span in heard))
    } - known
    for end, own in zip(ends, said, strict=True):
        # The caller may have spoken too soon after a line that proved elsewhere to be a holding line.
        held = [r in known or any(abs(r.duration - g.duration) <= SAME_LINE_S for g in guessed) for r in own]
        if end["over_agent"] and not any(held[:1]):
            own = []  # it answered before the turn was over, so what comes later is not its answer
        answers = (r for r, holds in zip(own, held, strict=False) if not holds)
        start = next((round(r.start, 3) for r in answers if r.start >= end["at_s"] - EARLY_S), None)
        end["answer_ms"] = None if start is None else (start - end["at_s"]) * 1000
        end["held"] = any(held[:1])
        if not end["held"] and end["latency_ms"] is not None:
            end["answer_ms"] = end["latency_ms"]
        elif not end["held"] and end["late_ms"] is None:
            end["answer_ms"] = None
    return len(guessed)


def _replies_to(end_s: float, replies: Sequence[Span], turns: Sequence[Span]) -> list[Span]:
    until_s = next((turn.start for turn in turns if turn.start >= end_s), math.inf)
    return [reply for reply in replies if reply.end > end_s and reply.start < until_s]


def _idle_prompts(replies: Sequence[Span], events: Log) -> set[Span]:
    texts = [
        *((e["start_s"], e["text"]) for e in entries(events, HeardEntry)),
        *((e["at_s"], e["text"]) for e in entries(events, TranscriptEntry) if e["speaker"] == "agent"),
    ]
    times = [t for t, text in texts if is_idle_prompt(text)]
    return {
        r for r in replies if any(r.start - IDLE_TEXT_LEAD_S <= t <= r.end + IDLE_TEXT_LEAD_S for t in times)
    }
