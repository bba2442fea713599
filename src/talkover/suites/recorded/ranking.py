"""Which recorded calls are the worst, and why."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf
from statistics import median
from typing import NamedTuple

from talkover.core.rows import time_taken
from talkover.suites.end_of_turn.kinds import TALK_OVER
from talkover.suites.faults.kinds import FAULTS, FaultName, faults_in
from talkover.suites.faults.part import is_nearly_all
from talkover.suites.part import SLOW_MS
from talkover.suites.recorded import kinds
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.replies import REPLY

_NO_STOP_S = 3.0  # what it costs a caller to be ignored, beyond their own words
_LOST_CALL_SHARE = 0.5  # what a fault that ends the call counts for, at least
_LOSES_THE_CALL: tuple[FaultName, ...] = ("early_hang_up", "failed_transfer")
_SHORTEST_S = 30.0  # a shorter call counts as this long, or one slow reply would make it the worst


class Rank(NamedTuple):
    place: int  # among the calls
    share: float  # of the call, in trouble beyond what nearly every call has
    why: str


def ranked(calls: Iterable[RecordedCall]) -> list[Rank]:
    """The worst first."""
    troubles = [(trouble(call), max(_SHORTEST_S, call["duration_s"])) for call in calls]
    usual = {}
    for cause in {cause for seconds, _ in troubles for cause in seconds}:
        shares = [seconds.get(cause, 0.0) / duration_s for seconds, duration_s in troubles]
        usual[cause] = median(shares) if is_nearly_all(sum(map(bool, shares)), len(shares)) else 0.0
    ranks = (_rank(place, seconds, duration_s, usual) for place, (seconds, duration_s) in enumerate(troubles))
    return sorted(ranks, key=lambda rank: -rank.share)


def _rank(place: int, seconds: Mapping[str, float], duration_s: float, usual: Mapping[str, float]) -> Rank:
    lost = {FAULTS[name].label.lower() for name in _LOSES_THE_CALL}
    beyond = {cause: own_s / duration_s - usual[cause] for cause, own_s in seconds.items()}
    causes = sorted(
        (cause for cause in beyond if beyond[cause] > usual[cause] / 4), key=lambda cause: -beyond[cause]
    )
    why = ", ".join(c if c in lost else f"{c} ({time_taken(seconds[c])} lost)" for c in causes)
    return Rank(place, min(1.0, sum(beyond[cause] for cause in causes)), f"The agent {why}." if why else "")


def trouble(call: RecordedCall) -> dict[str, float]:
    """The seconds that the agent cost the caller, by cause."""
    seconds: defaultdict[str, float] = defaultdict(float)
    moments, faults = call["moments"], faults_in(call["moments"])
    silent_from_s = min((m["at_s"] for m in faults if m["kind"] == "went_silent"), default=inf)
    for fault in faults:
        if fault["kind"] in _LOSES_THE_CALL:
            seconds[FAULTS[fault["kind"]].label.lower()] = _LOST_CALL_SHARE * max(
                _SHORTEST_S, call["duration_s"]
            )
        elif fault["kind"] != "slowing" and (
            fault["kind"] != "unanswered" or fault["at_s"] < silent_from_s - 1
        ):
            seconds[FAULTS[fault["kind"]].label.lower()] += fault["duration_s"]
    after_dead_air = {round(m["at_s"] + m["duration_s"], 2) for m in faults if m["kind"] == "dead_air"}
    for reply in REPLY.scored(moments):
        if round(reply["at_s"], 2) not in after_dead_air:
            seconds["replies slowly"] += max(0.0, reply["latency_ms"] - SLOW_MS) / 1000
    for talk_over in TALK_OVER.scored(moments):
        seconds["talks over the caller"] += talk_over["duration_s"]
    for cut_in in kinds.CUT_IN.scored(moments):
        if cut_in["stopped"] is not None:
            talked_s = (
                _NO_STOP_S + cut_in["duration_s"] if cut_in["stop_ms"] is None else cut_in["stop_ms"] / 1000
            )
            seconds["talks on after a cut-in"] += talked_s
    return {cause: own_s for cause, own_s in seconds.items() if own_s}
