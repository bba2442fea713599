"""The facts that calls are grouped by: columns of the metadata, folders and dates."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TypedDict

from talkover.core.errors import InputError, suggest
from talkover.core.storage import as_url, shown
from talkover.core.text import Names, pluralise, some_of, split_names
from talkover.suites.breakdown import NO_GROUP
from talkover.suites.groups import dates
from talkover.suites.groups.matching import Matches, match, shown_call
from talkover.suites.groups.metadata import Metadata, read_metadata, squashed

MAX_FIELDS, MAX_GROUPS = 10, 500
_MAX_VALUE = 200  # letters
_MAX_NAMED = 5  # in a note
_FOLDER = re.compile(r"folder([1-9]?)")


class SpareRow(TypedDict):
    place: str
    call: str | None


class MetadataUse(TypedDict):
    file: str
    call_column: str
    rows: int
    calls_without_row: list[str]
    rows_without_call: list[SpareRow]


@dataclass
class Facts:
    """Each list has one item for each call."""

    values: dict[str, list[str]] = field(default_factory=dict)  # by field
    periods: dict[str, dates.Period] = field(default_factory=dict)  # of the fields that come from dates
    days: list[date | None] = field(default_factory=list)  # empty if no call has one
    versions: list[str] = field(default_factory=list)  # from the metadata, even if it is not grouped by
    dates_from: str | None = None
    metadata: MetadataUse | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([*(["date"] if self.days else []), *self.values]))

    def of_call(self, number: int) -> dict[str, str]:
        day = self.days[number] if self.days else None
        facts = {"date": day.isoformat()} if day else {}
        if self.versions and self.versions[number]:
            facts["version"] = self.versions[number]
        return facts | {name: values[number] for name, values in self.values.items()}


def find_facts(
    files: Sequence[Path],
    named: Sequence[Path],
    metadata_file: Path | None,
    by: Names,
    date_order: str | None,
    call_column: str | None = None,
    logged: Sequence[Mapping[str, str]] = (),
) -> Facts:
    """`files` are the calls in the paths that were `named`, and `logged` has what each one's log says.

    Raises InputError before any is measured.
    """
    in_logs = sorted({name for own in logged for name in own})
    fields = list({squashed(name): re.sub(r"\s+", "_", name) for name in split_names(by)}.values())
    if len(fields) > MAX_FIELDS:
        raise InputError(f"--by takes up to {MAX_FIELDS} fields. Leave some out.")
    if date_order not in (None, *dates.ORDERS):
        raise InputError(f"--date-order cannot be '{date_order}'. Choose from: {', '.join(dates.ORDERS)}.")
    if call_column and not metadata_file:
        raise InputError("--call-column names a column of --metadata. Add that file.")
    facts, paths = Facts(), [_whole(file) for file in files]
    metadata = read_metadata(metadata_file) if metadata_file else None
    matches = match(metadata, paths, _chosen_column(metadata, call_column)) if metadata else None
    date_column = dates.date_column(metadata) if metadata else None
    columns = {name: metadata.column(name) if metadata else None for name in fields}
    for name, column in columns.items():
        if squashed(name) in dates.PERIODS and squashed(column or "") != squashed(name):
            facts.periods[name] = dates.PERIODS[squashed(name)]
        elif column is None and squashed(name) not in in_logs and not _FOLDER.fullmatch(squashed(name)):
            raise _no_such_field(name, metadata, in_logs)
        elif column and column == date_column:
            facts.periods[name] = "day"
    if metadata and matches:
        _note_unmatched(facts, metadata, matches, files)
        if date_column:
            _add_written_days(facts, metadata, matches, date_column, date_order, len(files))
        if version := metadata.column("version"):
            rows = map(matches.rows.get, range(len(files)))
            facts.versions = [row.cells.get(version, "") if row else "" for row in rows]
        if not fields:
            facts.notes.append(
                f"Metadata: add --by FIELD for each group's figures. {suggest('', _choices(metadata))}"
            )
    _add_logged_days(facts, logged)
    _add_days_of_files(facts, files, by_the_clock=not date_column)
    for name, column in columns.items():
        if period := facts.periods.get(name):
            name_of = cache(dates.NAME_OF[period])
            values = [name_of(day) if day else NO_GROUP for day in facts.days]
        elif column and matches:
            rows = map(matches.rows.get, range(len(files)))
            values = _one_spelling([row.cells.get(column, NO_GROUP) if row else NO_GROUP for row in rows])
        elif squashed(name) in in_logs:
            values = [own.get(squashed(name), NO_GROUP) for own in logged]
        else:
            values = _folders(paths, named or files, int(squashed(name).removeprefix("folder") or 0))
        if (count := len(set(values))) > MAX_GROUPS:
            raise InputError(
                f"--by {name} makes {count:,} groups, and the limit is {MAX_GROUPS}. "
                "Choose a field that more calls share."
            )
        facts.values[name] = values
    return facts


def _chosen_column(metadata: Metadata, name: str | None) -> str | None:
    if not name:
        return None
    if column := metadata.column(name):
        return column
    fix = suggest(name.lower(), metadata.columns)
    raise InputError(f"{metadata.path}: has no column '{name}' for --call-column. {fix}")


def _whole(path: Path) -> str:
    """Links are not followed, since it is the names that the user sees which are facts."""
    return as_url(path) or Path(os.path.abspath(path)).as_posix()  # noqa: PTH100


def _choices(metadata: Metadata | None) -> list[str]:
    return list(dict.fromkeys(["folder", "date", "week", "month", *(metadata.columns if metadata else ())]))


def _no_such_field(name: str, metadata: Metadata | None, in_logs: Sequence[str]) -> InputError:
    fix = suggest(name.lower(), list(dict.fromkeys([*_choices(metadata), *in_logs])))
    if metadata:
        return InputError(f"{metadata.path}: has no column '{name}' for --by. {fix}")
    return InputError(f"--by cannot be '{name}' without a --metadata file that has that column. {fix}")


def _some(names: Sequence[str], rest: str = "") -> str:
    return some_of(names, _MAX_NAMED) + (rest if len(names) > _MAX_NAMED else "")


def _note_unmatched(facts: Facts, metadata: Metadata, matches: Matches, files: Sequence[Path]) -> None:
    calls = [shown(file) for number, file in enumerate(files) if number not in matches.rows]
    rows = [
        SpareRow(place=row.place, call=shown_call(row.cells.get(matches.column, "")) or None)
        for row in matches.spare
    ]
    facts.metadata = MetadataUse(
        file=shown(metadata.path),
        call_column=matches.column,
        rows=len(metadata.rows),
        calls_without_row=calls,
        rows_without_call=rows,
    )
    rest = ", which result.json lists"
    if calls:
        facts.notes.append(f"Metadata: {pluralise(len(calls), 'call')} with no row: {_some(calls, rest)}.")
    if rows:
        names = [row["call"] or row["place"] for row in rows]
        facts.notes.append(f"Metadata: {pluralise(len(rows), 'row')} with no call: {_some(names, rest)}.")


def _add_written_days(
    facts: Facts, metadata: Metadata, matches: Matches, column: str, order: str | None, calls: int
) -> None:
    try:
        order = order or dates.date_order(metadata.rows, column)
    except InputError as error:
        if facts.periods:
            raise
        facts.notes.append(f"Metadata: its dates were left out. {error}")
        return
    facts.days, facts.dates_from = [None] * calls, f"the column '{column}'"
    unread = []
    for number, row in matches.rows.items():
        if cell := row.cells.get(column):
            facts.days[number] = dates.read_day(cell, order)
            if not facts.days[number]:
                unread.append(f"'{cell[:40]}' ({row.place})")
    if unread:
        facts.notes.append(
            f"Metadata: {pluralise(len(unread), 'date')} could not be read: {_some(unread)}. "
            "Write dates like 2026-03-31."
        )


def _add_logged_days(facts: Facts, logged: Sequence[Mapping[str, str]]) -> None:
    written = facts.days or [None] * len(logged)
    days = [
        day or (date.fromisoformat(own["date"]) if "date" in own else None)
        for day, own in zip(written, logged, strict=False)
    ]
    if logged and days != written:
        facts.dates_from = f"{facts.dates_from}, or else the logs" if any(written) else "the logs"
        facts.days = days


def _add_days_of_files(facts: Facts, files: Sequence[Path], *, by_the_clock: bool) -> None:
    """A file's own time is often that of its download, so it serves only if dates were asked for."""
    written = facts.days or [None] * len(files)
    days = [
        day or dates.day_in_path(shown(file).replace("\\", "/"))
        for day, file in zip(written, files, strict=True)
    ]
    if days != written:
        facts.dates_from = f"{facts.dates_from}, or else the paths" if any(written) else "the paths"
    if not any(days) and facts.periods and by_the_clock:
        days, facts.dates_from = [_day_changed(file) for file in files], "the files' modification times"
        facts.notes.append(
            "Groups: no date is in the metadata or in the paths, so each call has the day (UTC) on which "
            "its file was last changed. Copying or downloading a file can change that."
        )
    if not any(days):
        if facts.periods:
            raise InputError(
                f"--by {next(iter(facts.periods))} needs dates, and no call has one. Put them in the paths, "
                "like 2026-03-31, or in a column 'date' of a --metadata file."
            )
        days, facts.dates_from = [], None
    facts.days = days


def _day_changed(file: Path) -> date | None:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).date() if file.is_file() else None


def _one_spelling(cells: Sequence[str]) -> list[str]:
    """Values that differ only in case, in width or by a full stop are one group, as most often spelt."""
    counts = Counter(cells)
    spellings = {"true": "true", "false": "false"}  # which spreadsheets save in capitals
    names = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], len(cell.encode()), cell.isupper())):
        same = unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")
        names[cell] = spellings.setdefault(same, cell[:_MAX_VALUE])
    return [names[cell] for cell in cells]


def _folders(paths: Sequence[str], named: Sequence[Path], level: int) -> list[str]:
    """Each call's folder below the one that holds all the named paths, or only that `level` of it."""
    files = set(paths)
    tops = [PurePosixPath(top).parent if top in files else PurePosixPath(top) for top in map(_whole, named)]
    levels = zip(*(top.parts for top in tops), strict=False)
    shared = list(takewhile(lambda names: len(set(names)) == 1, levels))

    @cache
    def name_of(folder: str) -> str:
        own = PurePosixPath(folder)
        below = own.parts[len(shared) :] or (own.name,)
        return "/".join(below[level - 1 : level] if level else below) or NO_GROUP

    return [name_of(path.rpartition("/")[0]) for path in paths]
