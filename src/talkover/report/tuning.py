"""What `tune` found, as text and as a page."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import cast

from talkover.core.figures import Figure
from talkover.core.result import Result
from talkover.core.rows import NONE, Block, Row, Table, bounds, show, star_note
from talkover.core.text import pluralise
from talkover.decisions.grid import Setting
from talkover.decisions.limits import BROKEN, PASSED, UNSCORED, CheckedLimit
from talkover.decisions.measures import NamedMetric, find_measure
from talkover.decisions.tuning import (
    FAILS,
    HOLDS,
    HOLDS_IN_PART,
    UNCLEAR,
    Trial,
    Tuning,
    shown_measures,
)
from talkover.report import plots
from talkover.report.decisions import limit_line, size
from talkover.report.document import (
    as_html,
    card,
    figure_cell,
    grid,
    part,
    remark,
    table,
    write_document,
)
from talkover.report.markup import Content, Html, markup, tag
from talkover.report.overview import cautions
from talkover.report.player import page_link
from talkover.runs.result_folder import REPORT

Link = Callable[[str, str], Content]  # from a text and a run's folder name
_TONES: dict[str, str] = {HOLDS: "better", PASSED: "better", FAILS: "worse", BROKEN: "worse"}


def _name(setting: Setting) -> str:
    return " ".join(f"{key}={value}" for key, value in setting.items())


def _column(measure: NamedMetric) -> str:
    return measure.metric.tuned_as or measure.label


def _measures(tuning: Tuning) -> list[NamedMetric]:
    """Without the faults that no setting has."""
    return [
        measure
        for measure in shown_measures(tuning["trials"])
        if not measure.metric.of_call
        or measure.metric.better != "lower"
        or any(row.figure and row.figure["value"] for t in tuning["trials"] for row in _rows(t, [measure]))
    ]


def _key(measures: Sequence[NamedMetric]) -> str:
    return "\n".join(f"{_column(m)} = {m.full_label}" for m in measures if _column(m) != m.full_label)


def _rows(trial: Trial, measures: Sequence[NamedMetric]) -> list[Row]:
    return [Row(m.label, trial["figures"].get(m.name), m.metric.unit) for m in measures]


def _status(trial: Trial, tuning: Tuning) -> str:
    if trial["setting"] == tuning["recommended"]:
        return "recommended"
    return "within budget" if trial["within_budget"] else "" if trial["complete"] else "too little scored"


def _budget(tuning: Tuning) -> list[str]:
    lines = [
        f"Budget, on {pluralise(len(tuning['chosen_on']), 'call')}: {', '.join(tuning['budget']) or 'none'}"
    ]
    if left_out := tuning.get("left_out"):
        lines.append(f"Left out of the choice, since no setting meets them: {', '.join(left_out)}")
    return lines


def _conclusion(tuning: Tuning) -> list[str]:
    lines = _budget(tuning)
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


def text(result: Result) -> list[Block]:
    if not (tuning := result.get("tuning")):
        return []
    measures = _measures(tuning)
    rows: list[list[str | Row]] = [
        [_name(trial["setting"]), *_rows(trial, measures), _status(trial, tuning)]
        for trial in tuning["trials"]
    ]
    settings = Table("", ["", *map(_column, measures), ""], rows, caption=_key(measures), ends_in_text=True)
    return [settings, "\n".join(_conclusion(tuning))]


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


def _trade_offs(tuning: Tuning, measures: Sequence[NamedMetric]) -> Iterator[Html]:
    for own in dict.fromkeys(measure.part for measure in measures):
        for trade in own.trade_offs:
            x, y = (NamedMetric(own, metric).name for metric, _ in (trade.x, trade.y))
            if points := _points(tuning, x, y, flip=trade.y_complement):
                axes = (plots.Axis(label, metric.unit) for metric, label in (trade.x, trade.y))
                yield card(trade.title, plots.scatter({"Settings": points}, *axes), caption=trade.caption)


def _cost(tuning: Tuning, measures: Sequence[NamedMetric]) -> Html | None:
    """The recommended setting's figures, beside the best that any setting reached."""
    chosen = next(trial for trial in tuning["trials"] if trial["setting"] == tuning["recommended"])
    rows = []
    for measure, own in zip(measures, _rows(chosen, measures), strict=True):
        sign = {"higher": 1, "lower": -1, None: 0}[measure.metric.better]
        measured = [trial for trial in tuning["trials"] if measure.name in trial["figures"]]
        if not own.figure or not sign:
            continue
        best = max(measured, key=lambda trial: sign * trial["figures"][measure.name]["value"])
        top, unit = best["figures"][measure.name], measure.metric.unit
        gap, cost = size(top["value"] - own.figure["value"], unit), markup("nothing")
        if gap != size(0, unit):
            where = f"{_name(best['setting'])} gives {show(top['value'], unit)}"
            cost = markup(tag("strong", "", gap), tag("small", "", where))
        rows.append([measure.full_label, figure_cell(own), cost])
    return table(["", "With this setting", "What it costs"], rows, stacks=True) if rows else None


