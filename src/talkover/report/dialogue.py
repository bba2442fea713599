"""What a page tells of a call beside its moments: its lines, its ending and its name."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from talkover.core.rows import time_taken
from talkover.suites.conversation.kinds import ENDING
from talkover.suites.faults.part import full_name, short_name
from talkover.suites.scored import Said, ScoredCall

_ROLES = {
    "cut_in": "cut-in",
    "holding_line": "holding line",
    "idle_prompt": "idle prompt",
    "repeat": "said again",
}


class ShownLine(NamedTuple):
    """The page's data has it as a list, in this order, which keeps a large page small."""

    speaker: str
    start_s: float
    end_s: float
    text: str
    label: str
    wait: tuple[float, str] | None  # when it began, and its length in words


def shown_lines(call: ScoredCall) -> list[ShownLine]:
    lines, is_held = [], False
    for said in call.dialogue:
        wait = None
        if "wait_ms" in said:
            wait_s = said["wait_ms"] / 1000
            wait = round(said["start_s"] - wait_s, 3), _wait_in_words(said, wait_s, is_held)
        if said["speaker"] == "agent":
            is_held = said.get("role") == "holding_line"
        start_s, end_s = round(said["start_s"], 3), round(said["end_s"], 3)
        text = said.get("text", "")
        lines.append(ShownLine(said["speaker"], start_s, end_s, text, _label(said), wait))
    return lines


def _wait_in_words(said: Said, wait_s: float, is_held: bool) -> str:
    if said.get("role") == "holding_line":
        return f"Began a holding line after {time_taken(wait_s)}"
    if is_held:
        return f"Answered after {time_taken(wait_s)} in all"
    return f"Replied after {time_taken(wait_s)}"


def _label(said: Said) -> str:
    role = said.get("role", "")
    labels = [_ROLES.get(role, role)]
    if "recording" in said:
        labels.append(f"the recording “{said['recording']}”")
    if said.get("as_heard"):
        labels.append("as the agent heard it")
    if said.get("cut_off"):
        labels.append("cut short")
    if said.get("recognised"):
        labels.append("words recognised from the sound")
    return ", ".join(filter(None, labels))


def how_it_ended(call: ScoredCall) -> str:
    """By the best evidence that the call has."""
    if endings := ENDING.every(call.moments):
        return ENDING.reading(endings[0]).what
    if call.ending:
        return call.ending
    if not call.dialogue:
        return "Nobody spoke"
    last = max(call.dialogue, key=lambda said: said["end_s"])
    return f"The {last['speaker']} spoke last"


def other_names(call: ScoredCall) -> list[str]:
    """What the summary and the result call it and its ending, for a search."""
    return [full_name(call), *(moment["ending"] for moment in ENDING.scored(call.moments))]


def distinct_names(calls: Sequence[ScoredCall]) -> dict[str, str]:
    """By id. A recording has the summary's name, with as many more folders as tell it from the others."""
    names = {call.id: call.id for call in calls}
    paths = {call.id: PurePath(call.id).parts for call in calls if call.suite == "recorded"}
    names |= {id_: str(short_name(id_)) for id_ in paths}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        uses = Counter(names.values())
        for id_, parts in paths.items():
            if uses[names[id_]] > 1 and depth > len(PurePath(names[id_]).parts):
                names[id_] = str(PurePath(*parts[-depth:]))
    return names
