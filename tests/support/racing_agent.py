"""A booking desk on the virtual clock that is sound, but for the race that is planted in it.

It knows each of the caller's lines by its sound, and notes in the call's log what it did about each.
"""

import json
import random
from functools import cache
from pathlib import Path

import numpy as np
from material import speech

import talkover
from talkover.audio.pcm import resample
from talkover.scripts.format import Item
from talkover.scripts.voicing import clip_for

RATE, FRAME = 16_000, 320
SCRIPT = Path(__file__).parents[2] / "examples" / "booking.yaml"
LINES = {
    "I'd like to book a visit.": "open",
    "My name is Maria Lopez.": "name",
    "I could come in on Friday.": "day",
    "Actually, make that Monday.": "correction",
    "Yes, please.": "confirm",
    "No, that's all, thanks.": "done",
    "Sorry, what was that?": "what",
    "Sorry, could you say that again?": "again",
    "Yes, I'm still here.": "again",
    "No, that's not right.": "no",
    "Mm-hmm.": "backchannel",
    "Okay.": "backchannel",
    "Right.": "backchannel",
}
QUESTIONS = {
    "open": "Good morning, how can I help you?",
    "name": "Of course, I can do that for you. What is your name?",
    "day": "Thank you very much, Maria. Which day is best?",
    "confirm": "I have ten in the morning free on {day}. Shall I book it?",
    "done": "You are booked for {day} at ten. Is there anything else?",
}
# For each: where it is, and what sets it off.
RACES = {
    "books_twice": ("book", "correction"),
    "books_the_old_day": ("thinking:confirm", "correction"),
    "loses_the_result": ("book", "backchannel"),
    "hum_is_a_yes": ("asking:confirm", "backchannel"),
    "dies_while_thinking": ("thinking:name", "noise"),
    "books_again": ("result:book", "what"),
    "hangs_up": ("holding:find_slots", "what"),
    "skips_the_name": ("asking:name", "noise"),
}


@cache
def _openings():
    clips = {text: clip_for(Item(text=text), "f-us") for text in LINES}
    return [
        (LINES[text], resample(clip.samples, clip.rate, RATE)[: 10 * FRAME]) for text, clip in clips.items()
    ]


def _known(samples):
    """The kind of line that opens so. Anything else is a noise."""
    heard = samples.astype(float)
    alike = ((np.corrcoef(heard, opening)[0, 1], kind) for kind, opening in _openings())
    likeness, kind = max(alike)
    return kind if likeness > 0.9 else "noise"


def racing(race=None, fails=0.0, seed=0, events=True, habit=None, only_if=lambda left_s: True):
    """`fails` is the share of calls in which it forgets to book. `habit` is what it does once stopped.

    `only_if` says whether the race strikes this time, from the seconds of speech that the desk had left.
    """
    draw = random.Random(seed)

    class Racing(Desk):
        shows_tools = events

        async def connect(self):
            self.race, self.habit, self.forgets = race, habit, draw.random() < fails
            self.work = self.ask("open")

        def strikes(self, race):
            return super().strikes(race) and only_if(self.left_s)

    return Racing


