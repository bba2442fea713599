"""The local agent on a socket: the bot's side of the `twilio` and `pcm` protocols."""

import base64
import contextlib
import json
from collections.abc import Callable
from typing import Protocol

import numpy as np
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from talkover.agents import twilio
from talkover.agents.interface import Audio, Briefing, Event
from talkover.agents.local import LocalAgent, LocalOptions, recorded_speech
from talkover.agents.pcm import PcmStream
from talkover.agents.websocket import ANSWERS_HEADER
from talkover.audio.pcm import Pcm, to_mulaw
from talkover.core.errors import InputError, suggest

_NOTHING = np.zeros(0, np.int16)


class _Side(Protocol):
    rate: int
    started: bool

    def read(self, message: str | bytes) -> Pcm: ...
    def audio(self, samples: Pcm) -> str | bytes: ...
    def clear(self) -> str: ...


class _PcmSide:
    started = True

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._stream = PcmStream()

    def read(self, message: str | bytes) -> Pcm:
        return self._stream.samples(message) if isinstance(message, bytes) else _NOTHING

    def audio(self, samples: Pcm) -> bytes:
        return samples.astype("<i2").tobytes()

    def clear(self) -> str:
        return json.dumps({"type": "clear"})


class _TwilioSide:
    rate = twilio.RATE
    started = False
    _sid = ""

    def read(self, message: str | bytes) -> Pcm:
        match json.loads(message):
            case {"event": "start", "start": {"streamSid": str(sid)}}:
                self._sid, self.started = sid, True
            case {"event": "media", "media": {"payload": str(payload)}}:
                return twilio.decode_payload(payload)
        return _NOTHING

    def audio(self, samples: Pcm) -> str:
        media = {"payload": base64.b64encode(to_mulaw(samples)).decode()}
        return json.dumps({"event": "media", "streamSid": self._sid, "media": media})

    def clear(self) -> str:
        return json.dumps({"event": "clear", "streamSid": self._sid})


async def start_server(protocol: str, options: LocalOptions, host: str, port: int, rate: int) -> Server:
    """Listen on any path. `rate` is that of the pcm protocol."""
    sides: dict[str, Callable[[], _Side]] = {"twilio": _TwilioSide, "pcm": lambda: _PcmSide(rate)}
    if protocol not in sides:
        raise InputError(f"There is no protocol '{protocol}'. {suggest(protocol, sides)}")
    recorded_speech(sides[protocol]().rate)

    async def handle(connection: ServerConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            try:
                await _answer(connection, sides[protocol](), options)
            except ValueError:
                await connection.close(CloseCode.UNSUPPORTED_DATA, f"this agent speaks {protocol}")

    try:
        return await serve(handle, host, port, compression=None)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port."
        ) from None


async def _answer(connection: ServerConnection, side: _Side, options: LocalOptions) -> None:
    agent, frame = LocalAgent(options, side.rate), side.rate // 50
    events: list[Event] = []
    agent.emit = events.append
    if connection.request and "long" in connection.request.headers.get_all(ANSWERS_HEADER):
        agent.briefing = Briefing(answers="long")
    while not side.started:
        side.read(await connection.recv())
    await agent.connect()
    heard = _NOTHING
    while True:
        for event in events:
            if isinstance(event, Audio):
                for start in range(0, len(event.samples), side.rate):  # clients cap a message's size
                    await connection.send(side.audio(event.samples[start : start + side.rate]))
            else:
                await connection.send(side.clear())
        events.clear()
        heard = np.concatenate([heard, side.read(await connection.recv())])
        while len(heard) >= frame:
            await agent.hear(heard[:frame], played_s=0.0)  # it keeps its own count
            heard = heard[frame:]
