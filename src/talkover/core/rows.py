"""A figure as a row of a report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from talkover.core.figures import Figure

Unit = Literal["rate", "points", "ms", "s", "number", "count"]
NONE = "n/a"
NO_INTERVAL = "too few calls"


def show(value: float, unit: Unit) -> str:
    if unit == "rate":
        percent = round(100 * value)
        # 100% and 0% must mean all and none.
        return f"{percent}%" if percent not in (0, 100) or value in (0, 1) else f"{100 * value:.2f}%"
    if unit == "points":
        return f"{round(100 * value):+d} pts"
    if unit == "count":
        return f"{value:.0f}"
    return {"ms": f"{value:.0f} ms", "s": f"{value:.2f} s", "number": f"{value:.2f}"}[unit]


def time_taken(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if abs(seconds) < 0.9995 else f"{seconds:.2f} s"


def plain(name: str) -> str:
    """A key as words: `dead_air` becomes "Dead air"."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


@dataclass(frozen=True)
class Row:
    label: str
    figure: Figure | None
    unit: Unit = "rate"
    detail: bool = False  # set in under the row before it

    @property
    def value(self) -> str:
        return show(self.figure["value"], self.unit) if self.figure else NONE

    @property
    def bounds(self) -> tuple[float, float] | None:
        return bounds(self.figure) if self.figure else None

    @property
    def starred(self) -> bool:
        """Its interval is likely too narrow, and there is no wider one to show."""
        return bool(
            self.figure and self.bounds and "caution" in self.figure and "wilson95" not in self.figure
        )

    @property
    def interval(self) -> str:
        if not self.bounds:
            return NO_INTERVAL if self.figure else ""
        low, high = (show(end, self.unit) for end in self.bounds)
        return f"{low} to {high}*" if self.starred else f"{low} to {high}"

    @property
    def count(self) -> str:
        """The count behind the interval."""
        return str(self.figure.get("effective_n", self.figure["n"])) if self.figure else "0"


def bounds(figure: Figure) -> tuple[float, float] | None:
    """Where the bootstrap cannot be trusted, its interval is widened to take in Wilson's."""
    ends = [*(figure["ci95"] or []), *figure.get("wilson95", [])]
    return (min(ends), max(ends)) if ends else None


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]
    remarks: list[str]


def star_note(rows: Iterable[Row]) -> str:
    """Empty if no row is starred."""
    if any(row.starred for row in rows):
        return (
            "* Probably too narrow: it comes from fewer than ten different calls, or they all gave one value."
        )
    return ""


@dataclass(frozen=True)
class Table:
    """For figures that need more than one column. A page shows a `Row` with its interval and count."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Row]]
    text_columns: int = 1  # the first few, which are set to the left
    caption: str = ""
    ends_in_text: bool = False  # so does the last


class Notice(NamedTuple):
    """A list under a title, such as what a reader must know before trusting the figures."""

    title: str
    lines: Sequence[str]
    tone: Literal["", "serious", "good"] = ""


# What a report is made of. report/ lays each out as text, as Markdown and as HTML.
Block = str | Section | Table | Notice
