"""The figures of each group, and of each period. A group's are those that its calls alone would give."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, TypedDict, cast

from talkover.core.figures import Figure
from talkover.core.grouping import grouped
from talkover.core.result import Result
from talkover.suites import replies
from talkover.suites.breakdown import NO_GROUP, breakdown
from talkover.suites.faults.part import Figures as FaultFigures
from talkover.suites.groups.dates import NAME_OF, Period, first_day
from talkover.suites.groups.facts import Facts, MetadataUse
from talkover.suites.recorded import metrics
from talkover.suites.recorded.metrics import RecordedFigures
from talkover.suites.recorded.score import RecordedCall, Settings
from talkover.suites.recorded.summary import summarise

# The figures that stand for a group in tables and plots, each under a short name.
HEADLINES = {
    "Typical wait": replies.LATENCY,
    "Slow wait": replies.SLOW_LATENCY,
    "Falls silent after a cut-in": metrics.CUT_IN[0],
    "Talk-overs a minute": metrics.TALK_OVERS,
    "Dead air a minute": metrics.DEAD_AIR,
}
MAX_LINES = 4  # of a plot, which has as many styles
_MAX_DAYS, _MAX_WEEKS = 31, 26  # that are plotted one by one, unless --by names the period


class GroupFigures(RecordedFigures):
    faults: FaultFigures


class TrendPoint(TypedDict):
    period: str
    first_day: str
    calls: int
    figures: dict[str, Figure | None]  # by their keys in `recorded`


class Trend(TypedDict):
    field: str | None  # None for all calls together
    period: Period
    lines: dict[str, list[TrendPoint]]  # by group


class Groups(TypedDict):
    by: list[str]  # the figures are in `recorded`, under `by_FIELD`
    by_date: list[str]  # those of them that come from dates
    metadata: MetadataUse | None
    dates_from: str | None
    calls_without_date: int
    trends: list[Trend]


def groups_by(result: Result, field: str) -> Mapping[str, GroupFigures]:
    return breakdown(cast(GroupFigures, result["recorded"]), field)


class CallsWithFacts(Sequence[RecordedCall]):
    """The facts are added as each call is read, so that stored calls can be grouped in any way."""

    def __init__(self, calls: Sequence[RecordedCall], facts: Facts, numbers: Sequence[int]) -> None:
        """`numbers` are the calls' places among the facts, which also cover calls that failed."""
        self._calls, self._facts, self._numbers = calls, facts, numbers

    def __len__(self) -> int:
        return len(self._calls)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return CallsWithFacts(self._calls[index], self._facts, self._numbers[index])
        return {**self._calls[index], "facts": self._facts.of_call(self._numbers[index])}


def add_groups(result: Result, facts: Facts, is_measured: Sequence[bool], settings: Settings) -> None:
    """To the result of `analyze`. `is_measured` has an item for each call that the facts are about."""
    calls = result["calls"]
    numbers = [number for number, measured in enumerate(is_measured) if measured]
    failed = (number for number, measured in enumerate(is_measured) if not measured)
    for failure, number in zip(result["failed"], failed, strict=True):
        failure["facts"] = facts.of_call(number)

    def figures_of[K: Hashable](keys: Sequence[K | None]) -> Iterator[tuple[K, GroupFigures]]:
        """One group at a time, so that no more is in memory than for all calls."""
        for key, places in grouped(range(len(keys)), keys.__getitem__).items():
            if key is not None:
                summed = summarise((calls[place] for place in places), settings)
                yield key, cast(GroupFigures, summed["recorded"] | {"faults": summed["faults"]})

    fields = {name: [values[number] for number in numbers] for name, values in facts.values.items()}
    for name, values in fields.items():
        cast(dict[str, object], result["recorded"])[f"by_{name}"] = dict(
            sorted(figures_of(values), key=lambda own: _order(own[0]))
        )
    days = [facts.days[number] if facts.days else None for number in numbers]
    trends = []
    if period := _period(days, facts):
        starts = [day and first_day(day, period) for day in days]
        plotted: list[str | None] = [name for name in fields if name not in facts.periods]
        for field in plotted or [None]:
            values = fields[field] if field else ["All calls"] * len(starts)
            sizes = Counter(value for value, start in zip(values, starts, strict=True) if start)
            largest = sorted(sizes, key=lambda value: (value == NO_GROUP, -sizes[value]))[:MAX_LINES]
            lines: dict[str, list[TrendPoint]] = {value: [] for value in sorted(largest, key=_order)}
            keys = [
                (v, start) if start and v in lines else None for v, start in zip(values, starts, strict=True)
            ]
            for (value, start), figures in figures_of(keys):
                lines[value].append(_point(start, period, figures))
            for points in lines.values():
                points.sort(key=lambda point: point["first_day"])
            trends.append(Trend(field=field, period=period, lines=lines))
    with_facts = CallsWithFacts(calls, facts, numbers)
    result["calls"] = list(with_facts) if isinstance(calls, list) else with_facts
    result["notes"] += facts.notes
    groups = Groups(
        by=list(fields),
        by_date=list(facts.periods),
        metadata=facts.metadata,
        dates_from=facts.dates_from,
        calls_without_date=days.count(None),
        trends=trends,
    )
    result["groups"] = groups


def _order(group: str) -> tuple[bool, str]:
    """So that v10 follows v9."""
    return group == NO_GROUP, re.sub(r"\d+", lambda number: number[0].zfill(20), group.casefold())


def _period(days: Sequence[date | None], facts: Facts) -> Period | None:
    """None if all calls fall in one."""
    if not (known := {day for day in days if day}):
        return None
    span = (max(known) - min(known)).days
    fitting: Period = "day" if span < _MAX_DAYS else "week" if span < 7 * _MAX_WEEKS else "month"
    choices = [*facts.periods.values(), fitting]
    return next((own for own in choices if len({first_day(day, own) for day in known}) > 1), None)


def _point(start: date, period: Period, figures: GroupFigures) -> TrendPoint:
    return TrendPoint(
        period=NAME_OF[period](start),
        first_day=start.isoformat(),
        calls=figures["calls"],
        figures={metric.key: metric.figure(figures) for metric in HEADLINES.values()},
    )
