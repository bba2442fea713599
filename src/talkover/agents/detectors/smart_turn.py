"""Pipecat's Smart Turn v3 as TurnBench and Cekura run it: asked after a second of silence, and then again."""

from collections import deque
from collections.abc import Callable

import numpy as np
from pydantic import Field

from talkover.agents.detectors import smart_turn_model
from talkover.agents.detectors.causal import DetectorAgent
from talkover.agents.interface import Agent, Session
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.options import Options
from talkover.audio.pcm import Floats, Pcm, to_float
from talkover.audio.silero import CHUNK, RATE, SPEECH_ABOVE, Silero

# In chunks of 32 ms.
_PRE_ROLL, _KEPT = 7, 250
_FIRST_ASKED, _ASKED_EVERY, _HELD_FROM = 32, 8, 94  # of silence
_VAD_LIFE = 157  # the first to end 5 s or more after the last reset
_SCORES_PER_S = 12.5


class SmartTurnOptions(Options):
    threshold: float | None = Field(
        None, ge=0, le=1, description="the score above which a turn ends; each release has its own default"
    )
    interruption_threshold: float | None = Field(
        None, ge=0, le=1, description="a cut-in is when 1 - score rises above this"
    )


class TurnScore:
    """The score after each chunk: 0 in speech, and the model's probability after enough silence."""

    def __init__(self, completeness: Callable[[Floats], float]) -> None:
        self._completeness = completeness
        self._score = 0.0
        self._before: deque[Floats] = deque(maxlen=_PRE_ROLL)
        self._segment: deque[Floats] = deque(maxlen=_KEPT)  # empty between segments
        self._silent = 0

    def after(self, chunk: Floats, is_speech: bool) -> float:
        if not self._segment:
            self._before.append(chunk)
            if not is_speech:
                return self._score
            self._segment.extend(self._before)  # so its first chunk is there twice, as published
            self._before.clear()
        elif is_speech and self._silent >= _FIRST_ASKED:
            self._segment.clear()
        self._segment.append(chunk)
        self._silent = 0 if is_speech else self._silent + 1
        if is_speech:
            self._score = 0.0
        elif self._silent >= _HELD_FROM:
            self._segment.clear()
        elif self._silent >= _FIRST_ASKED and (self._silent - _FIRST_ASKED) % _ASKED_EVERY == 0:
            self._score = self._completeness(np.concatenate(self._segment))
        return self._score


class SmartTurn:
    def __init__(self, completeness: Callable[[Floats], float]) -> None:
        self._turn, self._vad = TurnScore(completeness), Silero()
        self._pending = np.zeros(0, np.float32)
        self._chunks = 0

    def hear(self, frame: Pcm) -> float | None:
        """An 80 ms frame's score is that of the last chunk to start in it, known once that chunk is whole."""
        self._pending = np.concatenate([self._pending, to_float(frame)])
        if len(self._pending) < CHUNK:  # a frame is shorter than a chunk, so it completes one at most
            return None
        chunk, self._pending = self._pending[:CHUNK], self._pending[CHUNK:]
        score = self._turn.after(chunk, bool(self._vad.feed(chunk)[0] > SPEECH_ABOVE))
        self._chunks += 1
        if self._chunks % _VAD_LIFE == 0:
            self._vad = Silero()
        return score if _frame_of(self._chunks) != _frame_of(self._chunks - 1) else None


def _frame_of(chunk: int) -> int:
    """In floats, as published: a few chunks that start on a frame's edge go to the frame before."""
    return int(chunk * CHUNK / RATE * _SCORES_PER_S)


def _make(target: str, options: SmartTurnOptions, keys: Keys) -> Agent:
    model = smart_turn_model.load(target)
    settings = model.release._asdict() | options.model_dump(exclude_none=True)
    thresholds = {name: settings[name] for name in SmartTurnOptions.model_fields}
    return DetectorAgent(SmartTurn(model.completeness), Session(model.name, settings), **thresholds)


KIND = Kind(
    "Pipecat's Smart Turn v3, as a turn detector",
    _make,
    SmartTurnOptions,
    target="RELEASE|PATH",
    default_target="v3.2-cpu",
    files=smart_turn_model.own_files,
)
