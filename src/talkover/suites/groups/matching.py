"""Which row of the metadata is about which call."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from talkover.audio.stream import SUFFIXES
from talkover.core.errors import InputError
from talkover.suites.groups.metadata import Metadata, MetadataRow, squashed

_MIN_ID = 6  # letters of an id that is only a part of a name. A shorter one could be there by chance
_MAX_CELL = 2000
_MAX_SHOWN = 200  # letters of a cell in a message
_FOR_CALLS = re.compile(  # the name of a column that says that it names the calls
    r"(^|\.)((call|conversation|session|recording)\.?(s|uu)?id"
    r"|(call|audio|recording)?(file|filename|filepath|path|url)|recording|audio|\(key\))$"
)
_MIN_DISTINCT = 0.75  # of the cells of a column of ids. Some rows may be there twice

Parts = tuple[str, ...]  # of a path, from the file's name upwards


@dataclass(frozen=True)
class Matches:
    column: str  # that names the calls
    rows: dict[int, MetadataRow]  # by the call's number
    spare: list[MetadataRow]  # that are about no call


def match(metadata: Metadata, paths: Sequence[str], chosen: str | None) -> Matches:
    """`paths` are absolute, and `chosen` is the column that the user says names them.

    Raises InputError if no row is about any, or if it is unclear which is.
    """
    calls = [_parts(path) for path in paths]
    columns = [chosen] if chosen else metadata.columns
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    for number, parts in enumerate(calls):
        by_name[_loose(parts[0])].append(number)
    if not (counts := _calls_named(metadata, columns, by_name)):
        by_name = _by_id(metadata, calls)
        counts = _calls_named(metadata, columns, by_name)
    if not counts:
        example = paths[0].rpartition("/")[2]
        cause = f"the column '{chosen}' names none" if chosen else "no column names any"
        raise InputError(
            f"{metadata.path}: {cause} of the calls. Add one that holds each call's file name, "
            f"such as {example}."
        )
    column = chosen or _naming_column(metadata, counts, by_name)
    rows: defaultdict[str, list[MetadataRow]] = defaultdict(list)
    for row in metadata.rows:
        if column in row.cells:
            rows[_name_in(row.cells[column])].append(row)
    fits = [
        fit
        for name in rows.keys() & by_name.keys()
        for fit in _fits(rows[name], column, {number: calls[number] for number in by_name[name]}, paths)
    ]
    # Files that were downloaded lie in other folders than their rows say. If any agree, these were not.
    has_folders = any(fit.folders for fit in fits)
    found = _best_rows([fit for fit in fits if not (has_folders and fit.other_folder)], column)
    used = {row.cells[column] for row in found.values()}
    return Matches(column, found, [row for row in metadata.rows if row.cells.get(column) not in used])


def _parts(name: str) -> Parts:
    if re.match("https?://[^][/]*/", name):
        name = unquote(urlsplit(name).path)
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name[:_MAX_CELL]))
    return tuple(part for part in reversed(parts) if part not in ("", ".", "..")) or ("",)


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name


def _loose(name: str) -> str:
    """A spreadsheet saves the id 007 as 7, and pandas as 7.0."""
    stem = _stem(name).casefold()
    return number[1] if (number := re.fullmatch(r"0*(\d{1,20})(\.0)?", stem)) else stem


def _name_in(cell: str) -> str:
    return _loose(_parts(cell)[0])


def _cells(metadata: Metadata, column: str) -> list[str]:
    return [row.cells[column] for row in metadata.rows if column in row.cells]


def _calls_named(metadata: Metadata, columns: Sequence[str], names: Container[str]) -> dict[str, int]:
    """How many of the names each column holds, if it holds any."""
    counts = {
        column: sum(name in names for name in set(map(_name_in, set(_cells(metadata, column)))))
        for column in columns
    }
    return {column: count for column, count in counts.items() if count}


def _naming_column(metadata: Metadata, counts: Mapping[str, int], names: Container[str]) -> str:
    """Any column of numbers names some calls by chance, so what a column says of itself comes first."""
    signs = {column: _signs_of_naming(metadata, column) for column in counts}
    best = max(counts, key=lambda column: (signs[column], counts[column]))
    agreeing = [best]
    for other in (column for column in metadata.columns if column != best):
        if other in counts:
            is_rival = signs[other] == signs[best] and _could_be_ids(_cells(metadata, other))
        else:  # it names no call, but that is no reason to trust row numbers
            is_rival = not signs[best] and _is_for_calls(other) and _are_row_numbers(_cells(metadata, best))
        if not is_rival and not signs.get(other):
            continue
        if not (row := _disagreement(metadata, best, other, names)):
            agreeing.append(other)
        elif is_rival:
            raise InputError(
                f"{row.place}: could be about the call '{shown_call(row.cells[best])}' or "
                f"'{shown_call(row.cells[other])}'. Add --call-column '{best}' or --call-column '{other}'."
            )
    return max(agreeing, key=lambda column: counts.get(column, 0))


def _is_for_calls(column: str) -> bool:
    return bool(_FOR_CALLS.search(squashed(column)))


def _signs_of_naming(metadata: Metadata, column: str) -> int:
    """One for its name, and one for holding names of audio files."""
    has_files = any(_parts(cell)[0].lower().endswith(SUFFIXES) for cell in _cells(metadata, column))
    return _is_for_calls(column) + has_files


def _could_be_ids(cells: Sequence[str]) -> bool:
    return len(set(cells)) >= _MIN_DISTINCT * len(cells)


def _are_row_numbers(cells: Sequence[str]) -> bool:
    numbers = [str(number) for number in range(len(cells) + 1)]
    return sorted(map(_loose, cells)) in (sorted(numbers[:-1]), sorted(numbers[1:]))


def _disagreement(metadata: Metadata, one: str, other: str, names: Container[str]) -> MetadataRow | None:
    """The first row in which one of the columns names a call, and the other something else."""
    for row in metadata.rows:
        named = {_name_in(row.cells[column]) for column in (one, other) if column in row.cells}
        if len(named) > 1 and any(name in names for name in named):
            return row
    return None


def shown_call(cell: str) -> str:
    """A recording's address may hold a password, or a signature that gives access to it."""
    return re.sub(r"^(https?://)(?:[^/]*@)?([^?]*).*", r"\1\2", cell)[:_MAX_SHOWN]


