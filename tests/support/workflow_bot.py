"""A garage's booking bot on Pipecat, shaped like the agents that teams ship. It knows nothing of talkover.

It leads the call with answers of about 5 s, says a holding line before a tool call, asks whether a silent
caller is still there, and hangs up after its goodbye. Silero and Smart Turn take the turns, as in
pipecat_bot.py, and recordings stand in for STT, LLM and TTS. With the setting `stt=true` it recognises the
caller's words with Whisper, and reads the phone number back. That needs talkover's transcribe extra.

    python tests/support/workflow_bot.py --log bot-log
    talkover run --agent twilio:ws://127.0.0.1:8765/ws
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "examples"))

import pipecat_bot  # first, since it sets what the libraries read on import

# isort: split
import asyncio
import json
import random
import re
import time
from collections.abc import Coroutine
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
import soundfile
import soxr
from fastapi import FastAPI, WebSocket
from pipecat.frames.frames import (
    CancelFrame,
    ClientConnectedFrame,
    EndFrame,
    EndWorkerFrame,
    Frame,
    InputAudioRawFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.serializers.protobuf import ProtobufFrameSerializer
from pipecat.serializers.vonage import VonageFrameSerializer
from pydantic import BeforeValidator, Field

LINES = Path(__file__).parent / "workflow_lines"
IDLE_S = 6.0
IDLE_PROMPTS = 2
ENOUGH_HEARD = 0.8  # a question that was cut off sooner than this is asked again
STT_MODEL = "openai/whisper-base"
STT_LEAD_S = 0.6  # of audio from before Pipecat has noticed the caller

Question = Literal["name", "car", "phone", "again", "slot", "confirm"]

app = FastAPI(openapi_url=None)


class Settings(pipecat_bot.Settings):
    barge_in: bool = True
    stt: bool = False
    think_secs: float = Field(0.5, ge=0, le=60)
    tool_secs: float | None = Field(None, ge=0, le=60)
    order: Annotated[list[Question], BeforeValidator(lambda text: text.split(","))] = Field(
        ["name", "car", "phone", "slot", "confirm"]
    )


@cache
def recording(line: str, rate: int) -> bytes:
    samples, own_rate = soundfile.read(LINES / f"{line}.ogg", dtype="int16")
    return bytes(soxr.resample(samples, own_rate, rate).tobytes())


def recognise(audio: bytes, rate: int) -> str:
    from talkover.audio.transcribe import quick_text  # faster-whisper, with OpenAI's own weights

    return quick_text(soxr.resample(np.frombuffer(audio, np.int16), rate, 16_000), STT_MODEL, "en")


def digits_in(text: str) -> str:
    names = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
    words = re.findall(r"\d|[a-z]+", text.lower())
    return "".join(
        word if word.isdigit() else str(names.index(word))
        for word in words
        if word.isdigit() or word in names
    )


class Workflow(FrameProcessor):
    """Says the next step whenever Pipecat ends the caller's turn, and logs what it really did."""

    def __init__(self, settings: Settings, rate: int) -> None:
        super().__init__()
        self.log: list[dict[str, object]] = []
        self._settings, self._rate = settings, rate
        self._steps = [*settings.order, "goodbye"]
        self._looked_up = False
        self._line: str | None = None  # the one that is playing
        self._connected = self._line_began = time.monotonic()
        self._doing: asyncio.Task[None] | None = None
        self._audio, self._audio_rate = bytearray(), rate  # of the caller's turn
        self._wants_number, self._number = False, ""

    @property
    def deaf(self) -> bool:
        """The recording notice is never interrupted."""
        return self._line == "greeting" or (self._line is not None and not self._settings.barge_in)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        match frame:
            case ClientConnectedFrame():
                self._connected = time.monotonic()
                self._do(self._greet())
            case InputAudioRawFrame() if self._settings.stt:
                self._audio += frame.audio
                self._audio_rate = frame.sample_rate
            case UserStartedSpeakingFrame():
                del self._audio[: -2 * round(STT_LEAD_S * self._audio_rate)]
                self._give_way()
            case UserStoppedSpeakingFrame():
                self._note("turn_ended")
                self._do(self._reply())
            case CancelFrame() | EndFrame():
                self._do(None)

    def _note(self, event: str, **facts: object) -> None:
        self.log.append({"at_s": round(time.monotonic() - self._connected, 3), "event": event, **facts})

    def _do(self, work: Coroutine[Any, Any, None] | None) -> None:
        if self._doing:
            self._doing.cancel()
        self._doing = asyncio.create_task(work) if work else None

    def _give_way(self) -> None:
        self._note("interrupted" if self._line else "turn_began", line=self._line)
        played_s = time.monotonic() - self._line_began
        if self._line in self._steps[:1] and played_s > ENOUGH_HEARD * self._length_s(self._steps[0]):
            self._next_step()
        self._line = None
        self._do(None)

    def _next_step(self) -> None:
        self._wants_number = self._steps.pop(0) == "phone" and self._settings.stt

    def _length_s(self, line: str) -> float:
        return len(recording(line, self._rate)) / 2 / self._rate

    async def _say(self, line: str, *more: str) -> None:
        audio = b"".join(recording(part, self._rate) for part in (line, *more))
        self._line, self._line_began = line, time.monotonic()
        self._note("began", line=line)
        await self.push_frame(TTSStartedFrame())
        await self.push_frame(TTSAudioRawFrame(audio, self._rate, num_channels=1))
        await self.push_frame(TTSStoppedFrame())
        await asyncio.sleep(len(audio) / 2 / self._rate)
        self._line = None
        self._note("finished", line=line)

    async def _greet(self) -> None:
        if self._settings.greet:
            await self._say("greeting")
        await self._wait_for_caller()

    async def _reply(self) -> None:
        await asyncio.gather(asyncio.sleep(self._settings.think_secs), self._take_in_the_turn())
        if self._wants_number:
            if not self._number:
                await self._say("again")
                await self._wait_for_caller()
                return
            await self._say("your_number", *(f"digit_{digit}" for digit in self._number))
            self._note("read_back", number=self._number)
            self._wants_number = False
            await asyncio.sleep(0.3)
        if self._steps[:1] == ["slot"] and not self._looked_up:
            await self._say("holding")
            self._note("tool_call")
            tool_secs = self._settings.tool_secs
            await asyncio.sleep(random.uniform(2, 4) if tool_secs is None else tool_secs)
            self._looked_up = True
        if self._steps:
            await self._say(self._steps[0])
            self._next_step()
        await (self._wait_for_caller() if self._steps else self._hang_up())

    async def _take_in_the_turn(self) -> None:
        """Like many bots, it takes each turn alone, so a number with a pause in it loses its start."""
        if self._settings.stt:
            text = await asyncio.to_thread(recognise, bytes(self._audio), self._audio_rate)
            self._note("recognised", text=text)
            if self._wants_number:
                self._number = digits_in(text) or self._number

    async def _wait_for_caller(self) -> None:
        for _ in range(IDLE_PROMPTS):
            await asyncio.sleep(IDLE_S)
            await self._say("still_there")
        await asyncio.sleep(IDLE_S)
        await self._hang_up()

    async def _hang_up(self) -> None:
        self._note("hung_up")
        await self.push_frame(EndWorkerFrame(), FrameDirection.UPSTREAM)


