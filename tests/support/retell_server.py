"""Retell's side of a web call, as its clients expect it. Its agent echoes the caller."""

import asyncio
import contextlib
import json
from dataclasses import dataclass, field

import aiortc
from aiohttp import web

KEY, TOKEN = "planted-key-0123456789", "planted-token-0123456789"
SESSIONS = "/webrtc-proxy/call_1/v1/webrtc/sessions"


@dataclass
class Retell:
    ice_servers: list = field(default_factory=list)
    ends_with: str | None = None  # the reason for which it closes the connection, after `ends_after_s`
    ends_after_s: float = 0.7
    has_a_record: bool = True
    page: str = ""  # served at its root, for a browser
    requests: list = field(default_factory=list)  # each one's method, path, login and body
    channels: list = field(default_factory=list)

    @contextlib.asynccontextmanager
    async def running(self, host="127.0.0.1"):
        """Gives its address."""
        self._bot = aiortc.RTCPeerConnection(aiortc.RTCConfiguration([]))
        self._bot.on("track", self._bot.addTrack)
        self._bot.on("datachannel", lambda channel: self.channels.append(channel.label))
        runner = web.ServerRunner(web.Server(self._handle))
        await runner.setup()
        await web.TCPSite(runner, host, 0).start()
        try:
            yield f"http://{host}:{runner.addresses[0][1]}"
        finally:
            await self._bot.close()
            await runner.cleanup()

    async def _handle(self, request):
        if request.path in ("/", "/favicon.ico"):
            return web.Response(text=self.page, content_type="text/html")
        login, body = request.headers.get("Authorization"), json.loads(await request.read() or "{}")
        self.requests.append((request.method, request.path, login, body))
        if login != f"Bearer {TOKEN if request.path.startswith(SESSIONS) else KEY}":
            return web.json_response({"status": "error", "message": "Invalid API Key."}, status=401)
        if request.path == "/v3/create-web-call":
            if body["agent_id"] != "agent_1":
                return web.json_response({"status": "error", "message": "Not Found"}, status=404)
            call = {"call_id": "call_1", "access_token": TOKEN, "transport": "gateway", "expires_at": 0}
            return web.json_response(call | {"ice_servers": self.ice_servers}, status=201)
        if request.path == SESSIONS:
            return web.json_response({"session_id": "session_1", "sdp": await self._answer(body["sdp"])})
        if request.path == "/v2/get-call/call_1" and self.has_a_record:
            return web.json_response({"disconnection_reason": self.ends_with})
        return web.Response(status=204 if request.path == f"{SESSIONS}/session_1" else 404)

    async def _answer(self, offer):
        await self._bot.setRemoteDescription(aiortc.RTCSessionDescription(offer, "offer"))
        await self._bot.setLocalDescription(await self._bot.createAnswer())
        if self.ends_with:
            loop = asyncio.get_running_loop()
            self._bot.on(
                "datachannel",
                lambda _: loop.call_later(self.ends_after_s, lambda: loop.create_task(self._bot.close())),
            )
        return self._bot.localDescription.sdp
