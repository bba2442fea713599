"""Make labelled windows for train.py: python make_windows.py VOICES WINDOWS.npz FIRST_SEED TRACKS

A track has many short replies over one line, each with a voice and a damage of its own. Its speech is found
as in the product, so that the windows lie where they will in a real call.
"""

import sys
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))

from damage import CODECS, FRAME, Damage, Speaker, is_within, mid_word, over_a_line, tone, voices_in
from rooms import music

from talkover.audio import keypad
from talkover.audio.damage import Window, middles, sound_of, windows_in
from talkover.audio.damage_model import NO_VOICE, SIGNS, SPEEDS, WINDOW_S
from talkover.audio.defects import fine_levels
from talkover.audio.pcm import Floats, runs, to_float, to_pcm
from talkover.audio.speech import RATE, detect_speech
from talkover.audio.talk import clean_sides
from talkover.core.rules import REPLY_GAP_S
from talkover.core.spans import Span, Timeline, crop, join, total

UNKNOWN = -1
REPLIES = 20
PACES = (0.88, 0.94, 1.0, 1.0, 1.06, 1.13)  # each makes another voice of a voice
KINDS = {"edges": 0.5, "none": 0.15, "garbled": 0.13, "wrong_speed": 0.1, "clicks": 0.05, "clipping": 0.04}
KINDS["no_voice"] = 1 - sum(KINDS.values())
IN_A_ROOM = 0.12  # of the speakers


class Reply(NamedTuple):
    span: Span
    kind: str
    marks: list[tuple[str, Span]]
    speed: float
    voice: int  # at another pace, it is another voice


