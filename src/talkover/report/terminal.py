"""A result as plain text."""

import textwrap
from collections import defaultdict

from talkover.core.result import Result
from talkover.core.text import printable
from talkover.report.rows import CAUTION, Section
from talkover.report.sections import sections

_WIDTH = 100
_MAX_LISTED = 10


def summary(result: Result) -> str:
    parts = sections(result)
    blocks = [_table(section) for section in parts]
    if any(row.interval.endswith("*") for section in parts for row in section.rows):
        blocks.append(_wrap(CAUTION))
    blocks += ["\n".join(map(_wrap, result[key])) for key in ("notes", "incomplete") if result[key]]
    if result["failed"]:
        blocks.append(_failures(result))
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


def _table(section: Section) -> str:
    cells = [(f"  {row.label}", row.value, row.interval, row.count) for row in section.rows]
    head = (section.title, "", "95% interval", "n")
    lines = [
        f"{label:<38}{value:>9}   {interval:<22}{count:>5}"
        for label, value, interval, count in (head, *cells)
    ]
    return "\n".join([*lines, *(_wrap(remark, "  ") for remark in section.remarks)])


def _failures(result: Result) -> str:
    by_reason = defaultdict(list)
    for failure in result["failed"]:
        by_reason[failure["reason"]].append(failure["id"])
    lines = [f"Failed, and not scored: {len(result['failed'])}"]
    for reason, ids in list(by_reason.items())[:_MAX_LISTED]:
        more = f" and {len(ids) - _MAX_LISTED} more" if len(ids) > _MAX_LISTED else ""
        lines.append(_wrap(f"{', '.join(ids[:_MAX_LISTED])}{more}: {reason}", "  "))
    if len(by_reason) > _MAX_LISTED:
        lines.append("  result.json lists the rest.")
    return "\n".join(lines)
