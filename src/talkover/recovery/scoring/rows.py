"""Files of rows: JSON Lines, a JSON list, or CSV as a spreadsheet saves it."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from talkover.core.errors import InputError
from talkover.core.files import MB, read_text, write_bytes
from talkover.core.records import DELIMITERS, TITLE_LINES, column_name, csv_rows, json_rows
from talkover.core.validation import validate

MAX_BYTES = 500 * MB
_BLANK = ("", "na", "n/a", "null", "none", "nan", "-")  # as R, pandas, databases and people write it


class LenientModel(BaseModel):
    """Other tools' files may hold more than we use."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, coerce_numbers_to_str=True)


def read_rows[Shape: BaseModel](path: Path, shape: type[Shape]) -> Iterator[tuple[str, Shape]]:
    """Each row with its place, such as `labels.csv:7`."""
    text = read_text(path, MAX_BYTES)
    if not text.strip():
        raise InputError(f"{path}: the file is empty. Check that it is the right one.")
    is_json = text.lstrip().startswith(("{", "["))
    count = 0
    for place, row in json_rows(text, path) if is_json else _csv_rows(text, path, shape):
        count += 1
        yield place, validate(shape, row, place)
    if not count:
        raise InputError(f"{path}: has no rows. Check that it is the right file.")


def write_rows(path: Path, rows: Iterable[object]) -> None:
    write_bytes(path, "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode())


def _csv_rows(text: str, path: Path, shape: type[BaseModel]) -> Iterator[tuple[str, object]]:
    """The header is the first line that names the required columns, since a spreadsheet may have a title."""
    needed = [name for name, field in shape.model_fields.items() if field.is_required()]
    lines = text.split("\n", TITLE_LINES)[:TITLE_LINES]
    columns = (set(map(column_name, re.split(f"[{DELIMITERS}]", line))) for line in lines)
    if (start := next((i for i, names in enumerate(columns) if names >= set(needed)), None)) is None:
        raise InputError(f"{path}: is neither JSON Lines nor a table with a header of {', '.join(needed)}.")
    for place, cells in csv_rows(text, path, start, max(DELIMITERS, key=lines[start].count)):
        yield place, {name: cell for name, cell in cells.items() if cell.lower() not in _BLANK}
