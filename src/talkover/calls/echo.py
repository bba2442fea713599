"""The agent's own audio coming back to it, as from a speakerphone with no echo canceller."""

import numpy as np

from talkover.audio.pcm import Pcm, to_float, to_pcm
from talkover.calls.playout import Playout

DELAY_S = 0.2
GAIN_DB = -20.0


def add_echo(frame: Pcm, start_s: float, rate: int, playout: Playout) -> Pcm:
    if start_s < DELAY_S:
        return frame
    played = to_float(playout.read(start_s - DELAY_S, start_s - DELAY_S + 2 * len(frame) / rate))
    # Linear interpolation has no delay, and an echo need not be clean.
    echo = np.interp(np.arange(len(frame)) * (playout.rate / rate), np.arange(len(played)), played)
    return to_pcm(to_float(frame) + echo * 10 ** (GAIN_DB / 20))
