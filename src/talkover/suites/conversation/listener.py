"""The agent's words, stretch by stretch: from its transcripts if they were played, or else recognised."""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from itertools import accumulate
from typing import NamedTuple

from talkover.calls.caller import Caller, Steps
from talkover.calls.log import ClearEntry, LineEntry, TranscriptEntry
from talkover.core.spans import Span
from talkover.core.tokens import sentences
from talkover.timeline.rules import DISCARDED_S

TRANSCRIPT = "transcript"
_LETTERS_A_S = (5, 20)  # speech is no slower, and no faster
_USUAL_LETTERS_A_S = 12
_PACE_VARIES = 1.25  # from one of an agent's replies to another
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
        self._cut_words: list[str] = []  # those that were left when it was last cut off
        self._whole_letters, self._whole_s = 0, 0.0  # of its replies that played to their end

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
        played = yield from self._by_transcript(span, cut_off)
        if played is None:
            text = yield from caller.hear(span)
        else:
            caller.log_heard(span, text := played, TRANSCRIPT)
        self._logged_until = span.end
        return Stretch(span, text, cut_off, recognised=played is None)

    def _by_transcript(self, span: Span, cut_off: bool) -> Generator[None, None, str | None]:
        """None where a recogniser can tell better."""
        has_recogniser = self._caller.transcriber is not None
        if not has_recogniser:
            yield from self._wait_for_transcript()
        if not self._read_transcripts():  # an agent that goes on from a cut need not send its words again
            self._unplayed = self._cut_words
        self._cut_words = []
        if cut_off and not has_recogniser:
            return self._take_what_was_played(span)
        played = self._take_what_fits(span)
        is_whole = not (cut_off or self._unplayed) and _letters(played) >= _LETTERS_A_S[0] * span.duration
        if is_whole:
            self._whole_letters += _letters(played)
            self._whole_s += span.duration
        if has_recogniser:
            self._unplayed = []
        return played if is_whole or not has_recogniser else None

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
                self._unplayed += sentences(entry["text"])
        return bool(self._unplayed)

    def _take_what_was_played(self, span: Span) -> str:
        """Of a reply that was cut off: by the audio that it discarded, or else by its pace so far."""
        words, self._unplayed = " ".join(self._unplayed).split(), []
        clears = self._caller.logged(ClearEntry, span.end - _STOPS_WITHIN_S)
        if (discarded_s := sum(clear["discarded_s"] for clear in clears)) >= DISCARDED_S:
            room = _letters("".join(words)) * span.duration / (span.duration + discarded_s)
        else:
            pace = self._whole_letters / self._whole_s if self._whole_s else _USUAL_LETTERS_A_S
            room = pace * span.duration
            if _letters("".join(words)) <= _PACE_VARIES * room:  # it ended by itself, or sent only these
                return " ".join(words)
        count = bisect_right(list(accumulate(map(_letters, words))), room)
        self._cut_words = sentences(" ".join(words[count:]))
        return " ".join(words[:count])

    def _take_what_fits(self, span: Span) -> str:
        """A transcript may run ahead of the sound, as past a holding line."""
        room, taken = _LETTERS_A_S[1] * span.duration + _SPARE_LETTERS, []
        while self._unplayed and (room := room - _letters(self._unplayed[0])) >= 0:
            taken.append(self._unplayed.pop(0))
        return " ".join(taken)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
