"""A figure as a row of a report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from talkover.core.figures import Figure

Unit = Literal["rate", "points", "ms", "s", "number"]
NONE = "n/a"


def show(value: float, unit: Unit) -> str:
    if unit == "rate":
        percent = round(100 * value)
        # 100% and 0% must mean all and none.
        return f"{percent}%" if percent not in (0, 100) or value in (0, 1) else f"{100 * value:.2f}%"
    if unit == "points":
        return f"{round(100 * value):+d} pts"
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
    def starred(self) -> bool:
        return "caution" in (self.figure or {})

    @property
    def interval(self) -> str:
        """Where the bootstrap cannot be trusted, it is starred, and widened to take in Wilson's."""
        if not self.figure:
            return ""
        bounds = [*(self.figure["ci95"] or []), *self.figure.get("wilson95", [])]
        text = f"{show(min(bounds), self.unit)} to {show(max(bounds), self.unit)}" if bounds else "none"
        return text + ("*" if self.starred else "")

    @property
    def count(self) -> str:
        return str(self.figure["n"]) if self.figure else "0"


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]
    remarks: list[str]


CAUTION = (
    "* The interval rests on few independent calls, or on outcomes that are all alike. "
    "For a share of moments it is widened to Wilson's bounds. Any other is likely too narrow."
)


def is_starred(sections: Iterable[Section]) -> bool:
    """Whether any row needs the `CAUTION`."""
    return any(row.starred for section in sections for row in section.rows)


def with_caution(key: str, rows: Iterable[Row]) -> str:
    """A table's key, with the `CAUTION` if one of its rows is starred."""
    return f"{key}\n{CAUTION}" if any(row.starred for row in rows) else key
