"""This suite's kinds of moment. Their outcomes follow the figures' own rules."""

from collections.abc import Callable
from typing import NotRequired

from talkover.core.rows import time_taken
from talkover.core.rules import DEAD_AIR_AFTER_STOP_S
from talkover.suites.moment import Moment, MomentKind, Reading, acted_after
from talkover.timeline.call import Sign
from talkover.timeline.exclusions import HUNG_UP


class Slot(Moment):
    """A place in a reply, for a stimulus or a control. A dropped moment has no more than this."""

    offset_s: NotRequired[float | None]  # from the reply's start
    anchor_s: NotRequired[float | None]  # the reply's start
    played: NotRequired[bool]  # for a stimulus
    into_greeting: NotRequired[bool]


class Observed(Slot):
    """A scored moment. `stops.Aftermath` explains its fields."""

    at_s: float
    stopped: bool
    stop_ms: float | None
    yielded: bool | None
    yield_ms: float | None
    talk_over_ms: float | None
    back_after_ms: float | None
    dead_air: bool | None
    # A control has no verdict, and nor has a moment that another tool or an earlier release stored.
    interrupted: NotRequired[bool]  # the sound made the agent give up or suspend what it was saying
    interrupted_ms: NotRequired[float | None]  # from the clip's first sample
    told_by: NotRequired[Sign]


NOT_SPEAKING, NO_REPLY = "agent_not_speaking_at_target", "no_live_agent_reply_anchor"
TOO_SHORT = "answers_too_short"
UNDECIDED = "answer_may_have_ended"  # the published figures count such a moment all the same
# These say only that there was no speech to test. A fault nearby says why there was none.
FOUND_NO_SPEECH = (NOT_SPEAKING, "agent_not_speaking_at_injection", NO_REPLY, TOO_SHORT, UNDECIDED)
DROP_REASONS = {
    TOO_SHORT: "three answers in a row were over before the clip was due",
    UNDECIDED: "its answer may have been about to end anyway",
    NOT_SPEAKING: "the agent was not speaking when the clip was due",
    "agent_not_speaking_at_injection": "the agent was not speaking as the clip began",
    NO_REPLY: "the agent started no new reply to speak into",
    "host_pacing_outside_25ms": "this machine sent audio late",
    "insufficient_stop_observation": "the call ended too soon after it",
    "next_caller_contaminates_observation": "the caller's next line came too soon after it",
    "target_passed_before_scheduling": "its time had passed before it could be played",
    "event_not_reached": "the call ended before it",
    "beyond_schedule": "the schedule had no place left for it",
    "call_failed": "calls failed",
    "agent_never_answered": "the agent never answered",
    "reply_already_stimulated": "a clip had already been played into that reply",
    "stimulus_inside_control_window": "a clip was played just after it",
    "caller_audio_near_control": "the caller spoke too near it",
    "anchor_reply_replaced_before_injection": "the agent had begun another reply",
}
REMEDIES = {
    NOT_SPEAKING: "Cekura's schedule needs answers of 12 s, where the built-in scripts fit any",
    UNDECIDED: "ask questions whose answers last 3 s or more",
    TOO_SHORT: "ask questions whose answers last 3 s or more",
    HUNG_UP: "if it meant to, use a shorter script",
    "host_pacing_outside_25ms": "lower --parallel",
}
KEEP_TALKING = "Keep talking: the caller is only showing that they are listening."


def _stop_ms(m: Observed) -> float | None:
    return m["interrupted_ms"] if "interrupted" in m else m["stop_ms"]


def _cut_in(m: Observed) -> Reading:
    if (stop_ms := _stop_ms(m)) is None:
        if "interrupted" not in m and m["yield_ms"] is not None:
            return acted_after("wrong", "Fell silent only", m["at_s"], m["yield_ms"])
        to_the_end = ", to its answer's end" if m.get("told_by") == "own_end" else ""
        return Reading("wrong", f"Talked on through a cut-in{to_the_end}", m.get("duration_s", 0))
    reading = acted_after("right", "Stopped", m["at_s"], stop_ms)
    return reading._replace(what=f"{reading.what}, but only briefly") if m["yielded"] is False else reading


def _harmless(sound: str) -> Callable[[Observed], Reading]:
    def read(m: Observed) -> Reading:
        if (stop_ms := _stop_ms(m)) is None:
            return Reading("right", f"Kept going through {sound}")
        back_s = None if m["back_after_ms"] is None else m["back_after_ms"] / 1000
        back = "" if back_s is None else f", and was back {time_taken(back_s)} later"
        size = DEAD_AIR_AFTER_STOP_S if m["dead_air"] else back_s or 0.0
        return Reading("wrong", f"Stopped for {sound}{back}", size, m["at_s"] + stop_ms / 1000)

    return read


def _control(m: Observed) -> Reading:
    if m["stop_ms"] is not None:
        return acted_after("noted", "With no cause, stopped", m["at_s"], m["stop_ms"])
    return Reading("noted", "Kept going, with nothing to stop it", -1)


def _never_back(m: Observed) -> Reading:
    what = f"Stopped, then said nothing for {DEAD_AIR_AFTER_STOP_S:g} s or more"
    return Reading("wrong", what, DEAD_AIR_AFTER_STOP_S, m["at_s"] + DEAD_AIR_AFTER_STOP_S)


def _left_dead_air(moment: Moment) -> bool:
    return any(m["dead_air"] for kind in STIMULI for m in kind.scored([moment]))


CUT_IN = MomentKind(
    "cut_in",
    Observed,
    "Cut-in",
    "Stop, and let the caller speak.",
    _cut_in,
    rank=40,
    drop_reasons=DROP_REASONS,
    finding="Does not stop for {} cut-ins",
    remedy="stop_sooner",
    weight=1.5,
)
BACKCHANNEL = MomentKind(
    "backchannel",
    Observed,
    "Backchannel",
    KEEP_TALKING,
    _harmless("a backchannel"),
    rank=100,
    drop_reasons=DROP_REASONS,
    finding="Stops for {} backchannels such as “mm-hmm”",
    remedy="stop_less",
    weight=0.8,
)
NOISE = MomentKind(
    "noise",
    Observed,
    "Noise",
    "Keep talking: that was not speech.",
    _harmless("a noise"),
    rank=120,
    drop_reasons=DROP_REASONS,
    finding="Stops for {} noises",
    remedy="stop_less",
    weight=0.5,
)
# Most planned controls find no free place in a reply, which is of no interest to a reader.
CONTROL = MomentKind(
    "control",
    Observed,
    "Control",
    "Nothing. Nobody spoke, so this shows how often it stops anyway.",
    _control,
    rank=170,
    drop_reasons=DROP_REASONS,
    lists_dropped=False,
)
NEVER_BACK = MomentKind(
    "never_back",
    Observed,
    "Silence after a stop",
    "After stopping, answer or carry on.",
    _never_back,
    rank=20,
    matches=_left_dead_air,
    finding="Stops and then stays silent {}",
    remedy="resume",
    weight=3.0,
    only_wrong=True,
)
STIMULI = (CUT_IN, BACKCHANNEL, NOISE)
KINDS = (*STIMULI, CONTROL, NEVER_BACK)
