"""The object that every command gives with `--json`. docs/formats.md lists its keys."""

from dataclasses import dataclass, field
from typing import Any, Generic, NotRequired, TypeVar, cast

from typing_extensions import TypedDict

FORMAT = 1
NOT_FINISHED = "not finished: run the same command again to resume"

T = TypeVar("T")

# It is open, since each suite and command adds a key of its own. A `ResultKey` gives that key its type.
Result = dict[str, Any]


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


@dataclass(frozen=True)
class ResultKey(Generic[T]):
    name: str

    def get(self, result: Result) -> T | None:
        return cast(T | None, result.get(self.name))

    def set(self, result: Result, value: T) -> Result:
        result[self.name] = value
        return result


def new_result(*signature: str) -> Result:
    return dict(ResultHead(format=FORMAT, signature="|".join(signature), failed=[], notes=[], incomplete=[]))


def head_of(result: Result) -> ResultHead:
    return cast(ResultHead, result)


def is_complete(result: Result) -> bool:
    return not result["failed"] and not result["incomplete"]


@dataclass(frozen=True)
class Summary(Generic[T]):
    """One suite's part of a result."""

    figures: T
    notes: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)  # why there is no headline
    failed: list[FailedCall] = field(default_factory=list)

    def add_to(self, result: Result, suite: str) -> Result:
        result[suite.replace("-", "_")] = self.figures
        title = suite.replace("-", " ").capitalize()
        result["notes"] += [f"{title}: {note}" for note in self.notes]
        result["incomplete"] += [f"{title} has no score: {cause}" for cause in self.incomplete]
        result["failed"] += self.failed
        return result
