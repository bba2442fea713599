"""The evidence of one call: both tracks on one sample clock, and a log of what happened."""

from dataclasses import dataclass
from typing import Any

from talkover.audio.pcm import Pcm
from talkover.core.spans import Span

RATE = 16_000
LATE_S = 0.025  # a frame sent later than this is logged

# Each entry has "type" and "at_s", a position in the recording. docs/formats.md lists the types.
Log = list[dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Recording:
    caller: Pcm
    agent: Pcm
    events: Log

    @property
    def duration_s(self) -> float:
        return len(self.caller) / RATE


def entries(events: Log, kind: str) -> Log:
    return [event for event in events if event["type"] == kind]


def late_sends(events: Log) -> list[Span]:
    """Each stretch for which a frame was overdue."""
    return [Span(e["at_s"], e["at_s"] + e["late_ms"] / 1000) for e in entries(events, "late_send")]
