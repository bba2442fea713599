"""A result as plain text: a summary that fits a screen, or every figure."""

import textwrap
from collections.abc import Iterator, Sequence

from talkover.core.result import Result
from talkover.core.rows import Row, Section, star_note
from talkover.core.text import printable
from talkover.report import calibration, decisions, ranking, tuning
from talkover.report.behaviours import basis, behaviours, not_tested
from talkover.report.cautions import cautions
from talkover.report.findings import faults, stored_findings
from talkover.report.groups import group_sections, groups_text
from talkover.report.sections import sections
from talkover.suites.part import Behaviour

_WIDTH = 100
_MAX_FINDINGS = 3
_OTHER_PARTS = (
    decisions.comparison,
    decisions.gate,
    tuning.text,
    ranking.leaderboard_text,
    ranking.reproduction_text,
    calibration.text,
)


def summary(result: Result, *, details: bool = True) -> str:
    """Without `details`, each behaviour's headline stands in place of the tables of figures."""
    headlines = [] if details else behaviours(result)
    blocks = [
        _listed("Faults", [f"{fault.text} {fault.advice}" for fault in faults(result)]),
        *(
            _headlines(headlines, basis(result))
            if headlines
            else _tables([*sections(result), *group_sections(result)])
        ),
        *(groups_text(result) if headlines else ()),
        _findings(result),
        *(block for part in _OTHER_PARTS for block in part(result)),
        *(_listed(caution.title, caution.lines) for caution in cautions(result)),
    ]
    if headlines:
        blocks.append("\n".join(filter(None, [_wrap(not_tested(result)), "--details prints every figure."])))
    return printable("\n\n".join(filter(None, blocks)))


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * (len(indent) + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _listed(title: str, lines: Sequence[str]) -> str:
    return "\n".join([title, *(_wrap(line, "  ") for line in lines)]) if lines else ""


def _line(label: str, value: str, interval: str, count: str) -> str:
    return f"{label:<46}{value:>9}   {interval:<22}{count:>5}"


def _row(row: Row) -> str:
    return _line(("    " if row.detail else "  ") + row.label, row.value, row.interval, row.count)


def _headlines(headlines: Sequence[Behaviour], remarks: Sequence[str]) -> Iterator[str]:
    lines = [_line("Behaviour", "", "95% interval", "n")]
    for behaviour in headlines:
        lines.append(_row(behaviour.row))
        beside = [f"{row.label}: {row.value}." for row in behaviour.beside if row.figure]
        if about := " ".join([f"({behaviour.measure})" if behaviour.measure else "", *beside]).strip():
            lines.append(_wrap(about, "    "))
    star = star_note(behaviour.row for behaviour in headlines)
    lines += [_wrap(remark, "  ") for remark in (star, *remarks) if remark]
    yield "\n".join(lines)


def _tables(parts: Sequence[Section]) -> Iterator[str]:
    yield from map(table, parts)
    yield _wrap(star_note(row for section in parts for row in section.rows))


def table(section: Section) -> str:
    lines = [_line(section.title, "", "95% interval", "n"), *map(_row, section.rows)]
    return "\n".join([*lines, *(_wrap(remark, "  ") for remark in section.remarks)])


def _findings(result: Result) -> str:
    lines = []
    for number, finding in enumerate(stored_findings(result)[:_MAX_FINDINGS], 1):
        lines.append(_wrap(finding["text"], f"  {number}. "))
        if finding["advice"]:
            lines.append(_wrap(f"What to try: {finding['advice']}", "     "))
    return "\n".join(["What matters most", *lines]) if lines else ""
