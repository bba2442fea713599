"""Sounds behind an agent's voice, made in code and from the shipped clips. All are at 16 kHz."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from workflow_agent import FRAME, LINES, Workflow, recording

import talkover
from talkover.agents.local import recorded_speech
from talkover.audio.pcm import to_float, to_pcm
from talkover.audio.stream import read_mono

RATE = 16_000
_CLIPS = Path(talkover.__file__).parent / "scripts" / "builtin" / "clips" / "kokoro"


@cache
def sentences(voice, count=24):
    """Whole sentences of the local agent, the example workflow bot, or a built-in caller's voice."""
    if voice == "local":
        return [to_float(sentence) for sentence in recorded_speech(RATE)[1][4:]]
    if voice == "workflow":
        return [to_float(recording(LINES, line)) for line in ("name", "car", "phone", "slot", "confirm")]
    clips = (json.loads(path.read_bytes()) for path in sorted(_CLIPS.glob("*.json")))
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
    """One of `SOUNDS`, or an audio file: its first half for an even seed, and its second for an odd one."""
    if name not in SOUNDS:
        return np.array_split(read_mono(Path(name), RATE, 600)[0], 2)[seed % 2]
    return SOUNDS[name](seconds * RATE, np.random.default_rng(seed)).astype(np.float32)


def constructed_call(voice, turns=6, seed=0, wait_s=None):
    """The caller's and the agent's tracks. Every third reply is cut in on, and stops 400 ms later."""
    random, asks = np.random.default_rng(seed), sentences("f-gb" if voice == "m-us" else "m-us")
    answers, tracks = sentences(voice), np.zeros((2, (25 * turns + 20) * RATE), np.float32)
    _add(tracks[1], RATE // 2, answers[-1])
    at = 2 * RATE + len(answers[-1])
    for turn in range(turns):
        ask, answer = asks[(seed + turn) % len(asks)], answers[turn % len(answers)]
        _add(tracks[0], at, ask)
        at += len(ask) + int((wait_s or random.uniform(0.5, 1.5)) * RATE)
        is_cut = turn % 3 == 1
        answer = answer[: np.flatnonzero(abs(answer[: int(1.8 * RATE)]) > 0.1)[-1]] if is_cut else answer
        _add(tracks[1], at, answer)
        at += len(answer) + int((-0.4 if is_cut else random.uniform(1, 2)) * RATE)
    return tracks[:, : at + 2 * RATE]


class Room(Workflow):
    """A workflow bot in an unbroken stream, with a background `down_db` under its voice."""

    def __init__(self, sound="", down_db=20.0, gain_db=0.0, seed=0, only_thinking=False, **options):
        super().__init__(seed=seed, **options)
        voice = to_float(np.concatenate([self.voiced(line) for line in self.steps[:5]]))
        self.room = under(voice, background(sound, seed), down_db) if sound else 0 * voice
        self.gain, self.only_thinking, self.frames = 10 ** (gain_db / 20), only_thinking, 0
        self.thinking = False

    def note(self, event, line=None):
        self.thinking = event in ("turn_ended", "tool_call")
        super().note(event, line)

    async def hear(self, frame, played_s):
        events, emit, mix = [], self.emit, np.zeros(FRAME)
        self.emit = events.append
        await super().hear(frame, played_s)
        self.emit, self.frames = emit, self.frames + 1
        for event in events:
            if isinstance(event, talkover.Audio):
                _add(mix, 0, to_float(event.samples))
            else:
                emit(event)
        if self.thinking or not self.only_thinking:
            mix += self.room.take(np.arange(FRAME) + self.frames * FRAME, mode="wrap")
        emit(talkover.Audio(to_pcm(mix * self.gain), RATE))


class InARoom(Room):
    def __init__(self, stop_ms=500, **options):
        super().__init__(stop_ms=stop_ms, **options)


def figures(result, prefix=""):
    """Each figure and each count of faults, by its dotted path, without the breakdowns."""
    for key, value in result.items():
        if isinstance(value, dict) and "value" in value:
            yield prefix + key, value["value"]
        elif isinstance(value, dict) and not key.startswith("by_") and key != "listening":
            yield from figures(value, f"{prefix}{key}.")
        elif key == "count":
            yield prefix + key, value


def differences(clean, noisy):
    """The figures that are given and are not the clean ones: a time by over 50 ms, or a rate by a point."""
    before = dict(figures(clean))
    return {
        name: (before.get(name), value)
        for name, value in figures(noisy)
        if name not in before or abs(value - before[name]) > (50 if name.endswith("_ms") else 0.0101)
    }
