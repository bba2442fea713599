"""The faults of all of a result's calls: their counts, and where to hear them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import NotRequired

from talkover.core.figures import Bootstrap, Figure, Sample
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Section
from talkover.core.typed import Stored
from talkover.suites.faults.kinds import FAULTS, Fault, Name, Origin, faults_in
from talkover.suites.metric import Metric
from talkover.suites.moment import Moment
from talkover.suites.part import Behaviour, Finding, Part
from talkover.suites.suite import CallScore

_EXAMPLES = 3
_MAX_NOTE = 200
IN_A_MIX: tuple[Name, ...] = ("dead_air",)  # all that a mono recording shows
_ONLY_LIVE: tuple[Name, ...] = ("early_hang_up", "cut_goodbye")


class Example(Stored):
    call: str
    at_s: float
    notes: NotRequired[list[str]]
    due_to: NotRequired[Origin]


class FaultFigures(Stored):
    count: int
    calls: int  # that have one
    call_rate: Figure | None  # None if no call could have shown it
    examples: list[Example]  # from the first few of those calls


Figures = dict[str, FaultFigures]  # by kind


class FaultCounter:
    """Takes one call at a time, and keeps only its numbers."""

    def __init__(self, *, sees_hang_ups: bool, only: Sequence[Name] = ()) -> None:
        self._kinds = only or [name for name in FAULTS if sees_hang_ups or name not in _ONLY_LIVE]
        self._clusters: list[Hashable] = []  # of each call
        self._faulty: dict[Name, set[int]] = defaultdict(set)  # places in that list
        self._counts: Counter[Name] = Counter()
        self._examples: dict[Name, list[Example]] = defaultdict(list)

    def add(self, call: str, cluster: Hashable, moments: Iterable[Moment]) -> None:
        own = faults_in(moments)
        self._counts.update(moment["kind"] for moment in own)
        for name in {moment["kind"] for moment in own}:
            self._faulty[name].add(len(self._clusters))
            examples = [*self._examples[name], _example(call, faults_in(own, name))]
            self._examples[name] = sorted(examples, key=_telling, reverse=True)[:_EXAMPLES]
        self._clusters.append(cluster)

    def summary(self, bootstrap: Bootstrap | None = None) -> Summary[Figures]:
        bootstrap = bootstrap or Bootstrap(sorted(set(self._clusters), key=str))
        figures: Figures = {}
        for name in FAULTS:
            faulty = self._faulty[name]
            samples: list[Sample] = [(cluster, i in faulty) for i, cluster in enumerate(self._clusters)]
            figures[name] = {
                "count": self._counts[name],
                "calls": len(faulty),
                "call_rate": bootstrap.rate(samples) if name in self._kinds else None,
                "examples": self._examples[name],
            }
        return Summary(figures)


def _example(call: str, own: Sequence[Fault]) -> Example:
    moment = max(own, key=lambda m: (_telling(m), m["duration_s"]))
    example = Example(call=call, at_s=moment["at_s"])
    if "notes" in moment:
        example["notes"] = moment["notes"]
    if "due_to" in moment:
        example["due_to"] = moment["due_to"]
    return example


def _telling(place: Fault | Example) -> tuple[bool, bool]:
    """The best example is a fault in its own right, and one that the log explains."""
    return "due_to" not in place, "notes" in place


def _has(name: Name, score: CallScore) -> bool | None:
    if "agent_speaks" in score and name not in IN_A_MIX:
        return None
    return bool(faults_in(score["moments"], name)) if score.get("faults_checked") else None


class FaultsPart(Part[Figures]):
    name = "faults"
    figures_type = Figures
    metrics = tuple(
        Metric(f"{name}.call_rate", kind.label, of_call=partial(_has, name), better="lower", gated=True)
        for name, kind in FAULTS.items()
    )
    kinds = tuple(kind.moment_kind(rank) for rank, kind in enumerate(FAULTS.values()))

    def covers(self, suite: str) -> bool:
        return True

    def sections(self, figures: Figures) -> Iterator[Section]:
        if rows := [row for row in self.rows(figures) if row.figure and row.figure["value"]]:
            yield Section("Calls in which it", rows, [])

    def behaviours(self, figures: Figures) -> Iterable[Behaviour]:
        return ()

    def faults(self, figures: Figures) -> Iterator[Finding]:
        for rank, (name, kind) in enumerate(FAULTS.items()):
            own = figures.get(name)
            if not own or not own["count"] or not own["call_rate"]:
                continue
            times = "" if own["count"] == own["calls"] else f" {own['count']:,} times,"
            checked, example = own["call_rate"]["n"], own["examples"][0]
            calls = "the one call" if checked == 1 else f"{own['calls']:,} of {checked:,} calls"
            text = f"{kind.label}{times} in {calls}. {_where(example)}"
            cause = kind.likely_cause(example.get("due_to"))
            yield Finding(text, name, len(FAULTS) - rank, advice=f"Likely cause: {cause}")

    def too_little_scored(self, figures: Figures, path: Sequence[str], failed: Sequence[FailedCall]) -> bool:
        return not any(own["call_rate"] for own in figures.values())

    def limit_notes(self, figures: Figures, path: Sequence[str]) -> Iterator[str]:
        for name in _ONLY_LIVE:
            if path[0] == name and not figures[name]["call_rate"] and figures["choppy"]["call_rate"]:
                yield f"A recording does not show who hung up, so {name} is always 0 in an analysis."


def _where(example: Example) -> str:
    name = PurePath(*PurePath(example["call"]).parts[-2:])  # platforms may give each file the same name
    place = f"Listen to {name} at {example['at_s']:.1f} s"
    notes = "; ".join(note[:_MAX_NOTE].rstrip(".") for note in example.get("notes", []))
    return f"{place}, where the log has: {notes}." if notes else f"{place}."


PART = FaultsPart()
