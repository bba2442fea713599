"""The metrics of recorded calls, and the type of their figures."""

from dataclasses import replace
from typing import NotRequired, cast

from talkover.core.figures import Figure
from talkover.core.spans import to_spans, total
from talkover.core.typed import Stored
from talkover.suites.end_of_turn.kinds import TALK_OVER
from talkover.suites.faults.kinds import Fault, is_fault
from talkover.suites.listening.summary import ListenerFigures
from talkover.suites.metric import CORRELATED_WEIGHT, AnyMetric, Metric
from talkover.suites.moment import MomentKind
from talkover.suites.recorded import kinds
from talkover.suites.recorded.platform import PlatformFigures
from talkover.suites.replies import WAITS
from talkover.suites.scored import ScoredCall


class OverlapFigures(Stored):
    found: int
    interrupted_rate: NotRequired[Figure | None]  # null if the sound tells for under half of them
    interrupted_p50_ms: NotRequired[Figure | None]
    stop_rate: Figure | None
    stop_p50_ms: Figure | None
    stop_p90_ms: Figure | None


class ToldBy(Stored):
    words: int
    timing: int


class WorstCall(Stored):
    path: str
    share: float  # of the call, in trouble beyond what nearly every call has
    why: str


class RecordedFigures(Stored):
    calls: int
    duration_s: float
    latency_p50_ms: Figure | None
    latency_p90_ms: Figure | None
    answer_latency_p50_ms: NotRequired[Figure | None]
    answer_latency_p90_ms: NotRequired[Figure | None]
    holding_lines: NotRequired[int]
    cut_in: OverlapFigures
    backchannel: OverlapFigures
    base_stop_rate: Figure | None
    stop_within_s: float
    talk_overs_per_min: Figure | None
    dead_air_per_min: Figure | None  # in which the caller waited for the agent
    told_by: ToldBy
    listening: dict[str, ListenerFigures]  # of "agent" and "caller"
    agent_channel: str | None  # "auto" if it was found for each call
    mono: NotRequired[bool]  # if so, every figure is an estimate
    agent_talk_share: NotRequired[Figure | None]  # of a mono mix
    mixes: NotRequired[int]  # calls, if only some are mono
    assumed: NotRequired[int]  # calls whose channel was not found, if others' was
    left_opens: NotRequired[int]  # calls, if the agent was only taken to be on the right
    platform: NotRequired[PlatformFigures]
    worst: NotRequired[list[WorstCall]]


def _overlap(key: str, kind: MomentKind[kinds.Overlap], sound: str, plot: str | None) -> list[AnyMetric]:
    """How often and how soon it falls silent, and then the same for real stops."""
    should_stop = kind is kinds.CUT_IN
    typical = Metric(
        f"{key}.stop_p50_ms",
        "typical time to fall silent (p50)",
        "ms",
        kind,
        lambda m: m["stop_ms"],
        "percentile",
        better="lower" if should_stop else None,
        gated=should_stop,
        shown="detail",
        plotted_as=plot,
    )
    slow = replace(
        typical,
        key=f"{key}.stop_p90_ms",
        label="slow time to fall silent (p90)",
        percentile=90,
        gated=False,
        risk_weight=CORRELATED_WEIGHT,
        plotted_as=None,
    )
    return [
        Metric(
            f"{key}.stop_rate",
            f"Falls silent after a {sound}",
            "rate",
            kind,
            lambda m: m["stopped"],
            better="higher" if should_stop else "lower",
            gated=should_stop,
            risk_weight=1 if should_stop else CORRELATED_WEIGHT,
            compared_as=None if should_stop else "Falls silent after a short sound",
        ),
        typical,
        slow,
        Metric(
            f"{key}.interrupted_rate",
            f"Stops for a {sound}",
            "rate",
            kind,
            lambda m: m.get("interrupted"),
            better="higher" if should_stop else "lower",
            gated=should_stop,
            risk_weight=CORRELATED_WEIGHT,
            compared_as=None if should_stop else "Stops for a short sound",
        ),
        replace(
            slow,
            key=f"{key}.interrupted_p50_ms",
            label="typical time to stop (p50)",
            value=lambda m: m.get("interrupted_ms"),
            percentile=50,
        ),
    ]


CUT_IN = _overlap("cut_in", kinds.CUT_IN, "cut-in", "From a cut-in to silence")
BACKCHANNEL = _overlap("backchannel", kinds.BACKCHANNEL_OR_SHORT_SOUND, "backchannel", None)


def _clear_minutes(call: ScoredCall) -> float:
    """In which no background hid the agent."""
    return (call.duration_s - total(to_spans(call.stored.get("masked", [])))) / 60


def _a_minute(count: int, call: ScoredCall) -> float | None:
    return count / minutes if 60 * (minutes := _clear_minutes(call)) >= 1 else None


def _talk_overs(call: ScoredCall) -> float | None:
    """A mono mix hides them."""
    return None if _is_a_mix(call) else _a_minute(len(TALK_OVER.scored(call.moments)), call)


def _dead_air(call: ScoredCall) -> float | None:
    silences = (cast(Fault, m) for m in call.moments if m["kind"] == "dead_air" and not m.get("dropped"))
    return _a_minute(sum(is_fault(m) or m.get("excused") == "counted_as_unanswered" for m in silences), call)


def _is_a_mix(call: ScoredCall) -> bool:
    return "agent_speaks" in call.stored


def _talk_s(call: ScoredCall) -> float:
    return total(to_spans([*call.agent, *call.caller]))


def _talk_share(call: ScoredCall) -> float | None:
    return total(to_spans(call.agent)) / _talk_s(call) if _is_a_mix(call) and call.agent else None


def _undisturbed_s(call: ScoredCall) -> float:
    return float(call.stored["base_rate"]["undisturbed_s"])


def _base_rate(call: ScoredCall) -> float | None:
    return call.stored["base_rate"]["ending_s"] / seconds if (seconds := _undisturbed_s(call)) else None


BASE_RATE: AnyMetric = Metric(
    "base_stop_rate", "Ends that soon anyway", of_call=_base_rate, call_weight=_undisturbed_s
)
TALK_OVERS: AnyMetric = Metric(
    "talk_overs_per_min",
    "Talk-overs a minute",
    "number",
    of_call=_talk_overs,
    call_weight=_clear_minutes,
    better="lower",
    gated=True,
)
DEAD_AIR: AnyMetric = Metric(
    "dead_air_per_min", "Dead air, times a minute", "number", of_call=_dead_air, call_weight=_clear_minutes
)
TALK_SHARE: AnyMetric = Metric(
    "agent_talk_share", "The agent's share of the talk", of_call=_talk_share, call_weight=_talk_s
)
METRICS = (*WAITS, *CUT_IN, *BACKCHANNEL, BASE_RATE, TALK_OVERS, DEAD_AIR, TALK_SHARE)
