"""Blocks as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from talkover.core.rows import Block, Notice, Row, Section, Table
from talkover.core.text import printable

_WIDTH = 100


def as_text(blocks: Iterable[Block]) -> str:
    return printable("\n\n".join(filter(None, map(_text, blocks))))


def _text(block: Block) -> str:
    if isinstance(block, str):
        return block
    if isinstance(block, Notice):
        return "\n".join([block.title, *(wrap(line, "  ") for line in block.lines)]) if block.lines else ""
    if isinstance(block, Section):
        lines = [figure_heading(block.title), *map(figure_line, block.rows)]
        return "\n".join([*lines, *(wrap(remark, "  ") for remark in block.remarks)])
    return "\n".join([*_aligned(block), *(wrap(line, "  ") for line in block.caption.splitlines() if line)])


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * (len(indent) + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )


def figure_heading(title: str) -> str:
    return _line(title, "", "95% interval", "n")


def figure_line(row: Row) -> str:
    return _line(("    " if row.detail else "  ") + row.label, row.value, row.interval, row.count)


def _line(label: str, value: str, interval: str, count: str) -> str:
    """Of fixed widths, so that one section lines up with the next."""
    return f"{label:<46}{value:>9}   {interval:<22}{count:>5}"


def _aligned(table: Table) -> Iterator[str]:
    """The title stands over the first column, and the rows are set in under it."""
    rows = [[table.title or table.columns[0], *table.columns[1:]]]
    for row in table.rows:
        first, *others = (cell.value if isinstance(cell, Row) else cell for cell in row)
        rows.append([f"  {first}" if table.title else first, *others])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    left = {*range(table.text_columns), *([len(widths) - 1] if table.ends_in_text else [])}
    for cells in rows:
        padded = ((str.ljust if i in left else str.rjust)(cell, widths[i]) for i, cell in enumerate(cells))
        yield "  ".join(padded).rstrip()
