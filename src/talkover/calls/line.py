"""The live line: the one place that paces the caller, plays the agent out, and records both."""

import asyncio
import contextlib
import time
from array import array
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from talkover.agents.decisions import Decision
from talkover.agents.interface import (
    Action,
    Agent,
    Audio,
    Clear,
    Event,
    Failure,
    HangUp,
    Mark,
    Note,
    PacketFault,
    RoundTrip,
    Session,
    Transcript,
)
from talkover.agents.users_data import MAX_TEXT
from talkover.audio.files import MAX_RATE, MIN_RATE
from talkover.audio.pcm import to_samples
from talkover.calls import log
from talkover.calls.actions import ActionLog
from talkover.calls.caller import FRAME_S, Caller, Plan, Steps
from talkover.calls.clock import Clock
from talkover.calls.online_vad import MAX_LAG_S
from talkover.calls.playout import Playout
from talkover.calls.recording import LATE_S, Track, Tracks
from talkover.calls.sample_rate import SampleRateCheck
from talkover.core.errors import CallerError, CallError

MAX_STALL_S = 1.0  # an agent that heard such a hole in the caller's speech was not given the test
STALLED = "this machine stalled, or the agent did not take it in time"
PATIENCE_S = 30.0  # for any one step of the agent's: connecting, taking a frame, closing
MAX_AGENT_EVENTS = 20_000
_PLAY_OUT_S = 15.0
_BEHIND_S = 0.0015