class Mute(FrameProcessor):
    def __init__(self, workflow: Workflow) -> None:
        super().__init__()
        self._workflow = workflow

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, InputAudioRawFrame) and self._workflow.deaf:
            frame.audio = bytes(len(frame.audio))
        await self.push_frame(frame, direction)


async def run_bot(
    websocket: WebSocket, serializer: FrameSerializer, params: pipecat_bot.PipelineParams, settings: Settings
) -> None:
    workflow = Workflow(settings, params.audio_out_sample_rate)
    steps = [Mute(workflow), *pipecat_bot.turn_taking(settings), workflow]
    try:
        await pipecat_bot.run_pipeline(websocket, serializer, params, steps)
    finally:
        if folder := app.state.log_folder:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{time.time_ns()}.json").write_text(json.dumps(workflow.log, indent=1))


@app.websocket("/ws")
async def telephone_stream(websocket: WebSocket) -> None:
    try:
        serializer, settings = await pipecat_bot.answer_carrier(websocket, Settings)
    except ValueError:  # it hung up without a word
        return
    await run_bot(websocket, serializer, pipecat_bot.TELEPHONE_AUDIO, settings)


@app.websocket("/vonage")
async def vonage_stream(websocket: WebSocket) -> None:
    await websocket.accept()
    settings = pipecat_bot.read_settings(Settings, dict(websocket.query_params))
    await run_bot(websocket, VonageFrameSerializer(), pipecat_bot.VONAGE_AUDIO, settings)


@app.websocket("/pipecat")
async def protobuf_stream(websocket: WebSocket) -> None:
    await websocket.accept()
    settings = pipecat_bot.read_settings(Settings, dict(websocket.query_params))
    await run_bot(websocket, ProtobufFrameSerializer(), pipecat_bot.PROTOBUF_AUDIO, settings)


def main() -> None:
    parser = pipecat_bot.command_line("A booking bot to try talkover on.")
    parser.add_argument("--log", type=Path, help="a folder for what the bot really did, one file a call")
    args = parser.parse_args()
    app.state.log_folder = args.log
    for path in LINES.glob("*.ogg"):
        for params in (pipecat_bot.TELEPHONE_AUDIO, pipecat_bot.VONAGE_AUDIO, pipecat_bot.PROTOBUF_AUDIO):
            recording(path.stem, params.audio_out_sample_rate)
    pipecat_bot.serve(app, args)


if __name__ == "__main__":
    main()
