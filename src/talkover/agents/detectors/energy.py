"""The plainest detector, Cekura's `rms_vad`: every fall to silence ends a turn, and every rise cuts in."""

import numpy as np
from pydantic import Field

from talkover.agents.detectors.causal import Answer, DetectorAgent
from talkover.agents.kind import Kind
from talkover.agents.options import Options
from talkover.audio.pcm import Pcm


class EnergyOptions(Options):
    threshold: float = Field(0.01, gt=0, lt=1, description="the RMS above which a frame is speech, of 1")


class EnergyDetector:
    input_rate = 48_000  # that of the published datasets, which then need no resampling

    def __init__(self, options: EnergyOptions) -> None:
        self._level = options.threshold
        self._speaking: bool | None = None

    def hear(self, frame: Pcm) -> Answer:
        before, self._speaking = self._speaking, bool(np.sqrt(np.mean((frame / 32768) ** 2)) > self._level)
        if before is None or before == self._speaking:
            return None
        return "interruption" if self._speaking else "eot"


KIND = Kind(
    "A turn detector that goes by loudness alone",
    lambda target, options, keys: DetectorAgent(EnergyDetector(options)),
    EnergyOptions,
)
