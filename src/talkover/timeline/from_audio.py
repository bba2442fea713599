"""The timeline of a recording or a mono mix, in which the caller's turns must be inferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import inf

from talkover.audio.transcribe import Word, words_in
from talkover.core import rules
from talkover.core.phrases import is_goodbye, is_idle_prompt, wraps_up
from talkover.core.rules import Rules
from talkover.core.spans import Span, Timeline, crop, total
from talkover.platforms.log import Ending
from talkover.timeline.acknowledgements import is_backchannel, keeps_the_turn
from talkover.timeline.actions import said_over_a_tool
from talkover.timeline.call import (
    Actions,
    CallTimeline,
    Defect,
    HangUp,
    Overlap,
    Silence,
    Stop,
    Turn,
)
from talkover.timeline.defects import ends_in_a_cut
from talkover.timeline.exclusions import after_leave, in_its_pauses, masking, of_its_damage, too_faint_to_time
from talkover.timeline.from_log import Logged
from talkover.timeline.replies import find_replies, led_nowhere, took_its_leave_s
from talkover.timeline.sounds import blips, stretches
from talkover.timeline.waits import Waiting


@dataclass(frozen=True)
class Side:
    speech: Sequence[Span]
    words: Sequence[Word] = ()
    faint: Sequence[Span] = ()  # sounds among its speech that are far under its voice

    def text(self, stretch: Span) -> str:
        return " ".join(word.text for word in words_in(self.words, stretch))


@dataclass
class Evidence:
    """What only the samples show. A mono mix has none."""

    defects: list[Defect] = field(default_factory=list)
    cuts: list[float] = field(default_factory=list)  # where the agent's speech ends in a loud sound
    other_sounds: list[Span] = field(default_factory=list)
    stops: dict[float, Stop] = field(default_factory=dict)  # by the start of the caller's stretch
    masked: Sequence[Span] = ()
    hand_over_s: float | None = None  # the agent's last word, if another voice follows it


def from_audio(
    caller: Side,
    agent: Side,
    duration_s: float,
    settings: Rules | None = None,
    evidence: Evidence | None = None,
    logged: Logged | None = None,
    *,
    has_all_words: bool = False,
) -> CallTimeline:
    evidence, ending = evidence or Evidence(), logged.log.ending if logged else None
    actions = logged.actions if logged else Actions()
    call = _RecordedCall(caller, agent, duration_s, settings or Rules(), evidence, actions)
    hand_over_s = (logged and logged.hand_over_s(call.said)) or evidence.hand_over_s
    leave_s = hand_over_s or took_its_leave_s(call.waiting.replies)
    return CallTimeline(
        duration_s,
        caller=call.asked,
        agent=call.said,
        stretches=call.said,
        overlaps=call.overlaps,
        replies=call.waiting.replies,
        waits=call.waiting.waits,
        silences=list(call.silences()),
        gone_silent_s=call.waiting.gone_silent_s,
        defects=evidence.defects,
        other_sounds=Timeline(evidence.other_sounds).joined(),
        masked=Timeline(evidence.masked),
        exclusions=[
            masking(evidence.masked, evidence.defects),
            after_leave(leave_s),
            in_its_pauses(call.said, call.asked),
            *of_its_damage(evidence.defects),
            too_faint_to_time(evidence.defects),
        ],
        actions=actions,
        hang_up=HangUp(duration_s, None, leave_s is None and call.left_the_caller(ending))
        if ending
        else None,
        caller_words=caller.words,
        has_all_words=has_all_words,
        ending=ending,
        talk_overs=list(call.talk_overs()),
        collision=call.collision,
    )


def both_stretches(caller: Side, agent: Side, join_s: float) -> tuple[Timeline, Timeline]:
    """A caller's short, faint sound over the agent's speech is kept, since many a "mm-hmm" is one."""
    said = stretches(agent.speech, agent.faint, join_s)
    faint = [s for s in caller.faint if s.duration > rules.LONGEST_STRAY_S or not said.overlaps(s)]
    return stretches(caller.speech, faint, join_s), said


def is_over(stretch: Span, duration_s: float, settings: Rules) -> bool:
    """Whether the stretch surely ended before the recording did."""
    return duration_s - stretch.end >= settings.join_s


@dataclass(frozen=True)
class _RecordedCall:
    caller: Side
    agent: Side
    duration_s: float
    settings: Rules
    evidence: Evidence
    actions: Actions

    @cached_property
    def _stretches(self) -> tuple[Timeline, Timeline]:
        return both_stretches(self.caller, self.agent, self.settings.join_s)

    @property
    def asked(self) -> Timeline:
        """The caller's stretches."""
        return self._stretches[0]

    @property
    def said(self) -> Timeline:
        """The agent's stretches."""
        return self._stretches[1]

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
        for stretch in sorted(
            [*self.asked, *(s for s in blips(self.caller.speech) if not self.asked.overlaps(s))]
        ):
            if not (agent := self.said.last_begun_before(stretch.start)):
                continue
            words = words_in(self.caller.words, stretch)
            kind = "backchannel" if is_backchannel(stretch, words, self.settings) else "cut_in"
            overlap = Overlap(kind, stretch, None, self.caller.text(stretch) if words else None)
            if stretch.start < agent.end:
                found.append(
                    overlap._replace(
                        stop=self.evidence.stops.get(round(stretch.start, 4)),
                        falls_silent=self._falls_silent(agent, stretch.start),
                        void="too_short_to_be_a_word" if stretch.duration < rules.BLIP_S else None,
                    )
                )
            elif kind == "backchannel" and stretch.start - agent.end <= self.settings.late_backchannel_s:
                found.append(overlap._replace(void="the_agent_had_just_finished"))
        return found

    def _falls_silent(self, agent: Span, t: float) -> Stop | None:
        if agent.end - t > self.settings.stop_within_s:
            return Stop(False)
        if not is_over(agent, self.duration_s, self.settings):
            return None
        return Stop(True, round((agent.end - t) * 1000, 1))

    def talk_overs(self) -> Iterator[Span]:
        """The part of each that lies over the caller's stretch."""
        for stretch in self.said:
            caller = self.asked.last_begun_before(stretch.start)
            if caller and stretch.start < caller.end and not self._only_listens(stretch):
                yield Span(stretch.start, min(stretch.end, caller.end))

    def _only_listens(self, stretch: Span) -> bool:
        """A false start is as short as a backchannel. But it is cut off, or has nothing to acknowledge."""
        words = words_in(self.agent.words, stretch)
        heard = crop(self.asked, Span(stretch.start - rules.LONGEST_ACKNOWLEDGEMENT_S, stretch.start))
        is_false_start = ends_in_a_cut(stretch, self.evidence.cuts) or total(heard) < rules.STOPPING_S
        return is_backchannel(stretch, words, self.settings) and bool(words or not is_false_start)

    @cached_property
    def waiting(self) -> Waiting:
        overlaps = {overlap.span: overlap for overlap in self.overlaps}
        short = {span: overlap for span, overlap in overlaps.items() if overlap.kind == "backchannel"}
        turns = [
            self._as_turn(stretch, after, overlaps.get(stretch))
            for stretch, after in pairwise([*self.asked, Span(inf, inf)])
            if stretch != self.collision
            and not keeps_the_turn(self.caller.text(stretch))
            and (stretch not in short or self._was_answered(stretch, after))
        ]
        stops = [
            overlap.span.start + (overlap.stop.after_ms or 0) / 1000
            for overlap in short.values()
            if overlap.stop and overlap.stop.stopped and overlap.text is not None
        ]
        repeats = [defect.span for defect in self.evidence.defects if defect.kind == "repeated_reply"]
        over_a_tool = said_over_a_tool(self.said, self.asked, self.actions.tools, self.agent.text)
        holding = [*over_a_tool, *(s for s in led_nowhere(self.said, self.asked) if not self.agent.text(s))]
        replies = find_replies(
            self.said, self.asked, turns, self.agent.text, repeats=repeats, holding=holding
        )
        return Waiting(self.asked, self.said, replies, turns, self.duration_s, stops)

    def _as_turn(self, stretch: Span, after: Span, overlap: Overlap | None) -> Turn:
        text = self.caller.text(stretch)
        last_wait_s = rules.LAST_WAIT_S
        if is_goodbye(text):
            last_wait_s = inf
        elif stretch.duration <= rules.LONGEST_GOODBYE_S:
            last_wait_s = rules.LAST_WAIT_AFTER_GOODBYE_S
        ignored = bool(overlap and overlap.stop and not overlap.stop.stopped)
        then = self.caller.text(after)
        is_over = text.endswith("?") or is_idle_prompt(then) or then.lower().startswith("hello")
        return Turn(*stretch, last_wait_s, ignored, is_over)

    def _was_answered(self, stretch: Span, next_stretch: Span) -> bool:
        """Whether a short sound outlasted the agent's speech, and the agent spoke next."""
        before, after = self.said.last_begun_before(stretch.end), self.said.first_from(stretch.end)
        return bool(before and after and before.end < stretch.end and after.start < next_stretch.start)

    def left_the_caller(self, ending: Ending) -> bool:
        """Whether the call ended by an error, or by the agent while it owed an answer."""
        last = self.waiting.waits[-1] if self.waiting.waits else None
        is_owed = (
            last and not last.met and not wraps_up(self.caller.text(Span(last.turn.start, last.turn.end)))
        )
        has_said_goodbye = any(is_goodbye(reply.words or "") for reply in self.waiting.replies[-2:])
        return not has_said_goodbye and (ending == "error" or (ending == "agent" and bool(is_owed)))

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
