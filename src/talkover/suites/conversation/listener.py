"""The agent's words, stretch by stretch: from its transcripts if they were played, or else recognised."""

from collections.abc import Generator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from talkover.calls.caller import Beside, Caller, Steps
from talkover.calls.log import TRANSCRIPT, HeardEntry, LineEntry, Log, entries
from talkover.core.rules import BLIP_S, LATE_TRANSCRIPT_S, REPLY_GAP_S, SUDDEN_DB
from talkover.core.spans import Span
from talkover.timeline.stops import ending_db
from talkover.timeline.words import Transcripts, discarded_s, was_cut_off

_MAY_BE_OVER_S = 0.3
_ENDING_S, _AFTER_ENDING_S = 2.0, 0.3  # the sound from which an ending is judged


class Stretch(NamedTuple):
    span: Span
    text: str
    cut_off: bool
    recognised: bool = False  # the text is not the agent's own transcript
    was_probed: bool = False  # a stimulus was played into it, which the agent may take for an answer
    follows_cut_in: bool = False  # the caller has cut in since the stretch before it began


def stretch_of(entry: HeardEntry, events: Log) -> Stretch:
    span = Span(entry["start_s"], entry["end_s"])
    lines = entries(events, LineEntry)
    earlier = (heard["start_s"] for heard in entries(events, HeardEntry) if heard["start_s"] < span.start)
    before_s = max(earlier, default=0.0)
    return Stretch(
        span,
        entry["text"],
        cut_off=was_cut_off(events, span),
        recognised=entry["source"] != TRANSCRIPT,
        was_probed=any(span.start <= line["at_s"] <= span.end for line in lines),
        follows_cut_in=any(
            line["kind"] == "cut_in" and before_s <= line["at_s"] < span.start for line in lines
        ),
    )


def text_of(heard: Sequence[Stretch]) -> str:
    return " ".join(stretch.text for stretch in heard)


class Listener:
    def __init__(self, caller: Caller) -> None:
        self.heard_until = self._logged_until = 0.0
        self._caller = caller
        self._transcripts = Transcripts(caller.events)
        self._ahead: tuple[Span, Future[str]] | None = None  # recognition of what may prove to be all of it
        self._has_transcripts = False  # they served for the last stretch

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

    def wait_for_quiet(self) -> Steps:
        """Until the stretch is over. Its recognition starts sooner, at each silence that may be its end."""
        caller, waiting = self._caller, Beside(self._caller.wait_for_quiet(REPLY_GAP_S))
        is_of_use = caller.transcriber and not (caller.virtual or self._has_transcripts)
        while waiting.step():
            is_silent = caller.now - caller.vad.last_speech_s >= _MAY_BE_OVER_S
            if is_of_use and is_silent and not caller.vad.sounding(caller.now):
                self._start_recognising(self.unheard)
            elif self._ahead:
                self._ahead[1].cancel()
            yield

    def _start_recognising(self, span: Span) -> Future[str]:
        if not self._ahead or self._ahead[0] != span or self._ahead[1].cancelled():
            self._ahead = span, self._caller.start_hearing(span)
        return self._ahead[1]

    def hear(self) -> Generator[None, None, Stretch]:
        """All that the agent has said since the last time. It is logged."""
        caller, span = self._caller, self.unheard
        self.heard_until, cut_off = span.end, self.was_cut_off(span)
        if span.duration < BLIP_S:  # Whisper would make words of it, often "Bye."
            self._logged_until = span.end
            return Stretch(span, "", cut_off)
        played = yield from self._by_transcript(span, cut_off)
        self._has_transcripts = played is not None
        if played is None:
            yield from caller.hear(span, self._start_recognising(span))
        else:
            caller.log_heard(span, played, TRANSCRIPT)
        self._logged_until = span.end
        return stretch_of(caller.logged(HeardEntry)[-1], caller.events)._replace(cut_off=cut_off)

    def _by_transcript(self, span: Span, cut_off: bool) -> Generator[None, None, str | None]:
        """None where a recogniser can tell better."""
        caller, transcripts = self._caller, self._transcripts
        transcripts.begin(span)
        deadline = caller.now + (0 if caller.transcriber else LATE_TRANSCRIPT_S)
        while not (transcripts.read(span) or caller.is_over) and caller.now < deadline:
            yield from caller.wait_until(caller.now + 0.1)
            if self.has_more and discarded_s(caller.events, span):
                # It dropped this reply and has begun another, whose words must not be shared with this one.
                transcripts.read(span, self.unheard.start - BLIP_S)
                break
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
