"""A SIP call's audio sockets: RTP and RTCP, SRTP (RFC 3711), and keypad events (RFC 4733)."""

import asyncio
import random
import secrets
import struct
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import pylibsrtp

from talkover.agents.interface import KEY_S, KEYPAD
from talkover.agents.rtp import packets
from talkover.agents.rtp.packets import Packet, Report, ReportBlock, SenderInfo
from talkover.agents.sip.channel import Address, Datagrams, bind_free, same_network
from talkover.agents.sip.sdp import KEY_BYTES, SUITES, Crypto, Stream, write_sdp
from talkover.audio.pcm import Pcm, from_alaw, from_mulaw, to_alaw, to_mulaw

RATE = 8_000
FRAME = RATE // 50
_ENCODERS = {"PCMU": to_mulaw, "PCMA": to_alaw}
_DECODERS = {"PCMU": from_mulaw, "PCMA": from_alaw}
_PROFILES = (pylibsrtp.Policy.SRTP_PROFILE_AES128_CM_SHA1_80, pylibsrtp.Policy.SRTP_PROFILE_AES128_CM_SHA1_32)
_KEY_VOLUME, _KEY_ENDED, _END_PACKETS = 10, 0x80, 3
_NEW_SENDER_S = 0.5  # of nothing from the old address, before audio from another is taken
_PORT_TRIES = 200


class Incompatible(ValueError):
    """The other end's stream has nothing in common with ours."""


