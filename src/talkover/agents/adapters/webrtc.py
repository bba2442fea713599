"""A bot that answers a WebRTC offer over HTTP, as Pipecat's development runner does."""

import asyncio
import contextlib
import json
import re
from urllib.parse import quote, urlsplit

from pydantic import Field, IPvAnyAddress

from talkover.agents import web
from talkover.agents.adapters import rtvi
from talkover.agents.faults import Fault, refusal
from talkover.agents.interface import Failure, HangUp, RoundTrip
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.rtp.agent import RtpAgent, RtpOptions
from talkover.agents.rtp.packets import Packet, Report
from talkover.agents.secrets import hide_in_urls
from talkover.agents.websocket import briefing_headers
from talkover.agents.wire import Json, Message, read_json
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError, InputError
from talkover.core.files import dig
from talkover.core.http import is_loopback

ICE_TIMEOUT_S = 10.0
PROBE_TIMEOUT_S = 6.0  # RTCP reports come at least every 5 s or so
TURN_PASSWORD = "TURN_PASSWORD"
_MAX_ANSWER_BYTES = 200_000
_CONNECTED = "a connection"
_ICE_SERVER = r"^(stun|turns?):[\w.-]+(:\d{1,5})?(\?transport=(udp|tcp))?$"


class WebRtcOptions(RtpOptions, rtvi.RtviOptions):
    param: dict[str, str] = Field(
        {}, description="a field of the request's data, which the bot gets as its body"
    )
    ice_server: str | None = Field(
        None, pattern=_ICE_SERVER, description="stun:HOST[:PORT] or turn:HOST[:PORT]"
    )
    local_address: IPvAnyAddress | None = Field(None, description="take audio on this address alone")
    turn_username: str | None = Field(None, description=f"to log in to that server with {TURN_PASSWORD}")


