"""An agent on the virtual clock whose sound is damaged from its third reply on."""

import numpy as np
import soxr
from damage import Damage, Speaker
from rooms import sentences
from workflow_agent import RATE, Workflow

from talkover.audio.pcm import to_pcm


class Damaged(Workflow):
    def __init__(self, kind=None, speed=1.0, rings=None, answers_sounds=False, **options):
        """It `rings` for so long first. With `answers_sounds`, it replies to what it talked through."""
        super().__init__(order=",".join(["answer"] * 40), **options)
        random = np.random.default_rng(self.seed)
        self.speaker, self.other = (Speaker(sentences(voice), random) for voice in ("f-gb", "m-us"))
        self.speaker.gap_s = 0.15
        self.damage = Damage(kind, self.speaker, random) if kind else None
        self.kind, self.speed, self.rings, self.answers_sounds = kind, speed, rings, answers_sounds
        self.replies, self.heard_a_sound = -1, False

    def note(self, event, line=None):
        """Its log would be given in place of a likely cause."""

    def greet(self):
        if self.rings:
            t = np.arange(round(self.rings * RATE)) / RATE
            ringing = 0.1 * (np.sin(2 * np.pi * 400 * t) + np.sin(2 * np.pi * 450 * t))
            yield from self.say("greeting", to_pcm(ringing * ((t % 3 < 1) & (t % 3 % 0.6 < 0.4))))
        yield from super().greet()

    def voiced(self, line):
        self.replies += 1
        is_spoiled = self.damage and self.replies >= 2
        reply = (self.other if is_spoiled and self.kind == "voice_changed" else self.speaker).reply(5)
        reply = self.damage.spoil(reply)[0] if is_spoiled else reply
        return to_pcm(soxr.resample(reply, RATE * self.speed, RATE))

    def listen(self, loud):
        self.heard_a_sound = not self.in_turn and (self.heard_a_sound or bool(loud and self.line))
        super().listen(loud)

    def wait_for_caller(self):
        if self.answers_sounds and self.heard_a_sound:
            self.heard_a_sound = False
            yield from self.wait(0.5)
            yield from self.say("answer")
        yield from super().wait_for_caller()
