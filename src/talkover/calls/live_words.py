"""The agent's words during a call, from a recogniser that works beside the live loop."""

import os
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import numpy as np

from talkover.audio import transcribe
from talkover.audio.pcm import Pcm, resample
from talkover.audio.speech import RATE

DEFAULT_MODEL = "openai/whisper-base"  # the largest that answers within half a second on one core
NO_MODEL = "none"  # go by the agent's own transcripts alone


def _give_way() -> None:
    """On Linux each thread has a priority of its own, which the threads that it starts inherit."""
    if sys.platform == "linux":
        os.nice(5)


class LiveTranscriber:
    """Shared by all the calls of a process. Each request takes one core, which the live calls get first."""

    def __init__(self, model: str, language: str) -> None:
        self.model, self._language = model, language
        self._workers = ThreadPoolExecutor(transcribe.LIVE_WORKERS, "transcriber", _give_way)
        self._lock, self._warm = threading.Lock(), False

    def load(self) -> None:
        """Raises InputError. Call it before a call, which cannot wait for a model to load."""
        with self._lock:
            self._workers.submit(transcribe.load_live, self.model, self._language).result()
            if not self._warm:  # its first request takes twice as long as later ones
                self.submit(np.zeros(RATE // 10, np.int16), RATE).result()
                self._warm = True

    def submit(self, samples: Pcm, rate: int, hint: str = "") -> Future[str]:
        return self._workers.submit(
            lambda: transcribe.quick_text(
                resample(samples, rate, RATE), self.model, self._language, hint=hint
            )
        )


@cache
def live_transcriber(model: str, language: str = "en") -> LiveTranscriber:
    return LiveTranscriber(model, language)
