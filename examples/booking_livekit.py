"""The booking desk on LiveKit Agents, with LiveKit's own VAD and turn detector. It needs no server.

    talkover run --agent livekit-agent:examples/booking_livekit.py --scripts examples/booking.yaml

Its settings are environment variables, such as `-o env.BUG=twice` and `-o env.MIN_DELAY=1.2`.
"""

import json
import os
import uuid
from typing import Any

import booking_desk
import numpy as np
import soxr
from booking_desk import RATE, Desk, Settings
from livekit import rtc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    Agent,
    AgentServer,
    AgentSession,
    ChatContext,
    ChatMessage,
    JobContext,
    cli,
    function_tool,
    llm,
    stt,
    tts,
)

server = AgentServer()


class DeskSTT(stt.STT):
    def __init__(self, desk: Desk) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self.desk = desk

    async def _recognize_impl(self, buffer: Any, **_: object) -> stt.SpeechEvent:
        frame = rtc.combine_audio_frames(buffer)
        text = await self.desk.hear(
            soxr.resample(np.frombuffer(frame.data, np.int16), frame.sample_rate, RATE)
        )
        heard = [stt.SpeechData(language="en", text=text)]
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=heard)


class DeskLLM(llm.LLM):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.has_said_goodbye = desk, False

    def chat(self, *, chat_ctx: ChatContext, tools: Any = None, **_: object) -> llm.LLMStream:
        return Answer(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=DEFAULT_API_CONNECT_OPTIONS)


class Answer(llm.LLMStream):
    async def _run(self) -> None:
        turns = [item.text_content or "" for item in self._chat_ctx.messages() if item.role == "user"]
        thought, calls = await self._llm.desk.think(turns), []
        if thought.tool:
            name, arguments = thought.tool
            calls = [
                llm.FunctionToolCall(name=name, arguments=json.dumps(arguments), call_id=uuid.uuid4().hex)
            ]
        self._llm.has_said_goodbye = thought.hangs_up
        delta = llm.ChoiceDelta(role="assistant", content=thought.words, tool_calls=calls)
        self._event_ch.send_nowait(llm.ChatChunk(id=uuid.uuid4().hex, delta=delta))


class DeskTTS(tts.TTS):
    def __init__(self, desk: Desk) -> None:
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=RATE, num_channels=1)
        self.desk = desk

    def synthesize(self, text: str, **_: object) -> tts.ChunkedStream:
        return Sentence(tts=self, input_text=text, conn_options=DEFAULT_API_CONNECT_OPTIONS)


class Sentence(tts.ChunkedStream):
    async def _run(self, output: tts.AudioEmitter) -> None:
        output.initialize(
            request_id=uuid.uuid4().hex, sample_rate=RATE, num_channels=1, mime_type="audio/pcm"
        )
        output.push(await self._tts.desk.speak(self._input_text))
        output.flush()


class Receptionist(Agent):
    def __init__(self, desk: Desk) -> None:
        super().__init__(instructions="Book the caller's visit.")
        self.desk = desk

    async def on_enter(self) -> None:
        self.session.say(self.desk.greeting())

    async def on_user_turn_completed(self, turn_ctx: ChatContext, new_message: ChatMessage) -> None:
        self.desk.note("turn", text=new_message.text_content)

    @function_tool
    async def find_slots(self, day: str) -> str:
        """Find a free time on a weekday."""
        return json.dumps(await self.desk.run("find_slots", day))

    @function_tool
    async def book(self, day: str) -> str:
        """Book the free time on a weekday."""
        return json.dumps(await self.desk.run("book", day))

    @function_tool
    async def cancel(self, day: str) -> str:
        """Cancel the caller's visit on a weekday."""
        return json.dumps(await self.desk.run("cancel", day))


@server.rtc_session()
async def entrypoint(context: JobContext) -> None:
    settings = Settings.model_validate({name.lower(): value for name, value in os.environ.items()})
    desk = Desk(os.getenv("TALKOVER_CALL_ID") or uuid.uuid4().hex, settings)
    delays = {name: float(text) for name in ("min_delay", "max_delay") if (text := os.getenv(name.upper()))}
    turn_handling = {
        "endpointing": delays,
        "interruption": {"enabled": settings.barge_in},
        "preemptive_generation": {"enabled": False},  # the desk's rules remember what they have thought
    }
    model = DeskLLM(desk)
    session = AgentSession(stt=DeskSTT(desk), llm=model, tts=DeskTTS(desk), turn_handling=turn_handling)

    @session.on("agent_state_changed")
    def hang_up_after_the_goodbye(event: Any) -> None:
        if event.old_state == "speaking" and model.has_said_goodbye:
            context.delete_room()

    await session.start(Receptionist(desk), room=context.room)


if __name__ == "__main__":
    booking_desk.warm_up()
    cli.run_app(server)
