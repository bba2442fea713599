"""Twilio Media Streams. We play Twilio's side, and dial the bot."""

import asyncio
import base64
import json
import uuid
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from talkover.agents import twiml
from talkover.agents.interface import Audio, Clear, Event, Mark, Note
from talkover.agents.websocket import SocketAgent, SocketOptions, check_address
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw

RATE = 8_000


class TwilioOptions(SocketOptions):
    param: dict[str, str] = Field({}, description="the stream's custom parameters")
    form: dict[str, str] = Field({}, description="fields to send to the voice webhook, such as From and To")
    stream_url: str | None = Field(None, description="dial this in place of the address in the TwiML")


class TwilioAgent(SocketAgent):
    input_rate = RATE

    def __init__(self, url: str, options: TwilioOptions) -> None:
        check_address(url, ("ws", "wss", "http", "https"), "twilio:ws://localhost:8765/ws")
        if options.stream_url:
            check_address(options.stream_url, ("ws", "wss"), "-o stream_url=ws://localhost:8765/ws")
        super().__init__(url, options)
        self._options = options
        self._call = {"accountSid": _sid("AC"), "callSid": _sid("CA")}
        self._stream_sid = _sid("MZ")
        self._messages = self._chunks = 0

    async def connect(self) -> None:
        parameters = self._options.param
        if self.url.lower().startswith("http"):
            form = {"AccountSid": self._call["accountSid"], "CallSid": self._call["callSid"]}
            stream = await asyncio.to_thread(
                twiml.find_stream, self.url, form | self._options.form, self._options.header
            )
            self.url, parameters = self._options.stream_url or stream.url, stream.parameters | parameters
        await super().connect()
        await self.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        start = {
            **self._call,
            "streamSid": self._stream_sid,
            "tracks": ["inbound"],
            "customParameters": parameters,
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1},
        }
        await self._send_event("start", start)

    async def hear(self, frame: Pcm, played_s: float) -> None:
        media = {
            "track": "inbound",
            "chunk": str(self._chunks + 1),
            "timestamp": str(self._chunks * 20),
            "payload": base64.b64encode(to_mulaw(frame)).decode(),
        }
        self._chunks += 1
        await self._send_event("media", media)

    async def mark_played(self, name: str) -> None:
        await self._send_event("mark", {"name": name})

    async def say_goodbye(self) -> None:
        await self._send_event("stop", self._call)

    async def _send_event(self, event: str, body: dict[str, Any]) -> None:
        self._messages += 1
        head = {"event": event, "sequenceNumber": str(self._messages), "streamSid": self._stream_sid}
        await self.send(json.dumps({**head, event: body}))

    def decode(self, message: str | bytes) -> Iterable[Event]:
        try:
            content = json.loads(message)
        except ValueError:
            raise ValueError("it is not JSON. If the bot sends raw audio, use the pcm agent") from None
        match content:
            case {"event": "media", "media": {"payload": str(payload)}}:
                return [Audio(decode_payload(payload), RATE)]
            case {"event": "mark", "mark": {"name": name}}:
                return [Mark(str(name))]
            case {"event": "clear"}:
                return [Clear()]
            case {"event": "media"}:
                raise ValueError("a media event has no media.payload")
            case {"event": event}:
                return [Note(f"ignored the event {str(event)[:60]!r}")]
        return [Note("ignored a message without an event")]


def decode_payload(payload: str) -> Pcm:
    try:
        return from_mulaw(base64.b64decode("".join(payload.split()), validate=True))
    except ValueError:
        raise ValueError("a media payload is not base64") from None


def _sid(prefix: str) -> str:
    return prefix + uuid.uuid4().hex
