"""Calls in which the agent's sound is damaged in a known way, or is sound, over many kinds of line."""

import io
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np
import soundfile
import soxr
from rooms import RATE, SOUNDS, background, level_db, under

from talkover.audio.pcm import from_mulaw, runs, to_float, to_mulaw, to_pcm
from talkover.core.spans import Span, join

KINDS = (
    "cut_off",
    "clipped_start",
    "wrong_speed",
    "garbled",
    "too_quiet",
    "voice_changed",
    "clicks",
    "clipping",
)
# The rates that get mixed up: that of the audio, and that at which it is played.
MIX_UPS = [(24, 8), (16, 8), (24, 16), (48, 24), (48, 16), (22.05, 16), (22.05, 8), (44.1, 24)]
MIX_UPS += [pair[::-1] for pair in MIX_UPS]
FRAME = 320
CODECS = {"none": 6, "mu-law": 6, "gsm": 1, "g726": 1, "g722": 1, "opus": 1, "mp3": 1}  # and how often


@cache
def voices_in(folder):
    """Each voice's sentences, as tools/sound_faults/gather_voices.py writes them."""
    return {
        voice.name: [soundfile.read(path, dtype="float32")[0] for path in sorted(voice.iterdir())]
        for voice in sorted(Path(folder).iterdir())
    }


@dataclass
class Call:
    tracks: np.ndarray  # the caller's and the agent's
    rate: int
    marks: list[tuple[str, Span]]  # where each kind of damage lies. A stop for the caller is a "stop"
    replies: list[tuple[Span, str]]  # each with its voice
    speed: float = 1.0
    about: dict = field(default_factory=dict)

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, self.tracks.T, self.rate)
        return path


def _silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def _at_level(sound, db):
    return sound * np.float32(10 ** ((db - level_db(sound)) / 20))


def _filtered(sound, gain_at):
    size = 1 << len(sound).bit_length()
    spectrum = np.fft.rfft(sound, size) * gain_at(np.fft.rfftfreq(size, 1 / RATE))
    return np.fft.irfft(spectrum, size)[: len(sound)].astype(np.float32)


class Speaker:
    """One voice, with the habits of one synthesiser."""

    def __init__(self, clips, random, pace=1.0):
        self.clips, self.random, self.pace = clips, random, pace
        self.order = random.permutation(len(clips)).tolist()
        self.trim = random.choice([0.0, 10 ** random.uniform(-3, -1.6)], p=[0.3, 0.7])  # of its peak
        self.gap_s = random.uniform(0.05, 0.45)

    def sentence(self):
        self.order.append(self.order.pop(0))
        clip = self.clips[self.order[-1]]
        loud = np.flatnonzero(abs(clip) > self.trim * abs(clip).max())
        clip = clip[loud[0] : loud[-1]]
        clip = clip if self.pace == 1 else soxr.resample(clip, RATE * self.pace, RATE, "MQ")
        return _at_level(clip, -20 + self.random.normal(0, 1))

    def reply(self, least_s=0.0):
        parts = [self.sentence()]
        while sum(map(len, parts)) < least_s * RATE or self.random.random() < 0.35:
            parts += [_silence(self.gap_s), self.sentence()]
        return np.concatenate(parts)


def is_within(sound, down_db):
    """For each frame, whether it is less than that far under the voice."""
    power = np.mean(sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME) ** 2, axis=1)
    return 10 * np.log10(power + 1e-12) > level_db(sound) - down_db


