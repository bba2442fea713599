"""Logging what an agent says that it did. A bad event is counted, and never fails the call."""

from typing import get_args

from talkover.agents.interface import Action, Stage, StageName, ToolCall, ToolResult, Transfer, TurnCommitted
from talkover.agents.users_data import MAX_TEXT, cleaned_action
from talkover.calls import log
from talkover.core.files import digest

MAX_ACTIONS = 5_000  # in one call
_MAX_NAME = 200
_MAX_STAGE_S = 3600
_AT_ONCE_S = 0.05  # the same event twice within this time is one


class ActionLog:
    def __init__(self, events: log.Log) -> None:
        self._events, self._count = events, 0
        self._last_seen: dict[str, float] = {}

    def add(self, action: Action, at_s: float) -> None:
        self._count += 1
        if self._count > MAX_ACTIONS:
            if self._count == MAX_ACTIONS + 1:  # any of those that follow may be a tool call
                self.count("missing", ToolCall.__name__, at_s)
        elif not (entry := _entry(cleaned_action(action), at_s)):
            self.count("malformed", type(action).__name__, at_s)
        elif self._is_repeated(entry):
            self.count("repeated", type(action).__name__, at_s)
        else:
            self._events.append(entry)

    def count(self, problem: log.Problem, event: str, at_s: float) -> None:
        self._events.append(log.BadEventEntry(type="bad_event", at_s=at_s, problem=problem, event=event))

    def _is_repeated(self, entry: log.Entry) -> bool:
        """A tool's events have an id, so those are known again however much later they come."""
        key = digest({**entry, "at_s": None})
        last_s, self._last_seen[key] = self._last_seen.get(key), entry["at_s"]
        return last_s is not None and ("id" in entry or abs(entry["at_s"] - last_s) <= _AT_ONCE_S)


def _entry(action: Action, at_s: float) -> log.Entry | None:
    """None if it is malformed."""
    match action:
        case ToolCall(str() | int() as id_, str() | None as name, dict() | None as arguments) if id_ != "":
            name = _short(name) if name else None
            return log.ToolCallEntry(
                type="tool_call", at_s=at_s, id=_short(id_), name=name, arguments=arguments
            )
        case ToolResult(str() | int() as id_, result, "done" | "error" | "cancelled" as status):
            return log.ToolResultEntry(
                type="tool_result", at_s=at_s, id=_short(id_), result=result, status=status
            )
        case TurnCommitted(str(text)):
            return log.CommitEntry(type="turn_committed", at_s=at_s, text=_short(text, MAX_TEXT))
        case Stage(name, seconds, ago_s) if (
            name in get_args(StageName) and _is_time(seconds) and _is_time(ago_s)
        ):
            at_s, seconds = round(at_s - ago_s, 4), round(float(seconds), 4)
            return log.StageEntry(type="stage", at_s=float(at_s), name=name, duration_s=seconds)
        case Transfer(str(to)):
            return log.TransferEntry(type="transfer", at_s=at_s, to=_short(to))
    return None


def _is_time(seconds: object) -> bool:
    return isinstance(seconds, int | float) and 0 <= seconds <= _MAX_STAGE_S


def _short(text: str | int, length: int = _MAX_NAME) -> str:
    return str(text)[:length].encode(errors="replace").decode()
