"""A user's file of facts about calls, as CSV, JSON or JSON Lines. Every value is read as text."""

import csv
import io
import re
import statistics
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from talkover.core.errors import InputError
from talkover.core.files import MB, parse_json, pasting_fix, read_text
from talkover.core.records import DELIMITERS, TITLE_LINES, column_name, csv_rows, json_rows
from talkover.core.storage import as_url, listing, local_file, shown

MAX_BYTES = 100 * MB
MAX_VALUES = 5_000_000
MAX_COLUMNS = 1000
MAX_DEPTH = 8
_KEY = "(key)"  # the column for the keys of a JSON object of rows, and the names of a folder's files
_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_BLANK = ("", "null", "nan", "n/a", "#n/a")  # not "NA" or "none", which may be a region or an outcome
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
_SAMPLE_ROWS, _SAMPLE_LETTERS = 40, 100_000


class MetadataRow(NamedTuple):
    place: str
    cells: dict[str, str]  # those that are not blank


@dataclass(frozen=True)
class Metadata:
    path: Path
    columns: list[str]
    rows: list[MetadataRow]

    def column(self, name: str) -> str | None:
        """By its name however spelt, or by the end of a nested one's, if only one ends so."""
        wanted = squashed(name)
        found = [own for own in self.columns if squashed(own) == wanted]
        found = found or [own for own in self.columns if squashed(own).endswith(f".{wanted}")]
        return found[0] if len(found) == 1 else None


def squashed(name: str) -> str:
    """The same for `startedAt`, `started_at` and `Started at`."""
    return column_name(unicodedata.normalize("NFKC", name)).replace("_", "")


def read_metadata(path: Path) -> Metadata:
    """A file, or a folder of files."""
    rows, size = [], 0
    columns: dict[str, None] = {}
    files = files_of_folder(path)
    for place, found in chain.from_iterable(map(_named_rows, files)) if files else _rows(path):
        columns |= dict.fromkeys(found)
        if (size := size + max(1, len(found))) > MAX_VALUES or len(columns) > MAX_COLUMNS:
            raise InputError(
                f"{path}: over the limit of {MAX_VALUES:,} values or {MAX_COLUMNS:,} columns. "
                "Export only the columns and the rows that you need."
            )
        tidied = (
            (name, unicodedata.normalize("NFC", " ".join(cell.split()))) for name, cell in found.items()
        )
        rows.append(MetadataRow(place, {name: cell for name, cell in tidied if cell.lower() not in _BLANK}))
    if not rows:
        raise InputError(f"{path}: has no rows. Check that it is the right file.")
    return Metadata(path, list(columns), rows)


def files_of_folder(path: Path) -> list[Path]:
    """Empty if it is no folder."""
    if url := as_url(path):
        files = [Path(url, name) for name in listing(url) if name]
    else:
        files = sorted(file for file in path.rglob("*") if file.is_file())
    wanted = [file for file in files if file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")]
    if not wanted and (files or path.is_dir()):
        raise InputError(f"{shown(path)}: holds no CSV or JSON file. Check --metadata.")
    return wanted


def _named_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """A file of one row may be named for its call."""
    rows = list(_rows(path, may_be_one_call=True))
    return iter([(str(path), {_KEY: path.stem, **rows[0][1]})] if len(rows) == 1 else rows)


def _rows(path: Path, *, may_be_one_call: bool = False) -> Iterator[tuple[str, dict[str, str]]]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: is a workbook. Save its sheet as CSV, and give --metadata that file.")
    with local_file(path) as copy:
        text = read_text(copy, MAX_BYTES)
    if not text.strip() or text.lstrip().startswith("```"):
        raise InputError(f"{path}: is not CSV or JSON. {pasting_fix(text)}")
    if may_be_one_call and path.suffix.lower() == ".json" and text.lstrip().startswith("{"):
        return iter([(str(path), dict(_flattened(parse_json(text, path))))])
    is_json = text.lstrip().startswith(("{", "[")) or path.suffix.lower() in (".json", ".jsonl")
    return _objects(text, path) if is_json else _table(text, path)


def _table(text: str, path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    header, delimiter = _layout(text, path)
    for place, cells in csv_rows(text, path, header, delimiter):
        if delimiter == ";":  # which spreadsheets use where they write 1.5 as 1,5
            yield place, {name: _DECIMAL_COMMA.sub(r"\1.\2", cell) for name, cell in cells.items()}
        else:
            yield place, cells


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its first line, but not the empty ones or the comments."""
    reader, line = (
        csv.reader(io.StringIO(text[:_SAMPLE_LETTERS]), delimiter=delimiter, skipinitialspace=True),
        0,
    )
    for row in islice(reader, _SAMPLE_ROWS):
        if any(map(str.strip, row)) and not re.match("# .|sep=", row[0]):
            yield line, row
        line = reader.line_num


def _layout(text: str, path: Path) -> tuple[int, str]:
    """The header's line, and the delimiter. A title has fewer cells than most rows."""
    layouts = []
    for delimiter in DELIMITERS:
        rows = dict(_first_rows(text, delimiter))
        # The first cell is left out, since that is where a title stands, and an index has no name.
        filled = {line: sum(bool(cell.strip()) for cell in row[1:]) for line, row in rows.items()}
        usual = statistics.median_low([count for count in filled.values() if count] or [1])
        if (header := next((n for n, count in filled.items() if count >= usual), TITLE_LINES)) < TITLE_LINES:
            regular = statistics.fmean(len(row) == len(rows[header]) for row in rows.values())
            layouts.append((regular, -header, usual, delimiter))
    if not layouts:
        raise InputError(
            f"{path}: is neither JSON nor a table. It needs a header, a column that names each call's "
            "file, and a column for each fact."
        )
    _, header, _, delimiter = max(layouts)
    return -header, delimiter


def _objects(text: str, path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    is_lines = path.suffix.lower() != ".json" or text.partition("\n")[0].rstrip().endswith("}")
    rows = json_rows(text, path) if is_lines else iter([(str(path), parse_json(text, path))])
    first = list(islice(rows, 2))
    for place, row in _unwrapped(first[0][1], path) if len(first) == 1 else chain(first, rows):
        if not isinstance(row, dict):
            raise InputError(f'{place}: is not an object. Write each like {{"file": "a.wav", "version": 2}}.')
        yield place, dict(_flattened(row))


def _unwrapped(whole: object, path: Path) -> Iterator[tuple[str, object]]:
    """The rows of a list, of an object of rows by call, or of an API's answer that holds a list of them."""
    if isinstance(whole, dict):
        if whole and all(isinstance(row, dict) for row in whole.values()):
            return ((f"{path}, '{key}'", {_KEY: key, **row}) for key, row in whole.items())
        lists = [own for own in whole.values() if isinstance(own, list) and own and isinstance(own[0], dict)]
        whole = max(lists, key=len, default=[whole])
    rows = whole if isinstance(whole, list) else [whole]
    return ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))


def _flattened(row: Mapping[str, object], above: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Nested names are joined by dots. A list is no fact."""
    if len(above) >= MAX_DEPTH:
        return
    for key, value in row.items():
        names = (*above, column_name(key))
        if isinstance(value, dict):
            yield from _flattened(value, names)
        elif not isinstance(value, list):
            yield ".".join(names), "" if value is None else str(value)