def mid_word(sound, random, earliest_s, latest_s):
    """A sample with speech on both sides of it."""
    inside = np.flatnonzero(np.convolve(is_within(sound, 15), np.ones(3), "same") == 3) * FRAME
    wanted = inside[(inside >= earliest_s * RATE) & (inside <= latest_s * RATE)]
    return int(
        random.choice(next(own for own in (wanted, inside, [len(sound) // 2]) if len(own)))
        + random.integers(FRAME)
    )


def _faded_out(sound, seconds):
    return sound * np.minimum(1, np.arange(len(sound), 0, -1) / max(1, seconds * RATE), dtype=np.float32)


def click(random):
    """A file's header or tags played as samples, a pop, or a burst of noise."""
    kind, size = random.integers(4), int(10 ** random.uniform(1.2, 2.9))
    if kind == 0:
        header = io.BytesIO()
        soundfile.write(header, np.zeros(int(random.integers(9000))), 24_000, format="WAV")
        return to_float(np.frombuffer(header.getvalue()[:44], np.int16))
    if kind == 1:
        return to_float(np.frombuffer(random.integers(32, 123, 2 * size, np.uint8).tobytes(), np.int16))
    shape = np.ones(min(size, 80)) if kind == 2 else random.uniform(-1, 1, size)
    return (random.choice([-1, 1]) * random.uniform(0.5, 1) * shape).astype(np.float32)


def tone(random):
    """Ringing, a beep or a chime."""
    hz = [(440, 480), (400, 450), (425,), (350, 440), (1000,), (1400,), (random.uniform(400, 1200),)][
        random.integers(7)
    ]
    t = np.arange(round(random.choice([0.25, 0.4, 1.0, 2.0]) * RATE)) / RATE
    decay = np.exp(-t * random.choice([0, 0, 3]))
    return _at_level(
        sum(np.sin(2 * np.pi * f * t) for f in hz).astype(np.float32) * decay, random.uniform(-28, -16)
    )


class Damage:
    """One kind, at one size. Each method gives the reply as it is heard, and where in it the damage lies."""

    def __init__(self, kind, speaker, random):
        self.speaker, self.random, self.spoil = speaker, random, getattr(self, kind)
        self.fade_s = random.choice([0, 0, 0, 0.002, 0.005, 0.01])
        true, played = MIX_UPS[random.integers(len(MIX_UPS))]
        self.speed = played / true
        self.chunk = int(RATE * random.choice([0, 0, 0, 0, 0.02, 0.04, 0.1, 0.2]))
        self.click, self.click_place = click(random), random.integers(4)
        self.down_db, self.over_db = random.uniform(22, 35), random.uniform(12, 24)

    def cut_off(self, reply):
        at = mid_word(reply, self.random, 0.5, len(reply) / RATE - 0.4)
        return self.cut_at(reply, at), [(at, at)]

    def clipped_start(self, reply):
        at = mid_word(reply, self.random, 0.1, 1.0)
        return self.begun_at(reply, at), [(0, 0)]

    def cut_at(self, reply, at):
        return _faded_out(reply[:at], self.fade_s)

    def begun_at(self, reply, at):
        return _faded_out(reply[at:][::-1], self.fade_s)[::-1]

    def wrong_speed(self, reply):
        reply = soxr.resample(reply, RATE * self.speed, RATE, "MQ")
        return reply, [(0, len(reply))]

    def garbled(self, reply):
        other = self.speaker.reply(2.0)
        if self.chunk:
            chunks = (np.split(one, range(self.chunk, len(one), self.chunk)) for one in (reply, other))
            mixed = [chunk for pair in zip_longest(*chunks) for chunk in pair if chunk is not None]
            return np.concatenate(mixed), [(0, 2 * min(len(reply), len(other)))]
        late = int(self.random.uniform(0.05, 0.8) * RATE)
        other = np.pad(reply if self.random.random() < 0.25 else other, (late, 0))
        reply, other = (np.pad(one, (0, max(len(reply), len(other)) - len(one))) for one in (reply, other))
        at_once = join((Span(*run) for run in runs(is_within(reply, 20) & is_within(other, 20))), 4)
        return reply + other, [(first * FRAME, last * FRAME) for first, last in at_once]

    def too_quiet(self, reply):
        return reply * np.float32(10 ** (-self.down_db / 20)), [(0, len(reply))]

    def voice_changed(self, reply):
        return reply, [(0, len(reply))]

    def clicks(self, reply):
        """Before it, after it, well before it, or at each chunk."""
        size = len(self.click)
        if self.click_place == 3:
            chunks = np.split(
                reply, range(step := int(self.random.uniform(0.2, 0.8) * RATE), len(reply), step)
            )
            reply = np.concatenate([part for chunk in chunks for part in (self.click, chunk)])
            return reply, [(at, at + size) for at in range(0, len(reply), step + size)]
        if self.click_place == 1:
            return np.r_[reply, self.click], [(len(reply), len(reply) + size)]
        return np.r_[self.click, _silence(0.6 * (self.click_place == 2)), reply], [(0, size)]

    def clipping(self, reply):
        ceiling = np.quantile(abs(reply), 0.999) * 10 ** (-self.over_db / 20)
        return _at_level(np.clip(reply, -ceiling, ceiling), self.random.uniform(-20, -14)), [(0, len(reply))]


def coded(signal, codec):
    """The signal after that codec, and its rate."""
    if codec in ("none", "g722", "opus", "mp3"):
        rate = RATE
    else:
        signal, rate = soxr.resample(signal, RATE, 8000, "MQ"), 8000
    if codec == "g726":  # near full scale, libsndfile's wraps round, which is a real click
        signal = signal / max(1, abs(signal).max() / 0.8)
    samples = to_pcm(signal)
    if codec == "none":
        return to_float(samples), rate
    if codec == "mu-law":
        return to_float(from_mulaw(to_mulaw(samples))), rate
    if codec == "g722":
        return _g722(samples), rate
    form, subtype = {
        "gsm": ("WAV", "GSM610"),
        "g726": ("WAV", "G721_32"),
        "opus": ("OGG", "OPUS"),
        "mp3": ("MP3", "MPEG_LAYER_III"),
    }[codec]
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=form)
    file.seek(0)
    return np.resize(soundfile.read(file, dtype="float32", frames=len(samples))[0], len(samples)), rate


def _g722(samples):
    import av

    encoder, decoder = (av.CodecContext.create("g722", mode) for mode in "wr")
    for codec in (encoder, decoder):
        codec.sample_rate, codec.layout = RATE, "mono"
    encoder.format = "s16"
    frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
    frame.sample_rate = RATE
    frames = [own.to_ndarray()[0] for packet in encoder.encode(frame) for own in decoder.decode(packet)]
    return np.resize(to_float(np.concatenate(frames)), len(samples))


def over_a_line(agent, random, *, is_faint=False, codecs=CODECS):
    """With its own colour, level, room, noise and codec. Only a quiet line can show a faint reply."""
    about = {"codec": random.choice(list(codecs), p=np.divide(list(codecs.values()), sum(codecs.values())))}
    if random.random() < 0.6:
        knots_db, low_hz = random.normal(0, 3, 6), random.choice([40, 100, 200, 300])
        agent = _filtered(
            agent,
            lambda hz: (
                10 ** (np.interp(hz, [0, 300, 800, 1600, 3200, 8000], knots_db) / 20)
                * (1j * hz / (1j * hz + low_hz)) ** 2
            ),
        )
    agent = _at_level(agent, random.uniform(-24 if is_faint else -32, -19))
    if not is_faint and random.random() < 0.25:
        about["room"] = room = random.choice(list(SOUNDS))
        agent = agent + under(
            agent,
            np.roll(background(room, int(random.integers(3))), random.integers(10**5)),
            random.uniform(20, 35),
        )
    if random.random() < 0.5:
        agent = agent + 10 ** (random.uniform(-85, -70 if is_faint else -58) / 20) * random.standard_normal(
            len(agent), np.float32
        )
    return *coded(agent.astype(np.float32), about["codec"]), about


def _spoiled_turns(kind, turns, random):
    """Every reply, every second one, all from some turn on, or just one. The greeting is turn 0."""
    later, one = range(int(random.integers(2, turns - 1)), turns), [int(random.integers(2, turns))]
    if kind in ("too_quiet", "voice_changed"):
        return later if random.random() < 0.7 else one
    return [range(turns), range(1, turns, 2), later, one][random.integers(4)] if kind else ()


def damaged_call(voices, kind, seed, *, pace=1.0):
    """`kind` is one of KINDS, or None for a sound call, which may have cut-ins, tones and a transfer."""
    random = np.random.default_rng(seed)
    names = [str(name) for name in random.choice(list(voices), 3, replace=False)]
    own, other, caller = (Speaker(voices[name], random, pace) for name in names)
    damage, turns = Damage(kind or "voice_changed", own, random), int(random.integers(5, 9))
    spoiled = _spoiled_turns(kind, turns, random)
    transfer = int(random.integers(2, turns)) if not kind and random.random() < 0.1 else turns
    placed, marks, replies, at = ([], []), [], [], int(random.uniform(0.2, 1) * RATE)

    def put(side, sound, start):
        placed[side].append((start, sound))
        return start + len(sound)

    def pause(least_s, most_s):
        return int(random.uniform(least_s, most_s) * RATE)

    for turn in range(turns):
        if turn == transfer or (not turn and random.random() < 0.15):
            ringing = tone(random)
            for _ in range(random.integers(1, 4)):
                at = put(1, ringing, at) + pause(0.6, 2.0)
        elif turn:
            at = put(0, caller.sentence(), at) + pause(0.5, 1.6)
        is_other = turn >= transfer or (kind == "voice_changed" and turn in spoiled)
        reply = (other if is_other else own).reply(2.5 if turn in spoiled else 0.0)
        if turn in spoiled:
            reply, places = damage.spoil(reply)
            marks += [(kind, Span((at + first) / RATE, (at + last) / RATE)) for first, last in places]
        elif len(reply) > 2.5 * RATE and turn + 1 not in (transfer, turns) and random.random() < 0.2:
            reply = reply[: mid_word(reply, random, 1.2, len(reply) / RATE - 0.4)]
            marks.append(("stop", Span(*[(at + len(reply)) / RATE] * 2)))
            replies.append((Span(at / RATE, (at + len(reply)) / RATE), names[is_other]))
            at = put(1, reply, at) - pause(0.2, 0.6)
            continue
        replies.append((Span(at / RATE, (at + len(reply)) / RATE), names[is_other]))
        at = put(1, reply, at) + pause(0.4, 1.2)
    tracks = np.zeros((2, at + RATE), np.float32)
    for track, sounds in zip(tracks, placed, strict=True):
        for start, sound in sounds:
            track[start : start + len(sound)] += sound
    agent, rate, about = over_a_line(tracks[1], random, is_faint=kind == "too_quiet")
    asked = np.resize(soxr.resample(tracks[0], RATE, rate, "LQ"), len(agent))
    speed = damage.speed if kind == "wrong_speed" else 1.0
    about |= {"voice": names[0], "other": names[1], "replies": len(spoiled), "transfer": transfer < turns}
    return Call(np.stack([asked, agent]), rate, marks, replies, speed, about)
