"""The server's side of Moshi."""

import numpy as np

from talkover.agents.adapters.moshi import AUDIO, HANDSHAKE
from talkover.agents.adapters.opus import RATE, OggOpus
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message
from talkover.audio.pcm import Pcm


class MoshiSide(ServerSide):
    agent = "moshi:{url}"
    input_rate = output_rate = RATE
    clears = False
    moves_edges = True
    delay_ms = 20.0  # a packet holds two frames

    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self._codec = OggOpus()

    def open(self) -> None:
        self.started = True
        self.send(HANDSHAKE)

    def read(self, message: Message) -> Pcm:
        if not isinstance(message, bytes) or len(message) > 16_000:
            raise ValueError("a message must be binary, and hold a moment of audio")
        return (
            np.concatenate([NOTHING, *self._codec.decode(message[1:])]) if message[:1] == AUDIO else NOTHING
        )

    def audio(self, samples: Pcm) -> None:
        if pages := self._codec.encode(samples):
            self.send(AUDIO + pages)

    def through_codec(self, stream: Pcm) -> Pcm:
        """Opus delays a sound by 6 ms, and rings for up to 20 ms more where it is cut off."""
        codec, size = OggOpus(), RATE // 50
        pages = (codec.encode(stream[at : at + size]) for at in range(0, len(stream) - size + 1, size))
        return np.concatenate([part for page in pages for part in codec.decode(page)])
