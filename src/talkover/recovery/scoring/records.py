"""IHBench's response and judgment files."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from talkover.core.errors import InputError
from talkover.recovery.scoring.rows import LenientModel, read_rows
from talkover.recovery.sets.conversations import type_name

_SUFFIX = re.compile(r"_epoch(\d{1,6})$")
_WORDS = {"pass": 1, "win": 1, "true": 1, "yes": 1, "fail": 0, "loss": 0, "false": 0, "no": 0}


def _as_number(value: object) -> object:
    if isinstance(value, str):
        return _WORDS.get(value.strip().lower(), value.replace(",", "."))
    return None if value != value else value  # pandas writes a missing score as NaN


Share = Annotated[Annotated[float, Field(ge=0, le=1)] | None, BeforeValidator(_as_number)]


class SampleKey(LenientModel):
    """One point in one epoch."""

    sample_id: str = Field(min_length=1)
    epoch: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _without_suffix(self) -> Self:
        if suffix := _SUFFIX.search(self.sample_id):
            self.sample_id = self.sample_id[: suffix.start()]
            self.epoch = int(suffix[1]) if self.epoch is None else self.epoch
        return self

    @property
    def key(self) -> tuple[str, int]:
        return self.sample_id, self.epoch or 0


class Response(SampleKey):
    response: str | None


class Label(SampleKey):
    """A rater's verdicts on one reply."""

    model: str | None = None
    tf_win_score: Share = None
    rq_pass: Share = None


class Judgment(Label):
    conversation_id: str | None = None
    interruption_type: str | None = None
    turn_depth: int | None = Field(None, ge=0, le=100_000)
    rq_score: Share = None
    tf_swapped_win_score: Share = None
    rq_assessments: object = None

    @model_validator(mode="after")
    def _from_the_id(self) -> Self:
        conversation, _, index = self.sample_id.rpartition("_")
        is_published_id = bool(conversation and re.fullmatch(r"\d{1,5}", index))
        self.conversation_id = self.conversation_id or (conversation if is_published_id else self.sample_id)
        self.interruption_type = type_name(self.interruption_type or "") or None
        if self.turn_depth is None and is_published_id:
            self.turn_depth = int(index) // 2
        return self


def _once_each[Record: SampleKey](path: Path, shape: type[Record]) -> Iterator[Record]:
    """In the file's order, which the published interval depends on."""
    first_seen: dict[tuple[str, int], str] = {}
    seen: Counter[str] = Counter()
    for place, row in read_rows(path, shape):
        row.epoch = seen[row.sample_id] if row.epoch is None else row.epoch
        seen[row.sample_id] += 1
        if (first := first_seen.setdefault(row.key, place)) is not place:
            raise InputError(
                f"{place}: '{row.sample_id}' in epoch {row.epoch} is also at {first}. "
                "Remove one, and keep each model in a file of its own."
            )
        yield row


def _with_verdicts[Record: SampleKey](path: Path, rows: list[Record]) -> list[Record]:
    if not any({"tf_win_score", "rq_pass", "rq_score"} & row.model_fields_set for row in rows):
        raise InputError(
            f"{path}: no row has tf_win_score or rq_pass. If it holds responses, score it with --responses."
        )
    return rows


def read_judgments(path: Path) -> list[Judgment]:
    return _with_verdicts(path, list(_once_each(path, Judgment)))


def read_labels(path: Path) -> list[Label]:
    """A reply may have several, from several raters. Without an epoch, a label is for the first."""
    return _with_verdicts(path, [row for _, row in read_rows(path, Label)])


def read_responses(path: Path) -> dict[tuple[str, int], str]:
    return {row.key: row.response for row in _once_each(path, Response) if row.response is not None}
