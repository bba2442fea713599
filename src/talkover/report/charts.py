"""The plots that a result has the data for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from talkover.core.result import Result
from talkover.core.rows import Row, bounds
from talkover.report.document import card
from talkover.report.markup import Html, tag
from talkover.report.plots import Axis, Point, bars, line, spread, stacks
from talkover.report.verdicts import JudgedMoment
from talkover.suites.breakdown import AXES, breakdown
from talkover.suites.part import Bars, Chart, Curve, Spread, Stacks
from talkover.suites.registry import parts_of

_INTERVALS = "The whiskers are 95% intervals."
_BAND = "band runs from p10 to p90, and the line is the median."


def charts(result: Result, verdicts: Sequence[JudgedMoment]) -> list[Html]:
    own = [chart for part, figures in parts_of(result) for chart in part.charts(figures)]
    ordered = sorted([*_times(result, verdicts), *own], key=lambda chart: not isinstance(chart, Curve))
    return [_draw(chart) for chart in ordered]


def _draw(chart: Chart) -> Html:
    if isinstance(chart, Curve):
        points = [Point(x, figure["value"], bounds(figure)) for x, figure in chart.points]
        return card(chart.title, line({"": points}, Axis(*chart.x), Axis(*chart.y)), caption=_INTERVALS)
    if isinstance(chart, Stacks):
        return card(chart.title, stacks(chart.rows), caption=chart.caption)
    if isinstance(chart, Bars):
        return card(chart.title, bars(chart.rows), caption=_INTERVALS)
    caption = f"Dots are {chart.dots}, the {_BAND}" if chart.dots else f"The {_BAND}"
    return card(chart.title, spread(chart.groups, Axis(*chart.axis)), caption=caption)


def _times(result: Result, verdicts: Sequence[JudgedMoment]) -> Iterator[Spread]:
    groups: dict[str, list[float]] = {}
    for metric in (metric for part, _ in parts_of(result) for metric in part.metrics if metric.plotted_as):
        own = (v.moment for v in verdicts if v.kind is metric.kind and v.outcome != "dropped")
        values = groups.setdefault(metric.plotted_as or "", [])
        values += [value for moment in own if (value := metric.value(moment)) is not None]
    if any(groups.values()):
        yield Spread("How soon it replies and stops", ("Time", "ms"), groups)


def breakdowns(result: Result) -> Iterator[Html]:
    """The behaviours side by side for each condition, voice and family, where there is more than one."""
    for axis in reversed(AXES):
        by_behaviour: dict[str, list[Row]] = {}
        for part, figures in parts_of(result):
            for name, group in breakdown(figures, axis).items():
                for behaviour in part.behaviours(group):
                    if (row := behaviour.alone or behaviour.row).figure:
                        by_behaviour.setdefault(row.label, []).append(replace(row, label=name))
        panels = [
            tag("div", "", tag("h4", "", label), bars(rows))
            for label, rows in by_behaviour.items()
            if len(rows) > 1
        ]
        if panels:
            yield card(f"By {axis}", tag("div", "panels", panels), caption=_INTERVALS)
