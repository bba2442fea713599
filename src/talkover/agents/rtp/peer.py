"""One end of a WebRTC connection, with Opus. aiortc does ICE, DTLS, RTCP and the data channel.

The audio bypasses aiortc's jitter buffer, which holds a fixed 80 ms, and its codec threads. It has no public
setting for either, so the `webrtc` extra pins the version whose insides `Peer` reaches into.
"""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import aiortc
import av
import numpy as np

from talkover.agents.rtp.packets import Packet, Report, read_reports
from talkover.audio.pcm import Pcm

RATE = 48_000
_BIT_RATE = 48_000
_COMPLEXITY = "5"  # of 10. Encoding runs on the event loop


class Opus:
    """Mono, in packets of 20 ms. The encoder looks 6.5 ms ahead, as a browser's does."""

    def __init__(self) -> None:
        self._encoder: Any = av.CodecContext.create("libopus", "w")
        self._decoder: Any = av.CodecContext.create("libopus", "r")
        for codec in (self._encoder, self._decoder):
            codec.format, codec.layout, codec.sample_rate = "s16", "mono", RATE
        self._encoder.bit_rate = _BIT_RATE
        self._encoder.options = {"application": "voip", "compression_level": _COMPLEXITY}

    def encode(self, samples: Pcm) -> bytes:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "s16", "mono")
        frame.sample_rate = RATE
        (packet,) = self._encoder.encode(frame)
        return bytes(packet)

    def decode(self, payload: bytes) -> Pcm:
        try:
            frames = self._decoder.decode(av.Packet(payload)) if payload else []
        except av.FFmpegError:
            raise ValueError("its audio is not Opus") from None
        return np.concatenate([np.zeros(0, np.int16), *(frame.to_ndarray()[0] for frame in frames)])


class _Microphone(aiortc.MediaStreamTrack):
    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self.packets: asyncio.Queue[Any] = asyncio.Queue()

    async def recv(self) -> Any:
        return await self.packets.get()


class Peer:
    """`addresses` gets this machine's own, which leave out 127.0.0.1, and gives those to take audio on."""

    def __init__(
        self,
        ice_servers: Sequence[aiortc.RTCIceServer],
        addresses: Callable[[list[str]], list[str]],
        on_packet: Callable[[Packet], None],
        on_reports: Callable[[list[Report]], None],
    ) -> None:
        # Given no list at all, aiortc would ask Google's STUN server.
        setup = aiortc.RTCConfiguration(list(ice_servers), bundlePolicy=aiortc.RTCBundlePolicy.MAX_BUNDLE)
        self.connection = aiortc.RTCPeerConnection(setup)
        self._microphone, self._sent = _Microphone(), 0
        self.sender = self.connection.addTrack(self._microphone)
        (audio,) = self.connection.getTransceivers()
        codecs = aiortc.RTCRtpSender.getCapabilities("audio").codecs
        audio.setCodecPreferences([codec for codec in codecs if codec.mimeType == "audio/opus"])

        receiver: Any = audio.receiver
        dtls, ice = receiver.transport, receiver.transport.transport._connection
        gather, handle_rtcp = ice.get_component_candidates, dtls._handle_rtcp_data

        def take(p: Any, **_: object) -> tuple[bool, list[object]]:
            on_packet(Packet(p.payload_type, p.sequence_number, p.timestamp, p.ssrc, p.payload))
            return False, []

        async def read_rtcp(data: bytes) -> None:
            with contextlib.suppress(ValueError):
                on_reports(read_reports(data))
            await handle_rtcp(data)

        def gather_on(component: int, **given: list[str]) -> object:
            return gather(component, addresses(given["addresses"]))

        receiver._RTCRtpReceiver__jitter_buffer = SimpleNamespace(add=take)
        dtls._handle_rtcp_data, ice.get_component_candidates = read_rtcp, gather_on

    def send(self, payload: bytes) -> None:
        """20 ms of Opus."""
        packet = av.Packet(payload)
        packet.pts, packet.time_base = self._sent, Fraction(1, RATE)
        self._sent += RATE // 50
        self._microphone.packets.put_nowait(packet)
