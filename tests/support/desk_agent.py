"""An agent on the virtual clock that says a list of lines in turn, and sends each one's exact words."""

import itertools
import re
from pathlib import Path

import numpy as np
from material import sentence

import talkover

RATE = 16_000
BOOK = Path(__file__).with_name("book.yaml").read_text()  # its clips ship
_LETTERS_A_S = 12


def needing(script, ids):
    """The script, with every answer optional but these."""
    return re.sub(
        r"\{id: (\w+),", lambda m: m[0] if m[1] in ids.split(",") else f"{m[0]} optional: true,", script
    )


def desk(*calls, **habits):
    """A maker of agents. Each of `calls` is one call's lines, and the calls take them in turn."""
    lines = itertools.cycle(calls)

    class Made(Desk):
        def __init__(self):
            super().__init__(**habits)

        async def connect(self):
            self.lines = list(next(lines))
            self.say_next()

    return Made


class Desk(talkover.Agent):
    """It talks through every sound, unless it `stops`. Then it says its line again, but for the last."""

    sample_driven = True

    def __init__(
        self, wait_s=1.8, stops=False, takes_any_sound=False, hangs_up=False, hides_last_words=False
    ):
        self.wait_s, self.stops, self.takes_any_sound = wait_s, stops, takes_any_sound
        self.hangs_up, self.hides_last_words = hangs_up, hides_last_words
        self.now = self.speaking_until = 0.0
        self.answer_due_s, self.said, self.lines = None, [], []

    def send_words(self, text):
        self.emit(talkover.Transcript(text))

    def say_next(self):
        text = self.lines.pop(0)
        seconds = round(max(2.0, sum(map(str.isalnum, text)) / _LETTERS_A_S), 1)
        if self.lines or not self.hides_last_words:
            self.send_words(text)
        self.emit(talkover.Audio(sentence(seconds, skip=len(self.said) % 5), RATE))
        self.said.append(text)
        self.speaking_until = self.now + seconds

    async def hear(self, frame, played_s):
        self.now += len(frame) / RATE
        is_speaking = self.now < self.speaking_until
        if np.sqrt(np.mean(frame.astype(float) ** 2)) > 100:
            if is_speaking and self.stops:
                self.emit(talkover.Clear())
                self.speaking_until, is_speaking = self.now, False
                self.lines[:0] = self.said[-1:] if self.lines else []
            if not is_speaking:
                self.answer_due_s = self.now + self.wait_s
            elif self.takes_any_sound:
                self.answer_due_s = self.speaking_until + 0.3
        if self.answer_due_s and self.now >= self.answer_due_s and self.lines:
            self.answer_due_s = None
            self.say_next()
        if self.hangs_up and not self.lines and self.now >= self.speaking_until + 3:
            self.emit(talkover.HangUp())
