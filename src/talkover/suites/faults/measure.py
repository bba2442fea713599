"""A call's faults, for a live call and a recording alike."""

import re
from collections.abc import Iterator
from math import sqrt

import numpy as np

from talkover.calls.log import AudioEntry, NoteEntry, entries
from talkover.calls.sample_rate import nearest_rate
from talkover.core import rules
from talkover.core.phrases import is_transfer, spoken_code
from talkover.core.spans import Span, join
from talkover.core.student import t_tail
from talkover.suites.faults.kinds import Fault, fault, span_of
from talkover.timeline.call import LIKE_A_BACKGROUND, CallTimeline, Turn, Wait
from talkover.timeline.waits import comes_after

VERSION = 12  # raise it with any change to these rules or the timeline's, so that stored moments are renewed

_MAX_TREND_POINTS = 500
_MAX_NOTES = 3
_MAX_SAID = 300
_HANDS_OVER = re.compile("(?i)transfer|hand_?off")
_SILENCES = ("went_silent", "unanswered", "dead_air", "early_hang_up")


def find_faults(call: CallTimeline) -> list[Fault]:
    """With the long silences that are no fault, and none of what a background puts in doubt."""
    found = [*_of_the_sound(call), *_of_the_hang_up(call), *_spoken_code(call)]
    if not call.sent_no_speech:
        found += [*_silences(call), *_went_silent(call), *_unanswered(call), *_slowing(call)]
    return [
        _with_notes(moment, call)
        for moment in found
        if moment["kind"] in LIKE_A_BACKGROUND or not call.masked.at(moment["at_s"])
    ]


def _of_the_sound(call: CallTimeline) -> Iterator[Fault]:
    for found in call.defects:
        moment = fault(found.kind, found.span)
        if found.holes:
            moment["holes"] = found.holes
        if found.under_db:
            moment["under_db"] = found.under_db
        if found.due_to:
            moment["due_to"] = found.due_to
        if found.speed:
            moment["speed"] = found.speed
            for audio in entries(call.events, AudioEntry):
                moment["played_hz"] = audio["rate"]
                moment["true_hz"] = nearest_rate(audio["rate"] / found.speed)
        if found.kind != "voice_changed" or not _was_handed_over(call, found.span.start):
            yield moment


def _was_handed_over(call: CallTimeline, at_s: float) -> bool:
    tools = (run.name or "" for run in call.actions.tools if run.span.start < at_s)
    said = (reply.words or "" for reply in call.replies if reply.span.start < at_s)
    return any(map(is_transfer, said)) or any(_HANDS_OVER.search(name) for name in tools)


def _of_the_hang_up(call: CallTimeline) -> Iterator[Fault]:
    if not (hang_up := call.hang_up):
        return
    if hang_up.unplayed_s is not None:
        yield fault("cut_goodbye", Span(hang_up.at_s, hang_up.at_s + hang_up.unplayed_s))
    elif hang_up.is_early and not call.sent_no_speech:
        yield fault("early_hang_up", Span(hang_up.at_s, hang_up.at_s))


def _spoken_code(call: CallTimeline) -> Iterator[Fault]:
    tools = {run.name for run in call.actions.tools if run.name}
    for reply in call.replies if call.events or call.has_all_words else ():
        if sentence := spoken_code(reply.words or "", tools):
            yield {**fault("speaks_code", reply.span), "agent_said": sentence[:_MAX_SAID]}


def _silences(call: CallTimeline) -> Iterator[Fault]:
    for span, waiting_for, excuse in call.silences:
        moment: Fault = {**fault("dead_air", span), "waiting_for": waiting_for}
        before = [reply for reply in call.replies if reply.span.start < span.start]
        if call.other_sounds.overlaps(span):
            moment["due_to"] = "on_hold"
        elif before and before[-1].asks_to_wait:
            moment["due_to"] = "holding_line"
        yield {**moment, "excused": excuse} if excuse else moment


def _went_silent(call: CallTimeline) -> Iterator[Fault]:
    if (from_s := call.gone_silent_s) is not None:
        span = Span(from_s, call.hang_up.at_s if call.hang_up else call.duration_s)
        turns = [wait.turn for wait in call.waits if comes_after(wait.turn, from_s)]
        moment: Fault = {**fault("went_silent", span), "turns": len(turns)}
        yield {**moment, "due_to": "key"} if all(_is_a_key(turn, call) for turn in turns) else moment


def _is_a_key(turn: Turn, call: CallTimeline) -> bool:
    return any("keys" in line and line["at_s"] <= turn.start < line["end_s"] for line in call.lines)


def _unanswered(call: CallTimeline) -> Iterator[Fault]:
    repeats = [defect.span for defect in call.defects if defect.kind == "repeated_reply"]
    for wait in call.waits:
        if not wait.unanswered:
            continue
        moment = fault("unanswered", wait.span)
        if call.gone_silent_s is not None and comes_after(wait.turn, call.gone_silent_s):
            moment["due_to"] = "went_silent"
        elif any(wait.span.overlaps(repeat) for repeat in repeats):
            moment["due_to"] = "repeated_reply"
        elif _is_a_key(wait.turn, call):
            moment["due_to"] = "key"
        yield moment


def _slowing(call: CallTimeline) -> Iterator[Fault]:
    """A rise that a t test on the correlation finds. Theil and Sen's line gives its size."""
    timed: list[Wait] = [wait for wait in call.waits if wait.latency_s is not None]
    timed = timed[:: 1 + len(timed) // _MAX_TREND_POINTS]
    latencies, n = np.array([wait.latency_s for wait in timed], float), len(timed)
    if n < rules.LEAST_REPLIES_FOR_A_TREND or np.ptp(latencies) < rules.SMALL_RISE_S:
        return
    r = float(np.corrcoef(np.arange(n), latencies)[0, 1])
    by_chance = t_tail(r * sqrt((n - 2) / max(1 - r * r, 1e-12)), n - 2)
    if by_chance > rules.LARGE_RISE_BY_CHANCE:
        return
    i, j = np.triu_indices(n, 1)
    slope = float(np.median((latencies[j] - latencies[i]) / (j - i)))
    first_s = max(0.0, float(np.median(latencies - slope * np.arange(n))))
    rise_s = slope * (n - 1)
    if rise_s >= (rules.SMALL_RISE_S if by_chance <= rules.SMALL_RISE_BY_CHANCE else rules.LARGE_RISE_S):
        last = fault("slowing", Span(timed[-1].turn.end, timed[-1].turn.end + float(latencies[-1])))
        yield {**last, "from_ms": round(1000 * first_s), "to_ms": round(1000 * (first_s + rise_s))}


def _with_notes(moment: Fault, call: CallTimeline) -> Fault:
    """A silence, with what was logged since the start of the speech before it, such as a provider's error."""
    if moment["kind"] not in _SILENCES or not (logged := entries(call.events, NoteEntry)):
        return moment
    speech = join([*call.caller, *call.agent], rules.REPLY_GAP_S)
    since_s = max((span.start for span in speech if span.start < moment["at_s"]), default=0.0)
    notes = [entry["text"] for entry in logged if since_s <= entry["at_s"] <= span_of(moment).end]
    return {**moment, "notes": list(dict.fromkeys(notes))[:_MAX_NOTES]} if notes else moment
