"""A recorded call's moments, from each side's stretches of speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from talkover.audio.transcribe import Word
from talkover.core.errors import InputError
from talkover.core.spans import Span, crop, gaps, total
from talkover.suites.listening.metrics import words_in
from talkover.suites.recorded.words import is_acknowledgement
from talkover.suites.suite import Moment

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


@dataclass(frozen=True)
class Timelines:
    caller: Sequence[Span]  # stretches, in order
    agent: Sequence[Span]
    duration_s: float
    rules: Rules = Rules()
    caller_words: Sequence[Word] = ()
    agent_words: Sequence[Word] = ()

    def moments(self) -> list[Moment]:
        found = [*self._from_caller(), *self._from_agent(), *self._dead_air()]
        return sorted(found, key=lambda moment: moment["at_s"])

    def _from_caller(self) -> Iterator[Moment]:
        for stretch in self.caller:
            if not (agent := _begun_before(self.agent, stretch.start)):
                continue
            verdict = self._backchannel_or_not(stretch, self.caller_words)
            inside = stretch.start < agent.end
            late = (
                verdict["kind"] == "backchannel"
                and stretch.start - agent.end <= self.rules.late_backchannel_s
            )
            if inside or late:
                stopped = self._stopped(agent, stretch.start) if inside else None
                stop_ms = _ms(agent.end - stretch.start) if stopped else None
                moment = _at(verdict["kind"], stretch) | {"stopped": stopped, "stop_ms": stop_ms} | verdict
                yield moment if inside else moment | {"dropped": "the_agent_had_just_finished"}

    def _backchannel_or_not(self, stretch: Span, words: Sequence[Word]) -> Moment:
        if said := [word.text for word in words_in(words, stretch)]:
            is_one = is_acknowledgement(said) and stretch.duration < _MAX_ACKNOWLEDGEMENT_S
            evidence = {"told_by": "words", "text": " ".join(said)}
        else:
            is_one, evidence = stretch.duration < self.rules.backchannel_s, {"told_by": "timing"}
        return {"kind": "backchannel" if is_one else "cut_in", **evidence}

    def _stopped(self, agent: Span, t: float) -> bool | None:
        if agent.end - t > self.rules.stop_within_s:
            return False
        return True if self._is_over(agent) else None

    def _is_over(self, stretch: Span) -> bool:
        """Otherwise it may have gone on after the recording's end."""
        return self.duration_s - stretch.end >= self.rules.join_s

    def _from_agent(self) -> Iterator[Moment]:
        for number, stretch in enumerate(self.agent):
            if not (caller := _begun_before(self.caller, stretch.start)):
                continue
            if stretch.start < caller.end:
                if self._backchannel_or_not(stretch, self.agent_words)["kind"] != "backchannel":
                    yield _at("talk_over", Span(stretch.start, min(stretch.end, caller.end)))
            elif not number or self.agent[number - 1].end < caller.end:
                yield {"kind": "reply", "at_s": stretch.start, "latency_ms": _ms(stretch.start - caller.end)}

    def _dead_air(self) -> Iterator[Moment]:
        if speech := [*self.caller, *self.agent]:
            for gap in gaps(speech, Span(min(speech).start, max(span.end for span in speech))):
                if round(gap.duration, 4) >= self.rules.dead_air_s:
                    yield _at("dead_air", gap)

    def base_rate(self) -> dict[str, float]:
        """The agent's speech with no caller starting near it, and the part of that from which it soon ends.

        These are a recording's only controls: instants at which nobody interrupted it.
        """
        reach_s, starts = self.rules.stop_within_s, [stretch.start for stretch in self.caller]
        undisturbed_s = ending_s = 0.0
        for stretch in self.agent:
            ending = Span(stretch.end - reach_s, stretch.end)
            inside = starts[bisect_right(starts, stretch.start) : bisect_left(starts, stretch.end)]
            known = stretch if self._is_over(stretch) else Span(stretch.start, ending.start)
            free = gaps((Span(t - reach_s, t + reach_s) for t in inside), known)
            undisturbed_s, ending_s = undisturbed_s + total(free), ending_s + total(crop(free, ending))
        return {"undisturbed_s": round(undisturbed_s, 3), "ending_s": round(ending_s, 3)}


def _begun_before(stretches: Sequence[Span], t: float) -> Span | None:
    i = bisect_left(stretches, t, key=lambda stretch: stretch.start)
    return stretches[i - 1] if i else None


def _at(kind: str, span: Span) -> Moment:
    return {"kind": kind, "at_s": span.start, "duration_s": round(span.duration, 4)}


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)
