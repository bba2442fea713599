"""Deepgram's Voice Agent: binary audio both ways, and JSON for everything else."""

import json
from collections.abc import Iterable
from functools import partial

from pydantic import Field

from talkover.agents import defaults
from talkover.agents.faults import classify, describe
from talkover.agents.interface import (
    Audio,
    Clear,
    Event,
    Note,
    Session,
    Stage,
    ToolCall,
    Transcript,
    TurnCommitted,
)
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.prompts import GREETING
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.wire import Message, PcmStream, listed, pcm_bytes, read_json, without_unset
from talkover.audio.pcm import Pcm
from talkover.core.files import dig

INPUT_RATE, OUTPUT_RATE = 16_000, 24_000
_ROUTINE = ("AgentThinking", "History", "LatencyReport")
_BAD_SETTINGS = ("INVALID_SETTINGS", "UNPARSABLE_CLIENT_MESSAGE")


class DeepgramOptions(ProviderOptions):
    voice: str = Field(defaults.DEEPGRAM.voice, description="the text-to-speech model")
    listen: str = Field(defaults.FLUX.model, description="the speech-to-text model, which also ends turns")
    llm_provider: str = Field("open_ai", description="whose model the target is, such as anthropic or google")
    threshold: float | None = Field(
        None, ge=0.5, le=1, description="how sure Flux must be that a turn is over"
    )
    eager_threshold: float | None = Field(
        None, ge=0.3, le=0.9, description="how sure, to start preparing a reply"
    )
    silence_ms: int | None = Field(
        None, ge=500, le=60_000, description="the silence that ends a turn however unsure Flux is"
    )


class DeepgramAgent(ProviderAgent):
    named_as = "deepgram:MODEL, with -o llm_provider= unless it is OpenAI's"
    input_rate = INPUT_RATE

    def __init__(self, model: str, options: DeepgramOptions, keys: Keys) -> None:
        super().__init__(defaults.DEEPGRAM, options, keys, "Authorization: Token")
        self._model, self._options = model, options
        self._stream = PcmStream()

    async def handshake(self) -> None:
        options = self._options
        listen = {
            "type": "deepgram",
            "version": "v2" if options.listen.startswith("flux") else "v1",
            "model": options.listen,
            "eot_threshold": options.threshold,
            "eager_eot_threshold": options.eager_threshold,
            "eot_timeout_ms": options.silence_ms,
        }
        agent = {
            "listen": {"provider": listen},
            "think": {
                "provider": {"type": options.llm_provider, "model": self._model},
                "prompt": self.prompt,
                "functions": self.offer_tools() or None,
            },
            "speak": {"provider": {"type": "deepgram", "model": options.voice}},
            "greeting": GREETING if self.briefing.greet else None,
        }
        audio = {
            "input": {"encoding": "linear16", "sample_rate": INPUT_RATE},
            "output": {"encoding": "linear16", "sample_rate": OUTPUT_RATE, "container": "none"},
        }
        await self.expect("Welcome")
        await self.send(without_unset({"type": "Settings", "audio": audio, "agent": agent}))
        await self.expect("SettingsApplied")
        self.report(Session(None, {"requested": without_unset(agent)}))  # the server echoes nothing

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(pcm_bytes(frame))

    async def _send_result(self, call: ToolCall, result: object) -> None:
        await self.send(
            {"type": "FunctionCallResponse", "id": call.id, "name": call.name, "content": json.dumps(result)}
        )

    def decode(self, message: Message) -> Iterable[Event]:
        if isinstance(message, bytes):
            yield Audio(self._stream.samples(message), OUTPUT_RATE)
            return
        event = read_json(message)
        match kind := event.get("type"):
            case "UserStartedSpeaking":
                self._stream.restart()
                yield Clear()
            case "AgentAudioDone":
                self._stream.restart()
            case "ConversationText":
                yield Transcript(
                    str(event.get("content", "")), "caller" if event.get("role") == "user" else "agent"
                )
            case "EndOfTurn":
                yield TurnCommitted()
            case "AgentStartedSpeaking":
                llm_s, tts_s = event.get("ttt_latency"), event.get("tts_latency")
                if isinstance(llm_s, int | float) and isinstance(tts_s, int | float):
                    yield from (Stage("llm", llm_s, ended_ago_s=tts_s), Stage("tts", tts_s))
            case "FunctionCallRequest":
                for function in listed(event.get("functions")):
                    yield (call := ToolCall(*(dig(function, key) for key in ("id", "name", "arguments"))))
                    self.run_tool(call, partial(self._send_result, call))
            case "FunctionCallCancelled":
                for function in listed(event.get("functions")):
                    yield from self.cancel_tool(dig(function, "id"))
            case "Welcome" | "SettingsApplied":
                self.step_done(kind)
            case "Warning":
                yield Note(f"the server reported {describe(event)}")
            case "Error":
                yield classify(
                    f"the server reported {describe(event)}", fatal=event.get("code") in _BAD_SETTINGS
                )
            case _ if kind not in _ROUTINE:
                yield from self.unknown(kind)


KIND = Kind(
    "Deepgram Voice Agent, around a text model",
    DeepgramAgent,
    DeepgramOptions,
    target="MODEL",
    default_target=defaults.DEEPGRAM.model,
    keys=("DEEPGRAM_API_KEY",),
)
