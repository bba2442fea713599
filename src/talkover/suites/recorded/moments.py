"""A recorded call's moments, from each side's stretches of speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from talkover.audio.transcribe import Word
from talkover.core.errors import InputError
from talkover.core.spans import Span, crop, gaps, total
from talkover.core.typed import Stored
from talkover.suites.listening.metrics import words_in
from talkover.suites.recorded.kinds import Lapse, Overlap, RecordedMoment, Reply
from talkover.suites.recorded.words import is_acknowledgement

_MAX_ACKNOWLEDGEMENT_S = 3.0  # anything longer has words that the recogniser missed
_MAX_SETTING_S = 60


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

    def moments(self) -> list[RecordedMoment]:
        found: list[RecordedMoment] = [*self._from_caller(), *self._from_agent(), *self._dead_air()]
        return sorted(found, key=lambda moment: moment["at_s"])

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

    def _from_agent(self) -> Iterator[Lapse | Reply]:
        for number, stretch in enumerate(self.agent):
            if not (caller := _begun_before(self.caller, stretch.start)):
                continue
            if stretch.start < caller.end:
                if not self._is_backchannel(stretch, words_in(self.agent_words, stretch)):
                    yield _lapse("talk_over", Span(stretch.start, min(stretch.end, caller.end)))
            elif not number or self.agent[number - 1].end < caller.end:
                yield {"kind": "reply", "at_s": stretch.start, "latency_ms": _ms(stretch.start - caller.end)}

    def _dead_air(self) -> Iterator[Lapse]:
        if speech := [*self.caller, *self.agent]:
            for gap in gaps(speech, Span(min(speech).start, max(span.end for span in speech))):
                if round(gap.duration, 4) >= self.rules.dead_air_s:
                    yield _lapse("dead_air", gap)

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


def _lapse(kind: Literal["talk_over", "dead_air"], span: Span) -> Lapse:
    return {"kind": kind, "at_s": span.start, "duration_s": round(span.duration, 4)}


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
