"""The agent's words, stretch by stretch: from its transcripts if they were played, or else recognised."""

import re
from collections.abc import Generator, Sequence
from typing import NamedTuple

from talkover.calls.caller import Caller, Steps
from talkover.calls.log import ClearEntry, LineEntry, TranscriptEntry
from talkover.core.spans import Span

TRANSCRIPT = "transcript"
_LETTERS_A_S = (5, 20)  # speech is no slower, and no faster
_SPARE_LETTERS = 8
_SHORTEST_WORD_S = 0.2
_STOPS_WITHIN_S = 0.6  # of the caller's last word, if the caller cut it off
_LATE_TRANSCRIPT_S = 2.0


class Stretch(NamedTuple):
    span: Span
    text: str
    cut_off: bool
    recognised: bool = False  # the text is not the agent's own transcript


def text_of(heard: Sequence[Stretch]) -> str:
    return " ".join(stretch.text for stretch in heard)


def cuts_off(line: LineEntry, start_s: float, end_s: float) -> bool:
    """Whether the agent's speech between these times ended under the caller's line, or just after it."""
    return line["at_s"] < end_s < line["end_s"] + _STOPS_WITHIN_S and start_s < line["end_s"]


class Listener:
    def __init__(self, caller: Caller) -> None:
        self.heard_until = self._logged_until = 0.0
        self._caller = caller
        self._entries_read = 0
        self._unplayed: list[str] = []  # sentences of the agent's transcripts

    @property
    def has_more(self) -> bool:
        return self._caller.vad.last_speech_s > self.heard_until

    @property
    def unheard(self) -> Span:
        """It is empty if what seemed to be speech has since proved to be the agent's background."""
        vad, since = self._caller.vad, self.heard_until
        start = max(since, next((reply.start for reply in vad.replies if reply.end > since), since))
        return Span(start, max(start, vad.last_speech_s))

    def skip_to(self, t: float) -> None:
        self.heard_until = self._logged_until = t

    def start_over(self) -> None:
        """After a `hear` that the end of the call cut short."""
        self.heard_until = self._logged_until

    def hear(self) -> Generator[None, None, Stretch]:
        """All that the agent has said since the last time. It is logged."""
        caller, span = self._caller, self.unheard
        self.heard_until, cut_off = span.end, self.was_cut_off(span)
        if span.duration < _SHORTEST_WORD_S:  # Whisper would make words of it, often "Bye."
            self._logged_until = span.end
            return Stretch(span, "", cut_off)
        if not caller.transcriber:
            yield from self._wait_for_transcript()
        self._read_transcripts()
        played = self._take_what_fits(span)
        is_whole = not (cut_off or self._unplayed) and _letters(played) >= _LETTERS_A_S[0] * span.duration
        if cut_off or caller.transcriber:
            self._unplayed.clear()
        if recognised := bool(caller.transcriber and not is_whole):
            played = yield from caller.hear(span)
        else:
            caller.log_heard(span, played, TRANSCRIPT)
        self._logged_until = span.end
        return Stretch(span, played, cut_off, recognised)

    def was_cut_off(self, span: Span) -> bool:
        clears = self._caller.logged(ClearEntry, span.end - _STOPS_WITHIN_S)
        lines = self._caller.logged(LineEntry)[-1:]
        return any(clear["discarded_s"] > _STOPS_WITHIN_S for clear in clears) or any(
            cuts_off(line, *span) for line in lines
        )

    def _wait_for_transcript(self) -> Steps:
        caller, deadline = self._caller, self._caller.now + _LATE_TRANSCRIPT_S
        while not (self._read_transcripts() or caller.is_over) and caller.now < deadline:
            yield from caller.wait_until(caller.now + 0.1)

    def _read_transcripts(self) -> bool:
        entries = self._caller.logged(TranscriptEntry)[self._entries_read :]
        self._entries_read += len(entries)
        for entry in entries:
            if entry["speaker"] == "agent":
                self._unplayed += re.split(r"(?<=[.!?])\s+", entry["text"].strip())
        return bool(self._unplayed)

    def _take_what_fits(self, span: Span) -> str:
        """A transcript may run ahead of the sound, as past a holding line."""
        room, taken = _LETTERS_A_S[1] * span.duration + _SPARE_LETTERS, []
        while self._unplayed and (room := room - _letters(self._unplayed[0])) >= 0:
            taken.append(self._unplayed.pop(0))
        return " ".join(taken)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
