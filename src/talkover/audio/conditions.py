"""Acoustic conditions: Cekura's six conditions, `babble` and `quiet`. See docs/sets.md.

Each keeps the length and the timing, and gives the same samples every time.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from talkover.audio.edges import LEVEL_DB
from talkover.audio.files import decode_mono
from talkover.audio.kaiser import resample_kaiser
from talkover.audio.pcm import Pcm, from_mulaw, levels_db, resample, to_mulaw, to_pcm
from talkover.core.errors import InputError, suggest

# A call's id under a condition is its clean id followed by the digit.
DIGITS = {
    "clean": "",
    "telephone": "1",
    "noise-20db": "2",
    "noise-10db": "3",
    "reverb": "4",
    "dropouts": "5",
    "babble": "6",
    "quiet": "7",
}
NAMES = tuple(DIGITS)
CEKURA_NAMES = NAMES[:6]
BABBLE = Path(__file__).parent / "data" / "babble.ogg"  # built by tools/build_babble.py

Signal = NDArray[np.float64]
StreamChange = Callable[[Pcm, int], Pcm]  # a frame, and the index of its first sample in the stream

_NOISE_UNDER_DB = {"noise-20db": 20.0, "noise-10db": 10.0}
_BABBLE_UNDER_DB = 15.0
_NOISE_LOOP_S = 120
_DECAY_S, _DIRECT_SHARE = 0.4, 0.6


def check_name(name: str) -> None:
    if name not in NAMES:
        raise InputError(f"There is no condition '{name}'. {suggest(name, NAMES)}")


def degrade(samples: Pcm, rate: int, name: str) -> Pcm:
    """A whole channel under a condition."""
    (changed,), by_position = _condition(name, [samples], rate, noise_length=len(samples))
    return by_position(changed, 0) if by_position else changed


def live_conditions(
    names: Sequence[str], clips: list[Pcm], rate: int
) -> tuple[list[Pcm], StreamChange | None]:
    """A call's clips under conditions, and what to do to each frame sent, the silent ones included."""
    changes = []
    for name in names:
        clips, change = _condition(name, clips, rate, noise_length=_NOISE_LOOP_S * rate)
        if change:
            changes.append(change)

    def apply_all(frame: Pcm, start: int) -> Pcm:
        for change in changes:
            frame = change(frame, start)
        return frame

    return clips, apply_all if changes else None


def _condition(
    name: str, clips: Sequence[Pcm], rate: int, noise_length: int
) -> tuple[list[Pcm], StreamChange | None]:
    check_name(name)
    if change := _PER_CLIP.get(name):
        return [change(clip, rate) if len(clip) else clip for clip in clips], None
    if name == "clean" or not noise_length:
        return list(clips), None
    if name == "dropouts":
        return list(clips), _dropouts(rate)
    joined = np.concatenate([np.zeros(0, np.int16), *clips])
    if name == "babble":
        return list(clips), _noise_adder(
            _babble(rate), _speech_rms(joined, rate) / 10 ** (_BABBLE_UNDER_DB / 20)
        )
    level = _rms(joined / 32768) or 1 / 32768
    return list(clips), _noise_adder(_pink(noise_length), level / 10 ** (_NOISE_UNDER_DB[name] / 20))


def _telephone(samples: Pcm, rate: int) -> Pcm:
    coded = to_mulaw(resample_kaiser(samples, rate, 8000))
    return resample_kaiser(from_mulaw(coded), 8000, rate)[: len(samples)]


def _reverb(samples: Pcm, rate: int) -> Pcm:
    t = np.arange(int(_DECAY_S * rate)) / rate
    tail = np.random.default_rng(202).standard_normal(len(t)) * np.exp(-6.9 * t / _DECAY_S)
    room = tail * np.sqrt((1 - _DIRECT_SHARE) / np.square(tail).sum())
    room[0] += np.sqrt(_DIRECT_SHARE)
    dry, size = samples / 32768, 1 << (len(samples) + len(room)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(dry, size) * np.fft.rfft(room, size), size)[: len(dry)]
    return to_pcm(wet * (_rms(dry) / (_rms(wet) or 1)))


def _quiet(samples: Pcm, rate: int) -> Pcm:
    return to_pcm(samples / 32768 * 0.1)


_PER_CLIP = {"telephone": _telephone, "reverb": _reverb, "quiet": _quiet}


def _dropouts(rate: int) -> StreamChange:
    first, period, hole = (rate * ms // 1000 for ms in (250, 500, 60))

    def drop(frame: Pcm, start: int) -> Pcm:
        # Before the first hole the remainder is at least half a period, so it needs no case of its own.
        kept: Pcm = frame * (np.arange(start - first, start - first + len(frame)) % period >= hole)
        return kept

    return drop


def _noise_adder(loop: Signal, gain: float) -> StreamChange:
    def add(frame: Pcm, start: int) -> Pcm:
        return to_pcm(frame / 32768 + gain * loop[np.arange(start, start + len(frame)) % len(loop)])

    return add


@lru_cache(maxsize=2)
def _pink(length: int) -> Signal:
    """At an RMS of 1. Being made by an inverse FFT, it loops without a seam."""
    spectrum = np.fft.rfft(np.random.default_rng(101).standard_normal(length))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)).clip(min=1)), length)
    return noise / _rms(noise)


@lru_cache(maxsize=2)
def _babble(rate: int) -> Signal:
    """At an RMS of 1."""
    voices = resample(*decode_mono(BABBLE.read_bytes(), str(BABBLE), 60), rate) / 32768
    return voices / _rms(voices)


def _rms(signal: Signal) -> float:
    return float(np.sqrt(np.mean(np.square(signal)))) if len(signal) else 0.0


def _speech_rms(samples: Pcm, rate: int) -> float:
    """Over the 10 ms frames within 30 dB of the loudest, so that the amount of silence has no effect."""
    levels = levels_db(samples, rate // 100).astype(np.float64)
    if not len(levels) or not samples.any():
        return float(10 ** (LEVEL_DB / 20))
    return _rms(10 ** (levels[levels > levels.max() - 30] / 20))
