"""An agent that answers a WebRTC offer. A dialect adds how the offer gets there."""

import asyncio
import contextlib
import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field, IPvAnyAddress

from talkover.agents import exchange, web
from talkover.agents.faults import NO_AUDIO_IN, Fault, with_hint
from talkover.agents.interface import Failure, HangUp, RoundTrip
from talkover.agents.keys import Keys
from talkover.agents.rtp.agent import RtpAgent, RtpOptions, one_way
from talkover.agents.rtp.packets import Packet, Report
from talkover.agents.wire import Json, Message, listed
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError, InputError
from talkover.core.files import dig
from talkover.core.http import is_loopback

ICE_TIMEOUT_S = 10.0
PROBE_TIMEOUT_S = 6.0  # RTCP reports come at least every 5 s or so
TURN_PASSWORD = "TURN_PASSWORD"
_MAX_ANSWER_BYTES = 200_000
_CONNECTED = "a connection"
_ICE_SERVER = r"^(stun:[\w.-]+(:\d{1,5})?|turns?:[\w.-]+(:\d{1,5})?(\?transport=(udp|tcp))?)$"


class PeerOptions(RtpOptions):
    ice_server: str | None = Field(
        None, pattern=_ICE_SERVER, description="stun:HOST[:PORT] or turn:HOST[:PORT]"
    )
    turn_username: str | None = Field(None, description=f"to log in to that server with {TURN_PASSWORD}")
    offered_ice: bool = Field(True, description="use the STUN and TURN servers that the agent's side offers")
    local_address: IPvAnyAddress | None = Field(None, description="take audio on this address alone")
    start_s: float = Field(60, gt=0, le=600, description="how long the agent may take to answer a request")


