"""Sounds behind an agent's voice, made in code and from the shipped clips. All are at 16 kHz."""

import json
from functools import cache
from pathlib import Path

import numpy as np

import talkover
from talkover.audio.stream import read_mono

RATE = 16_000
_CLIPS = Path(talkover.__file__).parent / "scripts" / "builtin" / "clips" / "kokoro"


@cache
def sentences(voice, count=24):
    """Whole sentences of one of the built-in caller's voices."""
    clips = [json.loads(path.read_bytes()) for path in sorted(_CLIPS.glob("*.json"))]
    chosen = [c for c in clips if c["voice"] == voice and not c["pauses"] and 30 < len(c["text"]) < 90]
    return [read_mono(_CLIPS / clip["file"], RATE, 60)[0] for clip in chosen[:count]]


def level_db(signal):
    """The level of a sound while it lasts: over the 20 ms frames within 30 dB of the loudest."""
    power = np.mean(signal[: len(signal) // 320 * 320].reshape(-1, 320) ** 2, axis=1)
    return 10 * np.log10(power[power > power.max() / 1000].mean())


def under(voice, sound, down_db):
    """`sound` repeated to the voice's length, at `down_db` under its level."""
    return np.resize(sound, len(voice)) * 10 ** ((level_db(voice) - level_db(sound) - down_db) / 20)


def _filtered(signal, gain_at):
    return np.fft.irfft(np.fft.rfft(signal) * gain_at(np.fft.rfftfreq(len(signal), 1 / RATE)), len(signal))


def _add(track, at, sound):
    track[at : at + len(sound)] += sound[: len(track) - at]


def chatter(length, random, talkers=5):
    """People talking at several distances, in a room that echoes."""
    track = np.zeros(length)
    for talker in range(talkers):
        lines, speed = sentences(("m-us", "f-gb", "f-us")[talker % 3], 8), random.uniform(0.88, 1.12)
        at, gain = int(random.integers(RATE)), random.uniform(0.5, 1)
        while at < length:
            line = lines[random.integers(len(lines))]
            line = np.interp(np.arange(0, len(line), speed), np.arange(len(line)), line)
            _add(track, at, gain * line)
            at += len(line) + int(random.uniform(0.1, 1.5) * RATE)
    t = np.arange(RATE // 2) / RATE
    echoes = 0.03 * random.standard_normal(len(t)) * np.exp(-t / 0.07)
    echoes[0] = 1
    return _filtered(track, lambda _: np.fft.rfft(echoes, length))


def talker(length, random):
    """One person at the next desk."""
    return chatter(length, random, 1)


def traffic(length, random):
    """A low rumble, which swells as each car passes."""
    t = np.arange(length) / RATE
    rumble, tyres = (
        _filtered(random.standard_normal(length), lambda hz, corner=corner: 1 / (1 + (hz / corner) ** 2))
        for corner in (200, 1200)
    )
    cars = sum(np.exp(-(((t - at) / 1.2) ** 2)) for at in random.uniform(0, t[-1], 1 + length // (6 * RATE)))
    return rumble / rumble.std() + tyres / tyres.std() * (0.3 + cars)


def typing(length, random):
    """Bursts of keys, each with its press and its release."""
    track, at, t = 0.004 * random.standard_normal(length), 0, np.arange(RATE // 20) / RATE
    while at < length - RATE // 5:
        for delay_s, strength in ((0, 1), (random.uniform(0.05, 0.1), 0.4)):
            ring = np.sin(2 * np.pi * random.uniform(400, 2500) * t) * np.exp(-t / 0.008)
            key = ring + random.standard_normal(len(t)) * np.exp(-t / 0.004)
            _add(track, at + int(delay_s * RATE), strength * random.uniform(0.4, 1) * key)
        at += int(RATE * (random.uniform(0.4, 1.2) if random.random() < 0.12 else random.uniform(0.09, 0.22)))
    return track


def music(length, random):
    """A plucked melody over held chords."""
    track, beat = np.zeros(length), int(random.uniform(0.25, 0.4) * RATE)

    def note(semitone, beats, decay_s):
        t = np.arange(beats * beat) / RATE
        tone = sum(np.sin(2 * np.pi * k * 220 * 2 ** (semitone / 12) * t) / k**1.5 for k in range(1, 7))
        return tone * np.exp(-t / decay_s) * np.minimum(1, np.minimum(t, t[-1] - t) / 0.01)

    for number, at in enumerate(range(0, length, beat)):
        if number % 4 == 0:
            root = random.choice([-12, -7, -5, -3])
            _add(track, at, 0.4 * sum(note(root + step, 4, 2.0) for step in (0, 4, 7)))
        _add(track, at, note(random.choice([0, 2, 4, 7, 9, 12, 14]), 2, 0.25))
    return track


SOUNDS = {sound.__name__: sound for sound in (chatter, talker, traffic, typing, music)}


@cache
def background(name, seed=0, seconds=24):
    return SOUNDS[name](seconds * RATE, np.random.default_rng(seed)).astype(np.float32)
