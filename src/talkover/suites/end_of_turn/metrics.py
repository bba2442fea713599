"""This suite's figures."""

from dataclasses import replace
from operator import itemgetter
from typing import NotRequired

from talkover.core.figures import Figure
from talkover.core.thresholds import Range
from talkover.core.typed import Stored
from talkover.suites.end_of_turn.kinds import (
    INTERRUPTION,
    NON_INTERRUPTION,
    PAUSE,
    TURN_END,
    Negative,
    Pause,
    Positive,
    TurnEnd,
)
from talkover.suites.metric import CORRELATED_WEIGHT, AnyMetric, Metric
from talkover.suites.part import REPLIES, WAITS


class Counts(Stored):
    tp: int
    fn: int
    fp: int
    tn: int


class PatiencePoint(Figure):
    pause_s: float


class EndOfTurnFigures(Stored):
    pause_handling: Figure | None
    strict_pause_handling: Figure | None
    split_rate: NotRequired[Figure | None]
    kept_turn_rate: NotRequired[Figure | None]
    too_slow_to_tell: NotRequired[bool]  # with no split_rate, it could end the turn unheard in most pauses
    turn_taking: Figure | None
    overall: Figure | None
    latency_p10_ms: Figure | None
    latency_p50_ms: Figure | None
    latency_p90_ms: Figure | None
    answer_latency_p50_ms: NotRequired[Figure | None]
    answer_latency_p90_ms: NotRequired[Figure | None]
    interruption_handling: Figure | None
    backchannel_handling: Figure | None
    interruption_latency_p10_ms: Figure | None
    interruption_latency_p50_ms: Figure | None
    interruption_latency_p90_ms: Figure | None
    turn_ends_over_agent: Figure | None
    eot: Counts
    interruption: Counts
    # These three need the agent's speech, and are None for a detector or a file of predictions.
    talk_overs: int | None
    talk_overs_after_pause: int | None
    pauses_over_agent: int | None
    patience: list[PatiencePoint]
    pause_threshold_ms: NotRequired[Figure | None]
    pause_threshold_range_ms: NotRequired[Range]
    calls: int
    holding_lines: NotRequired[int]  # turn ends whose reply was one
    planned: NotRequired[int]  # pauses and turn ends, in the calls that finished
    dropped: NotRequired[dict[str, int]]  # of those, by reason
    by_family: NotRequired[dict[str, EndOfTurnFigures]]
    by_voice: NotRequired[dict[str, EndOfTurnFigures]]
    by_condition: NotRequired[dict[str, EndOfTurnFigures]]


def _hit(moment: Positive) -> bool:
    return moment["latency_ms"] is not None


def _no_alarm(moment: Negative) -> bool:
    return moment["false_alarm_s"] is None


def _kept_waiting(moment: TurnEnd) -> bool:
    """An agent that was still speaking made the caller wait for nothing. Predictions do not say."""
    return moment.get("over_agent") is False


def _got_no_answer(moment: TurnEnd) -> bool:
    """After a holding line, the caller itself may have spoken before the answer."""
    return _kept_waiting(moment) and not moment.get("held")


_latency = itemgetter("latency_ms")


def _was_split(m: Pause) -> bool | None:
    return m["split_s"] is not None if "split_s" in m else None


def _kept_the_turn(m: Pause) -> bool | None:
    return m["split_s"] is None and m["waited"] if "split_s" in m else None


KEPT_TURN = Metric("kept_turn_rate", WAITS, "rate", PAUSE, _kept_the_turn)
SPLIT_RATE = Metric(
    "split_rate",
    "Ends the turn at a pause",
    "rate",
    PAUSE,
    _was_split,
    better="lower",
    gated=True,
    changed=("now ends the turn at", "no longer ends the turn at"),
    tuned_as="splits",
)

NOT_HEARD = "Is not heard in a pause"
STRICT_PAUSE_HANDLING = Metric(
    "strict_pause_handling",
    WAITS,
    "rate",
    PAUSE,
    lambda m: m["waited"],
    better="higher",
    gated=True,
    changed=("now waits through", "now cuts into"),
    compared_as=NOT_HEARD,
    tuned_as="silent in pauses",
)
PAUSE_HANDLING = Metric(
    "pause_handling",
    "only starts inside it (TurnBench)",
    "rate",
    PAUSE,
    _no_alarm,
    better="higher",
    shown="detail",
)
PAUSE_THRESHOLD: AnyMetric = Metric(
    "pause_threshold_ms", "Longest pause that it waits through", "ms", shown="hidden"
)
TURN_TAKING = Metric(
    "turn_taking",
    REPLIES,
    "rate",
    TURN_END,
    _hit,
    better="higher",
    gated=True,
    changed=("now replies to", "no longer replies to"),
    tuned_as="replies",
)
LATENCY_P50 = Metric(
    "latency_p50_ms",
    "typical wait (p50)",
    "ms",
    TURN_END,
    _latency,
    "percentile",
    50,
    too_slow=_kept_waiting,
    better="lower",
    gated=True,
    shown="detail",
    tuned_as="wait p50",
    plotted_as="From the caller's end to a reply",
)
LATENCY_P90 = Metric(
    "latency_p90_ms",
    "slow wait within 3 s (p90)",
    "ms",
    TURN_END,
    _latency,
    "percentile",
    90,
    too_slow=_kept_waiting,
    better="lower",
    gated=True,
    risk_weight=CORRELATED_WEIGHT,
    shown="detail",
)
ANSWER_P50 = Metric(
    "answer_latency_p50_ms",
    "typical wait for the answer (p50)",
    "ms",
    TURN_END,
    lambda m: m.get("answer_ms"),
    "percentile",
    too_slow=_got_no_answer,
    better="lower",
    gated=True,
    shown="detail",
)
ANSWER_P90 = replace(
    ANSWER_P50,
    key="answer_latency_p90_ms",
    label="slow wait for the answer (p90)",
    percentile=90,
    risk_weight=CORRELATED_WEIGHT,
)
OVERALL: AnyMetric = Metric("overall", "Published overall score")
INTERRUPTION_HANDLING = Metric("interruption_handling", "Spots a cut-in", "rate", INTERRUPTION, _hit)
BACKCHANNEL_HANDLING = Metric(
    "backchannel_handling", "Ignores a backchannel", "rate", NON_INTERRUPTION, _no_alarm
)

METRICS: tuple[AnyMetric, ...] = (
    KEPT_TURN,
    SPLIT_RATE,
    STRICT_PAUSE_HANDLING,
    PAUSE_HANDLING,
    PAUSE_THRESHOLD,
    TURN_TAKING,
    Metric("latency_p10_ms", "quick wait (p10)", "ms", TURN_END, _latency, "percentile", 10, shown="hidden"),
    LATENCY_P50,
    LATENCY_P90,
    ANSWER_P50,
    ANSWER_P90,
    OVERALL,
    INTERRUPTION_HANDLING,
    BACKCHANNEL_HANDLING,
    *(
        Metric(
            f"interruption_latency_p{q}_ms",
            f"time to spot a cut-in (p{q})",
            "ms",
            INTERRUPTION,
            _latency,
            "percentile",
            q,
            shown="hidden",
        )
        for q in (10, 50, 90)
    ),
    Metric(
        "turn_ends_over_agent",
        "Still speaking at a turn's end",
        "rate",
        TURN_END,
        lambda m: m.get("over_agent"),
        shown="hidden",
    ),
)
