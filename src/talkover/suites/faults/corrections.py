"""What a call's faults change in its other moments."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from talkover.audio.pcm import to_samples
from talkover.calls.recording import RATE, Recording
from talkover.core.spans import Span, SpanIndex
from talkover.suites.end_of_turn.kinds import PAUSE, TURN_END, TurnEnd
from talkover.suites.end_of_turn.match import LATE_S
from talkover.suites.faults.kinds import Fault, Name, faults_in, span_of
from talkover.suites.interruptions.kinds import CONTROL, NO_REPLY, NOT_SPEAKING, STIMULI, TOO_SHORT, UNTOLD
from talkover.suites.moment import Moment
from talkover.suites.suite import Score

_MARGIN_S = 0.1
# Reasons that say only that there was no speech to test. A fault nearby says why there was none.
_NO_SPEECH_TO_TEST = (NOT_SPEAKING, "agent_not_speaking_at_injection", NO_REPLY, TOO_SHORT, UNTOLD)
_TRUE_REASONS: dict[Name, tuple[str, float]] = {  # each with how long after the fault it holds
    "no_speech": ("agent_sent_no_speech", 30.0),
    "went_silent": ("agent_went_silent", 0.0),
    "self_interruption": ("agent_cut_itself_off", 30.0),
    "choppy": ("audio_was_choppy", 5.0),
}
_AT_ONCE_S = 0.05
_VERDICT_S = 3.0  # after a stimulus, in which a silence is taken for the agent's reaction


def muted(recording: Recording, spans: Sequence[Span]) -> Recording:
    if not spans:
        return recording
    agent = recording.agent.copy()
    for start, end in spans:
        agent[to_samples(max(0, start - _MARGIN_S), RATE) : to_samples(end + _MARGIN_S, RATE)] = 0
    return replace(recording, agent=agent)


def corrected(
    score: Score, faults: Sequence[Fault], recording: Recording, score_again: Callable[[Recording], Score]
) -> Score:
    moments = list(score["moments"])
    repeats = [span_of(moment) for moment in faults_in(faults, "repeated_reply")]
    if repeats and TURN_END.scored(moments):
        moments = _without_repeats(moments, score_again(muted(recording, repeats))["moments"])
    last_s = score["agent"][-1][1] if score["agent"] else 0.0
    if any(moment["at_s"] >= last_s for moment in faults_in(faults, "unanswered")):
        for pause in PAUSE.scored(moments):
            if pause["at_s"] >= last_s and pause["waited"]:
                pause["waited"], pause["gone_silent"] = None, True
    holes = SpanIndex(span_of(moment) for moment in faults_in(faults, "choppy"))
    return {**score, "moments": [_with_true_reason(moment, faults, holes) for moment in moments]}


def _without_repeats(moments: Sequence[Moment], fresh: Sequence[Moment]) -> list[Moment]:
    """A repeat is no reply. It is still speech over the caller, so only the turn ends change."""
    ends = {end["at_s"]: end for end in TURN_END.scored(fresh)}
    return [ends.get(m["at_s"] or 0.0, m) if TURN_END.is_scored(m) else m for m in moments]


def _with_true_reason(moment: Moment, faults: Sequence[Fault], holes: SpanIndex) -> Moment:
    if (at_s := moment["at_s"]) is None:
        return moment
    if moment.get("dropped") in _NO_SPEECH_TO_TEST:
        for name, (reason, holds_s) in _TRUE_REASONS.items():
            if any(m["at_s"] <= at_s <= span_of(m).end + holds_s for m in faults_in(faults, name)):
                return {**moment, "dropped": reason}
    for end in TURN_END.scored([moment]):
        if unheard := _why_unheard(end, faults):
            return {**moment, "dropped": unheard}
    is_tested = any(kind.is_scored(moment) for kind in (*STIMULI, CONTROL))
    if is_tested and holes.first_overlap(Span(at_s, at_s + _VERDICT_S)):  # a hole would pass for a stop
        return {**moment, "dropped": _TRUE_REASONS["choppy"][0]}
    return moment


def _why_unheard(end: TurnEnd, faults: Sequence[Fault]) -> str | None:
    """For a turn whose reply was sent, but did not reach the caller as speech."""
    if end["latency_ms"] is None:
        wait = Span(end["at_s"], end["at_s"] + LATE_S)
        is_noise = any(wait.overlaps(span_of(moment)) for moment in faults_in(faults, "no_speech"))
        return _TRUE_REASONS["no_speech"][0] if is_noise else None
    reply_s = end["at_s"] + end["latency_ms"] / 1000
    is_lost = any(moment["at_s"] <= reply_s + _AT_ONCE_S for moment in faults_in(faults, "cut_goodbye"))
    return "hung_up_before_its_reply_played" if is_lost else None