class Line:
    """One call: `connect`, `talk` if that worked, then `close`. What goes wrong ends up in `failure`."""

    def __init__(self, agent: Agent, clock: Clock) -> None:
        self.failure: Failure | None = None
        self.first_audio_s: float | None = None
        self._agent, self._clock = agent, clock
        self._playout, self._rate_check = Playout(agent.continuous), SampleRateCheck()
        self.events: log.Log = []
        self._caller = Caller(
            agent.input_rate, self._playout, self.events, virtual=agent.sample_driven, keypad=agent.keypad
        )
        self.actions = ActionLog(self.events)
        self.call_id, self.started_at = agent.briefing.call_id, 0.0
        self.lateness = array("d")
        self._hung_up = self._over = False
        self._agent_events = self._load = 0
        self._sent_s = 0.0
        if agent.decides:
            self._log(log.DetectorEntry(type="detector", at_s=round(clock.now(), 4)))
        agent.emit = self._receive

    @property
    def elapsed_s(self) -> float:
        return self._caller.now

    @property
    def last_reply_s(self) -> float:
        """Where the agent last began to speak."""
        return max((reply.start for reply in self._caller.vad.replies), default=0.0)

    async def connect(self) -> None:
        dialled_at = time.time()
        try:
            async with asyncio.timeout(self._agent.connect_timeout_s or PATIENCE_S):
                await self._agent.connect()
        except (Exception, SystemExit) as error:
            self._fail(_reason(error, "connect"))
        self._clock.start()
        self.started_at = time.time()
        if not self._agent.sample_driven:  # whose log is the same on every run
            self.events.append(
                log.CallEntry(
                    type="call",
                    at_s=0.0,
                    id=self.call_id,
                    started_at=self.started_at,
                    connect_s=round(self.started_at - dialled_at, 3),
                )
            )
        if self._agent.shows_tools:
            self.events.append(log.ToolsShownEntry(type="tools_shown", at_s=0.0))

    async def talk(self, plan: Plan, limit_s: float) -> None:
        """As from a microphone, the frame that covers t to t + 20 ms leaves at t + 20 ms.

        With 200 calls this loop turns 10,000 times a second, so it is kept flat.
        """
        caller, clock, playout, agent = self._caller, self._clock, self._playout, self._agent
        try:
            async with asyncio.timeout(PATIENCE_S) as watchdog:
                for step, _ in enumerate(plan(caller)):
                    if step % 50 == 0:
                        watchdog.reschedule(asyncio.get_running_loop().time() + PATIENCE_S)
                    if caller.now >= limit_s:
                        self._fail(f"the call went over the limit of {limit_s:g} s")
                    if self.failure or self._hung_up:
                        break
                    frame, deadline = caller.next_frame(), caller.now
                    try:
                        while playout.marks and (due := playout.next_mark_s()) < deadline:
                            await clock.sleep_until(due)
                            await agent.mark_played(playout.pop_mark())
                        await clock.sleep_until(deadline)
                        now, self._sent_s = clock.now(), deadline
                        self.lateness.append(now - deadline)
                        if now - deadline > LATE_S:
                            self._note_late_send()
                        if key := caller.key:
                            caller.key = None
                            await agent.press(key)
                        await agent.hear(frame, playout.played_s(now))
                    except (Exception, SystemExit) as error:
                        self._fail(_reason(error, "take the caller's audio"))
                    if deadline >= caller.vad.next_block_s:
                        self._listen(deadline)
        except TimeoutError as error:
            self._fail(_reason(error, "take the caller's audio"))
        except CallerError as error:
            self._fail(str(error))
        if self._hung_up and not self.failure:
            for _ in range(to_samples(min(self._playout.queued_s(caller.now), _PLAY_OUT_S) + 0.5, 50)):
                caller.next_frame()  # its last words still play
            if caller.after_hang_up:
                await asyncio.to_thread(self._finish_plan, caller.after_hang_up)

    def _finish_plan(self, last_steps: Callable[[], Steps]) -> None:
        """No more time passes in the recording, so whatever the caller waits for blocks this thread."""
        self._caller.is_over = True
        self._caller.vad.update(self._caller.now)
        try:
            for _ in last_steps():
                pass
        except CallerError as error:
            self._fail(str(error))

    def note_load(self, open_calls: int) -> None:
        """A small dip is not logged, since there is one whenever a call makes way for the next."""
        if not 0.9 * self._load < open_calls <= self._load:
            self._load = open_calls
            self.events.append(log.LoadEntry(type="load", at_s=self._caller.now, open_calls=open_calls))

    def abandon(self, failure: Failure) -> None:
        """End the call at its next frame."""
        self.failure = self.failure or failure

    async def close(self) -> None:
        self._over = True
        with contextlib.suppress(
            Exception, SystemExit
        ):  # the call is complete; a fault that mattered is emitted
            async with asyncio.timeout(PATIENCE_S):
                await self._agent.close()
        self._agent.emit = lambda _: None  # or the cycle would keep the call's audio until a full collection

    def tracks(self) -> Tracks:
        caller, events = self._caller, sorted(self.events, key=lambda event: event["at_s"])
        if self.lateness:
            p50, p99, most = (np.percentile(self.lateness, [50, 99, 100]).clip(0) * 1000).round(2).tolist()
            events.append(
                log.PacingEntry(type="pacing", at_s=caller.now, p50_ms=p50, p99_ms=p99, max_ms=most)
            )
        return Tracks(Track(caller.sent, caller.rate), self._playout.track(), caller.now, events)

    def _listen(self, now: float) -> None:
        """While frames are overdue, they go first. The VAD allows for sound that it has not judged yet."""
        vad, behind = self._caller.vad, self._clock.now() - now > _BEHIND_S
        if not behind or now > vad.next_block_s + MAX_LAG_S:
            vad.update(now, hurried=behind)

    def _note_late_send(self) -> None:
        *before, late = self.lateness[-2:]
        catching_up = before and late < before[0] - FRAME_S / 2
        if not catching_up:
            self.events.append(
                log.LateSendEntry(type="late_send", at_s=self._sent_s, late_ms=round(late * 1000, 1))
            )
        if late > MAX_STALL_S:
            self._fail(f"the caller's audio went out {late:.1f} s late: {STALLED}")

    def _receive(self, event: Event) -> None:
        if isinstance(event, Action):  # a tool may end after the call
            self.actions.add(event, round(self._clock.now(), 4))
            return
        if self.failure or (not _outlasts_the_call(event) if self._over else self._hung_up):
            return
        try:
            self._handle(event, self._clock.now())
        except CallError as error:
            self._fail(str(error))

    def _handle(self, event: Event, now: float) -> None:
        at_s = round(now, 4)
        match event:
            case Audio(samples, rate):
                if not (isinstance(samples, np.ndarray) and samples.dtype == np.int16 and samples.ndim == 1):
                    raise CallError("the agent's Audio must hold a one-dimensional int16 array")
                if not MIN_RATE <= rate <= MAX_RATE:
                    raise CallError(f"the agent's Audio has a rate of {rate} Hz, outside 8 to 192 kHz")
                self._playout.add(samples, rate, now)
                if likely := self._rate_check.add(len(samples), rate, now):
                    self._log(log.OtherRateEntry(type="other_rate", at_s=at_s, declared=rate, likely=likely))
                if self.first_audio_s is None and self._playout.received:
                    self.first_audio_s = now
                    self.events.append(log.AudioEntry(type="audio", at_s=at_s, rate=rate))
            case Clear():
                idle_s = round(max(0.0, now - self._playout.end_s), 4)
                discarded_s = round(self._playout.clear(now), 4)
                self._log(log.ClearEntry(type="clear", at_s=at_s, discarded_s=discarded_s, idle_s=idle_s))
            case Mark(name):
                self._playout.mark(name, now)
            case Transcript(text, speaker):
                text = str(text)[:MAX_TEXT]
                self._log(log.TranscriptEntry(type="transcript", at_s=at_s, speaker=str(speaker), text=text))
            case Note(text, warning):
                note = log.NoteEntry(type="note", at_s=at_s, text=str(text)[:MAX_TEXT])
                self._log(note | {"warning": True} if warning else note)
            case RoundTrip(ms):
                self._log(log.RoundTripEntry(type="round_trip", at_s=at_s, ms=ms))
            case PacketFault(fault, packets, ago_s, duration_s):
                at_s, end_s = (round(max(0.0, now - ago_s + s), 4) for s in (0, duration_s))
                self._log(
                    log.PacketFaultEntry(
                        type="packet_fault", at_s=at_s, end_s=end_s, kind=fault, packets=packets
                    )
                )
            case Session(model, settings):
                model = None if model is None else str(model)
                self._log(log.SessionEntry(type="session", at_s=at_s, model=model, settings=dict(settings)))
            case Decision("eot" | "interruption" as kind, decided_s):
                at_s = round(max(self._sent_s, decided_s or 0.0), 6)
                self._log(log.DecisionEntry(type="decision", at_s=at_s, kind=kind))
            case HangUp() if self._caller.takes_hang_up(now):
                self._hung_up = True
                unplayed_s = round(self._playout.queued_s(now), 4)
                self.events.append(log.HangUpEntry(type="hang_up", at_s=at_s, unplayed_s=unplayed_s))
            case HangUp():
                self._fail("the agent hung up before the caller's last line")
            case Failure():
                self.failure = replace(event, reason=str(event.reason)[:MAX_TEXT])
            case _:
                raise CallError(f"the agent emitted a {type(event).__name__}, which is not an event")

    def _log(self, entry: log.Entry) -> None:
        self._agent_events += 1
        if self._agent_events > MAX_AGENT_EVENTS and entry["type"] == "decision":  # those cannot be left out
            raise CallError(f"the detector made more than the limit of {MAX_AGENT_EVENTS:,} decisions")
        if self._agent_events <= MAX_AGENT_EVENTS:
            self.events.append(entry)

    def _fail(self, reason: str) -> None:
        self.failure = self.failure or Failure(reason[:MAX_TEXT])


def _outlasts_the_call(event: Event) -> bool:
    """Closing can show that the link was dead, that a hang-up was an error, or that the call did not end."""
    return isinstance(event, Failure) or (isinstance(event, Note) and event.warning)


def _reason(error: BaseException, step: str) -> str:
    if isinstance(error, CallError):
        return str(error)
    if isinstance(error, TimeoutError):
        return f"the agent did not {step} in time"
    return f"the agent raised {type(error).__name__}: {error}"