def _recommendation(tuning: Tuning, measures: Sequence[NamedMetric], link: Link) -> Iterator[Html]:
    if not (tuning["recommended"] and (confirmed := tuning["confirmation"])):
        reasons = (tag("p", "", line) for line in _conclusion(tuning))
        yield card("", tag("p", "lead", "No setting is recommended"), reasons)
        return
    verdict = _CONFIRMED[confirmed["verdict"]].rstrip(":")
    held = f"On {len(tuning['confirmed_on'])} other calls, the budget {verdict}."
    toned = tag("span", _TONES.get(confirmed["verdict"], ""), held)
    yield card(
        "",
        tag("p", "lead", _name(tuning["recommended"])),
        tag("p", "", "It is the fastest setting within the budget. ", toned),
        _cost(tuning, measures),
        caption="A cost is how far the best setting for that figure is ahead.",
    )
    limits = [_limit_row(limit) for limit in (*confirmed["limits"], *confirmed.get("left_out", []))]
    run = link("The confirmation run", confirmed["run"])
    yield card(
        "Confirmation",
        tag("p", "", run, " tried the setting on calls that had no part in the choice."),
        table(["Limit", "Measured", "Outcome"], limits, stacks=True) if limits else None,
        map(remark, _budget(tuning)),
    )


def _limit_row(limit: CheckedLimit) -> list[Content]:
    measure, value = find_measure(limit["figure"]), limit["value"]
    name = [measure.full_label, tag("small", "", limit["limit"])] if measure else limit["limit"]
    measured: Content = NONE if value is None else f"{value:.4g}"
    if measure and value is not None and limit["n"]:
        measured = figure_cell(Row("", cast(Figure, limit), measure.metric.unit))
    return [name, measured, tag("span", _TONES.get(limit["status"], ""), limit["status"])]


def write_tuning(path: Path, result: Result, runs: Path | None, title: str) -> None:
    """`runs` is the folder that holds the runs. Without it, the page links to none."""

    def link(text: str, run: str) -> Content:
        return page_link(text, runs / run / REPORT, path.parent) if runs else text

    tuning = result["tuning"]
    measures = _measures(tuning)
    rows = [(trial, _rows(trial, measures)) for trial in tuning["trials"]]
    cells = (
        [[link(_name(t["setting"]), t["run"]), tag("small", "", _status(t, tuning))], *map(figure_cell, own)]
        for t, own in rows
    )
    settings = card(
        "",
        table(["Setting", *(m.label[:1].upper() + m.label[1:] for m in measures)], cells, stacks=True),
        caption=star_note(row for _, figures in rows for row in figures),
    )
    body = [
        as_html(notice for notice in cautions(result) if notice.tone),
        part("Recommended setting", _recommendation(tuning, measures, link), first=True),
        part(
            "Trade-offs",
            grid(list(_trade_offs(tuning, measures))),
            remark("The recommended setting is ringed." if tuning["recommended"] else ""),
        ),
        part("All settings", settings),
        part("Notes", card("", (tag("p", "", note) for note in result["notes"])))
        if result["notes"]
        else None,
    ]
    write_document(path, f"Tuning: {title}", {"Agent": tuning["agent"]}, body)
