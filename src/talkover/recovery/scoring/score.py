"""One sample's score: its reply, checked in code and judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from talkover.models.client import Client
from talkover.models.interface import ChatError, Reply
from talkover.recovery.scoring.checks import case_of, repeated, run_checks
from talkover.recovery.scoring.judges import Unscored, judge_quality, judge_task, model_position
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.sets.conversations import Point, transcript
from talkover.recovery.sets.dataset import RecoverySet


@dataclass(frozen=True)
class Scorer:
    data: RecoverySet
    reply: Callable[[Point, int], Reply]
    judge: Client | None
    both_orders: bool = False
    transcribed: bool = False  # the replies are transcripts of speech

    def score(self, point: Point, sample: ReplySample) -> None:
        """Fills `sample` in step by step, so that a run that is stopped keeps what it has."""
        try:
            reply = self.reply(point, sample.epoch)
            case = case_of(point, transcribed=self.transcribed)
            if reply.cut_off and not reply.text:
                raise ChatError("the model used up max_tokens before it replied", "refused")
            sample.cut_off, sample.checks = reply.cut_off, run_checks(case, reply.text)
            sample.repeated_share, sample.reply = repeated(case.heard, reply.text)[0], reply.text
        except ChatError as error:
            sample.failed = str(error)
            return
        errors = self._judge(self.judge, point, sample, reply.text) if self.judge else []
        sample.failed = next(iter(errors), None)

    def _judge(self, judge: Client, point: Point, sample: ReplySample, reply: str) -> list[str]:
        cache_salt, rubric, text = f"{point.id} {sample.epoch}", point.rubric, transcript(point.history)
        baseline, position = self.data.baseline_for(point, sample.epoch), model_position(point.id)

        def task(position: str) -> Mapping[str, object]:
            if baseline is None or not rubric.task:
                return _unscored("the point has no baseline reply, or no task criterion")
            return judge_task(judge, cache_salt, text, rubric.task, reply, baseline, position)

        def quality() -> Mapping[str, object]:
            if not rubric.criteria:
                return _unscored("the point has no criteria")
            return judge_quality(judge, cache_salt, text, rubric.criteria, reply)

        steps: dict[str, Callable[[], Mapping[str, object]]] = {}
        if self.data.baseline:
            steps["tf"] = lambda: task(position)
            if self.both_orders:
                steps["tf_swapped"] = lambda: task("B" if position == "A" else "A")
        steps["rq"] = quality
        errors = []
        for prefix, step in steps.items():
            try:
                fields = step()
            except ChatError as error:
                errors.append(str(error))
                fields = _unscored(str(error))
            scores = dict.fromkeys(["pass", "score"] if prefix == "rq" else ["win_score"])
            sample.judgment = sample.judgment | {f"{prefix}_{k}": v for k, v in {**scores, **fields}.items()}
        return errors


def _unscored(reason: str) -> dict[str, Unscored]:
    return {"unscored": {"reason": reason, "raw": []}}
