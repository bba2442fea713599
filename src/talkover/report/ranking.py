"""A leaderboard, and the check of a stored report, as text and as a page."""

import textwrap
from pathlib import Path

from talkover.core.result import Result
from talkover.core.rows import Row, star_note
from talkover.decisions.leaderboard import LEADERBOARD, Standing
from talkover.report import plots
from talkover.report.document import card, figure_cell, notice, part, table, write_document
from talkover.runs.cekura_files import StoredFigure

_MAX_LISTED = 20
_KEY = "The rank is by end of turn alone: the published overall score, averaged over conditions."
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


def _figures(row: Standing) -> tuple[Row, Row]:
    return Row("", row["overall"]), Row("", row["cut_in_handling"])


def _key(rows: list[Standing]) -> str:
    ties = _TIES if any(row["tied_with"] for row in rows) else ""
    return "\n".join(filter(None, [_KEY, ties, star_note(f for row in rows for f in _figures(row))]))


def leaderboard_text(result: Result) -> list[str]:
    if not (rows := LEADERBOARD.get(result)):
        return []
    cells = [("#", "system", "end of turn", "cut-in handling", "model", "run on", "")]
    for row in rows:
        overall, cut_in = (f"{f.value} ({f.interval})" if f.figure else f.value for f in _figures(row))
        cells.append(
            (
                rank(row),
                row["system"],
                overall,
                cut_in,
                row["model"] or "-",
                _dates(row),
                _remarks(row),
            )
        )
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
    return ["\n".join([*lines, *(textwrap.fill(line, 100) for line in _key(rows).splitlines())])]


def write_leaderboard(path: Path, result: Result) -> None:
    rows = LEADERBOARD.get(result) or []
    conditions = sorted({condition for row in rows for condition in row["by_condition"]})
    cells = (
        [
            rank(row),
            row["system"],
            row["model"] or "",
            _dates(row),
            _remarks(row),
            figure_cell(Row("", row["overall"])),
            *(Row("", row["by_condition"].get(condition)).value for condition in conditions),
            figure_cell(Row("", row["cut_in_handling"])),
        ]
        for row in rows
    )
    columns = ["Rank", "System", "Model", "Run on", "", "End of turn", *conditions, "Cut-in handling"]
    bars = plots.bars([Row(row["system"], row["overall"]) for row in rows], width=700)
    ranking = part(
        "Ranking",
        card("", table(columns, cells, text_columns=5), caption=_key(rows)),
        card("End of turn", bars),
    )
    write_document(path, "Leaderboard", {}, [notice("Notes", result["notes"]), ranking])


def reproduction_text(result: Result) -> list[str]:
    figures: list[StoredFigure] | None = result.get("reproduction")
    if figures is None:
        return []
    wrong = [figure for figure in figures if not figure["reproduced"]]
    lines = [f"Stored figures reproduced: {len(figures) - len(wrong)} of {len(figures)}"]
    lines += [
        f"  NOT reproduced: {f['figure']} is {f['stored']}, and we get {f['recomputed']}"
        for f in wrong[:_MAX_LISTED]
    ]
    return ["\n".join([*lines, "  --json lists each one."])]
