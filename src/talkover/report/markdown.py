"""The report as Markdown, for a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from talkover.core.outputs import write_output
from talkover.core.rows import Block, Notice, Row, Section, Table, star_note
from talkover.core.text import printable
from talkover.report.decisions import gate_notice
from talkover.report.findings import faults, findings
from talkover.report.groups import group_tables
from talkover.report.overview import basis, behaviours, cautions, load_tables, not_tested, sections
from talkover.report.page import Page
from talkover.report.verdicts import JudgedMoment, verdicts
from talkover.suites.part import Behaviour, Finding

_MAX_MOMENTS, _OF_A_KIND = 12, 3
_MAX_TEXT = 600  # GitHub takes 65,536 characters in a comment
_COLUMNS = ("Value", "95% interval", "n")


def literal(text: str) -> str:
    """On one line, and with no markup. A zero-width space keeps GitHub from linking or notifying."""
    text = printable(" ".join(text.split()))
    text = text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…"
    text = re.sub(r"[\\`*_\[\]<>|~&$#]|^[-=]|^\+(?= |$)", r"\\\g<0>", text)
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)  # or it would start a list
    return re.sub(r"[@#]|:(?=/)|(?i:www)(?=\.)", "\\g<0>\u200b", text)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [list(map(literal, columns)), ["---"] * len(columns), *(list(map(literal, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def as_markdown(blocks: Iterable[Block | None]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Notice):
            yield from (f"### {literal(block.title)}", _bullets(block.lines)) if block.lines else ()
        elif isinstance(block, Section):
            rows = [
                (f"↳ {r.label}" if r.detail else r.label, r.value, r.interval, r.count) for r in block.rows
            ]
            yield from (table((block.title, *_COLUMNS), rows), _bullets(block.remarks))
        elif isinstance(block, Table):
            cells = [[_with_interval(c) if isinstance(c, Row) else c for c in row] for row in block.rows]
            heading = f"### {literal(block.title)}" if block.title else ""
            yield from (heading, table(block.columns, cells), literal(block.caption))
        elif block:
            yield literal(block)


def write_markdown(page: Page, out: Path) -> None:
    result, moments = page.result, verdicts(page)
    blocks: list[Block | None] = [
        " · ".join(f"{name}: {fact}" for name, fact in page.about.items()),
        gate_notice(result),
        _advised("Faults", faults(result)),
        *cautions(result),
        _headlines(behaviours(result)),
        *basis(result),
        not_tested(result),
        _advised("What matters most", findings(result, moments)),
        *load_tables(result),
        *group_tables(result),
    ]
    pieces = [f"## talkover: {literal(page.title)}", *as_markdown(blocks)]
    if wrong := [v for v in moments if v.outcome == "wrong"]:
        rows = [
            (v.what, v.words, v.call.id, f"{v.span.start:.1f} s" if v.span else "") for v in _worst(wrong)
        ]
        listed = table(("What happened", "The caller's words", "Call", "At"), rows)
        pieces.append(_folded(f"The worst of each kind: {len(rows)} of {len(wrong)} wrong moments", [listed]))
    figures = as_markdown([*sections(result), star_note(row for own in sections(result) for row in own.rows)])
    signature = re.sub(r"[`\s]", " ", result["signature"])
    pieces.append(_folded("All figures", [*figures, f"Signature: `{signature}`"]))
    write_output(out, ("\n\n".join(filter(None, pieces)) + "\n").encode(errors="replace"))


def _advised(title: str, found: Sequence[Finding]) -> Notice:
    return Notice(title, [f"{finding.text} {finding.advice}" for finding in found])


def _headlines(found: Sequence[Behaviour]) -> Table | None:
    rows = [
        (
            b.row.label,
            f"{b.row.value} {b.measure}",
            b.row.interval,
            b.row.count,
            "; ".join(f"{row.label}: {row.value}" for row in b.beside),
        )
        for b in found
    ]
    columns = ("Behaviour", *_COLUMNS, "Beside it")
    return Table("", columns, rows, caption=star_note(b.row for b in found)) if rows else None


def _with_interval(row: Row) -> str:
    return f"{row.value} ({row.interval}, n = {row.count})" if row.figure else row.value


def _worst(wrong: Sequence[JudgedMoment]) -> list[JudgedMoment]:
    kinds = dict.fromkeys(v.kind for v in wrong)
    return [v for kind in kinds for v in [v for v in wrong if v.kind == kind][:_OF_A_KIND]][:_MAX_MOMENTS]


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {literal(line)}" for line in lines)


def _folded(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *filter(None, blocks), "</details>"])
