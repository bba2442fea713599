"""A session's input and outputs, on the pipe."""

import asyncio
import time

from livekit import rtc
from livekit.agents.voice import io

from .pipe import RATE, Kind, Pipe

_BYTES_PER_S = 2 * RATE
_MESSAGE_BYTES = _BYTES_PER_S  # a second


class Microphone(io.AudioInput):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(label="talkover")
        self._frames: asyncio.Queue[rtc.AudioFrame] = asyncio.Queue()
        self._attached = True

    def push(self, data: bytes) -> None:
        if self._attached:  # an agent mutes the caller by detaching its input
            self._frames.put_nowait(rtc.AudioFrame(data, RATE, 1, len(data) // 2))

    def on_attached(self) -> None:
        self._attached = True

    def on_detached(self) -> None:
        self._attached = False

    async def __anext__(self) -> rtc.AudioFrame:
        return await self._frames.get()


class Speaker(io.AudioOutput):  # type: ignore[misc]
    """Audio goes out as it comes, and waits in the line's playout.

    A pause takes back what has not played, and resuming sends that again.
    """

    def __init__(self, pipe: Pipe) -> None:
        super().__init__(
            label="talkover", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=RATE
        )
        self._pipe = pipe
        self._paused = False
        self._ends_at = 0.0  # when what was sent will have played
        self._timer: asyncio.TimerHandle | None = None
        self._start_segment()

    def _start_segment(self) -> None:
        self._audio, self._sent = bytearray(), 0
        self._started = self._flushed = self._cleared = False

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        if self._flushed:
            await self.wait_for_playout()
        await super().capture_frame(frame)
        self._audio += frame.data.cast("B")
        self._play()

    def flush(self) -> None:
        super().flush()
        self._flushed = bool(self._audio)
        self._play()

    def clear_buffer(self) -> None:
        self._take_back()
        self._cleared = bool(self._audio)
        self._play()

    def pause(self) -> None:
        self._paused = True
        self._take_back()
        self._play()

    def resume(self) -> None:
        self._paused = False
        self._play()

    def _play(self) -> None:
        """Send what may be sent, and once the segment is complete, set the time at which it is over."""
        now = time.monotonic()
        while self._sent < len(self._audio) and not (self._paused or self._cleared):
            part = bytes(self._audio[self._sent : self._sent + _MESSAGE_BYTES])
            self._pipe.send(Kind.AUDIO, part)
            self._sent += len(part)
            self._ends_at = max(self._ends_at, now) + len(part) / _BYTES_PER_S
        if self._sent and not self._started:
            self._started = True
            self.on_playback_started(created_at=time.time())
        if self._timer:
            self._timer.cancel()
        if self._flushed and (self._cleared or self._sent == len(self._audio)):
            self._timer = asyncio.get_running_loop().call_later(self._ends_at - now, self._finish)

    def _take_back(self) -> None:
        now = time.monotonic()
        if self._ends_at > now:
            self._pipe.send(Kind.CLEAR)
            self._sent = max(0, self._sent - 2 * round((self._ends_at - now) * RATE))
            self._ends_at = now

    def _finish(self) -> None:
        played_s, cleared = self._sent / _BYTES_PER_S, self._cleared
        self._start_segment()
        self.on_playback_finished(playback_position=played_s, interrupted=cleared)


class Captions(io.TextOutput):  # type: ignore[misc]
    def __init__(self, pipe: Pipe) -> None:
        super().__init__(label="talkover", next_in_chain=None)
        self._pipe = pipe

    async def capture_text(self, text: str) -> None:
        self._pipe.say(Kind.AGENT_WORDS, text)

    def flush(self) -> None:
        self._pipe.send(Kind.AGENT_WORDS)
