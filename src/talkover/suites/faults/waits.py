"""The faults that timing alone shows: who was kept waiting, and for how long."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from statistics import median
from typing import NamedTuple

import numpy as np

from talkover.core.spans import Span, gaps, join, span_at
from talkover.core.student import t_tail
from talkover.suites.faults.kinds import Fault, fault

AFTER_HOLDING_LINE_S = 5.0  # a caller who was asked to wait does so for this long
BLIP_S = 0.2  # a lone sound shorter than this is no word

_STOPPING_S = 0.6  # speech that ends this soon after the caller's turn does not answer it
_LEAST_WAIT_S, _TIMES_USUAL = 2.2, 2.0  # a caller who goes on sooner had only paused
_SLOWEST_STOP_S = 2.0
_SILENT_S = 10.0
_HOLDING_LINE_S, _ANSWER_TIMES_LONGER = 3.0, 1.25
_LEAST_REPLIES = 4
_SURE_RISES = (
    (0.5, 0.0002),
    (1.0, 0.002),
)  # a rise of so many seconds, which chance gives less often than so
_MAX_TREND_POINTS = 500


class Turn(NamedTuple):
    """The caller's speech, after which a reply is due."""

    start: float
    end: float
    least_last_wait_s: float = 0.0  # if the call ends sooner after it, it may have been a goodbye
    ignored: bool = False  # it is known not to have interrupted the agent


class Wait(NamedTuple):
    """What followed a turn, up to the caller's next speech or the end of the call."""

    turn: Turn
    until_s: float
    reply: Span | None  # the agent's first stretch
    talked_on: bool  # the agent spoke through the turn, or past its end, so it may not have heard it

    @property
    def span(self) -> Span:
        return Span(self.turn.end, self.until_s)

    @property
    def met(self) -> bool:
        return self.reply is not None or self.talked_on

    @property
    def latency_s(self) -> float | None:
        return self.reply.start - self.turn.end if self.reply and self.reply.start >= self.turn.end else None


