"""ElevenLabs Agents. The agent's prompt, voice and turn settings are those saved with it."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, cast

from pydantic import Field
from websockets.frames import Close, CloseCode

from talkover.agents import defaults
from talkover.agents.faults import classify, describe
from talkover.agents.interface import (
    Audio,
    Clear,
    Event,
    Failure,
    HangUp,
    Note,
    Session,
    ToolCall,
    ToolResult,
    ToolStatus,
    Transcript,
    TurnCommitted,
)
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.prompts import GREETING
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.web import with_query
from talkover.agents.wire import (
    Message,
    PcmStream,
    from_base64,
    pcm_bytes,
    read_json,
    to_base64,
    without_unset,
)
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw
from talkover.core.files import dig

_METADATA = "conversation_initiation_metadata"
_QUEUED, _QUEUE_TIMED_OUT = "the agent is at its limit of calls at once, and put this one in a queue", 4300
_LIMIT_MARGIN_S = 10.0  # its clock starts before ours
_ROUTINE = ("vad_score", "agent_response_correction", "agent_chat_response_part", "agent_response_complete")


class ElevenLabsOptions(ProviderOptions):
    url: str | None = Field(None, description="another https:// API, or a ws:// address to dial directly")
    prompt: str | None = Field(None, description="in place of the agent's own, if it permits that")
    voice: str | None = Field(None, description="a voice id, if the agent permits that")
    brief: bool = Field(
        False, description="send the default prompts and the greeting, if the agent permits that"
    )
    public: bool = Field(False, description="the agent needs no key")
    input_format: str = Field(
        "pcm_16000",
        pattern="^(pcm_(8000|16000|22050|24000|44100|48000)|ulaw_8000)$",
        description="what the agent is set to take",
    )
    variable: dict[str, str] = Field({}, description="a dynamic variable")

    def needs_keys(self, target: str) -> bool:
        return not self.public and super().needs_keys(target)


class ElevenLabsAgent(ProviderAgent):
    schemes = ("ws", "wss", "http", "https")

    def __init__(self, agent_id: str, options: ElevenLabsOptions, keys: Keys) -> None:
        super().__init__(defaults.ELEVENLABS, options, keys, "xi-api-key")
        self.input_rate = int(options.input_format.partition("_")[2])
        self._agent_id, self._options = agent_id, options
        self._stream = PcmStream()
        self._output_rate, self._mulaw = 0, False
        self._interrupted_id = self._reply_id = -1
        self._ending_call = False
        self._ended_tools: set[str] = set()

    async def locate(self) -> None:
        conversation = f"{self.url.rstrip('/')}/v1/convai/conversation"
        if self.url.startswith("ws"):
            self.url = with_query(self.url, agent_id=self._agent_id)
        elif self._options.public:
            self.go_to(with_query("ws" + conversation.removeprefix("http"), agent_id=self._agent_id))
        else:
            answer = await self.request(with_query(f"{conversation}/get-signed-url", agent_id=self._agent_id))
            self.go_to(answer.get("signed_url"))

    async def handshake(self) -> None:
        options = self._options
        # An override that the agent does not permit ends the call, so send only those that were asked for.
        agent = {
            "prompt": {
                "prompt": self.prompt if options.brief or options.prompt or self.briefing.prompt else None
            },
            "first_message": (GREETING if self.briefing.greet else "") if options.brief else None,
        }
        start = {
            "type": "conversation_initiation_client_data",
            "conversation_config_override": {"agent": agent, "tts": {"voice_id": options.voice}},
            "dynamic_variables": self.briefing.with_call_id(options.variable),
        }
        await self.send(without_unset(start))
        await self.expect(_METADATA)

    async def send_audio(self, frame: Pcm) -> None:
        data = to_mulaw(frame) if self._options.input_format == "ulaw_8000" else pcm_bytes(frame)
        await self.send({"user_audio_chunk": to_base64(data)})

    def decode(self, message: Message) -> Iterable[Event]:
        event = read_json(message)
        match kind := event.get("type"):
            case "audio":
                yield from self._audio(event.get("audio_event"))
            case "interruption":
                self._interrupted_id = _event_id(event.get("interruption_event"))
                yield Clear()
            case "ping":
                if self.connected:
                    self.pings += 1
                self.answer({"type": "pong", "event_id": dig(event, "ping_event", "event_id")})
            case "agent_response":
                yield Transcript(str(dig(event, "agent_response_event", "agent_response") or ""))
            case "user_transcript":
                yield Transcript(
                    str(dig(event, "user_transcription_event", "user_transcript") or ""), "caller"
                )
                yield TurnCommitted()  # it sends a transcript once it has ended the turn
            case "conversation_initiation_metadata":
                yield from self._metadata(event.get(f"{_METADATA}_event"))
            case "agent_tool_request":  # which has no arguments
                if dig(event, kind, "tool_type") != "client":
                    yield ToolCall(dig(event, kind, "tool_call_id"), dig(event, kind, "tool_name"), None)
            case "agent_tool_response" | "agent_tool_response_full_payload":
                self._ending_call |= dig(event, kind, "tool_name") == "end_call"
                yield from self._tool_response(event.get(kind))
            case "client_tool_call":
                yield from self._client_tool(event.get(kind))
            case "queue_status":  # its hold music would pass for the agent
                if dig(event, "queue_status_event", "status") != "admitted":
                    yield Failure(_QUEUED, busy=True)
            case "error" | "client_error":
                yield classify(f"the server reported {describe(event.get('error_event') or event)}")
            case _ if kind not in _ROUTINE:
                yield from self.unknown(kind)

    def _tool_response(self, response: object) -> Iterator[Event]:
        id_, status = dig(response, "tool_call_id"), "error" if dig(response, "is_error") else "done"
        if id_ is not None and dig(response, "tool_type") != "client" and str(id_) not in self._ended_tools:
            self._ended_tools.add(str(id_))
            yield ToolResult(id_, dig(response, "full_tool_result"), cast(ToolStatus, status))

    def _client_tool(self, asked: object) -> Iterator[Event]:
        yield (
            call := ToolCall(dig(asked, "tool_call_id"), dig(asked, "tool_name"), dig(asked, "parameters"))
        )
        reply = {"type": "client_tool_result", "tool_call_id": call.id}
        if not self.run_tool(
            call, lambda result: self.send({**reply, "result": json.dumps(result), "is_error": False})
        ):
            yield Note(f"it called the client tool {call.name}, which the script's 'tools' lack")
            yield ToolResult(call.id, status="error")
            self.answer({**reply, "result": "Not available.", "is_error": True})  # or it would wait

    def _metadata(self, metadata: Any) -> Iterable[Event]:
        takes, gives = dig(metadata, "user_input_audio_format"), dig(metadata, "agent_output_audio_format")
        yield Session(None, {"user_input_audio_format": takes, "agent_output_audio_format": gives})
        if takes and takes != self._options.input_format:  # the caller's clips are already at our rate
            yield Failure(f"the agent takes {takes}. Add -o input_format={takes}", fatal=True)
        if not (sound := re.fullmatch(r"(pcm|ulaw)_([1-9]\d{3,4})", str(gives))):
            yield Failure(f"the agent sends {gives}. Set its output format to PCM", fatal=True)
            return
        self._mulaw, self._output_rate = sound[1] == "ulaw", int(sound[2])
        self.step_done(_METADATA)

    def _audio(self, audio: Any) -> Iterable[Audio]:
        data, reply = from_base64(dig(audio, "audio_base_64")), _event_id(audio)
        if not self._output_rate:
            raise ValueError("audio came before its format was announced")
        if reply != self._reply_id:
            self._reply_id = reply
            self._stream.restart()
        if reply >= self._interrupted_id:  # the reply to a cut-in can have the interruption's own id
            yield Audio(from_mulaw(data) if self._mulaw else self._stream.samples(data), self._output_rate)

    def closed(self, close: Close) -> HangUp | Failure:
        """A hang-up is a normal close. So is the time limit, and end_call is not reported by default."""
        near_limit = self.sent_s > (self.max_call_s or math.inf) - _LIMIT_MARGIN_S
        unexplained = self.connected and not close.reason and not near_limit
        if close.code == CloseCode.NORMAL_CLOSURE and (self._ending_call or unexplained):
            return HangUp()
        return Failure(_QUEUED, busy=True) if close.code == _QUEUE_TIMED_OUT else super().closed(close)


def _event_id(event: Any) -> int:
    if not re.fullmatch(r"\d{1,18}", number := str(dig(event, "event_id")), re.ASCII):
        raise ValueError("it has no event_id")
    return int(number)


KIND = Kind(
    "An agent on ElevenLabs Agents",
    ElevenLabsAgent,
    ElevenLabsOptions,
    target="AGENT_ID",
    keys=("ELEVENLABS_API_KEY",),
)
