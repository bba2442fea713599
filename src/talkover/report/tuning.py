"""What `tune` found, as text and as a page."""

from pathlib import Path
from typing import Any

from talkover.core.result import Result
from talkover.core.text import pluralise
from talkover.decisions.tuning import SHOWN
from talkover.report import plots
from talkover.report.decisions import limit_line, unit_of
from talkover.report.document import card, figure_cell, grid, notice, part, remark, table, write_document
from talkover.report.markup import Html, tag
from talkover.report.rows import Row, with_caution

_WAITS, _REPLIES, _LATENCY, _CUT_IN, _STOP_TIME, _BACKCHANNEL = SHOWN
_COLUMNS = dict(zip(SHOWN, ("waits", "replies", "wait p50", "cut-in", "stop p50", "mm-hmm"), strict=True))
_KEY = "Waits: through pauses. Replies: to turn ends. Cut-in and mm-hmm: stops for those, over the controls."


def _name(setting: dict[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in setting.items())


def _rows(tuning: dict[str, Any]) -> tuple[list[str], list[tuple[dict[str, Any], list[Row]]]]:
    names = [name for name in SHOWN if any(name in trial["figures"] for trial in tuning["trials"])]
    rows = [
        (t, [Row(name, t["figures"].get(name), unit_of(name)) for name in names]) for t in tuning["trials"]
    ]
    return [_COLUMNS[name] for name in names], rows


def _status(trial: dict[str, Any], tuning: dict[str, Any]) -> str:
    if trial["setting"] == tuning["recommended"]:
        return "recommended"
    return "within budget" if trial["within_budget"] else "" if trial["complete"] else "too little scored"


def _conclusion(tuning: dict[str, Any]) -> list[str]:
    lines = [
        f"Budget, on {pluralise(len(tuning['chosen_on']), 'call')}: {', '.join(tuning['budget']) or 'none'}"
    ]
    if not tuning["recommended"]:
        return [*lines, "No setting is within the budget. Widen --vary, or give another --budget."]
    confirmed = tuning["confirmation"]
    return [
        *lines,
        f"Recommended: {_name(tuning['recommended'])}, the fastest within it.",
        f"On {len(tuning['confirmed_on'])} other calls, the budget {_CONFIRMED[confirmed['verdict']]}",
        *map(limit_line, confirmed["limits"]),
    ]


_CONFIRMED = {
    "holds": "holds:",
    "within its interval": "is missed, though by less than the interval:",
    "fails": "FAILS, so do not rely on this setting:",
    "too little scored": "could not be checked:",
}


def text(result: Result) -> list[str]:
    if not (tuning := result.get("tuning")):
        return []
    columns, rows = _rows(tuning)
    width = max(len(_name(trial["setting"])) for trial, _ in rows)
    lines = [" " * width + "".join(f"{column:>10}" for column in columns)]
    for trial, figures in rows:
        cells = "".join(f"{row.value:>10}" for row in figures)
        lines.append(f"{_name(trial['setting']):<{width}}{cells}  {_status(trial, tuning)}".rstrip())
    return ["\n".join([*lines, _KEY]), "\n".join(_conclusion(tuning))]


def _points(tuning: dict[str, Any], x: str, y: str, *, flip: bool = False) -> list[plots.Point]:
    points = []
    for trial in tuning["trials"]:
        if x in (figures := trial["figures"]) and y in figures:
            value, ends = figures[y]["value"], plots.bounds(figures[y])
            if flip:
                value, ends = 1 - value, ends and (1 - ends[1], 1 - ends[0])
            label, chosen = ", ".join(trial["setting"].values()), trial["setting"] == tuning["recommended"]
            points.append(plots.Point(figures[x]["value"], value, ends, label, chosen))
    return points


def _trade_offs(tuning: dict[str, Any]) -> list[Html]:
    cards = []
    if points := _points(tuning, _LATENCY, _WAITS, flip=True):
        axes = plots.Axis("Typical wait before replying", "ms"), plots.Axis("Pauses cut into", "rate")
        plot = plots.scatter({"Settings": points}, *axes)
        cards.append(card("Cutting in against latency", plot, caption="Lower and further left is better."))
    if points := _points(tuning, _BACKCHANNEL, _CUT_IN):
        axes = plots.Axis('Stops for "mm-hmm"', "points"), plots.Axis("Stops for cut-ins", "points")
        plot, caption = (
            plots.scatter({"Settings": points}, *axes),
            "Over the controls. Higher and further left is better.",
        )
        cards.append(card('Stopping for cut-ins against stopping for "mm-hmm"', plot, caption=caption))
    return cards


def write_tuning(path: Path, result: Result) -> None:
    tuning = result["tuning"]
    columns, rows = _rows(tuning)
    cells = (
        [
            tag("a", "", _name(t["setting"]), href=f"{t['run']}/report.html"),
            _status(t, tuning),
            *map(figure_cell, figures),
        ]
        for t, figures in rows
    )
    key = with_caution(_KEY, (row for _, figures in rows for row in figures))
    body = [
        notice(
            "Incomplete",
            [*result["incomplete"], *(f"{f['id']}: {f['reason']}" for f in result["failed"])],
            serious=True,
        ),
        part("Recommendation", card("", (tag("p", "", line) for line in _conclusion(tuning)))),
        part("Trade-offs", grid(_trade_offs(tuning)), remark("The recommended setting is ringed.")),
        part("Settings", card("", table(["Setting", "", *columns], cells, text_columns=2), caption=key)),
        notice("Notes", result["notes"]),
    ]
    write_document(path, "Tuning", {"Agent": tuning["agent"]}, body)