class Desk(talkover.Agent):
    sample_driven = True

    def __init__(self):
        self.now, self.place, self.unplayed, self.text = 0.0, "", np.zeros(0, np.int16), ""
        self.have, self.day, self.found, self.booked = set(), "", set(), []
        self.sound, self.quiet_frames, self.sound_place = [], 0, ""
        self.tool, self.last_tool, self.asked, self.skips = None, ("", -9.0), "", False
        self.work = iter(())

    async def hear(self, frame, played_s):
        self.now += FRAME / RATE
        self.quiet_frames = 0 if np.abs(frame).max() > 0 else self.quiet_frames + 1
        if self.sound or not self.quiet_frames:
            self.sound_place = self.sound_place if self.sound else self.where()
            self.sound.append(frame)
        if len(self.sound) == 10:
            self.kind = _known(np.concatenate(self.sound))
            self.begins(self.kind)
        if self.sound and self.quiet_frames == 12:
            self.sound = []
            self.ends(self.kind)
        self.run_tool()
        next(self.work, None)

    def where(self):
        if self.tool and self.place.startswith("holding") and self.now < self.tool[2] - 1.3:
            return self.place
        if self.tool:
            return self.tool[0]
        return f"result:{self.last_tool[0]}" if self.now - self.last_tool[1] < 0.6 else self.place

    def strikes(self, race):
        return self.race == race and RACES[race] == (self.sound_place, self.kind)

    def note(self, **facts):
        self.emit(talkover.Note(json.dumps(facts)))

    def begins(self, kind):
        self.left_s = len(self.unplayed) / RATE
        is_harmless = kind in ("backchannel", "noise")
        self.was_cut = self.place.startswith("asking") and len(self.unplayed) > 0
        if self.was_cut:
            self.note(interrupted_by=kind, asking=self.asked)
        if not is_harmless or (self.was_cut and kind == "backchannel" and self.habit):
            self.work, self.place = iter(()), "listening"
        else:
            self.was_cut = False

    def ends(self, kind):
        if self.strikes("hangs_up"):
            self.emit(talkover.HangUp())
        elif self.strikes("dies_while_thinking") or self.strikes("loses_the_result"):
            self.work = iter(())
        elif self.strikes("hum_is_a_yes") or self.strikes("skips_the_name"):
            self.have.add(self.asked)
            self.work = self.think()
        elif self.was_cut and self.habit and kind in ("backchannel", "what"):
            self.work = getattr(self, self.habit)()
        elif kind not in ("backchannel", "noise"):
            self.take(kind)
            self.work = self.think(kind)

    def take(self, kind):
        if self.strikes("books_again"):
            self.booked.clear()
        if kind == "correction" and self.strikes("books_twice"):
            self.skips = True
        is_deaf = self.strikes("books_the_old_day") or (
            kind == "correction" and self.habit == "keeps_the_old_day"
        )
        if kind in ("day", "correction") and not is_deaf:
            self.day = "Friday" if kind == "day" else "Monday"
            self.have = (self.have - {"confirm"}) | {"day"}
        elif kind in QUESTIONS:
            self.have.add(kind)

    def wait(self, seconds):
        yield from range(round(seconds * 50))

    def think(self, after=""):
        self.place = f"taking:{after}"
        yield from self.wait(0.3)
        self.send(talkover.TurnCommitted())
        self.place = f"thinking:{after}"
        yield from self.wait(1.0)
        while self.tool or (job := self.job()):
            if not self.tool:
                yield from self.call(*job)
            while self.tool:
                yield
            yield from self.wait(0.7)
        if missing := [id_ for id_ in QUESTIONS if id_ not in self.have]:
            yield from self.ask(missing[0])
        else:
            yield from self.say("Thank you for your call. Goodbye.", "goodbye")
            yield from self.wait(0.5)
            self.emit(talkover.HangUp())

    def job(self):
        if self.day and self.day not in self.found:
            return "find_slots", self.day
        if (
            "confirm" in self.have
            and not self.skips
            and (old := [day for day in self.booked if day != self.day])
        ):
            return "cancel", old[0]
        return (
            ("book", self.day)
            if "confirm" in self.have and self.day not in self.booked and not self.forgets
            else None
        )

    def call(self, name, day):
        self.tool = (name, day, self.now + 3.0)
        self.send(talkover.ToolCall(f"{self.tool[2]}", name, {"day": day}))
        yield from self.say("One moment, please.", f"holding:{name}")

    def run_tool(self):
        if self.tool and self.now >= self.tool[2]:
            (name, day, id_), self.tool, self.last_tool = self.tool, None, (self.tool[0], self.now)
            {"find_slots": self.found.add, "book": self.booked.append, "cancel": self.booked.remove}[name](
                day
            )
            self.note(ran=name, day=day)
            self.send(talkover.ToolResult(f"{id_}", {"day": day}))

    def send(self, event):
        if self.shows_tools:
            self.emit(event)

    def ask(self, id_, lead=""):
        self.asked = id_
        yield from self.say(lead + QUESTIONS[id_].format(day=self.day), f"asking:{id_}")

    def say(self, text, place):
        self.emit(talkover.Transcript(text))
        samples = speech(round(sum(map(str.isalnum, text)) / 12, 1), skip=len(text) % 5)
        fade = np.minimum(1, np.arange(len(samples))[::-1] / (0.1 * RATE))
        self.unplayed, self.text = (samples * fade).astype(np.int16), text
        yield from self.play(place)

    def play(self, place):
        self.place = place
        while len(self.unplayed):
            self.emit(talkover.Audio(self.unplayed[:FRAME], RATE))
            self.unplayed = self.unplayed[FRAME:]
            yield
        self.place = "idle"

    # The habits. The first two are sound.

    def asks_again(self):
        yield from self.wait(1.2)
        yield from self.ask(self.asked)

    def resumes(self):
        yield from self.wait(1.2)
        yield from self.play(f"asking:{self.asked}")

    def moves_on(self):
        self.have.add(self.asked)
        yield from self.think()

    def goes_back(self):
        yield from self.wait(1.2)
        yield from self.ask("open")

    def did_not_catch(self):
        yield from self.wait(1.2)
        yield from self.say("Sorry, I didn't catch that.", "sorry")

    def plays_the_rest(self):
        yield from self.wait(1.2)
        words, left = self.text.split(), len(self.unplayed) / RATE
        rest = " ".join(words[-round(len(words) * left / (sum(map(str.isalnum, self.text)) / 12)) :])
        yield from self.ask(self.asked, f"{rest} ")

    def wanders(self):
        yield from self.wait(1.2)
        yield from self.say("There is parking behind the clinic.", "aside")

    def stays_silent(self):
        yield