@dataclass(frozen=True)
class Dialogue:
    """Each side's stretches of speech, in order."""

    caller: Sequence[Span]
    agent: Sequence[Span]
    turns: Sequence[Turn]
    duration_s: float
    repeats: Sequence[Span] = ()  # of the agent's speech, which answer nothing
    stops: Sequence[float] = ()  # where a sound that was no turn cut the agent off
    hung_up: bool = False  # the agent ended the call
    # Whether the agent's stretch asks the caller to wait. None where its words are not known.
    is_holding_line: Callable[[Span], bool | None] = lambda stretch: None

    @cached_property
    def spoken(self) -> list[Span]:
        return [stretch for stretch in self.agent if stretch.duration >= BLIP_S]

    @cached_property
    def waits(self) -> list[Wait]:
        repeats = join(Span(start - BLIP_S, end) for start, end in self.repeats)
        fresh = [stretch for stretch in self.spoken if not span_at(repeats, stretch.start)]
        waits = []
        for turn in self.turns:
            until_s = min(_next(self.caller, turn.end).start, self.duration_s)
            going_on = span_at(fresh, turn.end + _STOPPING_S)
            own = _next(fresh, turn.end)
            if going_on and max(turn.start, turn.end - _STOPPING_S) <= going_on.start < turn.end:
                own = going_on  # a reply that came a little early
            reply = own if own.start < until_s else None
            talked_on = (going_on is not None and going_on.start < turn.end) or self._talked_through(turn)
            waits.append(Wait(turn, until_s, reply, talked_on))
        return waits

    def _talked_through(self, turn: Turn) -> bool:
        """Whether it finished its own speech about when a cut-in ended. That is a failure to stop."""
        stretch = span_at(self.spoken, turn.start + BLIP_S)
        if not stretch or stretch.end < turn.end - _STOPPING_S:
            return False
        return turn.ignored or stretch.end - turn.start >= _SLOWEST_STOP_S

    @cached_property
    def unanswered(self) -> list[Wait]:
        """The wait must be long for this agent, since a caller may well pause for longer than a quick one."""
        latencies = [wait.latency_s for wait in self.waits if wait.latency_s is not None]
        least_s = max(_LEAST_WAIT_S, _TIMES_USUAL * median(latencies or [0]))

        def long_enough(wait: Wait) -> bool:
            if wait.until_s < self.duration_s:
                return wait.span.duration >= least_s
            return not self.hung_up and wait.span.duration >= max(least_s, wait.turn.least_last_wait_s)

        return [wait for wait in self.waits if not wait.met and long_enough(wait)]

    def faults(self) -> list[Fault]:
        """All but dead air, which is among the `silences`."""
        return [*self._went_silent(), *map(self._as_unanswered, self.unanswered), *self._slowing()]

    def _as_unanswered(self, wait: Wait) -> Fault:
        moment = fault("unanswered", wait.span)
        if wait.turn.end + _STOPPING_S >= self._silent_from_s:
            moment["due_to"] = "went_silent"
        elif any(wait.span.overlaps(repeat) for repeat in self.repeats):
            moment["due_to"] = "repeated_reply"
        return moment

    @cached_property
    def _silent_from_s(self) -> float:
        """When it went silent for good, or infinity."""
        last_s = self.spoken[-1].end if self.spoken else self.caller[0].start if self.caller else 0.0
        after = [wait for wait in self.unanswered if wait.turn.end + _STOPPING_S >= last_s]
        # One turn may just have been missed.
        is_sure = len(after) > 1 or (after and (after[0].span.duration >= _SILENT_S or not self.spoken))
        return last_s if is_sure else inf

    def _went_silent(self) -> Iterator[Fault]:
        if self._silent_from_s < inf:
            turns = sum(turn.end + _STOPPING_S >= self._silent_from_s for turn in self.turns)
            yield {**fault("went_silent", Span(self._silent_from_s, self.duration_s)), "turns": turns}

    def _slowing(self) -> Iterator[Fault]:
        """A rise that a t test on the correlation finds. Theil and Sen's line gives its size."""
        timed = [wait for wait in self.waits if wait.latency_s is not None]
        timed = timed[:: 1 + len(timed) // _MAX_TREND_POINTS]
        latencies, n = np.array([wait.latency_s for wait in timed], float), len(timed)
        if n < _LEAST_REPLIES or np.ptp(latencies) < _SURE_RISES[0][0]:
            return
        r = float(np.corrcoef(np.arange(n), latencies)[0, 1])
        by_chance = t_tail(r * sqrt((n - 2) / max(1 - r * r, 1e-12)), n - 2)
        if by_chance > _SURE_RISES[-1][1]:
            return
        i, j = np.triu_indices(n, 1)
        slope = float(np.median((latencies[j] - latencies[i]) / (j - i)))
        first_s = max(0.0, float(np.median(latencies - slope * np.arange(n))))
        rise_s = slope * (n - 1)
        if any(rise_s >= least_s and by_chance <= most for least_s, most in _SURE_RISES):
            last = fault("slowing", Span(timed[-1].turn.end, timed[-1].turn.end + float(latencies[-1])))
            yield {**last, "from_ms": round(1000 * first_s), "to_ms": round(1000 * (first_s + rise_s))}

    def silences(self, least_s: float) -> Iterator[Fault]:
        """Those between the first and the last speech, each with the side that was waited for."""
        speech = [*self.caller, *self.spoken]
        if not speech:
            return
        unanswered = set(self.unanswered)
        end_s = max(span.end for span in speech)
        if not self.hung_up and (self._was_stopped(end_s) or self._follows_holding_line(end_s, None)):
            end_s = self.duration_s
        for gap in gaps(speech, Span(min(speech).start, end_s)):
            if round(gap.duration, 4) < least_s:
                continue
            moment: Fault = {**fault("dead_air", gap), "waiting_for": "agent"}
            wait = self._wait_at(gap.start)
            if wait in unanswered or (gap.start >= self._silent_from_s and self._was_stopped(gap.start)):
                moment["excused"] = "counted_as_unanswered"
            elif self._follows_holding_line(gap.start, wait):
                if gap.duration < AFTER_HOLDING_LINE_S:
                    moment["excused"] = "holding_line"
            elif not (self._was_stopped(gap.start) or (wait and self._is_owed(wait, gap.start))):
                moment["waiting_for"] = "caller"
            yield moment

    def _follows_holding_line(self, t: float, wait: Wait | None) -> bool:
        if wait and wait.reply and wait.reply.end == t:
            return self.holding_line(wait)
        stretch = span_at(self.spoken, t)
        return bool(stretch and self.is_holding_line(stretch))

    def holding_line(self, wait: Wait) -> bool:
        """Without words: a short reply, and then a longer one that nobody asked for.

        A prompt such as "are you still there?" is shorter than the question that it follows.
        """
        if not wait.reply:
            return False
        if (by_words := self.is_holding_line(wait.reply)) is not None:
            return by_words
        answer = self.answer_after(wait)
        if not answer or wait.reply.duration > _HOLDING_LINE_S:
            return False
        return answer.duration >= _ANSWER_TIMES_LONGER * wait.reply.duration

    def answer_after(self, wait: Wait) -> Span | None:
        """The agent's next stretch after its reply, if the caller had said nothing."""
        following = _next(self.spoken, wait.reply.end) if wait.reply else None
        return following if following and following.start < wait.until_s else None

    def _wait_at(self, t: float) -> Wait | None:
        i = bisect_right(self.waits, t, key=lambda wait: wait.turn.end)
        return self.waits[i - 1] if i and t < self.waits[i - 1].until_s else None

    @staticmethod
    def _is_owed(wait: Wait, t: float) -> bool:
        return not wait.talked_on and (wait.reply is None or wait.reply.start > t)

    def _was_stopped(self, silent_from_s: float) -> bool:
        """Whether the agent's last speech before then was cut off, with no turn of the caller's since."""
        i = bisect_right(self.spoken, silent_from_s, key=lambda stretch: stretch.end)
        if not i or not any(abs(self.spoken[i - 1].end - t) < BLIP_S for t in self.stops):
            return False
        return not any(self.spoken[i - 1].end < turn.end <= silent_from_s for turn in self.turns)


def _next(stretches: Sequence[Span], t: float) -> Span:
    i = bisect_left(stretches, t, key=lambda stretch: stretch.start)
    return stretches[i] if i < len(stretches) else Span(inf, inf)
