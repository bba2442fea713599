"""Agents on the virtual clock whose every sample falls at a known time."""

import numpy as np
from material import silence, speech

import talkover


class Programmed(talkover.Agent):
    """Replies `reply_ms` after the caller's last loud frame, and clears `stop_ms` after a first one."""

    sample_driven = True

    def __init__(
        self, reply_ms=500, reply_s=1.0, stop_ms=300, zeros_ms=0, stall_ms=0, greet=False, rate=16_000
    ):
        self.reply_ms, self.stop_ms, self.zeros_ms, self.stall_ms = reply_ms, stop_ms, zeros_ms, stall_ms
        self.reply, self.greet, self.rate = speech(reply_s, rate), greet, rate
        self.quiet_ms = self.since_onset_ms = 10**9

    async def connect(self):
        if self.greet:
            self.emit(talkover.Audio(speech(1.0, self.rate), self.rate))

    async def hear(self, frame, played_s):
        self.since_onset_ms += 20
        if np.abs(frame).max() > 300:
            self.since_onset_ms = 20 if self.quiet_ms > 250 else self.since_onset_ms
            self.quiet_ms = 0
        else:
            self.quiet_ms += 20
        if self.since_onset_ms == self.stop_ms:
            self.emit(talkover.Clear())
        cut = self.rate // 2 if self.stall_ms else len(self.reply)
        if self.quiet_ms == self.reply_ms - self.zeros_ms:
            self.emit(talkover.Audio(silence(self.zeros_ms / 1000, self.rate), self.rate))
            self.emit(talkover.Audio(self.reply[:cut], self.rate))
        if self.stall_ms and self.quiet_ms == self.reply_ms + self.stall_ms:
            self.emit(talkover.Audio(self.reply[cut:], self.rate))


NEVER = -1


class Leaves(talkover.Agent):
    """It hangs up after a second."""

    sample_driven = True
    _frames = 0

    async def hear(self, frame, played_s):
        self._frames += 1
        if self._frames == 50:
            self.emit(talkover.HangUp())
