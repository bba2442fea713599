"""The places at which a call can be interrupted, and which of them to try next."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from talkover.suites.races.phases import SPOKEN, Phase, PhaseName
from talkover.suites.races.score import Stimulus
from talkover.suites.races.tools import changes_something
from talkover.suites.races.trials import Cell, Symptom, Trial, cell_of

STIMULI: tuple[Stimulus, ...] = get_args(Stimulus)
# The parts of a step, each of which has room for one stimulus.
_PART: dict[PhaseName, int] = {"after_answer": 0, "thinking": 0, "holding": 1, "tool": 1}
_LAST_PART = 2
_OF_A_REPLY: tuple[PhaseName, ...] = ("start", "middle", "last_word")
# How likely a race is there, beside the others. Reasoned from where an agent has work under way.
_BY_PHASE: dict[PhaseName, float] = {
    "tool": 4,
    "tool_result": 3,
    "thinking": 2,
    "holding": 2,
    "last_word": 1.5,
}
_BY_STIMULUS: dict[Stimulus, float] = {"correction": 3, "backchannel": 2, "what": 1.5, "noise": 1}
_NEAR_ONE_TRIED = 4  # times less likely
_MOST_TRIES = 3
_AGAIN_AT = (0.85, 0.3)  # shares of a phase
_INSIDE_S = 0.1  # a phase's ends, so that a stimulus still lands in it
# Speech is known to have begun only after this long, and a sound any sooner after an answer is part of it.
_HEARD_S = 0.3


def _part(cell: Cell) -> int:
    return _PART.get(cell.phase, _LAST_PART)


def _wider(cell: Cell) -> Cell:
    """A race mostly takes in the whole of a reply, or of the wait before it."""
    if cell.phase in _OF_A_REPLY:
        return cell._replace(phase="middle")
    return cell._replace(phase="thinking") if cell.phase == "after_answer" else cell


def is_alike(cell: Cell, others: Iterable[Cell], symptom: Symptom | None = None) -> bool:
    """Whether a failure there is likely the same bug. Silence is, in whichever step."""
    in_any_step = symptom is None or symptom.key in ("silent", "hung_up", "loop")
    return any(
        (cell.stimulus == "correction") == (other.stimulus == "correction")
        and _part(cell) == _part(other)
        and (cell.step == other.step or (in_any_step and cell.phase == other.phase))
        for other in others
    )


class Grid:
    def __init__(self, phases: Sequence[Phase], corrections: Collection[str]) -> None:
        """`corrections` are the ids of the answers that have one."""
        self.steps = list(dict.fromkeys(phase["step"] for phase in phases))
        self._tools = {(phase["step"], phase["during"]) for phase in phases if phase["during"]}
        self._acts = {step for step, tool in self._tools if changes_something(tool)}
        self.correction_in = self._corrections(phases, corrections)
        self.phases = {
            cell_of(phase, stimulus): phase
            for phase in phases
            for stimulus in STIMULI
            if stimulus != "correction" or phase["step"] in self.correction_in
        }

    def _corrections(self, phases: Sequence[Phase], corrections: Collection[str]) -> dict[str, str]:
        """Whose correction each step gets: its own, or an earlier one's until the agent has acted."""
        working = self._acts or {phase["step"] for phase in phases if phase["name"] == "tool"}
        ending = {phase["step"] for phase in phases if phase["name"] == "goodbye"}
        found, latest = {}, None
        for place, step in enumerate(self.steps):
            latest = step if step in corrections else latest
            is_due = bool(working & set(self.steps[place:])) if working else step not in ending
            if latest and (latest == step or is_due):
                found[step] = latest
        return found

    def prior(self, cell: Cell) -> float:
        following = self.steps[self.steps.index(cell.step) + 1 :][:1]
        asks_to_act = cell.phase in _OF_A_REPLY and bool(self._acts.intersection(following))
        by_step = 2 if cell.step in self._acts or asks_to_act else 1
        return _BY_PHASE.get(cell.phase, 1) * _BY_STIMULUS[cell.stimulus] * by_step

    def steps_for(self, symptom: Symptom) -> set[str]:
        """Where its cause most likely lies."""
        if symptom.answer in self.steps:
            place = self.steps.index(symptom.answer)
            return {self.steps[max(0, place - 1)] if symptom.key.startswith("skipped") else symptom.answer}
        return {step for step, tool in self._tools if tool == symptom.tool}

    def ends_of(self, cell: Cell) -> tuple[float, float]:
        """Of its phase or, for a part of a reply, of the whole reply."""
        names = _OF_A_REPLY if cell.phase in _OF_A_REPLY else (cell.phase,)
        own = [phase for name in names if (phase := self.phases.get(cell._replace(phase=name)))]
        least_s = _HEARD_S if cell.phase in (*SPOKEN, "after_answer") else 0.0
        return round(max(least_s, own[0]["from_s"] + _INSIDE_S), 2), round(own[-1]["to_s"] - _INSIDE_S, 2)

    def unexplored(
        self, trials: Sequence[Trial], held: Counter[Cell], raced: Collection[Cell], calls: int
    ) -> list[dict[Cell, float]]:
        """That many calls, each with all the stimuli that fit in it.

        Places that are like a known race come after the others, and then each place again at other moments.
        """
        lost = Counter(cell for trial in trials for cell in trial.shots) - held
        left = [
            c for c in self.phases if c not in raced and lost[c] < _MOST_TRIES and held[c] <= len(_AGAIN_AT)
        ]
        seen = Counter(map(_wider, held))

        def worth(cell: Cell) -> tuple[int, float]:
            return -held[cell], self.prior(cell) / (1 + _NEAR_ONE_TRIED * seen[_wider(cell)])

        packed: list[dict[Cell, float]] = []
        while left and len(packed) < calls:
            fresh = [cell for cell in left if not is_alike(cell, raced)]
            if not fresh or held[max(fresh, key=worth)] > held[max(left, key=worth)]:
                fresh = [max(left, key=worth)]
            aims: dict[Cell, float] = {}
            while fresh := [
                cell for cell in fresh if all(self._go_together(cell, one, lost) for one in aims)
            ]:
                best = max(fresh, key=worth)
                aims[best] = self._aim_s(best, held[best], trials)
                seen[_wider(best)] += 1
                left.remove(best)
            packed.append(aims)
        return packed

    def _go_together(self, one: Cell, other: Cell, lost: Counter[Cell]) -> bool:
        first, second = sorted((one, other), key=lambda cell: (self.steps.index(cell.step), _part(cell)))
        # A correction has the agent act again, which would mend what the first had broken there.
        if second.stimulus == "correction" and first.step in self._acts:
            return False
        if first.step != second.step:
            return not first.stimulus == second.stimulus == "correction"
        # Words change the rest of their step. One that was lost before gets its step to itself.
        has_words = first.stimulus in ("what", "correction")
        has_words |= (first.stimulus, second.stimulus) == ("backchannel", "correction")
        return _part(first) != _part(second) and not (has_words or lost[first] or lost[second])

    def _aim_s(self, cell: Cell, held: int, trials: Sequence[Trial]) -> float:
        """Sooner after each miss, since a miss mostly means that the phase was shorter that time."""
        phase, least_s = self.phases[cell], self.ends_of(cell)[0]
        if held:
            aim_s = max(least_s, phase["from_s"] + _AGAIN_AT[held - 1] * (phase["to_s"] - phase["from_s"]))
        else:
            aim_s = phase["aim_s"]
        misses = sum(cell in trial.shots and cell not in trial.landed for trial in trials)
        return round(max(least_s, aim_s * 0.8**misses), 2)
