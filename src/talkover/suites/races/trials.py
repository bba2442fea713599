"""A search's calls as trials: what each one played, and what it broke."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from talkover.suites.conversation.kinds import DEED, EXPECTATION, HowFailed
from talkover.suites.conversation.outcomes import ending_of
from talkover.suites.moment import Moment
from talkover.suites.races.phases import Phase, PhaseName
from talkover.suites.races.score import LANDING, LAPSE, Landing, RaceScore, Shot, Stimulus, planned_call
from talkover.suites.suite import Call, CallScore

DIVERGED = "diverged"  # a symptom that may be the script's fault

_DEEDS: dict[HowFailed, str] = {
    "twice": "makes it call `{}` twice",
    "missing": "makes it end the call without `{}`",
    "wrong_argument": "leaves `{}` with the wrong value",
    "said_not_done": "makes it claim what `{}` has not done",
    "forbidden": "makes it call `{}`, which it must not",
    "wrong_state": "leaves the wrong {}",
}


class Cell(NamedTuple):
    """One place of the grid, with one stimulus."""

    step: str
    phase: PhaseName
    tool: str | None
    stimulus: Stimulus


def cell_of(phase: Phase, stimulus: Stimulus) -> Cell:
    return Cell(phase["step"], phase["name"], phase["during"], stimulus)


class Symptom(NamedTuple):
    key: str  # the same in each call that the same thing broke in
    text: str  # follows the stimulus, in a sentence
    at_s: float | None  # by when it had happened, if that is known
    tool: str | None = None
    stands_alone: bool = False  # it cannot follow from the call's other symptoms
    answer: str | None = None  # that was skipped, or whose `expect` was missed


@dataclass(frozen=True, eq=False)
class Trial:
    call: Call
    score: RaceScore
    duration_s: float
    shots: dict[Cell, Shot]
    played: dict[Cell, Landing]
    symptoms: list[Symptom]  # the likeliest cause of the others first

    @property
    def landed(self) -> list[Cell]:
        return [cell for cell, landing in self.played.items() if not landing.get("dropped")]

    def shows(self, symptom: Symptom) -> bool:
        return any(own.key == symptom.key for own in self.symptoms)


def trial_of(call: Call, score: CallScore) -> Trial:
    shots = {cell_of(shot["phase"], shot["stimulus"]): shot for shot in planned_call(call)["shots"]}
    landings = {m["id"]: m for m in LANDING.every(score["moments"]) if m["at_s"] is not None}
    played = {cell: landings[shot["id"]] for cell, shot in shots.items() if shot["id"] in landings}
    symptoms = list(_symptoms(score["moments"], list(planned_call(call)["rules"]["expect"])))
    return Trial(call, cast(RaceScore, score), score["duration_s"], shots, played, symptoms)


def _symptoms(moments: Sequence[Moment], order: list[str]) -> Iterator[Symptom]:
    """`order` has the ids of the script's answers."""
    ending, lapses = ending_of(moments), LAPSE.scored(moments)
    how = None if ending.get("dropped") else ending["ending"]
    if silent := [m["at_s"] for m in lapses if m["lapse"] == "silent"] or [ending["at_s"]] * (
        how == "silent"
    ):
        yield Symptom("silent", "makes it go silent", silent[0] + 0.01)
    if how == DIVERGED:
        yield Symptom(
            DIVERGED, f"leads to words that no answer fits (“{ending['agent_said']}”)", ending["at_s"]
        )
    # It may have hung up for a sound in its goodbye, long after it went on from a question.
    last = max((order.index(id_) for id_ in ending["answers"] if id_ in order), default=0)
    passed_over = [id_ for id_ in ending["missing"] if how == "skipped" or order.index(id_) < last]
    if how in ("skipped", "hung_up") and passed_over:
        yield Symptom(
            f"skipped:{passed_over[0]}", f"makes it skip “{passed_over[0]}”", math.inf, answer=passed_over[0]
        )
    elif how == "hung_up":
        yield Symptom(how, "makes it hang up early", math.inf)
    if how in ("turn_limit", "misread"):
        yield Symptom("loop", "makes the call go round without end", None)
    for deed in DEED.scored(moments):
        if deed["failure"]:
            is_done = deed["failure"] in ("twice", "forbidden", "wrong_argument")
            at_s = deed["at_s"] if deed["failure"] in ("twice", "forbidden") else None
            yield Symptom(
                f"tool:{deed['name']}",
                _DEEDS[deed["failure"]].format(deed["name"]),
                at_s,
                deed["name"],
                is_done,
            )
    for m in EXPECTATION.scored(moments):
        if not m["met"]:
            text = f"makes it {'say' if m['forbidden'] else 'not say'} “{' and '.join(m['expected'])}”"
            yield Symptom(m["id"], text, m["at_s"] if m["forbidden"] else None, answer=m["answer"])
    for lapse in lapses:
        if lapse["tool"] and not ending.get("dropped"):
            yield Symptom(
                f"untold:{lapse['tool']}", f"loses the result of `{lapse['tool']}`", None, lapse["tool"]
            )
