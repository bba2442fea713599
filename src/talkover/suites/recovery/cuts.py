"""Where a live agent was cut, and which of its speech came before and after. Only the recording says."""

import math
from dataclasses import dataclass

from talkover.calls.log import ClearEntry, LineEntry, Log, entries
from talkover.core.rules import BLIP_S, REPLY_PAUSE_S, YIELD_SILENCE_S, YIELD_WITHIN_S
from talkover.core.spans import Span, crop, gaps, join, to_spans
from talkover.suites.interruptions.kinds import Observed
from talkover.suites.suite import CallScore
from talkover.timeline.published import STOP_SILENCE_S


@dataclass(frozen=True)
class AgentCut:
    heard: list[Span]
    next: list[Span]
    stopped_s: float | None  # None if it never did
    next_is_cut: bool  # by a later line of the caller's, or by the end of the recording
    waited_s: float  # how long the caller left it to speak again
    discarded: bool  # it withdrew audio that it had sent
    interrupted: bool | None  # as the interruptions suite judged it


def find_cut(moment: Observed, score: CallScore, events: Log) -> AgentCut:
    """`moment` is a cut-in or a backchannel that met the agent's speech."""
    speech, clip = to_spans(score["agent"]), Span(moment["at_s"], moment["at_s"] + moment["duration_s"])
    lines = entries(events, LineEntry)
    next_line = min((line["at_s"] for line in lines if line["at_s"] > clip.start), default=math.inf)
    until = min(next_line, score["duration_s"])
    start = next((s.start for s in join(speech, YIELD_SILENCE_S) if s.end >= clip.start - 0.03), clip.start)
    silences = [s for s in gaps(speech, Span(start, score["duration_s"])) if s.end > clip.start]
    if (stop_ms := moment.get("interrupted_ms")) is not None:
        stop = next((s for s in silences if s.end > clip.start + stop_ms / 1000 + BLIP_S / 2), None)
    else:  # it was not stopped, so this is where its answer ended
        latest = min(until, clip.start + YIELD_WITHIN_S if moment["kind"] == "backchannel" else until)
        stop = next((s for s in silences if s.start <= latest and _ends_its_answer(s, clip)), None)

    unbroken_s = clip.start if moment["kind"] == "backchannel" else until
    at = stop or Span(unbroken_s, unbroken_s)
    reply = next(
        (s for s in join(crop(speech, Span(at.end, math.inf)), REPLY_PAUSE_S) if s.start < until), None
    )
    clears = (e for e in entries(events, ClearEntry) if e.get("discarded_s", 0) > STOP_SILENCE_S)
    return AgentCut(
        heard=crop(speech, Span(start, at.start)),
        next=crop(speech, Span(reply.start, min(reply.end, until))) if reply else [],
        stopped_s=stop and stop.start,
        next_is_cut=bool(reply and reply.end > until - STOP_SILENCE_S),
        waited_s=until - max(clip.end, at.start),
        interrupted=moment.get("interrupted"),
        discarded=any(clip.start <= e["at_s"] <= at.start + STOP_SILENCE_S for e in clears),
    )


def _ends_its_answer(silence: Span, clip: Span) -> bool:
    """Longer than a pause between sentences, or a shorter one in which it let the caller finish."""
    lets_finish = silence.start < clip.end < silence.end and silence.duration >= STOP_SILENCE_S
    return silence.duration >= YIELD_SILENCE_S or lets_finish
