"""LISTENER-BENCH's five metrics, for one listener in one window. Times are seconds from its start."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from talkover.audio.transcribe import Word
from talkover.core.spans import Span, total
from talkover.suites.suite import Moment

WINDOW_S = 90.0
BACKCHANNEL_S, BACKCHANNEL_WORDS, RESUMES_WITHIN_S = 1.0, 2, 1.0
RULES = f"backchannel={BACKCHANNEL_S:g}s,{BACKCHANNEL_WORDS}-words,resumes-in-{RESUMES_WITHIN_S:g}s"

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Listened:
    moments: list[Moment]
    metrics: Metrics


def words_in(words: Sequence[Word], span: Span) -> Sequence[Word]:
    """Those whose midpoint it holds. `words` must be in the order of their midpoints."""
    return words[bisect_left(words, span.start, key=midpoint) : bisect_right(words, span.end, key=midpoint)]


def midpoint(word: Word) -> float:
    return (word.start + word.end) / 2


def listen(
    speaker: Sequence[Span], listener: Sequence[Span], duration_s: float, words: Sequence[Word] | None = None
) -> Listened:
    """Each side's segments must be in order, and free of overlaps. `words` are the listener's."""
    moments = [_response(speaker, segment, words_in(words or (), segment)) for segment in listener]
    turns = [moment for moment in moments if moment["kind"] == "full_turn"]
    mid_speech = sum(turn["mid_speech"] for turn in turns)
    metrics = {
        "backchannels_per_min": (len(moments) - len(turns)) * 60 / duration_s,
        "full_turns_per_90s": len(turns) * WINDOW_S / duration_s,
        "talk_share": total(listener) / duration_s,
        "latency_s": _median_latency(turns),
        "latency_in_silence_s": _median_latency([turn for turn in turns if not turn["mid_speech"]]),
        "mid_speech_share": mid_speech / len(turns) if turns else None,
        "full_turns": len(turns),
        "mid_speech_turns": mid_speech,
    }
    return Listened(moments, {key: value and round(value, 6) for key, value in metrics.items()})


def _response(speaker: Sequence[Span], segment: Span, words: Sequence[Word]) -> Moment:
    moment: Moment = {"at_s": round(segment.start, 4), "duration_s": round(segment.duration, 4)}
    if words:
        moment["reply_text"] = " ".join(word.text for word in words)
    is_short = round(segment.duration, 6) < BACKCHANNEL_S and len(words) <= BACKCHANNEL_WORDS
    following = bisect_right(speaker, segment.end, key=lambda span: span.end)
    if (
        is_short
        and following < len(speaker)
        and round(speaker[following].start - segment.end, 6) <= RESUMES_WITHIN_S
    ):
        return {"kind": "backchannel", **moment}
    ended = bisect_right(speaker, segment.start, key=lambda span: span.end)
    return {
        "kind": "full_turn",
        **moment,
        "latency_s": round(segment.start - speaker[ended - 1].end, 6) if ended else None,
        "mid_speech": ended < len(speaker) and speaker[ended].start <= segment.start,
    }


def _median_latency(turns: Sequence[Moment]) -> float | None:
    latencies = [turn["latency_s"] for turn in turns if turn["latency_s"] is not None]
    return median(latencies) if latencies else None
