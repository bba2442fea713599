"""The plainest protocol: binary PCM16 both ways, and the text message `{"type": "clear"}`."""

import json
from collections.abc import Iterable

import numpy as np
from pydantic import Field

from talkover.agents.interface import Audio, Clear, Event, Note
from talkover.agents.websocket import SocketAgent, SocketOptions, check_address
from talkover.audio.pcm import Pcm


class PcmOptions(SocketOptions):
    rate: int = Field(16_000, ge=8_000, le=48_000, multiple_of=50, description="in Hz, both ways")
    output_rate: int | None = Field(None, ge=8_000, le=48_000, description="the agent's own, if it differs")


class PcmStream:
    """Bytes to samples, when a message may end in the middle of one."""

    def __init__(self) -> None:
        self._left_over = b""

    def samples(self, message: bytes) -> Pcm:
        data = self._left_over + message
        whole = len(data) // 2
        self._left_over = data[2 * whole :]
        return np.frombuffer(data, "<i2", whole)


class PcmAgent(SocketAgent):
    def __init__(self, url: str, options: PcmOptions) -> None:
        check_address(url, ("ws", "wss"), "pcm:ws://localhost:8765")
        super().__init__(url, options)
        self.input_rate = options.rate
        self._output_rate = options.output_rate or options.rate
        self._stream = PcmStream()

    async def hear(self, frame: Pcm, played_s: float) -> None:
        await self.send(frame.astype("<i2", copy=False).tobytes())

    def decode(self, message: str | bytes) -> Iterable[Event]:
        if isinstance(message, bytes):
            return [Audio(self._stream.samples(message), self._output_rate)]
        try:
            kind = json.loads(message).get("type")
        except (ValueError, AttributeError):
            raise ValueError("a text message is not a JSON object") from None
        if kind != "clear":
            return [Note(f"ignored a message of type {str(kind)[:60]!r}")]
        self._stream = PcmStream()
        return [Clear()]
