"""This suite's own kinds of moment: how a call ended, and each expectation."""

from typing import Literal, NotRequired

from talkover.calls.log import Ending
from talkover.core.typed import Stored
from talkover.suites.moment import Moment, MomentKind, Reading

Probe = Literal["none", "pause", "cut_in", "backchannel", "noise", "several"]
HowEnded = Ending | Literal["skipped"]  # the agent said its `until`, with an answer still to be asked for
NOT_REACHED, NOT_PICKED = "not_reached", "not_picked"
CUT_BY_PROBE = "probe_cut_its_last_words"


class Guessed(Stored):
    answer: str
    agent_said: str
    confidence: float


class CallEnding(Moment):
    at_s: float
    ending: HowEnded
    agent_said: str  # last
    answers: list[str]  # the ids of those given, in order
    probed: bool
    missing: NotRequired[list[str]]  # the ids of those that are not optional, and were not given
    unplayed: NotRequired[list[str]]  # what the script placed in this call, and was not played
    untested: NotRequired[bool]  # so much of it that the call is no success
    guesses: NotRequired[list[Guessed]]  # the answers that were chosen by meaning
    refused: NotRequired[list[str]]  # the wrong read-backs that the caller said no to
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


HowFailed = Literal["missing", "twice", "wrong_argument", "said_not_done", "forbidden", "wrong_state"]


class Deed(Moment):
    """One of a script's `tools`, or one key of its `state`, held against what stood at the call's end."""

    name: str
    failure: HowFailed | None
    what: str  # in plain words


NOT_SEEN, NO_RESULT, WITHHELD, EVENTS_LOST = "tools_not_seen", "no_result", "tools_withheld", "events_lost"
NO_STATE, STATE_FAILED, NEVER_SET = "no_state", "state_failed", "never_set"
# Why a check was not made, and what to do about that.
NOT_CHECKED = {
    NOT_SEEN: "no tool call could be seen. Have the agent show them, as docs/actions.md says",
    WITHHELD: "a tool's name or arguments were withheld, hidden as a credential, or too long. "
    "In Pipecat, set RTVIObserverParams.function_call_report_level to FULL",
    NO_RESULT: "a tool's result never came, so it may or may not have worked",
    EVENTS_LOST: "a tool call or the trace was lost, late or malformed",
    NO_STATE: "nothing says what the state is. Add --state",
    STATE_FAILED: "--state gave no usable answer",
}

ENDINGS: dict[HowEnded, str] = {
    "completed": "reached its end",
    "skipped": "ended without an answer that it needs",
    "diverged": "diverged, since no answer fits what the agent said",
    "turn_limit": "went round until the limit of turns",
    "hung_up": "was hung up by the agent before its end",
    "silent": "was given up, since the agent had gone silent",
    "misread": "was given up, since the agent kept reading back a wrong value",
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
        "Chosen by meaning": [f"{one['answer']}, for “{one['agent_said']}”" for one in m.get("guesses", [])],
        "Said no to": m.get("refused"),
        "Not played": m.get("unplayed"),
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
    drop_reasons={
        NOT_REACHED: "the agent never asked for this optional answer",
        NOT_PICKED: "the caller could not make out the option that it picked",
    },
    facts=lambda m: {"It said": m["agent_said"], "The judge said": m.get("judge_said")},
    finding="Misses {} expectations",
    weight=2.0,
)


DEED = MomentKind(
    "deed",
    Deed,
    "Outcome",
    "Leave standing what the script's tools and state say.",
    lambda m: Reading("wrong" if m["failure"] else "right", m["what"]),
    rank=2,
    drop_reasons=NOT_CHECKED | {NEVER_SET: "the caller never said the value that it needs"},
)
