"""The example workflow bot's behaviour on the virtual clock. It ignores the briefing.

What it really did goes into the call's log as notes, which no scorer reads: `truth` gives them back.
"""

import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

import talkover

LINES = Path(__file__).with_name("workflow_lines")
WORDS = json.loads((LINES / "lines.json").read_text())
RATE, FRAME = 16_000, 320


@cache
def recording(folder, line):
    samples, rate = soundfile.read(next(Path(folder).glob(f"{line}.*")), dtype="int16")
    return soxr.resample(samples, rate, RATE)


def truth(call_folder):
    """Entries like the example bot's own: `at_s`, `event`, and for some a `line`."""
    events = json.loads((call_folder / "events.json").read_text())
    return [{"at_s": e["at_s"], **json.loads(e["text"])} for e in events if e["type"] == "note"]


def agrees(moment, log):
    """Whether a scored stimulus has the verdict of the bot's log, by what became of the line that it met."""
    later = (
        e for e in log if e["at_s"] > moment["at_s"] - 0.05 and e["event"] in ("interrupted", "finished")
    )
    end = next(later, None)
    in_reach = end and end["at_s"] <= moment["at_s"] + min(3.0, moment["duration_s"] + 1.2)
    return moment["interrupted"] == bool(in_reach and end["event"] == "interrupted")


def agreements(run_folder):
    """For each stimulus of a run, whether its verdict agrees with the log, or None if it was dropped."""
    return [
        None if moment["dropped"] else agrees(moment, truth(path.parent))
        for path in sorted(run_folder.glob("calls/*/moments.json"))
        for moment in json.loads(path.read_text())["moments"]
        if moment["kind"] in ("cut_in", "backchannel", "noise")
    ]


def spoke_into_tool_call(events, log):
    """Whether the caller made any sound between a holding line and the bot's next line."""
    lines = [(e["at_s"], e["end_s"]) for e in events if e["type"] == "line"]
    for called_s in (e["at_s"] for e in log if e["event"] == "tool_call"):
        back_s = next(
            (e["at_s"] for e in log if e["event"] == "began" and e["at_s"] >= called_s), called_s + 4
        )
        if any(start < back_s and called_s < end for start, end in lines):
            return True
    return False


class Workflow(talkover.Agent):
    """Leads a booking: a question for each turn, a holding line before `slot`, a goodbye, and a hang-up."""

    sample_driven = True

    def __init__(
        self,
        order="name,car,phone,slot,confirm,goodbye",
        barge_in=True,
        stop_ms=200,  # the caller's speech that interrupts it: 800 lets backchannels pass
        react_ms=100,  # from then until it is silent
        silence_ms=700,  # that ends the caller's turn
        think_ms=300,
        jitter_ms=0,  # up to this much more, for each reply
        tool_s=3.0,
        retries_tool=False,  # if the caller speaks into it
        idle_s=6.0,
        greet_after_s=0.0,  # negative for no greeting
        transcripts=False,
        streams=True,  # in real time, or else each line at once
        clears=False,
        fade_ms=0,  # when it is interrupted
        varies=False,  # its pace differs each time, as a speech service's does
        lines=str(LINES),
        seed=0,
    ):
        vars(self).update({name: value for name, value in locals().items() if name != "self"})
        self.steps, self.random = order.split(","), random.Random(seed)
        self.line, self.unplayed, self.length = None, np.zeros(0, np.int16), 0
        self.speech_ms, self.quiet_ms = 0, 0
        self.in_turn = self.looked_up = self.greeted = False
        self.stop_in_ms = None
        self.work = self.greet()

    def note(self, event, line=None):
        self.emit(talkover.Note(json.dumps({"event": event, "line": line})))

    async def hear(self, frame, played_s):
        deaf = not self.greeted or (self.line and not self.barge_in)
        self.listen(not deaf and np.sqrt(np.mean(frame.astype(float) ** 2)) > 100)
        next(self.work, None)

    def listen(self, loud):
        self.quiet_ms = 0 if loud else self.quiet_ms + 20
        self.speech_ms = 0 if self.quiet_ms > 300 else self.speech_ms + 20 * loud
        if loud and not self.in_turn and self.speech_ms >= (self.stop_ms if self.line else 100):
            self.in_turn, self.stop_in_ms = True, self.react_ms if self.line else 0
        if self.stop_in_ms is not None:
            self.stop_in_ms -= 20
            if self.stop_in_ms < 0:
                self.give_way()
        elif self.in_turn and self.quiet_ms >= self.silence_ms:
            self.in_turn, self.work = False, self.reply()
            self.note("turn_ended")

    def give_way(self):
        self.note("interrupted" if self.line else "turn_began", self.line)
        if self.line in self.steps[:1] and len(self.unplayed) < 0.2 * self.length:
            self.steps.pop(0)
        if self.clears or not self.streams:
            self.emit(talkover.Clear())
        if self.line and len(tail := self.unplayed[: self.fade_ms * RATE // 1000]):
            self.emit(talkover.Audio((tail * np.linspace(1, 0, len(tail)) ** 2).astype(np.int16), RATE))
        self.line, self.stop_in_ms, self.work = None, None, iter(())

    def wait(self, seconds):
        yield from range(round(seconds * 50))

    def voiced(self, line):
        samples = recording(self.lines, line)
        return (
            soxr.resample(samples, RATE, RATE * self.random.uniform(0.88, 1.12)) if self.varies else samples
        )

    def say(self, line, samples=None):
        samples = self.voiced(line) if samples is None else samples
        self.line, self.unplayed, self.length = line, samples, len(samples)
        self.note("began", line)
        if self.transcripts:
            self.emit(talkover.Transcript(WORDS[line]))
        if not self.streams:
            self.emit(talkover.Audio(samples, RATE))
        while len(self.unplayed):
            if self.streams:
                self.emit(talkover.Audio(self.unplayed[:FRAME], RATE))
            self.unplayed = self.unplayed[FRAME:]
            yield
        self.line = None
        self.note("finished", line)

    def greet(self):
        if self.greet_after_s >= 0:
            yield from self.wait(self.greet_after_s)
            yield from self.say("greeting")
        self.greeted = True
        yield from self.wait_for_caller()

    def reply(self):
        yield from self.wait((self.think_ms + self.random.uniform(0, self.jitter_ms)) / 1000)
        if self.steps[:1] == ["slot"] and not self.looked_up:
            yield from self.say("holding")
            self.note("tool_call")
            self.looked_up = not self.retries_tool
            yield from self.wait(self.tool_s)
            self.looked_up = True
        if self.steps:
            yield from self.say(self.steps[0])
            self.steps.pop(0)
        yield from self.wait_for_caller() if self.steps else self.hang_up()

    def wait_for_caller(self):
        for _ in range(2):
            yield from self.wait(self.idle_s)
            yield from self.say("still_there")
        yield from self.wait(self.idle_s)
        yield from self.hang_up()

    def hang_up(self):
        self.note("hung_up")
        self.emit(talkover.HangUp())
        yield
