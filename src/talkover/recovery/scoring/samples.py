"""One point in one epoch, as a run keeps it."""

from collections.abc import Mapping
from typing import cast

from pydantic import BaseModel

from talkover.core.result import NOT_FINISHED
from talkover.recovery.scoring.judges import QualityJudgment, TaskJudgment
from talkover.recovery.sets.conversations import Point

_HEAD = {"sample_id", "conversation_id", "interruption_type", "turn_depth", "epoch"}


class ReplySample(BaseModel):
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
    judgment: dict[str, object] = {}  # the fields of its row in the published judgments file
    failed: str | None = NOT_FINISHED

    @classmethod
    def planned(cls, point: Point, epoch: int) -> ReplySample:
        return cls(
            sample_id=point.id,
            conversation_id=point.conversation.id,
            interruption_type=point.type,
            turn_depth=point.depth,
            epoch=epoch,
            heard=point.history[-2].text if point.index else "",
            interruption=point.history[-1].text,
        )

    @property
    def task(self) -> TaskJudgment:
        return cast(TaskJudgment, self._judged("tf_"))

    @property
    def quality(self) -> QualityJudgment:
        return cast(QualityJudgment, self._judged("rq_"))

    def _judged(self, prefix: str) -> Mapping[str, object]:
        return {key.removeprefix(prefix): v for key, v in self.judgment.items() if key.startswith(prefix)}

    def judgment_row(self) -> dict[str, object]:
        return self.model_dump(include=_HEAD) | self.judgment

    def response_row(self, several_epochs: bool) -> dict[str, object]:
        id_ = f"{self.sample_id}_epoch{self.epoch}" if several_epochs else self.sample_id
        return self.model_dump(include=_HEAD) | {"sample_id": id_, "response": self.reply}
