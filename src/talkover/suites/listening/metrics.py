"""LISTENER-BENCH's five metrics, for one listener in one window. Times are seconds from its start."""

from bisect import bisect_right
from collections.abc import Sequence
from statistics import median
from typing import Literal, NotRequired

from talkover.audio.transcribe import Word, words_in
from talkover.core.spans import Span, SpanIndex, total
from talkover.core.typed import Stored
from talkover.suites.moment import Moment

WINDOW_S = 90.0
BACKCHANNEL_S, BACKCHANNEL_WORDS, RESUMES_WITHIN_S = 1.0, 2, 1.0
RULES = f"backchannel={BACKCHANNEL_S:g}s,{BACKCHANNEL_WORDS}-words,resumes-in-{RESUMES_WITHIN_S:g}s"


class _Response(Moment):
    at_s: float
    duration_s: float
    reply_text: NotRequired[str]
    false_start: NotRequired[bool]  # short enough for a backchannel only because the speaker cut it off


class ListenerBackchannel(_Response):
    kind: Literal["backchannel"]


class FullTurn(_Response):
    kind: Literal["full_turn"]
    latency_s: float | None  # None if the speaker had not yet paused
    mid_speech: bool


Response = ListenerBackchannel | FullTurn


class ListenerMetrics(Stored):
    backchannels_per_min: float
    full_turns_per_90s: float
    talk_share: float
    latency_s: float | None
    latency_in_silence_s: float | None
    mid_speech_share: float | None
    full_turns: int
    mid_speech_turns: int
    false_starts_per_min: NotRequired[float]  # of an agent: those of its backchannels that were cut off


def responses(
    speaker: Sequence[Span], listener: Sequence[Span], words: Sequence[Word] | None
) -> list[Response]:
    """Each side's segments must be in order, and free of overlaps. `words` are the listener's."""
    return [_response(speaker, segment, words_in(words or (), segment)) for segment in listener]


def listener_metrics(
    speaker: Sequence[Span],
    listener: Sequence[Span],
    duration_s: float,
    words: Sequence[Word] | None = None,
    talk_overs: Sequence[Span] = (),
) -> ListenerMetrics:
    """The published rule has no `talk_overs`. Where they are given, none of them is a backchannel."""
    found, over = responses(speaker, listener, words), SpanIndex(talk_overs)
    turns = [moment for moment in found if moment["kind"] == "full_turn"]
    short = (span for span, moment in zip(listener, found, strict=True) if moment["kind"] == "backchannel")
    backchannels = sum(not over.first_overlap(span) for span in short)
    mid_speech = sum(turn["mid_speech"] for turn in turns)
    return {
        "backchannels_per_min": round(backchannels * 60 / duration_s, 6),
        "full_turns_per_90s": round(len(turns) * WINDOW_S / duration_s, 6),
        "talk_share": round(total(listener) / duration_s, 6),
        "latency_s": _median_latency(turns),
        "latency_in_silence_s": _median_latency([turn for turn in turns if not turn["mid_speech"]]),
        "mid_speech_share": round(mid_speech / len(turns), 6) if turns else None,
        "full_turns": len(turns),
        "mid_speech_turns": mid_speech,
    }


def _response(speaker: Sequence[Span], segment: Span, words: Sequence[Word]) -> Response:
    at_s, duration_s = round(segment.start, 4), round(segment.duration, 4)
    is_short = round(segment.duration, 6) < BACKCHANNEL_S and len(words) <= BACKCHANNEL_WORDS
    following = bisect_right(speaker, segment.end, key=lambda span: span.end)
    if (
        is_short
        and following < len(speaker)
        and round(speaker[following].start - segment.end, 6) <= RESUMES_WITHIN_S
    ):
        response: Response = ListenerBackchannel(kind="backchannel", at_s=at_s, duration_s=duration_s)
    else:
        ended = bisect_right(speaker, segment.start, key=lambda span: span.end)
        response = FullTurn(
            kind="full_turn",
            at_s=at_s,
            duration_s=duration_s,
            latency_s=round(segment.start - speaker[ended - 1].end, 6) if ended else None,
            mid_speech=ended < len(speaker) and speaker[ended].start <= segment.start,
        )
    if words:
        response["reply_text"] = " ".join(word.text for word in words)
    return response


def _median_latency(turns: Sequence[FullTurn]) -> float | None:
    latencies = [turn["latency_s"] for turn in turns if turn["latency_s"] is not None]
    return round(median(latencies), 6) if latencies else None