class PeerAgent(RtpAgent):
    input_rate = 48_000
    channel_name = "chat"

    provider = False
    """True for a hosted service, whose HTTP 400, 403 or 404 means that no call can work."""

    def __init__(self, url: str, options: PeerOptions, keys: Keys) -> None:
        from talkover.agents.rtp.peer import Opus, Peer  # they need the extra

        is_turn = (options.ice_server or "").startswith("turn")
        if is_turn and not (options.turn_username and TURN_PASSWORD in keys):
            raise InputError(
                f"A TURN server needs -o turn_username=, and {TURN_PASSWORD} in the environment."
            )
        super().__init__(url, options, keys)
        self.url, self._peer_options, self._opus = url, options, Opus()
        self.connect_timeout_s = 2 * options.start_s + 4 * ICE_TIMEOUT_S  # each step has its own limit
        self._turn_password = keys.get(TURN_PASSWORD)
        self._peer: Peer | None = None
        self._heard_from = asyncio.Event()

    async def begin(self) -> object:
        """Open a session, where one must come before the offer. Gives the ICE servers that it names."""
        return None

    async def answer_to(self, offer: str) -> Json:
        """With its `sdp`."""
        raise NotImplementedError

    def channel_opened(self) -> None:
        """The data channel can now be sent on."""

    async def read(self, text: Message) -> None:
        """One message of the data channel."""

    async def post(self, url: str, headers: Mapping[str, str], content: Json) -> Json:
        timeout_s = self._peer_options.start_s
        try:
            return await web.ask(
                url, headers, content, _MAX_ANSWER_BYTES, provider=self.provider, timeout_s=timeout_s
            )
        except Fault as fault:
            is_slow = "no answer within" in fault.failure.reason
            raise Fault(
                with_hint(fault.failure, "If it starts slowly, raise -o start_s=" * is_slow)
            ) from None

    async def open(self) -> None:
        from talkover.agents.rtp.peer import Peer

        servers = self._ice_servers(await self.begin())
        self._peer = Peer(servers, self._addresses, self.receive, self._on_reports)
        connection = self._peer.connection
        self._channel = connection.createDataChannel(self.channel_name)
        self._channel.on("open", self.channel_opened)
        self._channel.on("message", self._on_message)
        connection.on("connectionstatechange", lambda: self._changed_state(connection.connectionState))
        await connection.setLocalDescription(await connection.createOffer())
        offer = connection.localDescription.sdp
        self._ice_server_failed = bool(servers) and not re.search(" typ (srflx|relay)", offer)
        await self._accept(await self.answer_to(offer))
        if not await self.wait_for_step(_CONNECTED, ICE_TIMEOUT_S):
            raise Fault(self._not_connected())
        self.start(self._time_round_trip())

    def _ice_servers(self, offered: object) -> list[Any]:
        """aiortc uses the first of each kind, and raises for an address that it cannot read."""
        from aiortc import RTCIceServer

        options, servers = self._peer_options, []
        if options.ice_server:
            servers.append(RTCIceServer(options.ice_server, options.turn_username, self._turn_password))
        for server in listed(offered) if options.offered_ice else ():
            urls, username, password = (dig(server, name) for name in ("urls", "username", "credential"))
            self.scrubber.add_values({"credential": password or ""})
            usable = [url for url in listed(urls) or [urls] if re.match(_ICE_SERVER, str(url))]
            servers += [RTCIceServer(url, username, password) for url in usable]
        return servers

    def _addresses(self, own: list[str]) -> list[str]:
        """A bot on this machine may offer any of its addresses, or those of its container."""
        if address := self._peer_options.local_address:
            return [str(address)]
        return ["127.0.0.1", *own] if is_loopback(self.url) else own

    async def _accept(self, answer: Json) -> None:
        from aiortc import RTCSessionDescription

        assert self._peer
        if not isinstance(sdp := answer.get("sdp"), str):
            raise CallError("the agent's answer to our offer holds no SDP")
        if re.search("^m=audio", sdp, re.M) and "opus/48000" not in sdp.lower():
            raise Fault(Failure("no common codec: the agent takes no Opus", code=NO_AUDIO_IN))
        self._their_hosts = sorted(set(re.findall(r"^a=candidate:\S+ \d+ \w+ \d+ (\S+)", sdp, re.M)))
        try:
            await self._peer.connection.setRemoteDescription(RTCSessionDescription(sdp, "answer"))
        except Exception as error:  # aiortc's parser raises all kinds
            raise CallError(f"the agent's SDP cannot be used: {error or type(error).__name__}") from None
        if (direction := self._peer.connection.getTransceivers()[0].currentDirection) != "sendrecv":
            raise Fault(one_way(f"the agent's answer leaves our audio {direction}"))

    def _changed_state(self, state: str) -> None:
        if state == "connected":
            self.step_done(_CONNECTED)
        elif self._peer and state in ("failed", "closed") and not self.connected:
            self.report(self._not_connected())
        elif self._peer and state in ("failed", "closed"):
            self.report(HangUp() if state == "closed" else Failure("the connection broke"))

    def _not_connected(self) -> Failure:
        assert self._peer
        if self._peer.sender.transport.transport.state == "completed":
            reason = "the agent was reached, but its DTLS handshake failed or it closed the connection"
            return Failure(reason, code=NO_AUDIO_IN)
        fix = "Across a NAT, name a STUN or TURN server with -o ice_server=, and give the agent one too"
        if self._ice_server_failed:
            fix = f"The ICE server failed. Check its address, -o turn_username= and {TURN_PASSWORD}"
        hosts = ", ".join(self._their_hosts) or "none"
        return Failure(f"ICE failed: no route to the agent's addresses ({hosts}). {fix}", code=NO_AUDIO_IN)

    def _on_reports(self, reports: list[Report]) -> None:
        self._heard_from.set()
        self.receive_reports(reports)

    def _on_message(self, message: Message) -> None:
        exchange.passed("received", message)
        self.start(self.read(message))

    def send(self, text: str) -> None:
        if self._channel.readyState == "open":
            exchange.passed("sent", text)
            self._channel.send(text)

    async def _time_round_trip(self) -> None:
        """RTCP tells it, once a report has gone each way."""
        while self._peer:
            await asyncio.sleep(1)
            for entry in (await self._peer.sender.getStats()).values():
                if (seconds := getattr(entry, "roundTripTime", None)) is not None:
                    self.report(RoundTrip(round(max(0.0, seconds) * 1000, 1)))
                    return

    def samples(self, packet: Packet) -> Pcm:
        return self._opus.decode(packet.payload)

    async def send_audio(self, frame: Pcm) -> None:
        assert self._peer
        self._peer.send(self._opus.encode(frame))

    async def is_there(self) -> bool:
        self._heard_from.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._heard_from.wait(), PROBE_TIMEOUT_S)
        return self._heard_from.is_set()

    async def hang_up(self) -> None:
        peer, self._peer = self._peer, None
        if peer:
            await peer.connection.close()
