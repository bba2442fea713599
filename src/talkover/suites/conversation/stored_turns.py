"""A stored call as exchanges: what the agent said, and the caller's turn after it."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from talkover.calls.log import HeardEntry, LineEntry, Log, SilenceEntry, entries
from talkover.core.text import printable
from talkover.suites.conversation.listener import Stretch, stretch_of

_MAX_PHRASE_WORDS, _MAX_PHRASE_LETTERS = 25, 200


class Exchange(NamedTuple):
    heard: list[Stretch]
    turn: list[
        LineEntry | SilenceEntry
    ]  # several lines for a turn of two answers, and none at the call's end
    stimuli: list[LineEntry]  # those played into the reply to that turn


def exchanges(events: Log, answers: Collection[str]) -> Iterator[Exchange]:
    """`answers` are the ids of those that may have been given early."""
    heard = entries(events, HeardEntry)
    said: list[LineEntry | SilenceEntry] = [*entries(events, LineEntry), *entries(events, SilenceEntry)]
    found: list[Exchange] = []
    goes_on = False
    for line in sorted(said, key=lambda line: line["at_s"]):
        if line["type"] == "line" and line["kind"] != "turn" and line["item"] not in answers:
            if found:
                found[-1].stimuli.append(line)
            continue
        if not goes_on:
            before = [entry for entry in heard if entry["start_s"] < line["at_s"]]
            heard = heard[len(before) :]
            found.append(Exchange([stretch_of(entry, events) for entry in before], [], []))
        found[-1].turn.append(line)
        goes_on = line["type"] == "line" and not line.get("ends_turn", True)
    yield from found
    if heard:
        yield Exchange([stretch_of(entry, events) for entry in heard], [], [])


def as_line(said: str) -> str:
    """Without the signs that have a meaning in a script."""
    return " ".join(re.sub(r"[<>*\\\[\]^|]", " ", printable(said)).split())


def as_phrase(question: str) -> str:
    """The agent's own words, fit for a script's `when`."""
    words = as_line(question).rstrip(".?! ").split()
    return " ".join(words[-_MAX_PHRASE_WORDS:])[-_MAX_PHRASE_LETTERS:]
