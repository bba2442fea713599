"""Where each wait went: from the end of the caller's turn to the answer, by stage."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from talkover.core.figures import Figure
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Row, show, time_taken
from talkover.core.spans import Span
from talkover.core.typed import Stored
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.moment import Moment, MomentKind, Reading
from talkover.suites.part import ENOUGH, Stacks, is_minority
from talkover.suites.suite import Call, CallMeasure, Outcome
from talkover.timeline.actions import SHARES, Share, divide_wait
from talkover.timeline.call import CallTimeline

LABELS: dict[Share, str] = {
    "endpointing": "Ending the turn",
    "stt": "Recognition",
    "llm": "The model",
    "tool": "Tools",
    "tts": "The voice",
    "other": "Other",
}
_NO_EVENTS = "no_events"
_SLOWEST = 8


class DividedWait(Moment):
    at_s: float
    duration_s: float
    shares_ms: dict[Share, float]  # they add up to it


class ShareFigures(Stored):
    p50_ms: Figure | None  # of the waits in which it ran
    p90_ms: Figure | None
    mean_ms: Figure | None  # of all the waits, so that these add up


class SlowWait(Stored):
    call: str
    at_s: float
    shares_ms: dict[Share, float]


class StageFigures(Stored):
    endpointing: ShareFigures
    stt: ShareFigures
    llm: ShareFigures
    tool: ShareFigures
    tts: ShareFigures
    other: ShareFigures
    total: ShareFigures
    coverage: float  # the share of the waits that any event told of
    slowest: list[SlowWait]


def _labelled(shares_ms: Mapping[Share, float]) -> dict[str, float]:
    return {label: shares_ms.get(share, 0.0) for share, label in LABELS.items()}


def _read(m: DividedWait) -> Reading:
    share, ms = max(m["shares_ms"].items(), key=lambda item: item[1])
    most = f"{LABELS[share].lower()} took {time_taken(ms / 1000)}"
    what = f"Answered after {time_taken(m['duration_s'])}, of which {most}"
    return Reading("noted", what, m["duration_s"], m["at_s"] + m["duration_s"])


WAIT = MomentKind(
    "wait",
    DividedWait,
    "Wait",
    "",
    _read,
    rank=138,
    drop_reasons={_NO_EVENTS: "the agent sent no event for it"},
    lists_dropped=False,
    words="before",
    parts=lambda m: _labelled(m["shares_ms"]),
)


def _metrics(key: str, label: str, value: Callable[[DividedWait], float | None]) -> Iterator[AnyMetric]:
    typical = Metric(f"{key}.p50_ms", label, "ms", WAIT, value, "percentile", better="lower")
    yield typical if key == "total" else replace(typical, tuned_as=key)
    yield replace(typical, key=f"{key}.p90_ms", label="slow (p90)", percentile=90, shown="detail")
    yield Metric(
        f"{key}.mean_ms", f"{label}, on average", "ms", WAIT, lambda m: value(m) or 0.0, shown="hidden"
    )


def _share_ms(share: Share, m: DividedWait) -> float | None:
    return m["shares_ms"].get(share)


class Stages(CallMeasure[StageFigures]):
    name, title = "stages", "Where the wait goes (p50)"
    figures_type = StageFigures
    kinds = (WAIT,)
    metrics = (
        *(metric for share in SHARES for metric in _metrics(share, LABELS[share], partial(_share_ms, share))),
        *_metrics("total", "The whole wait", lambda m: 1000 * m["duration_s"]),
    )

    def find_moments(self, call: Call, timeline: CallTimeline) -> Iterator[Moment]:
        actions, uses = timeline.actions, Counter[str]()
        if not (actions.commits or actions.stages or actions.tools):
            return
        items = {line["speech"][-1][1]: line["item"] for line in timeline.lines if line["speech"]}
        for wait in timeline.waits:
            uses[item := items.get(wait.turn.end, "turn")] += 1
            if wait.answer and wait.answer.start > wait.turn.end and not timeline.stretches.at(wait.turn.end):
                span = Span(wait.turn.end, wait.answer.start)
                shares_ms = {share: round(1000 * s, 1) for share, s in divide_wait(span, actions).items()}
                id_, duration_s = f"wait:{item}#{uses[item]}", round(span.duration, 4)
                moment = DividedWait(
                    kind="wait", id=id_, at_s=span.start, duration_s=duration_s, shares_ms=shares_ms
                )
                yield moment if shares_ms else cast(Moment, {**moment, "dropped": _NO_EVENTS})

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[StageFigures] | None:
        calls = [(call.name, WAIT.every(score["moments"])) for call, score in outcomes if score]
        if not (divided := [(name, wait) for name, own in calls for wait in WAIT.scored(own)]):
            return None
        figures = self.computed(outcomes)
        untold = sum(wait.get("dropped") == _NO_EVENTS for _, own in calls for wait in own)
        of_calls = sum(bool(own) for _, own in calls) / len(calls)
        figures["coverage"] = of_calls * len(divided) / (len(divided) + untold)
        figures["slowest"] = [
            SlowWait(call=name, at_s=wait["at_s"], shares_ms=wait["shares_ms"])
            for name, wait in heapq.nlargest(_SLOWEST, divided, key=lambda one: one[1]["duration_s"])
        ]
        return Summary(figures)

    def rows(self, figures: StageFigures) -> list[Row]:
        return [row for row in super().rows(figures) if row.figure]

    def remarks(self, figures: StageFigures) -> Iterator[str]:
        yield "A stage counts in the waits in which it ran. What no event tells of is under Other."

    def basis(self, figures: StageFigures) -> Iterator[str]:
        means = {share: ms for share, ms in _means(figures).items() if round(ms)}
        parts = ", ".join(f"{LABELS[share].lower()} {show(ms, 'ms')}" for share, ms in means.items())
        yield f"An average wait of {show(sum(means.values()), 'ms')} goes on: {parts}."

    def charts(self, figures: StageFigures) -> Iterator[Stacks]:
        rows = [("An average wait", _labelled(_means(figures)))]
        rows += [(f"{w['call']} at {w['at_s']:.1f} s", _labelled(w["shares_ms"])) for w in figures["slowest"]]
        yield Stacks(
            "Where the wait goes", rows, "Under the average are the slowest. Each wait is among the moments."
        )

    def too_little_scored(
        self, figures: StageFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        return figures["coverage"] < ENOUGH


def _means(figures: StageFigures) -> dict[Share, float]:
    return {share: mean["value"] for share in SHARES if (mean := figures[share]["mean_ms"])}


def largest_share(figures: StageFigures, *, of_typical_waits: bool) -> tuple[Share, float]:
    """With its typical time. A stage that runs in few waits is no part of a typical one."""
    times = {share: typical for share in SHARES if (typical := figures[share]["p50_ms"])}
    if of_typical_waits:
        waits = times["other"]["n"]
        share = max((s for s in times if not is_minority(times[s], waits)), key=lambda s: times[s]["value"])
    else:
        share = max(times, key=_means(figures).__getitem__)
    return share, times[share]["value"]


MEASURE = Stages()
