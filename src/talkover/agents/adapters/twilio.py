"""Twilio Media Streams. We play Twilio's side, and dial the bot."""

import asyncio
import uuid
from collections.abc import Iterable

from pydantic import Field

from talkover.agents.adapters import twiml
from talkover.agents.interface import Audio, Clear, Event, Mark
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Json, Message, from_base64, read_json, to_base64
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw

RATE = 8_000
_TOKEN = "TWILIO_AUTH_TOKEN"
_MAX_MARK = 1_000  # characters; marks wait in memory


class TwilioOptions(SocketOptions):
    param: dict[str, str] = Field({}, description="the stream's custom parameters")
    form: dict[str, str] = Field({}, description="fields to send to the voice webhook, such as From and To")
    stream_url: str | None = Field(None, description="dial this in place of the address in the TwiML")


class TwilioAgent(SocketAgent):
    input_rate = RATE

    def __init__(self, url: str, options: TwilioOptions, keys: Keys) -> None:
        check_address(url, ("ws", "wss", "http", "https"), "twilio:ws://localhost:8765/ws")
        if options.stream_url:
            check_address(options.stream_url, ("ws", "wss"), "-o stream_url=ws://localhost:8765/ws")
        super().__init__(url, options, keys)
        self._token = keys.get(_TOKEN)
        self._options, self._parameters = options, options.param
        self._call = {"accountSid": _sid("AC"), "callSid": _sid("CA")}
        self._stream_sid = _sid("MZ")
        self._sequence = self._chunks = 0

    async def locate(self) -> None:
        if self.url.lower().startswith("http"):
            form = {"AccountSid": self._call["accountSid"], "CallSid": self._call["callSid"]}
            stream = await asyncio.to_thread(
                twiml.find_stream, self.url, form | self._options.form, self.headers, self._token
            )
            self.url = self._options.stream_url or stream.url
            self._parameters = stream.parameters | self._parameters

    async def handshake(self) -> None:
        await self.send({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        start = {
            **self._call,
            "streamSid": self._stream_sid,
            "tracks": ["inbound"],
            "customParameters": self._parameters,
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1},
        }
        await self._send_event("start", start)

    async def send_audio(self, frame: Pcm) -> None:
        """The JSON is built by hand: nothing in it needs escaping, and `json.dumps` is slow."""
        self._sequence += 1
        self._chunks += 1
        await self.send(
            f'{{"event":"media","sequenceNumber":"{self._sequence}","streamSid":"{self._stream_sid}",'
            f'"media":{{"track":"inbound","chunk":"{self._chunks}","timestamp":"{20 * (self._chunks - 1)}",'
            f'"payload":"{to_base64(to_mulaw(frame))}"}}}}'
        )

    async def mark_played(self, name: str) -> None:
        await self._send_event("mark", {"name": name})

    async def say_goodbye(self) -> None:
        await self._send_event("stop", self._call)

    async def _send_event(self, event: str, body: Json) -> None:
        self._sequence += 1
        head = {"event": event, "sequenceNumber": str(self._sequence), "streamSid": self._stream_sid}
        await self.send({**head, event: body})

    def decode(self, message: Message) -> Iterable[Event]:
        match content := read_json(message, "If the bot sends raw audio, use the pcm agent"):
            case {"event": "media", "media": {"payload": str(payload)}}:
                yield Audio(from_mulaw(from_base64(payload)), RATE)
            case {"event": "mark", "mark": {"name": name}} if len(str(name)) <= _MAX_MARK:
                yield Mark(str(name))
            case {"event": "clear"}:
                yield Clear()
            case {"event": "media"}:
                raise ValueError("a media event has no media.payload")
            case {"event": "mark"}:  # a bot that waits for its echo would never go on
                raise ValueError(f"a mark event has no mark.name of up to {_MAX_MARK} characters")
            case _:
                yield from self.unknown(content.get("event"))


def _sid(prefix: str) -> str:
    return prefix + uuid.uuid4().hex


KIND = Kind(
    "A bot behind Twilio Media Streams, by its stream or its voice webhook",
    TwilioAgent,
    TwilioOptions,
    target="URL",
    optional_keys=(_TOKEN,),
)
