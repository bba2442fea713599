"""The server's side of one connection, without the socket: messages in, caller audio and messages out."""

import json

import numpy as np

from talkover.agents.wire import Json, Message, PcmStream
from talkover.audio.pcm import Pcm

NOTHING: Pcm = np.zeros(0, np.int16)


class ServerSide:
    """Whatever a method has to send is put in `outbox`."""

    agent = ""
    """The `--agent` that reaches it. With "{url}" in it, that is the address; otherwise `-o url=` is."""

    input_rate = output_rate = 16_000

    clears = True
    """Whether the protocol can take audio back. If not, audio goes out in real time, silence included."""

    moves_edges = False
    """Whether its codec moves the edges of a sound, so that only `through_codec` can tell where they are."""

    delay_ms = 0.0
    """What waiting for a packet to fill adds to every time."""

    def __init__(self, rate: int) -> None:
        """`rate` is for a protocol that does not fix or announce its own."""
        self.started = False  # the handshake is over, and the rates are settled
        self.outbox: list[Message] = []
        self.caller_stream = PcmStream()

    def send(self, message: Message | Json) -> None:
        self.outbox.append(json.dumps(message) if isinstance(message, dict) else message)

    def open(self) -> None:
        """The client has connected."""

    def read(self, message: Message) -> Pcm:
        """The caller's audio in a message, often none. Raises ValueError if it is not of this protocol."""
        raise NotImplementedError

    def audio(self, samples: Pcm) -> None:
        """The next part of a reply, at `output_rate`."""
        raise NotImplementedError

    def through_codec(self, stream: Pcm) -> Pcm:
        """A whole stream after encoding and decoding."""
        raise NotImplementedError

    def end_reply(self) -> None:
        """All of the reply has been sent, though it may not have played."""

    def interrupt(self) -> None:
        """Make the client discard what has not played."""
