"""The rows of a CSV or JSON Lines file, each with its place, such as `labels.csv:7`."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from talkover.core.errors import InputError
from talkover.core.files import parse_json, pasting_fix

DELIMITERS = ",;\t|"
TITLE_LINES = 10  # that a spreadsheet may have above the header


def json_rows(text: str, path: Path) -> Iterator[tuple[str, object]]:
    """Of a list, or of JSON Lines. Rows may also be spread over several lines, as a formatter leaves them."""
    if text.lstrip().startswith("["):
        yield from ((f"{path}, row {n}", row) for n, row in enumerate(parse_json(text, path), 1))
        return
    decoder, gap, at, line = json.JSONDecoder(), re.compile(r"[\s\ufeff]*"), 0, 1
    while (start := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            row, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply, or a number is too long")
            fix = "Write one object a line; if the file was cut short, remove its last line."
            raise InputError(f"{path}:{line}: not valid JSON ({cause}). {pasting_fix(text) or fix}") from None
        yield f"{path}:{line}", row
        line += text.count("\n", start, at)


def csv_rows(text: str, path: Path, header_line: int, delimiter: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Cells by `column_name`. Lines count from 0. Empty rows, and repeats of the header, are passed over."""
    table = text.split("\n", header_line)[-1]
    reader = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True)
    try:
        header = next(reader)
        names = [column_name(cell) for cell in header]
        if twice := [name for name, count in Counter(names).items() if name and count > 1]:
            raise InputError(f"{path}: the column '{twice[0]}' appears twice. Remove one.")
        for row in reader:
            if any(cell.strip() for cell in row) and row != header:
                place = f"{path}:{header_line + reader.line_num}"
                if any(cell.strip() for cell in row[len(names) :]):
                    raise InputError(
                        f"{place}: has more cells than the header. Put quotes round text that has commas."
                    )
                yield place, {name: cell.strip() for name, cell in zip(names, row, strict=False) if name}
    except csv.Error as error:
        raise InputError(f"{path}: cannot be read as CSV ({error}). Check its quotes.") from None


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip(' "').lower())
