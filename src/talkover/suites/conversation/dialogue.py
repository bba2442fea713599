"""What was said in a conversation, as its log has it: the answers that were given, and the agent's words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from talkover.calls.log import HeardEntry, LineEntry, Log, SilenceEntry, entries
from talkover.suites.conversation.play import CallRules

SHOWN_LETTERS = 600


class Given(NamedTuple):
    """One use of an answer."""

    id: str
    at_s: float
    line: LineEntry | None  # None for a silence


@dataclass(frozen=True)
class Dialogue:
    rules: CallRules
    events: Log

    @cached_property
    def heard(self) -> list[HeardEntry]:
        return entries(self.events, HeardEntry)

    @cached_property
    def lines(self) -> list[LineEntry]:
        return entries(self.events, LineEntry)

    @cached_property
    def given(self) -> list[Given]:
        said = [Given(e["item"], e["at_s"], e) for e in self.lines if e["item"] in self.rules["expect"]]
        silences = [Given(e["item"], e["at_s"], None) for e in entries(self.events, SilenceEntry)]
        return sorted([*said, *silences], key=lambda one: one.at_s)

    @cached_property
    def not_given(self) -> list[str]:
        """The ids of those answers, in the script's order."""
        given = {one.id for one in self.given}
        return [id_ for id_ in self.rules["expect"] if id_ not in given]

    @property
    def missing(self) -> list[str]:
        """Those of them that the call is not complete without."""
        return [id_ for id_ in self.not_given if id_ not in self.rules.get("optional", [])]

    def values(self, until_s: float = math.inf) -> dict[str, str]:
        """What the caller had last said for each `$name`."""
        sets = self.rules.get("sets", {})
        said = (sets.get(line["item"], {}) for line in self.lines if line["at_s"] < until_s)
        return {name: value for values in said for name, value in values.items()}

    def heard_between(self, start_s: float, end_s: float = math.inf) -> list[HeardEntry]:
        return [entry for entry in self.heard if start_s < entry["end_s"] and entry["start_s"] < end_s]

    def lines_between(self, start_s: float, end_s: float = math.inf) -> list[LineEntry]:
        return [line for line in self.lines if start_s < line["at_s"] < end_s]

    def next_answer_s(self, after_s: float) -> float:
        return next((one.at_s for one in self.given if one.at_s > after_s), math.inf)


def words_of(heard: Sequence[HeardEntry]) -> str:
    return " ".join(entry["text"] for entry in heard).strip()
