"""`run --baseline`: a live run that is held against another while it is made."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from talkover.api.results import read_any_run
from talkover.core.errors import InputError, SettingError
from talkover.core.result import Result
from talkover.core.storage import absolute, shown
from talkover.decisions.check import CHECK, Margin, check_result, parse_margin
from talkover.decisions.comparison import call_key, compare_runs, refuse_other_calls
from talkover.decisions.differences import COMPARISON, RISK, compare_sides
from talkover.decisions.evidence import side_of_outcomes
from talkover.decisions.sequential import early_looks, is_decided, telling_order
from talkover.runs.folder import RunFolder
from talkover.runs.opening import open_run
from talkover.runs.result import Run
from talkover.runs.settings import RunArguments, RunSettings
from talkover.scripts.load import GATING, GATING_NAME, load_scripts
from talkover.scripts.voicing import has_voice
from talkover.suites.suite import Call, Outcome, PlannedCall

Settings = TypeVar("Settings", bound=RunSettings)


def read_baseline(settings: RunSettings) -> Run:
    assert settings.baseline is not None
    with open_run(settings.baseline) as folder:
        base = read_any_run(folder)
    if (causes := base.result["incomplete"]) or not base.outcomes:
        cause = f"is incomplete ({causes[0].rstrip('.')})" if causes else "made no live calls"
        raise InputError(f"{shown(settings.baseline)}: {cause}, so it is no baseline. Name another run.")
    if base.info.stopped_early:
        raise InputError(
            f"{shown(settings.baseline)}: stopped once its own gate was decided, so it is no baseline. "
            "To make its other calls, run it again on that folder with no baseline."
        )
    return base


def with_calls_of(base: Run, settings: Settings) -> Settings:
    """Unless the settings choose calls of their own. The path of a user's scripts is not in a run."""
    calls = base.info.calls
    scripts = {call.script for call in calls}
    if settings.dataset is None and settings.scripts is None:
        if scripts <= {file.script.id for file in load_scripts(GATING)}:
            settings = replace(settings, scripts=GATING_NAME)
        elif not scripts <= {file.script.id for file in load_scripts()}:
            return settings
    if settings.dataset or settings.suites or settings.ids or settings.voices or settings.conditions:
        return settings
    return replace(
        settings,
        suites=list(dict.fromkeys(call.suite for call in calls)),
        ids=list(dict.fromkeys(call.id for call in calls)),
        voices=[voice for voice in dict.fromkeys(call.voice for call in calls) if has_voice(voice)],
        conditions=list(dict.fromkeys(call.condition for call in calls)),
    )


class Gate:
    """Looks each time that a set number of calls, in the planned order, have all ended.

    It never goes by the order in which they end, since how long a call takes depends on what the agent did.
    """

    def __init__(self, base: Run, arguments: RunArguments, calls: Sequence[Call]) -> None:
        assert arguments.baseline is not None
        if absolute(arguments.baseline) == absolute(arguments.out):
            raise SettingError("baseline", "is this run's own folder. Give the run another.")
        self._base, self._names = base, (shown(arguments.baseline), shown(arguments.out))
        refuse_other_calls(base.info.calls, calls, self._names[0], "this run")
        self._margins: list[Margin] = [parse_margin(text, base.result) for text in arguments.within]
        self._order: list[Call] = []
        self._ended: dict[tuple[str, str], Outcome] = {}
        self._looks: dict[int, float] = {}
        self._decided: tuple[list[Outcome], float] | None = None  # on which calls, and at what risk

    def begin(self, calls: Sequence[PlannedCall], folder: RunFolder) -> list[PlannedCall]:
        self._folder = folder
        seconds = {call_key(planned.call): planned.expected_s for planned in calls}
        base = list({call_key(o.call): o for o in reversed(self._base.outcomes) if o.score}.values())[::-1]
        order = telling_order(base, [seconds[call_key(call)] for call, _ in base])
        rank = {call_key(base[place].call): number for number, place in enumerate(order)}
        ordered = sorted(calls, key=lambda p: (p.call.repeat, rank.get(call_key(p.call), len(rank))))
        self._order = [planned.call for planned in ordered]
        self._looks = dict(early_looks(len(ordered)))
        for call in filter(folder.is_finished, self._order):
            if self.is_decided_after(call):
                return []
        return ordered

    def is_decided_after(self, call: Call) -> bool:
        self._ended[call.suite, call.name] = Outcome(call, self._folder.read_score(call))
        while self._looks and not self._decided:
            size = min(self._looks)
            outcomes = [seen for c in self._order[:size] if (seen := self._ended.get((c.suite, c.name)))]
            if len(outcomes) < size:
                break
            risk, made = self._looks.pop(size), {call_key(own) for own, _ in outcomes}
            base = side_of_outcomes([o for o in self._base.outcomes if call_key(o.call) in made])
            if is_decided(compare_sides(base, side_of_outcomes(outcomes), risk=risk), self._margins):
                self._decided = outcomes, risk
        return self._decided is not None

    def add_verdict(self, run: Run) -> Result:
        """The run's result with the comparison and the check, on the calls that decided them."""
        outcomes, risk = self._decided or (run.outcomes, RISK)
        names = {(call.suite, call.name) for call, _ in outcomes}
        judged = replace(run, outcomes=[o for o in run.outcomes if (o.call.suite, o.call.name) in names])
        checked = check_result(
            run.result, [], compare_runs(self._base, judged, self._names, risk), self._margins
        )
        result = run.result | {key.name: checked[key.name] for key in (COMPARISON, CHECK)}
        result["notes"] = [*run.result["notes"], *checked["notes"]]
        own = {f"{self._names[1]}: {cause}" for cause in run.result["incomplete"]}
        result["incomplete"] = [
            *run.result["incomplete"],
            *(c for c in checked["incomplete"] if c not in own),
        ]
        result["failed"] = [
            *run.result["failed"],
            *(f for f in checked["failed"] if f["run"] == self._names[0]),
        ]
        return result
