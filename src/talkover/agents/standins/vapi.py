"""The server's side of Vapi's WebSocket transport, for a call that has already been created."""

from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, pcm_bytes, read_json
from talkover.audio.pcm import Pcm


class VapiSide(ServerSide):
    agent = "vapi:stand-in"
    clears = False

    def open(self) -> None:
        self.started = True

    def read(self, message: Message) -> Pcm:
        if isinstance(message, bytes):
            return self.caller_stream.samples(message)
        read_json(message)
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send(pcm_bytes(samples))

    def interrupt(self) -> None:
        self.send({"type": "user-interrupted"})
