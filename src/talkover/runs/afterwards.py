"""What a run finds out after each call: its traces, and the user's own state."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from talkover.agents.interface import Stage, ToolCall, ToolResult, Transcript, TurnCommitted
from talkover.agents.users_data import MAX_TEXT
from talkover.calls import log
from talkover.calls.line import Line
from talkover.runs.state import AskState, state_of
from talkover.runs.trace_receiver import Receiver
from talkover.runs.trace_spans import TraceSpan, actions_in, start_on_its_clock
from talkover.suites.conversation.play import follows_the_agent, planned_call
from talkover.suites.suite import Call

TRACE_WAIT_S = 8.0  # exporters send every 5 s by default
_POLL_S = 0.1
_ENTRIES: dict[type, type[log.Entry]] = {
    ToolCall: log.ToolCallEntry,
    ToolResult: log.ToolCallEntry,
    TurnCommitted: log.CommitEntry,
    Stage: log.StageEntry,
}


@dataclass(frozen=True)
class Afterwards:
    receiver: Receiver | None = None
    ask_state: AskState | None = None

    async def add_to(self, line: Line, call: Call) -> None:
        if line.failure:
            return
        rules = planned_call(call)["rules"] if follows_the_agent(call) else None
        if self.receiver:
            await _add_traces(line, self.receiver, checks_tools=bool(rules and rules.get("tools")))
        if self.ask_state and rules and rules.get("state"):
            line.events.append(await state_of(self.ask_state, line.call_id, line.elapsed_s))


async def _add_traces(line: Line, receiver: Receiver, *, checks_tools: bool) -> None:
    deadline = time.monotonic() + TRACE_WAIT_S
    is_only_source = not log.entries(line.events, log.ToolsShownEntry)
    if checks_tools and is_only_source:  # another service's exporter may yet send a tool's span
        await asyncio.sleep(TRACE_WAIT_S)
    while not _is_whole(receiver.spans_of(line.call_id), line) and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_S)
    await asyncio.sleep(3 * _POLL_S)  # for the rest of what was sent with the last
    spans = receiver.spans_of(line.call_id)
    receiver.forget(line.call_id)
    distinct = list({span.id: span for span in spans}.values())
    problems: list[log.Problem] = ["repeated"] * (len(distinct) < len(spans))
    problems += ["malformed"] * bool(receiver.malformed)
    receiver.malformed = 0
    if is_only_source and (receiver.has_late_tools or not _is_whole(spans, line)):
        problems.append("late" if spans else "missing")
    for problem in problems:
        line.actions.count(problem, "trace", line.elapsed_s)
    _log_actions(distinct, line)


def _is_whole(spans: Sequence[TraceSpan], line: Line) -> bool:
    """Spans are sent in the order in which they end, so a late enough one shows that all came."""
    if not spans:
        return False
    start = start_on_its_clock(spans, line.started_at, line.first_audio_s)
    return max(span.end for span in spans) - start >= line.last_reply_s


def _log_actions(spans: Sequence[TraceSpan], line: Line) -> None:
    """What the agent has already told in events of its own is not taken twice."""
    start = start_on_its_clock(spans, line.started_at, line.first_audio_s)
    told = {action for action, entry in _ENTRIES.items() if log.entries(line.events, entry)}
    has_words = any(entry["speaker"] == "caller" for entry in log.entries(line.events, log.TranscriptEntry))
    for t, action in sorted(actions_in(spans), key=lambda timed: timed[0]):
        at_s = round(max(0.0, t - start), 4)
        if not isinstance(action, Transcript):
            if type(action) not in told:
                line.actions.add(action, at_s)
        elif not has_words:
            text = action.text[:MAX_TEXT]
            line.events.append(log.TranscriptEntry(type="transcript", at_s=at_s, speaker="caller", text=text))
