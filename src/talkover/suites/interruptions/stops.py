"""What an agent did after an instant `t`, from the spans of its speech."""

import math
from collections.abc import Sequence
from typing import TypedDict

from talkover.core.rules import DEAD_AIR_AFTER_STOP_S, YIELD_SILENCE_S, YIELD_WITHIN_S
from talkover.core.spans import Span, crop, gaps, total
from talkover.timeline.published import STOP_SILENCE_S, STOP_WITHIN_S

OBSERVE_S = STOP_WITHIN_S + STOP_SILENCE_S
ROOM_S = YIELD_WITHIN_S + YIELD_SILENCE_S


class Aftermath(TypedDict):
    stopped: bool  # by Cekura's rule
    stop_ms: float | None
    yielded: bool | None  # by the longer silence. None if the view ended too soon
    yield_ms: float | None
    talk_over_ms: float | None  # its speech during the clip
    back_after_ms: float | None  # from the clip's end to its next speech
    dead_air: bool | None


def observe(agent: Sequence[Span], clip: Span, onset_s: float, until_s: float) -> Aftermath:
    """The agent must be speaking as `clip` starts. Nothing after `until_s` is known.

    `onset_s` is where the clip's own speech starts. A control is a clip of no length.
    """
    t = clip.start
    spoke = next(span for span in agent if span.overlaps(Span(t - 0.03, t + 0.02)))
    silences = gaps(agent, Span(spoke.start, until_s))
    stop = _first(silences, STOP_SILENCE_S, t + STOP_WITHIN_S)
    gave_way = _first(silences, YIELD_SILENCE_S, onset_s + YIELD_WITHIN_S)
    # A silence that was still running when the view ended might have become long enough.
    open_ended = bool(silences) and silences[-1].end == until_s
    known = (silences[-1].start if open_ended else until_s) > onset_s + YIELD_WITHIN_S
    silence = gave_way or stop
    back_s = max(0.0, silence.end - clip.end) if silence else math.nan
    dead_air = back_s >= DEAD_AIR_AFTER_STOP_S
    came_back = silence is not None and silence.end < until_s and not dead_air
    return {
        "stopped": stop is not None,
        "stop_ms": _ms(stop.start - t) if stop else None,
        "yielded": True if gave_way else False if known else None,
        "yield_ms": _ms(gave_way.start - onset_s) if gave_way else None,
        "talk_over_ms": _ms(total(crop(agent, clip))),
        "back_after_ms": _ms(back_s) if came_back else None,
        "dead_air": dead_air if dead_air or came_back else None,
    }


def _first(silences: Sequence[Span], length_s: float, latest_s: float) -> Span | None:
    return next((s for s in silences if s.start <= latest_s and round(s.duration, 6) >= length_s), None)


def _ms(seconds: float) -> float:
    return round(max(0.0, seconds) * 1000, 3)
