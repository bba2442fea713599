"""A recorded call's moments, from its timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from talkover.audio.transcribe import words_in
from talkover.core.spans import Span, crop, gaps, total
from talkover.core.typed import Stored
from talkover.suites.excluding import excluded
from talkover.suites.faults.measure import find_faults
from talkover.suites.recorded.kinds import OPENING, Overlap, RecordedMoment, Reply, TalkOver
from talkover.timeline.acknowledgements import is_backchannel
from talkover.timeline.call import CallTimeline
from talkover.timeline.from_audio import is_over
from talkover.timeline.rules import Rules


class BaseRate(Stored):
    undisturbed_s: float
    ending_s: float


def find_moments(call: CallTimeline, rules: Rules | None = None) -> list[RecordedMoment]:
    found: list[RecordedMoment] = [
        *_of_the_caller(call),
        *_of_the_agent(call, rules or Rules()),
        *find_faults(call),
    ]
    return excluded(sorted(found, key=lambda moment: moment["at_s"]), call)


def _of_the_caller(call: CallTimeline) -> Iterator[Overlap]:
    for kind, span, stop, text, is_late in call.overlaps:
        moment = Overlap(
            kind="backchannel" if kind == "backchannel" else "cut_in",
            at_s=span.start,
            duration_s=round(span.duration, 4),
            stopped=stop.stopped if stop else None,
            stop_ms=stop.after_ms if stop else None,
            told_by="timing" if text is None else "words",
        )
        if text is not None:
            moment["text"] = text
        if is_late:
            moment["dropped"] = "the_agent_had_just_finished"
        if span == call.collision:
            moment["dropped"] = OPENING
        yield moment


def _of_the_agent(call: CallTimeline, rules: Rules) -> Iterator[TalkOver | Reply]:
    waits = {wait.reply: wait for wait in call.waits}
    repeats = {defect.span.start for defect in call.defects if defect.kind == "repeated_reply"}
    for number, stretch in enumerate(call.stretches):
        if not (caller := call.caller.last_begun_before(stretch.start)):
            continue
        moment: TalkOver | Reply
        if stretch.start < caller.end:
            if is_backchannel(stretch, words_in(call.agent_words, stretch), rules):
                continue
            overlap_s = round(min(stretch.end, caller.end) - stretch.start, 4)
            moment = TalkOver(kind="talk_over", at_s=stretch.start, duration_s=overlap_s)
        elif (not number or call.stretches[number - 1].end < caller.end) and stretch.start not in repeats:
            moment = Reply(kind="reply", at_s=stretch.start, latency_ms=_ms(stretch.start - caller.end))
            if (wait := waits.get(stretch)) and wait.held:
                moment["answer_ms"] = _ms(wait.following.start - caller.end) if wait.following else None
        else:
            continue
        if caller == call.collision:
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


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
