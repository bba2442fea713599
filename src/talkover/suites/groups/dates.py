"""The day of each call, from the metadata or from its path, and the periods that days fall in."""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import Literal

from dateutil import parser

from talkover.core.errors import InputError
from talkover.suites.groups.metadata import Metadata, Row, squashed

Period = Literal["day", "week", "month"]
PERIODS: dict[str, Period] = {"date": "day", "day": "day", "week": "week", "month": "month"}  # by field
ORDERS = ("dmy", "mdy")
NAME_OF: dict[Period, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: f"{day:%G-W%V}",
    "month": lambda day: f"{day:%Y-%m}",
}

# The names of a column that holds the call's own date, the likeliest first.
_COLUMNS = (
    r"(call)?date(time)?",
    r"(call)?start(ed)?(at|date|time|timestamp|timeunix)?(ms|secs|utc)?",
    r"(date)?(creat|record|call)(ed)?(at|on|time)?|timestamp|time|day",
)
_YEARS = range(1990, 2100)
_SAMPLE_ROWS = 20
_MAX_LETTERS = 60
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_TIME_OF_DAY = re.compile(r"[\d\s:,.apm]*", re.IGNORECASE)  # with no offset
_IN_A_PATH = re.compile(
    r"(?<!\d)(20\d\d)([-_./])(?:month=)?(\d\d)[-_./](?:day=)?(\d\d)(?!\d)"
    r"|(?<![\da-f])(20\d\d)()(\d\d)(\d\d)(?:\d{4}|\d{6})?(?![\da-f])",  # and not within a hexadecimal id
    re.IGNORECASE,
)


def first_day(day: date, period: Period) -> date:
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[period])


def day_in_path(path: str) -> date | None:
    """The one nearest to the file. The year must come first."""
    for found in reversed(list(_IN_A_PATH.finditer(path))):
        year, _, month, day = (part for part in found.groups() if part is not None)
        with contextlib.suppress(ValueError):
            return date(int(year), int(month), int(day))
    return None


def date_column(metadata: Metadata) -> str | None:
    """By its name, or else the only column of written dates."""

    def sample(column: str) -> Iterable[str]:
        cells = (row.cells[column] for row in metadata.rows if column in row.cells)
        return islice(cells, _SAMPLE_ROWS)

    def is_day(cell: str) -> bool:
        return bool(read_day(cell, "dmy") or read_day(cell, "mdy"))

    named = [
        (column.count("."), rank, column)
        for rank, pattern in enumerate(_COLUMNS)
        for column in metadata.columns
        if re.fullmatch(pattern, squashed(column).rpartition(".")[2]) and any(map(is_day, sample(column)))
    ]
    if named:
        return min(named)[2]
    written = [
        column
        for column in metadata.columns
        if not re.search("birth|dob|due|appointment", column)
        and (cells := list(sample(column)))
        and all(re.search(r"\D\d{4}\b|\b\d{4}[-/]", cell) and is_day(cell) for cell in cells)
    ]
    return written[0] if len(written) == 1 else None


def date_order(rows: Sequence[Row], column: str) -> str:
    """As a day over 12 shows it, or dots. Raises InputError where the column could be read both ways."""
    shown: dict[str, Row] = {}
    for row in rows:
        if found := _YEAR_LAST.search(row.cells.get(column, "")):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 and first != second:
                order = "mdy" if second > 12 else "dmy" if first > 12 or found[2] == "." else "either"
                shown.setdefault(order, row)
    match [order for order in ORDERS if order in shown]:
        case [order]:
            return order
        case [_, _]:
            day, month = (shown[order] for order in ORDERS)
            raise InputError(
                f"{day.place}: '{day.cells[column]}' has the day first, and '{month.cells[column]}' "
                f"({month.place}) the month. Write every date like 2026-03-31."
            )
    if unclear := shown.get("either"):
        raise InputError(
            f"{unclear.place}: '{unclear.cells[column]}' could have the day or the month first. "
            "Add --date-order dmy or --date-order mdy."
        )
    return ORDERS[0]


def read_day(cell: str, order: str) -> date | None:
    """A time with an offset, or a Unix time, counts in UTC. Any other counts as it is written."""
    if len(cell) <= _MAX_LETTERS:
        with contextlib.suppress(ValueError, ArithmeticError, OSError):
            time = _read_time(cell, order)
            day = (time.astimezone(UTC) if time.tzinfo else time).date()
            return day if day.year in _YEARS else None
    return None


def _read_time(cell: str, order: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return _SPREADSHEET_DAY_0 + timedelta(float(cell.replace(",", ".")))
    if unix := re.fullmatch(r"(\d{10})(\d{3})?([.,]\d+)?", cell):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(cell)
    if found := _YEAR_LAST.search(cell):  # put in order here, since the parser swaps what does not fit
        day, month = (found[1], found[3]) if order == "dmy" else (found[3], found[1])
        written = date(int(found[4].rjust(3, "0").rjust(4, "2")), int(month), int(day))
        if _TIME_OF_DAY.fullmatch(cell.replace(found[0], "")):  # the parser is slow, and not needed
            return datetime.combine(written, datetime.min.time())
        cell = cell.replace(found[0], written.isoformat())
    # The parser fills in whatever is missing, which two different defaults show.
    one: datetime
    one, other = (
        parser.parse(cell, default=datetime(2000 + n, n, n), tzinfos=lambda _, offset: offset) for n in (1, 3)
    )
    if one != other:
        raise ValueError(cell)
    return one
