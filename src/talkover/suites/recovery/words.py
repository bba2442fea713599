"""A call's words round each typed moment: from its log where the caller listened, or else from its audio."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from pydantic import BaseModel

from talkover.audio.transcribe import transcribe
from talkover.calls.log import HeardEntry, Log, entries
from talkover.calls.recording import Recording
from talkover.core.rules import BLIP_S
from talkover.core.spans import Span
from talkover.suites.interruptions.kinds import BACKCHANNEL, CUT_IN
from talkover.suites.recovery.cuts import AgentCut, find_cut
from talkover.suites.recovery.score import MomentWords, expectations
from talkover.suites.suite import Call, CallScore

AS_HEARD = "as-heard"  # in place of a transcriber's name


class CallWords(BaseModel):
    format: Literal[1] = 1
    transcriber: str
    judge: str | None = None
    moments: dict[str, MomentWords]


def transcribed_words(call: Call, score: CallScore, recording: Recording, model: str) -> CallWords:
    @cache
    def text(*speech: Span) -> str:
        """Each side of a cut apart, since Whisper drops a repeat and mends a broken sentence."""
        words = transcribe(recording.agent, model, speech=speech, language="en") if speech else []
        return " ".join(word.text for word in words)

    return _words(call, score, recording.events, model, lambda cut: (text(*cut.heard), text(*cut.next)))


def logged_words(call: Call, score: CallScore, events: Log) -> CallWords:
    heard = entries(events, HeardEntry)

    def holding(speech: Sequence[Span]) -> list[HeardEntry]:
        return [e for e in heard if any(span.overlaps(Span(e["start_s"], e["end_s"])) for span in speech)]

    def texts(cut: AgentCut) -> tuple[str, str]:
        sides = holding(cut.heard), holding(cut.next)
        before = " ".join(_played_by(entry, cut.heard[-1].end) for entry in sides[0]).strip()
        after = " ".join(entry["text"] for entry in sides[1]).strip()
        # Without the words on each side of a stop apart, a repeat cannot be told.
        known = cut.stopped_s is None or (before and not any(entry in sides[0] for entry in sides[1]))
        return before, after if known else ""

    return _words(call, score, events, AS_HEARD, texts)


def _played_by(entry: HeardEntry, until_s: float) -> str:
    """Its words have no times, so they are taken to be evenly spread."""
    if entry["end_s"] - until_s < BLIP_S:
        return entry["text"]
    words, share = entry["text"].split(), (until_s - entry["start_s"]) / (entry["end_s"] - entry["start_s"])
    return " ".join(words[: int(share * len(words))])


def _words(
    call: Call, score: CallScore, events: Log, source: str, texts: Callable[[AgentCut], tuple[str, str]]
) -> CallWords:
    moments, expected = {}, expectations(call)
    for moment in (*CUT_IN.scored(score["moments"]), *BACKCHANNEL.scored(score["moments"])):
        if moment["id"] in expected:
            cut = find_cut(moment, score, events)
            words = dict(zip(("heard", "next"), texts(cut), strict=True))
            moments[moment["id"]] = MomentWords.model_validate(
                vars(cut) | words | {"spoke_again": bool(cut.next)}
            )
    return CallWords(transcriber=source, moments=moments)
