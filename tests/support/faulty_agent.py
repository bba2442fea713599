"""An agent on the virtual clock with one planted fault, or with a habit that only looks like one.

It notes each fault that it commits in the call's log, which `planted` reads back.
"""

import json
import random
from collections import Counter
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr
import yaml

import talkover
from talkover.agents.local import recorded_speech
from talkover.audio.pcm import from_mulaw, to_mulaw, to_pcm
from talkover.scripts.load import load_scripts

RATE, FRAME = 16_000, 320
# Each with the least and the most of its `size`, in seconds unless it says otherwise.
FAULTS = {
    "went_silent": (0, 0),
    "unanswered": (0, 0),
    "dead_air": (4.8, 7),
    "repeated_reply": (0, 0.9),  # before the repeat
    "choppy": (0.05, 0.45),  # each hole
    "self_interruption": (0.06, 0.4),  # of sound that stops it
    "slowing": (0.1, 0.3),  # more at each turn
    "no_speech": (0, 3),  # which wrong encoding
    "early_hang_up": (0, 0),
    "cut_goodbye": (0, 0),
}
HABITS = ("plain", "holding_line", "idle_prompt", "one_answer", "starts_again", "long_breaths", "goodbye")
_ENCODINGS = (
    lambda audio: from_mulaw(audio.tobytes())[: len(audio)],
    lambda audio: audio.byteswap(),
    lambda audio: np.frombuffer(to_mulaw(audio[: len(audio) // 2 * 2]), np.int16),
)


def planted(call_folder):
    events = json.loads((call_folder / "events.json").read_text())
    return Counter(e["text"] for e in events if e["type"] == "note" and e["text"] in FAULTS)


def write_turns(path, turns=8, skip=0):
    """A script of built-in lines with no pause in them."""
    lines = (item for file in load_scripts() for item in file.script.caller_items if item.kind == "turn")
    plain = sorted({item.text for item in lines if "<" not in item.text and 25 < len(item.text) < 60})
    plain = [text for text in plain if not any(mark in text[:-1] for mark in ".?")]
    items = [{"agent": "A greeting."}]
    for text in (2 * plain)[skip : skip + turns]:
        items += [{"caller": text}, {"agent": "An answer."}]
    path.write_text(yaml.safe_dump({"items": items}))
    return path


@cache
def _sentences(folder):
    if not folder:
        return recorded_speech(RATE)[1][4:]
    files = (soundfile.read(file, dtype="float32") for file in sorted(Path(folder).glob("*.wav")))
    return [to_pcm(soxr.resample(audio, rate, RATE)) for audio, rate in files]


def _silence(seconds):
    return np.zeros(round(seconds * RATE), np.int16)


class Faulty(talkover.Agent):
    """Replies to each turn, and stops when spoken over. The fault strikes at reply `turn`, or at all."""

    sample_driven = True

    def __init__(
        self,
        does: str = "plain",
        size: float = 0.0,
        turn: int = 3,
        sentences: str = "",
        streams: bool = False,
        wait_s: float = 0.6,
        jitter_s: float = 0.0,
        error: str = "",
        guards_echo: bool = False,
        seed: int = 0,
    ):
        assert does in FAULTS or does in HABITS
        self.does, self.size, self.turn, self.streams, self.error = does, size, turn, streams, error
        self.wait_s, self.jitter_s, self.random = wait_s, jitter_s, random.Random(seed)
        self.guards_echo = guards_echo
        self.sentences = cycle(_sentences(sentences)[: 1 if does == "one_answer" else None])
        self.short = recorded_speech(RATE)[1][:2]  # the second is "Let me look into that for you."
        self.now = self.playing_until = 0.0
        self.turns, self.sound_s, self.quiet_s, self.in_turn = 0, 0.0, 0.0, False
        self.queue, self.due, self.cut_off = _silence(0), [], None

    async def connect(self):
        self.say(recorded_speech(RATE)[0])

    async def hear(self, frame, played_s):
        self.now += FRAME / RATE
        guards = self.guards_echo and self.now < self.playing_until + 0.3
        threshold = 1400 if guards else 100
        if np.sqrt(np.mean(frame.astype(float) ** 2)) > threshold:
            self.sound_s, self.quiet_s, self.in_turn = self.sound_s + FRAME / RATE, 0.0, True
            stop_s = self.size if self.does == "self_interruption" else 0.3
            gives_up = self.due and self.does != "repeated_reply"  # what it was about to say
            if self.sound_s >= stop_s and (self.now < self.playing_until or gives_up):
                self.stop()
        else:
            self.quiet_s += FRAME / RATE
            self.sound_s *= self.quiet_s < 0.25
        if self.in_turn and self.quiet_s >= self.wait_s:
            self.in_turn = False
            if self.now >= self.playing_until:
                self.turns += 1
                self.later(self.delay_s(), self.reply)
        while self.due and self.due[0][0] <= self.now:
            self.due.pop(0)[1]()
        if self.streams and len(self.queue):
            self.emit(talkover.Audio(self.queue[:FRAME], RATE))
            self.queue = self.queue[FRAME:]

    def later(self, seconds, act):
        self.due = sorted([*self.due, (self.now + seconds, act)], key=lambda item: item[0])

    def after_speaking(self, seconds, act):
        self.later(self.playing_until - self.now + seconds, act)

    def note(self, fault):
        self.emit(talkover.Note(fault))

    def stop(self):
        if self.now < self.playing_until:
            if self.does == "self_interruption":
                self.note(self.does)
            if not self.streams:
                self.emit(talkover.Clear())
            self.cut_off = self.last
        self.queue, self.due, self.playing_until = _silence(0), [], self.now

    def say(self, audio):
        self.last, self.playing_until = audio, max(self.now, self.playing_until) + len(audio) / RATE
        if self.does == "no_speech":
            audio = _ENCODINGS[int(self.size)](audio)
            self.note(self.does)
        if self.streams:
            self.queue = np.concatenate([self.queue, audio])
        else:
            self.emit(talkover.Audio(audio, RATE))

    def delay_s(self):
        if self.does == "dead_air" and self.turns == self.turn:
            return self.size - self.wait_s
        return self.random.uniform(0, self.jitter_s) + self.size * self.turns * (self.does == "slowing")

    def answer(self):
        if self.does == "starts_again" and self.cut_off is not None:
            audio, self.cut_off = self.cut_off, None
            return audio
        count = 4 if self.briefing.answers == "long" else 2 if self.does == "long_breaths" else 1
        breath = _silence(0.7 if self.does == "long_breaths" else 0.1)
        return np.concatenate([part for _ in range(count) for part in (breath, next(self.sentences))][1:])

    def reply(self):
        does, audio, strikes = self.does, self.answer(), self.turns == self.turn
        strikes = strikes or (does == "went_silent" and self.turns > self.turn)
        if does in FAULTS and (does in ("choppy", "slowing") or strikes):
            if does not in ("no_speech", "self_interruption", "repeated_reply"):
                self.note(does)
            if self.error:
                self.note(self.error)
        if strikes and does in ("went_silent", "unanswered"):
            return
        if strikes and does == "early_hang_up":
            self.emit(talkover.HangUp())
            return
        if does == "choppy":
            cuts = np.cumsum([round(self.random.uniform(0.4, 0.9) * RATE) for _ in range(60)])
            pieces = np.split(audio, cuts[cuts < len(audio)])
            audio = np.concatenate([part for piece in pieces for part in (_silence(self.size), piece)][1:])
        if does == "holding_line" and self.turns % 2:
            self.say(self.short[1])
            self.after_speaking(self.random.uniform(2, 4), lambda: self.say(audio))
            return
        self.say(audio)
        if does == "repeated_reply" and strikes:
            self.after_speaking(self.size, lambda: self.say(audio))
            self.after_speaking(self.size + 0.25, lambda: self.note(does))  # if so much of it is heard
        if does == "idle_prompt":
            self.after_speaking(5, lambda: self.say(self.short[0]))
        if strikes and does == "cut_goodbye":
            self.later(1.0 * self.streams, lambda: self.emit(talkover.HangUp()))
        if strikes and does == "goodbye":
            self.after_speaking(self.random.uniform(0, 1.5), lambda: self.emit(talkover.HangUp()))
