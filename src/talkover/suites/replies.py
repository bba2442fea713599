"""The wait for each reply, in a recording or in a live call with cut-ins."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NotRequired

from talkover.core.rows import time_taken
from talkover.core.spans import Span
from talkover.suites.metric import CORRELATED_WEIGHT, Metric
from talkover.suites.moment import Moment, MomentKind, Reading, acted_after
from talkover.timeline.call import CallTimeline


class Reply(Moment):
    kind: Literal["reply"]
    at_s: float
    id: NotRequired[str]  # in a live call
    latency_ms: float
    answer_ms: NotRequired[float | None]  # after a holding line: the wait for the answer, if it came
    dropped: NotRequired[str]


def find_replies(call: CallTimeline) -> Iterator[Reply]:
    """Not where the agent was still speaking at the turn's end, since what follows may be more of that."""
    for wait in call.waits:
        if not wait.reply or wait.latency_s is None or call.stretches.at(wait.turn.end):
            continue
        moment = Reply(kind="reply", at_s=wait.reply.start, latency_ms=_ms(wait.latency_s))
        if wait.held:
            moment["answer_ms"] = _ms(wait.answer.start - wait.turn.end) if wait.answer else None
        yield moment


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


def _read_reply(m: Reply) -> Reading:
    """Its time is the reply's start, and the wait lies before that."""
    wait = Span(m["at_s"] - m["latency_ms"] / 1000, m["at_s"])
    reading = acted_after("noted", "Replied", wait.start, m["latency_ms"])._replace(span=wait)
    if "answer_ms" not in m:
        return reading
    answer = "" if m["answer_ms"] is None else f", and answered after {time_taken(m['answer_ms'] / 1000)}"
    return reading._replace(what=f"{reading.what} with a holding line{answer}")


REPLY = MomentKind("reply", Reply, "Reply", "", _read_reply, rank=140, words="before")

LATENCY = Metric(
    "latency_p50_ms",
    "Typical wait for a reply (p50)",
    "ms",
    REPLY,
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
    risk_weight=CORRELATED_WEIGHT,
)
ANSWER_LATENCY = replace(
    LATENCY,
    key="answer_latency_p50_ms",
    label="Typical wait for the answer itself (p50)",
    value=lambda m: m.get("answer_ms", m["latency_ms"]),
    plotted_as=None,
)
SLOW_ANSWER_LATENCY = replace(SLOW_LATENCY, key="answer_latency_p90_ms", value=ANSWER_LATENCY.value)
WAITS = (LATENCY, SLOW_LATENCY, ANSWER_LATENCY, SLOW_ANSWER_LATENCY)
