"""Stimuli that are aimed at a moment of a step, such as a tool's run, even if the agent is silent."""

from collections.abc import Sequence

from talkover.calls.caller import FRAME_S, Beside
from talkover.calls.log import CommitEntry, HoldingEntry, Log, ToolCallEntry, ToolResultEntry, entries
from talkover.core.spans import Span
from talkover.scripts.conversation import Anchor, Interjection
from talkover.suites.interruptions.schedule import kind_of
from talkover.suites.scripted import ScriptedCaller

_LATEST_S = 0.35  # after its time. The start of speech is known only this long afterwards
_APART_S = 1.0  # from the end of one to the next
_REACTION_S = 3.5  # left for the agent to show what it made of one


def anchor_time(
    at: Anchor, tool: str | None, answer_end_s: float, events: Log, speech: Sequence[Span]
) -> float | None:
    """For a call that goes on, and for one that is over. None if that moment has not come."""
    calls = [
        e for e in entries(events, ToolCallEntry) if e["at_s"] > answer_end_s and tool in (None, e["name"])
    ]
    # One that an earlier sound cancelled is mostly made again.
    cancelled = {entry["id"] for entry in entries(events, ToolResultEntry) if entry["status"] == "cancelled"}
    calls = [call for call in calls if call["id"] not in cancelled] or calls
    ids = {call["id"] for call in calls}
    results = [entry["at_s"] for entry in entries(events, ToolResultEntry) if entry["id"] in ids]
    match at:
        case "answer_end":
            times = [answer_end_s]
        case "turn_committed":
            times = [entry["at_s"] for entry in entries(events, CommitEntry) if entry["at_s"] > answer_end_s]
        case "tool_call":
            times = [call["at_s"] for call in calls]
        case "tool_result":
            times = results
        case "reply":
            after = results[:1] if tool else [answer_end_s]
            times = [span.start for t in after for span in speech if span.start >= t]
        case "after_holding":
            held = [
                entry["end_s"] for entry in entries(events, HoldingEntry) if entry["end_s"] > answer_end_s
            ]
            times = [span.start for t in held[:1] for span in speech if span.start > t]
    return times[0] if times else None


class Aimer:
    """Step it on every frame, beside the caller's listening."""

    def __init__(self, voice: ScriptedCaller) -> None:
        self.clear_at = 0.0  # a turn that started sooner would hide the agent's reaction
        self._voice, self._caller = voice, voice.caller
        self._due: list[Interjection] = []
        self._answer_end_s = self._free_at = 0.0
        self._playing: Beside[None] | None = None

    def aim(self, stimuli: Sequence[Interjection]) -> None:
        """Call it as a turn begins, with none, and as it ends."""
        self._due, self._answer_end_s = list(stimuli), self._voice.spoke_until

    def step(self) -> None:
        if self._playing and self._playing.step():
            return
        self._playing, now = None, self._caller.now
        for item in self._due:
            assert item.at
            events, speech = self._caller.events, self._caller.vad.replies
            anchor_s = anchor_time(item.at, item.tool, self._answer_end_s, events, speech)
            late_s = now - anchor_s - (item.offset_s or 0) if anchor_s is not None else -1.0
            if -FRAME_S / 2 <= late_s <= _LATEST_S and now >= self._free_at:
                self._due.remove(item)
                self._play(item, anchor_s)
                return

    def _play(self, item: Interjection, anchor_s: float | None) -> None:
        voice = self._voice
        self._playing = Beside(
            voice.say(item, kind_of(item), offset_s=item.offset_s or 0.0, anchor_s=anchor_s, aimed_at=item.at)
        )
        self._playing.step()
        self._free_at, self.clear_at = voice.spoke_until + _APART_S, voice.spoke_until + _REACTION_S
