"""What every adapter does with a server's events, whatever carries them."""

import asyncio
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

from talkover.agents.faults import UNKNOWN_MODEL, Fault, with_hint
from talkover.agents.interface import (
    Agent,
    Audio,
    Clear,
    Event,
    Failure,
    HangUp,
    Note,
    Session,
    ToolCall,
    ToolResult,
    Transcript,
    Transfer,
    TurnCommitted,
)
from talkover.agents.keys import Keys
from talkover.agents.secrets import Scrubber, hide_in_urls, is_secret
from talkover.agents.users_data import MAX_TEXT, cleaned_action, small_copy
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError

HANDSHAKE_TIMEOUT_S = 15.0
_MAX_REASON = MAX_TEXT - 100  # which leaves room for a hint
MAX_UNKNOWN_TYPES = 50
MAX_MESSAGES = 100_000  # at once, and MAX_MESSAGES_PER_S more for each second of the call
MAX_MESSAGES_PER_S = 1_000
BACKLOG_S = 0.5
_TIME_SLICE_S = 0.00015  # how long a reader may keep the event loop from the other calls
_WORDS_IDLE_S = 0.6
_PER_CALL = ("id", "object", "expires_at")  # session fields that differ in every call, and are no settings

Speaker = Literal["caller", "agent"]


