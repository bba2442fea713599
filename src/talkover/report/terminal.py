"""A result as plain text."""

import textwrap

from talkover.core.result import Result
from talkover.core.rows import CAUTION, Section, is_starred
from talkover.core.text import printable
from talkover.report import calibration, decisions, ranking, tuning
from talkover.report.cautions import cautions
from talkover.report.sections import sections

_WIDTH = 100
_OTHER_PARTS = (
    decisions.comparison,
    decisions.gate,
    tuning.text,
    ranking.leaderboard_text,
    ranking.reproduction_text,
    calibration.text,
)


def summary(result: Result) -> str:
    parts = sections(result)
    blocks = [table(section) for section in parts]
    if is_starred(parts):
        blocks.append(_wrap(CAUTION))
    blocks += [block for part in _OTHER_PARTS for block in part(result)]
    for caution in cautions(result):
        blocks.append("\n".join([caution.title, *(_wrap(line, "  ") for line in caution.lines)]))
    return printable("\n\n".join(blocks))


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(section: Section) -> str:
    cells = [
        (("    " if row.detail else "  ") + row.label, row.value, row.interval, row.count)
        for row in section.rows
    ]
    head = (section.title, "", "95% interval", "n")
    lines = [
        f"{label:<38}{value:>9}   {interval:<22}{count:>5}"
        for label, value, interval, count in (head, *cells)
    ]
    return "\n".join([*lines, *(_wrap(remark, "  ") for remark in section.remarks)])
