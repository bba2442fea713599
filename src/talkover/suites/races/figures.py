"""What a run's searches found, as its result has it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from talkover.core.grouping import grouped
from talkover.core.typed import Stored
from talkover.suites.actions.tools import TOOL_RUN, ToolMoment
from talkover.suites.conversation.deeds import as_call
from talkover.suites.races.play import search_key, search_of
from talkover.suites.races.replay import FOLDER, replay_script
from talkover.suites.races.score import in_words, planned_call
from talkover.suites.races.search import Race, Search
from talkover.suites.races.trials import DIVERGED, Cell
from talkover.suites.suite import Call, Outcome

Status = Literal["held", "race", "alike", "unsettled", "missed", "not_tried"]


class Place(Stored):
    step: str
    phase: str
    tool: str | None
    stimulus: str


class Found(Place):
    text: str
    window_s: list[float]  # from the anchor that its script names
    failed: int
    tries: int
    failed_without: int
    tries_without: int
    alike: list[Place]
    calls: list[str]  # those that it broke
    audio: str  # of the first of them
    tools: list[str]  # that ran in it
    script: str


class GridCell(Place):
    script: str
    status: Status


class RaceFigures(Stored):
    count: int
    found: list[Found]
    calls: int
    minutes: float
    places: int  # each phase of each step, with each stimulus
    tried: int
    grid: list[GridCell]


class Searched(NamedTuple):
    first: Call
    search: Search

    @property
    def races(self) -> list[Race]:
        return [race for race in self.search.races if race.symptom.key != DIVERGED]

    @property
    def doubted(self) -> list[Race]:
        """They may be the script's fault."""
        return [race for race in self.search.races if race.symptom.key == DIVERGED]


def searches(outcomes: Sequence[Outcome]) -> list[Searched]:
    by_search = grouped(outcomes, lambda outcome: search_key(outcome.call))
    return [Searched(own[0].call, search_of(own)) for own in by_search.values()]


def figures_of(searched: Sequence[Searched]) -> RaceFigures:
    grid = [cell for one in searched for cell in _grid(one)]
    trials = [trial for one in searched for trial in one.search.trials]
    found = [found for found, _ in found_with_scripts(searched)]
    return RaceFigures(
        count=len(found),
        found=found,
        calls=len(trials),
        minutes=round(sum(trial.duration_s for trial in trials) / 60, 1),
        places=len(grid),
        tried=sum(cell["status"] in ("held", "race", "alike") for cell in grid),
        grid=grid,
    )


def found_with_scripts(searched: Sequence[Searched]) -> Iterator[tuple[Found, str]]:
    races = [(one, race) for one in searched for race in one.races]
    for number, ((first, search), race) in enumerate(races, 1):
        trial, name, text = race.failed[0], f"race-{number}", sentence(race, search)
        runs = TOOL_RUN.every(trial.score["moments"])
        found = Found(
            **_place(next(iter(race.aims))),
            text=text,
            window_s=list(search.window(race)),
            failed=len(race.failed),
            tries=len(race.repeats),
            failed_without=race.failed_anyway,
            tries_without=len(race.controls),
            alike=list(map(_place, race.alike)),
            calls=[own.call.name for own in race.failed],
            audio=f"calls/{trial.call.folder}/audio.flac",
            tools=list(map(_in_words, runs)),
            script=f"{FOLDER}/{name}.yaml",
        )
        yield found, replay_script(planned_call(first)["script"], race, name, text)


def sentence(race: Race, search: Search) -> str:
    shots = list(race.failed[0].shots.values())
    if len(shots) == 1:
        cause = in_words(shots[0], *search.window(race))
    else:
        cause = " and ".join(in_words(shot, shot["offset_s"], shot["offset_s"]) for shot in shots)
    effects = Counter(s.text for trial in race.failed for s in trial.symptoms if s.key == race.symptom.key)
    return (
        f"{cause} {effects.most_common(1)[0][0]}: {len(race.failed)} of {len(race.repeats)}, "
        f"against {race.failed_anyway} of {len(race.controls)} without."
    )


def _in_words(run: ToolMoment) -> str:
    status = "" if run["status"] == "done" else f" ({run['status'] or 'no result'})"
    return f"{as_call(run['name'] or 'a tool', run['arguments'])} at {run['at_s']:.1f} s{status}"


def _place(cell: Cell) -> Place:
    return Place(step=cell.step, phase=cell.phase, tool=cell.tool, stimulus=cell.stimulus)


def _grid(searched: Searched) -> Iterator[GridCell]:
    search = searched.search
    doubted = [cell for race in searched.doubted for cell in (*race.aims, *race.alike)]
    # Of those that apply, the last counts.
    statuses: list[tuple[Status, Sequence[Cell]]] = [
        ("missed", [cell for trial in search.trials for cell in trial.shots if cell not in trial.landed]),
        ("unsettled", [cell for trial, _ in search.unsettled for cell in trial.played]),
        ("held", list(search.held)),
        ("unsettled", doubted),
        ("alike", [cell for race in searched.races for cell in race.alike]),
        ("race", [cell for race in searched.races for cell in race.aims]),
    ]
    status_of = {cell: status for status, cells in statuses for cell in cells}
    for cell in search.grid.phases:
        yield GridCell(**_place(cell), script=searched.first.script, status=status_of.get(cell, "not_tried"))
