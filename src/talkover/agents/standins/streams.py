"""The kinds that are no WebSocket. Their stand-ins carry a steady stream of frames, and have a file each."""

from pathlib import Path

import numpy as np

from talkover.agents.livekit_worker import pipe
from talkover.agents.standins.side import ServerSide
from talkover.agents.wire import Message, pcm_bytes
from talkover.audio.pcm import Pcm


class StreamSide(ServerSide):
    """Its messages are bare frames, which the stand-in puts in packets."""

    clears = False

    def open(self) -> None:
        self.started = True

    def read(self, message: Message) -> Pcm:
        assert isinstance(message, bytes)
        return self.caller_stream.samples(message)

    def audio(self, samples: Pcm) -> None:
        self.send(pcm_bytes(samples))


class SipSide(StreamSide):
    agent = "sip:agent@127.0.0.1:{port}"
    input_rate = output_rate = 8_000


class WebRtcSide(StreamSide):
    agent = "webrtc:http://127.0.0.1:{port}"
    input_rate = output_rate = 48_000
    moves_edges = True

    def through_codec(self, stream: Pcm) -> Pcm:
        from talkover.agents.rtp.peer import Opus

        opus, size = Opus(), self.output_rate // 50
        frames = stream[: len(stream) // size * size].reshape(-1, size)
        return np.concatenate([opus.decode(opus.encode(frame)) for frame in frames])


class LiveKitSide(ServerSide):
    """There is no server: the adapter runs the file."""

    agent = f"livekit-agent:{Path(__file__).parent / 'livekit' / 'agent.py'}"
    input_rate = output_rate = pipe.RATE
