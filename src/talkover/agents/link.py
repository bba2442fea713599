"""A WebSocket connection, with limits on what the other end can make this process do."""

import asyncio
import os
import struct
import time
from collections.abc import Iterator, Mapping
from typing import Any, cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.frames import CTRL_OPCODES, Frame, Opcode
from websockets.protocol import State

from talkover.agents import web
from talkover.core import http

try:
    from websockets.speedups import apply_mask
except ImportError:
    from websockets.utils import apply_mask

MAX_MESSAGE_BYTES = 16_000_000  # four minutes at 24 kHz, in base64
MAX_TINY_FRAMES = 5_000  # at once, and _TINY_FRAMES_PER_S more for each second
_TINY_FRAMES_PER_S = 200
_TINY_BYTES = 32
_SLICE = 8_192
_HEADER = struct.Struct("!BBH4s")  # of a masked frame with 126 to 65,535 bytes: RFC 6455, section 5.2
_BINARY, _TEXT, _MASKED_16_BIT = 0x80 | Opcode.BINARY, 0x80 | Opcode.TEXT, 0x80 | 126


class Link(ClientConnection):
    """A connection that sends audio cheaply, and aborts when it is flooded with pings or tiny frames.

    It uses internals of websockets (`paused`, `process_event`, `speedups`), so pyproject.toml bounds that.
    """

    flooded = False

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._tiny_frames, self._opened = 0, time.monotonic()
        self._masks = _masks()

    def try_send_now(self, message: str | bytes) -> bool:
        """Write one frame straight to the transport. False if `send` is needed, as under back-pressure."""
        kind, data = (_TEXT, message.encode()) if isinstance(message, str) else (_BINARY, message)
        if self.paused or self.protocol.state is not State.OPEN or not 126 <= len(data) < 65_536:
            return False
        if self.transport.is_closing():
            return False
        mask = next(self._masks)
        self.transport.write(_HEADER.pack(kind, _MASKED_16_BIT, len(data), mask) + apply_mask(data, mask))
        return True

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


def _masks() -> Iterator[bytes]:
    """Frame masks, made in batches, since each `os.urandom` releases the GIL to other threads."""
    while True:
        batch = os.urandom(2048)
        yield from (batch[at : at + 4] for at in range(0, len(batch), 4))


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # our headers, keys included, would go to whichever host it names


async def dial(url: str, headers: Mapping[str, str]) -> Link:
    connection = await _Connect(
        url,
        additional_headers=headers,
        user_agent_header=http.USER_AGENT,
        ssl=await asyncio.to_thread(http.tls_context) if url.lower().startswith("wss") else None,
        proxy=None if http.is_loopback(url) else True,
        compression=None,
        open_timeout=web.CONNECT_TIMEOUT_S,
        close_timeout=2,
        ping_interval=None,  # a bot that stalls is measured, not cut off
        max_size=MAX_MESSAGE_BYTES,
        create_connection=Link,
    )
    return cast(Link, connection)
