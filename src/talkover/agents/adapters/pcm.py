"""The plainest protocol: binary PCM16 both ways, and the text message `{"type": "clear"}`."""

from collections.abc import Iterable

from pydantic import Field

from talkover.agents.interface import Audio, Clear, Event
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Message, PcmStream, pcm_bytes, read_json
from talkover.audio.pcm import Pcm


class PcmOptions(SocketOptions):
    rate: int = Field(16_000, ge=8_000, le=48_000, multiple_of=50, description="in Hz, both ways")
    output_rate: int | None = Field(None, ge=8_000, le=48_000, description="the agent's own, if it differs")


class PcmAgent(SocketAgent):
    def __init__(self, url: str, options: PcmOptions, keys: Keys) -> None:
        check_address(url, ("ws", "wss"), "pcm:ws://localhost:8765")
        super().__init__(url, options, keys)
        self.input_rate = options.rate
        self._output_rate = options.output_rate or options.rate
        self._stream = PcmStream()

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(pcm_bytes(frame))

    def decode(self, message: Message) -> Iterable[Event]:
        if isinstance(message, bytes):
            yield Audio(self._stream.samples(message), self._output_rate)
        elif (kind := (content := read_json(message)).get("type")) == "clear":
            self._stream.restart()
            yield Clear()
        elif content.get("event") in ("media", "playAudio") or content.get("action") == "clear":
            raise ValueError("it is a carrier's. Use the twilio, telnyx, plivo, exotel or vonage agent")
        else:
            yield from self.unknown(kind)


KIND = Kind("A bot that takes and gives raw PCM16 on a WebSocket", PcmAgent, PcmOptions, target="URL")
