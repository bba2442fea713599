"""The day of each call, from the metadata or from its path, and the periods that days fall in."""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import Literal

from dateutil import parser

from talkover.core.errors import InputError
from talkover.suites.groups.metadata import Metadata, MetadataRow, squashed

Period = Literal["day", "week", "month"]
PERIODS: dict[str, Period] = {"date": "day", "day": "day", "week": "week", "month": "month"}  # by field
ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}  # with what comes first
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
_MAX_LETTERS = 100  # JavaScript writes out the zone's name
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)
_THREE_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")  # in any order
_FULL_YEAR_FIRST = re.compile(r"(?<![\d+-])\d{4}[-/. ]+\d\d?[-/. ]+\d|^\d{8}")
_TIME_WITHOUT_COLONS = re.compile(r"(?<=\d{4}\D\d\d\D\d\d[ T])(\d\d)([.-])(\d\d)\2(\d\d)")
_ZONE = r"(?:ut|utc|[a-z]{2,4}t)"
_NAMED_OFFSET = re.compile(  # after a time, as in 20:30 UTC-08:00, -0800 PST or GMT-0800 (Pacific Time)
    rf"(?P<time>:\d\d(?:[.,]\d+)?|\d ?[ap]m)[ ,(]*{_ZONE}? ?(?P<sign>[+-]) ?(?P<offset>\d[\d:]*)"
    rf"\)?(?: \(.*\)| {_ZONE}\b)?",
    re.IGNORECASE,
)
_WORDS = parser.parserinfo()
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
        return any(read_day(cell, order) for order in ORDERS)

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


def date_order(rows: Sequence[MetadataRow], column: str) -> str:
    """The order that fits every date. Raises InputError if none does, or if two give different days."""
    first_rows: dict[str, MetadataRow] = {}
    for row in rows:
        if found := _THREE_NUMBERS.search(_with_colons(row.cells.get(column, ""))):
            first_rows.setdefault(found[0], row)
    readings = [(row, days) for written, row in first_rows.items() if (days := _readings(written))]
    orders, shown_by = list(ORDERS), None
    for row, days in readings:
        fitting = [order for order in orders if order in days]
        if shown_by and not fitting:
            raise InputError(
                f"{shown_by.place}: '{shown_by.cells[column]}' has the {ORDERS[orders[0]]} first, and "
                f"'{row.cells[column]}' ({row.place}) the {ORDERS[next(iter(days))]}. "
                "Write every date like 2026-03-31."
            )
        if fitting != orders:
            orders, shown_by = fitting, row
    for row, days in readings:
        if len({days[order] for order in orders}) > 1:
            meanings = " or ".join(dict.fromkeys(str(days[order]) for order in orders))
            flags = " or ".join(f"--date-order {order}" for order in orders)
            raise InputError(f"{row.place}: '{row.cells[column]}' could be {meanings}. Add {flags}.")
    return orders[0]


def _with_colons(cell: str) -> str:
    """The time in `2026-03-02 14-05-06` would be taken for another date, or for an hour with an offset."""
    return _TIME_WITHOUT_COLONS.sub(r"\1:\3:\4", cell)


def _readings(written: str) -> dict[str, date]:
    """The day that three numbers are in each order that they can have."""
    days = {}
    for order in ORDERS:
        with contextlib.suppress(ValueError):
            days[order] = _in_order(written, order)
    if "." in written and "dmy" in days:  # those who write dots do not put the month first
        days.pop("mdy", None)
    return days


def _in_order(written: str, order: str) -> date:
    parts = dict(zip(order, re.split(r"\D", written), strict=True))
    if len(parts["y"]) == 1:
        raise ValueError(written)
    century = 2000 if len(parts["y"]) == 2 else 0
    return date(century + int(parts["y"]), int(parts["m"]), int(parts["d"]))


def read_day(cell: str, order: str) -> date | None:
    """A time with an offset, or a Unix time, counts in UTC. Any other counts as it is written."""
    if len(cell) <= _MAX_LETTERS:
        with contextlib.suppress(ValueError, ArithmeticError, OSError):
            time = _read_time(_with_colons(cell), order)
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
    if found := _THREE_NUMBERS.search(cell):  # put in order here, since the parser swaps what does not fit
        written = _in_order(found[0], order)
        if _TIME_OF_DAY.fullmatch(cell.replace(found[0], "")):  # the parser is slow, and not needed
            return datetime.combine(written, datetime.min.time())
        cell = cell.replace(found[0], written.isoformat())
    if not _FULL_YEAR_FIRST.search(cell) and not any(map(_WORDS.month, re.findall("[A-Za-z]+", cell))):
        raise ValueError(cell)  # the parser would guess the order of 260302
    # The parser reads UTC-08:00 as POSIX does, which is eight hours ahead. People mean behind.
    cell = _NAMED_OFFSET.sub(r"\g<time> \g<sign>\g<offset>", cell.replace("\N{MINUS SIGN}", "-"))
    # The parser fills in whatever is missing, which two different defaults show.
    parse = partial(parser.parse, cell, yearfirst=order == "ymd", tzinfos=lambda _, offset: offset)
    one: datetime = parse(default=datetime(2001, 1, 1))
    other = parse(default=datetime(2003, 3, 3))
    if one != other:
        raise ValueError(cell)
    return one
