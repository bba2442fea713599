"""The suite: its calls, and what they found in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from talkover.core.grouping import grouped
from talkover.core.result import Summary
from talkover.core.rows import Section, Table
from talkover.core.text import pluralise
from talkover.suites.conversation import score as conversation
from talkover.suites.conversation.kinds import DEED, ENDING, EXPECTATION
from talkover.suites.conversation.outcomes import ending_of
from talkover.suites.conversation.suite import SUITE as CONVERSATIONS
from talkover.suites.conversation.suite import unchecked_deeds
from talkover.suites.moment import Moment
from talkover.suites.part import Finding, Place
from talkover.suites.races import play, score
from talkover.suites.races.figures import (
    GridCell,
    RaceFigures,
    Searched,
    Status,
    figures_of,
    found_with_scripts,
    searches,
    sentence,
)
from talkover.suites.races.phases import PhaseName
from talkover.suites.races.search import REPEATS, Search
from talkover.suites.races.trials import Trial
from talkover.suites.suite import Outcome, Suite

_COLUMNS = dict(
    zip(
        get_args(PhaseName),
        (
            "Just after",
            "Thinking",
            "Holding line",
            "Tool",
            "Its result",
            "Reply's start",
            "Middle",
            "Last word",
            "Goodbye",
        ),
        strict=True,
    )
)
_STIMULI = {
    "backchannel": "backchannel",
    "noise": "noise",
    "what": "“what was that?”",
    "correction": "correction",
}
_OFTEN_CALLS, _OFTEN_SHARE = 4, 0.2  # twice what an agent that fails a tenth of its calls gives
_GO_ON = "Run it again on this folder with more --minutes."


class Races(Suite[RaceFigures, score.RaceScore]):
    name = play.NAME
    plays = "scripts that have answers"
    method = conversation.METHOD
    figures_type = RaceFigures
    score_type = score.RaceScore
    planned_type = score.Planned
    has_rules = True
    has_breakdowns = False
    plays_a_caller = False
    # A failed call is no finding until it has been narrowed down and repeated.
    kinds = (
        *(replace(kind, finding=None) for kind in (ENDING, DEED, EXPECTATION)),
        score.LANDING,
        score.LAPSE,
    )
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    measure = staticmethod(score.measure)

    def excuses(self, fault: Moment, moments: Sequence[Moment]) -> bool:
        return CONVERSATIONS.excuses(fault, moments)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[RaceFigures]:
        searched = searches(outcomes)
        figures = figures_of(searched)
        incomplete = [cause for one in searched for cause in _why_no_search(one)]
        clean = [one.search.first.score for one in searched if one.search.first]
        unchecked = [*(what for one in searched for what in _unsettled(one)), *unchecked_deeds(clean)]
        notes = [note for one in searched for note in _notes(one)]
        if untried := figures["places"] - figures["tried"]:
            notes.append(f"{untried} of {figures['places']} places were not tried. The report shows which.")
        return Summary(figures, notes, incomplete, unchecked=unchecked)

    def export(self, outcomes: Sequence[Outcome]) -> Mapping[str, object]:
        return {found["script"]: text for found, text in found_with_scripts(searches(outcomes))}

    def why_incomparable(self, base: Sequence[Outcome], new: Sequence[Outcome]) -> str | None:
        return "each search makes calls of its own. Compare runs of the scripts that replay its races"

    def sections(self, figures: RaceFigures) -> Iterator[Section]:
        yield Section(self.title, [], [*self.basis(figures), *self._details(figures)])

    def basis(self, figures: RaceFigures) -> Iterator[str]:
        found = pluralise(figures["count"], "race") if figures["count"] else "no race"
        yield (
            f"Found {found} at the {figures['tried']} of {figures['places']} places that were tried, in "
            f"{pluralise(figures['calls'], 'call')} and {figures['minutes']:g} minutes."
        )

    def _details(self, figures: RaceFigures) -> Iterator[str]:
        for found in figures["found"]:
            tools = f" Its tools: {'; '.join(found['tools'])}." if found["tools"] else ""
            yield f"{found['script']} replays the call {found['calls'][0]}.{tools}"

    def breaches(self, figures: RaceFigures) -> Iterator[str]:
        return (found["text"] for found in figures["found"])

    def faults(self, figures: RaceFigures) -> Iterator[Finding]:
        for found in figures["found"]:
            advice = f"Replay it with --scripts {found['script']}, from the run's folder."
            place = Place(found["calls"][0], 0.0)  # its first stimulus
            yield Finding(found["text"], score.LANDING.name, math.inf, advice=advice, place=place)

    def tables(self, figures: RaceFigures) -> Iterator[Table]:
        for script, cells in grouped(figures["grid"], lambda cell: cell["script"]).items():
            phases = [phase for phase in _COLUMNS if any(cell["phase"] == phase for cell in cells)]
            rows = [
                [step, *(_in_words([cell for cell in own if cell["phase"] == phase]) for phase in phases)]
                for step, own in grouped(cells, lambda cell: cell["step"]).items()
            ]
            columns = ["After the answer", *(_COLUMNS[phase] for phase in phases)]
            caption = "Each place gets a backchannel, a noise, “Sorry, what was that?” and any correction."
            yield Table(f"Where {script} was interrupted", columns, rows, len(columns), caption)


def _in_words(cells: Sequence[GridCell]) -> str:
    by_status = grouped(cells, lambda cell: cell["status"])

    def named(status: Status) -> str:
        return ", ".join(dict.fromkeys(_STIMULI[cell["stimulus"]] for cell in by_status[status]))

    labels: dict[Status, str] = {"race": "RACE", "alike": "Fails alike", "unsettled": "Unsettled"}
    parts = [f"{label}: {named(status)}" for status, label in labels.items() if status in by_status]
    if held := len(by_status.get("held", [])):
        parts.append("Held" if held == len(cells) else f"{held} held")
    if untried := [cell for cell in cells if cell["status"] in ("missed", "not_tried")]:
        which = ", ".join(dict.fromkeys(_STIMULI[cell["stimulus"]] for cell in untried))
        parts.append("Not tried" if len(untried) == len(cells) else f"Not tried: {which}")
    return ". ".join(parts)


def _why_no_search(searched: Searched) -> Iterator[str]:
    first, search = searched
    if not search.trials:
        yield f"no call of {first.script} finished."
    elif not search.first:
        what = search.clean[-1].symptoms[0].text.replace("makes it", "has it")
        yield (
            f"{first.script} fails with no interruption, in {pluralise(len(search.clean), 'call')}: the last "
            f"{what}. Make --suite conversation pass first."
        )
    elif not (search.held or search.races or search.unsettled):
        yield f"no stimulus of {first.script} was tried. {_GO_ON}"


def _unsettled(searched: Searched) -> Iterator[str]:
    search = searched.search
    for trial, symptom in search.unsettled[:1]:
        yield f"the minutes ran out before it was settled what in {trial.call.name} {symptom.text}. {_GO_ON}"
    for race in searched.doubted:
        yield f"{sentence(race, search)} If its words are right, add an answer with 'optional: true'."
    for text, failed in _unexplained(search).items():
        if _is_too_often(failed, search):
            yield (
                f"in {len(failed)} of {len(search.trials)} calls, such as {failed[-1].call.name}, something "
                f"{text}. No stimulus does so reliably, but that is too often to pass."
            )


def _unexplained(search: Search) -> dict[str, list[Trial]]:
    """The calls whose failure no race explains, by what broke."""
    clean = [(t, symptom) for t in search.clean if search.first and (symptom := search.symptom_of(t))]
    failures = grouped([*clean, *search.by_chance], lambda failure: failure[1].text)
    return {text: [trial for trial, _ in own] for text, own in failures.items()}


def _is_too_often(failed: Sequence[Trial], search: Search) -> bool:
    """Fewer failures are enough if one stimulus was in them all, since chance would not keep to it."""
    in_all = set.intersection(*(set(trial.played) for trial in failed))
    return len(failed) >= (REPEATS if in_all else max(_OFTEN_CALLS, _OFTEN_SHARE * len(search.trials)))


def _notes(searched: Searched) -> Iterator[str]:
    search = searched.search
    if search.first and (tools := search.first.score["usual_tools"]):
        names = ", ".join(f"`{tool['name']}`" for tool in tools)
        yield f"{searched.first.script} has no 'tools', so each call was held to the clean call's: {names}."
    elif search.first and not any(phase["during"] for phase in search.first.score["phases"]):
        yield f"no tool was seen to run in {searched.first.script}, so none was checked."
    for text, failed in _unexplained(search).items():
        if not _is_too_often(failed, search):
            yield f"in {pluralise(len(failed), 'call')}, something {text}, but no stimulus does so reliably."
    if cut := [
        trial.call.name for trial in search.trials if ending_of(trial.score["moments"]).get("dropped")
    ]:
        yield (
            f"in {pluralise(len(cut), 'call')}, such as {cut[0]}, a stimulus cut off its goodbye and it "
            "hung up. That is no race, as its work was done."
        )


SUITE = Races()
