"""Telling a backchannel from a reply that began in a pause, and was cut off when the speaker went on."""

from collections.abc import Sequence

from talkover.audio.defects import find_breaks, fine_levels
from talkover.audio.pcm import Floats, to_pcm
from talkover.audio.segments import silero_segments
from talkover.audio.silero import RATE
from talkover.audio.transcribe import Word
from talkover.core.spans import Span, SpanIndex
from talkover.suites.listening.metrics import ListenerMetrics, Response, listener_metrics, responses

_NEAR_S = 0.2  # a segment is padded, and speech detection lets go late
_MOSTLY = 1 / 3


def measure_agent(
    speaker: Sequence[Span], signal: Floats, words: Sequence[Word] | None = None
) -> tuple[list[Span], list[Response], ListenerMetrics]:
    """A stored output's segments, responses and metrics."""
    segments = silero_segments(signal)
    cuts = find_breaks(fine_levels(to_pcm(signal), RATE), segments).cuts
    return segments, *measure_segments(speaker, segments, len(signal) / RATE, cuts, words)


def measure_segments(
    speaker: Sequence[Span],
    segments: Sequence[Span],
    duration_s: float,
    cuts: Sequence[float],
    words: Sequence[Word] | None = None,
    clears: Sequence[float] = (),
) -> tuple[list[Response], ListenerMetrics]:
    """`cuts` are where its speech ends in a loud sound, and `clears` where it discarded queued audio."""
    found, metrics = (
        responses(speaker, segments, words),
        listener_metrics(speaker, segments, duration_s, words),
    )
    false_starts = _false_starts(found, speaker, cuts, clears)
    for moment in false_starts:
        moment["false_start"] = True
    metrics["false_starts_per_min"] = round(len(false_starts) * 60 / duration_s, 6)
    return found, metrics


def _false_starts(
    responses: Sequence[Response], speaker: Sequence[Span], cuts: Sequence[float], clears: Sequence[float]
) -> list[Response]:
    spans = [Span(m["at_s"], m["at_s"] + m["duration_s"]) for m in responses]
    speaking = SpanIndex(speaker)
    met = [
        (moment, any(abs(t - span.end) < _NEAR_S for t in clears or cuts))
        for moment, span in zip(responses, spans, strict=True)
        if moment["kind"] == "backchannel" and speaking.first_overlap(Span(span.end - _NEAR_S, span.end))
    ]
    # A cut in a soft sound does not show. An agent that is often cut off was cut off in the others too.
    often = not clears and sum(is_cut for _, is_cut in met) >= max(2, _MOSTLY * len(met))
    return [moment for moment, is_cut in met if is_cut or often]
