"""The faults of all of a result's calls: their counts, and where to hear them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, NotRequired

from talkover.core.figures import Bootstrap, Figure
from talkover.core.grouping import grouped
from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Section
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.suites.faults.kinds import (
    BY_ITS_WORDS,
    FAULTS,
    OF_A_CONVERSATION,
    ONLY_LIVE,
    Fault,
    FaultName,
    Origin,
    faults_in,
)
from talkover.suites.metric import Metric
from talkover.suites.part import ENOUGH, Behaviour, Finding, Place
from talkover.suites.scored import ScoredCall
from talkover.suites.suite import CallMeasure, Outcome, scored_call
from talkover.suites.summary import Totals
from talkover.timeline.call import LIKE_A_BACKGROUND
from talkover.timeline.damage import OF_THE_VOICE

_EXAMPLES = 3
_MAX_NOTE = 200
_NEARLY_ALL, _LEAST_CALLS = 0.85, 5


class Example(Stored):
    call: str
    at_s: float
    notes: NotRequired[list[str]]
    due_to: NotRequired[Origin]
    what: NotRequired[str]  # for a fault that has more to say than its name


class FaultFigures(Stored):
    count: int
    calls: int  # that have one
    call_rate: Figure | None  # None if no call could have shown it
    hidden: NotRequired[int]  # calls in which a background would have hidden it
    provoked: NotRequired[bool]  # self_interruption: false if the calls were live, and none had an echo
    is_usual: NotRequired[bool]  # in an analysis: nearly every call has it
    examples: list[Example]  # from the first few of those calls


Figures = dict[str, FaultFigures]  # by kind


class FaultTotals(Totals):
    """With the counts, and where to hear each kind."""

    def __init__(self) -> None:
        super().__init__(PART.metrics)
        self._counts, self._calls, self._hidden = (Counter[FaultName]() for _ in range(3))
        self._examples: dict[FaultName, list[Example]] = defaultdict(list)
        self._has_echo = False

    def add(self, cluster: Hashable, call: ScoredCall) -> None:
        faults = faults_in(call.moments)
        super().add(cluster, replace(call, moments=faults))
        found = grouped(faults, lambda fault: fault["kind"])
        for name, own in found.items():
            self._counts[name] += len(own)
            self._calls[name] += 1
            examples = [*self._examples[name], _example(call.id, own)]
            self._examples[name] = sorted(examples, key=_telling, reverse=True)[:_EXAMPLES]
        if not call.shows_faults:
            self._hidden.update(name for name in call.faults_sought if name not in found)
        self._has_echo |= call.has_echo

    def figures(self, bootstrap: Bootstrap) -> dict[str, Any]:
        figures = super().figures(bootstrap)
        for name in FAULTS:
            figures[name] = FaultFigures(
                count=self._counts[name],
                calls=self._calls[name],
                call_rate=figures[name]["call_rate"],
                hidden=self._hidden[name],
                examples=self._examples[name],
            )
        figures["self_interruption"]["provoked"] = self._has_echo
        return figures


def is_nearly_all(some: int, calls: int) -> bool:
    return calls >= _LEAST_CALLS and some >= _NEARLY_ALL * calls


def _example(call: str, own: Sequence[Fault]) -> Example:
    moment = max(own, key=lambda m: (_telling(m), m["duration_s"]))
    example = Example(call=call, at_s=moment["at_s"])
    if "notes" in moment:
        example["notes"] = moment["notes"]
    if "due_to" in moment:
        example["due_to"] = moment["due_to"]
    if moment.keys() & {"answer", "speed", "under_db"}:
        example["what"] = FAULTS[moment["kind"]].what(moment)
    return example


def _telling(place: Fault | Example) -> tuple[bool, bool]:
    """The best example is a fault in its own right, and one that the log explains."""
    return place.get("due_to") not in FAULTS, "notes" in place or "due_to" in place


def _has(name: FaultName, call: ScoredCall) -> bool | None:
    if name not in call.faults_sought:
        return None
    return bool(faults_in(call.moments, name)) or (False if call.shows_faults else None)


class FaultsPart(CallMeasure[Figures]):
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

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[Figures]:
        totals = FaultTotals()
        for call, score in outcomes:
            if score:
                scored = scored_call(call, score)
                totals.add(f"{call.suite}-{call.id}", replace(scored, id=full_name(scored)))
        return Summary(totals.figures(Bootstrap(sorted(totals.clusters, key=str))))

    def sections(self, figures: Figures) -> Iterator[Section]:
        if rows := [row for row in self.rows(figures) if row.figure and row.figure["value"]]:
            yield Section("Calls in which it", rows, [])

    def behaviours(self, figures: Figures) -> Iterable[Behaviour]:
        return ()

    def faults(self, figures: Figures) -> Iterator[Finding]:
        most_checked = max((own["call_rate"]["n"] for own in figures.values() if own["call_rate"]), default=0)
        for rank, (name, kind) in enumerate(FAULTS.items()):
            own = figures.get(name)
            if not own or not own["count"] or not own["call_rate"]:
                continue
            times = "" if own["count"] == own["calls"] else f" {own['count']:,} times,"
            checked, example = own["call_rate"]["n"], own["examples"][0]
            calls = f"{own['calls']:,} of {checked:,} calls"
            if checked == 1:
                calls = "the one call" if most_checked == 1 else "the one call that could show it"
            what = f"{example['what']}. " if "what" in example else ""
            text = f"{kind.label}{times} in {calls}. {what}{_where(example)}"
            if own.get("is_usual"):
                text = f"{kind.label} as a rule, in {calls}: it is how this agent works. {_where(example)}"
            cause = kind.likely_cause(example.get("due_to"))
            place = Place(example["call"], example["at_s"])
            yield Finding(text, name, len(FAULTS) - rank, advice=f"Likely cause: {cause}", place=place)

    def too_little_scored(self, figures: Figures, path: Sequence[str], failed: Sequence[FailedCall]) -> bool:
        own = figures[path[0]]
        checked = own["call_rate"]["n"] if own["call_rate"] else 0
        if not (checked and own.get("provoked", True)):
            return True
        return checked < ENOUGH * (checked + own.get("hidden", 0))

    def limit_notes(self, figures: Figures, path: Sequence[str]) -> Iterator[str]:
        name, own = path[0], figures[path[0]]
        if hidden := own.get("hidden"):
            calls = pluralise(hidden, "call")
            is_broken = any(figures[kind]["count"] for kind in LIKE_A_BACKGROUND if kind in figures)
            how = "for their broken sound" if is_broken else "under their background"
            yield f"{name} could not be looked for in {calls}, {how}."
        elif not own["call_rate"]:
            yield f"{name} was not looked for: {_why_not_looked_for(name)}."
        elif not own.get("provoked", True):
            yield f"{name} could not show, since no call had an echo. Add --condition echo."


def _why_not_looked_for(name: str) -> str:
    if name in OF_A_CONVERSATION:
        recording = ", or a recording with its log or --transcribe" * (name in BY_ITS_WORDS)
        return f"only a script with answers shows it{recording}"
    if name == "speaks_code":
        return "it takes the agent's words, from its transcripts, its log or --transcribe"
    if name == "failed_transfer":
        return "only a recording shows it, with its log or --transcribe"
    if name == "voice_changed":
        return "it takes the agent's own track, with no other damage"
    if name in OF_THE_VOICE:
        return "it takes the agent's own track, at the right speed, with no holes and no loud background"
    if name in ONLY_LIVE:
        return "only a live call with an agent shows who hung up" + ", or a log" * (name == "early_hang_up")
    return "it takes the agent's sound on a track of its own, which a mono mix and a detector do not have"


def full_name(call: ScoredCall) -> str:
    """Unique within its result."""
    return call.id if call.suite == "recorded" else f"{call.suite}-{call.id}"


def short_name(call: str) -> PurePath:
    """With its folder, since platforms may give each file the same name."""
    return PurePath(*PurePath(call).parts[-2:])


def _where(example: Example) -> str:
    place = f"Listen to {short_name(example['call'])} at {example['at_s']:.1f} s"
    notes = "; ".join(note[:_MAX_NOTE].rstrip(".") for note in example.get("notes", []))
    return f"{place}, where the log has: {notes}." if notes else f"{place}."


PART = FaultsPart()