def _by_id(metadata: Metadata, calls: Sequence[Parts]) -> defaultdict[str, list[int]]:
    """For ids that are a part of the file's name, or its folder's name. Each must fit one call alone."""
    cells = {_loose(cell) for row in metadata.rows for cell in row.cells.values() if len(cell) < 200}
    found = [set(map(_loose, ids_in(parts))) & cells for parts in calls]
    counts = Counter(name for names in found for name in names)
    return defaultdict(
        list, {name: [n] for n, names in enumerate(found) for name in names if counts[name] == 1}
    )


def ids_in(call: Parts) -> Iterator[str]:
    stem = _stem(call[0])
    words = list(re.finditer(r"[^\W_]+", stem))
    for number, first in enumerate(words):
        ids = (stem[first.start() : last.end()] for last in words[number:])
        yield from (own for own in ids if len(own) >= _MIN_ID)
    yield from call[1:2]


@dataclass(frozen=True)
class _Fit:
    row: MetadataRow
    call: int
    folders: int  # in which the row and the call agree, from the file upwards
    other_folder: bool  # the row names one, and the call is not in it
    spelling: int  # 2 for the very same name, and 1 for the same without its suffix

    @property
    def closeness(self) -> tuple[int, int]:
        return self.folders, self.spelling


def _fits(
    rows: Sequence[MetadataRow], column: str, calls: dict[int, Parts], paths: Sequence[str]
) -> Iterator[_Fit]:
    """The closest call for each row, among rows and calls that all have one name."""
    by_folders: defaultdict[Parts, list[int]] = defaultdict(list)
    for number, parts in calls.items():
        for depth in range(len(parts)):
            by_folders[tuple(map(str.casefold, parts[1 : depth + 1]))].append(number)
    for row in rows:
        name, *above = _parts(row.cells[column])
        folders = tuple(map(str.casefold, above))
        depth = max(depth for depth in range(len(folders) + 1) if folders[:depth] in by_folders)
        if depth < len(folders) and len(by_folders[folders[:depth]]) > 2:
            continue
        spellings = {
            n: (calls[n][0] == name) + (_stem(calls[n][0]) == _stem(name))
            for n in by_folders[folders[:depth]]
        }
        most = max(spellings.values())
        first, *others = (number for number, spelling in spellings.items() if spelling == most)
        if not others:
            yield _Fit(row, first, depth, bool(folders) and not depth, most)
        elif depth == len(folders):
            raise InputError(
                f"{row.place}: '{row.cells[column]}' could be {paths[first]} or {paths[others[0]]}. "
                "Write enough of each call's path to tell them apart."
            )


def _best_rows(fits: Iterable[_Fit], column: str) -> dict[int, MetadataRow]:
    best: dict[int, _Fit] = {}
    for fit in sorted(fits, key=lambda fit: (fit.closeness, -fit.call), reverse=True):
        first = best.setdefault(fit.call, fit)
        if first.closeness == fit.closeness and first.row.cells != fit.row.cells:
            raise InputError(
                f"{fit.row.place}: '{fit.row.cells[column]}' has a row already, with other facts "
                f"({first.row.place}). Keep one row a call."
            )
    return {number: best[number].row for number in sorted(best)}
