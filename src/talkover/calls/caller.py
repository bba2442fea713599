"""The caller's side of the line: a microphone that is never off, and the waits that turns are made of.

A suite's plan is a generator. Each `yield` lets one 20 ms frame go by, so that it reads like a script:

    yield from caller.wait_for_quiet(gap_s=0.6)
    caller.play(clip)
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future

import numpy as np

from talkover.audio.keypad import KEY_EVERY_S
from talkover.audio.pcm import Pcm
from talkover.calls.echo import add_echo
from talkover.calls.live_words import LiveTranscriber
from talkover.calls.log import (
    Entry,
    GaveUpEntry,
    HeardEntry,
    Log,
    ToolCallEntry,
    ToolResultEntry,
    ToolsShownEntry,
    TranscriptEntry,
    entries,
)
from talkover.calls.online_vad import OnlineVad
from talkover.calls.playout import Playout
from talkover.calls.recording import Parts
from talkover.core.spans import Span

FRAME_S = 0.02
UNDER_WAY_S = 1.0  # a call that ends sooner never got going
QUIET_TIMEOUT_S = 60.0
REPLY_TIMEOUT_S = 10.5  # long enough to call 10 s of silence dead air
_MARGIN_S = 0.15  # round speech that is transcribed

Steps = Generator[None]


class Beside[T]:
    """Steps that go on beside others, a frame at a time."""

    result: T

    def __init__(self, steps: Generator[None, None, T]) -> None:
        self._steps = self._run(steps)

    def _run(self, steps: Generator[None, None, T]) -> Steps:
        self.result = yield from steps

    def step(self) -> bool:
        """Whether it has more to do."""
        return next(self._steps, False) is None


class Caller:
    def __init__(
        self, rate: int, playout: Playout, events: Log, *, virtual: bool = False, keypad: bool = False
    ) -> None:
        self.rate = rate
        self.now = 0.0  # where the next frame starts
        self.vad = OnlineVad(playout)
        self.channel: Callable[[Pcm, int], Pcm] | None = None  # changes a frame, given its first sample
        self.echoes = False
        self.done_at: float | None = None  # for a plan that cannot be scored if the call ends sooner
        self.sent: Parts = []
        self.transcriber: LiveTranscriber | None = None
        self.key: str | None = None  # for the line to send before the next frame
        self.after_hang_up: Callable[[], Steps] | None = None  # the plan's last steps, with the call over
        self.is_over = False
        self.virtual, self._keypad = virtual, keypad
        self._playout, self.events = playout, events
        self._silence = np.zeros(rate // 50, np.int16)
        self._playing = self._silence[:0]
        self._frames = 0

    def next_frame(self) -> Pcm:
        size, frame = len(self._silence), self._silence
        if len(self._playing):
            frame, self._playing = self._playing[:size], self._playing[size:]
            if len(frame) < size:
                frame = np.concatenate([frame, self._silence[len(frame) :]])
        if self.channel:
            frame = self.channel(frame, self._frames * size)
        if self.echoes:
            frame = add_echo(frame, self.now, self.rate, self._playout)
        if self.channel or self.echoes:
            self.sent.append((self._frames * size, frame))
        self._frames += 1
        self.now = self._frames / 50
        return frame.copy()  # an agent may write to it

    def takes_hang_up(self, now: float) -> bool:
        """Whether that is a normal end. An agent that hangs up with no word has not taken the call."""
        if self.done_at is not None:
            return now >= self.done_at
        return now >= UNDER_WAY_S and self._playout.received

    def log(self, entry: Entry) -> None:
        self.events.append(entry)

    def play(self, samples: Pcm) -> Steps:
        """Send a clip, at the line's rate, from this frame on."""
        self._playing = samples
        if not (self.channel or self.echoes):
            self.sent.append((self._frames * len(self._silence), samples))
        while len(self._playing):
            yield

    def press(self, keys: str, tones: Pcm) -> Steps:
        """As events if the protocol has them, and otherwise as tones. The recording has the tones."""
        if not self._keypad:
            yield from self.play(tones)
            return
        start = self.now
        for number, key in enumerate(keys):
            yield from self.wait_until(start + number * KEY_EVERY_S)
            self.key = key
        yield from self.wait_until(start + len(tones) / self.rate)
        self.sent.append((round(start * self.rate), tones))

    def wait_for[T](self, future: Future[T], timeout_s: float | None = None) -> Generator[None, None, T]:
        """Silent until it is done, or TimeoutError. A virtual clock stands still, so the call replays."""
        began_s = self.now
        while not (self.virtual or self.is_over or future.done()):
            if timeout_s and self.now - began_s > timeout_s:
                raise TimeoutError
            yield
        return future.result(timeout_s)

    def agent_audio(self, start_s: float, end_s: float) -> tuple[Pcm, int]:
        """What has been heard of that stretch, and its rate."""
        return self._playout.read(start_s, min(self.now, end_s)), self._playout.rate

    @property
    def queued_s(self) -> float:
        """How much of the agent's audio has arrived and not yet played."""
        return self._playout.queued_s(self.now)

    def start_hearing(self, span: Span, hint: str = "") -> Future[str]:
        """Have the `transcriber` work on a span of the agent's track."""
        assert self.transcriber
        return self.transcriber.submit(*self.agent_audio(span.start - _MARGIN_S, span.end + _MARGIN_S), hint)

    def hear(self, span: Span, begun: Future[str] | None = None) -> Generator[None, None, str]:
        """The words in a span of the agent's track, which are logged."""
        assert self.transcriber
        text = yield from self.wait_for(begun or self.start_hearing(span))
        self.log_heard(span, text, self.transcriber.model)
        return text

    def log_heard(self, span: Span, text: str, source: str) -> None:
        self.log(
            HeardEntry(
                type="heard", at_s=self.now, start_s=span.start, end_s=span.end, text=text, source=source
            )
        )

    def logged[E: Entry](self, entry_type: type[E], since_s: float = 0.0) -> list[E]:
        return [entry for entry in entries(self.events, entry_type) if entry["at_s"] >= since_s]

    def agent_said(self, since_s: float) -> str:
        """By the agent's own transcripts, which may hold more than has been played."""
        return " ".join(e["text"] for e in self.logged(TranscriptEntry, since_s) if e["speaker"] == "agent")

    def runs_a_tool(self, since_s: float) -> bool:
        """Whether one that it began since then has yet to end. Some agents never say that one has."""
        results = self.logged(ToolResultEntry)
        if not results and not self.logged(ToolsShownEntry):
            return False
        return not {call["id"] for call in self.logged(ToolCallEntry, since_s)} <= {
            end["id"] for end in results
        }

    def wait_until(self, t: float) -> Steps:
        while self.now < t - FRAME_S / 2:
            yield

    def wait_for_quiet(self, gap_s: float, timeout_s: float = QUIET_TIMEOUT_S) -> Steps:
        """Until the agent has finished, and `gap_s` has passed since."""
        deadline = self.now + timeout_s
        while self.now - self.vad.last_speech_s < gap_s or not self.vad.finished(self.now):
            if self.now >= deadline:
                self.log(GaveUpEntry(type="gave_up_waiting", at_s=self.now))
                return
            yield

    def wait_for_reply(
        self, after_s: float, timeout_s: float = REPLY_TIMEOUT_S
    ) -> Generator[None, None, float | None]:
        """The start of the first reply from `after_s` on, or None once the agent has been silent too long."""
        began = self.now
        while True:
            if self.vad.replies and self.vad.replies[-1].start >= after_s:
                return next(reply.start for reply in self.vad.replies if reply.start >= after_s)
            if self.now - max(after_s, self.vad.last_speech_s) >= timeout_s:
                return None
            if self.now - began >= QUIET_TIMEOUT_S:
                return None
            yield


Plan = Callable[[Caller], Steps]
