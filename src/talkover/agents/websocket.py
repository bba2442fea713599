"""The WebSocket that every socket protocol rides on."""

import asyncio
import contextlib
import ipaddress
import re
import socket
import ssl
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode

from talkover.agents.interface import Agent, Event, Failure, HangUp, RoundTrip
from talkover.agents.options import Options
from talkover.agents.secrets import hide_in_urls
from talkover.core.errors import CallError, InputError
from talkover.core.version import __version__

CONNECT_TIMEOUT_S = 10.0
PING_TIMEOUT_S = 10.0
MAX_MESSAGE_BYTES = 32_000_000
ANSWERS_HEADER = "Talkover-Answers"  # short or long: a test bot has no prompt, but may honour this


class SocketOptions(Options):
    header: dict[str, str] = Field({}, description="headers to send when connecting")

    @field_validator("header")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value):
                raise ValueError(f"the name and value of '{name}' must be plain ASCII on one line")
        return headers


def check_address(url: str, schemes: tuple[str, ...], example: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"'{hide_in_urls(url)}' is no address for this agent. Write it like {example}")


def is_loopback(url: str) -> bool:
    """Such an address must not go through the environment's proxy."""
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def why_unreachable(error: BaseException) -> str:
    match error:
        case TimeoutError():
            return f"no answer within {CONNECT_TIMEOUT_S:g} s"
        case InvalidStatus():
            return f"it answered HTTP {error.response.status_code} in place of opening a WebSocket"
        case socket.gaierror():
            return "the host name is unknown"
        case ssl.SSLError():
            return f"TLS failed ({error.reason}); a local bot usually wants ws:// or http://"
        case OSError() if isinstance(error, ConnectionRefusedError) or "Connect call failed" in str(error):
            return "the connection was refused"
    return str(error) or type(error).__name__


class SocketAgent(Agent):
    """A protocol adds `decode`, and what it sends."""

    def __init__(self, url: str, options: SocketOptions) -> None:
        self.url = url
        self._headers = options.header
        self._socket: ClientConnection | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._last_message = 0.0

    def decode(self, message: str | bytes) -> Iterable[Event]:
        """The events in one message. Raises ValueError if it is malformed."""
        raise NotImplementedError

    async def connect(self) -> None:
        try:
            self._socket = await connect(
                self.url,
                additional_headers={ANSWERS_HEADER: self.briefing.answers, **self._headers},
                user_agent_header=f"talkover/{__version__}",
                proxy=None if is_loopback(self.url) else True,
                compression=None,
                open_timeout=CONNECT_TIMEOUT_S,
                close_timeout=2,
                ping_interval=None,  # a bot that stalls is measured, not cut off; `close` checks on it
                max_size=MAX_MESSAGE_BYTES,
            )
        except (OSError, WebSocketException, ValueError) as error:
            raise CallError(f"cannot reach {hide_in_urls(self.url)}: {why_unreachable(error)}") from None
        self._tasks = [asyncio.create_task(job(self._socket)) for job in (self._read, self._time_round_trip)]

    async def send(self, message: str | bytes) -> None:
        if self._socket:
            with contextlib.suppress(ConnectionClosed):  # the reader reports how it closed
                await self._socket.send(message)

    async def say_goodbye(self) -> None:
        """Send whatever the protocol ends a call with."""

    async def close(self) -> None:
        if not self._socket:
            return
        try:
            if not self._tasks[0].done() and not _being_cancelled():
                await self._check_alive(self._socket)
            self._tasks[0].cancel()  # how the bot takes our goodbye is no part of the call
            self._tasks.append(asyncio.create_task(self._discard(self._socket)))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(2):
                    await self.say_goodbye()
                    await self._socket.close()
        finally:
            for task in self._tasks:
                task.cancel()
            self._socket.transport.abort()

    async def _check_alive(self, connection: ClientConnection) -> None:
        """A link that died without a word looks like a silent agent, until it is pinged."""
        if time.monotonic() - self._last_message < 5:
            return
        try:
            async with asyncio.timeout(PING_TIMEOUT_S):
                await (await connection.ping())
        except ConnectionClosed:
            await self._tasks[0]
        except TimeoutError:
            self.emit(Failure(f"the connection went dead: no answer to a ping in {PING_TIMEOUT_S:g} s"))

    async def _read(self, connection: ClientConnection) -> None:
        try:
            while True:
                message = await connection.recv()
                self._last_message = time.monotonic()
                for event in self.decode(message):
                    self.emit(event)
        except ConnectionClosed as closed:
            self.emit(_ending(closed))
        except Exception as error:  # whatever stops the reader must not pass for silence
            self.emit(Failure(f"the agent sent a message that cannot be read: {error}"))

    async def _discard(self, connection: ClientConnection) -> None:
        """Unread messages would hold up the closing handshake."""
        await asyncio.wait(self._tasks[:1])
        with contextlib.suppress(ConnectionClosed):
            async for _ in connection:
                pass

    async def _time_round_trip(self, connection: ClientConnection) -> None:
        """The quickest of a few pings, since the first ones meet a bot that is setting up the call."""
        with contextlib.suppress(ConnectionClosed):
            times = []
            for _ in range(3):
                sent = time.perf_counter()
                await (await connection.ping())
                times.append(time.perf_counter() - sent)
                await asyncio.sleep(0.5)
            self.emit(RoundTrip(round(min(times) * 1000, 1)))


def _being_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def _ending(closed: ConnectionClosed) -> HangUp | Failure:
    if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
        return Failure(f"the agent sent a message over the limit of {MAX_MESSAGE_BYTES // 1_000_000} MB")
    if closed.rcvd is None:
        return Failure("the connection broke")
    if closed.rcvd.code in (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD):
        return HangUp()
    return Failure(
        f"the agent closed the connection with code {closed.rcvd}",
        busy=closed.rcvd.code == CloseCode.TRY_AGAIN_LATER,
    )
