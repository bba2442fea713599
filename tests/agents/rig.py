"""Calls through the real Line and a real socket, on a clock that waits for both ends.

The clock stands still until every message has been read, so times are exact however busy the machine is.
"""

import asyncio
import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from unittest.mock import patch

import numpy as np
import pytest
from pydantic import BaseModel, TypeAdapter
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed
from websockets.protocol import State

from talkover.agents.interface import Briefing
from talkover.agents.link import Link
from talkover.agents.registry import resolve_agent
from talkover.agents.standins import SIDES, agent_for
from talkover.calls.line import Line
from talkover.calls.recording import RATE

needs_opus = pytest.mark.skipif(not find_spec("sphn"), reason="needs the moshi extra")
MOSHI = pytest.param("moshi", marks=needs_opus)
PROTOCOLS = [MOSHI if name == "moshi" else name for name in SIDES]
PROVIDERS = ["openai", "gpt-live", "gemini", "elevenlabs", "deepgram", "vapi"]
CARRIERS = ["twilio", "telnyx", "plivo", "exotel", "vonage"]
BOTS = [*CARRIERS, "pcm", "pipecat"]
QUIET = Briefing(greet=False)


def tone(seconds, rate):
    return (8000 * np.cos(2 * np.pi * 500 * np.arange(round(seconds * rate)) / rate)).astype(np.int16)


