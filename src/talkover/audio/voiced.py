"""Which frames of a track Silero takes for speech.

Silero's state can mislead it: it takes the sixth repeat of a phrase for noise, and misses speech whose
volume drops sharply. So a sound that it missed, and that may be speech, is run again from a reset state.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import soxr

from talkover.audio import silero
from talkover.audio.frames import CLICK_S, FRAME_S, Flags, joined_runs, to_frames
from talkover.audio.pcm import SILENCE_DB, Floats, Pcm, runs

STANDARD_DB = -20.0  # Silero works best with the loud frames at about this level
STRONG_DB = -36.0

_PHRASE_GAP_S = 0.4
_FAINTEST_DB = -70.0


def voiced_in_passages(samples: Pcm, levels: Floats, quiet_db: float, gain_db: float) -> Flags:
    """For a 16 kHz track from a live call. Each passage between quiet gaps is judged by itself."""
    voiced, before = np.zeros(len(levels), bool), to_frames(0.1)
    sounds = joined_runs(levels > quiet_db, _PHRASE_GAP_S)
    for start, end in pairwise([0, *(start - before for start, _ in sounds[1:]), len(levels)]):
        if len(audible := start + np.flatnonzero(levels[start:end] > SILENCE_DB)):
            start, end = max(start, int(audible[0]) - before), min(end, int(audible[-1]) + to_frames(0.2))
            voiced[start:end] = _judge(samples, silero.RATE, start, end, gain_db)
    return _rechecked(voiced, samples, silero.RATE, levels)


def voiced_in_stream(samples: Pcm, rate: int, levels: Floats, audible: Flags) -> Flags:
    """For a recording. The state is kept, or a line's own noises would pass for speech.

    Silero is most of the cost of an analysis, so it runs only near audible frames.
    """
    size = silero.CHUNK * rate // silero.RATE
    chunks = samples[: len(samples) // size * size].reshape(-1, size)
    wanted = np.zeros(len(chunks), bool)
    for start, end in joined_runs(audible, 0.02, CLICK_S):
        first = max(0, int((start * FRAME_S - 0.064) / silero.CHUNK_S))
        wanted[first : int((end * FRAME_S + 0.16) / silero.CHUNK_S) + 1] = True
    probabilities = np.zeros(len(chunks), np.float32)
    if wanted.any():
        probabilities[wanted] = _probabilities(chunks[wanted].ravel(), rate, 0)
    return _rechecked(_with_hysteresis(probabilities, len(audible)), samples, rate, levels)


def _rechecked(voiced: Flags, samples: Pcm, rate: int, levels: Floats) -> Flags:
    for start, end in list(_doubtful(voiced, levels)):
        ordered = np.sort(levels[start:end])
        low, middle, high = np.interp([0.1, 0.5, 0.9], np.linspace(0, 1, end - start), ordered)
        if middle > _FAINTEST_DB and high - low > 10 and high - middle < 15:  # it varies as syllables do
            again = _judge(samples, rate, start, end + to_frames(0.2), max(0, STANDARD_DB - high))
            voiced[start:end] |= again[: end - start].mean() > 0.5
    return voiced


def _doubtful(voiced: Flags, levels: Floats) -> Iterator[tuple[int, int]]:
    """Short gaps in the speech, and the missed parts of strong phrases."""
    for (_, start), (end, _) in pairwise(runs(voiced)):
        if to_frames(0.1) <= end - start <= to_frames(1.5):
            yield start, end
    strong = levels > STRONG_DB
    for start, end in joined_runs(strong, _PHRASE_GAP_S, _PHRASE_GAP_S):
        if voiced[start:end][strong[start:end]].mean() < 0.8 and end - start < to_frames(15):
            yield from ((start + a, start + b) for a, b in joined_runs(~voiced[start:end], 0, 0.2))


def _judge(samples: Pcm, rate: int, start: int, end: int, gain_db: float) -> Flags:
    size = round(FRAME_S * rate)
    return _with_hysteresis(_probabilities(samples[start * size : end * size], rate, gain_db), end - start)


def _probabilities(samples: Pcm, rate: int, gain_db: float) -> Floats:
    sound = (
        samples if rate == silero.RATE else soxr.resample(samples.astype(np.float32), rate, silero.RATE, "MQ")
    )
    return silero.probabilities(sound, 10 ** (gain_db / 20) / 32768)


def _with_hysteresis(probabilities: Floats, frames: int) -> Flags:
    voiced = np.zeros(frames, bool)
    for start, end in runs(probabilities >= silero.SILENCE_BELOW):
        if len(confident := np.flatnonzero(probabilities[start:end] > silero.SPEECH_ABOVE)):
            first = start + confident[0]
            voiced[to_frames(first * silero.CHUNK_S) : to_frames(end * silero.CHUNK_S)] = True
    return voiced
