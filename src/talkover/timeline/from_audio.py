"""The timeline of a recording or a mono mix, in which the caller's turns must be inferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

from talkover.audio.transcribe import Word, words_in
from talkover.core.phrases import is_goodbye, is_holding_line
from talkover.core.spans import Span, Timeline
from talkover.timeline import rules
from talkover.timeline.acknowledgements import is_backchannel, keeps_the_turn
from talkover.timeline.call import CallTimeline, Defect, Overlap, Silence, Stop, Turn
from talkover.timeline.exclusions import masking
from talkover.timeline.rules import Rules
from talkover.timeline.waits import Waiting


@dataclass(frozen=True)
class Side:
    speech: Sequence[Span]
    words: Sequence[Word] = ()

    def text(self, stretch: Span) -> str:
        return " ".join(word.text for word in words_in(self.words, stretch))


def from_audio(
    caller: Side,
    agent: Side,
    duration_s: float,
    settings: Rules | None = None,
    *,
    defects: Sequence[Defect] = (),
    cuts: Sequence[float] = (),
    masked: Sequence[Span] = (),
) -> CallTimeline:
    """`cuts` are where the agent's speech ends in a loud sound."""
    call = _RecordedCall(caller, agent, duration_s, settings or Rules(), defects, cuts)
    return CallTimeline(
        duration_s,
        caller=call.asked,
        agent=call.said,
        stretches=call.said,
        overlaps=call.overlaps,
        waits=call.waiting.waits,
        silences=list(call.silences()),
        gone_silent_s=call.waiting.gone_silent_s,
        defects=defects,
        masked=Timeline(masked),
        exclusions=[masking(masked)],
        agent_words=agent.words,
        collision=call.collision,
    )


def is_over(stretch: Span, duration_s: float, settings: Rules) -> bool:
    """Whether the stretch surely ended before the recording did."""
    return duration_s - stretch.end >= settings.join_s


@dataclass(frozen=True)
class _RecordedCall:
    caller: Side
    agent: Side
    duration_s: float
    settings: Rules
    defects: Sequence[Defect]
    cuts: Sequence[float]

    @cached_property
    def asked(self) -> Timeline:
        """The caller's stretches."""
        return Timeline(self.caller.speech).joined(self.settings.join_s)

    @cached_property
    def said(self) -> Timeline:
        """The agent's stretches."""
        return Timeline(self.agent.speech).joined(self.settings.join_s)

    @cached_property
    def collision(self) -> Span | None:
        if not (self.asked and self.said):
            return None
        caller, agent = self.asked[0], self.said[0]
        return (
            caller if caller.overlaps(agent) and abs(caller.start - agent.start) < rules.COLLISION_S else None
        )

    @cached_property
    def overlaps(self) -> list[Overlap]:
        found = []
        for stretch in self.asked:
            if not (agent := self.said.last_begun_before(stretch.start)):
                continue
            words = words_in(self.caller.words, stretch)
            kind = "backchannel" if is_backchannel(stretch, words, self.settings) else "cut_in"
            text = self.caller.text(stretch) if words else None
            if stretch.start < agent.end:
                found.append(Overlap(kind, stretch, self._stop(agent, stretch.start), text))
            elif kind == "backchannel" and stretch.start - agent.end <= self.settings.late_backchannel_s:
                found.append(Overlap(kind, stretch, None, text, is_late=True))
        return found

    def _stop(self, agent: Span, t: float) -> Stop | None:
        if agent.end - t > self.settings.stop_within_s:
            return Stop(False)
        return (
            Stop(True, round((agent.end - t) * 1000, 1))
            if is_over(agent, self.duration_s, self.settings)
            else None
        )

    @cached_property
    def waiting(self) -> Waiting:
        spoken = Timeline(stretch for stretch in self.asked if stretch.duration >= rules.BLIP_S)
        short = {overlap.span: overlap for overlap in self.overlaps if overlap.kind == "backchannel"}
        turns = [
            self._as_turn(stretch)
            for stretch, after in pairwise([*spoken, Span(inf, inf)])
            if stretch != self.collision
            and not keeps_the_turn(self.caller.text(stretch))
            and (stretch not in short or self._was_answered(stretch, after))
        ]
        ends = [
            overlap.span.start + overlap.stop.after_ms / 1000
            for overlap in short.values()
            if overlap.stop and overlap.stop.after_ms and overlap.text is not None
        ]
        return Waiting(
            spoken,
            self.said,
            turns,
            self.duration_s,
            repeats=[defect.span for defect in self.defects if defect.kind == "repeated_reply"],
            stops=[end for end in ends if any(abs(end - cut) < rules.BLIP_S for cut in self.cuts)],
            is_holding_line=self._is_holding_line,
        )

    def _as_turn(self, stretch: Span) -> Turn:
        if is_goodbye(self.caller.text(stretch)):
            return Turn(*stretch, least_last_wait_s=inf)
        may_be_goodbye = stretch.duration <= rules.LONGEST_GOODBYE_S
        return Turn(*stretch, rules.LAST_WAIT_AFTER_GOODBYE_S if may_be_goodbye else rules.LAST_WAIT_S)

    def _was_answered(self, stretch: Span, next_stretch: Span) -> bool:
        """Whether a short sound outlasted the agent's speech, and the agent spoke next."""
        before, after = self.said.last_begun_before(stretch.end), self.said.first_from(stretch.end)
        return bool(before and after and before.end < stretch.end and after.start < next_stretch.start)

    def _is_holding_line(self, stretch: Span) -> bool | None:
        if not (text := self.agent.text(stretch)):
            return None
        return is_holding_line(text) or is_backchannel(
            stretch, words_in(self.agent.words, stretch), self.settings
        )

    def silences(self) -> Iterator[Silence]:
        for silence in self.waiting.silences(self.settings.dead_air_s):
            is_brief = silence.is_dead_air and round(silence.span.duration, 4) < rules.LONGEST_PAUSE_S
            if is_brief and self._caller_went_on(silence.span.end):  # so it may have been their own pause
                silence = silence._replace(excuse="caller_went_on")
            yield silence

    def _caller_went_on(self, reply_s: float) -> bool:
        """Whether the caller took the turn back: they spoke at length, or outlasted the reply."""
        following = self.waiting.caller.last_begun_before(reply_s + rules.WENT_ON_S)
        reply = self.said.last_begun_before(reply_s + rules.BLIP_S)
        if not following or not reply or following.start < reply_s:
            return False
        return (
            following.duration >= self.settings.backchannel_s or following.start < reply.end < following.end
        )
