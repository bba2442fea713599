"""RTVI: the messages that a Pipecat bot sends beside its audio, over any transport."""

import json
import time
from collections.abc import Iterator

from pydantic import Field

from talkover.agents.faults import classify, describe
from talkover.agents.interface import (
    Briefing,
    Event,
    Note,
    Session,
    Stage,
    StageName,
    ToolCall,
    ToolResult,
    ToolStatus,
    Transcript,
    TurnCommitted,
)
from talkover.agents.options import Options
from talkover.agents.remote import Remote
from talkover.agents.wire import Json, listed
from talkover.core.files import dig

LABEL, READY = "rtvi-ai", "bot-ready"
VERSION = "2.5.0"
_ROUTINE = ("bot-", "user-", "vad-", "server-message", "llm-function-call")


class RtviOptions(Options):
    ready_ms: int = Field(
        3_000, ge=0, le=15_000, description="how long to wait for bot-ready, which needs RTVI"
    )
    ignore_errors: bool = Field(False, description="go on after an error that the bot does not call fatal")


def client_ready(briefing: Briefing) -> tuple[str, Json]:
    about = {"library": "talkover", "platform_details": {"call_id": briefing.call_id}}
    return "client-ready", {"version": VERSION, "about": about}


def write_message(kind: str, data: Json) -> str:
    return json.dumps({"label": LABEL, "type": kind, "id": kind, "data": data})


async def wait_until_ready(agent: Remote, options: RtviOptions) -> None:
    if not await agent.wait_for_step(READY, options.ready_ms / 1000):
        agent.report(Note("no bot-ready came, so the call began without it"))


class Reader:
    """One call's messages. None carries a time, so a stage is timed by when its two ends arrive."""

    def __init__(self, agent: Remote, options: RtviOptions) -> None:
        self._agent, self._options = agent, options
        self._began: dict[StageName, float] = {}
        self._hears_speech_end = False  # the bot sends its speech detector's events

    def read(self, message: Json) -> Iterator[Event]:
        data, agent = message.get("data"), self._agent
        yield from self._stages(kind := message.get("type"), data)
        match kind:
            case "bot-ready":
                yield Session(None, {"rtvi": dig(data, "version"), "about": dig(data, "about")})
                agent.step_done(READY)
            case "user-transcription" if dig(data, "final"):
                yield Transcript(str(dig(data, "text") or ""), "caller")
            case "user-stopped-speaking":  # which Pipecat sends when it ends the turn
                yield TurnCommitted()
            case "bot-tts-text":
                agent.add_words(f"{dig(data, 'text') or ''} ")
            case "llm-function-call-in-progress":
                yield ToolCall(dig(data, "tool_call_id"), dig(data, "function_name"), dig(data, "arguments"))
            case "llm-function-call-stopped":
                status: ToolStatus = "cancelled" if dig(data, "cancelled") else "done"
                yield ToolResult(dig(data, "tool_call_id"), dig(data, "result"), status)
            case "error" if dig(data, "fatal") or not self._options.ignore_errors:
                yield classify(f"the bot reported {describe(data)}")  # its silence would not be its choice
            case "error" | "error-response":
                yield Note(f"the bot reported {describe(data)}")
            case _ if kind != "metrics" and not str(kind).startswith(_ROUTINE):
                yield from agent.unknown(kind)

    def _stages(self, kind: object, data: object) -> Iterator[Stage]:
        now = time.monotonic()
        match kind:
            case "user-started-speaking" if not self._hears_speech_end:
                self._began["stt"] = now  # only the part after the caller's last word is in a wait
            case "vad-user-started-speaking":
                self._hears_speech_end = True
                self._began.pop("stt", None)
            case "vad-user-stopped-speaking":
                self._began["stt"] = now
            case "metrics":
                if not self._hears_speech_end and (seconds := _metric(data, "processing", "STT")):
                    self._began["stt"] = now - seconds
                if seconds := _metric(data, "ttfb", "TTS"):
                    yield Stage("tts", seconds)
            case "user-transcription" if dig(data, "final") and "stt" in self._began:
                yield Stage("stt", now - self._began["stt"])
            case "user-stopped-speaking":
                self._began.pop("stt", None)
            case "bot-llm-started":
                self._began["llm"] = now
            case "bot-llm-text" | "llm-function-call-started" if "llm" in self._began:
                yield Stage("llm", now - self._began.pop("llm"))
            case "bot-tts-started":
                self._began["tts"] = now
            case "bot-started-speaking" if "tts" in self._began:
                yield Stage("tts", now - self._began.pop("tts"))


def _metric(data: object, name: str, service: str) -> float | None:
    """A processor is named after its class, such as DeepgramSTTService#0."""
    for metric in listed(dig(data, name)):
        if service in str(dig(metric, "processor")).upper() and isinstance(
            value := dig(metric, "value"), float
        ):
            return value
    return None