class Remote(Agent):
    """An adapter adds `open` and `send_audio`, and hands what it reads to `deliver` or `report`."""

    paced = False
    """True if its audio should come no faster than real time, so that a backlog is worth a note."""

    max_lag_s: float | None = None
    """How far a continuous stream may fall behind the caller's before the call counts as broken."""

    named_as = ""
    """How a user names a model for it, such as openai:MODEL."""

    def __init__(self, address: str, keys: Keys, options: Mapping[str, object] | None = None) -> None:
        """The keys, and any secret in the address or the options, are hidden in what is reported."""
        self.scrubber = Scrubber(address, options or {}, keys.values())
        self.connected = False
        self.ended: Failure | HangUp | None = None
        self.sent_s = 0.0  # of the caller's audio
        self._received_s = 0.0
        self._steps: set[str] = set()
        self._changed = asyncio.Event()
        self._unknown: set[str] = set()
        self._words: dict[Speaker, tuple[str, float]] = {}
        self._messages = 0
        self._slice_began = 0.0

    async def open(self) -> None:
        """Dial, and return once the server has acknowledged the handshake."""
        raise NotImplementedError

    async def send_audio(self, frame: Pcm) -> None:
        raise NotImplementedError

    async def connect(self) -> None:
        try:
            await self.open()
        except CallError as error:
            self.report(error.failure if isinstance(error, Fault) else Failure(str(error)))
        if isinstance(self.ended, Failure):
            raise CallError(self.ended.reason)
        self.connected = True

    async def hear(self, frame: Pcm, played_s: float) -> None:
        await self.send_audio(frame)
        self.sent_s += len(frame) / self.input_rate
        for speaker, (_, last_s) in list(self._words.items()) if self._words else ():
            if self.sent_s - last_s > _WORDS_IDLE_S:
                self._end_words(speaker)
        if self.paced and (backlog_s := self._received_s - played_s) > BACKLOG_S:
            self.paced = False
            self.report(
                Note(f"{backlog_s:.1f} s of audio is waiting to play, which adds to the time to stop")
            )
        if self.max_lag_s and (lag_s := self.sent_s - self._received_s) > self.max_lag_s:
            self.report(Failure(f"the agent's audio stream fell {lag_s:.1f} s behind the caller's"))

    def step_done(self, step: str) -> None:
        """Record that the server has completed this step of the handshake."""
        self._steps.add(step)
        self._changed.set()

    async def wait_for_step(self, step: str, timeout_s: float) -> bool:
        """Whether `step_done(step)` came in time. Raises CallError if the call ends first."""
        try:
            async with asyncio.timeout(timeout_s):
                while step not in self._steps and not self.ended:
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            return False
        if step not in self._steps:
            raise CallError(f"the call ended before {step}")
        return True

    async def expect(self, step: str) -> None:
        """Wait for `step_done(step)`, or fail the call."""
        if not await self.wait_for_step(step, HANDSHAKE_TIMEOUT_S):
            raise CallError(f"the handshake hung: no {step} within {HANDSHAKE_TIMEOUT_S:g} s")

    async def deliver(self, events: Iterable[Event]) -> None:
        """Report one message's events. It yields to other calls, since reading a full buffer never does."""
        self._messages += 1
        if self._messages > MAX_MESSAGES + MAX_MESSAGES_PER_S * self.sent_s:
            self.report(Failure(f"the agent flooded the line with more than {MAX_MESSAGES:,} messages"))
        try:
            for event in events:
                self.report(event)
                if self.ended:
                    return
                await self._yield_to_loop()
        except ValueError as error:
            self.report(reading_failure(error))
        await self._yield_to_loop()

    async def _yield_to_loop(self) -> None:
        if time.perf_counter() - self._slice_began > _TIME_SLICE_S:
            await asyncio.sleep(0)
            self._slice_began = time.perf_counter()

    def report(self, event: Event) -> None:
        """Emit an event, bounded and free of secrets. Only a tool's result may follow the end."""
        if self.ended and not isinstance(event, ToolResult):
            return
        match event:
            case Audio(samples, rate):
                self._received_s += len(samples) / rate
            case Clear():
                self.paced = False  # what was received no longer tells what is queued
            case Transcript(text) | Note(text):
                event = replace(event, text=self._clean(text))
            case Session(model, settings):
                kept = {name: value for name, value in settings.items() if name not in _PER_CALL}
                model = self._clean(model, 200) if isinstance(model, str) else None
                event = Session(model, small_copy(kept, self._clean, _is_secret_setting, 200))
            case ToolCall() | ToolResult() | TurnCommitted() | Transfer():
                event = cleaned_action(event, self._clean)
            case Failure() | HangUp():
                self.end_words()
                if isinstance(event, Failure):
                    event = replace(event, reason=self._clean(event.reason, _MAX_REASON))
                    if event.code == UNKNOWN_MODEL and self.named_as:
                        event = with_hint(event, f"To use another model, write --agent {self.named_as}")
                self.ended = event
                self._changed.set()
        self.emit(event)

    def unknown(self, kind: object) -> list[Note]:
        """One note for each type of message that we do not know, however many of them come."""
        name = self._clean(str(kind), 60)
        if name in self._unknown or len(self._unknown) >= MAX_UNKNOWN_TYPES:
            return []
        self._unknown.add(name)
        return [Note(f"ignored messages of type {name!r}" if kind else "ignored messages without a type")]

    def add_words(self, piece: object, speaker: Speaker = "agent") -> None:
        """Join a transcript that comes in pieces, which may be parts of words, into sentences."""
        if isinstance(piece, str) and piece:
            text = self._words.get(speaker, ("", 0.0))[0] + piece
            self._words[speaker] = (text, self.sent_s)
            if len(text) > MAX_TEXT // 2 or re.search(r"[.?!]\s*$", piece[-20:]):
                self._end_words(speaker)

    def end_words(self) -> None:
        for speaker in list(self._words):
            self._end_words(speaker)

    def _end_words(self, speaker: Speaker) -> None:
        if text := self._words.pop(speaker)[0].strip():
            self.report(Transcript(text, speaker))

    def _clean(self, text: str, length: int = MAX_TEXT) -> str:
        """Hide keys, then truncate, so that no half key is left. JSON can also hold lone surrogates."""
        return hide_in_urls(self.scrubber.hide_keys(text)[:length]).encode(errors="replace").decode()


def reading_failure(error: Exception) -> Failure:
    """Whatever stops a reader must not pass for the agent's silence."""
    if isinstance(error, ValueError):
        return Failure(f"the agent sent a message that cannot be read: {error}")
    return Failure(f"reading the agent's messages raised {type(error).__name__}: {error}")


def _is_secret_setting(name: str, value: object) -> bool:
    return is_secret(name) and not isinstance(value, int | float | None)
