"""The bot's side of the pcm protocol."""

from talkover.agents.standins.side import ServerSide
from talkover.agents.wire import Message, pcm_bytes
from talkover.audio.pcm import Pcm


class PcmSide(ServerSide):
    agent = "pcm:{url}"

    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self.input_rate = self.output_rate = rate
        self.started = True

    def read(self, message: Message) -> Pcm:
        if not isinstance(message, bytes):
            raise ValueError("the caller's audio must be binary")
        return self.caller_stream.samples(message)

    def audio(self, samples: Pcm) -> None:
        self.send(pcm_bytes(samples))

    def interrupt(self) -> None:
        self.send({"type": "clear"})
