"""What every live suite gives a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from talkover.agents.interface import Briefing
from talkover.calls.caller import Plan
from talkover.calls.recording import Recording
from talkover.core.result import Summary

# One thing that happened, or was planned to. It has "kind" and "at_s", and "dropped" says why it does not
# count. docs/formats.md lists the kinds.
Moment = dict[str, Any]
# A scored call: the speech of "caller" and "agent" as spans, and its "moments".
Score = dict[str, Any]

GREETING_TIMEOUT_S = 4.0


@dataclass(frozen=True)
class Selection:
    """Which calls to make, and how the caller behaves."""

    dataset: Path | None = None
    scripts: Path | None = None
    voices: Sequence[str] = ()
    ids: Sequence[str] = ()
    config: str | None = None
    prompt: str | None = None
    cache_dir: Path | None = None  # rendered clips to play in place of our own voices
    condition: str = "clean"
    greeting_timeout_s: float = GREETING_TIMEOUT_S
    offered: set[str] = field(default_factory=set)  # every name that `wants` was asked about, for messages

    def wants(self, *names: str) -> bool:
        self.offered.update(filter(None, names))
        return not self.ids or any(name in self.ids for name in names)


class Call(BaseModel):
    """What a run folder keeps of a planned call: with the recording, enough to score it."""

    model_config = ConfigDict(frozen=True)

    id: str
    suite: str
    mode: str
    repeat: int = 1
    script: str = ""
    title: str = ""
    family: str = ""
    voice: str = ""
    condition: str = "clean"
    input: str  # a hash of all that the caller plays
    planned: dict[str, Any] = {}  # the suite's own

    @property
    def name(self) -> str:
        """Unique within a suite."""
        condition = "" if self.condition == "clean" else f"-{self.condition}"
        return self.id + condition + (f"-r{self.repeat}" if self.repeat > 1 else "")


@dataclass(frozen=True)
class PlannedCall:
    call: Call
    briefing: Briefing
    prepare: Callable[[int], Plan]  # loads the audio at the line's rate, so keep it off the event loop
    expected_s: float
    limit_s: float


class Outcome(NamedTuple):
    call: Call
    score: Score | None  # None for a call that failed


@dataclass(frozen=True)
class Suite:
    name: str
    plays: str  # what its calls are made from, for a message
    method: str  # the settings that affect its numbers, for the signature
    plan: Callable[[Selection], list[PlannedCall]]
    score: Callable[[Call, Recording], Score]
    summarise: Callable[[Sequence[Outcome]], Summary]
    # For other tools, by their path in the run folder: JSON files for the whole run, and files for a call.
    export: Callable[[Sequence[Outcome]], dict[str, Any]] = lambda outcomes: {}
    export_call: Callable[[Call, Recording], dict[str, bytes]] = lambda call, recording: {}
