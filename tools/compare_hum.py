"""Print the synthetic "mm-hmm" beside real ones: length, pitch, spectrum and Silero's verdict."""

import argparse
import sys
from pathlib import Path

import numpy as np

from talkover.audio import silero
from talkover.audio.edges import normalise
from talkover.audio.files import decode_mono
from talkover.audio.pcm import Floats, Pcm, levels_db, resample, to_float
from talkover.audio.silero import RATE
from talkover.core.errors import InputError
from talkover.core.files import MB, read_bytes
from talkover.scripts.format import Item
from talkover.scripts.voicing import VOICES, clip_for

_STEP, _WINDOW = RATE // 100, RATE // 25
_SHORTEST_PERIOD, _LONGEST_PERIOD = RATE // 400, RATE // 70


def pitches_hz(signal: Floats) -> list[float]:
    """One for every voiced 10 ms: the first lag at which the wave repeats (YIN)."""
    found = []
    lags = np.arange(1, _LONGEST_PERIOD + 1)
    for start in range(0, len(signal) - _WINDOW - _LONGEST_PERIOD, _STEP):
        frames = np.lib.stride_tricks.sliding_window_view(signal[start:], _WINDOW)[: _LONGEST_PERIOD + 1]
        change = np.square(frames[1:] - frames[0]).sum(axis=1)
        change = change * lags / (np.cumsum(change) + 1e-12)
        dips = lags[:-1][(change[:-1] < 0.25) & (change[:-1] < change[1:]) & (lags[:-1] >= _SHORTEST_PERIOD)]
        if len(dips):
            found.append(RATE / float(dips[0]))
    return found


def describe(samples: Pcm) -> str:
    """Levels are evened first, and the sound is what lies within 20 dB of its peak, as rooms are noisy."""
    samples = normalise(to_float(samples), RATE)
    levels = levels_db(samples, _STEP)
    loud = np.flatnonzero(levels > levels.max() - 20)
    signal = to_float(samples[loud[0] * _STEP : (loud[-1] + 1) * _STEP])
    if len(pitches := pitches_hz(signal)) < 5:
        return "has no pitch"
    pitch = np.median(pitches)
    contour = " ".join(f"{12 * np.log2(np.median(part) / pitch):+.1f}" for part in np.array_split(pitches, 5))
    power, hz = np.abs(np.fft.rfft(signal)) ** 2, np.fft.rfftfreq(len(signal), 1 / RATE)
    speech = silero.probabilities(np.pad(samples, RATE), 1 / 32768)
    return (
        f"{len(signal) / RATE * 1000:.0f} ms | {pitch:.0f} Hz | semitones by fifths {contour} | "
        f"centroid {np.average(hz, weights=power):.0f} Hz, {power[hz < 500].sum() / power.sum():.0%} "
        f"under 500 Hz | Silero peak {speech.max():.2f}, "
        f"speech for {(speech > silero.SPEECH_ABOVE).sum() * silero.CHUNK_S * 1000:.0f} ms"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="*", type=Path, help="each holds one mm-hmm")
    paths = parser.parse_args().recordings
    for voice in VOICES:
        clip = clip_for(Item(text="Mm-hmm."), voice)
        print(f"{voice}: {describe(resample(clip.samples, clip.rate, RATE))}")
    try:
        for path in paths:
            samples, rate = decode_mono(read_bytes(path, 10 * MB), str(path), 10)
            print(f"{path.name}: {describe(resample(samples, rate, RATE))}")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
