"""The metrics of recorded calls, and the type of their figures."""

from dataclasses import replace
from typing import NotRequired

from talkover.core.figures import Figure
from talkover.core.spans import to_spans, total
from talkover.core.typed import Stored
from talkover.suites.listening.summary import ListenerFigures
from talkover.suites.metric import SECOND_VIEW, AnyMetric, Metric
from talkover.suites.moment import MomentKind
from talkover.suites.recorded import kinds
from talkover.suites.recorded.score import Measured
from talkover.timeline.call import is_mostly_clear


class OverlapFigures(Stored):
    found: int
    stop_rate: Figure | None
    stop_p50_ms: Figure | None
    stop_p90_ms: Figure | None


class ToldBy(Stored):
    words: int
    timing: int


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


def _overlap(key: str, kind: MomentKind[kinds.Overlap], sound: str, plot: str | None) -> list[AnyMetric]:
    """The stop rate, and the typical and slow times to stop."""
    should_stop = kind is kinds.CUT_IN
    typical = Metric(
        f"{key}.stop_p50_ms",
        "typical time to stop (p50)",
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
        label="slow time to stop (p90)",
        percentile=90,
        gated=False,
        risk_weight=SECOND_VIEW,
        plotted_as=None,
    )
    return [
        Metric(
            f"{key}.stop_rate",
            f"Stops for a {sound}",
            "rate",
            kind,
            lambda m: m["stopped"],
            better="higher" if should_stop else "lower",
            gated=should_stop,
            risk_weight=1 if should_stop else SECOND_VIEW,
            compared_as=None if should_stop else "Stops after a short sound",
        ),
        typical,
        slow,
    ]


def clear_s(call: Measured) -> float:
    """For how long no background hid the agent."""
    return call["duration_s"] - total(to_spans(call.get("masked", [])))


def shows_faults(call: Measured) -> bool:
    return is_mostly_clear(to_spans(call.get("masked", [])), call["duration_s"])


def _talk_overs_per_min(call: Measured) -> float | None:
    seconds = 0 if "agent_speaks" in call else clear_s(call)  # a mono mix hides them
    return 60 * len(kinds.TALK_OVER.scored(call["moments"])) / seconds if seconds >= 1 else None


LATENCY = Metric(
    "latency_p50_ms",
    "Typical wait for a reply (p50)",
    "ms",
    kinds.REPLY,
    lambda m: m["latency_ms"],
    "percentile",
    better="lower",
    gated=True,
    plotted_as="From the caller's end to a reply",
)
SLOW_LATENCY = replace(
    LATENCY,
    key="latency_p90_ms",
    label="slow wait (p90)",
    percentile=90,
    shown="detail",
    plotted_as=None,
    risk_weight=SECOND_VIEW,
)
ANSWER_LATENCY = replace(
    LATENCY,
    key="answer_latency_p50_ms",
    label="Typical wait for the answer itself (p50)",
    value=lambda m: m.get("answer_ms", m["latency_ms"]),
    plotted_as=None,
)
SLOW_ANSWER_LATENCY = replace(SLOW_LATENCY, key="answer_latency_p90_ms", value=ANSWER_LATENCY.value)
CUT_IN = _overlap("cut_in", kinds.CUT_IN, "cut-in", "From a cut-in to a stop")
BACKCHANNEL = _overlap("backchannel", kinds.BACKCHANNEL_OR_SHORT_SOUND, "backchannel", None)
OF_MOMENTS = (LATENCY, SLOW_LATENCY, ANSWER_LATENCY, SLOW_ANSWER_LATENCY, *CUT_IN, *BACKCHANNEL)
BASE_RATE: AnyMetric = Metric("base_stop_rate", "Ends that soon anyway")
TALK_OVERS: AnyMetric = Metric(
    "talk_overs_per_min",
    "Talk-overs a minute",
    "number",
    of_call=_talk_overs_per_min,
    call_weight=clear_s,
    better="lower",
    gated=True,
)
TALK_SHARE: AnyMetric = Metric("agent_talk_share", "The agent's share of the talk")
DEAD_AIR: AnyMetric = Metric("dead_air_per_min", "Dead air, times a minute", "number")
