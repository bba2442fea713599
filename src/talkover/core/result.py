"""The object that every command gives with `--json`. docs/formats.md lists its keys."""

from dataclasses import dataclass, field
from typing import Any

FORMAT = 1
NOT_FINISHED = "not finished: run the same command again to resume"

Result = dict[str, Any]


def new_result(*signature: str) -> Result:
    return {"format": FORMAT, "signature": "|".join(signature), "failed": [], "notes": [], "incomplete": []}


def is_complete(result: Result) -> bool:
    return not result["failed"] and not result["incomplete"]


@dataclass(frozen=True)
class Summary:
    """One suite's part of a result."""

    figures: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)  # why there is no headline

    def add_to(self, result: Result, suite: str) -> Result:
        result[suite.replace("-", "_")] = self.figures
        title = suite.replace("-", " ").capitalize()
        result["notes"] += [f"{title}: {note}" for note in self.notes]
        result["incomplete"] += [f"{title} has no score: {cause}" for cause in self.incomplete]
        return result
