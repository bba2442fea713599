"""The object that every command gives with `--json`. docs/formats.md lists its keys."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

if TYPE_CHECKING:  # each type stands beside the code that fills it in
    from collections.abc import Sequence

    from talkover.api.scoring import Session
    from talkover.api.sets import SetFacts
    from talkover.api.windows import WrittenWindows
    from talkover.decisions.check import Check
    from talkover.decisions.differences import Comparison
    from talkover.decisions.leaderboard import Standing
    from talkover.decisions.tuning import Tuning
    from talkover.recovery.generate.figures import SetFigures
    from talkover.recovery.scoring.agreement import AgreementFigures
    from talkover.recovery.scoring.comparison import ComparisonFigures
    from talkover.recovery.scoring.summary import RecoveryFigures
    from talkover.recovery.scoring.trial import TrialFigures
    from talkover.report.findings import StoredFinding
    from talkover.runs.calibration import Calibration
    from talkover.runs.cekura_files import StoredFigure
    from talkover.runs.ping.steps import Step
    from talkover.suites.actions.hearing import HearingFigures
    from talkover.suites.actions.stages import StageFigures
    from talkover.suites.actions.tools import ToolFigures
    from talkover.suites.conversation.metrics import ConversationFigures
    from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
    from talkover.suites.end_of_turn.sweep import Sweep
    from talkover.suites.faults.lost import LostCalls
    from talkover.suites.faults.part import FaultFigures
    from talkover.suites.groups.summary import Groups
    from talkover.suites.interruptions.metrics import InterruptionFigures
    from talkover.suites.listening.summary import ListeningFigures
    from talkover.suites.load import LoadFigures
    from talkover.suites.races.figures import RaceFigures
    from talkover.suites.recorded.logs import LogUse
    from talkover.suites.recorded.metrics import RecordedFigures
    from talkover.suites.recorded.score import RecordedCall
    from talkover.suites.recovery.metrics import LiveFigures

FORMAT = 1
NOT_FINISHED = "not finished: run the same command again to resume"


class FailedCall(TypedDict):
    id: str
    reason: str
    suite: NotRequired[str]
    run: NotRequired[str]  # in a comparison
    facts: NotRequired[dict[str, str]]  # in an analysis with groups


class ResultHead(TypedDict):
    """What every result has."""

    format: int
    signature: str
    failed: list[FailedCall]
    notes: list[str]
    incomplete: list[str]


class Result(ResultHead, total=False):
    """Each command has some of these."""

    name: str | None
    agent: str | None
    findings: list[StoredFinding]

    end_of_turn: EndOfTurnFigures
    interruptions: InterruptionFigures
    listening: ListeningFigures
    conversation: ConversationFigures
    races: RaceFigures
    load: LoadFigures
    faults: dict[str, FaultFigures]
    lost_calls: LostCalls
    live_recovery: LiveFigures
    stages: StageFigures
    tools: ToolFigures
    hearing: HearingFigures

    recorded: RecordedFigures
    calls: Sequence[RecordedCall]
    groups: Groups
    logs: LogUse

    recovery: RecoveryFigures
    recovery_comparison: ComparisonFigures
    recovery_agreement: AgreementFigures
    judge_trial: TrialFigures
    recovery_set: SetFigures

    comparison: Comparison
    check: Check
    tuning: Tuning
    leaderboard: list[Standing]

    sweep: Sweep
    sessions: list[Session]
    reproduction: list[StoredFigure]
    calibration: Calibration
    ping: list[Step]
    windows: WrittenWindows
    set: SetFacts


def new_result(*signature: str) -> Result:
    return Result(format=FORMAT, signature="|".join(signature), failed=[], notes=[], incomplete=[])


def is_complete(result: Result) -> bool:
    return not result["failed"] and not result["incomplete"]


@dataclass(frozen=True)
class Summary[T]:
    """One suite's part of a result."""

    figures: T
    notes: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)  # why there is no headline
    failed: list[FailedCall] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # it has a headline, but some checks were not made

    def add_to(self, result: Result, suite: str) -> Result:
        cast(dict[str, object], result)[suite.replace("-", "_")] = self.figures
        title = suite.replace("-", " ").capitalize()
        result["notes"] += [f"{title}: {note}" for note in self.notes]
        result["incomplete"] += [f"{title} has no score: {cause}" for cause in self.incomplete]
        result["incomplete"] += [f"{title}: {what}" for what in self.unchecked]
        result["failed"] += self.failed
        return result
