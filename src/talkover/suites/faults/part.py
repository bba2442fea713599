"""The faults of all of a result's calls: their counts, and where to hear them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, NotRequired

from talkover.core.figures import Bootstrap, Figure, Sample
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Section
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.suites.faults.kinds import FAULTS, OF_A_CONVERSATION, Fault, Name, Origin, faults_in
from talkover.suites.metric import Metric
from talkover.suites.part import ENOUGH, Behaviour, Finding, Part
from talkover.suites.suite import CallScore

_EXAMPLES = 3
_MAX_NOTE = 200
IN_A_MIX: tuple[Name, ...] = ("dead_air",)  # all that a mono recording shows
_ONLY_LIVE: tuple[Name, ...] = ("early_hang_up", "cut_goodbye")  # a recording does not show who hung up
_IN_A_LIVE_CALL = [name for name in FAULTS if name not in OF_A_CONVERSATION]
_IN_A_RECORDING = [name for name in _IN_A_LIVE_CALL if name not in _ONLY_LIVE]


class Example(Stored):
    call: str
    at_s: float
    notes: NotRequired[list[str]]
    due_to: NotRequired[Origin]
    what: NotRequired[str]  # for a fault that is about one of the script's answers


class FaultFigures(Stored):
    count: int
    calls: int  # that have one
    call_rate: Figure | None  # None if no call could have shown it
    hidden: NotRequired[int]  # calls in which a background would have hidden it
    provoked: NotRequired[bool]  # self_interruption: false if the calls were live, and none had an echo
    examples: list[Example]  # from the first few of those calls


Figures = dict[str, FaultFigures]  # by kind


class FaultCounter:
    """Takes one call at a time, and keeps only its numbers."""

    def __init__(self) -> None:
        self._calls: list[tuple[Hashable, Sequence[Name]]] = []  # its cluster, and the kinds that it shows
        self._faulty: dict[Name, set[int]] = defaultdict(set)  # places in that list
        self._hidden: Counter[Name] = Counter()
        self._counts: Counter[Name] = Counter()
        self._has_echo = False
        self._examples: dict[Name, list[Example]] = defaultdict(list)

    def add(self, call: str, cluster: Hashable, score: Mapping[str, Any]) -> None:
        own = faults_in(score["moments"])
        self._counts.update(moment["kind"] for moment in own)
        found, looked_for = {moment["kind"] for moment in own}, _looked_for(score)
        for name in found:
            self._faulty[name].add(len(self._calls))
            examples = [*self._examples[name], _example(call, faults_in(own, name))]
            self._examples[name] = sorted(examples, key=_telling, reverse=True)[:_EXAMPLES]
        if not score.get("faults_checked"):
            self._hidden.update(name for name in looked_for if name not in found)
            looked_for = list(found)
        self._has_echo |= score.get("has_echo", True)  # a recording has whatever echo real calls have
        self._calls.append((cluster, looked_for))

    def summary(self, bootstrap: Bootstrap | None = None) -> Summary[Figures]:
        clusters = {cluster for cluster, shown in self._calls if shown}
        bootstrap = bootstrap or Bootstrap(sorted(clusters, key=str))
        figures: Figures = {}
        for name in FAULTS:
            faulty = self._faulty[name]
            samples: list[Sample] = [
                (cluster, place in faulty)
                for place, (cluster, shown) in enumerate(self._calls)
                if name in shown
            ]
            figures[name] = {
                "count": self._counts[name],
                "calls": len(faulty),
                "call_rate": bootstrap.rate(samples),
                "hidden": self._hidden[name],
                "examples": self._examples[name],
            }
        figures["self_interruption"]["provoked"] = self._has_echo
        return Summary(figures)


def _looked_for(score: Mapping[str, Any]) -> Sequence[Name]:
    """The kinds that such a call can show."""
    if "faults_checked" not in score:  # a detector's
        return ()
    if "agent_speaks" in score:
        return IN_A_MIX
    if "path" in score:
        return _IN_A_RECORDING
    return (*_IN_A_LIVE_CALL, *score.get("more_faults_checked", ()))


def _example(call: str, own: Sequence[Fault]) -> Example:
    moment = max(own, key=lambda m: (_telling(m), m["duration_s"]))
    example = Example(call=call, at_s=moment["at_s"])
    if "notes" in moment:
        example["notes"] = moment["notes"]
    if "due_to" in moment:
        example["due_to"] = moment["due_to"]
    if "answer" in moment:
        example["what"] = FAULTS[moment["kind"]].what(moment)
    return example


def _telling(place: Fault | Example) -> tuple[bool, bool]:
    """The best example is a fault in its own right, and one that the log explains."""
    return place.get("due_to") not in FAULTS, "notes" in place or "due_to" in place


def _has(name: Name, score: CallScore) -> bool | None:
    if name not in _looked_for(score):
        return None
    return bool(faults_in(score["moments"], name)) or (False if score["faults_checked"] else None)


class FaultsPart(Part[Figures]):
    name = "faults"
    figures_type = Figures
    metrics = tuple(
        Metric(
            f"{name}.call_rate",
            kind.label,
            of_call=partial(_has, name),
            better="lower",
            gated=True,
            fatal=kind.fatal,
        )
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
            what = f"{example['what']}. " if "what" in example else ""
            text = f"{kind.label}{times} in {calls}. {what}{_where(example)}"
            cause = kind.likely_cause(example.get("due_to"))
            yield Finding(text, name, len(FAULTS) - rank, advice=f"Likely cause: {cause}")

    def too_little_scored(self, figures: Figures, path: Sequence[str], failed: Sequence[FailedCall]) -> bool:
        own = figures[path[0]]
        checked = own["call_rate"]["n"] if own["call_rate"] else 0
        if not (checked and own.get("provoked", True)):
            return True
        return checked < ENOUGH * (checked + own.get("hidden", 0))

    def limit_notes(self, figures: Figures, path: Sequence[str]) -> Iterator[str]:
        name, own = path[0], figures[path[0]]
        if hidden := own.get("hidden"):
            yield f"{name} could not be looked for in {pluralise(hidden, 'call')}, under their background."
        elif not own["call_rate"]:
            yield f"{name} was not looked for: {_why_not_looked_for(name)}."
        elif not own.get("provoked", True):
            yield f"{name} could not show, since no call had an echo. Add --condition echo."


def _why_not_looked_for(name: str) -> str:
    if name in OF_A_CONVERSATION:
        return "only a script with answers shows it"
    if name in _ONLY_LIVE:
        return "only a live call with an agent shows who hung up"
    return "it takes the agent's sound on a track of its own, which a mono mix and a detector do not have"


def _where(example: Example) -> str:
    name = PurePath(*PurePath(example["call"]).parts[-2:])  # platforms may give each file the same name
    place = f"Listen to {name} at {example['at_s']:.1f} s"
    notes = "; ".join(note[:_MAX_NOTE].rstrip(".") for note in example.get("notes", []))
    return f"{place}, where the log has: {notes}." if notes else f"{place}."


PART = FaultsPart()
