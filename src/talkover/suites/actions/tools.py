"""The tools that an agent ran, its transfers, and the events of its that could not be used."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Literal, NotRequired, get_args

from talkover.agents.interface import ToolStatus
from talkover.calls.log import Problem
from talkover.core.figures import Bootstrap, Figure, in_id_order
from talkover.core.grouping import grouped
from talkover.core.result import Summary
from talkover.core.rows import Row, Section, time_taken
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.suites.metric import Metric
from talkover.suites.moment import Moment, MomentKind, Reading
from talkover.suites.suite import Call, CallMeasure, Outcome
from talkover.suites.summary import compute_figures
from talkover.timeline.call import CallTimeline

_MAX_NAMES = 50


class ToolMoment(Moment):
    kind: Literal["tool_call"]
    at_s: float
    duration_s: float
    name: str | None
    arguments: Mapping[str, object] | None
    status: ToolStatus | None  # None if its result never came
    result: object
    is_timed: NotRequired[bool]  # false if a platform's log has no time for its result


class TransferMoment(Moment):
    to: str


class BadEvent(Moment):
    problem: Problem
    event: str


class OneTool(Stored):
    calls: int
    errors: int
    cancelled: int
    p50_ms: Figure | None


class ToolFigures(Stored):
    calls: int
    named: dict[str, OneTool]
    transfers: int
    bad_events: dict[Problem, int]


def _read(m: ToolMoment) -> Reading:
    ending = {"done": "", "error": ", and it failed", "cancelled": ", and it was cancelled"}
    took = f" for {time_taken(m['duration_s'])}" if m["duration_s"] else ""
    how = f"{took}{ending[m['status']]}" if m["status"] else ", with no result seen"
    return Reading("noted", f"Ran {m['name'] or 'a tool'}{how}", m["duration_s"])


TOOL_RUN = MomentKind(
    "tool_call",
    ToolMoment,
    "Tool call",
    "",
    _read,
    rank=136,
    words="before",
    facts=lambda m: {"Arguments": m["arguments"], "Result": m["result"]},
)
TRANSFER = MomentKind(
    "transfer",
    TransferMoment,
    "Transfer",
    "",
    lambda m: Reading("noted", f"Asked to transfer the call to {m['to'] or 'someone'}"),
    rank=137,
    words="before",
)
BAD_EVENT = MomentKind(
    "bad_event",
    BadEvent,
    "Bad event",
    "",
    lambda m: Reading("noted", f"A {m['event']} was {m['problem']}"),
    rank=180,
)
_DURATION = Metric(
    "p50_ms",
    "",
    "ms",
    TOOL_RUN,
    lambda m: 1000 * m["duration_s"] if m["status"] and m.get("is_timed", True) else None,
    "percentile",
)


def _within(call: CallTimeline, t: float) -> float:
    return min(max(0.0, t), call.duration_s)


def tool_moments(call: CallTimeline) -> Iterator[ToolMoment]:
    for name, arguments, span, status, result in call.actions.tools:
        yield ToolMoment(
            kind="tool_call",
            at_s=_within(call, span.start),
            duration_s=round(span.duration, 4),
            name=name,
            arguments=arguments,
            status=status,
            result=result,
        )


class Tools(CallMeasure[ToolFigures]):
    name = "tools"
    figures_type = ToolFigures
    kinds = (TOOL_RUN, TRANSFER, BAD_EVENT)

    def find_moments(self, call: Call, timeline: CallTimeline) -> Iterator[Moment]:
        yield from tool_moments(timeline)
        for transfer in timeline.actions.transfers:
            yield TransferMoment(kind="transfer", at_s=_within(timeline, transfer["at_s"]), to=transfer["to"])
        for bad in timeline.actions.bad_events:
            yield BadEvent(
                kind="bad_event",
                at_s=_within(timeline, bad["at_s"]),
                problem=bad["problem"],
                event=bad["event"],
            )

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[ToolFigures] | None:
        moments = [(call.id, moment) for call, score in outcomes if score for moment in score["moments"]]
        runs = [(id_, run) for id_, moment in moments for run in TOOL_RUN.every([moment])]
        bad, transfers = (kind.every(moment for _, moment in moments) for kind in (BAD_EVENT, TRANSFER))
        if not (runs or bad or transfers):
            return None
        bootstrap = Bootstrap(in_id_order({id_ for id_, _ in runs}))
        problems = Counter((m["problem"], m["event"]) for m in BAD_EVENT.every(bad))
        figures = ToolFigures(
            calls=len(runs),
            named=by_name(runs, bootstrap),
            transfers=len(transfers),
            bad_events={
                name: sum(n for (own, _), n in problems.items() if own == name) for name in get_args(Problem)
            },
        )
        counts = ", ".join(f"{count:,} {problem} ({event})" for (problem, event), count in problems.items())
        return Summary(figures, [f"some of the agent's events could not be used: {counts}."] if bad else [])

    def sections(self, figures: ToolFigures) -> Iterator[Section]:
        rows = [Row(name, own["p50_ms"], "ms") for name, own in figures["named"].items()]
        remarks = [
            f"{name}: of {pluralise(own['calls'], 'call')}, {own['errors']} failed "
            f"and {own['cancelled']} were cancelled."
            for name, own in figures["named"].items()
            if own["errors"] or own["cancelled"]
        ]
        remarks += [f"Transfers: {figures['transfers']}."] if figures["transfers"] else []
        if rows or remarks:
            yield Section("How long its tools run (p50)", rows, remarks)


def by_name(runs: Sequence[tuple[Hashable, ToolMoment]], bootstrap: Bootstrap) -> dict[str, OneTool]:
    """Each run comes with its cluster."""
    named = grouped(runs, lambda row: row[1]["name"] or "(withheld)")
    return {name: _one_tool(named[name], bootstrap) for name in sorted(named)[:_MAX_NAMES]}


def _one_tool(runs: Sequence[tuple[Hashable, ToolMoment]], bootstrap: Bootstrap) -> OneTool:
    statuses = Counter(run["status"] for _, run in runs)
    typical = compute_figures([_DURATION], runs, bootstrap)["p50_ms"]
    return OneTool(calls=len(runs), errors=statuses["error"], cancelled=statuses["cancelled"], p50_ms=typical)


MEASURE = Tools()
