"""Amazon Nova Sonic. Each message is `{"event": {NAME: {...}}}`, on Bedrock's two-way stream."""

import asyncio
import contextlib
import json
import uuid
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from talkover.agents import defaults, remote
from talkover.agents.faults import Fault
from talkover.agents.interface import Audio, Clear, Event, Failure, HangUp, Session, ToolCall, Transcript
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.prompts import GREET_NOW, prompt_for
from talkover.agents.provider import LimitOptions
from talkover.agents.tool_runner import ToolRunner
from talkover.agents.web import check_address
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
from talkover.core.errors import CallError
from talkover.core.files import dig
from talkover.core.http import is_loopback

INPUT_RATE, OUTPUT_RATE = 16_000, 24_000
_ROUTINE = ("completionStart", "completionEnd", "usageEvent", "userSpeechStart", "userSpeechEnd")
_CLOSE_S = 2.0  # for each step of closing
_TEXT = {"mediaType": "text/plain"}
_LPCM = {
    "mediaType": "audio/lpcm",
    "sampleSizeBits": 16,
    "channelCount": 1,
    "encoding": "base64",
    "audioType": "SPEECH",
}


class NovaOptions(LimitOptions):
    region: str = Field("us-east-1", pattern="^[a-z0-9-]+$", description="the AWS region")
    url: str | None = Field(None, description="another Bedrock endpoint")
    prompt: str | None = Field(None, description="the system prompt, in place of the default ones")
    voice: str = Field(defaults.NOVA.voice, description="the provider's name for a voice")
    end_sensitivity: Literal["low", "medium", "high"] | None = Field(
        None, description="to the end of a turn: low, medium or high"
    )

    def needs_keys(self, target: str) -> bool:
        return not is_loopback(self.url or "")


