"""A telephone carrier's media stream on a WebSocket. We play the carrier's side, and dial the bot."""

import uuid
from collections.abc import Iterable
from functools import cached_property

from pydantic import Field

from talkover.agents.interface import Audio, Clear, Event, Mark
from talkover.agents.keys import Keys
from talkover.agents.web import check_address
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Json, Message, PcmStream, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw
from talkover.core.files import dig

CALLER, CALLED = "+12025550142", "+12025550199"  # from the range that is set aside for fiction
_MAX_MARK = 1_000  # characters; marks wait in memory
_MEDIA_EVENTS = {"media": "twilio, telnyx or exotel", "playAudio": "plivo"}  # and the kinds that take them


class TelephoneOptions(SocketOptions):
    param: dict[str, str] = Field({}, description="the stream's custom parameters")


class TelephoneAgent(SocketAgent):
    """A carrier adds its `handshake`, and changes what it does differently from Twilio, Telnyx and Exotel."""

    input_rate = 8_000
    keypad = True

    kind = ""
    schemes: tuple[str, ...] = ("ws", "wss")
    mulaw = True  # otherwise the audio is 16-bit little-endian PCM
    stream_key, sequence_key = "stream_id", "sequence_number"
    media_event, clear_event, mark_event = "media", "clear", "mark"  # as the bot sends them
    quoted_numbers = True

    def __init__(self, url: str, options: TelephoneOptions, keys: Keys) -> None:
        check_address(url, self.schemes, f"{self.kind}:ws://localhost:8765/ws")
        super().__init__(url, options, keys)
        self.parameters = options.param
        self.stream_id = str(uuid.uuid4())
        self.pcm = PcmStream()
        self._sequence = self._chunks = 0
        self.first_timestamp_ms = 0
        self._last_frame, self._payload = b"", ""

    async def open(self) -> None:
        self.parameters = self.briefing.with_call_id(self.parameters)
        await super().open()

    def event(self, name: str, /, **fields: object) -> Json:
        """The next numbered message."""
        self._sequence += 1
        number = str(self._sequence) if self.quoted_numbers else self._sequence
        return {"event": name, self.sequence_key: number, self.stream_key: self.stream_id, **fields}

    @cached_property
    def _media_template(self) -> str:
        """Nothing in it needs escaping, and `json.dumps` would take most of a frame's time."""
        number = '"%d"' if self.quoted_numbers else "%d"
        return (
            f'{{"event":"media","{self.sequence_key}":{number},"{self.stream_key}":"{self.stream_id}",'
            f'"media":{{"track":"inbound","chunk":{number},"timestamp":"%d","payload":"%s"}}}}'
        )

    async def send_audio(self, frame: Pcm) -> None:
        if (data := pcm_bytes(frame)) != self._last_frame:  # most frames are the same silence
            self._last_frame, self._payload = data, to_base64(to_mulaw(frame) if self.mulaw else data)
        timestamp_ms = self.first_timestamp_ms + 20 * self._chunks
        self._sequence += 1
        self._chunks += 1
        await self.send(self._media_template % (self._sequence, self._chunks, timestamp_ms, self._payload))

    async def mark_played(self, name: str) -> None:
        await self.send(self.event("mark", mark={"name": name}))

    def decode(self, message: Message) -> Iterable[Event]:
        content = read_json(message, "If the bot sends raw audio, use the pcm or the vonage agent")
        return self.events_in(content.get("event"), content)

    def events_in(self, name: object, content: Json) -> Iterable[Event]:
        if name == self.media_event:
            return [self.audio(content.get("media"))]
        if name == self.clear_event:
            return [self.clear()]
        if name == self.mark_event:
            return [self.mark(content)]
        return self.unknown_event(name)

    def unknown_event(self, name: object) -> Iterable[Event]:
        """Another carrier's audio is refused, since ignoring it would pass for the bot's silence."""
        if isinstance(name, str) and name in _MEDIA_EVENTS:
            raise ValueError(f"{self.kind} has no event '{name}'. Use the agent {_MEDIA_EVENTS[name]}")
        return self.unknown(name)

    def audio(self, media: object) -> Audio:
        data = from_base64(dig(media, "payload"))
        return Audio(from_mulaw(data) if self.mulaw else self.pcm.samples(data), self.input_rate)

    def clear(self) -> Clear:
        self.pcm.restart()
        return Clear()

    def mark(self, content: Json) -> Mark:
        return checked_mark(dig(content, "mark", "name"))


def checked_mark(name: object) -> Mark:
    """A mark that cannot be echoed fails the call, since a bot that waits for the echo would never go on."""
    if name is None or len(str(name)) > _MAX_MARK:
        raise ValueError(f"a mark has no name of up to {_MAX_MARK} characters")
    return Mark(str(name))


def new_sid(prefix: str) -> str:
    return prefix + uuid.uuid4().hex
