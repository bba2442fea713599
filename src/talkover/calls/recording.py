"""The evidence of one call: both tracks on one sample clock, and a log of what happened."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from talkover.audio.pcm import Pcm, resample, to_samples
from talkover.calls.log import Log

RATE = 16_000
MAX_CALL_S = 2 * 3600.0  # both tracks are held in memory, which takes about 1.3 GB at this length
LATE_S = 0.025  # a frame sent later than this is logged

Parts = list[tuple[int, Pcm]]  # pieces of audio, each with its first sample's position


def too_long(seconds: float) -> str:
    """The end of a sentence about a call that is over the limit."""
    hours, most = seconds / 3600, MAX_CALL_S / 3600
    return f"would last {hours:.1f} hours or more, over the limit of {most:g}. Split it up."


@dataclass(frozen=True, eq=False)
class Recording:
    caller: Pcm
    agent: Pcm
    events: Log

    @property
    def duration_s(self) -> float:
        return len(self.caller) / RATE


class Track(NamedTuple):
    """One side as the line holds it: at its own rate, and silent between its parts."""

    parts: Parts
    rate: int

    def samples(self, duration_s: float) -> Pcm:
        whole, length = np.zeros(to_samples(duration_s, self.rate), np.int16), to_samples(duration_s, RATE)
        for start, part in self.parts:
            whole[start : start + len(part)] = part[: max(0, len(whole) - start)]
        whole = resample(whole, self.rate, RATE)[:length]
        return np.pad(whole, (0, length - len(whole)))


class Tracks(NamedTuple):
    """A call that has ended. Nothing is copied until `recording`, so keep that off the event loop."""

    caller: Track
    agent: Track
    duration_s: float
    events: Log

    def recording(self) -> Recording:
        return Recording(
            self.caller.samples(self.duration_s), self.agent.samples(self.duration_s), self.events
        )
