"""Files of rows: JSON Lines, a JSON list, or CSV as a spreadsheet saves it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from talkover.core.errors import InputError
from talkover.core.files import MB, parse_json, read_text, write_bytes
from talkover.core.validation import validate

MAX_BYTES = 500 * MB
_TITLE_LINES = 10
_DELIMITERS = ",;\t|"
_BLANK = ("", "na", "n/a", "null", "none", "nan", "-")  # as R, pandas, databases and people write it


class LenientModel(BaseModel):
    """Other tools' files may hold more than we use."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, coerce_numbers_to_str=True)


Shape = TypeVar("Shape", bound=BaseModel)


def read_rows(path: Path, shape: type[Shape]) -> Iterator[tuple[str, Shape]]:
    """Each row with its place, such as `labels.csv:7`."""
    text = read_text(path, MAX_BYTES)
    if not text.strip():
        raise InputError(f"{path}: the file is empty. Check that it is the right one.")
    is_json = text.lstrip().startswith(("{", "["))
    count = 0
    for place, row in _json_rows(text, path) if is_json else _csv_rows(text, path, shape):
        count += 1
        yield place, validate(shape, row, place)
    if not count:
        raise InputError(f"{path}: has no rows. Check that it is the right file.")


def write_rows(path: Path, rows: Iterable[object]) -> None:
    write_bytes(path, "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode())


def _json_rows(text: str, path: Path) -> Iterator[tuple[str, object]]:
    """Rows may also be spread over several lines, as a formatter leaves them."""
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
            raise InputError(
                f"{path}:{line}: not valid JSON ({cause}). Write one object a line; "
                "if the file was cut short, remove its last line."
            ) from None
        yield f"{path}:{line}", row
        line += text.count("\n", start, at)


def _csv_rows(text: str, path: Path, shape: type[BaseModel]) -> Iterator[tuple[str, object]]:
    """The header is the first line that names the required columns, since a spreadsheet may have a title."""
    needed = [name for name, field in shape.model_fields.items() if field.is_required()]
    lines = text.split("\n")
    columns = (set(map(_column_name, re.split(f"[{_DELIMITERS}]", line))) for line in lines[:_TITLE_LINES])
    if (start := next((i for i, names in enumerate(columns) if names >= set(needed)), None)) is None:
        raise InputError(f"{path}: is neither JSON Lines nor a table with a header of {', '.join(needed)}.")
    delimiter = max(_DELIMITERS, key=lines[start].count)
    reader = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=delimiter, skipinitialspace=True)
    try:
        header = next(reader)
        names = [_column_name(cell) for cell in header]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"{path}: the column '{twice[0]}' appears twice. Remove one.")
        for row in reader:
            if any(cell.strip() for cell in row) and row != header:
                place = f"{path}:{start + reader.line_num}"
                yield place, _named(names, row, place)
    except csv.Error as error:
        raise InputError(f"{path}: cannot be read as CSV ({error}). Check its quotes.") from None


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip(' "\t').lower())


def _named(names: list[str], cells: list[str], place: str) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(names) :]):
        raise InputError(f"{place}: has more cells than the header. Put quotes round text that has commas.")
    pairs = ((name, cell.strip()) for name, cell in zip(names, cells, strict=False))
    return {name: cell for name, cell in pairs if name and cell.lower() not in _BLANK}