class NovaAgent(ToolRunner):
    named_as = "nova:MODEL"
    input_rate = INPUT_RATE

    def __init__(self, model: str, options: NovaOptions, keys: Keys) -> None:
        from talkover.agents.adapters.bedrock import BedrockStream

        if options.url:
            check_address(
                options.url, ("http", "https"), "-o url=https://bedrock-runtime.us-east-1.amazonaws.com"
            )
        super().__init__(options.url or "", keys)
        self._model, self._options = model, options
        self.max_call_s = options.max_call_s or defaults.NOVA.max_call_s
        self._link = BedrockStream(model, options.region, options.url, keys)
        self._prompt = {"promptName": str(uuid.uuid4())}
        self._microphone = self._content()
        self._reader: asyncio.Task[None] | None = None
        self._stream = PcmStream()
        self._planned = self._cleared = False

    async def open(self) -> None:
        sensitivity = self._options.end_sensitivity
        session = {
            "inferenceConfiguration": {
                "maxTokens": 1024,
                "topP": 0.9,
                "temperature": 0.7,
            },  # it has no defaults
            "turnDetectionConfiguration": {"endpointingSensitivity": sensitivity and sensitivity.upper()},
        }
        voice = {**_LPCM, "sampleRateHertz": OUTPUT_RATE, "voiceId": self._options.voice}
        microphone = {
            "type": "AUDIO",
            "role": "USER",
            "interactive": True,
            "audioInputConfiguration": {**_LPCM, "sampleRateHertz": INPUT_RATE},
        }
        try:
            async with asyncio.timeout(remote.HANDSHAKE_TIMEOUT_S):
                await self._link.open()
                self._reader = asyncio.create_task(self._read())
                await self._send("sessionStart", without_unset(session))
                await self._send(
                    "promptStart",
                    {**self._prompt, "textOutputConfiguration": _TEXT, "audioOutputConfiguration": voice}
                    | self._tool_settings(),
                )
                await self._send_text("SYSTEM", prompt_for(self.briefing, self._options.prompt))
                await self._send("contentStart", self._microphone | microphone)
                await self.send_audio(
                    np.zeros(INPUT_RATE // 50, np.int16)
                )  # in case its answer waits for audio
                await self.expect("answer from Bedrock")
        except TimeoutError:
            raise CallError(
                f"the handshake hung: no answer from Bedrock within {remote.HANDSHAKE_TIMEOUT_S:g} s"
            ) from None
        requested = {"model": self._model, "voiceId": self._options.voice, **without_unset(session)}
        self.report(Session(None, {"requested": requested}))  # the server echoes nothing
        if self.briefing.greet:
            await self._send_text("USER", GREET_NOW)

    def _tool_settings(self) -> Json:
        specs = [
            {
                "name": tool["name"],
                "description": tool["description"],
                "inputSchema": {"json": json.dumps(tool["parameters"])},
            }
            for tool in self.offer_tools()
        ]
        settings = {
            "toolUseOutputConfiguration": {"mediaType": "application/json"},
            "toolConfiguration": {"tools": [{"toolSpec": spec} for spec in specs]},
        }
        return settings if specs else {}

    async def _send_result(self, call: ToolCall, result: object) -> None:
        content, of_the_call = (
            self._content(),
            {"toolUseId": call.id, "type": "TEXT", "textInputConfiguration": _TEXT},
        )
        kind = {
            "type": "TOOL",
            "role": "TOOL",
            "interactive": False,
            "toolResultInputConfiguration": of_the_call,
        }
        await self._send("contentStart", content | kind)
        await self._send("toolResult", content | {"content": json.dumps({"result": result})})
        await self._send("contentEnd", content)

    async def send_audio(self, frame: Pcm) -> None:
        await self._send("audioInput", self._microphone | {"content": to_base64(pcm_bytes(frame))})

    async def close(self) -> None:
        """The stream is ended in order, and the reader is cancelled only if it outlasts the connection."""
        self.stop_tools()
        say_goodbye = self.connected and not self.ended
        self.ended = self.ended or HangUp()  # ours, so nothing that follows is reported
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_S):
                if say_goodbye:
                    await self._say_goodbye()
                await self._link.end_input()
        await self._wait_for_reader()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_S):
                await self._link.close()
        await self._wait_for_reader()
        if self._reader:
            self._reader.cancel()

    async def _say_goodbye(self) -> None:
        with contextlib.suppress(Fault):
            await self._link.send(_message("contentEnd", self._microphone))
            await self._link.send(_message("promptEnd", self._prompt))
            await self._link.send(_message("sessionEnd", {}))

    async def _wait_for_reader(self) -> None:
        if self._reader:
            await asyncio.wait([self._reader], timeout=_CLOSE_S)

    def _content(self) -> Json:
        return self._prompt | {"contentName": str(uuid.uuid4())}

    async def _send_text(self, role: str, text: str) -> None:
        content = self._content()
        kind = {"type": "TEXT", "role": role, "interactive": role == "USER", "textInputConfiguration": _TEXT}
        await self._send("contentStart", content | kind)
        await self._send("textInput", content | {"content": text})
        await self._send("contentEnd", content)

    async def _send(self, name: str, body: Json) -> None:
        try:
            await self._link.send(_message(name, body))
        except Fault as fault:
            if self._reader:  # it knows why the stream was closed
                await asyncio.wait([self._reader], timeout=0.5)
            self.report(fault.failure)

    async def _read(self) -> None:
        try:
            await self._link.accepted()
            self.step_done("answer from Bedrock")
            while not isinstance(self.ended, Failure) and (message := await self._link.receive()) is not None:
                await self.deliver(self.decode(message))
            self.report(Failure("Bedrock ended the stream, as it does after 8 minutes"))
        except Fault as fault:
            self.report(fault.failure)
        except Exception as error:
            self.report(remote.reading_failure(error))

    def decode(self, message: Message) -> Iterable[Event]:
        events = read_json(message).get("event")
        for name, body in events.items() if isinstance(events, dict) else [(None, None)]:
            match name:
                case "audioOutput":
                    self._cleared = False
                    yield Audio(self._stream.samples(from_base64(dig(body, "content"))), OUTPUT_RATE)
                case "contentStart":
                    self._planned = "SPECULATIVE" in str(dig(body, "additionalModelFields"))
                case "textOutput" if _says_interrupted(dig(body, "content")):
                    yield from self._interrupt()
                case "textOutput":
                    if not self._planned:
                        yield Transcript(
                            str(dig(body, "content") or ""),
                            "caller" if dig(body, "role") == "USER" else "agent",
                        )
                case "toolUse":
                    call = ToolCall(*(dig(body, key) for key in ("toolUseId", "toolName", "content")))
                    yield call
                    self.run_tool(call, partial(self._send_result, call))
                case "contentEnd":
                    if dig(body, "stopReason") == "INTERRUPTED":
                        yield from self._interrupt()
                    elif dig(body, "type") == "AUDIO":
                        self._stream.restart()
                case _ if name not in _ROUTINE:
                    yield from self.unknown(name)

    def _interrupt(self) -> Iterable[Clear]:
        """Clear once, though Nova announces each interruption in two ways."""
        self._stream.restart()
        if not self._cleared:
            self._cleared = True
            yield Clear()


def _message(name: str, body: Json) -> bytes:
    return json.dumps({"event": {name: body}}).encode()


def _says_interrupted(text: Any) -> bool:
    try:
        return isinstance(text, str) and read_json(text).get("interrupted") is True
    except ValueError:
        return False


KIND = Kind(
    "Amazon Nova Sonic on Bedrock",
    NovaAgent,
    NovaOptions,
    target="MODEL",
    default_target=defaults.NOVA.model,
    keys=("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    optional_keys=("AWS_SESSION_TOKEN",),
    extra=Extra("nova", ("aws_sdk_bedrock_runtime", "awscrt")),
)
