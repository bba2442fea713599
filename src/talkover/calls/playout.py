"""The agent's track as the caller hears it.

A chunk plays from its arrival or from the end of the one before, whichever is later. The track is kept
at the agent's own rate, since a streaming resampler would add its delay to every latency.
"""

import math
from collections import deque

import numpy as np

from talkover.audio.pcm import Pcm, levels_db, resample, to_samples
from talkover.calls.recording import Track
from talkover.core.errors import CallError

MAX_QUEUED_S = 600.0  # as much as Twilio holds
MAX_MARKS = 100_000
_QUIET_DB = -50.0
_KEPT_QUIET_S = 0.2  # no gap is shortened below the 200 ms that count as a stop


class Playout:
    def __init__(self, continuous: bool = False) -> None:
        self._continuous, self._quiet_s = continuous, 0.0
        self.rate = 16_000  # until the first chunk sets it
        self.received = False
        self._track = np.zeros(0, np.int16)
        self._end, self.end_s = 0, 0.0  # where the queued audio ends
        self._kept = 0  # samples that have played or still will
        self.marks: deque[tuple[float, str]] = deque()

    def add(self, samples: Pcm, rate: int, now: float) -> None:
        if not len(samples):
            return
        if not self.received:
            self.rate, self.received = rate, True
        if self.queued_s(now) + len(samples) / rate > MAX_QUEUED_S:
            raise CallError(f"the agent queued more than the limit of {MAX_QUEUED_S / 60:g} minutes of audio")
        samples = resample(samples, rate, self.rate)
        if self._continuous:
            samples = self._skip_queued_silence(samples, now)
        start = max(self._end, to_samples(now, self.rate))
        self._end_at(start + len(samples))
        if self._end > len(self._track):
            grown = np.zeros(max(2 * self._end, 60 * self.rate), np.int16)
            grown[: min(start, len(self._track))] = self._track[:start]
            self._track = grown
        self._track[start : self._end] = samples
        self._kept += len(samples)

    def _end_at(self, sample: int) -> None:
        self._end, self.end_s = sample, sample / self.rate

    def _skip_queued_silence(self, samples: Pcm, now: float) -> Pcm:
        """Without this, a continuous stream would keep its worst network delay for the rest of the call."""
        quiet = levels_db(samples, len(samples))[0] < _QUIET_DB
        self._quiet_s = self._quiet_s + len(samples) / self.rate if quiet else 0.0
        skip_s = min(self.queued_s(now), max(0.0, self._quiet_s - _KEPT_QUIET_S))
        skipped = min(len(samples), to_samples(skip_s, self.rate))
        self._kept += skipped  # to the agent, they have played
        return samples[skipped:]

    def clear(self, now: float) -> float:
        """Discard what has not played, and release the marks. Gives the seconds discarded."""
        cut = min(self._end, to_samples(now, self.rate))
        discarded = self._end - cut
        self._track[cut : self._end] = 0
        self._end_at(cut)
        self._kept -= discarded
        self.marks = deque((min(due, now), name) for due, name in self.marks)
        return discarded / self.rate

    def mark(self, name: str, now: float) -> None:
        if len(self.marks) >= MAX_MARKS:
            raise CallError(f"the agent queued more than the limit of {MAX_MARKS:,} marks")
        self.marks.append((max(now, self.end_s), name))

    def next_mark_s(self) -> float:
        return self.marks[0][0] if self.marks else math.inf

    def pop_mark(self) -> str:
        return self.marks.popleft()[1]

    def queued_s(self, now: float) -> float:
        return self.end_s - now if self.end_s > now else 0.0

    def played_s(self, now: float) -> float:
        return max(0.0, self._kept / self.rate - self.queued_s(now))

    def track(self) -> Track:
        return Track([(0, self._track[: self._end])], self.rate)

    def read(self, start_s: float, end_s: float) -> Pcm:
        """Part of the track, with silence where nothing played. Future times give the queued audio."""
        start, end = max(0, to_samples(start_s, self.rate)), to_samples(end_s, self.rate)
        part, known = np.zeros(end - start, np.int16), self._track[start:end]
        part[: len(known)] = known
        return part
