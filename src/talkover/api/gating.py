"""`run --baseline`: a live run that is held against another while it is made."""

from collections.abc import Sequence
from dataclasses import replace

from talkover.api.results import read_any_run
from talkover.core.errors import InputError, SettingError
from talkover.core.result import Result
from talkover.core.storage import absolute, shown
from talkover.decisions.check import Margin, check_result, parse_margin
from talkover.decisions.differences import RISK, compare_sides
from talkover.decisions.evidence import Side, side_of_outcomes
from talkover.decisions.live_runs import compare_runs, refuse_other_calls
from talkover.decisions.sequential import (
    early_looks,
    has_failed,
    meets_margins,
    most_informative_first,
    rules_out_gross_changes,
)
from talkover.runs.folder import RunFolder
from talkover.runs.info import StoredVerdict
from talkover.runs.opening import open_run
from talkover.runs.result import Run
from talkover.runs.settings import RunArguments, RunSettings
from talkover.scripts.load import GATING, GATING_NAME, load_scripts
from talkover.scripts.voicing import has_voice
from talkover.suites.registry import find_suite
from talkover.suites.suite import Call, Outcome, PlannedCall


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


def with_calls_of[Settings: RunSettings](base: Run, settings: Settings) -> Settings:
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
        self._is_decided = False
        self._failed_on: tuple[list[Outcome], float] | None = None  # which calls, and at what risk

    def begin(self, calls: Sequence[PlannedCall], folder: RunFolder) -> list[PlannedCall]:
        self._folder = folder
        seconds = {planned.call.key: planned.expected_s for planned in calls}
        base = list({o.call.key: o for o in reversed(self._base.outcomes) if o.score}.values())[::-1]
        order = most_informative_first(base, [seconds[call.key] for call, _ in base])
        rank = {base[place].call.key: number for number, place in enumerate(order)}
        ordered = sorted(calls, key=lambda p: (p.call.repeat, rank.get(p.call.key, len(rank))))
        self._order = [planned.call for planned in ordered]
        self._looks = dict(early_looks(len(ordered)))
        for call in filter(folder.is_finished, self._order):
            if self.is_decided_after(call):
                return []
        return ordered

    def is_decided_after(self, call: Call) -> bool:
        self._ended[call.suite, call.name] = outcome = Outcome(call, self._folder.read_score(call))
        self._is_decided |= _has_a_breach(outcome)
        while self._looks and not self._is_decided:
            size = min(self._looks)
            outcomes = [seen for c in self._order[:size] if (seen := self._ended.get((c.suite, c.name)))]
            if len(outcomes) < size:
                break
            self._look(outcomes, self._looks.pop(size))
        return self._is_decided

    def _look(self, outcomes: list[Outcome], risk: float) -> None:
        sides = self._baseline_side(self._order[: len(outcomes)]), side_of_outcomes(outcomes)
        differences = compare_sides(*sides, risk=risk)
        if has_failed(differences, self._margins):
            self._is_decided, self._failed_on = True, (outcomes, risk)
        elif meets_margins(differences, self._margins):
            to_come = self._baseline_side(self._order[len(outcomes) :]).evidence
            self._is_decided = rules_out_gross_changes(compare_sides(*sides), self._margins, to_come)

    def _baseline_side(self, calls: Sequence[Call]) -> Side:
        keys = {call.key for call in calls}
        return side_of_outcomes([o for o in self._base.outcomes if o.call.key in keys])

    def verdict(self, run: Run) -> StoredVerdict:
        """What `check` says of the calls that were made. A run that stopped for a failure has failed."""
        checked = self._check(run, RISK)
        if self._failed_on and not checked["check"]["broken"]:
            outcomes, risk = self._failed_on
            names = {(call.suite, call.name) for call, _ in outcomes}
            judged = [o for o in run.outcomes if (o.call.suite, o.call.name) in names]
            checked = self._check(replace(run, outcomes=judged), risk)
        own = {f"{self._names[1]}: {cause}" for cause in run.result["incomplete"]}
        return StoredVerdict(
            comparison=dict(checked["comparison"]),
            check=dict(checked["check"]),
            notes=[note for note in checked["notes"] if note not in run.result["notes"]],
            incomplete=[cause for cause in checked["incomplete"] if cause not in own],
            failed=[failure for failure in checked["failed"] if failure["run"] == self._names[0]],
        )

    def _check(self, run: Run, risk: float) -> Result:
        return check_result(run.result, [], compare_runs(self._base, run, self._names, risk), self._margins)


def _has_a_breach(outcome: Outcome) -> bool:
    suite = find_suite(outcome.call.suite)
    return suite.has_rules and any(suite.breaches(suite.summarise([outcome]).figures))
