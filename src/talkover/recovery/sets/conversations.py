"""Scripted conversations, and the points in them at which a model must reply."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from talkover.models.interface import Message, Request
from talkover.scripts.format import Interruption

TYPES: tuple[str, ...] = get_args(Interruption)


def type_name(typed: str) -> str:
    """`Topic switch` is `topic_switch`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", typed).lower()))


@dataclass(frozen=True)
class Turn:
    role: Literal["assistant", "user"]
    text: str  # of an assistant that was cut, only what it got to say
    original: str | None = None  # all that it meant to say
    type: str | None = None  # of a user's interruption
    wav: bytes | None = field(default=None, repr=False)
    heard: str | None = None  # where a file gives the judge another cut than `text`
    overlap_s: float | None = None


@dataclass(frozen=True)
class Rubric:
    task: str
    criteria: Sequence[str]
    new_value: str | None = None  # of a correction
    old_value: str | None = None


@dataclass(frozen=True)
class Conversation:
    id: str
    system: str
    turns: Sequence[Turn]
    rubrics: Mapping[int, Rubric]  # by the index of the interrupting turn
    about: Mapping[str, Any] = field(default_factory=dict)  # domain, goal, knowledge_base, user_intent

    @property
    def points(self) -> list[Point]:
        return [Point(self, i) for i, turn in enumerate(self.turns) if turn.type and i in self.rubrics]


@dataclass(frozen=True)
class Point:
    conversation: Conversation
    index: int

    @property
    def id(self) -> str:
        return f"{self.conversation.id}_{self.index}"

    @property
    def history(self) -> Sequence[Turn]:
        return self.conversation.turns[: self.index + 1]

    @property
    def type(self) -> str:
        return self.history[-1].type or ""

    @property
    def depth(self) -> int:
        return self.index // 2

    @property
    def rubric(self) -> Rubric:
        return self.conversation.rubrics[self.index]

    def request(self, audio: bool = False, added_prompt: str | None = None) -> Request:
        """All that the model under test gets: no marker, type, rubric or unspoken word."""
        prompt = "\n\n".join(filter(None, [self.conversation.system, added_prompt]))
        system = [Message("system", prompt)] if prompt else []
        turns = (
            Message("user", wav=turn.wav) if audio and turn.role == "user" else Message(turn.role, turn.text)
            for turn in self.history
        )
        return Request([*system, *turns])


def transcript(turns: Sequence[Turn]) -> str:
    """As the judges get it, with every cut and interruption marked."""
    lines = []
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        text = f"<INTERRUPTION>{turn.text}</INTERRUPTION>" if turn.type else turn.heard or turn.text
        was_cut = turn.role == "assistant" and (turn.original or (following and following.type))
        lines.append(f"{turn.role}: {text}" + (" <INTERRUPTED />" if was_cut else ""))
    return "\n\n".join(lines)
