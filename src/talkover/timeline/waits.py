"""Who was kept waiting, and for how long."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import median

from talkover.core import rules
from talkover.core.spans import Span, Timeline, gaps
from talkover.timeline.call import Reply, Silence, Turn, Wait

_NEVER = Span(inf, inf)


@dataclass(frozen=True)
class Waiting:
    """The rules for a live call and a recording alike."""

    caller: Timeline
    spoken: Timeline  # the agent's stretches, without blips
    replies: Sequence[Reply]
    turns: Sequence[Turn]
    duration_s: float
    stops: Sequence[float] = ()  # where a sound that was no turn cut the agent off
    hung_up: bool = False  # the agent ended the call

    @cached_property
    def waits(self) -> list[Wait]:
        fresh = {reply.span: reply for reply in self.replies if reply.role != "repeat"}
        spans = Timeline(fresh)
        answers = Timeline(reply.span for reply in self.replies if reply.role == "answer")
        waits = [self._wait_after(turn, spans, answers) for turn in self.turns]
        # The wait must be long for this agent, since a caller may well pause for longer than a quick one.
        usual_s = median([wait.latency_s for wait in waits if wait.latency_s is not None] or [0])
        least_s = max(rules.LEAST_UNANSWERED_S, rules.TIMES_USUAL_WAIT * usual_s)
        return [
            wait._replace(
                held=wait.reply is not None and fresh[wait.reply].role == "holding_line",
                unanswered=self._is_unanswered(wait, least_s),
            )
            for wait in waits
        ]

    def _wait_after(self, turn: Turn, fresh: Timeline, answers: Timeline) -> Wait:
        until_s = min((self.caller.first_from(turn.end) or _NEVER).start, self.duration_s)
        going_on = fresh.at(turn.end + rules.STOPPING_S)
        first = fresh.first_from(turn.end) or _NEVER
        if going_on and max(turn.start, turn.end - rules.STOPPING_S) <= going_on.start < turn.end:
            first = going_on  # a reply that came a little early
        talked_on = (going_on is not None and going_on.start < turn.end) or self._talked_through(turn)
        if first.start >= until_s:
            return Wait(turn, until_s, None, talked_on)
        answer = answers.first_from(first.start) or _NEVER
        return Wait(turn, until_s, first, talked_on, answer=answer if answer.start < until_s else None)

    def _talked_through(self, turn: Turn) -> bool:
        """Whether it finished its own speech about when a cut-in ended. That is a failure to stop."""
        stretch = self.spoken.at(turn.start + rules.BLIP_S)
        if not stretch or stretch.end < turn.end - rules.STOPPING_S:
            return False
        return turn.ignored or stretch.end - turn.start >= rules.SLOWEST_STOP_S

    def _is_unanswered(self, wait: Wait, least_s: float) -> bool:
        speaks_again = self.spoken.first_from(wait.turn.end) is not None
        if wait.met or (speaks_again and self._holding_since(wait.turn.end + rules.STOPPING_S)):
            return False
        if speaks_again and not wait.turn.is_over:
            least_s = max(least_s, rules.LONGEST_PAUSE_S)
        if wait.until_s < self.duration_s:
            return wait.span.duration >= least_s
        return not self.hung_up and wait.span.duration >= max(least_s, wait.turn.least_last_wait_s)

    def _holding_since(self, t: float) -> float | None:
        """The end of the agent's last reply before then, if it asked the caller to wait."""
        i = bisect_right(self.replies, t, key=lambda reply: reply.span.start)
        return self.replies[i - 1].span.end if i and self.replies[i - 1].asks_to_wait else None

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
        # An "okay" does not end the wait after a holding line.
        caller = (
            s for s in self.caller if s.duration >= rules.SHORT_SOUND_S or not self._holding_since(s.start)
        )
        if not (speech := [*caller, *self.spoken]):
            return
        end_s = max(span.end for span in speech)
        if not self.hung_up and (self._was_stopped(end_s) or self._holding_since(end_s)):
            end_s = self.duration_s
        for gap in gaps(speech, Span(min(speech).start, end_s)):
            if round(gap.duration, 4) >= least_s:
                yield self._silence(gap)

    def _silence(self, gap: Span) -> Silence:
        wait, was_stopped = self._wait_at(gap.start), self._was_stopped(gap.start)
        is_gone = self.gone_silent_s is not None and gap.start >= self.gone_silent_s
        if (wait and wait.unanswered) or (is_gone and was_stopped):
            return Silence(gap, "agent", "counted_as_unanswered")
        if since_s := self._holding_since(gap.start):
            is_brief = gap.end - since_s < rules.AFTER_HOLDING_LINE_S
            return Silence(gap, "agent", "holding_line" if is_brief else None)
        is_owed = wait and not wait.talked_on and (wait.reply is None or wait.reply.start > gap.start)
        may_be_a_pause = wait and is_owed and not (wait.reply or wait.turn.is_over)
        if may_be_a_pause and not was_stopped and gap.duration < rules.LONGEST_PAUSE_S:
            return Silence(gap, "agent", "caller_went_on")
        return Silence(gap, "agent" if was_stopped or is_owed else "caller")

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
