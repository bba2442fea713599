"""RTVI: the messages that a Pipecat bot sends beside its audio, over any transport."""

import json
from collections.abc import Iterable

from pydantic import Field

from talkover.agents.faults import classify, describe
from talkover.agents.interface import Event, Note, Session, Transcript
from talkover.agents.options import Options
from talkover.agents.remote import Remote
from talkover.agents.wire import Json
from talkover.core.files import dig

LABEL, READY = "rtvi-ai", "bot-ready"
VERSION = "2.5.0"
CLIENT_READY = ("client-ready", {"version": VERSION, "about": {"library": "talkover"}})
_ROUTINE = ("bot-", "user-", "vad-", "metrics", "server-message", "llm-function-call")


class RtviOptions(Options):
    ready_ms: int = Field(
        3_000, ge=0, le=15_000, description="how long to wait for bot-ready, which needs RTVI"
    )
    ignore_errors: bool = Field(False, description="go on after an error that the bot does not call fatal")


def write_message(kind: str, data: Json) -> str:
    return json.dumps({"label": LABEL, "type": kind, "id": kind, "data": data})


async def wait_until_ready(agent: Remote, options: RtviOptions) -> None:
    if not await agent.wait_for_step(READY, options.ready_ms / 1000):
        agent.report(Note("no bot-ready came, so the call began without it"))


def read_message(agent: Remote, message: Json, options: RtviOptions) -> Iterable[Event]:
    data = message.get("data")
    match kind := message.get("type"):
        case "bot-ready":
            yield Session(None, {"rtvi": dig(data, "version"), "about": dig(data, "about")})
            agent.step_done(READY)
        case "user-transcription" if dig(data, "final"):
            yield Transcript(str(dig(data, "text") or ""), "caller")
        case "bot-tts-text":
            agent.add_words(f"{dig(data, 'text') or ''} ")
        case "error" if dig(data, "fatal") or not options.ignore_errors:
            yield classify(f"the bot reported {describe(data)}")  # its silence would not be its choice
        case "error" | "error-response":
            yield Note(f"the bot reported {describe(data)}")
        case _ if not str(kind).startswith(_ROUTINE):
            yield from agent.unknown(kind)
