"""A recorded call's moments, from each side's stretches of speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

from talkover.audio.transcribe import Word
from talkover.core.errors import InputError
from talkover.core.phrases import is_goodbye, is_holding_line
from talkover.core.spans import Span, crop, gaps, total
from talkover.core.typed import Stored
from talkover.suites.faults.kinds import Fault, faults_in, is_fault, span_of
from talkover.suites.faults.waits import BLIP_S, Dialogue, Turn
from talkover.suites.listening.metrics import words_in
from talkover.suites.recorded.kinds import OPENING, Overlap, RecordedMoment, Reply, TalkOver
from talkover.suites.recorded.words import is_acknowledgement, keeps_the_turn

_MAX_ACKNOWLEDGEMENT_S = 3.0  # anything longer has words that the recogniser missed
_MAX_SETTING_S = 60
_COLLISION_S = 1.0
WENT_ON_S = 1.5  # a caller who speaks again this soon into a reply had not finished
_LONGEST_PAUSE_S = 5.0
# A recording runs on for a while after a goodbye, which is short.
_GOODBYE_S, _LAST_WAIT_S, _LAST_WAIT_AFTER_SHORT_S = 1.2, 4.0, 8.0


@dataclass(frozen=True)
class Rules:
    join_s: float = 0.75  # one side's speech with shorter gaps is one stretch
    backchannel_s: float = 1.0
    late_backchannel_s: float = 0.3  # after the agent's end
    stop_within_s: float = 3.0
    dead_air_s: float = 3.0

    def __post_init__(self) -> None:
        for name, seconds in asdict(self).items():
            if not 0 <= seconds <= _MAX_SETTING_S:
                flag = "--" + name.removesuffix("_s").replace("_", "-")
                raise InputError(f"{flag} cannot be {seconds:g}. Choose from 0 to {_MAX_SETTING_S} seconds.")

    def __str__(self) -> str:
        return ",".join(f"{name.removesuffix('_s')}={seconds:g}s" for name, seconds in asdict(self).items())


class BaseRate(Stored):
    undisturbed_s: float
    ending_s: float


@dataclass(frozen=True)
class Timelines:
    caller: Sequence[Span]  # stretches, in order
    agent: Sequence[Span]
    duration_s: float
    rules: Rules = Rules()
    caller_words: Sequence[Word] = ()
    agent_words: Sequence[Word] = ()
    sound_faults: Sequence[Fault] = ()
    cuts: Sequence[float] = ()  # where the agent was cut off in a loud sound

    def moments(self) -> list[RecordedMoment]:
        found: list[RecordedMoment] = [*self.overlaps, *self._from_agent(), *self.sound_faults]
        if not faults_in(self.sound_faults, "no_speech"):  # or it may well have answered
            found += [*self._silences(), *self.dialogue.faults()]
        return sorted(found, key=lambda moment: moment["at_s"])

    @cached_property
    def overlaps(self) -> list[Overlap]:
        return list(self._from_caller())

    @cached_property
    def _collision(self) -> Span | None:
        """The caller's first stretch, if both sides began the call at once. Neither is to blame for that."""
        if not (self.caller and self.agent):
            return None
        caller, agent = self.caller[0], self.agent[0]
        return caller if caller.overlaps(agent) and abs(caller.start - agent.start) < _COLLISION_S else None

    @cached_property
    def dialogue(self) -> Dialogue:
        spoken = [stretch for stretch in self.caller if stretch.duration >= BLIP_S]
        short = {m["at_s"]: m for m in self.overlaps if m["kind"] == "backchannel"}
        turns = [
            self._as_turn(stretch)
            for stretch, after in pairwise([*spoken, Span(inf, inf)])
            if stretch != self._collision
            and not keeps_the_turn(self._text(self.caller_words, stretch))
            and (stretch.start not in short or self._was_answered(stretch, after))
        ]
        ends = (m["at_s"] + m["stop_ms"] / 1000 for m in short.values() if m["stop_ms"] and "text" in m)
        return Dialogue(
            spoken,
            self.agent,
            turns,
            self.duration_s,
            repeats=[span_of(moment) for moment in faults_in(self.sound_faults, "repeated_reply")],
            stops=[end for end in ends if any(abs(end - cut) < BLIP_S for cut in self.cuts)],
            is_holding_line=self._is_holding_line,
        )

    def _silences(self) -> Iterator[Fault]:
        for moment in self.dialogue.silences(self.rules.dead_air_s):
            is_brief = is_fault(moment) and moment["duration_s"] < _LONGEST_PAUSE_S
            if is_brief and self._caller_went_on(span_of(moment).end):
                moment["excused"] = "caller_went_on"  # so it may have been their own pause
            yield moment

    def _caller_went_on(self, reply_s: float) -> bool:
        """Whether the caller took the turn back: they spoke at length, or outlasted the reply."""
        following = _begun_before(self.dialogue.caller, reply_s + WENT_ON_S)
        reply = _begun_before(self.agent, reply_s + BLIP_S)
        if not following or not reply or following.start < reply_s:
            return False
        return following.duration >= self.rules.backchannel_s or following.start < reply.end < following.end

    def _as_turn(self, stretch: Span) -> Turn:
        if is_goodbye(self._text(self.caller_words, stretch)):
            return Turn(*stretch, least_last_wait_s=inf)
        return Turn(*stretch, _LAST_WAIT_S if stretch.duration > _GOODBYE_S else _LAST_WAIT_AFTER_SHORT_S)

    def _was_answered(self, stretch: Span, next_stretch: Span) -> bool:
        """Whether a short sound outlasted the agent's speech, and the agent spoke next."""
        i = bisect_left(self.agent, stretch.end, key=lambda span: span.start)
        return 0 < i < len(self.agent) and (
            self.agent[i - 1].end < stretch.end and self.agent[i].start < next_stretch.start
        )

    def _is_holding_line(self, stretch: Span) -> bool | None:
        text = self._text(self.agent_words, stretch)
        if not text:
            return None
        return is_holding_line(text) or self._is_backchannel(stretch, words_in(self.agent_words, stretch))

    @staticmethod
    def _text(words: Sequence[Word], stretch: Span) -> str:
        return " ".join(word.text for word in words_in(words, stretch))

    def _from_caller(self) -> Iterator[Overlap]:
        for stretch in self.caller:
            if not (agent := _begun_before(self.agent, stretch.start)):
                continue
            said = words_in(self.caller_words, stretch)
            is_backchannel, inside = self._is_backchannel(stretch, said), stretch.start < agent.end
            if not inside and not (
                is_backchannel and stretch.start - agent.end <= self.rules.late_backchannel_s
            ):
                continue
            stopped = self._stopped(agent, stretch.start) if inside else None
            moment = Overlap(
                kind="backchannel" if is_backchannel else "cut_in",
                at_s=stretch.start,
                duration_s=round(stretch.duration, 4),
                stopped=stopped,
                stop_ms=_ms(agent.end - stretch.start) if stopped else None,
                told_by="words" if said else "timing",
            )
            if said:
                moment["text"] = " ".join(word.text for word in said)
            if not inside:
                moment["dropped"] = "the_agent_had_just_finished"
            if stretch == self._collision:
                moment["dropped"] = OPENING
            yield moment

    def _is_backchannel(self, stretch: Span, said: Sequence[Word]) -> bool:
        if not said:
            return stretch.duration < self.rules.backchannel_s
        return is_acknowledgement([word.text for word in said]) and stretch.duration < _MAX_ACKNOWLEDGEMENT_S

    def _stopped(self, agent: Span, t: float) -> bool | None:
        if agent.end - t > self.rules.stop_within_s:
            return False
        return True if self._is_over(agent) else None

    def _is_over(self, stretch: Span) -> bool:
        """Whether the stretch surely ended before the recording did."""
        return self.duration_s - stretch.end >= self.rules.join_s

    def _from_agent(self) -> Iterator[TalkOver | Reply]:
        waits = {wait.reply: wait for wait in self.dialogue.waits}
        repeats = {moment["at_s"] for moment in faults_in(self.sound_faults, "repeated_reply")}
        for number, stretch in enumerate(self.agent):
            if not (caller := _begun_before(self.caller, stretch.start)):
                continue
            moment: TalkOver | Reply
            if stretch.start < caller.end:
                if self._is_backchannel(stretch, words_in(self.agent_words, stretch)):
                    continue
                overlap_s = round(min(stretch.end, caller.end) - stretch.start, 4)
                moment = TalkOver(kind="talk_over", at_s=stretch.start, duration_s=overlap_s)
            elif (not number or self.agent[number - 1].end < caller.end) and stretch.start not in repeats:
                moment = Reply(kind="reply", at_s=stretch.start, latency_ms=_ms(stretch.start - caller.end))
                if (wait := waits.get(stretch)) and self.dialogue.holding_line(wait):
                    answer = self.dialogue.answer_after(wait)
                    moment["answer_ms"] = _ms(answer.start - caller.end) if answer else None
            else:
                continue
            if caller == self._collision:
                moment["dropped"] = OPENING
            yield moment

    def base_rate(self) -> BaseRate:
        """The agent's speech with no caller starting near it, and the part of that from which it soon ends.

        These are a recording's only controls: instants at which nobody interrupted it.
        """
        within_s, starts = self.rules.stop_within_s, [stretch.start for stretch in self.caller]
        undisturbed_s = ending_s = 0.0
        for stretch in self.agent:
            ending = Span(stretch.end - within_s, stretch.end)
            inside = starts[bisect_right(starts, stretch.start) : bisect_left(starts, stretch.end)]
            known = stretch if self._is_over(stretch) else Span(stretch.start, ending.start)
            free = gaps((Span(t - within_s, t + within_s) for t in inside), known)
            undisturbed_s, ending_s = undisturbed_s + total(free), ending_s + total(crop(free, ending))
        return {"undisturbed_s": round(undisturbed_s, 3), "ending_s": round(ending_s, 3)}


def _begun_before(stretches: Sequence[Span], t: float) -> Span | None:
    i = bisect_left(stretches, t, key=lambda stretch: stretch.start)
    return stretches[i - 1] if i else None


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
