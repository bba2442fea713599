"""Who was kept waiting, and for how long."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import median

from talkover.core.spans import Span, Timeline, gaps
from talkover.timeline import rules
from talkover.timeline.call import Silence, Turn, Wait

_NEVER = Span(inf, inf)


@dataclass(frozen=True)
class Waiting:
    """The rules for a live call and a recording alike."""

    caller: Timeline
    stretches: Timeline  # the agent's
    turns: Sequence[Turn]
    duration_s: float
    repeats: Sequence[Span] = ()  # of the agent's speech, which answer nothing
    stops: Sequence[float] = ()  # where a sound that was no turn cut the agent off
    hung_up: bool = False  # the agent ended the call
    # Whether the agent's stretch asks the caller to wait. None where its words are not known.
    is_holding_line: Callable[[Span], bool | None] = lambda stretch: None

    @cached_property
    def spoken(self) -> Timeline:
        return Timeline(stretch for stretch in self.stretches if stretch.duration >= rules.BLIP_S)

    @cached_property
    def waits(self) -> list[Wait]:
        repeats = Timeline(Span(start - rules.BLIP_S, end) for start, end in self.repeats).joined()
        fresh = Timeline(stretch for stretch in self.spoken if not repeats.at(stretch.start))
        waits = [self._wait_after(turn, fresh) for turn in self.turns]
        # The wait must be long for this agent, since a caller may well pause for longer than a quick one.
        usual_s = median([wait.latency_s for wait in waits if wait.latency_s is not None] or [0])
        least_s = max(rules.LEAST_UNANSWERED_S, rules.TIMES_USUAL_WAIT * usual_s)
        return [wait._replace(unanswered=self._is_unanswered(wait, least_s)) for wait in waits]

    def _wait_after(self, turn: Turn, fresh: Timeline) -> Wait:
        until_s = min((self.caller.first_from(turn.end) or _NEVER).start, self.duration_s)
        going_on = fresh.at(turn.end + rules.STOPPING_S)
        first = fresh.first_from(turn.end) or _NEVER
        if going_on and max(turn.start, turn.end - rules.STOPPING_S) <= going_on.start < turn.end:
            first = going_on  # a reply that came a little early
        talked_on = (going_on is not None and going_on.start < turn.end) or self._talked_through(turn)
        if first.start >= until_s:
            return Wait(turn, until_s, None, talked_on)
        after = self.spoken.first_from(first.end) or _NEVER
        following = after if after.start < until_s else None
        return Wait(turn, until_s, first, talked_on, self._holds(first, following), following)

    def _talked_through(self, turn: Turn) -> bool:
        """Whether it finished its own speech about when a cut-in ended. That is a failure to stop."""
        stretch = self.spoken.at(turn.start + rules.BLIP_S)
        if not stretch or stretch.end < turn.end - rules.STOPPING_S:
            return False
        return turn.ignored or stretch.end - turn.start >= rules.SLOWEST_STOP_S

    def _holds(self, reply: Span, following: Span | None) -> bool:
        """Without words, a holding line is a short reply, and then a longer one that nobody asked for."""
        if (by_words := self.is_holding_line(reply)) is not None:
            return by_words
        if not following or reply.duration > rules.LONGEST_EXCUSING_LINE_S:
            return False
        return following.duration >= rules.ANSWER_TIMES_LONGER * reply.duration

    def _is_unanswered(self, wait: Wait, least_s: float) -> bool:
        if wait.met:
            return False
        if wait.until_s < self.duration_s:
            return wait.span.duration >= least_s
        return not self.hung_up and wait.span.duration >= max(least_s, wait.turn.least_last_wait_s)

    @cached_property
    def gone_silent_s(self) -> float | None:
        """When it went silent for good."""
        last_s = self.spoken[-1].end if self.spoken else self.caller[0].start if self.caller else 0.0
        after = [wait for wait in self.waits if wait.unanswered and comes_after(wait.turn, last_s)]
        if len(after) == 1 and self.spoken and after[0].span.duration < rules.GONE_SILENT_S:
            return None  # one turn may just have been missed
        return last_s if after else None

    def silences(self, least_s: float) -> Iterator[Silence]:
        """Those between the first and the last speech, each with the side that was waited for."""
        if not (speech := [*self.caller, *self.spoken]):
            return
        end_s = max(span.end for span in speech)
        if not self.hung_up and (self._was_stopped(end_s) or self._follows_holding_line(end_s, None)):
            end_s = self.duration_s
        for gap in gaps(speech, Span(min(speech).start, end_s)):
            if round(gap.duration, 4) >= least_s:
                yield self._silence(gap)

    def _silence(self, gap: Span) -> Silence:
        wait, was_stopped = self._wait_at(gap.start), self._was_stopped(gap.start)
        is_gone = self.gone_silent_s is not None and gap.start >= self.gone_silent_s
        if (wait and wait.unanswered) or (is_gone and was_stopped):
            return Silence(gap, "agent", "counted_as_unanswered")
        if self._follows_holding_line(gap.start, wait):
            return Silence(
                gap, "agent", "holding_line" if gap.duration < rules.AFTER_HOLDING_LINE_S else None
            )
        is_owed = wait and not wait.talked_on and (wait.reply is None or wait.reply.start > gap.start)
        return Silence(gap, "agent" if was_stopped or is_owed else "caller")

    def _follows_holding_line(self, t: float, wait: Wait | None) -> bool:
        if wait and wait.reply and wait.reply.end == t:
            return wait.held
        stretch = self.spoken.at(t)
        return bool(stretch and self.is_holding_line(stretch))

    def _wait_at(self, t: float) -> Wait | None:
        i = bisect_right(self.waits, t, key=lambda wait: wait.turn.end)
        return self.waits[i - 1] if i and t < self.waits[i - 1].until_s else None

    def _was_stopped(self, silent_from_s: float) -> bool:
        """Whether the agent's last speech before then was cut off, with no turn of the caller's since."""
        last = self.spoken.last_ended_by(silent_from_s)
        if not last or not any(abs(last.end - t) < rules.BLIP_S for t in self.stops):
            return False
        return not any(last.end < turn.end <= silent_from_s for turn in self.turns)


def comes_after(turn: Turn, last_word_s: float) -> bool:
    """Whether the agent's last word was too soon to be a reply to this turn."""
    return turn.end + rules.STOPPING_S >= last_word_s
