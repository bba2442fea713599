"""What a search has found so far, and which calls it needs next. Both follow from its trials alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import comb
from statistics import fmean

from talkover.suites.conversation.outcomes import ending_of
from talkover.suites.races.grid import Grid, is_alike
from talkover.suites.races.trials import Cell, Symptom, Trial

Aims = dict[Cell, float]  # one call's stimuli, each with its offset

CLEAN_TRIES = 3  # for a first call that succeeds
REPEATS = 3  # failures that show a stimulus to be their cause
_MOST_REPEATS, _MOST_CLEAN = 6, 8
_BY_CHANCE = 0.05  # as for 3 of 3 against 0 of 3
_TRIED_ALONE = 2  # of a failed call's stimuli, before it is made again whole
_MOST_MISSES = 2
_FINEST_S = 0.25  # of a window's ends


class _Needs(Exception):
    """A question cannot be settled before these calls."""

    def __init__(self, calls: list[Aims]) -> None:
        self.calls = calls


@dataclass
class Race:
    aims: Aims  # one stimulus, unless it takes several
    symptom: Symptom
    repeats: list[Trial]
    controls: list[Trial]  # the calls without it
    alike: list[Cell] = field(default_factory=list)  # other places at which the same thing broke

    @property
    def failed(self) -> list[Trial]:
        return [trial for trial in self.repeats if trial.shows(self.symptom)]

    def explains(self, trial: Trial, symptom: Symptom) -> bool:
        is_its_symptom = any(own.shows(symptom) for own in self.failed)
        return is_its_symptom and any(is_alike(cell, self.aims, self.symptom) for cell in trial.played)

    @property
    def failed_anyway(self) -> int:
        return sum(trial.shows(self.symptom) for trial in self.controls)


class Search:
    def __init__(self, trials: Sequence[Trial], corrections: Sequence[str]) -> None:
        self.trials = trials
        self.clean = [trial for trial in trials if not trial.shots]
        # An agent need not tell a tool's result, so its lack alone does not spoil a clean call.
        sound = (t for t in self.clean if all(symptom.key.startswith("untold") for symptom in t.symptoms))
        self.first = next(sound, None)
        self._usual = {symptom.key for symptom in self.first.symptoms} if self.first else set()
        self.grid = Grid(self.first.score["phases"] if self.first else [], corrections)
        self.races: list[Race] = []
        self.by_chance: list[tuple[Trial, Symptom]] = []  # failed calls whose failure did not come again
        self.unsettled: list[tuple[Trial, Symptom]] = []
        self._needed: list[Aims] = []
        self._cleared: list[Cell] = []  # they held in a call that a known race broke at its very end
        for trial in (trial for trial in trials if trial.shots):
            for symptom in self._causes(trial):
                self._settle(trial, symptom)

    def _causes(self, trial: Trial) -> list[Symptom]:
        """Its symptoms that may each have a race of their own. What a tool did wrongly matters most."""
        first = self.symptom_of(trial)
        own = [symptom for symptom in trial.symptoms if symptom.stands_alone and symptom is not first]
        return [*own, first] if first else []

    def symptom_of(self, trial: Trial) -> Symptom | None:
        return next((symptom for symptom in trial.symptoms if symptom.key not in self._usual), None)

    @property
    def held(self) -> Counter[Cell]:
        """How often each place has."""
        sound = (trial for trial in self.trials if not self.symptom_of(trial))
        return Counter([*self._cleared, *(cell for trial in sound for cell in trial.landed)])

    def next_calls(self, at_once: int, room: int) -> list[Aims]:
        """`room` is how many calls the budget still has."""
        if not self.first:
            return [{}] * min(room, len(self.clean) < CLEAN_TRIES)
        # An agent that has failed may fail again, so some of a large budget is kept for settling that.
        has_failed = any(map(self.symptom_of, self.trials))
        kept = min(_TRIED_ALONE + 2, (room + len(self.trials)) // 5) if has_failed else 0
        calls = self._needed or list(self._for_windows(ends_only=True))
        if not calls and room > kept:
            raced = [cell for race in self.races for cell in (*race.aims, *race.alike)]
            calls = self.grid.unexplored(self.trials, self.held, raced, min(at_once, room - kept))
        return (calls or list(self._for_windows(ends_only=False)))[: max(0, min(at_once, room))]

    def window(self, race: Race) -> tuple[float, float]:
        """The earliest and the latest offset at which it was seen."""
        [cell, *_] = race.aims
        offsets = [t.played[cell]["offset_s"] for t in self._with(race.aims) if t.shows(race.symptom)]
        return min(offsets), max(offsets)

    def _settle(self, trial: Trial, symptom: Symptom) -> None:
        try:
            race = next((race for race in self.races if race.explains(trial, symptom)), None)
            race = race or self._narrowed(trial, symptom) or self._in_mid_phase(trial, symptom)
        except _Needs as needs:
            self.unsettled.append((trial, symptom))
            self._needed = self._needed or needs.calls
            return
        if not race:
            self.by_chance.append((trial, symptom))
            return
        if not any(set(race.aims) == set(known.aims) for known in self.races):
            self.races.append(race)
        alike = [cell for cell in trial.played if is_alike(cell, race.aims, race.symptom)]
        if not set(race.aims) & set(trial.played):
            race.alike += [cell for cell in alike[:1] if cell not in race.alike]
        if [own.key for own in trial.symptoms] == ["hung_up"] and not ending_of(trial.score["moments"])[
            "missing"
        ]:
            self._cleared += [cell for cell in trial.landed if cell not in alike]

    def _narrowed(self, trial: Trial, symptom: Symptom) -> Race | None:
        suspects = {cell: trial.shots[cell]["offset_s"] for cell in self._suspects(trial, symptom)}
        alone = list(suspects.items())[:_TRIED_ALONE]
        for cell, offset_s in alone:
            if self._fails({cell: offset_s}, symptom) and (
                race := self._confirmed({cell: offset_s}, symptom)
            ):
                return race
        if len(suspects) < 2 or not self._fails(suspects, symptom, but_for=trial):
            return None
        for cell, offset_s in alone:  # it is no chance, so a suspect that passed may not strike every time
            if self._fails({cell: offset_s}, symptom, tries=2) and (
                race := self._confirmed({cell: offset_s}, symptom)
            ):
                return race
        while len(suspects) > 1:
            items = list(suspects.items())
            rest = [item for item in items if item not in alone] or items
            halves = [dict(rest[: len(rest) // 2]), dict(rest[len(rest) // 2 :])]
            if not (
                failing := next((h for h in halves if h and h != suspects and self._fails(h, symptom)), None)
            ):
                break
            suspects = failing
        return self._confirmed(suspects, symptom)

    def _in_mid_phase(self, trial: Trial, symptom: Symptom) -> Race | None:
        """A stimulus at the edge of a race's window strikes only sometimes, and so looks like chance."""
        for cell in self._suspects(trial, symptom)[:1]:
            aims = {cell: round(fmean(self.grid.ends_of(cell)), 2)}
            is_elsewhere = abs(aims[cell] - trial.shots[cell]["offset_s"]) >= _FINEST_S
            if is_elsewhere and self._fails(aims, symptom):
                return self._confirmed(aims, symptom)
        return None

    def _suspects(self, trial: Trial, symptom: Symptom) -> list[Cell]:
        """The likeliest first: a correction, those in the step that broke, and the last before it."""
        steps = self.grid.steps_for(symptom)

        def rank(cell: Cell) -> tuple[bool, bool, bool, float]:
            at_s = trial.played[cell]["at_s"]
            is_before = symptom.at_s is None or at_s < symptom.at_s
            corrects = symptom.key.startswith(("tool", "expect")) and cell.stimulus == "correction"
            return is_before, corrects, cell.step in steps, at_s if symptom.at_s else self.grid.prior(cell)

        return sorted(trial.played, key=rank, reverse=True)

    def _with(self, aims: Aims) -> list[Trial]:
        """Those that played just these stimuli, at any offset."""
        return [trial for trial in self.trials if set(trial.shots) == set(trial.played) == set(aims)]

    def _repeats(self, aims: Aims, but_for: Trial | None = None) -> tuple[list[Trial], int]:
        """Those that played just these, and how many tried to and could not."""
        tries = [
            t
            for t in self.trials
            if t is not but_for and {c: s["offset_s"] for c, s in t.shots.items()} == aims
        ]
        played = [trial for trial in tries if len(aims) > 1 or trial.played]
        return played, len(tries) - len(played)

    def _fails(self, aims: Aims, symptom: Symptom, but_for: Trial | None = None, tries: int = 1) -> bool:
        repeats, misses = self._repeats(aims, but_for)
        fails = any(trial.shows(symptom) for trial in repeats)
        if not fails and len(repeats) < tries and misses < _MOST_MISSES:
            raise _Needs([aims])
        return fails

    def _confirmed(self, aims: Aims, symptom: Symptom) -> Race | None:
        """If it fails too much more often with these stimuli than without for that to be chance."""
        repeats, misses = self._repeats(aims)
        race = Race(aims, symptom, repeats, self._controls(aims, symptom))
        failed, passed = len(race.failed), len(repeats) - len(race.failed)
        anyway, controls = race.failed_anyway, len(race.controls)
        is_rare = passed > failed or (len(repeats) >= _MOST_REPEATS and failed < REPEATS)
        if is_rare or misses > _MOST_REPEATS or 2 * anyway > max(REPEATS, controls):
            return None
        if failed < REPEATS:
            raise _Needs([aims] * (REPEATS - failed))
        if controls < REPEATS:
            raise _Needs([{}] * (REPEATS - controls))
        if _by_chance(failed, len(repeats), anyway, controls) <= _BY_CHANCE:
            return race
        calls: list[Aims] = [aims] * (len(repeats) < _MOST_REPEATS) + [{}] * (len(self.clean) < _MOST_CLEAN)
        if calls:
            raise _Needs(calls)
        return None

    def _controls(self, aims: Aims, symptom: Symptom) -> list[Trial]:
        """The clean calls. Others with no such stimulus save making more, if not one of them failed so."""
        others = [t for t in self.trials if t.shots and not any(is_alike(cell, aims) for cell in t.shots)]
        are_fit = not any(trial.shows(symptom) for trial in others)
        return [*self.clean, *others[: max(0, REPEATS - len(self.clean)) * are_fit]]

    def _for_windows(self, *, ends_only: bool) -> Iterator[Aims]:
        """Each end of the phase and then, where the race does not reach it, halfway back."""
        for race in (race for race in self.races if len(race.aims) == 1):
            [cell] = race.aims
            tried = {
                t.shots[cell]["offset_s"]: t.shows(race.symptom)
                for t in self.trials
                if set(t.shots) == {cell}
            }
            failing = [race.aims[cell], *(offset_s for offset_s, fails in tried.items() if fails)]
            for end_s, known_s in zip(self.grid.ends_of(cell), (min(failing), max(failing)), strict=True):
                beyond = [t for t in tried if (t - known_s) * (end_s - known_s) > 0]
                nearest_s = min(beyond, key=lambda t: abs(t - known_s), default=None)
                if nearest_s is None and abs(end_s - known_s) >= _FINEST_S:
                    yield {cell: end_s}
                elif nearest_s is not None and not ends_only and abs(nearest_s - known_s) >= 2 * _FINEST_S:
                    yield {cell: round((nearest_s + known_s) / 2, 2)}


def _by_chance(failed: int, tries: int, anyway: int, clean: int) -> float:
    """Fisher's exact test, one-sided."""
    failures = failed + anyway
    ways = sum(comb(tries, own) * comb(clean, failures - own) for own in range(failed, failures + 1))
    return ways / comb(tries + clean, failures)
