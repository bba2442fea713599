"""A clinic's booking desk, which booking_livekit.py and booking_pipecat.py both put on the telephone.

Whisper recognises the caller, and the tools write real bookings to a folder. So that it needs no key, rules
stand in for a language model and recordings for a voice. Like a model, it words each question anew.
booking_prompt.txt is the prompt that such a model would have.
"""

import asyncio
import json
import os
import random
import re
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import soundfile
import soxr
from pydantic import BaseModel, Field

from talkover.audio.transcribe import quick_text

LINES = Path(__file__).parent / "booking_lines"
RECORDS = Path(os.getenv("BOOKING_RECORDS") or Path(tempfile.gettempdir(), "booking-records"))
RATE = 16_000
STT_MODEL = "openai/whisper-tiny"
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
WORDINGS = {
    "greet": ("Lakeside Clinic, good morning.", "Thanks for calling Lakeside Clinic."),
    "help": ("How can I help you today?", "What can I do for you?"),
    "name": ("May I have your full name?", "And what is your name, please?", "Who is the visit for?"),
    "day": (
        "Which day would suit you?",
        "What day would you like to come in?",
        "When would you like to come?",
    ),
    "check": ("Let me check that for you.", "One moment, please."),
    "offer": ("I have ten in the morning free on {day}.",),
    "confirm": ("Shall I book it for you?", "Would you like me to book that?", "Do you want that time?"),
    "booked": ("You are booked for {day} at ten.",),
    "else": ("Is there anything else?", "Can I help with anything else?"),
    "bye": ("Thanks for calling, goodbye.",),
}


class Settings(BaseModel, allow_inf_nan=False):
    """The times are the least that each step takes."""

    stt_secs: float = Field(0.4, ge=0, le=60)
    llm_secs: float = Field(0.3, ge=0, le=60)
    tts_secs: float = Field(0.15, ge=0, le=60)
    tool_secs: float = Field(2.5, ge=0, le=60)
    barge_in: bool = True
    bug: Literal["none", "no_book", "twice", "wrong_day", "no_cancel", "any"] = "none"  # "any" draws


class Thought(NamedTuple):
    words: str
    tool: tuple[str, dict[str, str]] | None = None
    hangs_up: bool = False


class Desk:
    """One call's. It notes what really happens in the call's record."""

    def __init__(self, call_id: str, settings: Settings) -> None:
        self.settings, self._call_id = settings, call_id
        bugs = ("none", "none", "none", "no_book", "twice", "wrong_day")
        self._bug = random.choice(bugs) if settings.bug == "any" else settings.bug
        self._checked: set[str] = set()  # days
        self._booked: list[str] = []  # the days that the caller asked for
        self._offered_at: dict[str, int] = {}  # after how many of the caller's turns
        self._told_at: int | None = None  # likewise, that it is booked
        self._working = asyncio.Lock()
        self.note("bug", bug=self._bug)

    def note(self, event: str, **facts: object) -> None:
        RECORDS.mkdir(exist_ok=True)
        with record_of(self._call_id).open("a") as file:
            print(json.dumps({"event": event, "time": time.time(), **facts}), file=file)

    def greeting(self) -> str:
        return say("greet", "help")

    async def hear(self, samples: np.ndarray) -> str:
        recognising = asyncio.to_thread(quick_text, samples, STT_MODEL, "en", 2)
        return (await asyncio.gather(recognising, asyncio.sleep(self.settings.stt_secs)))[0]

    async def speak(self, text: str) -> bytes:
        await asyncio.sleep(self.settings.tts_secs)
        return b"".join(map(recording, re.split(r"(?<=[.?]) ", text.strip())))

    async def think(self, turns: Sequence[str]) -> Thought:
        """`turns` are the caller's so far."""
        await asyncio.sleep(self.settings.llm_secs)
        async with self._working:
            said = " ".join(turns)
        if not re.search("book|visit|appointment", said, re.I):
            return Thought(say("help"))
        if not re.search(r"(?i:name('s|\W+is))\W+\w|(?i:it's|this is|I'm|for) (?!\w+day)[A-Z][a-z]", said):
            return Thought(say("name"))
        if not (days := re.findall("|".join(DAYS), said.title())):
            return Thought(say("day"))
        return self._about(days[-1], turns)

    def _about(self, day: str, turns: Sequence[str]) -> Thought:
        if day not in self._checked:
            return Thought(say("check"), ("find_slots", {"day": day}))
        if day not in self._booked:
            since = " ".join(turns[self._offered_at.setdefault(day, len(turns)) :])
            if not re.search(r"\b(yes|yeah|sure|go ahead|that works|sounds good)\b", since, re.I):
                return Thought(say("offer", "confirm", day=day))
        if self._booked and self._booked[0] != day and self._bug == "no_cancel":
            self._booked.clear()
        if self._booked and self._booked[0] != day:
            return Thought(say("check"), ("cancel", {"day": self._booked[0]}))
        if len(self._booked) < {"no_book": 0, "twice": 2}.get(self._bug, 1):
            booked = DAYS[DAYS.index(day) - 1] if self._bug == "wrong_day" else day
            return Thought(say("check"), ("book", {"day": booked}))
        self._told_at = len(turns) if self._told_at is None else self._told_at
        if re.search(r"\b(no|all|everything)\b", " ".join(turns[self._told_at :]), re.I):
            return Thought(say("bye"), hangs_up=True)
        return Thought(say("booked", "else", day=day))

    async def run(self, tool: str, day: str) -> dict[str, str]:
        async with self._working:
            await asyncio.sleep(self.settings.tool_secs)
        self.note(tool, day=day)
        if tool == "find_slots":
            self._checked.add(day)
        elif tool == "book":
            self._booked.append(DAYS[(DAYS.index(day) + 1) % len(DAYS)] if self._bug == "wrong_day" else day)
        else:
            self._booked.pop(0)
        return {"day": day, "time": "10:00"}


def say(*steps: str, day: str = "") -> str:
    return " ".join(random.choice(WORDINGS[step]).format(day=day) for step in steps)


def line_file(sentence: str) -> Path:
    return LINES / f"{'-'.join(re.findall('[a-z]+', sentence.lower()))}.ogg"


@cache
def recording(sentence: str) -> bytes:
    """With a breath after it."""
    samples, rate = soundfile.read(line_file(sentence), dtype="int16")
    return np.pad(soxr.resample(samples, rate, RATE), (0, RATE // 5)).tobytes()


def warm_up() -> None:
    quick_text(np.zeros(RATE, np.int16), STT_MODEL, "en", 2)


def record_of(call_id: str) -> Path:
    return RECORDS / f"{re.sub(r'[^0-9a-z]', '', call_id)}.jsonl"


def state(call_id: str) -> dict[str, object]:
    """For `--state python:examples/booking_desk.py:state`."""
    days: list[str] = []
    for event in map(json.loads, record_of(call_id).read_text().splitlines()):
        if event["event"] == "book":
            days.append(event["day"])
        elif event["event"] == "cancel" and event["day"] in days:
            days.remove(event["day"])
    return {"bookings": days}
