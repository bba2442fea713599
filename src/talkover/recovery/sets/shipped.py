"""The set that comes with talkover. Its conversations, rubrics, replies and labels are model-written."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from talkover.recovery.scoring.criteria import CRITERIA
from talkover.recovery.sets.conversations import Conversation, Rubric, Turn

FOLDER = Path(__file__).parent / "data"
CUT = " | "  # where the user cuts into an assistant's line
_MANNER = (
    "This is a phone call. Speak in one to three plain sentences, with one question at most and no lists. "
    "Use only the facts above, and never say a stage's number."
)


@dataclass(frozen=True)
class Shipped:
    conversations: list[Conversation]
    # Replies by sample id. A good one meets every criterion, and does more of the task than the bad one.
    baseline: dict[str, str]
    good: dict[str, str]
    bad: dict[str, str]


@cache
def shipped() -> Shipped:
    found = Shipped([], {}, {}, {})
    for path in sorted(FOLDER.glob("*.yaml")):
        data = yaml.load(path.read_text("utf-8"), yaml.BaseLoader)  # every value is text
        turns, rubrics = [], {}
        for number, step in enumerate(data["rounds"]):
            heard, cut, rest = step["assistant"].partition(CUT)
            turns += [
                Turn("assistant", heard, f"{heard} {rest}" if cut else None),
                Turn("user", step["user"], type=step.get("type")),
            ]
            if cut:
                index, criteria = 2 * number + 1, [*CRITERIA[step["type"]], *step.get("also", [])]
                rubrics[index] = Rubric(step["task"], criteria, step.get("new"), step.get("old"))
                for name in ("baseline", "good", "bad"):
                    getattr(found, name)[f"{path.stem}_{index}"] = step[name]
        found.conversations.append(Conversation(path.stem, f"{data['system']}\n{_MANNER}", turns, rubrics))
    return found