class InARoom(Speaker):
    """Its echoes are much like a second voice."""

    def __init__(self, clips: list[Floats], random: np.random.Generator, pace: float) -> None:
        super().__init__(clips, random, pace)
        t = np.arange(RATE // 2) / RATE
        echoes = random.standard_normal(len(t)) * np.exp(-t / random.uniform(0.02, 0.1))
        self.room = echoes / np.linalg.norm(echoes) * random.uniform(0.15, 1)
        self.room[0] = 1

    def sentence(self) -> Floats:
        dry = super().sentence()
        length = len(dry) + len(self.room)
        size = 1 << length.bit_length()
        wet = np.fft.irfft(np.fft.rfft(dry, size) * np.fft.rfft(self.room, size))[:length]
        return (wet / np.linalg.norm(self.room)).astype(np.float32)


def no_voice(random: np.random.Generator) -> Floats:
    """A tone, a keypad, or music in any key."""
    if (chance := random.random()) < 0.4:
        return tone(random).astype(np.float32)
    if chance < 0.55:
        keys = "".join(random.choice(list("0123456789"), 4))
        return to_float(keypad.tones(keys, random.uniform(0.06, 0.2), RATE)) * random.uniform(0.3, 1)
    played = soxr.resample(music(2 * RATE, random), RATE * random.uniform(0.6, 1.8), RATE, "LQ")
    return (0.1 * played / played.std()).astype(np.float32)


def in_pieces(clips: list[Floats]) -> list[Floats]:
    """Split where the voice is quiet, as in the closure of a "t". That gives many more natural edges."""
    pieces = []
    for clip in clips:
        quiet = [0, *((first + last) // 2 * FRAME for first, last in runs(~is_within(clip, 30))), len(clip)]
        pieces += [clip[a:b] for a, b in combinations(quiet, 2) if 0.7 < (b - a) / RATE < 1.6]
    return [piece for piece in pieces if abs(piece).max() > 0.3] or clips


def with_cut_edges(speaker: Speaker, random: np.random.Generator) -> tuple[Floats, list[tuple[str, int]]]:
    """Each of its two edges may be cut."""
    sound, kinds = (
        speaker.sentence(),
        [kind for kind in ("cut_off", "clipped_start") if random.random() < 0.4],
    )
    for kind in kinds:
        length_s, damage = len(sound) / RATE, Damage(kind, speaker, random)
        if kind == "cut_off":
            sound = damage.cut_at(sound, mid_word(sound, random, 0.6 * length_s, length_s))
        else:
            sound = damage.begun_at(sound, mid_word(sound, random, 0, 0.4 * length_s))
    return sound, [(kind, len(sound) if kind == "cut_off" else 0) for kind in kinds]


def make_track(voices: list, pieces: list, random: np.random.Generator) -> tuple[Floats, list[Reply]]:
    parts, replies = [np.zeros(RATE // 2, np.float32)], []
    weights = np.array([len(clips) for clips in voices]) ** 0.8
    for kind in random.choice(list(KINDS), REPLIES, p=list(KINDS.values())):
        voice, pace = random.choice(len(voices), p=weights / weights.sum()), random.integers(len(PACES))
        clips = (pieces if kind in ("edges", "clicks") else voices)[voice]
        style = InARoom if random.random() < IN_A_ROOM else Speaker
        speaker = style(clips, random, PACES[pace] * random.uniform(0.98, 1.02))
        places, speed = [], 1.0
        if kind == "edges":
            sound, edges = with_cut_edges(speaker, random)
            places = [(own, at, at) for own, at in edges]
        elif kind in ("none", "no_voice"):
            sound = speaker.sentence() if kind == "none" else no_voice(random)
        else:
            damage = Damage(kind, speaker, random)
            sound, spoiled = damage.spoil(speaker.sentence())
            places, speed = [(kind, *own) for own in spoiled], damage.speed if kind == "wrong_speed" else 1.0
        at = sum(map(len, parts))
        marks = [(own, Span((at + first) / RATE, (at + last) / RATE)) for own, first, last in places]
        replies.append(
            Reply(Span(at / RATE, (at + len(sound)) / RATE), kind, marks, speed, voice * len(PACES) + pace)
        )
        parts += [sound, np.zeros(round(0.65 * RATE), np.float32)]
    return np.concatenate(parts), replies


def labels(replies: list[Reply], window: Window) -> list[int]:
    """One for each of SIGNS, then its speed and its voice."""
    span = Span(window.start_s, window.start_s + WINDOW_S)
    reply = next((own for own in replies if own.span.overlaps(span)), None)
    if not reply or reply.kind == "no_voice":
        return [*(0 for _ in SIGNS), NO_VOICE, UNKNOWN]

    def has(kind: str) -> int:
        """Unknown for one at the window's very edge."""
        times = [own.start - span.start for name, own in reply.marks if name == kind]
        is_near = any(-0.05 < t < WINDOW_S + 0.02 for t in times)
        return 1 if any(0.03 < t < WINDOW_S - 0.03 for t in times) else UNKNOWN if is_near else 0

    def mostly(kind: str) -> int:
        share = total(crop([own for name, own in reply.marks if name == kind], span)) / WINDOW_S
        return 1 if share > 0.6 and window.role == "middle" else UNKNOWN if share else 0

    is_spoiled = reply.kind in ("garbled", "wrong_speed")
    signs = {
        "cut_off": has("cut_off") if window.role == "end" and not is_spoiled else UNKNOWN,
        "clipped_start": has("clipped_start") if window.role == "start" and not is_spoiled else UNKNOWN,
        "garbled": mostly("garbled"),
        "clicks": has("clicks"),
        "clipping": mostly("clipping"),
    }
    speed = int(abs(np.log(np.divide(SPEEDS, reply.speed))).argmin())
    return [
        *(signs[sign] for sign in SIGNS),
        speed if window.role in ("middle", "other") else UNKNOWN,
        reply.voice if window.role == "middle" and not is_spoiled else UNKNOWN,
    ]


def main(folder: str, out: str, first: str, count: str) -> None:
    voices, sounds, rows = list(voices_in(folder).values()), [], []
    pieces = list(map(in_pieces, voices))
    for seed in range(int(first), int(first) + int(count)):
        track, replies = make_track(voices, pieces, random := np.random.default_rng(seed))
        track, rate, _ = over_a_line(track, random, codecs=CODECS | {"opus": 0.15})  # which is slow
        if rate == RATE and seed % 2:  # as in a live call
            speech = detect_speech(samples := to_pcm(track)).spans
        else:
            samples, speech, *_ = clean_sides(np.stack([np.zeros_like(track), track]), rate)[1]
        levels, stretches = fine_levels(samples, rate), join(speech, REPLY_GAP_S)
        windows = [window for window in windows_in(levels, stretches) if window.role != "middle"]
        short = Timeline(reply.span for reply in replies if reply.kind == "edges")
        windows += [w for own in stretches for w in middles(levels, own, closely=not short.overlaps(own))]
        if windows:
            sounds.append(sound_of(samples, rate, windows).astype(np.float16))
            rows += [labels(replies, window) for window in windows]
    np.savez(out, sounds=np.concatenate(sounds), labels=np.array(rows, np.int16))


if __name__ == "__main__":
    main(*sys.argv[1:])
