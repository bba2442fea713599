"""A detector hears one channel, 20 ms at a time, and answers from what it has heard so far."""

import numbers
from typing import Any, Literal, Protocol

import numpy as np

from talkover.agents.decisions import Decision
from talkover.agents.interface import Agent, Session
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError, InputError

FRAME_RATE_HZ = 50
REFRACTORY_S = 2.0

Answer = float | Literal["eot", "interruption"] | None


class Detector(Protocol):
    """It may also have `input_rate` (16000), `threshold` (0.5) and `interruption_threshold` (none)."""

    def hear(self, frame: Pcm) -> Answer:
        """The probability that the turn is over, or else a decision. None means nothing new."""


class Trigger:
    """TurnBench's rule: fire on rising above the threshold, but not within 2 s of the last firing."""

    def __init__(self, threshold: float | None) -> None:
        self._threshold = threshold
        self._above = False
        self._resting = 0

    def fires(self, probability: float) -> bool:
        was_above, self._above = self._above, self._threshold is not None and probability > self._threshold
        self._resting -= 1
        if fired := self._above and not was_above and self._resting <= 0:
            self._resting = round(REFRACTORY_S * FRAME_RATE_HZ)
        return fired


class DetectorAgent(Agent):
    sample_driven = True
    decides = True

    def __init__(
        self, detector: Detector, session: Session | None = None, **thresholds: float | None
    ) -> None:
        """`thresholds` take the place of the detector's own."""
        self.input_rate = getattr(detector, "input_rate", 16_000)
        self.probability: float | None = None  # the latest
        self._detector, self._session = detector, session
        self._triggers = []
        for name, default in (("threshold", 0.5), ("interruption_threshold", None)):
            value = getattr(detector, name, default) if thresholds.get(name) is None else thresholds[name]
            if value is not None and not _is_probability(value):
                raise InputError(f"The detector's {name} is {value!r}. Make it a number from 0 to 1.")
            self._triggers.append(Trigger(value))

    async def connect(self) -> None:
        if self._session:
            self.emit(self._session)

    async def hear(self, frame: Pcm, played_s: float) -> None:
        for decision in self.step(frame):
            self.emit(decision)

    def step(self, frame: Pcm) -> list[Decision]:
        answer = self._detector.hear(frame.copy())  # a view could be followed to the audio still to come
        decisions = []
        if isinstance(answer, str) and answer in ("eot", "interruption"):
            decisions.append(Decision(answer))
        elif _is_probability(answer):
            self.probability = float(answer)  # type: ignore[arg-type]
        elif answer is not None:
            raise CallError(
                f"the detector answered {str(answer)[:60]!r} ({type(answer).__name__}), but must give "
                "a number from 0 to 1, 'eot', 'interruption' or None"
            )
        if self.probability is not None:
            eot, interruption = self._triggers
            if eot.fires(self.probability):
                decisions.append(Decision("eot"))
            if interruption.fires(1 - self.probability):
                decisions.append(Decision("interruption"))
        return decisions


def _is_probability(value: Any) -> bool:
    return isinstance(value, numbers.Real | np.bool_) and 0 <= float(value) <= 1
