"""An agent whose audio comes in RTP packets, and the checks that keep a broken stream from being silence."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine

from pydantic import Field

from talkover.agents import remote
from talkover.agents.faults import NO_AUDIO_IN, NO_AUDIO_OUT
from talkover.agents.interface import Audio, Event, Failure, HangUp, PacketFault
from talkover.agents.keys import Keys
from talkover.agents.remote import Remote
from talkover.agents.rtp.packets import Packet, Report, difference
from talkover.agents.rtp.reception import Reception
from talkover.agents.websocket import SocketOptions
from talkover.audio.pcm import Pcm, levels_db

FIRST_PACKET_S = 20.0  # long enough for an agent that sends nothing until its first answer
STOPPED_S = 3.0  # without a packet, before the other end is asked whether it is there
STOPPED_AT_END_S = 1.0
UNHEARD_S = 8.0  # of RTCP reports that show none of our packets
_QUIET_DB = -40.0
_SENDS_SILENCE_S = 1.0  # silence suppression would have stopped the stream sooner


class RtpOptions(SocketOptions):
    late_ms: int = Field(40, ge=20, le=1_000, description="how overdue a packet may be before it is late")
    trust_reports: bool = Field(True, description="fail a call whose RTCP reports show none of our audio")
    steady_stream: bool = Field(True, description="fail a call whose stream held silences and then stops")


def one_way(reason: str, code: str = NO_AUDIO_IN) -> Failure:
    return Failure(f"one-way audio: {reason}", code=code)


class RtpAgent(Remote):
    """An adapter adds `samples`, `is_there` and `hang_up`, and calls `receive` and `receive_reports`."""

    continuous = paced = True

    def __init__(self, address: str, options: RtpOptions, keys: Keys) -> None:
        super().__init__(address, keys, {f"header.{name}": value for name, value in options.header.items()})
        self.reception = Reception(self.input_rate, options.late_ms / 1000)
        self.on_hold = False  # the agent has said that audio stops, one way or both
        self._trust_reports = options.trust_reports
        self._tasks: set[asyncio.Task[None]] = set()
        self._packets = 0
        self._packet_s = self._asked_s = 0.0  # in the caller's audio, as are the times of the reports
        self._quiet_s, self._sends_silence = 0.0, False
        self._has_paused = not options.steady_stream  # as Asterisk does between prompts, which hold silences
        self._heard_s, self._heard_up_to, self._lost_outbound = 0.0, -1, 0

    def samples(self, packet: Packet) -> Pcm | None:
        """A packet's audio at `input_rate`, if it holds any. Raises ValueError if it is malformed."""
        raise NotImplementedError

    async def is_there(self) -> bool:
        """Whether the other end shows any sign of life, within a few seconds."""
        raise NotImplementedError

    async def hang_up(self) -> None:
        """End the call, however far it got, and release its sockets."""
        raise NotImplementedError

    def receive(self, packet: Packet) -> None:
        now = time.perf_counter()
        if not self.connected or self.ended:  # audio from before the recording would delay all that follows
            return
        if self._packets and self.sent_s - self._packet_s > STOPPED_AT_END_S:
            self._has_paused |= difference(packet.sequence, self.reception.highest, 16) == 1  # none was lost
        self._packets, self._packet_s = self._packets + 1, self.sent_s
        if self._packets > remote.MAX_MESSAGES + remote.MAX_MESSAGES_PER_S * self.sent_s:
            self.report(Failure(f"the agent flooded the line with more than {remote.MAX_MESSAGES:,} packets"))
        try:
            samples = self.samples(packet) if self.reception.in_order(packet, now) else None
        except ValueError as error:
            self.report(Failure(f"the agent sent a packet that cannot be read: {error}"))
            return
        if samples is not None and len(samples):
            self.report(Audio(self.reception.play(packet.timestamp, samples, now), self.input_rate))
            if not self._sends_silence:
                quiet = levels_db(samples, len(samples))[0] < _QUIET_DB
                self._quiet_s = self._quiet_s + len(samples) / self.input_rate if quiet else 0.0
                self._sends_silence = self._quiet_s >= _SENDS_SILENCE_S

    def report(self, event: Event) -> None:
        if isinstance(event, HangUp) and self.sent_s - self._packet_s > STOPPED_S:
            event = self._broken_stream() or event  # it may have waited in vain for an answer
        super().report(event)

    def receive_reports(self, reports: list[Report]) -> None:
        """Any stream that the agent reports on is taken for ours, since a relay may renumber it."""
        since_s = self.sent_s - self._heard_s
        block = next((block for report in reports for block in report.blocks), None)
        if block and block.highest_sequence != self._heard_up_to:
            if self.connected and (lost := block.lost - self._lost_outbound) > 0:
                self.report(PacketFault("lost_outbound", lost, since_s, since_s))
            self._heard_s, self._heard_up_to = self.sent_s, block.highest_sequence
            self._lost_outbound = max(self._lost_outbound, block.lost)
        elif reports and since_s > UNHEARD_S and self._trust_reports:
            self.report(
                one_way(
                    f"the agent's RTCP reports show none of our packets for {since_s:.0f} s. "
                    "If it does hear the caller, add -o trust_reports=false",
                    NO_AUDIO_OUT,
                )
            )

    async def hear(self, frame: Pcm, played_s: float) -> None:
        now = time.perf_counter()
        if (queued_s := self._received_s - played_s) > 0.001:  # the playout skips queued silence by itself
            self.reception.play_end = now + queued_s
        await super().hear(frame, played_s)
        for fault in self.reception.faults(now):
            self.report(fault)
        if self.on_hold:
            self._heard_s = self._packet_s = self.sent_s
        if self.sent_s - max(self._packet_s, self._asked_s) > STOPPED_S:
            self._asked_s = self.sent_s
            self.start(self._check_stream(overdue=self.sent_s - self._packet_s > FIRST_PACKET_S))

    async def close(self) -> None:
        try:
            cancelled = (task := asyncio.current_task()) and task.cancelling()
            if not self.ended and not cancelled and self.sent_s - self._packet_s > STOPPED_AT_END_S:
                await self._check_stream(overdue=True)
        finally:
            self.connected = False
            for task in self._tasks:
                task.cancel()
            with contextlib.suppress(OSError):
                await self.hang_up()

    def start(self, work: Coroutine[object, object, None]) -> None:
        """Run it beside the call, until that ends."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def why_no_audio(self) -> str:
        """What may keep every packet from us."""
        return "Check that the agent sends audio"

    async def _check_stream(self, *, overdue: bool) -> None:
        """No packet has come for a while. That is silence only from a live agent which sends none then."""
        packets = self._packets
        there = await self.is_there()
        if self._packets > packets or (self.on_hold and there):
            return
        if not there:
            self.report(
                Failure("the connection went dead: the agent's audio stopped, and it does not answer")
            )
        elif overdue and (failure := self._broken_stream()):
            self.report(failure)

    def _broken_stream(self) -> Failure | None:
        """For when no packets come."""
        if not self._packets:
            return one_way(f"no packet came from the agent in {self.sent_s:.0f} s. {self.why_no_audio()}")
        if self._sends_silence and not self._has_paused:
            advice = "If it sends only while it speaks, add -o steady_stream=false"
            return one_way(f"the agent's stream stopped after {self._packet_s:.1f} s. {advice}")
        return None