def sounds(track, rate=RATE):
    """The start and end in ms of each stretch of tone."""
    loud = np.flatnonzero(np.abs(track.astype(int)) > 3000)
    groups = np.split(loud, np.flatnonzero(np.diff(loud) > rate // 100) + 1) if len(loud) else []
    return [(round(g[0] * 1000 / rate), round((g[-1] + 1) * 1000 / rate)) for g in groups]


class LockStep:
    def __init__(self):
        self._now, self._unread, self._reading, self.agent = 0.0, 0, {}, None

    def start(self):
        self._now = 0.0

    def now(self):
        return self._now

    async def sleep_until(self, t):
        await self.settle()
        self._now = max(self._now, t)

    def at_rest(self):
        return not self._unread and all(
            idle and end.state is State.OPEN for end, idle in self._reading.items()
        )

    async def settle(self):
        deadline = time.monotonic() + 25
        await asyncio.sleep(0)
        while not (self.agent.ended or self.at_rest()):
            assert time.monotonic() < deadline, "the two ends never came to rest"
            await asyncio.sleep(0)

    @contextlib.contextmanager
    def watching(self):
        send, recv, try_send_now = Connection.send, Connection.recv, Link.try_send_now

        def counted_at_once(end, message):
            self._unread += (sent := try_send_now(end, message))
            return sent

        async def counted_send(end, *args, **options):
            self._unread += 1
            await send(end, *args, **options)

        async def counted_recv(end, *args, **options):
            self._reading[end] = True
            try:
                message = await recv(end, *args, **options)
            finally:
                self._reading[end] = False
            self._unread -= 1
            return message

        with (
            patch.multiple(Connection, send=counted_send, recv=counted_recv),
            patch.object(Link, "try_send_now", counted_at_once),
        ):
            yield


@dataclass
class Call:
    failure: object
    recording: object
    source: object
    server: object = None

    def log(self, kind):
        return [event for event in self.recording.events if event["type"] == kind]

    @property
    def sounds(self):
        return sounds(self.recording.agent)

    @property
    def notes(self):
        return [note["text"] for note in self.log("note")]

    @property
    def said(self):
        return [(entry["speaker"], entry["text"]) for entry in self.log("transcript")]

    @property
    def verdict(self):
        return self.failure and ("fatal" if self.failure.fatal else "busy" if self.failure.busy else "failed")


async def dial(
    agent,
    options,
    seconds=1.0,
    *,
    briefing=QUIET,
    speech=(),
    keys="",
    done_at=np.inf,
    clock=None,
    until_heard=False,
):
    """`speech` holds the start and length of each tone that the caller makes. `keys` are pressed last.

    With `until_heard`, the call ends early once sound has come back, however slow a real peer is.
    """
    source, clock = resolve_agent(agent, options), clock or LockStep()
    clock.agent = agent = source.make()
    agent.briefing = briefing

    def plan(caller):
        caller.done_at = done_at
        for start_s, length_s in speech:
            yield from caller.wait_until(start_s)
            yield from caller.play(tone(length_s, caller.rate))
            if until_heard and np.count_nonzero(abs(line.tracks().recording().agent) > 1000) > RATE // 10:
                return
        yield from caller.wait_until(seconds)

    line = Line(agent, clock)
    with clock.watching() if isinstance(clock, LockStep) else contextlib.nullcontext():
        await line.connect()
        if not line.failure:
            await line.talk(plan, 600)
            for key in keys:
                await agent.press(key)
            if isinstance(clock, LockStep):
                await clock.settle()
        await line.close()
    return Call(line.failure, line.tracks().recording(), source)


@dataclass
class Close:
    """In a script: close the socket. Without a code, cut it."""

    code: int | None = None
    reason: str = ""


@dataclass
class Server:
    """A stand-in that follows a script: at each time in the caller's audio, a list of things to do.

    Each is a message to send, a Close, or a function of the ServerSide. Those at "open"
    replace the handshake.
    """

    protocol: str
    script: dict = field(default_factory=dict)
    side: type | None = None
    refuse: tuple | None = None  # an HTTP status and a body
    got: list = field(default_factory=list)
    sent: list = field(default_factory=list)
    request: object = None

    @contextlib.asynccontextmanager
    async def running(self):
        async with serve(
            self._handle, "127.0.0.1", 0, process_request=self._admit, close_timeout=1
        ) as server:
            yield server.sockets[0].getsockname()[1]

    def json(self, kind=None):
        messages = [json.loads(message) for message in self.got if isinstance(message, str)]
        return [m for m in messages if kind in (None, m.get("type"), *m)]

    def _admit(self, connection, request):
        self.request = request
        return self.refuse and connection.respond(*self.refuse)

    async def _handle(self, connection):
        side, script, heard = (self.side or SIDES[self.protocol])(16_000), dict(self.script), 0
        with contextlib.suppress(ConnectionClosed):
            if (opening := script.pop("open", None)) is None:
                side.open()
            await self._do(connection, side, opening or [])
            while True:
                self.got.append(message := await connection.recv())
                if opening is None:
                    heard += len(side.read(message))
                    due = [at for at in sorted(script) if heard >= round(at * side.input_rate)]
                    await self._do(connection, side, [thing for at in due for thing in script.pop(at)])

    async def _do(self, connection, side, things):
        for thing in things:
            thing(side) if callable(thing) else side.send(thing)
        messages, side.outbox = side.outbox, []
        for message in messages:
            if not isinstance(message, Close):
                self.sent.append(message)
                await connection.send(message)
            elif message.code:
                await connection.close(message.code, message.reason)
            else:
                connection.transport.abort()


def call(
    protocol, script=None, seconds=1.0, *, options=None, agent=None, side=None, refuse=None, path="", **how
):
    async def main():
        server = Server(protocol, script or {}, side, refuse)
        async with server.running() as port:
            name, reach = agent_for(protocol, port)
            name, reach = (name, {"url": reach["url"] + path}) if "url" in reach else (name + path, reach)
            given = options(port) if callable(options) else options or {}
            made = await dial(agent or name, reach | given, seconds, **how)
        made.server = server
        return made

    return asyncio.run(main())


def say(seconds):
    def speak(side):
        samples, size = tone(seconds, side.output_rate), side.output_rate // 50
        for part in [samples] if side.clears else np.split(samples, len(samples) // size):
            side.audio(part)

    return speak


def end(side):
    side.end_reply()


def interrupt(side):
    side.interrupt()


@contextlib.contextmanager
def http_server(answer):
    """`answer(path)` gives a status, a body and perhaps headers. Yields the address and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append({"path": self.path, "headers": self.headers, "body": body})
            status, reply, *headers = answer(self.path)
            reply = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            self.send_response(status)
            for name, value in [*headers, ("Content-Length", len(reply))]:
                self.send_header(name, value)
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(reply)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def conforms(messages, sdk_type):
    """The SDKs' types let unknown keys pass, and a misplaced setting is just that."""

    def check(value):
        if isinstance(value, BaseModel):
            assert not value.model_extra, f"{type(value).__name__} has no {list(value.model_extra)}"
            value = [getattr(value, name) for name in type(value).model_fields]
        for inner in value if isinstance(value, list) else []:
            check(inner)

    assert messages
    adapter = TypeAdapter(sdk_type)
    for message in messages:
        check(adapter.validate_python(message if isinstance(message, dict) else json.loads(message)))
