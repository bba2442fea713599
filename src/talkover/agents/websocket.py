"""An agent on a WebSocket: dialling, reading and closing, for every socket protocol."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field, field_validator
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import Close, CloseCode

from talkover.agents import exchange, link, web
from talkover.agents.faults import LOGIN, Fault, classify, refusal, with_hint
from talkover.agents.interface import Briefing, Event, Failure, HangUp, RoundTrip
from talkover.agents.keys import Keys
from talkover.agents.options import Options
from talkover.agents.remote import Remote, reading_failure
from talkover.agents.secrets import hide_in_urls, shown_name
from talkover.agents.wire import Json, Message

PING_TIMEOUT_S = 10.0
QUIET_LINK_S = 5.0  # a link that carried nothing for this long is pinged before its call is trusted

# A test bot has no prompt, but may honour these.
ANSWERS_HEADER = "Talkover-Answers"  # short or long
GREET_HEADER = "Talkover-Greet"  # yes or no
CALL_ID_HEADER = "Talkover-Call-Id"


def briefing_headers(briefing: Briefing) -> dict[str, str]:
    headers = {
        ANSWERS_HEADER: briefing.answers,
        GREET_HEADER: "yes" if briefing.greet else "no",
        CALL_ID_HEADER: briefing.call_id,
    }
    if briefing.is_traced:  # W3C Trace Context: a server that honours it gives its spans our id
        headers["traceparent"] = f"00-{briefing.call_id}-{briefing.call_id[:16]}-01"
    return headers


class SocketOptions(Options):
    header: dict[str, str] = Field({}, description="a header to send when connecting")

    @field_validator("header")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value):
                raise ValueError(
                    f"the name and value of '{shown_name(name)}' must be plain ASCII on one line"
                )
        return headers


class SocketAgent(Remote):
    """An adapter adds `decode` and `send_audio`, and usually a `handshake`."""

    provider = False
    """True for a hosted service, whose HTTP 400, 403 or 404 means that no call can work."""

    refusal_hint = ""
    """What to try when the server turns the connection away."""

    def __init__(self, url: str, options: SocketOptions, keys: Keys) -> None:
        headers = {f"header.{name}": value for name, value in options.header.items()}
        super().__init__(url, keys, headers)
        self.url = url
        self.headers = dict(options.header)
        self.messages = 0  # since the handshake
        self._socket: link.Link | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._answers: list[Json] = []
        self._last_message = 0.0

    def add_header(self, name: str, value: str) -> None:
        """A header that the user gave is kept."""
        if name.lower() not in map(str.lower, self.headers):
            self.headers[name] = value

    async def locate(self) -> None:
        """Set `url`, where the address has to be asked for."""

    async def handshake(self) -> None:
        """Return once the server is ready for audio."""

    def decode(self, message: Message) -> Iterable[Event]:
        """The events in one message. Raises ValueError if it is malformed."""
        raise NotImplementedError

    async def say_goodbye(self) -> None:
        """Send whatever the protocol ends a call with."""

    def closed(self, close: Close) -> HangUp | Failure:
        """The event for a close frame from the server. A normal close is how a bot hangs up."""
        if close.code in (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD):
            return HangUp()
        reason = f"the agent closed the connection with code {close}"
        failure = classify(reason, busy=close.code == CloseCode.TRY_AGAIN_LATER)
        if close.code == CloseCode.POLICY_VIOLATION:
            return with_hint(replace(failure, code=failure.code or LOGIN), self.refusal_hint)
        return failure

    async def open(self) -> None:
        await self.locate()
        self.scrubber.add_address(self.url)
        headers = briefing_headers(self.briefing) | self.briefing.with_call_id(self.headers)
        exchange.passed("sent", web.head(f"GET {self.url}", headers))
        try:
            self._socket = await link.dial(self.url, headers)
        except InvalidStatus as error:
            status, body = error.response.status_code, bytes(error.response.body or b"")
            reason = f"{hide_in_urls(self.url)} answered HTTP {status} in place of opening a WebSocket"
            failure = refusal(reason, status, body, provider=self.provider)
            raise Fault(with_hint(failure, self.refusal_hint) if status in (401, 403) else failure) from None
        except (OSError, WebSocketException, ValueError) as error:
            raise web.unreachable(self.url, error) from None
        self._tasks = [asyncio.create_task(self._read(self._socket))]
        await self.handshake()
        self._tasks.append(asyncio.create_task(self._time_round_trip(self._socket)))

    async def send(self, message: Message | Json) -> None:
        data = json.dumps(message) if isinstance(message, dict) else message
        exchange.passed("sent", data)
        if self._socket and not self._socket.try_send_now(data):
            with contextlib.suppress(ConnectionClosed):  # the reader reports how it closed
                await self._socket.send(data)

    def answer(self, message: Json) -> None:
        """For `decode`: send this as soon as the message at hand has been read."""
        self._answers.append(message)

    async def close(self) -> None:
        if not self._socket:
            return
        try:
            if not self.ended and self.connected and not _being_cancelled():
                await self._check_alive(self._socket)
            self._tasks[0].cancel()  # what the bot sends after our goodbye is not recorded
            self._tasks.append(asyncio.create_task(self._discard(self._socket)))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(2):
                    if self.connected:
                        await self.say_goodbye()
                    await self._socket.close()
        finally:
            for task in self._tasks:
                task.cancel()
            self._socket.transport.abort()

    async def _check_alive(self, connection: ClientConnection) -> None:
        """Ping a quiet connection, since a dead one would be scored as a silent agent."""
        if time.monotonic() - self._last_message < QUIET_LINK_S:
            return
        try:
            async with asyncio.timeout(PING_TIMEOUT_S):
                await (await connection.ping())
        except ConnectionClosed:
            await self._tasks[0]
        except TimeoutError:
            self.report(Failure(f"the connection went dead: no answer to a ping in {PING_TIMEOUT_S:g} s"))

    async def _read(self, connection: ClientConnection) -> None:
        try:
            while not self.ended:
                message = await connection.recv()
                exchange.passed("received", message)
                self._last_message = time.monotonic()
                if self.connected:
                    self.messages += 1
                await self.deliver(self.decode(message))
                while self._answers:
                    await self.send(self._answers.pop(0))
        except ConnectionClosed as closed:
            self.report(self._ending(closed))
        except Exception as error:
            self.report(reading_failure(error))

    def _ending(self, closed: ConnectionClosed) -> HangUp | Failure:
        if self._socket and self._socket.flooded:
            return Failure("the agent flooded the line with pings or tiny messages")
        if closed.sent and not closed.rcvd_then_sent:
            if closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                return Failure(
                    f"the agent sent a message over the limit of {link.MAX_MESSAGE_BYTES // 10**6} MB"
                )
            return Failure(f"the agent broke the WebSocket protocol: {closed.sent}")
        return self.closed(closed.rcvd) if closed.rcvd else Failure("the connection broke")

    async def _discard(self, connection: ClientConnection) -> None:
        """Drop unread messages, which would block the closing handshake. Abort if they keep coming."""
        await asyncio.wait(self._tasks[:1])
        with contextlib.suppress(ConnectionClosed):
            for _ in range(2_000):
                await connection.recv(decode=False)
                await asyncio.sleep(0)
            connection.transport.abort()

    async def _time_round_trip(self, connection: ClientConnection) -> None:
        """Report the quickest of three pings, since a bot that is setting up the call answers late."""
        with contextlib.suppress(ConnectionClosed):
            times = []
            for wait_s in (0, 0.5, 0.5):
                await asyncio.sleep(wait_s)
                sent = time.perf_counter()
                await (await connection.ping())
                times.append(time.perf_counter() - sent)
            self.report(RoundTrip(round(min(times) * 1000, 1)))


def _being_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())
