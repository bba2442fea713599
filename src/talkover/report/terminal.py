"""A result as plain text: a summary that fits a screen, or every figure."""

from collections.abc import Callable, Iterable, Sequence

from talkover.core.result import Result
from talkover.core.rows import Block, Notice, star_note
from talkover.report import calibration, decisions, ping, ranking, tuning
from talkover.report.findings import faults, stored_findings, worst_calls
from talkover.report.groups import group_sections, narrow_group_tables
from talkover.report.overview import basis, behaviours, cautions, load_tables, not_tested, sections
from talkover.report.text import as_text, figure_heading, figure_line, wrap
from talkover.suites.part import Behaviour

_MAX_FINDINGS = 3
_OTHER_PARTS: tuple[Callable[[Result], Iterable[Block]], ...] = (
    decisions.comparison,
    decisions.gate,
    tuning.text,
    ranking.leaderboard_text,
    ranking.reproduction_text,
    calibration.text,
    ping.text,
)


def summary(result: Result, *, details: bool = True) -> str:
    """Without `details`, each behaviour's headline stands in place of the tables of figures."""
    blocks: list[Block] = [Notice("Faults", [f"{fault.text} {fault.advice}" for fault in faults(result)])]
    blocks += load_tables(result)
    if headlines := [] if details else behaviours(result):
        blocks += [_headlines(headlines, basis(result)), *narrow_group_tables(result)]
    else:
        tables = [*sections(result), *group_sections(result)]
        blocks += [*tables, wrap(star_note(row for section in tables for row in section.rows))]
    blocks += [
        _findings(result),
        worst_calls(result),
        *(block for part in _OTHER_PARTS for block in part(result)),
        *cautions(result),
    ]
    if headlines:
        blocks.append("\n".join(filter(None, [wrap(not_tested(result)), "--details prints every figure."])))
    return as_text(blocks)


def _headlines(headlines: Sequence[Behaviour], remarks: Sequence[str]) -> str:
    lines = [figure_heading("Behaviour")]
    for behaviour in headlines:
        lines.append(figure_line(behaviour.row))
        beside = [f"{row.label}: {row.value}." for row in behaviour.beside if row.figure]
        if about := " ".join([f"({behaviour.measure})" if behaviour.measure else "", *beside]).strip():
            lines.append(wrap(about, "    "))
    star = star_note(behaviour.row for behaviour in headlines)
    lines += [wrap(remark, "  ") for remark in (star, *remarks) if remark]
    return "\n".join(lines)


def _findings(result: Result) -> str:
    lines = []
    for number, finding in enumerate(stored_findings(result)[:_MAX_FINDINGS], 1):
        lines.append(wrap(finding["text"], f"  {number}. "))
        if finding["advice"]:
            lines.append(wrap(f"What to try: {finding['advice']}", "     "))
    return "\n".join(["What matters most", *lines]) if lines else ""
