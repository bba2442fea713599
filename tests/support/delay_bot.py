"""A bot with programmed delays on a real socket. It shares no protocol or timing code with talkover.

python tests/support/delay_bot.py twilio '{"reply_ms": 500}'
"""

import asyncio
import base64
import contextlib
import json
import sys
import threading
import time
from dataclasses import dataclass

import numpy as np
from material import silence, speech
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

_codes = ~np.arange(256) & 0xFF
_LEVELS = (((((_codes & 15) << 3) + 132) << ((_codes >> 4) & 7)) - 132) * np.where(_codes & 128, -1, 1)
_ORDER = np.argsort(_LEVELS)


@dataclass
class Behaviour:
    reply_ms: float | None = 500  # from the caller's last sound to its own first; None never speaks
    reply_s: float = 1.0
    stop_ms: float | None = 300  # from the caller's first sound to its clear; None never clears
    zeros_ms: float = 0  # of the reply's delay, sent as audio
    slow_from: int | None = None  # with so many calls open, each reply takes `slow_ms` longer
    slow_ms: float = 800
    stall_s: float = 0  # after a reply's first half second, send nothing for this long


class DelayBot:
    """`gate`, if given, is a coroutine function that gets each connection and a function that serves it."""

    def __init__(self, protocol, gate=None, **behaviour):
        self.protocol, self.behaviour, self.gate = protocol, Behaviour(**behaviour), gate
        self.rate = 8_000 if protocol == "twilio" else 16_000
        self.connections = self.open = 0
        self.open_at_replies = []
        self._reply = speech(self.behaviour.reply_s, self.rate)

    async def handle(self, socket):
        self.connections += 1
        socket.sid = None
        self.open += 1
        try:
            with contextlib.suppress(ConnectionClosed):
                await (
                    self.gate(socket, lambda: self.converse(socket)) if self.gate else self.converse(socket)
                )
        finally:
            self.open -= 1

    async def converse(self, socket):
        heard, last_sound, reply, tasks = 0, -self.rate, None, []
        async for message in socket:
            now, samples = time.perf_counter(), self._read(socket, message)
            loud = np.flatnonzero(np.abs(samples.astype(int)) > 300)
            if len(loud) and self.behaviour.reply_ms is not None:
                # The frame's last sample is "now", so each sample's own time is known.
                first, last = now - (len(samples) - loud[[0, -1]] - [0, 1]) / self.rate
                if heard + loud[0] - last_sound > 0.25 * self.rate and self.behaviour.stop_ms is not None:
                    tasks.append(asyncio.create_task(self._clear(socket, first)))
                last_sound = heard + loud[-1]
                if reply:
                    reply.cancel()
                reply = asyncio.create_task(self._answer(socket, last))
            heard += len(samples)

    async def _clear(self, socket, cut_in):
        await asyncio.sleep(cut_in + self.behaviour.stop_ms / 1000 - time.perf_counter())
        with contextlib.suppress(ConnectionClosed):
            await socket.send(json.dumps({"event": "clear", "type": "clear", "streamSid": socket.sid}))

    async def _answer(self, socket, turn_end):
        how = self.behaviour
        audio = np.concatenate([silence(how.zeros_ms / 1000, self.rate), self._reply])
        cut = self.rate // 2 if how.stall_s else len(audio)
        await asyncio.sleep(turn_end + (how.reply_ms - how.zeros_ms) / 1000 - time.perf_counter())
        self.open_at_replies.append(self.open)
        if how.slow_from and self.open >= how.slow_from:
            await asyncio.sleep(how.slow_ms / 1000)
        with contextlib.suppress(ConnectionClosed):
            await self._send(socket, audio[:cut])
            await asyncio.sleep(how.stall_s)
            await self._send(socket, audio[cut:])

    async def _send(self, socket, samples):
        for start in range(0, len(samples), self.rate // 5):
            chunk = samples[start : start + self.rate // 5]
            if self.protocol == "pcm":
                await socket.send(chunk.tobytes())
            else:
                codes = _ORDER[np.searchsorted(_LEVELS[_ORDER], chunk).clip(0, 255)].astype(np.uint8)
                media = {"payload": base64.b64encode(codes.tobytes()).decode()}
                await socket.send(json.dumps({"event": "media", "streamSid": socket.sid, "media": media}))

    def _read(self, socket, message):
        if self.protocol == "pcm":
            return np.frombuffer(message, np.int16)
        content = json.loads(message)
        socket.sid = content.get("streamSid")
        payload = content.get("media", {}).get("payload", "")
        return _LEVELS[np.frombuffer(base64.b64decode(payload), np.uint8)]

    @contextlib.contextmanager
    def listening(self, **options):
        """Serves on a thread, and gives the `--agent` that reaches it."""
        loop = asyncio.new_event_loop()

        async def start():
            return await serve(self.handle, "127.0.0.1", 0, compression=None, close_timeout=1, **options)

        async def stop():
            server.close()
            for task in asyncio.all_tasks() - {asyncio.current_task(), server.close_task}:
                task.cancel()
            await asyncio.sleep(0.1)

        server = loop.run_until_complete(start())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield f"{self.protocol}:ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws"
        finally:
            asyncio.run_coroutine_threadsafe(stop(), loop).result(10)
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


if __name__ == "__main__":
    with DelayBot(sys.argv[1], **json.loads(sys.argv[2])).listening() as agent:
        print(agent, flush=True)
        sys.stdin.read()
