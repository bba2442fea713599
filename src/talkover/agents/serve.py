"""A sample-driven agent on a socket, behind the server's side of any socket protocol."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable

import numpy as np
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from talkover.agents.interface import Agent, Audio, Briefing, Clear, Event, Failure, HangUp, Mark
from talkover.agents.local import LocalAgent, LocalOptions
from talkover.agents.standins import SIDES
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.websocket import ANSWERS_HEADER, GREET_HEADER
from talkover.agents.wire import Message, pcm_bytes
from talkover.audio.pcm import Pcm, resample
from talkover.core.errors import InputError, suggest

Factory = Callable[[int, int], Agent]
"""Makes one call's agent from the input and output rates. Audio at another rate costs a resampling."""


async def start_server(
    protocol: str, options: LocalOptions | Factory, host: str, port: int, rate: int = 16_000
) -> Server:
    """Serve the local agent with these options, or a factory's agents, on any path. `rate` is pcm's."""
    if protocol not in SIDES:
        raise InputError(f"There is no protocol '{protocol}'. {suggest(protocol, SIDES)}")
    side = SIDES[protocol](rate)

    def factory(input_rate: int, output_rate: int) -> Agent:
        return (
            LocalAgent(options, input_rate)
            if isinstance(options, LocalOptions)
            else options(input_rate, output_rate)
        )

    trial = factory(side.input_rate, side.output_rate)  # it also loads what the first call would wait for
    if not trial.sample_driven or trial.input_rate != side.input_rate:
        raise InputError(
            f"An agent behind '{protocol}' must be sample-driven, and take {side.input_rate} Hz."
        )

    async def handle(connection: ServerConnection) -> None:
        agent = factory(side.input_rate, side.output_rate)
        if connection.request:
            asked = connection.request.headers.get_all
            agent.briefing = Briefing(
                "long" if "long" in asked(ANSWERS_HEADER) else "short", "no" not in asked(GREET_HEADER)
            )
        call = _Call(connection, SIDES[protocol](rate), agent)
        with contextlib.suppress(ConnectionClosed):
            try:
                await call.answer()
            except ValueError:
                await connection.close(CloseCode.UNSUPPORTED_DATA, f"this agent speaks {protocol}")

    try:
        # A client that is late with a pong is the one being measured, and must not be cut off.
        return await serve(handle, host, port, compression=None, ping_interval=None)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen on {host}:{port} ({cause}). Choose another --port.") from None


def port_of(server: Server) -> int:
    return int(next(iter(server.sockets)).getsockname()[1])


class StreamedCall:
    """A call with no WebSocket: for each frame that it hears, it plays one of the agent's."""

    def __init__(self, side: ServerSide, factory: Factory, play: Callable[[Pcm], None]) -> None:
        self._heard: asyncio.Queue[bytes] = asyncio.Queue()
        self._play = play
        self.answer = _Call(self, side, factory(side.input_rate, side.output_rate)).answer

    def hear(self, samples: Pcm) -> None:
        self._heard.put_nowait(pcm_bytes(samples))

    async def recv(self) -> bytes:
        return await self._heard.get()

    async def send(self, message: Message) -> None:
        assert isinstance(message, bytes)
        self._play(np.frombuffer(message, "<i2"))

    async def close(self, code: int) -> None:
        """These stand-ins leave hanging up to the caller."""


class _Call:
    """Time is counted in the caller's frames: with each, 20 ms of the agent's audio has played."""

    def __init__(self, connection: ServerConnection | StreamedCall, side: ServerSide, agent: Agent) -> None:
        self._connection, self._side, self._agent = connection, side, agent
        self._events: deque[Event] = deque()
        self._queued = NOTHING
        self._played = 0
        self._marks: deque[tuple[int, str]] = deque()
        self._replying = False
        agent.emit = self._events.append

    async def answer(self) -> None:
        side, heard = self._side, NOTHING
        side.open()
        await self._flush()
        while not side.started:
            heard = await self._receive()
        try:
            await self._agent.connect()
            await self._act()
            size = side.input_rate // 50
            while True:
                while len(heard) >= size:
                    await self._step(heard[:size])
                    heard = heard[size:]
                more = await self._receive()
                heard = np.concatenate([heard, more]) if len(heard) else more
        finally:
            await self._agent.close()

    async def _receive(self) -> Pcm:
        samples = self._side.read(await self._connection.recv())
        if self._side.outbox:
            await self._flush()
        return samples

    async def _step(self, frame: Pcm) -> None:
        size = self._side.output_rate // 50
        if self._side.clears:
            self._play(size)
        while self._marks and self._marks[0][0] <= self._played:
            await self._agent.mark_played(self._marks.popleft()[1])
        await self._agent.hear(frame, self._played / self._side.output_rate)
        if self._events or self._replying:
            await self._act()
        if not self._side.clears:
            part = self._play(size)
            self._side.audio(np.pad(part, (0, size - len(part))))
            await self._flush()

    def _play(self, size: int) -> Pcm:
        part, self._queued = self._queued[:size], self._queued[size:]
        self._played += len(part)
        return part

    async def _act(self) -> None:
        """Pass on what the agent emitted. A reply is over at the first frame that adds nothing to it."""
        side, spoke = self._side, False
        while self._events:
            match event := self._events.popleft():
                case Audio(samples, rate) if len(samples):
                    spoke = True
                    await self._say(resample(samples, rate, side.output_rate))
                case Clear():
                    self._queued, self._replying = NOTHING, False
                    self._marks = deque((0, name) for _, name in self._marks)
                    side.interrupt()
                case Mark(name):
                    self._marks.append((self._played + len(self._queued), name))
                case HangUp() | Failure():
                    await self._flush()
                    await self._connection.close(
                        CloseCode.NORMAL_CLOSURE if isinstance(event, HangUp) else CloseCode.INTERNAL_ERROR
                    )
        if self._replying and not spoke:
            self._replying = False
            side.end_reply()
        await self._flush()

    async def _say(self, samples: Pcm) -> None:
        self._replying = True
        if self._side.clears:
            size = self._side.output_rate // 10  # so that the first part is soon on its way
            for start in range(0, len(samples), size):
                self._side.audio(samples[start : start + size])
                await self._flush()
        self._queued = np.concatenate([self._queued, samples])

    async def _flush(self) -> None:
        while self._side.outbox:
            await self._connection.send(self._side.outbox.pop(0))
