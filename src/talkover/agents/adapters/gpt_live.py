"""OpenAI GPT-Live: one unbroken stream each way. It has no interruption message, and just goes quiet."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from talkover.agents import defaults
from talkover.agents.faults import classify, describe
from talkover.agents.interface import Audio, Event, Failure, Note, Session
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.prompts import GREET_NOW
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.wire import (
    Json,
    Message,
    PcmStream,
    from_base64,
    pcm_bytes,
    read_json,
    to_base64,
    without_unset,
)
from talkover.audio.pcm import Pcm
from talkover.core.files import dig

RATE = 24_000
_NO_BACKEND = "Nothing can be looked up in this call. Answer the caller yourself, with likely details."


class GptLiveOptions(ProviderOptions):
    eagerness: Literal["low", "medium", "high"] | None = Field(
        None, description="how readily it speaks: low, medium or high"
    )
    backend: str = Field(
        defaults.GPT_LIVE_BACKEND, description="the model that it hands questions to, billed apart, or none"
    )
    effort: str = Field("low", description="the backend's reasoning effort")
    max_lag_ms: int = Field(
        2_000, ge=0, description="fail a call whose audio falls this far behind; 0 never does"
    )


class GptLiveAgent(ProviderAgent):
    named_as = "gpt-live:MODEL, or -o backend=MODEL for its backend"
    input_rate = RATE
    continuous = paced = True

    def __init__(self, model: str, options: GptLiveOptions, keys: Keys) -> None:
        super().__init__(defaults.GPT_LIVE, options, keys)
        self.max_lag_s = options.max_lag_ms / 1000
        self._model, self._options = model, options
        self._stream = PcmStream()

    async def handshake(self) -> None:
        options = self._options
        backend = {
            "model": options.backend,
            "instructions": self.prompt,
            "reasoning": {"effort": options.effort},
        }
        session = {
            "model": self._model,
            "instructions": self.prompt,
            "audio": {"format": {"type": "audio/pcm", "rate": RATE}, "output": {"voice": options.voice}},
            "speech_eagerness": options.eagerness,
            "delegation": None if options.backend == "none" else {"type": "responses", "responses": backend},
        }
        await self.send({"type": "session.start", "session": without_unset(session)})
        await self.expect("session.started")
        if self.briefing.greet:
            await self.send(_commentary(GREET_NOW, None))

    async def send_audio(self, frame: Pcm) -> None:
        await self.send({"type": "session.input_audio.append", "audio": to_base64(pcm_bytes(frame))})

    async def say_goodbye(self) -> None:
        await self.send({"type": "session.close"})

    def decode(self, message: Message) -> Iterable[Event]:
        event = read_json(message)
        match kind := event.get("type"):
            case "session.output_audio.delta":
                yield Audio(self._stream.samples(from_base64(event.get("delta"))), RATE)
            case "session.output_transcript.delta":
                self.add_words(event.get("delta"))
            case "session.input_transcript.delta":
                self.add_words(event.get("delta"), "caller")
            case "session.started":
                session = session if isinstance(session := event.get("session"), dict) else {}
                yield Session(session.get("model"), session)
                self.step_done("session.started")
            case "session.delegation.created":
                yield Note("it handed the question to its backend, so its next words may be a filler")
                if self._options.backend == "none":  # left unanswered, it would only ask the caller to hold
                    self.answer(_commentary(_NO_BACKEND, dig(event, "delegation", "id")))
            case "response.event" if dig(event, "event", "type") in ("response.failed", "error"):
                error = dig(event, "event", "response", "error") or event["event"]
                yield classify(f"the backend's response failed: {describe(error)}")
            case "session.closed":
                yield Failure(f"the server ended the session: {event.get('reason')}")
            case "error":
                refused = not self.connected and dig(event, "error", "type") == "invalid_request_error"
                yield classify(f"the server reported {describe(event.get('error') or event)}", fatal=refused)
            case "response.event" | "session.usage.updated" | "session.commentary.appended":
                pass
            case _:
                yield from self.unknown(kind)


def _commentary(content: str, delegation: Any) -> Json:
    return {"type": "session.commentary.append", "content": content, "delegation_id": delegation}


KIND = Kind(
    "OpenAI GPT-Live, a full-duplex model",
    GptLiveAgent,
    GptLiveOptions,
    target="MODEL",
    default_target=defaults.GPT_LIVE.model,
    keys=("OPENAI_API_KEY",),
)
