"""What a call's spans say that the agent did: LiveKit's, Pipecat's, and OpenTelemetry's own for tools."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from talkover.agents.interface import (
    Action,
    Stage,
    StageName,
    ToolCall,
    ToolResult,
    Transcript,
    TurnCommitted,
)

_TOOL_KEYS = {
    "name": ("gen_ai.tool.name", "lk.function_tool.name", "tool.function_name"),
    "id": ("gen_ai.tool.call.id", "lk.function_tool.id", "tool.call_id"),
    "arguments": ("gen_ai.tool.call.arguments", "lk.pii.function_tool.arguments", "tool.arguments"),
    "result": ("gen_ai.tool.call.result", "lk.pii.function_tool.output", "tool.result"),
}
# Each span that is a stage, with the attribute that holds the seconds to its first output.
_STAGES: dict[str, tuple[StageName, str]] = {
    "llm": ("llm", "metrics.ttfb"),
    "tts": ("tts", "metrics.ttfb"),
    "llm_node": ("llm", "lk.response.ttft"),
    "tts_node": ("tts", "lk.response.ttfb"),
}
_OTHER_KEYS = (
    *("metrics.ttfb", "transcript", "is_final", "lk.response.ttft", "lk.response.ttfb"),
    *(
        "lk.function_tool.is_error",
        "lk.pii.user_transcript",
        "lk.transcription_delay",
        "lk.end_of_turn_delay",
    ),
)
_USED = {*_OTHER_KEYS, *(key for keys in _TOOL_KEYS.values() for key in keys)}
_AFTER_A_TOOL_S = 0.5  # a model that starts this soon after one is answering it
_SAME_CLOCK_S = 1.0

Timed = tuple[float, Action | Transcript]  # on the agent's clock


class TraceSpan(NamedTuple):
    trace_id: str
    id: str
    name: str
    start: float  # in seconds since 1970
    end: float
    attributes: Mapping[str, Any]
    has_failed: bool = False


def without_the_unused(span: TraceSpan) -> TraceSpan:
    """A model's span may hold the whole prompt."""
    return span._replace(attributes={key: value for key, value in span.attributes.items() if key in _USED})


def is_a_tool(span: TraceSpan) -> bool:
    return _of_a_tool(span, "name") is not None


def actions_in(spans: Sequence[TraceSpan]) -> Iterator[Timed]:
    tools = list(filter(is_a_tool, spans))
    for span in tools:
        yield from _tool(span)
    for span in spans:
        if span.name in _STAGES and (seconds := _seconds(span, _STAGES[span.name][1])) is not None:
            yield span.start + seconds, Stage(_STAGES[span.name][0], seconds)
        if span.name == "user_turn":
            yield from _livekit_turn(span)
        elif span.name == "stt" and span.attributes.get("is_final", True):
            yield span.end, Transcript(str(span.attributes.get("transcript", "")), "caller")
            if (seconds := _seconds(span, "metrics.ttfb")) is not None:
                yield span.end, Stage("stt", seconds)
        # Pipecat has no span for the end of a turn, but asks its model at once.
        elif span.name == "llm" and not any(abs(span.start - tool.end) < _AFTER_A_TOOL_S for tool in tools):
            yield span.start, TurnCommitted()


def _tool(span: TraceSpan) -> Iterator[Timed]:
    id_ = str(_of_a_tool(span, "id") or span.id)
    if span.name != "llm_tool_result":  # Pipecat has two spans for a speech model's tool
        yield span.start, ToolCall(id_, _of_a_tool(span, "name"), _of_a_tool(span, "arguments"))
    if span.name != "llm_tool_call":
        has_failed = span.has_failed or span.attributes.get("lk.function_tool.is_error")
        yield span.end, ToolResult(id_, _of_a_tool(span, "result"), "error" if has_failed else "done")


def _livekit_turn(span: TraceSpan) -> Iterator[Timed]:
    """Both of its delays count from the end of the caller's speech."""
    text = str(span.attributes.get("lk.pii.user_transcript", ""))
    if (turn_s := _seconds(span, "lk.end_of_turn_delay")) is None:
        return
    yield span.end, TurnCommitted(text)
    if seconds := _seconds(span, "lk.transcription_delay"):
        yield span.end - turn_s + seconds, Stage("stt", seconds)


def _of_a_tool(span: TraceSpan, part: str) -> Any:
    return next((span.attributes[key] for key in _TOOL_KEYS[part] if key in span.attributes), None)


def _seconds(span: TraceSpan, key: str) -> float | None:
    value = span.attributes.get(key)
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def start_on_its_clock(spans: Sequence[TraceSpan], started_at: float, first_sound_s: float | None) -> float:
    """When the call began by the agent's clock. That is ours, unless its first sound shows otherwise."""
    sounds = [span.start for span in spans if span.name == "agent_speaking"]
    sounds += [t for t, action in actions_in(spans) if isinstance(action, Stage) and action.name == "tts"]
    if not sounds or first_sound_s is None:
        return started_at
    fitted = min(sounds) - first_sound_s
    began_in_the_call = abs(min(span.start for span in spans) - started_at) <= _SAME_CLOCK_S
    return started_at if began_in_the_call or abs(fitted - started_at) <= _SAME_CLOCK_S else fitted
