"""What was said in a conversation, as its log has it: the answers that were given, and the agent's words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from talkover.calls.log import ChoiceEntry, HeardEntry, LineEntry, Log, SilenceEntry, entries
from talkover.core.rules import BLIP_S
from talkover.scripts.conversation import is_written_line
from talkover.suites.conversation.rules import CallRules
from talkover.timeline.hearing import spoken_text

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
        said = [Given(e["item"], e["at_s"], e) for e in self.lines]
        said += [Given(e["item"], e["at_s"], None) for e in entries(self.events, SilenceEntry)]
        answers = (one for one in said if one.id in self.rules["expect"] or is_written_line(one.id))
        return sorted(answers, key=lambda one: one.at_s)

    @cached_property
    def choices(self) -> list[ChoiceEntry]:
        return entries(self.events, ChoiceEntry)

    def choice_of(self, id_: str, at_s: float) -> ChoiceEntry | None:
        """For the line that was said then. A call of an earlier release has none."""
        return next((e for e in reversed(self.choices) if e["item"] == id_ and e["at_s"] <= at_s), None)

    def set_by(self, line: LineEntry) -> dict[str, str]:
        choices = (e for e in self.choices if e["item"] == line["item"] and e["at_s"] <= line["at_s"])
        in_the_call = {name: value for choice in choices for name, value in choice.get("sets", {}).items()}
        return self.rules.get("sets", {}).get(line["item"], {}) | in_the_call

    @cached_property
    def kept(self) -> list[HeardEntry]:
        """The agent's words that reached anyone: of those to a voicemail, only the ones after the beep."""
        if not self.rules.get("voicemail"):
            return self.heard
        greetings = [line for line in self.lines if line["item"] == self.rules["pick_up"][-1]]
        return [e for e in self.heard for line in greetings if e["start_s"] >= line["end_s"] - BLIP_S]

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
        said = (self.set_by(line) for line in self.lines if line["at_s"] < until_s)
        return self.rules.get("facts", {}) | {
            name: value for values in said for name, value in values.items()
        }

    def heard_between(self, start_s: float, end_s: float = math.inf) -> list[HeardEntry]:
        return [entry for entry in self.heard if start_s < entry["end_s"] and entry["start_s"] < end_s]

    def lines_between(self, start_s: float, end_s: float = math.inf) -> list[LineEntry]:
        return [line for line in self.lines if start_s < line["at_s"] < end_s]

    def next_answer_s(self, after_s: float) -> float:
        """The start of the next turn that holds one. Two answers in one turn share the agent's reply."""
        later = [line for line in self.lines if line["at_s"] >= after_s]
        for line, following in pairwise(later):
            if line["at_s"] != after_s or line.get("ends_turn", True):
                break
            after_s = following["at_s"]
        return next((one.at_s for one in self.given if one.at_s > after_s), math.inf)

    def transcript(self) -> list[tuple[str, str]]:
        """Who said what, in order."""
        said = [
            (e["at_s"], "caller", spoken_text(e) if e["text"] else "(a recording)")
            for e in self.lines
            if e["kind"] != "noise"
        ]
        said += [(e["start_s"], "assistant", e["text"]) for e in self.heard if e["text"]]
        return [(speaker, text) for _, speaker, text in sorted(said)]


def words_of(heard: Sequence[HeardEntry]) -> str:
    return " ".join(entry["text"] for entry in heard).strip()
