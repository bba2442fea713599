"""A real, simple agent. It listens for loudness, waits out a silence, and answers with recorded speech.

It knows nothing of the script, and counts time in the samples that it hears.
"""

import math
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from talkover.agents.interface import Agent, Audio, Clear, TurnCommitted
from talkover.agents.options import Options
from talkover.audio import sounds
from talkover.audio.files import decode_mono
from talkover.audio.pcm import SILENCE_DB, Pcm, resample, to_samples

SPEECH = Path(__file__).parent / "data"
REPLY_S = {"short": 1.5, "long": 14.0, "free": 1.5}

_FRAME_MS = 20
_SENTENCE_GAP_S = 0.1
_UTTERANCE_GAP_MS = 300  # speech this far apart does not add up to an interruption
_SHORT_PAUSE_MS = 200
_SPEECH_DB = -50.0
_OVER_FLOOR_DB = 9.0
_FLOOR_RISE_DB = 0.06  # a frame: 3 dB a second


class LocalOptions(Options):
    silence_ms: int = Field(800, ge=0, le=60_000, description="the silence that it waits before replying")
    reply_s: float | None = Field(
        None, gt=0, le=50, description="about how long it replies: 1.5 for end of turn, 14 for interruptions"
    )
    interrupt_ms: int = Field(400, ge=0, description="how much of the caller's speech makes it stop")
    after_stop: Literal["reply", "resume", "restart", "silence"] = Field(
        "reply", description="once interrupted: a new reply, go on from there, start over, or say nothing"
    )
    backchannel_s: float | None = Field(
        None, gt=0, description='say "mm-hmm" in a short pause, after this much of the caller\'s speech'
    )
    greet: bool | None = Field(None, description="speak first: by default on scripts, but not on datasets")


@cache
def recorded_speech(rate: int) -> tuple[Pcm, tuple[Pcm, ...]]:
    """The greeting, and the sentences that replies are made of."""
    paths = [SPEECH / "greeting.ogg", *sorted(SPEECH.glob("reply-*.ogg"))]
    greeting, *sentences = (resample(*decode_mono(p.read_bytes(), p.name, 60), rate) for p in paths)
    return greeting, tuple(sentences)


@cache
def _hum(rate: int) -> Pcm:
    return resample(sounds.hum("Mm-hmm.", "f-us", 24_000, 1.0), 24_000, rate)


class LocalAgent(Agent):
    sample_driven = True

    def __init__(self, options: LocalOptions, rate: int = 16_000) -> None:
        self.input_rate = rate
        self._options = options
        self._greeting, self._sentences = recorded_speech(rate)
        self._rotation = cycle(self._sentences)
        self._floor_db = 0.0
        self._speech_ms = self._silence_ms = self._unacknowledged_ms = 0
        self._owes_reply = False
        self._said = self._unplayed = np.zeros(0, np.int16)
        self._instead: Pcm | None = None  # what to say next in place of a new reply

    async def connect(self) -> None:
        if self.briefing.greet if self._options.greet is None else self._options.greet:
            self._say(self._greeting)

    async def hear(self, frame: Pcm, played_s: float) -> None:
        self._unplayed = self._unplayed[len(frame) :]
        if self._is_speech(frame):
            self._hear_speech()
        else:
            self._hear_silence()

    def _hear_speech(self) -> None:
        self._speech_ms, self._silence_ms = self._speech_ms + _FRAME_MS, 0
        self._unacknowledged_ms += _FRAME_MS
        if len(self._unplayed) and self._speech_ms >= self._options.interrupt_ms:
            self.emit(Clear())
            choices = {"resume": self._unplayed, "restart": self._said, "silence": self._said[:0]}
            self._instead, self._unplayed = choices.get(self._options.after_stop), self._said[:0]
        self._owes_reply = not len(self._unplayed)

    def _hear_silence(self) -> None:
        self._silence_ms += _FRAME_MS
        if self._silence_ms >= _UTTERANCE_GAP_MS:
            self._speech_ms = 0
        if not self._owes_reply:
            return
        if self._silence_ms >= self._options.silence_ms:
            self.emit(TurnCommitted())
            self._say(self._reply() if self._instead is None else self._instead)
        elif self._silence_ms == _SHORT_PAUSE_MS and self._unacknowledged_ms >= 1000 * (
            self._options.backchannel_s or math.inf
        ):
            self._unacknowledged_ms = 0
            self.emit(Audio(_hum(self.input_rate), self.input_rate))

    def _is_speech(self, frame: Pcm) -> bool:
        power = 0.0
        if np.count_nonzero(frame):  # most frames are silent, and this is the quicker test
            signal = frame.astype(np.float32)
            power = float(signal @ signal) / len(frame) / 32768**2
        level = max(10 * math.log10(power), SILENCE_DB) if power else SILENCE_DB
        self._floor_db = min(level, self._floor_db + _FLOOR_RISE_DB)
        return level > max(_SPEECH_DB, self._floor_db + _OVER_FLOOR_DB)

    def _reply(self) -> Pcm:
        """Whole sentences in rotation, passing over those that would run well past the length."""
        left = to_samples(self._options.reply_s or REPLY_S[self.briefing.answers], self.input_rate)
        shortest = min(map(len, self._sentences))
        gap = np.zeros(to_samples(_SENTENCE_GAP_S, self.input_rate), np.int16)
        parts: list[Pcm] = []
        while not parts or left > shortest / 2:
            if len(sentence := next(self._rotation)) <= max(left + self.input_rate // 2, shortest):
                parts += [sentence, gap]
                left -= len(sentence) + len(gap)
        return np.concatenate(parts[:-1])

    def _say(self, speech: Pcm) -> None:
        self._said = self._unplayed = speech
        self._instead, self._owes_reply = None, False
        self._speech_ms = self._unacknowledged_ms = 0
        self.emit(Audio(speech, self.input_rate))
