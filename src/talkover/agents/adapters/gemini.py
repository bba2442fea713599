"""Google's Gemini Live. A message has no type: its keys say what it holds, and it may hold several things."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

from pydantic import Field

from talkover.agents import defaults
from talkover.agents.faults import classify, describe
from talkover.agents.interface import Audio, Clear, Event, Failure, Note, Session, ToolCall
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.prompts import GREET_NOW
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.wire import (
    Json,
    Message,
    PcmStream,
    from_base64,
    listed,
    pcm_bytes,
    read_json,
    to_base64,
    without_unset,
)
from talkover.audio.pcm import Pcm
from talkover.core.files import dig

INPUT_RATE, OUTPUT_RATE = 16_000, 24_000
_ROUTINE = ("usageMetadata", "sessionResumptionUpdate", "voiceActivity", "voiceActivityDetectionSignal")
_NORMAL_ENDS = (None, "TURN_COMPLETE_REASON_UNSPECIFIED", "NEED_MORE_INPUT")


class GeminiOptions(ProviderOptions):
    silence_ms: int | None = Field(None, ge=0, description="the silence that ends a turn")
    prefix_ms: int | None = Field(None, ge=0, description="the speech that it takes to start a turn")
    start_sensitivity: Literal["low", "high"] | None = Field(
        None, description="to the start of speech: low or high"
    )
    end_sensitivity: Literal["low", "high"] | None = Field(
        None, description="to the end of speech: low or high"
    )
    interrupt: bool | None = Field(None, description="whether the caller's speech cuts a reply off")
    thinking: Literal["low", "medium", "high"] | None = Field(
        None, description="low, medium or high; the extended-thinking model needs it, and others refuse it"
    )


class GeminiAgent(ProviderAgent):
    named_as = "gemini:MODEL"
    input_rate = INPUT_RATE

    def __init__(self, model: str, options: GeminiOptions, keys: Keys) -> None:
        super().__init__(defaults.GEMINI_LIVE, options, keys, "x-goog-api-key")
        self._model = model if "/" in model else f"models/{model}"
        self._options = options
        self._stream = PcmStream()

    async def handshake(self) -> None:
        options = self._options
        start, end = options.start_sensitivity, options.end_sensitivity
        handling = {True: "START_OF_ACTIVITY_INTERRUPTS", False: "NO_INTERRUPTION", None: None}
        setup: Json = {
            "model": self._model,
            "generationConfig": {
                "responseModalities": ["AUDIO"],
                "speechConfig": {"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": options.voice}}},
                "thinkingConfig": {"thinkingLevel": options.thinking and options.thinking.upper()},
            },
            "systemInstruction": {"parts": [{"text": self.prompt}]},
            "realtimeInputConfig": {
                "automaticActivityDetection": {
                    "silenceDurationMs": options.silence_ms,
                    "prefixPaddingMs": options.prefix_ms,
                    "startOfSpeechSensitivity": start and f"START_SENSITIVITY_{start.upper()}",
                    "endOfSpeechSensitivity": end and f"END_SENSITIVITY_{end.upper()}",
                },
                "activityHandling": handling[options.interrupt],
            },
        }
        if tools := self.offer_tools():
            declared = [
                {**tool, "parameters": None, "parametersJsonSchema": tool["parameters"]} for tool in tools
            ]
            setup["tools"] = [{"functionDeclarations": list(map(without_unset, declared))}]
        await self.send(
            {"setup": without_unset(setup) | {"inputAudioTranscription": {}, "outputAudioTranscription": {}}}
        )
        await self.expect("setupComplete")
        self.report(Session(None, {"requested": without_unset(setup)}))  # the server echoes nothing
        if self.briefing.greet:
            await self.send({"realtimeInput": {"text": GREET_NOW}})  # 3.1 takes no clientContent

    async def send_audio(self, frame: Pcm) -> None:
        audio = {"data": to_base64(pcm_bytes(frame)), "mimeType": f"audio/pcm;rate={INPUT_RATE}"}
        await self.send({"realtimeInput": {"audio": audio}})

    def decode(self, message: Message) -> Iterable[Event]:
        if not (parts := read_json(message)) and self.connected:
            self.pings += 1
        for kind, body in parts.items():
            if kind == "serverContent":
                yield from self._content(body)
            elif kind == "setupComplete":
                self.step_done(kind)
            elif kind == "toolCall":
                for function in listed(dig(body, "functionCalls")):
                    yield (
                        call := ToolCall(
                            dig(function, "id"), dig(function, "name"), dig(function, "args") or {}
                        )
                    )
                    self.run_tool(call, partial(self._send_result, call))
            elif kind == "toolCallCancellation":
                for id_ in listed(dig(body, "ids")):
                    yield from self.cancel_tool(id_)
            elif kind == "goAway":
                yield Note(f"the server will end the session at its time limit, in {dig(body, 'timeLeft')}")
            elif kind == "error":
                yield classify(f"the server reported {describe(body)}")
            elif kind not in _ROUTINE:
                yield from self.unknown(kind)

    async def _send_result(self, call: ToolCall, result: object) -> None:
        response = {"id": call.id, "name": call.name, "response": {"output": result}}
        await self.send({"toolResponse": {"functionResponses": [response]}})

    def _content(self, content: Any) -> Iterable[Event]:
        self.add_words(dig(content, "inputTranscription", "text"), "caller")
        self.add_words(dig(content, "outputTranscription", "text"))
        if not isinstance(parts := dig(content, "modelTurn", "parts") or [], list):
            raise ValueError("its parts are not a list")
        for part in parts:
            kind = str(dig(part, "inlineData", "mimeType") or "audio/pcm")
            if dig(part, "inlineData") is None or dig(part, "thought") or not kind.startswith("audio/"):
                continue
            if not (pcm := re.fullmatch(r"audio/pcm(?:; ?rate=([1-9]\d{3,5}))?", kind)):
                raise ValueError(f"its audio is {kind}, not PCM")
            data = from_base64(dig(part, "inlineData", "data") or "")  # an empty one is left out
            yield Audio(self._stream.samples(data), int(pcm[1] or OUTPUT_RATE))
        if dig(content, "interrupted"):
            yield Clear()
        if dig(content, "interrupted") or dig(content, "turnComplete"):
            self._stream.restart()
            self.end_words()
        if (why := dig(content, "turnCompleteReason")) not in _NORMAL_ENDS:
            yield Failure(f"a response failed: {why}")


KIND = Kind(
    "Google Gemini Live",
    GeminiAgent,
    GeminiOptions,
    target="MODEL",
    default_target=defaults.GEMINI_LIVE.model,
    keys=("GEMINI_API_KEY",),
)
