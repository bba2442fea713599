"""The agent's words, stretch by stretch: from its transcripts if they were played, or else recognised."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from talkover.calls.caller import Caller
from talkover.core.rules import BLIP_S, LATE_TRANSCRIPT_S, SUDDEN_DB
from talkover.core.spans import Span
from talkover.timeline.stops import ending_db
from talkover.timeline.words import Transcripts, was_cut_off

TRANSCRIPT = "transcript"
_ENDING_S, _AFTER_ENDING_S = 2.0, 0.3  # the sound from which an ending is judged


class Stretch(NamedTuple):
    span: Span
    text: str
    cut_off: bool
    recognised: bool = False  # the text is not the agent's own transcript


def text_of(heard: Sequence[Stretch]) -> str:
    return " ".join(stretch.text for stretch in heard)


class Listener:
    def __init__(self, caller: Caller) -> None:
        self.heard_until = self._logged_until = 0.0
        self._caller = caller
        self._transcripts = Transcripts(caller.events)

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
        if span.duration < BLIP_S:  # Whisper would make words of it, often "Bye."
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
        caller, transcripts = self._caller, self._transcripts
        transcripts.begin(span)
        deadline = caller.now + (0 if caller.transcriber else LATE_TRANSCRIPT_S)
        while not (transcripts.read(span) or caller.is_over) and caller.now < deadline:
            yield from caller.wait_until(caller.now + 0.1)
        if not caller.transcriber:
            return transcripts.take(span, was_cut=cut_off or self._ends_suddenly(span))[0]
        text, is_sure = transcripts.take(span, was_cut=cut_off)
        transcripts.forget()
        return text if is_sure else None

    def was_cut_off(self, span: Span) -> bool:
        return was_cut_off(self._caller.events, span)

    def _ends_suddenly(self, span: Span) -> bool:
        start_s = max(span.start, span.end - _ENDING_S)
        samples, rate = self._caller.agent_audio(start_s, span.end + _AFTER_ENDING_S)
        return ending_db(samples, rate, Span(0, span.end - start_s)) >= SUDDEN_DB