class Media:
    """`open`, then `describe` it to the other end and `accept` that end's stream, in either order."""

    def __init__(
        self,
        codecs: dict[int, str],
        encrypted: bool,
        on_packet: Callable[[Packet], None],
        on_reports: Callable[[list[Report]], None],
    ) -> None:
        self.theirs: Stream | None = None
        self.undecryptable = 0  # packets
        self._codecs, self._on_packet, self._on_reports = codecs, on_packet, on_reports
        self._key = secrets.token_bytes(KEY_BYTES) if encrypted else None
        self._protect: pylibsrtp.Session | None = None
        self._unprotect: pylibsrtp.Session | None = None
        self._sockets: list[asyncio.DatagramTransport] = []  # for RTP, then RTCP
        self._source, self._session = secrets.randbits(32), secrets.randbits(31)
        self._sequence, self._timestamp = secrets.randbits(15), secrets.randbits(31)
        self._sent = self._octets = self._version = 0
        self._keys: deque[Iterator[Packet]] = deque()
        self._described: Stream | None = None
        self._sender: Address | None = None
        self._received_at = 0.0
        self._their_report = (0, 0.0)  # its short time, and when it came

    async def open(self, host: str, ports: range) -> None:
        """RTP takes an even port, and RTCP the next."""
        even = ports[ports.start % 2 : -1 : 2]
        pair = bind_free(host, random.sample(even, min(len(even), _PORT_TRIES)), "rtp_ports", count=2)
        port = pair[0].getsockname()[1]
        loop, self._sockets = asyncio.get_running_loop(), []
        for one in pair:
            transport, _ = await loop.create_datagram_endpoint(lambda: Datagrams(self._receive), sock=one)
            self._sockets.append(transport)
        crypto = [Crypto(tag, suite, self._key) for tag, suite in enumerate(SUITES, 1)] if self._key else []
        self.ours = Stream(host, port, self._codecs, crypto=crypto)

    def offer(self, public_host: str) -> str:
        """Most NATs keep a port's number, and our own packets open it."""
        self.ours = replace(self.ours, host=public_host)
        return self.describe()

    def describe(self, *, answering: bool = False) -> str:
        """Our offer, or our answer to the stream that was accepted last."""
        stream = self.ours
        if answering and (theirs := self.theirs):
            stream = replace(
                stream,
                codecs=dict([self.codec]),
                keypad_type=theirs.keypad_type,
                sends=theirs.receives,
                receives=theirs.sends,
                other_media=theirs.other_media,
            )
        self._version += stream != self._described
        self._described = stream
        return write_sdp(stream, self._session, self._version)

    def accept(self, theirs: Stream) -> None:
        common = [(number, name) for number, name in theirs.codecs.items() if name in self._codecs.values()]
        if not theirs.port or not common:
            raise Incompatible(f"no common codec: the agent takes no {' or '.join(self._codecs.values())}")
        if self._key and not theirs.crypto:
            raise Incompatible(
                "the agent does not take SRTP with one plain key in the SDP. Leave out -o srtp=true"
            )
        if self._key and (not self.theirs or theirs.crypto[0] != self.theirs.crypto[0]):
            chosen = theirs.crypto[0]
            if not self.theirs or chosen.suite != self.theirs.crypto[0].suite:
                self._protect = _srtp(chosen.suite, self._key, pylibsrtp.Policy.SSRC_ANY_OUTBOUND)
            self._unprotect = _srtp(chosen.suite, chosen.key, pylibsrtp.Policy.SSRC_ANY_INBOUND)
            self.ours = replace(self.ours, crypto=[chosen._replace(key=self._key)])
        self.theirs, self.codec, self._sender = theirs, common[0], None
        self._to = (theirs.host, theirs.port)

    def samples(self, packet: Packet) -> Pcm | None:
        """None for keypad events, comfort noise and whatever else is not G.711."""
        known = self.ours.codecs | self.theirs.codecs if self.theirs else {}
        return _DECODERS[name](packet.payload) if (name := known.get(packet.payload_type)) else None

    def press(self, key: str) -> None:
        self._keys.append(self._key_packets(KEYPAD.index(key)))

    def send(self, frame: Pcm) -> None:
        """While a key is down, its event goes in place of the audio."""
        event = None
        while self._keys and not (event := next(self._keys[0], None)):
            self._keys.popleft()
        if self.theirs and self.theirs.receives:
            number, name = self.codec
            packet = event or Packet(number, 0, self._timestamp, 0, _ENCODERS[name](frame), not self._sent)
            is_last = event and event.payload[1] & _KEY_ENDED
            for _ in range(_END_PACKETS if is_last else 1):
                self._send(packet._replace(sequence=self._sequence + self._sent, source=self._source))
        self._timestamp += len(frame)

    def send_report(self, source: int | None, lost: int, highest_sequence: int) -> None:
        """`source` is that of the stream which we receive, if there is one."""
        if not self.theirs:
            return
        theirs, received_at = self._their_report
        held = round((time.perf_counter() - received_at) * 2**16) if theirs else 0
        blocks = [] if source is None else [ReportBlock(source, lost, highest_sequence, theirs, held)]
        sender = SenderInfo(packets.ntp_time(time.time()), self._timestamp % 2**32, self._sent, self._octets)
        data = packets.write_report(self._source, sender, blocks)
        port = (
            self._to[1] + 1 if self._to[0] != self.theirs.host else self.theirs.rtcp_port or self._to[1] + 1
        )
        self._sockets[1].sendto(
            self._protect.protect_rtcp(data) if self._protect else data, (self._to[0], port)
        )

    def close(self) -> None:
        self.theirs = None
        for one in self._sockets:
            one.close()

    def _key_packets(self, code: int) -> Iterator[Packet]:
        start, frames = self._timestamp, round(KEY_S * 50)
        for frame in range(1, frames + 1):
            payload = struct.pack("!BBH", code, _KEY_VOLUME | _KEY_ENDED * (frame == frames), frame * FRAME)
            if self.theirs and self.theirs.keypad_type is not None:
                yield Packet(self.theirs.keypad_type, 0, start, 0, payload, frame == 1)

    def _send(self, packet: Packet) -> None:
        data = packets.write_packet(packet)
        self._sockets[0].sendto(self._protect.protect(data) if self._protect else data, self._to)
        self._sent, self._octets = self._sent + 1, self._octets + len(packet.payload)

    def _receive(self, data: bytes, sender: Address) -> None:
        """What cannot be read is left out, since anyone can send to these ports."""
        if not self.theirs:
            return
        try:
            if not packets.is_rtcp(data):
                packet = packets.read_packet(self._unprotect.unprotect(data) if self._unprotect else data)
                if self._is_theirs(self.theirs, sender):
                    self._on_packet(packet)
            elif sender[0] == (self._sender or self._to)[0]:
                self._read_reports(self._unprotect.unprotect_rtcp(data) if self._unprotect else data)
        except pylibsrtp.Error:
            self.undecryptable += 1
        except ValueError:
            pass

    def _is_theirs(self, theirs: Stream, sender: Address) -> bool:
        """An agent behind NAT names an address that we cannot reach, so we send to its packets' source."""
        now = time.perf_counter()
        if sender != self._sender:
            named = sender == (theirs.host, theirs.port)
            if self._sender and not named and now - self._received_at < _NEW_SENDER_S:
                return False
            self._sender = sender
            self._to = (theirs.host, theirs.port) if same_network(sender[0], theirs.host) else sender
        self._received_at = now
        return True

    def _read_reports(self, data: bytes) -> None:
        reports = packets.read_reports(data)
        for sender in filter(None, (report.sender for report in reports)):
            self._their_report = (packets.short_time(sender.ntp_time), time.perf_counter())
        self._on_reports(reports)


def _srtp(suite: str, key: bytes, direction: int) -> pylibsrtp.Session:
    policy = pylibsrtp.Policy(key=key, ssrc_type=direction, srtp_profile=_PROFILES[SUITES.index(suite)])
    return pylibsrtp.Session(policy)
