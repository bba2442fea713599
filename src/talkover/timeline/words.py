"""Which of an agent's words were played in each stretch of its speech.

Transcripts may come ahead of their sound or after it, and may hold words that a cut kept from playing.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import inf

from talkover.calls.log import ClearEntry, HeardEntry, LineEntry, Log, TranscriptEntry, entries
from talkover.core import rules
from talkover.core.spans import Span, Timeline
from talkover.core.tokens import sentences
from talkover.timeline.defects import ends_in_a_cut


class Transcripts:
    """Give it each of the agent's stretches in turn. The log may still be growing."""

    def __init__(self, events: Log) -> None:
        self._events, self._entries_read = events, 0
        self._ahead: list[str] = []  # sentences that have not been played yet
        self._left_over: list[str] = []  # from before a cut, or before the caller's turn
        self._last = Span(0.0, 0.0)
        self._is_owed = False  # the last stretch's transcript had not come
        self._whole_letters, self._whole_s = 0, 0.0  # of the stretches that played to their end

    def read(self, stretch: Span, until_s: float = inf) -> bool:
        """Take in the transcripts that have come. Whether any may be this stretch's."""
        owed_until_s = min(self._last.end + rules.LATE_TRANSCRIPT_S, stretch.start - rules.BLIP_S)
        for entry in entries(self._events, TranscriptEntry)[self._entries_read :]:
            if entry["at_s"] > until_s:
                break
            self._entries_read += 1
            if entry["speaker"] == "agent" and not (self._is_owed and entry["at_s"] < owed_until_s):
                self._ahead += sentences(entry["text"])
        return bool(self._ahead)

    def begin(self, stretch: Span) -> None:
        """What was not played before the caller's turn is no part of the reply to it."""
        lines = entries(self._events, LineEntry)
        if self._ahead and any(self._last.end < line["at_s"] < stretch.start for line in lines):
            self._left_over, self._ahead = self._ahead, []

    def take(self, stretch: Span, *, was_cut: bool) -> tuple[str, bool]:
        """The words that it played, and whether they surely are all of them and no more."""
        # An agent that goes on from a cut need not send its words again.
        self._ahead, self._left_over = self._ahead or self._left_over, []
        self._last, self._is_owed = stretch, not self._ahead
        if was_cut:
            return self._up_to_the_cut(stretch), False
        room, taken = rules.FASTEST_LETTERS_A_S * stretch.duration + rules.SPARE_LETTERS, []
        while self._ahead and (room := room - _letters(self._ahead[0])) >= 0:
            taken.append(self._ahead.pop(0))
        letters = _letters(text := " ".join(taken))
        most = rules.PACE_VARIES * self._pace * stretch.duration + rules.SPARE_LETTERS
        is_whole = not self._ahead and letters >= rules.SLOWEST_LETTERS_A_S * stretch.duration
        is_sure = is_whole and (letters <= most or not self._whole_s)
        if is_sure:
            self._whole_letters += letters
            self._whole_s += stretch.duration
        return text, is_sure

    def forget(self) -> None:
        """For when a recogniser has said what was played, which leaves the rest unknown."""
        self._ahead, self._left_over = [], []

    @property
    def _pace(self) -> float:
        return self._whole_letters / self._whole_s if self._whole_s else rules.USUAL_LETTERS_A_S

    def _up_to_the_cut(self, stretch: Span) -> str:
        """By the audio that it discarded, or else by its pace so far."""
        words, self._ahead = " ".join(self._ahead).split(), []
        letters = _letters("".join(words))
        if (lost_s := discarded_s(self._events, stretch)) >= rules.DISCARDED_S:
            room = letters * stretch.duration / (stretch.duration + lost_s)
        else:
            room = self._pace * stretch.duration
            if letters <= rules.PACE_VARIES * room:  # it ended by itself, or sent only these
                return " ".join(words)
        count = bisect_right(list(accumulate(map(_letters, words))), room)
        self._left_over = sentences(" ".join(words[count:]))
        return " ".join(words[:count])


def discarded_s(events: Log, stretch: Span) -> float:
    """Of its audio, as the stretch ended."""
    clears = (e for e in entries(events, ClearEntry) if abs(e["at_s"] - stretch.end) <= rules.STOPPING_S)
    return sum(clear["discarded_s"] for clear in clears)


def cuts_off(line: LineEntry, start_s: float, end_s: float) -> bool:
    """Whether the agent's speech between these times ended under the caller's line, or just after it."""
    return line["at_s"] < end_s < line["end_s"] + rules.STOPPING_S and start_s < line["end_s"]


def was_cut_off(events: Log, stretch: Span) -> bool:
    """Whether the caller may have kept some of its words from playing."""
    lost_s = discarded_s(events, stretch)
    lines = (line for line in entries(events, LineEntry) if cuts_off(line, *stretch))
    # What had arrived before the line began, and then played out, ended by itself.
    is_cut = any(lost_s or stretch.end > line["at_s"] + line.get("queued_s", 0) for line in lines)
    return is_cut or lost_s > rules.STOPPING_S


def played_words(events: Log, stretches: Timeline, cuts: Sequence[float]) -> dict[Span, str]:
    """For a finished call: as the caller heard them, or else from the transcripts."""
    words = dict(_transcribed(events, stretches, cuts)) if entries(events, TranscriptEntry) else {}
    heard: dict[Span, list[str]] = {}
    for entry in entries(events, HeardEntry):
        span = Span(entry["start_s"], entry["end_s"])
        if (stretch := stretches.last_begun_before(span.end - rules.BLIP_S)) and stretch.overlaps(span):
            heard.setdefault(stretch, []).append(entry["text"])
    return words | {stretch: " ".join(texts) for stretch, texts in heard.items()}


def _transcribed(events: Log, stretches: Timeline, cuts: Sequence[float]) -> Iterator[tuple[Span, str]]:
    transcripts = Transcripts(events)
    for stretch, after in pairwise([*stretches, Span(inf, inf)]):
        transcripts.begin(stretch)
        if not transcripts.read(stretch, stretch.end):
            transcripts.read(stretch, min(stretch.end + rules.LATE_TRANSCRIPT_S, after.start - rules.BLIP_S))
        was_cut = ends_in_a_cut(stretch, cuts) or was_cut_off(events, stretch)
        yield stretch, transcripts.take(stretch, was_cut=was_cut)[0]


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
