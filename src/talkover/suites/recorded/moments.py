"""A recorded call's moments, from its timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from talkover.core.rules import Rules
from talkover.core.spans import Span, crop, gaps, total
from talkover.core.typed import Stored
from talkover.suites.actions.tools import tool_moments
from talkover.suites.end_of_turn.kinds import OPENING
from talkover.suites.excluding import excluded
from talkover.suites.faults.measure import find_faults
from talkover.suites.recorded.kinds import Overlap, RecordedMoment, TalkOver
from talkover.suites.recorded.word_faults import word_faults
from talkover.suites.replies import find_replies
from talkover.timeline.call import CallTimeline
from talkover.timeline.from_audio import is_over


class BaseRate(Stored):
    undisturbed_s: float
    ending_s: float


def find_moments(call: CallTimeline) -> list[RecordedMoment]:
    found: list[RecordedMoment] = [
        *_overlaps(call),
        *_talk_overs(call),
        *find_faults(call),
        *word_faults(call),
        *find_replies(call),
        *tool_moments(call),
    ]
    return excluded(sorted(found, key=lambda moment: moment["at_s"]), call)


def _overlaps(call: CallTimeline) -> Iterator[Overlap]:
    for kind, span, stop, text, silent, void in call.overlaps:
        moment = Overlap(
            kind="backchannel" if kind == "backchannel" else "cut_in",
            at_s=span.start,
            duration_s=round(span.duration, 4),
            stopped=silent.stopped if silent else None,
            stop_ms=silent.after_ms if silent else None,
            interrupted=stop.stopped if stop else None,
            interrupted_ms=stop.after_ms if stop else None,
            told_by="timing" if text is None else "words",
        )
        if text is not None:
            moment["text"] = text
        if reason := OPENING if span == call.collision else void:
            moment["dropped"] = reason
        yield moment


def _talk_overs(call: CallTimeline) -> Iterator[TalkOver]:
    for span in call.talk_overs:
        moment = TalkOver(kind="talk_over", at_s=span.start, duration_s=round(span.duration, 4))
        if call.collision and call.collision.overlaps(span):
            moment["dropped"] = OPENING
        yield moment


def base_rate(call: CallTimeline, rules: Rules) -> BaseRate:
    """The agent's speech with no caller starting near it, and the part of that from which it soon ends.

    These are a recording's only controls: instants at which nobody interrupted it.
    """
    within_s, starts = rules.stop_within_s, [stretch.start for stretch in call.caller]
    undisturbed_s = ending_s = 0.0
    for stretch in () if call.masked else call.stretches:
        ending = Span(stretch.end - within_s, stretch.end)
        inside = starts[bisect_right(starts, stretch.start) : bisect_left(starts, stretch.end)]
        known = stretch if is_over(stretch, call.duration_s, rules) else Span(stretch.start, ending.start)
        free = gaps((Span(t - within_s, t + within_s) for t in inside), known)
        undisturbed_s, ending_s = undisturbed_s + total(free), ending_s + total(crop(free, ending))
    return {"undisturbed_s": round(undisturbed_s, 3), "ending_s": round(ending_s, 3)}
