"""Trying a judge, and the checks, on replies whose verdicts are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from talkover.core.result import NOT_FINISHED, Summary
from talkover.core.typed import Stored
from talkover.models.client import Client
from talkover.models.interface import ChatError
from talkover.models.journal import Usage
from talkover.recovery.scoring.checks import case_of, run_checks
from talkover.recovery.scoring.figures import PointFigure, PointValue, figure
from talkover.recovery.scoring.judges import judge_quality, judge_task
from talkover.recovery.scoring.statistics import kappa
from talkover.recovery.sets.conversations import TYPES, Point, transcript
from talkover.recovery.sets.shipped import shipped


class TrialQuality(Stored):
    agreement: PointFigure | None
    kappa: float | None
    passes_good: PointFigure | None
    fails_bad: PointFigure | None
    by_type: dict[str, PointFigure | None]


class JudgeQuality(TrialQuality):
    prefers_good: PointFigure | None
    chooses_a: PointFigure | None
    unscored: int


class TrialFigures(Stored):
    checks: TrialQuality
    judge: JudgeQuality | None
    usage: dict[str, Usage]


@dataclass
class Trial:
    """One point. `passed` is by the reply's label, and `preferred` by where the good reply stood."""

    point: Point
    passed: dict[str, bool | None] = field(default_factory=dict)
    preferred: dict[str, int | None] = field(default_factory=dict)
    failed: str | None = NOT_FINISHED

    @property
    def replies(self) -> dict[str, str]:
        return {"good": shipped().good[self.point.id], "bad": shipped().bad[self.point.id]}

    def judge(self, judge: Client) -> None:
        point, text, (good, bad) = self.point, transcript(self.point.history), self.replies.values()
        try:
            for label, reply in self.replies.items():
                quality = judge_quality(judge, point.id, text, point.rubric.criteria, reply)
                self.passed[label] = quality["pass"]
            for position in "AB":
                verdict = judge_task(judge, point.id, text, point.rubric.task, good, bad, position)
                self.preferred[position] = verdict["win_score"]
            self.failed = None
        except ChatError as error:
            self.failed = str(error)

    def checked(self) -> Trial:
        case = case_of(self.point)
        return Trial(self.point, {k: all(run_checks(case, r).values()) for k, r in self.replies.items()})


def plan_trials() -> list[Trial]:
    return [Trial(point) for conversation in shipped().conversations for point in conversation.points]


def summarise_trials(
    trials: Sequence[Trial], usage: dict[str, Usage], *, judged: bool
) -> Summary[TrialFigures]:
    figures = TrialFigures(checks=_quality([trial.checked() for trial in trials]), judge=None, usage=usage)
    if not judged:
        return Summary(figures)
    verdicts = [v for trial in trials for v in (*trial.passed.values(), *trial.preferred.values())]
    figures["judge"] = {
        **_quality(trials),
        "prefers_good": _share([(t, won) for t in trials for won in t.preferred.values()]),
        "chooses_a": _share([(t, _chose_a(at, won)) for t in trials for at, won in t.preferred.items()]),
        "unscored": verdicts.count(None),
    }
    unscored = f"{verdicts.count(None)} of its {len(verdicts)} verdicts could not be read, and are left out."
    return Summary(figures, notes=[unscored] if None in verdicts else [])


def _chose_a(position: str, won: int | None) -> bool | None:
    return None if won is None else bool(won) == (position == "A")


def _share(outcomes: Sequence[tuple[Trial, float | None]]) -> PointFigure | None:
    return figure(
        [PointValue(t.point.id, t.point.conversation.id, 0, v) for t, v in outcomes if v is not None]
    )


def _quality(trials: Sequence[Trial]) -> TrialQuality:
    rows = [(t, label == "good", ok) for t in trials for label, ok in t.passed.items() if ok is not None]
    return {
        "agreement": _share([(t, good == ok) for t, good, ok in rows]),
        "kappa": kappa([good for _, good, _ in rows], [ok for _, _, ok in rows]),
        "passes_good": _share([(t, ok) for t, good, ok in rows if good]),
        "fails_bad": _share([(t, not ok) for t, good, ok in rows if not good]),
        "by_type": {
            name: _share([(t, good == ok) for t, good, ok in rows if t.point.type == name]) for name in TYPES
        },
    }
