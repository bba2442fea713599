"""An agent whose delays are known exactly, for measuring our own timing error."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkover.agents.interface import Agent, Audio, Clear
from talkover.agents.local import recorded_speech
from talkover.audio.pcm import Pcm, levels_db, resample, to_samples

REPLY_FRAMES = 25  # from the end of the caller's last loud frame to its first sample
STOP_FRAMES = 15  # from the start of the caller's first loud frame to its clear
# Each of the caller's lines is a question, and a cut-in on the answer to the one before.
PERIOD_S, LINE_S = 2.0, 0.6
REPLY_AFTER_S = LINE_S + (1 + REPLY_FRAMES) / 50  # from a line's first frame. Its end reaches into one more
STOP_AFTER_S = STOP_FRAMES / 50
_CUT_S = PERIOD_S + STOP_AFTER_S - REPLY_AFTER_S
_LOUD_DB = -42.0


@cache
def sharp_speech(seconds: float, rate: int, more_s: float = 0.0) -> Pcm:
    """The stretch of recorded speech that is loudest where it starts and around `seconds`, and `more_s` more.

    So a cut there leaves a sharp edge.
    """
    speech, frame, cut = np.concatenate(recorded_speech(16_000)[1]), 160, round(seconds * 100)
    windows = sliding_window_view(levels_db(speech, frame), cut + round(more_s * 100) + 4)
    start = frame * int(windows[:, np.r_[:3, cut - 4 : cut + 4]].min(axis=1).argmax())
    return resample(speech[start : start + to_samples(seconds + more_s, 16_000)], 16_000, rate)


def reply(rate: int) -> Pcm:
    return sharp_speech(_CUT_S, rate, more_s=0.8)


class KnownDelayAgent(Agent):
    sample_driven = True

    def __init__(self, input_rate: int, output_rate: int) -> None:
        self.input_rate = input_rate
        self._reply = Audio(reply(output_rate), output_rate)
        self._quiet = self._since_onset = 1_000_000  # in frames

    async def hear(self, frame: Pcm, played_s: float) -> None:
        loud = levels_db(frame, len(frame))[0] > _LOUD_DB
        self._since_onset = 1 if loud and self._quiet > REPLY_FRAMES else self._since_onset + 1
        self._quiet = 0 if loud else self._quiet + 1
        if self._since_onset == STOP_FRAMES:
            self.emit(Clear())
        if self._quiet == REPLY_FRAMES:
            self.emit(self._reply)
