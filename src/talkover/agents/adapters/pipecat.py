"""A Pipecat bot's WebSocket transport, with the protobuf serializer and perhaps RTVI."""

import io
import wave
from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic import Field

from talkover.agents.adapters import rtvi
from talkover.agents.adapters.pipecat_frames import audio_frame, read_frame, rtvi_frame
from talkover.agents.interface import Audio, Clear, Event, Note, Transcript
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Message, PcmStream, read_json
from talkover.audio.pcm import Pcm


class PipecatOptions(SocketOptions, rtvi.RtviOptions):
    rate: int = Field(16_000, ge=8_000, le=48_000, multiple_of=50, description="the bot's input rate, in Hz")


class PipecatAgent(SocketAgent):
    keypad = True

    def __init__(self, url: str, options: PipecatOptions, keys: Keys) -> None:
        check_address(
            url, ("ws", "wss"), "pipecat:ws://localhost:7860/ws-client or webrtc:http://localhost:7860"
        )
        super().__init__(url, options, keys)
        self.input_rate = options.rate
        self._options = options
        self._stream, self._rtvi = PcmStream(), rtvi.Reader(self, options)
        self._has_rtvi = self._has_interruption_frames = False

    async def handshake(self) -> None:
        await self.send(rtvi_frame(*rtvi.client_ready(self.briefing)))
        await rtvi.wait_until_ready(self, self._options)

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(audio_frame(frame, self.input_rate))

    async def press(self, key: str) -> None:
        if not self._has_rtvi:
            self.report(Note("a key was pressed, but the bot has no RTVI to take it", warning=True))
        await self.send(rtvi_frame("dtmf", {"buttons": [key]}))

    def decode(self, message: Message) -> Iterable[Event]:
        kind, body = read_frame(message)
        match kind:
            case "audio":
                self.step_done(rtvi.READY)  # waiting any longer would queue its greeting up
                if body.audio:
                    yield self._audio(body)
            case "interruption":
                self._has_interruption_frames = True
                self._stream.restart()
                yield Clear()
            case "message":
                yield from self._message(body.data)
            case "text" | "transcription":
                if not self._has_rtvi:  # which repeats them
                    yield Transcript(body.text, "agent" if kind == "text" else "caller")
            case _:
                yield from self.unknown(None)

    def _audio(self, body: Any) -> Audio:
        data, channels = body.audio, body.num_channels or 1
        if not body.sample_rate or channels > 8:
            raise ValueError(f"its audio has {channels} channels at {body.sample_rate} Hz")
        if data[:4] == b"RIFF" and data[8:12] == b"WAVE":
            try:
                with wave.open(io.BytesIO(data)) as file:
                    data = file.readframes(len(data))
            except wave.Error, EOFError, RuntimeError:
                raise ValueError("its audio has a broken WAV header") from None
        samples = self._stream.samples(data)
        if len(samples) % channels:
            raise ValueError(f"its audio does not divide into {channels} channels")
        if channels > 1:
            samples = samples.reshape(-1, channels).mean(axis=1).astype(np.int16)
        return Audio(samples, body.sample_rate)

    def _message(self, text: str) -> Iterable[Event]:
        try:
            message = read_json(text)
        except ValueError:  # a bot may send any value of its own here
            message = {}
        if message.get("label") != rtvi.LABEL:
            yield from self.unknown("message")
            return
        self._has_rtvi = True
        # After an interruption frame, a second clear could hit a new reply.
        if message.get("type") == "bot-interrupted" and not self._has_interruption_frames:
            yield Clear()
        yield from self._rtvi.read(message)


KIND = Kind("A Pipecat bot on its protobuf WebSocket transport", PipecatAgent, PipecatOptions, target="URL")
