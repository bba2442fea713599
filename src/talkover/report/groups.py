"""The groups of an analysis: a table for each field, plots over time, and `groups.csv`."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

from talkover.core.figures import FEW_CLUSTERS
from talkover.core.outputs import is_ours
from talkover.core.result import Result
from talkover.core.rows import Block, Row, Section, Table, bounds, star_note
from talkover.core.table import write_csv
from talkover.core.text import pluralise
from talkover.report.document import card, grid, remark
from talkover.report.markup import Content, Html
from talkover.report.plots import Axis, Point, line
from talkover.suites.breakdown import NO_GROUP
from talkover.suites.faults.kinds import FAULTS
from talkover.suites.groups.summary import HEADLINES, MAX_LINES, GroupFigures, Trend, groups_by
from talkover.suites.metric import AnyMetric
from talkover.suites.recorded.part import MONO_ERROR, PART

_MAX_ROWS = 20  # of a summary
_MAX_NAME = 24
_MAX_TICKS = 5
_AXES = {"ms": "Wait", "rate": "Share of cut-ins", "number": "Times a minute"}


def _fields(result: Result) -> Iterator[tuple[str, Mapping[str, GroupFigures]]]:
    groups = result.get("groups")
    return ((field, groups_by(result, field)) for field in (groups["by"] if groups else ()))


def _is_mono(result: Result) -> bool:
    return bool(result["recorded"].get("mono"))


def _headlines(groups: Mapping[str, GroupFigures]) -> dict[str, AnyMetric]:
    """Those that any group has."""
    return {label: metric for label, metric in HEADLINES.items() if any(map(metric.figure, groups.values()))}


def _few(result: Result, field: str) -> tuple[Mapping[str, GroupFigures], str]:
    """The latest periods or the largest groups, and a sentence about the others."""
    groups = groups_by(result, field)
    if len(groups) <= _MAX_ROWS:
        return groups, ""
    if is_dated := field in result["groups"]["by_date"]:
        kept = [name for name in groups if name != NO_GROUP][-_MAX_ROWS:]
    else:
        kept = sorted(groups, key=lambda name: -groups[name]["calls"])[:_MAX_ROWS]
    which = "latest" if is_dated else "largest"
    said = f"These are the {_MAX_ROWS} {which} of {len(groups)} groups. groups.csv has them all."
    return {name: own for name, own in groups.items() if name in kept}, said


def _matched_by(result: Result) -> list[str]:
    """Another column would give other groups, so the reader is told which was used."""
    groups = result.get("groups")
    if not groups or not (used := groups["metadata"]):
        return []
    return [f"Calls were matched to {used['file']} by its column '{used['call_column']}'."]


def group_tables(result: Result) -> Iterator[Table]:
    for field, _ in _fields(result):
        groups, others = _few(result, field)
        shown = _headlines(groups)
        rows: list[list[str | Row]] = [
            [name, f"{figures['calls']:,}", *(metric.row(figures) for metric in shown.values())]
            for name, figures in groups.items()
        ]
        caption = "The typical wait is the median, and the slow wait is p90. The intervals are 95% intervals."
        said = [others, caption, MONO_ERROR if _is_mono(result) else "", *_matched_by(result)]
        yield Table(f"By {field}", ["Group", "Calls", *shown], rows, caption=" ".join(filter(None, said)))


def group_sections(result: Result) -> Iterator[Section]:
    """For `--details`: each figure of every group, with its interval and count."""
    for field, groups in _fields(result):
        for number, (label, metric) in enumerate(_headlines(groups).items()):
            rows = [metric.row(figures, name) for name, figures in groups.items()]
            yield Section(f"{label}, by {field}", rows, [] if number else _matched_by(result))


def narrow_group_tables(result: Result) -> Iterator[Block]:
    """Of the intervals, only the first figure's fits a terminal."""
    for field, _ in _fields(result):
        groups, others = _few(result, field)
        shown = _headlines(groups)
        heads = [label.removesuffix(" for a cut-in").removesuffix(" a minute") for label in shown]
        columns = ["", "Calls", *heads[:1], *(["95% interval"] if heads else []), *heads[1:]]
        cells = []
        with_intervals: list[Row] = []
        for name, figures in groups.items():
            rows = [metric.row(figures) for metric in shown.values()]
            with_intervals += rows[:1]
            first = [text for row in rows[:1] for text in (row.value, row.interval)]
            short = name if len(name) <= _MAX_NAME else f"{name[:8]}…{name[9 - _MAX_NAME :]}"
            cells.append([short, f"{figures['calls']:,}", *first, *(row.value for row in rows[1:])])
        units = "Stops are for a cut-in. Talk-overs and dead air are times a minute."
        remarks = [f"{MONO_ERROR} Dead air is times a minute." if _is_mono(result) else units, others]
        remarks.append(star_note(with_intervals))
        if field in result["groups"]["by_date"]:
            remarks.append(f"The dates come from {result['groups']['dates_from']}.")
        yield Table(f"By {field}", columns, cells, caption="\n".join(remarks))
    yield from _matched_by(result)


