"""A bot that answers a WebRTC offer over HTTP, as Pipecat's development runner does."""

import contextlib
from urllib.parse import quote, urlsplit

from pydantic import Field

from talkover.agents import web
from talkover.agents.adapters import rtvi
from talkover.agents.faults import Fault
from talkover.agents.interface import Failure, HangUp
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.rtp.packets import Packet
from talkover.agents.rtp.peer_agent import TURN_PASSWORD, PeerAgent, PeerOptions
from talkover.agents.secrets import hide_in_urls
from talkover.agents.websocket import briefing_headers
from talkover.agents.wire import Json, Message, read_json
from talkover.core.files import dig

EXTRA = Extra("webrtc", ("aiortc",))


class WebRtcOptions(PeerOptions, rtvi.RtviOptions):
    param: dict[str, str] = Field(
        {}, description="a field of the request's data, which the bot gets as its body"
    )
    offered_ice: bool = Field(False, description="ask /start for STUN and TURN servers, and use them")
    start_s: float = Field(20, gt=0, le=600, description="how long the bot may take to answer a request")


class WebRtcAgent(PeerAgent):
    keypad = False  # until RTVI is ready

    def __init__(self, url: str, options: WebRtcOptions, keys: Keys) -> None:
        web.check_address(url, ("http", "https"), "webrtc:http://localhost:7860")
        super().__init__(url, options, keys)
        self.scrubber.add_values({f"param.{name}": value for name, value in options.param.items()})
        self.headers = dict(options.header)
        self._options, self._rtvi = options, rtvi.Reader(self, options)
        self._session_path: str | None = None

    async def open(self) -> None:
        await super().open()
        await rtvi.wait_until_ready(self, self._options)

    async def begin(self) -> object:
        """The runner takes an offer directly, or in a session that `/start` has opened."""
        if not (path := urlsplit(self.url).path.rstrip("/")).endswith("/start"):
            return None
        request: Json = {"transport": "webrtc", "body": self.briefing.with_call_id(self._options.param)}
        if self._options.offered_ice:
            request["enableDefaultIceServers"] = True
        started = await self._post(self.url, request)
        if not isinstance(session := started.get("sessionId"), str):
            raise Fault(Failure(f"{hide_in_urls(self.url)} gave no sessionId for WebRTC", fatal=True))
        self._session_path = f"{path.removesuffix('/start')}/sessions/{quote(session, '')}/api/offer"
        return dig(started, "iceConfig", "iceServers")

    async def answer_to(self, offer: str) -> Json:
        url, data = urlsplit(self.url), self.briefing.with_call_id(self._options.param)
        request: Json = {"sdp": offer, "type": "offer"}
        if not (path := self._session_path):
            path = "/api/offer" if url.path.rstrip("/") in ("", "/client") else url.path  # as it prints
            request |= {"request_data": data} if data else {}
        return await self._post(url._replace(path=path).geturl(), request)

    async def _post(self, url: str, content: Json) -> Json:
        return await self.post(
            url, briefing_headers(self.briefing) | self.briefing.with_call_id(self.headers), content
        )

    def channel_opened(self) -> None:
        self.send(rtvi.write_message(*rtvi.client_ready(self.briefing)))

    def receive(self, packet: Packet) -> None:
        self.step_done(rtvi.READY)  # waiting any longer would cut off its greeting
        super().receive(packet)

    async def read(self, text: Message) -> None:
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

    async def press(self, key: str) -> None:
        self.send(rtvi.write_message("dtmf", {"buttons": [key]}))


KIND = Kind(
    "A bot that takes WebRTC offers over HTTP, as Pipecat's development runner does",
    WebRtcAgent,
    WebRtcOptions,
    target="URL",
    optional_keys=(TURN_PASSWORD,),
    extra=EXTRA,
)
