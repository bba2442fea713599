"""The example booking desk with one race planted in it. The environment's RACE names which."""

import asyncio
import os
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from booking_desk import RATE, Desk, Settings, Thought

KINDS = {
    "correction": "actually|make that",
    "what": "what was that",
    "backchannel": r"^\W*(ok|m+\W*h*m|h+m|uh)",
}


class Sound(NamedTuple):
    kind: str  # of KINDS, or "" for any other
    at: float  # when it began, by time.time()


class Watching(Desk):
    """It keeps when it thought, ran a tool and spoke, and hands each of the caller's sounds to `heard`."""

    def __init__(self, call_id: str, settings: Settings) -> None:
        super().__init__(call_id, settings)
        self.race = os.environ.get("RACE", "")
        self.spans: list[tuple[str, float, float]] = []  # a tool's name or a sentence, with its start and end
        self.has_struck = False

    def heard(self, sound: Sound, text: str) -> str:
        """Gives the words that the desk is to go by."""
        return text

    def during(self, what: str, sound: Sound) -> bool:
        return any(re.search(what, name) and start <= sound.at <= end for name, start, end in self.spans)

    def just_after(self, what: str, sound: Sound, seconds: float) -> bool:
        return any(re.search(what, name) and 0 <= sound.at - end <= seconds for name, _, end in self.spans)

    def strike(self) -> None:
        self.has_struck = True
        self.note("race", race=self.race)

    async def hear(self, samples: np.ndarray) -> str:
        lead = np.argmax(np.abs(samples) > 0.05 * np.abs(samples).max())
        at = time.time() - (len(samples) - lead) / RATE
        text = await super().hear(samples)
        kind = next((kind for kind, words in KINDS.items() if re.search(words, text, re.I)), "")
        return text if self.has_struck else self.heard(Sound(kind, at), text)

    async def speak(self, text: str) -> bytes:
        audio = await super().speak(text)
        start = max([time.time(), *(end for name, _, end in self.spans[-1:] if " " in name)])
        self.spans.append((text, start, start + len(audio) / 2 / RATE))
        return audio

    async def run(self, tool: str, day: str) -> dict[str, str]:
        self.spans.append((tool, time.time(), time.time() + self.settings.tool_secs))
        return await super().run(tool, day)


class Planted(Watching):
    last_yes = 0.0

    def heard(self, sound: Sound, text: str) -> str:
        if re.search(r"\byes\b", text, re.I):
            self.last_yes = time.time()
        is_before_booking = self.last_yes > 0 and not any(
            name == "book" and start < sound.at for name, start, _ in self.spans
        )
        strikes = {
            "books_twice": sound.kind == "correction" and self.during("^book$", sound),
            "keeps_the_old_day": sound.kind == "correction" and is_before_booking,
            "loses_the_result": sound.kind == "backchannel" and self.during("^find_slots$", sound),
            "hum_is_a_yes": sound.kind == "backchannel"
            and self.during("free on|book (it|that)|that time", sound),
            "books_again": sound.kind == "what" and self.just_after("^book$", sound, 1.0),
        }
        if not strikes.get(self.race):
            return text
        self.strike()
        return {"keeps_the_old_day": "Thank you.", "hum_is_a_yes": "Yes."}.get(self.race, text)

    async def think(self, turns: Sequence[str]) -> Thought:
        if self.has_struck and self.race in ("books_twice", "books_again"):
            async with self._working:
                self._booked.clear()
            self.race = ""
        if self.has_struck and self.race == "loses_the_result":
            await asyncio.sleep(3600)
        return await super().think(turns)
