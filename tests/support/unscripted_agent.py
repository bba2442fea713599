"""An agent that never gives the same answer twice, streams in real time, and sends no clear."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from rooms import Room, sentences
from workflow_agent import RATE, Workflow

from talkover.audio.pcm import to_pcm, to_samples
from talkover.audio.speech import detect_speech
from talkover.core.spans import join

SHORT_SOUND_MS = 700
CALLER_PEAK = 500


@cache
def real_answers(folder):
    """What the agent on the left channel of these recorded calls said, with its own pauses.

    An answer that the caller spoke into may have been cut off, so it is left out.
    """
    answers = []
    for path in sorted(Path(folder).rglob("*.mp3")):
        both, rate = soundfile.read(path, dtype="int16")
        track, caller = (soxr.resample(side.copy(), rate, RATE) for side in both.T)
        spans = [span for span in join(detect_speech(track).spans, 1.2) if 2.5 < span.duration < 12]
        for start, end in spans:
            if np.abs(caller[to_samples(end - 1, RATE) : to_samples(end, RATE)]).max() < CALLER_PEAK:
                answers.append(track[to_samples(start, RATE) : to_samples(end + 0.06, RATE)])
    return answers


class Unscripted(Workflow):
    def __init__(self, voice="m-us", gaps_s=(0.15, 0.5), calls=None, resumes_ms=None, **options):
        """With `resumes_ms`, it goes on from where it stopped, that long after a short sound."""
        super().__init__(order=",".join(["answer"] * 40), jitter_ms=600, **options)
        self.voice, self.gaps_s, self.calls, self.resumes_ms = voice, gaps_s, calls, resumes_ms
        self.unsaid, self.rest, self.heard_ms = [], None, 0

    def next_piece(self):
        if not self.unsaid:
            self.unsaid = list(real_answers(self.calls) if self.calls else map(to_pcm, sentences(self.voice)))
            self.random.shuffle(self.unsaid)
        return self.unsaid.pop()

    def voiced(self, line):
        pieces = [self.next_piece()]
        if not self.calls:
            gap = np.zeros(to_samples(self.random.uniform(*self.gaps_s), RATE), np.int16)
            pieces += [gap, self.next_piece()]
        return np.concatenate(pieces)

    async def hear(self, frame, played_s):
        if not self.heard_ms and frame.any():  # so that each call gets other answers
            self.random.seed(f"{self.random.random()}{frame.tobytes()}")
            self.heard_ms = 1
        await super().hear(frame, played_s)

    def listen(self, loud):
        self.heard_ms = max(self.heard_ms, self.speech_ms)
        if self.rest is not None and self.heard_ms < SHORT_SOUND_MS and self.quiet_ms >= self.resumes_ms:
            self.in_turn, self.work, self.rest = False, self.resume(self.rest), None
        super().listen(loud)

    def give_way(self):
        if self.resumes_ms and self.line:
            self.rest, self.heard_ms = self.unplayed, self.speech_ms
        super().give_way()

    def resume(self, rest):
        yield from self.say("answer", rest)
        yield from self.wait_for_caller()

    def reply(self):
        self.rest = None
        return super().reply()


class UnscriptedInARoom(Room, Unscripted):
    pass
