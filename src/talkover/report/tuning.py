"""What `tune` found, as text and as a page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from talkover.core.result import Result
from talkover.core.rows import Row, bounds, star_note
from talkover.core.text import pluralise
from talkover.decisions.grid import Setting
from talkover.decisions.limits import UNSCORED
from talkover.decisions.measures import Measure
from talkover.decisions.tuning import (
    FAILS,
    HOLDS,
    HOLDS_IN_PART,
    TUNING,
    UNCLEAR,
    Trial,
    Tuning,
    shown_measures,
)
from talkover.report import plots
from talkover.report.decisions import limit_line
from talkover.report.document import card, figure_cell, grid, notice, part, remark, table, write_document
from talkover.report.markup import Html, tag


def _name(setting: Setting) -> str:
    return " ".join(f"{key}={value}" for key, value in setting.items())


def _column(measure: Measure) -> str:
    return measure.metric.tuned_as or measure.metric.key


def _key(measures: Sequence[Measure]) -> str:
    return "\n".join(f"{_column(measure)} = {measure.full_label}" for measure in measures)


def _rows(trial: Trial, measures: Sequence[Measure]) -> list[Row]:
    return [Row(m.label, trial["figures"].get(m.name), m.metric.unit) for m in measures]


def _status(trial: Trial, tuning: Tuning) -> str:
    if trial["setting"] == tuning["recommended"]:
        return "recommended"
    return "within budget" if trial["within_budget"] else "" if trial["complete"] else "too little scored"


def _conclusion(tuning: Tuning) -> list[str]:
    lines = [
        f"Budget, on {pluralise(len(tuning['chosen_on']), 'call')}: {', '.join(tuning['budget']) or 'none'}"
    ]
    if left_out := tuning.get("left_out"):
        lines.append(f"Left out of the choice, since no setting meets them: {', '.join(left_out)}")
    if not (tuning["recommended"] and (confirmed := tuning["confirmation"])):
        return [*lines, "No setting is within the budget. Widen --vary, or give another --budget."]
    return [
        *lines,
        f"Recommended: {_name(tuning['recommended'])}, the fastest within it.",
        f"On {len(tuning['confirmed_on'])} other calls, the budget {_CONFIRMED[confirmed['verdict']]}",
        *map(limit_line, [*confirmed["limits"], *confirmed.get("left_out", [])]),
    ]


_CONFIRMED = {
    HOLDS: "holds:",
    HOLDS_IN_PART: "is met only in part, since no setting here meets the rest:",
    UNCLEAR: "is missed, though by less than the interval:",
    FAILS: "FAILS, so do not rely on this setting:",
    UNSCORED: "could not be checked:",
}


def text(result: Result) -> list[str]:
    if not (tuning := TUNING.get(result)):
        return []
    measures = shown_measures(tuning["trials"])
    rows = [(trial, _rows(trial, measures)) for trial in tuning["trials"]]
    widths = [max(10, len(_column(measure)) + 2) for measure in measures]
    width = max(len(_name(trial["setting"])) for trial, _ in rows)
    lines = [" " * width + "".join(map(str.rjust, map(_column, measures), widths))]
    for trial, figures in rows:
        cells = "".join(map(str.rjust, (row.value for row in figures), widths))
        lines.append(f"{_name(trial['setting']):<{width}}{cells}  {_status(trial, tuning)}".rstrip())
    return ["\n".join([*lines, _key(measures)]), "\n".join(_conclusion(tuning))]


def _points(tuning: Tuning, x: str, y: str, *, flip: bool) -> list[plots.Point]:
    points = []
    for trial in tuning["trials"]:
        if x in (figures := trial["figures"]) and y in figures:
            value, ends = figures[y]["value"], bounds(figures[y])
            if flip:
                value, ends = 1 - value, ends and (1 - ends[1], 1 - ends[0])
            label, chosen = ", ".join(trial["setting"].values()), trial["setting"] == tuning["recommended"]
            points.append(plots.Point(figures[x]["value"], value, ends, label, chosen))
    return points


def _trade_offs(tuning: Tuning, measures: Sequence[Measure]) -> Iterator[Html]:
    for own in dict.fromkeys(measure.part for measure in measures):
        for trade in own.trade_offs:
            x, y = (Measure(own, metric).name for metric, _ in (trade.x, trade.y))
            if points := _points(tuning, x, y, flip=trade.y_complement):
                axes = (plots.Axis(label, metric.unit) for metric, label in (trade.x, trade.y))
                yield card(trade.title, plots.scatter({"Settings": points}, *axes), caption=trade.caption)


def write_tuning(path: Path, result: Result) -> None:
    tuning: Tuning = result[TUNING.name]
    measures = shown_measures(tuning["trials"])
    rows = [(trial, _rows(trial, measures)) for trial in tuning["trials"]]
    cells = (
        [
            tag("a", "", _name(t["setting"]), href=f"{t['run']}/report.html"),
            _status(t, tuning),
            *map(figure_cell, figures),
        ]
        for t, figures in rows
    )
    key = f"{_key(measures)} {star_note(row for _, figures in rows for row in figures)}"
    body = [
        notice(
            "Incomplete",
            [*result["incomplete"], *(f"{f['id']}: {f['reason']}" for f in result["failed"])],
            serious=True,
        ),
        part("Recommendation", card("", (tag("p", "", line) for line in _conclusion(tuning)))),
        part(
            "Trade-offs",
            grid(list(_trade_offs(tuning, measures))),
            remark("The recommended setting is ringed."),
        ),
        part(
            "Settings",
            card("", table(["Setting", "", *map(_column, measures)], cells, text_columns=2), caption=key),
        ),
        notice("Notes", result["notes"]),
    ]
    write_document(path, "Tuning", {"Agent": tuning["agent"]}, body)
