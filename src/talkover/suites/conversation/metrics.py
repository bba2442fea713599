"""This suite's figures."""

from dataclasses import replace
from typing import NotRequired

from talkover.core.figures import Figure
from talkover.core.typed import Stored
from talkover.suites.conversation.kinds import (
    CUT_BY_PROBE,
    DEED,
    ENDING,
    EXPECTATION,
    PROBES,
    CallEnding,
    Expectation,
    HowFailed,
    Probe,
)
from talkover.suites.conversation.pick_up import MESSAGE, PICK_UP
from talkover.suites.metric import CORRELATED_WEIGHT, AnyMetric, MatchedControls, Metric
from talkover.suites.moment import Moment, MomentKind


class ProbeFigures(Stored):
    expectation_rate: Figure | None
    cost: NotRequired[Figure | None]  # how much lower that is than for the same answers with no probe


class Unfinished(Stored):
    call: str
    ending: str
    agent_said: str


class Breach(Stored):
    """The agent said what a `never` forbids."""

    call: str
    at_s: float
    phrase: str
    agent_said: str


class WrongDeed(Stored):
    call: str
    at_s: float
    name: str  # the tool's, or the key in the state
    failure: HowFailed
    what: str


class PickUpFigures(Stored):
    wait_p50_ms: Figure | None
    silence_wait_p50_ms: Figure | None
    spoke_rate: Figure | None
    talk_over_rate: Figure | None
    message_rate: Figure | None


class ConversationFigures(Stored):
    success_rate: NotRequired[Figure | None]
    completion_rate: Figure | None
    clean_completion_rate: Figure | None
    probed_completion_rate: Figure | None
    expectation_rate: Figure | None
    outcome_rate: NotRequired[Figure | None]
    wrong_outcomes: NotRequired[list[WrongDeed]]
    pick_up: NotRequired[PickUpFigures]
    probes: dict[str, ProbeFigures]
    calls: int
    endings: dict[str, int]
    unfinished: list[Unfinished]
    unused_answers: list[str]
    breaches: NotRequired[list[Breach]]
    by_family: NotRequired[dict[str, ConversationFigures]]
    by_voice: NotRequired[dict[str, ConversationFigures]]
    by_condition: NotRequired[dict[str, ConversationFigures]]


def _completed(m: CallEnding) -> bool:
    return m["ending"] == "completed"


SUCCESS = Metric(
    "success_rate",
    "Succeeds in the call",
    "rate",
    ENDING,
    lambda m: m.get("succeeded"),
    counts_when_dropped_for=(CUT_BY_PROBE,),
    better="higher",
    gated=True,
    fatal=True,
    tuned_as="succeeds",
)
COMPLETION = Metric(
    "completion_rate",
    "Completes the call",
    "rate",
    ENDING,
    _completed,
    better="higher",
    gated=True,
    fatal=True,
    risk_weight=CORRELATED_WEIGHT,
    changed=("now reaches", "no longer reaches"),
)
CLEAN_COMPLETION = Metric(
    "clean_completion_rate",
    "with no probes",
    "rate",
    ENDING,
    lambda m: None if m["probed"] else _completed(m),
    shown="detail",
)
PROBED_COMPLETION = Metric(
    "probed_completion_rate",
    "with probes",
    "rate",
    ENDING,
    lambda m: _completed(m) if m["probed"] else None,
    shown="detail",
)
OUTCOMES = Metric(
    "outcome_rate",
    "Does what it must",
    "rate",
    DEED,
    lambda m: not m["failure"],
    better="higher",
    gated=True,
    risk_weight=CORRELATED_WEIGHT,
    changed=("now gets right", "now gets wrong"),
)

EXPECTATIONS = Metric(
    "expectation_rate",
    "Says what is expected",
    "rate",
    EXPECTATION,
    lambda m: m["met"],
    better="higher",
    gated=True,
    changed=("now meets", "no longer meets"),
)


PICK_UP_WAIT = Metric(
    "pick_up.wait_p50_ms",
    "Typical wait after “Hello?”",
    "ms",
    PICK_UP,
    lambda m: None if m["is_silence"] or m["is_voicemail"] else m["wait_ms"],
    "percentile",
    better="lower",
)
SILENCE_WAIT = Metric(
    "pick_up.silence_wait_p50_ms",
    "Typical wait if nobody speaks",
    "ms",
    PICK_UP,
    lambda m: m["wait_ms"] if m["is_silence"] else None,
    "percentile",
    compared_either_way=True,
)
SPOKE = Metric(
    "pick_up.spoke_rate", "Speaks after the pick-up", "rate", PICK_UP, lambda m: m["spoke"], better="higher"
)
TALKS_OVER = Metric(
    "pick_up.talk_over_rate",
    "Talks over the greeting",
    "rate",
    PICK_UP,
    lambda m: None if m["is_silence"] else bool(m["talked_over_s"]),
    better="lower",
    gated=True,
    changed=("now talks over", "no longer talks over"),
)
MESSAGES = Metric(
    "pick_up.message_rate",
    "Leaves a whole message after the beep",
    "rate",
    MESSAGE,
    lambda m: m["left"] == "whole",
    better="higher",
    changed=("now leaves", "no longer leaves"),
)


def _probed_with(probe: Probe) -> MomentKind[Expectation]:
    def matches(moment: Moment) -> bool:
        return any(
            m["answer"] and m["probe"] == probe and "reached" not in m for m in EXPECTATION.scored([moment])
        )

    return replace(EXPECTATION, matches=matches)


def _rate_with(probe: Probe) -> Metric[Expectation]:
    key = f"probes.{probe}.expectation_rate"
    return Metric(key, PROBES[probe], "rate", _probed_with(probe), lambda m: m["met"], shown="detail")


def _cost_of(probe: Probe) -> Metric[Expectation]:
    controls = MatchedControls(_probed_with("none"), lambda m: m["pairing"])
    label = f"more misses {PROBES[probe]} than with no probe"
    return Metric(
        f"probes.{probe}.cost",
        label,
        "points",
        _probed_with(probe),
        lambda m: not m["met"],
        "excess",
        controls=controls,
        shown="detail",
    )


BY_PROBE = {probe: _rate_with(probe) for probe in PROBES}
COSTS = {probe: _cost_of(probe) for probe in PROBES if probe != "none"}
METRICS: tuple[AnyMetric, ...] = (
    SUCCESS,
    COMPLETION,
    CLEAN_COMPLETION,
    PROBED_COMPLETION,
    OUTCOMES,
    EXPECTATIONS,
    PICK_UP_WAIT,
    SILENCE_WAIT,
    SPOKE,
    TALKS_OVER,
    MESSAGES,
    *BY_PROBE.values(),
    *COSTS.values(),
)
