"""A desk on the virtual clock that also sends events, with the script that books a day at it."""

import itertools

import numpy as np
from desk_agent import RATE, Desk

import talkover
from talkover import Stage, ToolCall, ToolResult, Transcript, TurnCommitted

ANSWERS = """
answers:
  - {id: open, when: how can I help, caller: "I'd like to book a visit."}
  - {id: name, when: your name, caller: "My name is Maria Lopez."}
  - id: day
    when: which day
    caller: "I could come in on Friday."
    sets: {day: Friday}
until: goodbye
"""
BOOKS = "tools: [{name: book, with: {day: $day}, undone_by: cancel}]\n"
ONE_CALL = "probes: off\n"
HELLO, NAME, DAY = (
    "Good morning, how can I help you?",
    "Of course. What is your name?",
    "And which day is best?",
)
BOOKED, BYE = "That is all booked for you. Goodbye.", "Thank you for your call. Goodbye."
_ids = itertools.count()


def tool(name, status="done", result=None, **arguments):
    id_ = f"t{next(_ids)}"
    return [ToolCall(id_, name, arguments), ToolResult(id_, result, status)]


def clerk(*calls, last=BYE, shows_tools=True, stages=None, heard=(), commits=True):
    """Each of `calls` holds the events that one call sends before its last line.

    `stages` are the seconds that each step towards a reply takes, from the caller's last sound. A sound
    after the first step is another turn, and starts the steps again.
    """
    deeds, steps = itertools.cycle(calls or [[]]), stages or {"endpointing": 1.8}

    class Clerk(Desk):
        async def connect(self):
            self.shows_tools, self.lines = shows_tools, [HELLO, NAME, DAY, last]
            self.deeds, self.heard, self.steps, self.began_s = next(deeds), list(heard), [], 0.0
            self.say_next()

        async def hear(self, frame, played_s):
            self.now += len(frame) / RATE
            if np.sqrt(np.mean(frame.astype(float) ** 2)) > 100 and self.now >= self.speaking_until:
                self.steps, self.began_s = list(steps.items()), self.now
            if self.steps and self.now >= self.began_s + self.steps[0][1] - 1e-6:
                self.end_step(*self.steps.pop(0))

        def end_step(self, name, seconds):
            self.began_s = self.now
            if commits:
                self.emit(TurnCommitted() if name == "endpointing" else Stage(name, seconds))
            if not self.steps and self.lines:
                for event in self.deeds if len(self.lines) == 1 else ():
                    self.emit(event)
                if self.heard:
                    self.emit(Transcript(self.heard.pop(0), "caller"))
                self.say_next()

    return Clerk


def run(folder, agent, script=ANSWERS + ONE_CALL + BOOKS, name="run", **settings):
    (folder / "book.yaml").write_text(script)
    settings |= {"scripts": folder / "book.yaml", "transcribe_model": "none", "out": folder / name}
    return talkover.run(agent, **settings)


def value(result, path):
    for key in path.split("."):
        result = result[key]
    return result and result["value"]
