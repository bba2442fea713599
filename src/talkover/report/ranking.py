"""A leaderboard, and the check of a stored report, as text and as a page."""

from collections.abc import Iterable
from pathlib import Path

from talkover.core.result import Result
from talkover.core.rows import Block, Row, Table, star_note
from talkover.decisions.leaderboard import Standing
from talkover.report import plots
from talkover.report.document import (
    as_html,
    card,
    definitions,
    figure_cell,
    grid,
    part,
    remark,
    table,
    write_document,
)
from talkover.report.markup import Content, tag
from talkover.report.overview import cautions
from talkover.report.player import page_link
from talkover.runs.result_folder import REPORT

_MAX_LISTED = 20
_KEY = "The rank is by end of turn alone: the published overall score, averaged over conditions."
_COLUMNS = {
    "End of turn": "The mean of two rates: how often it replies when the caller is done, and how often it "
    "does not take a pause for the end. Higher is better.",
    "Wait for a reply": "The median time from the end of the caller's turn to the reply. A system can raise "
    "its score by waiting longer, so read the two together.",
    "Cut-in handling": "The mean of two rates, as Cekura publishes it: how often it stops when cut in on, "
    "and how often it keeps going through “mm-hmm”. Higher is better.",
    "Time to stop": "The median time from the start of a cut-in until it falls silent, by Cekura's rule.",
}
_TIES = "~ These calls cannot tell this rank from another: more calls might swap them."


def rank(row: Standing) -> str:
    return str(row["rank"] or "-") + ("~" if row["tied_with"] else "")


def _remarks(row: Standing) -> str:
    remarks = ["cut-in handling is indicative"] if row["indicative"] else []
    if row["set"] == "private":
        remarks.append("private set")
    if row["private_overall"]:
        remarks.append(f"{Row('', row['private_overall']).value} on the private set")
    if row["possibly_tuned"]:
        remarks.append("possibly tuned to the public set")
    if row["tied_with"]:
        remarks.append(f"too close to call against {' and '.join(row['tied_with'])}")
    return ", ".join(remarks)


def _dates(row: Standing) -> str:
    return " to ".join(dict.fromkeys([*row["dates"][:1], *row["dates"][-1:]]))


def _figures(row: Standing) -> list[Row]:
    """In the order of the columns."""
    return [
        Row("", row["overall"]),
        Row("", row["latency_p50_ms"], "ms"),
        Row("", row["cut_in_handling"]),
        Row("", row["stop_p50_ms"], "ms"),
    ]


def _key(rows: list[Standing], shown: Iterable[Row]) -> str:
    ties = _TIES if any(row["tied_with"] for row in rows) else ""
    return "\n".join(filter(None, [_KEY, ties, star_note(shown)]))


def leaderboard_text(result: Result) -> list[Block]:
    if not (rows := result.get("leaderboard")):
        return []

    def cells(row: Standing) -> list[str | Row]:
        overall, wait, cut_in, _ = _figures(row)
        scores = [f"{f.value} ({f.interval})" if f.figure else f.value for f in (overall, cut_in)]
        return [
            rank(row),
            row["system"],
            scores[0],
            wait,
            scores[1],
            row["model"] or "-",
            _dates(row),
            _remarks(row),
        ]

    columns = ("#", "system", "end of turn", "wait", "cut-in handling", "model", "run on", "")
    key = _key(rows, (score for row in rows for score in _figures(row)[::2]))
    return [Table("", columns, list(map(cells, rows)), len(columns), key)]


def _system(row: Standing, links_from: Path | None) -> Content:
    def link(run: Path) -> Content:
        return page_link(run.resolve().name, run / REPORT, links_from if (run / REPORT).is_file() else None)

    runs = [[", " if number else "", link(Path(run))] for number, run in enumerate(row["runs"])]
    facts = " · ".join(filter(None, [row["model"], _dates(row), _remarks(row)]))
    return [tag("strong", "", row["system"]), tag("small", "", runs, f" · {facts}" if facts else None)]


def write_leaderboard(path: Path, result: Result, *, links: bool = True) -> None:
    rows = result.get("leaderboard") or []
    conditions = sorted({condition for row in rows for condition in row["by_condition"]})
    cells = (
        [rank(row), _system(row, path.parent if links else None), *map(figure_cell, _figures(row))]
        for row in rows
    )
    ranking = table(["Rank", "System", *_COLUMNS], cells, text_columns=2, stacks=True)
    by_condition = (
        [row["system"], *(figure_cell(Row("", row["by_condition"].get(name))) for name in conditions)]
        for row in rows
    )
    key = _key(rows, (figure for row in rows for figure in _figures(row)))
    bars = plots.bars([Row(row["system"], row["overall"]) for row in rows])
    body = [
        as_html(cautions(result)),
        part(
            "Ranking",
            card("", ranking, map(remark, key.splitlines())),
            grid([card("End of turn", bars), card("What the columns mean", definitions(_COLUMNS))]),
            card("End of turn, by condition", table(["System", *conditions], by_condition, stacks=True))
            if len(conditions) > 1
            else None,
        ),
    ]
    write_document(path, "Leaderboard", {}, body)


def reproduction_text(result: Result) -> list[str]:
    figures = result.get("reproduction")
    if figures is None:
        return []
    wrong = [figure for figure in figures if not figure["reproduced"]]
    lines = [f"Stored figures reproduced: {len(figures) - len(wrong)} of {len(figures)}"]
    lines += [
        f"  NOT reproduced: {f['figure']} is {f['stored']}, and we get {f['recomputed']}"
        for f in wrong[:_MAX_LISTED]
    ]
    return ["\n".join([*lines, "  --json lists each one."])]
