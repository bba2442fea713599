"""What a session does beside speaking: its tool calls, the turns that it ends, and each stage of a reply."""

import time
from typing import Any

from livekit.agents.voice import agent_activity, generation

from .pipe import Pipe


def report_actions(session: Any, pipe: Pipe) -> None:
    _report_tools(session, pipe)
    _report_recognition(session, pipe)
    _report_commits(pipe)
    _report_first_output(generation._LLMGenerationData, "ttft", "llm", pipe)
    _report_first_output(generation._TTSGenerationData, "ttfb", "tts", pipe)


def _report_tools(session: Any, pipe: Pipe) -> None:
    def updated(event: Any) -> None:
        update = event.update
        if update.type == "tool_call_started":
            call = update.function_call
            pipe.act("ToolCall", call.call_id, call.name, call.arguments or {})
        elif update.type == "tool_call_ended":
            pipe.act("ToolResult", update.call_id, update.message, update.status)

    session.on("tool_execution_updated", updated)


def _report_recognition(session: Any, pipe: Pipe) -> None:
    """From when its speech detector lets go. LiveKit's own figure counts the silence before that too."""
    stopped_at = None

    def changed_state(event: Any) -> None:
        nonlocal stopped_at
        if "speaking" in (event.old_state, event.new_state):
            stopped_at = None if event.new_state == "speaking" else time.monotonic()

    def transcribed(event: Any) -> None:
        if event.is_final and stopped_at:
            pipe.act("Stage", "stt", time.monotonic() - stopped_at)

    session.on("user_state_changed", changed_state)
    session.on("user_input_transcribed", transcribed)


def _report_commits(pipe: Pipe) -> None:
    """No event tells of a turn whose reply is given up, as after a pause it often is."""
    on_end_of_turn = agent_activity.AgentActivity.on_end_of_turn

    def reported(activity: Any, info: Any) -> object:
        if is_over := on_end_of_turn(activity, info):
            pipe.act("TurnCommitted", info.new_transcript)
        return is_over

    agent_activity.AgentActivity.on_end_of_turn = reported


def _report_first_output(data_class: Any, field: str, stage: str, pipe: Pipe) -> None:
    """As LiveKit notes the time. Its events give it only after the reply, and not at all for a tool call."""

    def set_and_report(data: object, name: str, value: object) -> None:
        object.__setattr__(data, name, value)
        if name == field and value is not None:
            pipe.act("Stage", stage, value)

    data_class.__setattr__ = set_and_report
