"""The faults that only the agent's audio shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median

from talkover.audio.defects import Breaks, difference, find_breaks
from talkover.audio.pcm import Floats, Pcm, levels_db, runs, to_pcm
from talkover.core.spans import Span, SpanIndex, join, total
from talkover.suites.faults.kinds import Fault, fault

_REACTION_S = 1.5  # a break this soon after the caller's speech may be the agent's reaction to it

_AUDIBLE_DB = -35.0

_HOLES_APART_S = 12.0
_ENOUGH_HOLES = ((2, 0.9), (3, 0.04))  # so many, each so long. Real voices have a stray short one
_ENOUGH_SHORT_HOLES, _SHORT_HOLES_APART_S = 8, 2.0

_LEAST_CUTS, _FALSE_START_S = 2, 1.2

_PHRASE_GAP_S, _STRETCH_GAP_S = 0.2, 0.75
_AGAIN_WITHIN_S = 4.0  # later, it is a prompt to a caller who has not answered
_SHORTEST_REPLY_S, _SHORTEST_COPY_S, _COMPARED_S = 0.8, 0.15, 4.0
_COPY, _SAME_WORDS, _SAME_WORDS_S = 0.05, 0.18, 1.5  # differences; the second needs so much speech
_PROMPTED_WITHIN_S, _SAME_GAP_S = 0.25, 0.1


@dataclass(frozen=True, eq=False)
class AgentSound:
    samples: Pcm
    rate: int
    agent: Sequence[Span]  # each side's speech
    caller: Sequence[Span]

    @cached_property
    def breaks(self) -> Breaks:
        return find_breaks(self.samples, self.rate, self.agent)

    @cached_property
    def _after_caller(self) -> SpanIndex:
        return SpanIndex(Span(start, end + _REACTION_S) for start, end in self.caller)

    def choppy(self, ours: Sequence[Span] = ()) -> Iterator[Fault]:
        """One for each reply with holes. Those that overlap `ours` may not be the agent's doing."""
        excused, caller = SpanIndex(ours), SpanIndex(self.caller)
        holes = [
            hole
            for hole in self.breaks.holes
            if not excused.first_overlap(hole)
            # It may have paused for the caller, or been stopped and begun another reply.
            and not (hole.duration > _PHRASE_GAP_S and caller.first_overlap(Span(hole.start - 1, hole.end)))
        ]
        sure = [hole for run in _runs(holes, _HOLES_APART_S) if _are_enough(run) for hole in run]
        starts = [span.start for span in self.caller]
        for _, group in groupby(sure, key=lambda hole: bisect_right(starts, hole.start)):
            own = list(group)
            yield {**fault("choppy", Span(own[0].start, own[-1].end)), "holes": len(own)}

    def self_interruptions(self, clears: Sequence[float] = ()) -> Iterator[Fault]:
        """For a call with an echo. `clears` are the times at which the agent discarded queued audio."""
        stretches = join(self.agent, _PHRASE_GAP_S)
        resumed = {hole.start for hole in self.breaks.holes} if not clears else set()
        times = sorted(clears or (t for t in self.breaks.cuts if t not in resumed))
        cuts = [t for t in times if not self._after_caller.strictly_holds(t)]
        if len(cuts) < _LEAST_CUTS:
            return
        if not clears:  # a cut in a soft sound does not show, but what it leaves is as short as the others
            short = (s.end for s in stretches if s.duration < _FALSE_START_S)
            unseen = [t for t in short if min(abs(t - cut) for cut in cuts) > _PHRASE_GAP_S]
            cuts = sorted(cuts + [t for t in unseen if not self._after_caller.strictly_holds(t)])
        for t in cuts:
            i = bisect_right(stretches, t, key=lambda stretch: stretch.start)
            speaking = i and t - stretches[i - 1].end < _STRETCH_GAP_S
            yield fault("self_interruption", Span(stretches[i - 1].start if speaking else t, t))

    def repeats(self) -> list[Fault]:
        """The same reply again, where nothing that the caller said can have asked for it."""
        phrases, said = join(self.agent, _PHRASE_GAP_S), join(self.caller, _PHRASE_GAP_S)
        found: list[tuple[Span, float, float | None]] = []  # with its gap, and the wait since the caller
        usual_s, begun = [], 0
        for i in range(1, len(phrases)):
            start_s, gap_s = phrases[i].start, phrases[i].start - phrases[i - 1].end
            ended = bisect_right(said, start_s, key=lambda span: span.end)
            since = said[ended - 1].end if ended else None
            wait_s = start_s - since if since is not None and since > phrases[i - 1].start else None
            if copy := self._copy(phrases, begun, i):
                found.append((copy, gap_s, wait_s))
            elif wait_s is not None and gap_s >= _STRETCH_GAP_S:
                usual_s.append(wait_s)
            if copy or gap_s > _AGAIN_WITHIN_S or (wait_s is not None and gap_s >= _STRETCH_GAP_S):
                begun = i
        # An agent with one answer for everything has no fresh replies, and its copies are its replies.
        too_soon_s = min(_PROMPTED_WITHIN_S, median(usual_s) / 2) if len(usual_s) > 1 else 0.0
        unasked = [gap_s for _, gap_s, wait_s in found if wait_s is None or wait_s < too_soon_s]
        return [
            fault("repeated_reply", copy)
            for copy, gap_s, wait_s in found
            if gap_s in unasked or (usual_s and any(abs(gap_s - other) < _SAME_GAP_S for other in unasked))
        ]

    def _copy(self, phrases: Sequence[Span], begun: int, i: int) -> Span | None:
        """The speech from phrase `i` on, if it repeats the whole reply that began with phrase `begun`."""
        reply, start_s = Span(phrases[begun].start, phrases[i - 1].end), phrases[i].start
        gap_s = start_s - reply.end
        if gap_s > _AGAIN_WITHIN_S or reply.duration < _SHORTEST_REPLY_S:
            return None
        if self._was_cut_off(reply):  # then it is right to begin again
            return None
        last = max(i, bisect_left(phrases, start_s + 0.9 * reply.duration, key=lambda p: p.start) - 1)
        stopped = next((j for j in range(i, last) if self._was_cut_off(phrases[j])), last)
        copy = Span(start_s, phrases[stopped].end)
        whole = abs(copy.duration - reply.duration) <= 0.15 * reply.duration
        if not whole and not (_SHORTEST_COPY_S <= copy.duration < reply.duration and self._was_cut_off(copy)):
            return None
        runs_on = stopped + 1 < len(phrases) and phrases[stopped + 1].start - copy.end < _STRETCH_GAP_S
        if gap_s < _STRETCH_GAP_S and (runs_on or not whole):  # a longer answer whose sentences are alike
            return None
        limit = _SAME_WORDS if copy.duration >= _SAME_WORDS_S and gap_s >= _STRETCH_GAP_S else _COPY
        for length_s, most in ((0.6, 2 * limit), (_COMPARED_S, limit)):  # most differ from their first word
            part = Span(start_s, min(copy.end, start_s + length_s))
            if difference(self.samples, self.rate, reply, part) > most:
                return None
        return copy

    def _was_cut_off(self, speech: Span) -> bool:
        """Whether the caller was speaking as it ended, or had just been."""
        i = bisect_left(self.caller, speech.end, key=lambda span: span.start)
        return bool(i) and self.caller[i - 1].end > max(speech.start, speech.end - _STRETCH_GAP_S)


def loud_sounds(signal: Floats, rate: int) -> list[Span]:
    """For a track with no speech: its loud sounds, if they make a second or more."""
    loud = runs(levels_db(to_pcm(signal), rate // 10) > _AUDIBLE_DB)
    spans = [Span(start / 10, end / 10) for start, end in loud]
    return join(spans, _REACTION_S) if total(spans) >= 1 else []


def _runs(holes: Sequence[Span], apart_s: float) -> list[list[Span]]:
    return [[hole for hole in holes if run.start <= hole.start <= run.end] for run in join(holes, apart_s)]


def _are_enough(holes: Sequence[Span]) -> bool:
    if any(sum(hole.duration >= least_s for hole in holes) >= n for n, least_s in _ENOUGH_HOLES):
        return True
    return any(len(run) >= _ENOUGH_SHORT_HOLES for run in _runs(holes, _SHORT_HOLES_APART_S))