class WebRtcAgent(RtpAgent):
    input_rate = 48_000
    keypad = False  # until RTVI is ready

    def __init__(self, url: str, options: WebRtcOptions, keys: Keys) -> None:
        from aiortc import RTCIceServer

        from talkover.agents.rtp.peer import Opus, Peer  # they need the extra

        web.check_address(url, ("http", "https"), "webrtc:http://localhost:7860")
        if (options.ice_server or "").startswith("turn") and not (
            options.turn_username and TURN_PASSWORD in keys
        ):
            raise InputError(
                f"A TURN server needs -o turn_username=, and {TURN_PASSWORD} in the environment."
            )
        super().__init__(url, options, keys)
        self.scrubber.add_values({f"param.{name}": value for name, value in options.param.items()})
        self._url, self._options, self._opus = url, options, Opus()
        login = (options.turn_username, keys.get(TURN_PASSWORD))
        self._ice_servers = [RTCIceServer(options.ice_server, *login)] if options.ice_server else []
        self._peer: Peer | None = None
        self._heard_from, self._rtvi = asyncio.Event(), rtvi.Reader(self, options)

    async def open(self) -> None:
        from talkover.agents.rtp.peer import Peer

        self._peer = Peer(self._ice_servers, self._addresses, self._on_packet, self._on_reports)
        connection = self._peer.connection
        self._channel = connection.createDataChannel("chat")
        self._channel.on("open", lambda: self._send(rtvi.write_message(*rtvi.client_ready(self.briefing))))
        self._channel.on("message", lambda message: self.start(self._read(message)))
        connection.on("connectionstatechange", lambda: self._changed_state(connection.connectionState))
        await connection.setLocalDescription(await connection.createOffer())
        await self._accept(await self._exchange(connection.localDescription.sdp))
        if not await self.wait_for_step(_CONNECTED, ICE_TIMEOUT_S):
            raise CallError(self._why_not_connected())
        self.start(self._time_round_trip())
        await rtvi.wait_until_ready(self, self._options)

    def _addresses(self, own: list[str]) -> list[str]:
        """A bot on this machine may offer any of its addresses, or those of its container."""
        if self._options.local_address:
            return [str(self._options.local_address)]
        return ["127.0.0.1", *own] if is_loopback(self._url) else own

    async def _exchange(self, offer: str) -> Json:
        """The runner takes an offer directly, or in a session that `/start` has opened."""
        url, data = urlsplit(self._url), self.briefing.with_call_id(self._options.param)
        path = url.path.rstrip("/")
        request: Json = {"sdp": offer, "type": "offer"}
        if path.endswith("/start"):
            started = await self._post(self._url, {"transport": "webrtc", "body": data})
            if not isinstance(session := started.get("sessionId"), str):
                raise Fault(Failure(f"{hide_in_urls(self._url)} gave no sessionId for WebRTC", fatal=True))
            path = f"{path.removesuffix('/start')}/sessions/{quote(session, '')}/api/offer"
        else:
            path = "/api/offer" if path in ("", "/client") else url.path  # the runner prints /client
            request |= {"request_data": data} if data else {}
        return await self._post(url._replace(path=path).geturl(), request)

    async def _post(self, url: str, content: Json) -> Json:
        headers = {
            "Content-Type": "application/json",
            **briefing_headers(self.briefing),
            **self.briefing.with_call_id(self._options.header),
        }
        body = json.dumps(content).encode()
        status, answer = await asyncio.to_thread(web.fetch, url, headers, body, _MAX_ANSWER_BYTES)
        if status >= 300:
            raise Fault(refusal(f"{hide_in_urls(url)} answered HTTP {status}", status, answer))
        try:
            return read_json(answer)
        except ValueError as error:
            raise CallError(f"the answer of {hide_in_urls(url)} cannot be read: {error}") from None

    async def _accept(self, answer: Json) -> None:
        from aiortc import RTCSessionDescription

        assert self._peer
        if not isinstance(sdp := answer.get("sdp"), str):
            raise CallError("the agent's answer to our offer holds no SDP")
        if re.search("^m=audio", sdp, re.M) and "opus/48000" not in sdp.lower():
            raise CallError("no common codec: the agent takes no Opus")
        self._their_hosts = sorted(set(re.findall(r"^a=candidate:\S+ \d+ \w+ \d+ (\S+)", sdp, re.M)))
        try:
            await self._peer.connection.setRemoteDescription(RTCSessionDescription(sdp, "answer"))
        except Exception as error:  # aiortc's parser raises all kinds
            raise CallError(f"the agent's SDP cannot be used: {error or type(error).__name__}") from None
        if (direction := self._peer.connection.getTransceivers()[0].currentDirection) != "sendrecv":
            raise CallError(f"one-way audio: the agent's answer leaves our audio {direction}")

    def _changed_state(self, state: str) -> None:
        if state == "connected":
            self.step_done(_CONNECTED)
        elif self._peer and state in ("failed", "closed") and not self.connected:
            self.report(Failure(self._why_not_connected()))
        elif self._peer and state in ("failed", "closed"):
            self.report(HangUp() if state == "closed" else Failure("the connection broke"))

    def _why_not_connected(self) -> str:
        assert self._peer
        if self._peer.sender.transport.transport.state == "completed":
            return "the agent was reached, but its DTLS handshake failed or it closed the connection"
        return (
            f"ICE failed: no route to the agent's addresses ({', '.join(self._their_hosts) or 'none'}). "
            "Across a NAT, name a STUN or TURN server with -o ice_server=, and give the agent one too"
        )

    def _on_packet(self, packet: Packet) -> None:
        self.step_done(rtvi.READY)  # waiting any longer would cut off its greeting
        self.receive(packet)

    def _on_reports(self, reports: list[Report]) -> None:
        self._heard_from.set()
        self.receive_reports(reports)

    async def _read(self, text: Message) -> None:
        message: Json = {}
        with contextlib.suppress(ValueError):  # a bot may send any value of its own here
            message = read_json(text)
        if message.get("label") == rtvi.LABEL:
            self.keypad = True
            await self.deliver(self._rtvi.read(message))
        elif message.get("type") == "signalling":
            await self.deliver([HangUp()] if dig(message, "message", "type") == "peerLeft" else [])
        else:
            await self.deliver(self.unknown(message.get("type")))

    def _send(self, text: str) -> None:
        if self._channel.readyState == "open":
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

    async def press(self, key: str) -> None:
        self._send(rtvi.write_message("dtmf", {"buttons": [key]}))

    async def is_there(self) -> bool:
        self._heard_from.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._heard_from.wait(), PROBE_TIMEOUT_S)
        return self._heard_from.is_set()

    async def hang_up(self) -> None:
        peer, self._peer = self._peer, None
        if peer:
            await peer.connection.close()


KIND = Kind(
    "A bot that takes WebRTC offers over HTTP, as Pipecat's development runner does",
    WebRtcAgent,
    WebRtcOptions,
    target="URL",
    optional_keys=(TURN_PASSWORD,),
    extra=Extra("webrtc", ("aiortc",)),
)
