"""The report as CSV: one row a moment, worst first, one for each call that failed, and one for a gate."""

from pathlib import Path

from talkover.core.errors import InputError
from talkover.core.table import write_csv
from talkover.report.decisions import gate_in_a_report
from talkover.report.page import Page
from talkover.report.verdicts import JudgedMoment, verdicts

COLUMNS = (
    "suite",
    "call",
    "title",
    "family",
    "voice",
    "condition",
    "kind",
    "at_s",
    "outcome",
    "what",
    "words",
)


def write_moments(page: Page, out: Path) -> None:
    if not page.calls and not page.result["failed"]:
        raise InputError(f"{page.folder}: has no calls, and so no moments to list. Choose another --format.")
    rows: list[dict[str, object]] = [
        {"suite": failure.get("suite"), "call": failure["id"], "outcome": "failed", "what": failure["reason"]}
        for failure in page.result["failed"]
    ]
    if gate := gate_in_a_report(page.result):
        what = "; ".join(line.rstrip(".") for line in [gate.title, *gate.lines])
        rows.insert(0, {"kind": "gate", "outcome": gate.outcome.lower(), "what": what})
    rows += map(_row, verdicts(page))
    write_csv(out, [*COLUMNS, *sorted({key for row in rows for key in row} - {*COLUMNS})], rows)


def _row(v: JudgedMoment) -> dict[str, object]:
    fields = {key: round(value, 4) if isinstance(value, float) else value for key, value in v.moment.items()}
    fields.pop("text", None)  # it is in the words
    where = {"suite": v.call.suite, "call": v.call.id, "title": v.call.title or v.call.remark}
    return {
        **v.call.tags,
        **fields,
        **where,
        "kind": v.kind.name,
        "outcome": v.outcome,
        "what": v.what,
        "words": v.words,
    }
