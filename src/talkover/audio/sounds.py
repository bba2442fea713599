"""Sounds that a speech synthesiser cannot say, made in code: "mm-hmm", a cough, a laugh, a bang."""

import re
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from talkover.audio.edges import normalise
from talkover.audio.kokoro_files import kokoro_name
from talkover.audio.pcm import Pcm, to_samples
from talkover.core.errors import InputError

Signal = NDArray[np.float64]
Resonance = tuple[float, float, float]  # centre and width in Hz, and gain

# The median pitch of each voice's shipped clips. Other voices get a usual pitch for their sex.
_PITCH_HZ = {"af_heart": 200.0, "am_michael": 118.0, "bf_emma": 182.0, "f": 200.0, "m": 120.0}
_NOSE = [(250, 120, 1.0), (1100, 200, 0.12), (2200, 250, 0.2), (3200, 300, 0.1)]
_THROAT = [(320, 200, 0.8), (650, 300, 1.0), (1500, 400, 0.2), (2600, 600, 0.08)]
_OPEN_MOUTH = [(280, 150, 0.15), (800, 160, 1.0), (1250, 200, 0.8), (2700, 300, 0.25)]
_DOOR = [(90, 40, 1.0), (210, 70, 0.8), (470, 150, 0.4), (1300, 1200, 0.1)]


def is_hum(text: str) -> bool:
    """Whether a line is only "mm-hmm", "mhm" or "mm", which a synthesiser would spell out."""
    return re.fullmatch(r"(?i)\W*(m+[- \u2010-\u2013]?hm+|mm+)\W*", text) is not None


def pitch_hz(voice: str) -> float:
    name = kokoro_name(voice) or "af_"
    return _PITCH_HZ.get(name, _PITCH_HZ[name[1]])


def hum(text: str, voice: str, rate: int, speed: float = 1.0) -> Pcm:
    """Two nasal syllables with a breath between them, falling and then rising. "Mm" is one, falling."""
    random = _random("hum", voice)
    two = "h" in text.lower()
    along = np.linspace(0, 1, to_samples((0.42 if two else 0.3) / speed, rate))
    semitones = np.interp(along, [0, 0.42, 1], [2, -2.5, 3] if two else [1.5, 0, -2])
    voiced = _resonate(
        _glottal_source(pitch_hz(voice) * 2 ** (semitones / 12), 1.5, rate, random), _NOSE, rate, 780
    )
    breath = _resonate(random.standard_normal(len(along)), _NOSE, rate, 780)
    dip = np.exp(-0.5 * ((along - 0.38) / 0.06) ** 2) if two else 0.0
    swell = np.interp(along, [0, 0.08, 0.82, 1], [0, 1, 0.8, 0])
    return _finish((voiced * (1 - 0.7 * dip) + 0.05 * breath * dip) * swell, rate)


def noise(name: str, voice: str, rate: int) -> Pcm:
    """The same samples each time for one name and voice."""
    plain = name.lower().strip(" .!*[]()")
    if plain not in NOISES:
        raise InputError(
            f"there is no noise '{name}'. Choose from: {', '.join(NOISES)}; or name a recording with 'audio'."
        )
    return _finish(NOISES[plain](pitch_hz(voice), rate, _random(plain, voice)), rate)


def _cough(pitch: float, rate: int, random: np.random.Generator) -> Signal:
    """Two blasts of air, each closing on a moment of voice."""
    t = np.arange(to_samples(0.3, rate)) / rate
    blasts = []
    for strength in (1.0, 0.6):
        air = _resonate(random.standard_normal(len(t)), _THROAT, rate)
        voiced = _resonate(_glottal_source((180 + pitch / 2) * (1.1 - t), 1.0, rate, random), _THROAT, rate)
        rush = _attack_decay(t, 0.008, 0.035) + 0.1 * _attack_decay(t, 0.02, 0.2)
        closing = 0.15 * np.exp(-0.5 * ((t - 0.2) / 0.025) ** 2)
        blasts.append(strength * (air * rush + voiced * closing) * np.minimum(1, (t[-1] - t) / 0.04))
    return np.concatenate(blasts)


def _laugh(pitch: float, rate: int, random: np.random.Generator) -> Signal:
    """Four breathy syllables, five a second, each lower and softer than the last."""
    t = np.arange(to_samples(0.2, rate)) / rate
    syllables = []
    for number in range(4):
        contour = (pitch + 130) * 0.93**number * (1.1 - t)
        voiced = _resonate(_glottal_source(contour, 1.0, rate, random), _OPEN_MOUTH, rate)
        air = _resonate(random.standard_normal(len(t)), _OPEN_MOUTH, rate)
        vowel = np.interp(t, [0.06, 0.08, 0.13, 0.18], [0, 1, 0.7, 0])
        breath = np.interp(t, [0, 0.03, 0.12, 0.2], [0, 0.15, 0.25, 0])
        syllables.append(0.75**number * (voiced * vowel + air * breath))
    return np.concatenate(syllables)


def _bang(pitch: float, rate: int, random: np.random.Generator) -> Signal:
    """A door: a sharp crack, and a low ring that dies away. The caller's pitch has no part in it."""
    t = np.arange(to_samples(0.5, rate)) / rate
    ring = _resonate(random.standard_normal(len(t)), _DOOR, rate)
    return ring * _attack_decay(t, 0.002, 0.07) + 0.6 * random.standard_normal(len(t)) * _attack_decay(
        t, 0.0005, 0.012
    )


NOISES: dict[str, Callable[[float, int, np.random.Generator], Signal]] = {
    "cough": _cough,
    "laugh": _laugh,
    "bang": _bang,
}


def _random(sound: str, voice: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(f"{sound}:{voice}".encode()))


def _attack_decay(t: Signal, rise_s: float, decay_s: float) -> Signal:
    return np.minimum(1, t / rise_s) * np.exp(-np.maximum(0, t - rise_s) / decay_s)


def _glottal_source(pitch: Signal, falloff: float, rate: int, random: np.random.Generator) -> Signal:
    """Harmonics up to 4.5 kHz, with the 0.8% jitter that keeps a voice from being a tone."""
    places = np.arange(0, len(pitch), rate // 200)
    jitter = np.interp(np.arange(len(pitch)), places, 0.008 * random.standard_normal(len(places)))
    phase = 2 * np.pi * np.cumsum(pitch * (1 + jitter)) / rate
    harmonics = np.arange(1.0, 4500 / pitch.max())[:, None]
    source: Signal = (np.sin(harmonics * phase) * harmonics**-falloff).sum(axis=0)
    return source


def _resonate(source: Signal, resonances: Sequence[Resonance], rate: int, notch_hz: float = 0) -> Signal:
    """Shape the spectrum, and scale to an RMS of 1."""
    hz = np.fft.rfftfreq(len(source), 1 / rate)
    shape = sum(gain / (1 + ((hz - centre) / (width / 2)) ** 2) for centre, width, gain in resonances)
    if notch_hz:
        shape = shape * (1 - 0.9 * np.exp(-0.5 * ((hz - notch_hz) / 120) ** 2))
    shaped = np.fft.irfft(np.fft.rfft(source) * shape, len(source))
    scaled: Signal = shaped / shaped.std()
    return scaled


def _finish(signal: Signal, rate: int) -> Pcm:
    return normalise(signal.astype(np.float32), rate)
