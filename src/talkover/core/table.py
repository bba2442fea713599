"""CSV files that open safely in a spreadsheet."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from talkover.core.outputs import write_output

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # the last four are the full-width forms

Record = Mapping[str, Any] | Sequence[Any]


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Record]) -> None:
    """A row is its cells in order, or a mapping by column. None, and a missing key, give an empty cell.

    Numbers stay numbers. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    write_output(path, _lines(columns, rows))


def _lines(columns: Sequence[str], rows: Iterable[Record]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without it, Excel reads UTF-8 as its local code page
    writer = csv.writer(text := io.StringIO())
    for row in chain([columns], rows):
        writer.writerow(map(_cell, [row.get(name) for name in columns] if isinstance(row, Mapping) else row))
        yield text.getvalue().encode(errors="replace")
        text.seek(0)
        text.truncate()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return str(value)
    text = str(value).replace("\0", "")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
