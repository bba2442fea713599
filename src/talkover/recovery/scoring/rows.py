"""Files of rows: JSON Lines, a JSON list, or CSV as a spreadsheet saves it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from talkover.core.errors import InputError
from talkover.core.files import MB, parse_json, read_text, write_bytes

MAX_BYTES = 500 * MB
_TITLE_LINES = 10
_BLANK = ("", "na", "n/a", "null", "none", "nan", "-")


class LenientModel(BaseModel):
    """Other tools' files may hold more than we use."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, coerce_numbers_to_str=True)


Shape = TypeVar("Shape", bound=BaseModel)


def read_rows(path: Path, shape: type[Shape]) -> Iterator[tuple[str, Shape]]:
    """Each row with its place, such as `labels.csv:7`."""
    text = re.sub(r"(?m)^```\w*$", "", read_text(path, MAX_BYTES))  # as pasted from a chat
    if not text.strip():
        raise InputError(f"{path}: the file is empty. Check that it is the right one.")
    is_json = path.suffix.lower() in (".json", ".jsonl") or text.lstrip().startswith(("{", "["))
    count = 0
    for place, row in _json_rows(text, path) if is_json else _csv_rows(text, path, shape):
        count += 1
        yield place, checked(row, shape, place)
    if not count:
        raise InputError(f"{path}: has no rows. Check that it is the right file.")


def checked(row: Any, shape: type[Shape], place: str) -> Shape:
    try:
        return shape.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        name, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "missing":
            raise InputError(
                f"{place}: '{name}' is missing. Add it, or check that it is the right file."
            ) from None
        if problem["type"] == "model_type":
            raise InputError(f"{place}: {name or 'the row'} must be an object with named fields.") from None
        what = f"'{name}' cannot be {str(problem['input'])[:60]!r}. " if name else ""
        raise InputError(f"{place}: {what}{cause.replace('Input', 'It').rstrip('.')}.") from None


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    write_bytes(path, "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode())


def _json_rows(text: str, path: Path) -> Iterator[tuple[str, Any]]:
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


def _csv_rows(text: str, path: Path, shape: type[BaseModel]) -> Iterator[tuple[str, Any]]:
    needed = [name for name, field in shape.model_fields.items() if field.is_required()]
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in reader:
                names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
                if set(needed) <= set(names):
                    if twice := [name for name in names if name and names.count(name) > 1]:
                        raise InputError(f"{path}: the column '{twice[0]}' appears twice. Remove one.")
                    for row in reader:
                        if any(cell.strip() for cell in row) and row != cells:
                            place = f"{path}:{reader.line_num}"
                            yield place, _named(names, row, place)
                    return
                if reader.line_num > _TITLE_LINES:
                    break
    except csv.Error as error:
        raise InputError(f"{path}: cannot be read as CSV ({error}). Check its quotes.") from None
    raise InputError(f"{path}: is neither JSON Lines nor a table with a header of {', '.join(needed)}.")


def _named(names: list[str], cells: list[str], place: str) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(names) :]):
        raise InputError(f"{place}: has more cells than the header. Put quotes round text that has commas.")
    pairs = ((name, cell.strip()) for name, cell in zip(names, cells, strict=False))
    return {name: cell for name, cell in pairs if name and cell.lower() not in _BLANK}
