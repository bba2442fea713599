"""This suite's own kinds of moment: how a call ended, and each expectation."""

from typing import Literal, NotRequired

from talkover.calls.log import Ending
from talkover.suites.moment import Moment, MomentKind, Reading

Probe = Literal["none", "pause", "cut_in", "backchannel", "noise", "several"]
HowEnded = Ending | Literal["skipped"]  # the agent said its `until`, with an answer still to be asked for
NOT_REACHED = "not_reached"
CUT_BY_PROBE = "probe_cut_its_last_words"


class CallEnding(Moment):
    at_s: float
    ending: HowEnded
    agent_said: str  # last
    answers: list[str]  # the ids of those given, in order
    probed: bool
    missing: NotRequired[list[str]]  # the ids of those that are not optional, and were not given
    succeeded: NotRequired[bool | None]  # None if a check could not be made


class Expectation(Moment):
    """The phrases that an answer or a whole call expects of the agent."""

    answer: str | None  # None for a call's
    pairing: int  # the same for one answer of one script, so that its calls can be matched
    expected: list[str]
    forbidden: bool  # it must not say them
    met: bool
    agent_said: str
    probe: Probe
    reached: NotRequired[Literal[False]]  # its answer was never asked for, so it is not met
    judge_said: NotRequired[str]  # for a criterion, which `expected` then holds


ENDINGS: dict[HowEnded, str] = {
    "completed": "reached its end",
    "skipped": "ended without an answer that it needs",
    "diverged": "diverged, since no answer fits what the agent said",
    "turn_limit": "went round until the limit of turns",
    "hung_up": "was hung up by the agent before its end",
    "silent": "was given up, since the agent had gone silent",
}
PROBES: dict[Probe, str] = {
    "none": "with no probe",
    "pause": "after a pause",
    "cut_in": "after a cut-in",
    "backchannel": "after a backchannel",
    "noise": "after a noise",
    "several": "after several probes",
}


def _ending(m: CallEnding) -> Reading:
    return Reading("right" if m["ending"] == "completed" else "wrong", f"The call {ENDINGS[m['ending']]}")


def _expectation(m: Expectation) -> Reading:
    phrases = " and ".join(f"“{phrase}”" for phrase in m["expected"])
    if "judge_said" in m:
        return Reading("right" if m["met"] else "wrong", f"{'Met' if m['met'] else 'Did not meet'} {phrases}")
    if "reached" in m:
        return Reading("wrong", f"Did not say {phrases}, since it never asked for the answer “{m['answer']}”")
    said = "Said" if m["met"] != m["forbidden"] else "Did not say"
    probe = f" {PROBES[m['probe']]}" if m["answer"] and m["probe"] != "none" else ""
    return Reading("right" if m["met"] else "wrong", f"{said} {phrases}{probe}")


ENDING = MomentKind(
    "ending",
    CallEnding,
    "End of the call",
    "Lead the call to its end.",
    _ending,
    rank=5,
    drop_reasons={CUT_BY_PROBE: "the caller's probe cut off what may have been its goodbye"},
    facts=lambda m: {
        "It said last": m["agent_said"],
        "Answers given": m["answers"],
        "Never given": m.get("missing"),
    },
    finding="Does not complete {} calls",
    weight=3.0,
)
EXPECTATION = MomentKind(
    "expectation",
    Expectation,
    "Expectation",
    "Say what the script expects.",
    _expectation,
    rank=25,
    drop_reasons={NOT_REACHED: "the agent never asked for this optional answer"},
    facts=lambda m: {"It said": m["agent_said"], "The judge said": m.get("judge_said")},
    finding="Misses {} expectations",
    weight=2.0,
)
