"""A bot on Pipecat Cloud, over its SmallWebRTC or its WebSocket transport."""

from typing import Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from talkover.agents import defaults, web
from talkover.agents.adapters.pipecat import PipecatAgent, PipecatOptions
from talkover.agents.adapters.webrtc import EXTRA, WebRtcAgent, WebRtcOptions
from talkover.agents.interface import Agent
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.provider import socket_address
from talkover.agents.rtp.peer_agent import TURN_PASSWORD
from talkover.core.http import is_loopback

KEY = "PIPECAT_CLOUD_API_KEY"
_MAX_ANSWER_BYTES = 200_000


class CloudOptions(WebRtcOptions, PipecatOptions):
    url: str = Field(defaults.PIPECAT_CLOUD.url, description="another server with this API")
    transport: Literal["webrtc", "websocket"] = Field("webrtc", description="webrtc or websocket")
    offered_ice: bool = Field(True, description="use the STUN and TURN servers that Pipecat Cloud offers")
    start_s: float = Field(60, gt=0, le=600, description="how long the bot may take to start")

    @model_validator(mode="after")
    def _has_a_body(self) -> Self:
        if self.param and self.transport == "websocket":
            raise ValueError("param.NAME reaches the bot only over webrtc")
        return self

    def needs_keys(self, target: str) -> bool:
        return not is_loopback(self.url)

    def needs_extra(self) -> bool:
        return self.transport == "webrtc"


def _login(keys: Keys) -> dict[str, str]:
    return {"Authorization": f"Bearer {keys[KEY]}"} if KEY in keys else {}


class OverWebRtc(WebRtcAgent):
    provider = True

    def __init__(self, start_url: str, options: CloudOptions, keys: Keys) -> None:
        super().__init__(start_url, options, keys)
        self.headers = _login(keys) | self.headers


class OverWebSocket(PipecatAgent):
    def __init__(self, start_url: str, options: CloudOptions, keys: Keys) -> None:
        super().__init__("ws" + start_url.removeprefix("http"), options, keys)
        self._start_url, self._login, self._start_s = start_url, _login(keys), options.start_s
        self.connect_timeout_s = 2 * options.start_s + 2 * web.CONNECT_TIMEOUT_S

    async def locate(self) -> None:
        started = await web.ask(
            self._start_url,
            self._login | self.headers,
            {"transport": "websocket"},
            _MAX_ANSWER_BYTES,
            provider=True,
            timeout_s=self._start_s,
        )
        self.url = socket_address(started.get("wsUrl"), self._start_url)
        if token := started.get("token"):
            self.scrubber.add_values({"token": token})
            self.headers["Authorization"] = f"Bearer {token}"


def _make(name: str, options: CloudOptions, keys: Keys) -> Agent:
    web.check_address(options.url, ("http", "https"), "-o url=http://localhost:7860")
    start_url = f"{options.url.rstrip('/')}/v1/public/{quote(name, '')}/start"
    return (OverWebRtc if options.transport == "webrtc" else OverWebSocket)(start_url, options, keys)


KIND = Kind(
    "A bot on Pipecat Cloud",
    _make,
    CloudOptions,
    target="AGENT",
    keys=(KEY,),
    optional_keys=(TURN_PASSWORD,),
    extra=EXTRA,
)