def trend_plots(result: Result) -> Iterator[Content]:
    if not (groups := result.get("groups")):
        return
    for trend in groups["trends"]:
        yield grid(_trend_cards(trend))
        said = [f"Each point is one {trend['period']}'s calls, and the whiskers are 95% intervals."]
        if trend["field"] and len(groups_by(result, trend["field"])) > len(trend["lines"]) == MAX_LINES:
            said.append(f"Only the {MAX_LINES} largest groups are plotted.")
        if any(point["calls"] < FEW_CLUSTERS for own in trend["lines"].values() for point in own):
            said.append(f"Some points have under {FEW_CLUSTERS} calls, so their intervals may be too narrow.")
        if _is_mono(result):
            said.append(MONO_ERROR)
        said.append(f"The dates come from {groups['dates_from']}.")
        if undated := groups["calls_without_date"]:
            said.append(f"The plots leave out {pluralise(undated, 'call')} with no date.")
        yield remark(" ".join(said))


def _trend_cards(trend: Trend) -> Iterator[Html]:
    days = sorted({date.fromisoformat(p["first_day"]) for own in trend["lines"].values() for p in own})
    years = "–".join(dict.fromkeys(str(day.year) for day in (days[0], days[-1])))  # noqa: RUF001
    ticks: dict[float, str] = {}
    for day in days:
        if not ticks or day.toordinal() - max(ticks) >= (days[-1] - days[0]).days / _MAX_TICKS:
            ticks[day.toordinal()] = f"{day:%b %Y}" if trend["period"] == "month" else f"{day.day} {day:%b}"
    title = {"day": f"Day, {years}", "week": f"Week beginning, {years}", "month": "Month"}
    margin = (days[-1] - days[0]).days / 25
    limits = (days[0].toordinal() - margin, days[-1].toordinal() + margin)
    across = Axis(title[trend["period"]], limits=limits, ticks=ticks)
    for label, metric in HEADLINES.items():
        series = {
            name: [
                Point(
                    # Side by side, so that one group's interval does not hide another's.
                    date.fromisoformat(p["first_day"]).toordinal()
                    + margin * (number - (len(trend["lines"]) - 1) / 2) / 3,
                    figure["value"],
                    bounds(figure),
                    hint=f"{name}, {p['period']}, {pluralise(p['calls'], 'call')}",
                )
                for p in points
                if (figure := p["figures"][metric.key])
            ]
            for number, (name, points) in enumerate(trend["lines"].items())
        }
        if any(series.values()):
            heading = f"{label}, by {trend['field']}" if trend["field"] else label
            yield card(heading, line(series, across, Axis(_AXES[metric.unit], metric.unit)))


def write_groups(result: Result, path: Path) -> None:
    """One row a group. With no groups, an earlier analysis's file is removed, since it no longer holds."""
    rows = [
        {"field": field, "group": name, **_cells(figures)}
        for field, groups in _fields(result)
        for name, figures in groups.items()
    ]
    if rows:
        write_csv(path, list(rows[0]), rows)
    elif is_ours(path):
        path.unlink()


def _cells(figures: GroupFigures) -> dict[str, object]:
    cells: dict[str, object] = {"calls": figures["calls"], "duration_s": figures["duration_s"]}
    for metric in PART.metrics:
        if not metric.key.startswith("listening."):
            figure = metric.figure(figures)
            low, high = (bounds(figure) if figure else None) or (None, None)
            numbers = {"": figure["value"] if figure else None, ".low": low, ".high": high}
            cells |= {metric.key + end: own if own is None else round(own, 4) for end, own in numbers.items()}
            cells[f"{metric.key}.n"] = figure["n"] if figure else 0
    faults = ((name, figures["faults"][name]) for name in FAULTS)
    return cells | {
        f"faults.{name}.count": own["count"] if own["call_rate"] else None for name, own in faults
    }
