"""Comparing two runs of the recovery suite, reply by reply."""

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.decisions.comparison import compare_results
from talkover.decisions.estimate import Observation
from talkover.decisions.evidence import Evidence, Side
from talkover.decisions.measures import NamedMetric
from talkover.recovery.scoring.records import Judgment
from talkover.runs.recovery_result import read_samples
from talkover.runs.result import Run
from talkover.suites.recovery.parts import CHECKED, RECOVERY, RQ, TF

# The settings that must be the same, each with what it stands for.
_SAME = {
    "points": "set of interruptions",
    "checks": "version of the checks in code",
    "judge": "judge",
    "judge_options": "judge's options",
    "prompts": "version of the judge's prompts",
    "baseline": "baseline's replies",
}
_RUN_ALIKE = "Run both with the same --dataset, --ids, --judge and --baseline."
_CHECK_AGAIN = "Run the older one's command again with the same --out, which checks its stored replies anew."


def compare_recovery(base: Run, new: Run, names: tuple[str, str]) -> Result:
    for key, what in _SAME.items():
        if base.info.settings.get(key) != new.info.settings.get(key):
            fix = _CHECK_AGAIN if key == "checks" else _RUN_ALIKE
            raise InputError(
                f"{names[0]} and {names[1]} cannot be compared: they differ in the {what}. {fix}"
            )
    return compare_results([_side(base), _side(new)], (base.result, new.result), names)


def _side(run: Run) -> Side:
    """A conversation takes the place of a call, and an epoch that of a repeat."""
    evidence = {NamedMetric(RECOVERY, metric): Evidence() for metric in (RQ, TF, CHECKED)}
    for sample in read_samples(run.folder):
        judgment = Judgment.model_validate(sample.judgment_row()) if sample.judgment else None
        values = (
            judgment.rq_pass if judgment else None,
            judgment.tf_win_score if judgment else None,
            None if sample.reply is None else all(sample.checks.values()),
        )
        for own, value in zip(evidence.values(), values, strict=True):
            if value is not None:
                own.observations.append(
                    Observation(sample.conversation_id, sample.sample_id, value, sample.epoch)
                )
    return Side(evidence)
