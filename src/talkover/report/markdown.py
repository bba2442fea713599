"""The report as Markdown, for a pull request."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from talkover.core.outputs import write_output
from talkover.core.rows import Row, star_note
from talkover.core.text import printable
from talkover.report.behaviours import basis, behaviours, not_tested
from talkover.report.cautions import cautions
from talkover.report.decisions import gate_in_a_report
from talkover.report.findings import faults, findings
from talkover.report.groups import group_tables
from talkover.report.page import Page
from talkover.report.sections import sections
from talkover.report.verdicts import Verdict, verdicts
from talkover.suites.part import Finding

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


def write_markdown(page: Page, out: Path) -> None:
    result, moments = page.result, verdicts(page)
    blocks = [f"## talkover: {literal(page.title)}"]
    blocks.append(literal(" · ".join(f"{name}: {fact}" for name, fact in page.about.items())))
    if gate := gate_in_a_report(result):
        blocks.append(f"### {gate.title}\n\n{_bullets(gate.lines)}")
    if broken := faults(result):
        blocks.append(f"### Faults\n\n{_bullets(map(_with_advice, broken))}")
    blocks += [f"**{title}**\n\n{_bullets(lines)}" for title, lines, _ in cautions(result)]
    headlines = [
        (
            b.row.label,
            f"{b.row.value} {b.measure}",
            b.row.interval,
            b.row.count,
            "; ".join(f"{row.label}: {row.value}" for row in b.beside),
        )
        for b in behaviours(result)
    ]
    if headlines:
        blocks.append(table(("Behaviour", *_COLUMNS, "Beside it"), headlines))
    blocks += map(literal, [star_note(b.row for b in behaviours(result)), *basis(result), not_tested(result)])
    if found := findings(result, moments):
        blocks.append(f"### What matters most\n\n{_bullets(map(_with_advice, found))}")
    for own in group_tables(result):
        grouped = [[_with_interval(c) if isinstance(c, Row) else c for c in row] for row in own.rows]
        blocks += [f"### {literal(own.title)}", table(own.columns, grouped), literal(own.caption)]
    if wrong := [v for v in moments if v.outcome == "wrong"]:
        rows = [
            (v.what, v.words, v.call.id, f"{v.span.start:.1f} s" if v.span else "") for v in _worst(wrong)
        ]
        listed = table(("What happened", "The caller's words", "Call", "At"), rows)
        blocks.append(_folded(f"The worst of each kind: {len(rows)} of {len(wrong)} wrong moments", [listed]))
    figures, signature = [], re.sub(r"[`\s]", " ", str(result.get("signature")))
    for section in sections(result):
        cells = [
            (f"↳ {r.label}" if r.detail else r.label, r.value, r.interval, r.count) for r in section.rows
        ]
        figures += [table((section.title, *_COLUMNS), cells), _bullets(section.remarks)]
    figures.append(literal(star_note(row for section in sections(result) for row in section.rows)))
    blocks.append(_folded("All figures", [*figures, f"Signature: `{signature}`"]))
    write_output(out, ("\n\n".join(filter(None, blocks)) + "\n").encode(errors="replace"))


def _with_interval(row: Row) -> str:
    return f"{row.value} ({row.interval}, n = {row.count})" if row.figure else row.value


def _with_advice(finding: Finding) -> str:
    return f"{finding.text} {finding.advice}"


def _worst(wrong: Sequence[Verdict]) -> list[Verdict]:
    kinds = dict.fromkeys(v.kind for v in wrong)
    return [v for kind in kinds for v in [v for v in wrong if v.kind == kind][:_OF_A_KIND]][:_MAX_MOMENTS]


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {literal(line)}" for line in lines)


def _folded(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *filter(None, blocks), "</details>"])
