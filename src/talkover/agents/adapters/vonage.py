"""The Vonage Voice API's WebSocket: binary audio, and JSON without numbers or ids for everything else."""

import json
from collections.abc import Iterable

from pydantic import Field, field_validator

from talkover.agents.adapters.telephone import TelephoneAgent, TelephoneOptions, checked_mark
from talkover.agents.interface import KEY_S, Audio, Event
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.wire import Message, pcm_bytes, read_json
from talkover.audio.pcm import Pcm


class VonageOptions(TelephoneOptions):
    rate: int = Field(16_000, description="in Hz, both ways: 8000, 16000 or 24000")

    @field_validator("rate")
    @classmethod
    def _offered(cls, rate: int) -> int:
        if rate not in (8_000, 16_000, 24_000):
            raise ValueError("it must be 8000, 16000 or 24000")
        return rate


class VonageAgent(TelephoneAgent):
    kind = "vonage"

    def __init__(self, url: str, options: VonageOptions, keys: Keys) -> None:
        super().__init__(url, options, keys)
        self.input_rate = options.rate

    async def handshake(self) -> None:
        sound = f"audio/l16;rate={self.input_rate}"
        await self.send({**self.parameters, "event": "websocket:connected", "content-type": sound})

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(pcm_bytes(frame))

    async def press(self, key: str) -> None:
        await self.send({"event": "websocket:dtmf", "digit": key, "duration": round(KEY_S * 1000)})

    async def mark_played(self, name: str) -> None:
        await self.send({"event": "websocket:notify", "payload": json.loads(name)})

    def decode(self, message: Message) -> Iterable[Event]:
        if isinstance(message, bytes):
            return [Audio(self.pcm.samples(message), self.input_rate)]
        match content := read_json(message):
            case {"action": "clear"}:
                self.answer({"event": "websocket:cleared"})
                return [self.clear()]
            case {"action": "notify"}:
                return [checked_mark(json.dumps(content.get("payload", {})))]
        return self.unknown_event(content.get("action") or content.get("event") or content.get("type"))


KIND = Kind("A bot behind the Vonage Voice API's WebSocket", VonageAgent, VonageOptions, target="URL")
