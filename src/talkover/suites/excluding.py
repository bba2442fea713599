"""Dropping the moments that a call's exclusions spoil. It is done once, after every measure."""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import cast

from talkover.core.rules import YIELD_WITHIN_S
from talkover.core.spans import Span, Timeline
from talkover.suites.end_of_turn.kinds import PAUSE, TALK_OVER, TURN_END
from talkover.suites.end_of_turn.match import LATE_S
from talkover.suites.faults.kinds import FAULTS
from talkover.suites.interruptions.kinds import CONTROL, FOUND_NO_SPEECH, STIMULI
from talkover.suites.moment import Moment
from talkover.timeline.call import LIKE_A_BACKGROUND, CallTimeline, Spoils
from talkover.timeline.damage import OF_THE_VOICE
from talkover.timeline.exclusions import PACKET_MARGIN_S

_AFTER_ITS_LEAVE = (
    *("pause", "turn_end", "talk_over", "reply", "cut_in", "backchannel", "noise"),
    *("went_silent", "unanswered", "dead_air"),
    *(kind for kind in OF_THE_VOICE if kind != "wrong_speed"),
)


def excluded[M: Moment](moments: Iterable[M], call: CallTimeline) -> list[M]:
    exclusions = [exclusion for exclusion in call.exclusions if exclusion.spans]

    def with_reason(moment: M) -> M:
        if (at_s := moment["at_s"]) is not None:
            for reason, spoils, spans in exclusions:
                if _IS_SPOILED[spoils](moment, at_s, spans, call):
                    return cast(M, {**moment, "dropped": reason})
        return moment

    return list(map(with_reason, moments))


def _is_within(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    """Also if it was dropped already, since that reason may itself be mistaken."""
    return spans.at(at_s) is not None and moment["kind"] not in LIKE_A_BACKGROUND


def _rests_on_an_end(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    overlap = call.overlap_at(at_s) if any(kind.is_scored(moment) for kind in STIMULI) else None
    return bool(overlap and overlap.stop and overlap.stop.stopped and overlap.stop.sign != "clear")


def _found_no_speech(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    return moment.get("dropped") in FOUND_NO_SPEECH and spans.at(at_s) is not None


def _may_seem_stopped(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    is_tested = any(kind.is_scored(moment) for kind in (*STIMULI, CONTROL))
    return is_tested and spans.overlaps(Span(at_s, at_s + YIELD_WITHIN_S))


def _may_have_been_answered(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    is_missed = any(end["latency_ms"] is None for end in TURN_END.scored([moment]))
    is_missed |= moment["kind"] in ("unanswered", "went_silent", "dead_air") and not moment.get("dropped")
    return is_missed and spans.overlaps(Span(at_s, at_s + LATE_S))


def _has_its_reply_within(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    waits_ms = (end["latency_ms"] for end in TURN_END.scored([moment]))
    return any(ms is not None and spans.at(at_s + ms / 1000) for ms in waits_ms)


def _was_left_open(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    """Whether a pause or a turn end came after the call's end, or was not yet decided by then."""
    if not (PAUSE.holds(moment) or TURN_END.holds(moment)):
        return False
    decided_s = at_s
    if any(end["latency_ms"] is None for end in TURN_END.scored([moment])):
        decided_s += LATE_S
    if any(pause["waited"] for pause in PAUSE.scored([moment])):
        decided_s += moment["duration_s"]
    return decided_s > spans[0].start


def _blames_the_agent(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    is_open = moment["kind"] in _AFTER_ITS_LEAVE and moment.get("dropped") in (None, *FOUND_NO_SPEECH)
    return is_open and spans.at(at_s) is not None


def _is_in_the_overlap(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    return any(kind.is_scored(moment) for kind in (PAUSE, TURN_END, TALK_OVER)) and spans.at(at_s) is not None


def _rests_on_speech(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    return not moment.get("dropped") and spans.overlaps(_decided_in(moment, at_s, call))


def _rests_on_edges(moment: Moment, at_s: float, spans: Timeline, call: CallTimeline) -> bool:
    return moment["kind"] not in FAULTS and _rests_on_speech(moment, at_s, spans, call)


def _decided_in(moment: Moment, at_s: float, call: CallTimeline) -> Span:
    """A turn's end is decided by the reply, however late that is."""
    if TURN_END.holds(moment):
        later = (span.start for side in (call.caller, call.agent) for span in side if span.start > at_s)
        return Span(at_s, min(later, default=inf) + PACKET_MARGIN_S)
    end_s = at_s + moment.get("duration_s", 0.0)
    return Span(at_s, end_s if moment["kind"] in FAULTS else max(end_s, at_s + YIELD_WITHIN_S))


_IS_SPOILED: Mapping[Spoils, Callable[[Moment, float, Timeline, CallTimeline], bool]] = {
    Spoils.EVERYTHING: _is_within,
    Spoils.STIMULI: _found_no_speech,
    Spoils.STOPS: _may_seem_stopped,
    Spoils.SUDDEN_ENDS: _rests_on_an_end,
    Spoils.MISSED_REPLIES: _may_have_been_answered,
    Spoils.REPLIES: _has_its_reply_within,
    Spoils.TURN_TAKING: _was_left_open,
    Spoils.BLAME: _blames_the_agent,
    Spoils.OVERLAP: _is_in_the_overlap,
    Spoils.WORDS: _rests_on_speech,
    Spoils.TIMES: _rests_on_edges,
}
