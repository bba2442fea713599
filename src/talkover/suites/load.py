"""How many calls at once an agent holds. decisions/load.py works the figures out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from talkover.core.figures import Figure
from talkover.core.rows import Row, Section, Table
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.suites.part import Curve, Finding, Part

_MOST_REASONS = 2  # one slowdown moves several figures
Verdict = Literal["held", "worse", "this machine"]


class Level(Stored):
    at_once: int
    calls: int
    failed: int
    wait_p50_ms: Figure | None
    wait_p90_ms: Figure | None
    stop_rate: Figure | None
    stop_p50_ms: Figure | None
    fault_rate: Figure | None  # of the calls that finished
    late_p99_ms: float | None  # of our own frames, in the typical call
    verdict: Verdict
    reasons: list[str]  # for any verdict but "held"


class LoadFigures(Stored):
    capacity: int | None  # None if the first level has nothing to hold the others against
    limited_by: Literal["agent", "this machine"] | None
    levels: list[Level]


def conclusion(figures: LoadFigures) -> str:
    if not (capacity := figures["capacity"]):
        return "Its capacity is not known, since the first level gave nothing to hold the others against."
    held, last = f"{pluralise(capacity, 'call')} at once", figures["levels"][-1]
    if figures["limited_by"] == "agent":
        return f"It holds {held}, and is worse at {last['at_once']}."
    if figures["limited_by"]:
        return (
            f"It holds at least {held}. At {last['at_once']} this machine fell behind, so that level says "
            "nothing of the agent. Call from a larger machine, or with --cluster."
        )
    return f"It holds at least {held}: no level was worse than the first."


class LoadPart(Part[LoadFigures]):
    name = "load"
    figures_type = LoadFigures

    def sections(self, figures: LoadFigures) -> Iterable[Section]:
        return ()

    def tables(self, figures: LoadFigures) -> Iterator[Table]:
        columns = ("At once", "Wait", "Slow wait", "Stops", "Stops in", "With a fault", "Failed", "")
        rows: list[list[str | Row]] = [
            [
                str(level["at_once"]),
                Row("", level["wait_p50_ms"], "ms"),
                Row("", level["wait_p90_ms"], "ms"),
                Row("", level["stop_rate"]),
                Row("", level["stop_p50_ms"], "ms"),
                Row("", level["fault_rate"]),
                f"{level['failed']} of {level['calls']}",
                level["verdict"],
            ]
            for level in figures["levels"]
        ]
        reasons = [reason for level in figures["levels"] for reason in level["reasons"][:_MOST_REASONS]]
        yield Table(
            "Load", columns, rows, caption=" ".join([conclusion(figures), *reasons]), ends_in_text=True
        )

    def charts(self, figures: LoadFigures) -> Iterator[Curve]:
        points = [(level["at_once"], wait) for level in figures["levels"] if (wait := level["wait_p50_ms"])]
        if points:
            yield Curve(
                "The wait, by calls at once", ("Calls at once", "count"), ("Median wait", "ms"), points
            )

    def findings(self, figures: LoadFigures) -> Iterator[Finding]:
        if figures["limited_by"] == "agent":
            advice = "Give it more cores or instances, or raise its limit of calls at its providers."
            yield Finding(conclusion(figures), None, 2.0, advice=advice)

    def limit_notes(self, figures: LoadFigures, path: Sequence[str]) -> Iterator[str]:
        yield conclusion(figures)


PART = LoadPart()
