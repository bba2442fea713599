"""Conversations in IHBench's local form: JSON Lines, with the audio in a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, Field, model_validator

from talkover.core.errors import InputError, suggest
from talkover.recovery.scoring.rows import LenientModel, read_rows
from talkover.recovery.sets.conversations import TYPES, Conversation, Rubric, Turn, type_name


class _Spec(LenientModel):
    interruption_type: str
    truncated_assistant_utterance: str | None = None


class _Message(LenientModel):
    role: Literal["assistant", "user"]
    content: str
    original_content: str | None = None
    interruption_spec: _Spec | None = None


class _Task(LenientModel):
    criterion: str


class _Quality(LenientModel):
    criteria: list[str]


class _Rubric(LenientModel):
    index: int = Field(validation_alias=AliasChoices("interrupting_user_message_index", "message_index"))
    task_fulfillment: _Task
    recovery_quality: _Quality
    new_value: str | None = None
    old_value: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrap(cls, data: Any) -> Any:
        nested = isinstance(data, dict) and isinstance(data.get("rubric"), dict)
        return data | data["rubric"] if nested else data


class _Conversation(LenientModel):
    id: str = Field(min_length=1)
    system_message: str
    conversation_history: list[_Message]
    rubrics: list[_Rubric]


def known_type(name: str, place: str) -> str:
    if type_name(name) not in TYPES:
        raise InputError(f"{place}: there is no interruption type '{name}'. {suggest(name, TYPES)}")
    return type_name(name)


def read_conversations(path: Path) -> Iterator[Conversation]:
    for place, row in read_rows(path, _Conversation):
        messages, turns = row.conversation_history, []
        for message, following in zip(messages, [*messages[1:], None], strict=False):
            spec = message.interruption_spec if message.role == "user" else None
            cut = following.interruption_spec if following and message.role == "assistant" else None
            kind = known_type(spec.interruption_type, place) if spec else None
            heard = cut.truncated_assistant_utterance if cut else None
            turns.append(Turn(message.role, message.content, message.original_content, kind, heard=heard))
        rubrics: dict[int, Rubric] = {}
        for r in row.rubrics:
            if r.index in rubrics or not 0 <= r.index < len(turns) or not turns[r.index].type:
                raise InputError(
                    f"{place}: the rubric for message {r.index} is the second for it, or that message has "
                    "no interruption_spec. Messages count from 0."
                )
            task, criteria = r.task_fulfillment.criterion, r.recovery_quality.criteria
            rubrics[r.index] = Rubric(task, criteria, r.new_value, r.old_value)
        yield Conversation(row.id, row.system_message, turns, rubrics)


def to_row(conversation: Conversation) -> dict[str, Any]:
    history = []
    for index, turn in enumerate(conversation.turns):
        message: dict[str, Any] = {"role": turn.role, "content": turn.text}
        if turn.original:
            message["original_content"] = turn.original
        if turn.type:
            message["interruption_spec"] = {
                "interruption_type": turn.type,
                "truncated_assistant_utterance": conversation.turns[index - 1].text,
                "overlap_time": turn.overlap_s,
            }
        history.append(message)
    rubrics = [
        {
            "interrupting_user_message_index": index,
            "task_fulfillment": {"criterion": rubric.task},
            "recovery_quality": {"criteria": list(rubric.criteria)},
            **({"new_value": rubric.new_value, "old_value": rubric.old_value} if rubric.new_value else {}),
        }
        for index, rubric in sorted(conversation.rubrics.items())
    ]
    head = {"id": conversation.id, **conversation.about, "system_message": conversation.system}
    return head | {"conversation_history": history, "rubrics": rubrics}
