"""What a recovery run asks of its model: every point, in every epoch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from talkover.models.client import Client
from talkover.models.gemini_live import GeminiLive
from talkover.models.interface import Reply
from talkover.models.registry import ChatModel
from talkover.recovery import NAME
from talkover.recovery.scoring import checks, judges
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.sets.conversations import Point
from talkover.recovery.sets.dataset import RecoverySet

MAX_EPOCHS = 1000


@dataclass(frozen=True)
class StoredReplies:
    """Stands in for a model whose replies are in a file."""

    description: dict[str, object]
    replies: Mapping[tuple[str, int], str]


@dataclass(frozen=True)
class RecoveryPlan:
    model: ChatModel | StoredReplies
    data: RecoverySet
    epochs: int
    judge: ChatModel | None
    both_orders: bool = False
    prompt: str | None = None

    @property
    def replies_are_transcribed(self) -> bool:
        """Gemini Live answers only in speech."""
        return isinstance(self.model, ChatModel) and isinstance(self.model.complete, GeminiLive)

    def jobs(self) -> list[tuple[Point, ReplySample]]:
        """Sorted, since the published interval depends on the order of the rows."""
        stored = self.model.replies if isinstance(self.model, StoredReplies) else None
        return [
            (point, ReplySample.planned(point, epoch))
            for point in self.data.points
            for epoch in range(self.epochs)
            if stored is None or (point.id, epoch) in stored
        ]

    def settings(self) -> dict[str, object]:
        judge = self.judge.description if self.judge else {}
        return {
            "suite": NAME,
            "dataset": self.data.name,
            "points": self.data.points_hash,
            "input": self.data.input if isinstance(self.model, ChatModel) else None,
            "audio": self.data.audio_hash,
            "prompt": self.prompt,
            "repeats": self.epochs,
            "checks": checks.METHOD,
            "judge": judge.get("name"),
            "judge_options": judge.get("options"),
            "judge_fingerprint": judge.get("fingerprint"),
            "prompts": judges.PROMPTS if judge else None,
            "baseline": self.data.baseline_hash if judge else None,
            "tf_order": "both" if self.both_orders else "published",
        }


def replier(plan: RecoveryPlan, client: Client | None) -> Callable[[Point, int], Reply]:
    if isinstance(plan.model, StoredReplies):
        replies = plan.model.replies
        return lambda point, epoch: Reply(replies[point.id, epoch])
    assert client
    audio = plan.data.input == "audio"
    return lambda point, epoch: client.ask(point.request(audio, plan.prompt), f"{point.id} {epoch}")
