"""A WebSocket connection, with limits on what the other end can make this process do."""

import asyncio
import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.frames import CTRL_OPCODES, Frame

from talkover.agents import web

MAX_MESSAGE_BYTES = 16_000_000  # four minutes at 24 kHz, in base64
MAX_TINY_FRAMES = 5_000  # at once, and _TINY_FRAMES_PER_S more for each second
_TINY_FRAMES_PER_S = 200
_TINY_BYTES = 32
_SLICE = 8_192


class Link(ClientConnection):
    """One read can hold 100,000 tiny frames. All are parsed, and pings answered, in one go."""

    flooded = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._tiny_frames, self._opened = 0, time.monotonic()

    def data_received(self, data: bytes) -> None:
        allowed = MAX_TINY_FRAMES + _TINY_FRAMES_PER_S * (time.monotonic() - self._opened)
        for start in range(0, len(data), _SLICE):
            if self._tiny_frames > allowed:
                self.flooded = True
                self.transport.abort()
                return
            super().data_received(data[start : start + _SLICE])

    def process_event(self, event: Any) -> None:
        if isinstance(event, Frame) and (len(event.data) < _TINY_BYTES or event.opcode in CTRL_OPCODES):
            self._tiny_frames += 1
        super().process_event(event)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # our headers, keys included, would go to whichever host it names


@cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates anew for each call would hold up the calls in progress."""
    return ssl.create_default_context()


async def dial(url: str, headers: Mapping[str, str]) -> Link:
    connection = await _Connect(
        url,
        additional_headers=headers,
        user_agent_header=web.USER_AGENT,
        ssl=await asyncio.to_thread(_tls) if url.lower().startswith("wss") else None,
        proxy=None if web.is_loopback(url) else True,
        compression=None,
        open_timeout=web.CONNECT_TIMEOUT_S,
        close_timeout=2,
        ping_interval=None,  # a bot that stalls is measured, not cut off
        max_size=MAX_MESSAGE_BYTES,
        create_connection=Link,
    )
    return cast(Link, connection)
