"""One point in one epoch: getting its reply, checking it, and having it judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from talkover.agents.chat.client import Client
from talkover.agents.chat.interface import ChatError, Reply
from talkover.suites.recovery.checks import CHECKS, case_of, repeated, run_checks
from talkover.suites.recovery.conversations import TYPES, Point, transcript
from talkover.suites.recovery.dataset import RecoverySet
from talkover.suites.recovery.figures import Observation, figure
from talkover.suites.recovery.judges import judge_quality, judge_task, model_position

NOT_FINISHED = "not finished: run the same command again to resume"
_HEAD = {"sample_id", "conversation_id", "interruption_type", "turn_depth", "epoch"}


class Sample(BaseModel):
    """What a run keeps of it: enough to sum it up and show it, without the dataset."""

    sample_id: str
    conversation_id: str
    interruption_type: str
    turn_depth: int
    epoch: int
    heard: str
    interruption: str
    reply: str | None = None
    cut_off: bool = False
    checks: dict[str, bool] = {}
    repeated_share: float | None = None
    judgment: dict[str, Any] = {}  # the fields of its row in the published judgments file
    failed: str | None = NOT_FINISHED

    @classmethod
    def planned(cls, point: Point, epoch: int) -> "Sample":
        return cls(
            sample_id=point.id,
            conversation_id=point.conversation.id,
            interruption_type=point.type,
            turn_depth=point.depth,
            epoch=epoch,
            heard=point.history[-2].text if point.index else "",
            interruption=point.history[-1].text,
        )

    def judgment_row(self) -> dict[str, Any]:
        return self.model_dump(include=_HEAD) | self.judgment

    def response_row(self, several_epochs: bool) -> dict[str, Any]:
        id_ = f"{self.sample_id}_epoch{self.epoch}" if several_epochs else self.sample_id
        return self.model_dump(include=_HEAD) | {"sample_id": id_, "response": self.reply}


@dataclass(frozen=True)
class Examiner:
    data: RecoverySet
    reply: Callable[[Point, int], Reply]
    judge: Client | None
    both_orders: bool = False

    def examine(self, point: Point, sample: Sample) -> None:
        """Fills `sample` in step by step, so that a run that is stopped keeps what it has."""
        try:
            reply, case = self.reply(point, sample.epoch), case_of(point)
            if reply.cut_off and not reply.text:
                raise ChatError("the model used up max_tokens before it replied", "refused")
            sample.cut_off, sample.checks = reply.cut_off, run_checks(case, reply.text)
            sample.repeated_share, sample.reply = repeated(case.heard, reply.text)[0], reply.text
        except ChatError as error:
            sample.failed = str(error)
            return
        errors = self._judge(self.judge, point, sample, reply.text) if self.judge else []
        sample.failed = next(iter(errors), None)

    def _judge(self, judge: Client, point: Point, sample: Sample, reply: str) -> list[str]:
        occasion, rubric, text = f"{point.id} {sample.epoch}", point.rubric, transcript(point.history)
        baseline, position = self.data.baseline_for(point, sample.epoch), model_position(point.id)

        def task(position: str) -> dict[str, Any]:
            if baseline is None or not rubric.task:
                return _unscored("the point has no baseline reply, or no task criterion")
            return judge_task(judge, occasion, text, rubric.task, reply, baseline, position)

        def quality() -> dict[str, Any]:
            if not rubric.criteria:
                return _unscored("the point has no criteria")
            return judge_quality(judge, occasion, text, rubric.criteria, reply)

        steps: dict[str, Callable[[], dict[str, Any]]] = {}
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
            sample.judgment = sample.judgment | {f"{prefix}_{k}": v for k, v in (scores | fields).items()}
        return errors


def _unscored(reason: str) -> dict[str, Any]:
    return {"unscored": {"reason": reason, "raw": []}}


def check_figures(samples: Sequence[Sample]) -> dict[str, Any]:
    """Each check's pass rate, over the replies that it applies to."""
    replied = [sample for sample in samples if sample.reply is not None]

    def rate(values: Sequence[tuple[Sample, float | None]], is_rate: bool = True) -> dict[str, Any] | None:
        seen = [Observation(s.sample_id, s.conversation_id, s.epoch, v) for s, v in values if v is not None]
        return figure(seen, is_rate=is_rate)

    passes = [(sample, all(sample.checks.values())) for sample in replied]
    by_type = {name: rate([pair for pair in passes if pair[0].interruption_type == name]) for name in TYPES}
    return {
        "pass_rate": rate(passes),
        "by_check": {name: rate([(s, s.checks.get(name)) for s in replied]) for name in CHECKS},
        "by_type": {name: found for name, found in by_type.items() if found},
        "repeated_share": rate([(sample, sample.repeated_share) for sample in replied], is_rate=False),
    }
