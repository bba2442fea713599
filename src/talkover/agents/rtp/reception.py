"""One incoming RTP stream: which samples to play, and which packets were lost, late or out of order.

A packet plays on arrival, so no jitter buffer of ours is part of any time. Jitter leaves a backlog in the
playout, which is skipped once the packets come steadily again.
"""

import math
from dataclasses import dataclass

from talkover.agents.interface import PacketFault, PacketFaultKind
from talkover.agents.rtp.packets import Packet, difference
from talkover.audio.pcm import Pcm

_REORDER_S = 0.3  # a packet that is still missing after this long is lost
_MAX_DROPOUT, _MAX_MISORDER = 3_000, 100  # a larger jump is a new numbering: RFC 3550, appendix A.1
_STEADY_S = 0.2  # a backlog that no packet has needed for this long is skipped
_BACKLOG_S = 0.003  # a smaller one is left alone


@dataclass
class _Gap:
    start: float
    end: float
    missing: set[int]
    reordered: int = 0


@dataclass
class _Stall:
    start: float
    packets: int = 1  # the one that ended it, and those that came in a burst after it


class Reception:
    """Times are seconds on any one clock. `rate` is that of the samples and of the timestamps."""

    def __init__(self, rate: int, late_s: float) -> None:
        self.source: int | None = None
        self.highest = 0  # the sequence number, counted past its wrap
        self.lost = 0
        self.play_end = -math.inf  # when the queued audio runs out. Whoever knows better may set it
        self._rate, self._late_s = rate, late_s
        self._gaps: list[_Gap] = []
        self._stall: _Stall | None = None
        self._faults: list[tuple[PacketFaultKind, int, float, float]] = []  # with packets, start and end
        self._arrived = self._audio_arrived = self._steady_since = 0.0
        self._next_timestamp: int | None = None
        self._least_queued, self._to_skip = math.inf, 0
        self._waited_s = 0.0  # the part of the backlog that comes from waiting for packets

    def in_order(self, packet: Packet, now: float) -> bool:
        """Count any packet of the stream. False for a duplicate, and for one whose turn has passed."""
        step = difference(packet.sequence, self.highest, 16)
        if packet.source != self.source or not -_MAX_MISORDER < step < _MAX_DROPOUT:
            self.source, self.highest, self._next_timestamp = packet.source, packet.sequence, None
        elif step <= 0:
            for gap in self._gaps:
                if self.highest + step in gap.missing:
                    gap.missing.remove(self.highest + step)
                    gap.reordered += 1
            return False
        else:
            if step > 1:
                self._gaps.append(_Gap(self._arrived, now, set(range(self.highest + 1, self.highest + step))))
            self.highest += step
        self._arrived = now
        return True

    def play(self, timestamp: int, samples: Pcm, now: float) -> Pcm:
        """What to play of a packet that came in order."""
        queued_s = max(0.0, self.play_end - now)
        overdue_s = 0.0
        if self._next_timestamp is not None:  # a sender's timestamps go on while it suppresses silence
            overdue_s = (
                now - self.play_end - max(0, difference(timestamp, self._next_timestamp, 32)) / self._rate
            )
        if self._stall and now - self._audio_arrived < len(samples) / self._rate / 2:
            self._stall.packets += 1
        elif self._stall and (self._stall.packets == 1 or min(queued_s, self._waited_s) <= _BACKLOG_S):
            self._end_stall(self._stall, now)
        self._waited_s += max(0.0, overdue_s)
        if overdue_s > self._late_s and not self._stall:
            self._stall = _Stall(now - overdue_s)
        self._audio_arrived, self._next_timestamp = now, timestamp + len(samples)
        samples = samples[self._skipped(len(samples), queued_s, now) :]
        self.play_end = now + queued_s + len(samples) / self._rate
        return samples

    def faults(self, now: float) -> list[PacketFault]:
        """Those that have been settled since it was last asked."""
        while self._gaps and now - self._gaps[0].end > _REORDER_S:
            gap = self._gaps.pop(0)
            self.lost += len(gap.missing)
            self._faults.append(("lost", len(gap.missing), gap.start, gap.end))
            self._faults.append(("reordered", gap.reordered, gap.start, gap.end))
        settled, self._faults = self._faults, []
        return [
            PacketFault(kind, count, now - start, end - start) for kind, count, start, end in settled if count
        ]

    def _end_stall(self, stall: _Stall, now: float) -> None:
        """With no burst after it, nothing was held up: the sender paused, and stopped its timestamps too."""
        self._stall = None
        if stall.packets > 1:
            self._faults.append(("late", stall.packets, stall.start, now))

    def _skipped(self, available: int, queued_s: float, now: float) -> int:
        """Never what a sender has sent ahead of time, which is all to be heard."""
        self._least_queued = min(self._least_queued, queued_s)
        if now - self._steady_since >= _STEADY_S:
            spare_s = min(self._least_queued, self._waited_s)
            self._to_skip = round(spare_s * self._rate) if spare_s > _BACKLOG_S else 0
            if not self._stall:
                self._waited_s = min(self._waited_s, max(queued_s, self._late_s))
            self._steady_since, self._least_queued = now, math.inf
        skipped = min(self._to_skip, available, int(queued_s * self._rate))
        self._to_skip -= skipped
        self._waited_s -= skipped / self._rate
        return skipped
