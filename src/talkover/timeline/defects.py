"""Holes, false starts and repeats in the agent's audio. damage.py has what is wrong with the voice itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from math import inf
from statistics import median

from talkover.audio.defects import FRAME_S, Breaks, difference, find_breaks, fine_levels, next_copy_s
from talkover.audio.pcm import Floats, Pcm, levels_db, runs, to_pcm
from talkover.audio.tones import has_a_tone
from talkover.core.rules import BLIP_S
from talkover.core.spans import Span, SpanIndex, join, total
from talkover.timeline.call import Defect, DefectKind

_REACTION_S = 1.5  # a break this soon after the caller's speech may be the agent's reaction to it

_AUDIBLE_DB = -35.0

_HOLES_APART_S = 12.0
_ENOUGH_HOLES = ((2, 0.9), (3, 0.04))  # so many, each so long. Real voices have a stray short one
_ENOUGH_LONG_HOLES, _LONG_HOLE_S = 3, 0.15  # however far apart
_ENOUGH_SHORT_HOLES, _SHORT_HOLES_APART_S = 8, 2.0

_LEAST_CUTS, _FALSE_START_S, _LEAST_RESTART_S = 2, 1.2, 0.45

_PHRASE_GAP_S, _STRETCH_GAP_S = 0.2, 0.75
_AGAIN_WITHIN_S = 4.0  # later, it is a prompt to a caller who has not answered
_SHORTEST_REPLY_S, _SHORTEST_COPY_S, _COMPARED_S = 0.8, 0.15, 4.0
_COPY, _SAME_WORDS, _SAME_WORDS_S = 0.05, 0.18, 1.5  # differences; the second needs so much speech
_PROMPTED_WITHIN_S, _SAME_GAP_S, _SAME_BREATH_S = 0.25, 0.1, 0.02


def defect(kind: DefectKind, span: Span, holes: int | None = None) -> Defect:
    """To the digits that its moment will have."""
    start_s = round(span.start, 4)
    return Defect(kind, Span(start_s, start_s + round(span.duration, 4)), holes)


@dataclass(frozen=True, eq=False)
class AgentSound:
    samples: Pcm
    rate: int
    agent: Sequence[Span]  # each side's speech
    caller: Sequence[Span]

    @cached_property
    def levels(self) -> Floats:
        return fine_levels(self.samples, self.rate)

    def levels_in(self, span: Span) -> Floats:
        return self.levels[round(span.start / FRAME_S) : round(span.end / FRAME_S)]

    @cached_property
    def breaks(self) -> Breaks:
        return find_breaks(self.levels, self.agent)

    @cached_property
    def _caller(self) -> SpanIndex:
        return SpanIndex(self.caller)

    @cached_property
    def _phrases(self) -> list[Span]:
        return join(self.agent, _PHRASE_GAP_S)

    def defects(
        self, *, has_echo: bool, clears: Sequence[float] = (), stalls: Sequence[Span] = ()
    ) -> list[Defect]:
        """`clears` are the times at which the agent discarded queued audio, and `stalls` are our own.

        False starts would pass for holes, and the pieces between holes for repeats, so one kind is given.
        """
        cleared = [Span(t - _SAME_GAP_S, t + _SAME_GAP_S) for t in clears]
        cuts = self._self_interruptions(clears) if has_echo else []
        return cuts or list(self._choppy([*stalls, *cleared])) or self._repeats()

    def _choppy(self, excuses: Sequence[Span]) -> Iterator[Defect]:
        """One for each reply with holes."""
        excused, caller = SpanIndex(excuses), self._caller
        holes = [
            hole
            for hole in self.breaks.holes
            if not excused.first_overlap(hole)
            # It may have paused for the caller, or been stopped and begun another reply.
            and not (hole.duration > _PHRASE_GAP_S and caller.first_overlap(Span(hole.start - 1, hole.end)))
        ]
        sure = {hole for run in _runs(holes, _HOLES_APART_S) if _are_enough(run) for hole in run}
        if len(long := [hole for hole in holes if hole.duration >= _LONG_HOLE_S]) >= _ENOUGH_LONG_HOLES:
            sure.update(long)
        starts = [span.start for span in self.caller]
        for _, group in groupby(sorted(sure), key=lambda hole: bisect_right(starts, hole.start)):
            own = list(group)
            yield defect("choppy", Span(own[0].start, own[-1].end), len(own))

    def _self_interruptions(self, clears: Sequence[float]) -> list[Defect]:
        def unprompted(times: Sequence[float]) -> list[Span]:
            """The speech that ends at each time, where the caller cannot have stopped it."""
            spoken = (self._speech_until(t) for t in times)
            windows = ((s, Span(max(s.start - _PHRASE_GAP_S, s.end - _REACTION_S), s.end)) for s in spoken)
            return [speech for speech, window in windows if not self._caller.first_overlap(window)]

        cuts = unprompted(clears or [t for t in self.breaks.cuts if self._starts_afresh(t)])
        # A cut in a soft sound does not show, but it leaves as little speech as the others do.
        stretches, seen = join(self.agent, _LEAST_RESTART_S), SpanIndex(cuts)
        short = [stretch for stretch in stretches if stretch.duration < _FALSE_START_S]
        restarts = sum(self._starts_afresh(stretch.end) for stretch in short)
        if len(cuts) < _LEAST_CUTS and not (restarts > _LEAST_CUTS and 2 * total(short) > total(stretches)):
            return []
        if not clears:
            cuts += unprompted([stretch.end for stretch in short if not seen.first_overlap(stretch)])
        return [defect("self_interruption", speech) for speech in sorted(cuts)]

    def _speech_until(self, t: float) -> Span:
        i = bisect_right(self._phrases, t, key=lambda phrase: phrase.start)
        return Span(
            self._phrases[i - 1].start if i and t - self._phrases[i - 1].end < _STRETCH_GAP_S else t, t
        )

    def _starts_afresh(self, t: float) -> bool:
        """Whether it next speaks as if after a turn of the caller's, though the caller said nothing."""
        i = bisect_right(self.agent, t, key=lambda span: span.start)
        if i == len(self.agent) or not _LEAST_RESTART_S <= self.agent[i].start - t <= _AGAIN_WITHIN_S:
            return False
        return not self._caller.first_overlap(Span(t, self.agent[i].start))

    def _repeats(self) -> list[Defect]:
        found = self._after_a_pause()
        known = SpanIndex(found)
        for stretch in join(self.agent, _STRETCH_GAP_S):
            if not known.first_overlap(stretch) and self._is_doubled(stretch):
                found.append(Span(stretch.start + stretch.duration / 2, stretch.end))
        return [defect("repeated_reply", copy) for copy in sorted(found)]

    def _is_doubled(self, stretch: Span) -> bool:
        """Whether it is two copies of a reply, as when both were queued at once."""

        def recurs(times: int) -> bool:
            first = Span(stretch.start, stretch.start + stretch.duration / times)
            if first.duration < _SHORTEST_REPLY_S:
                return False
            start_s = next_copy_s(self.samples, self.rate, first)
            return self._is_same(first, Span(start_s, min(stretch.end, start_s + first.duration)), _COPY)

        # A test bot may loop one sentence to make a long answer, and be cut off after two.
        return not self._was_cut_off(stretch) and recurs(2) and not any(recurs(times) for times in (4, 6, 10))

    def _after_a_pause(self) -> list[Span]:
        """The same reply again, where nothing that the caller said can have asked for it."""
        phrases, said = self._phrases, join(self.caller, _PHRASE_GAP_S)
        found: list[tuple[Span, float, float | None]] = []  # with its gap, and the wait since the caller
        usual_s, begun = [], 0
        for i in range(1, len(phrases)):
            start_s, gap_s = phrases[i].start, phrases[i].start - phrases[i - 1].end
            ended = bisect_right(said, start_s, key=lambda span: span.end)
            since = said[ended - 1].end if ended else None
            wait_s = start_s - since if since is not None and since > phrases[i - 1].start else None
            if copy := self._copy(begun, i):
                found.append((copy, gap_s, wait_s))
            elif wait_s is not None and gap_s >= _STRETCH_GAP_S:
                usual_s.append(wait_s)
            if copy or gap_s > _AGAIN_WITHIN_S or (wait_s is not None and gap_s >= _STRETCH_GAP_S):
                begun = i
        # An agent with one answer for everything has no fresh replies, and its copies are its replies.
        too_soon_s = min(_PROMPTED_WITHIN_S, median(usual_s) / 2) if len(usual_s) > 1 else 0.0
        too_late_s = max(usual_s) + _REACTION_S if len(usual_s) > 1 else inf
        unasked = [
            gap_s for _, gap_s, wait_s in found if wait_s is None or not too_soon_s <= wait_s <= too_late_s
        ]
        return [
            copy
            for copy, gap_s, wait_s in found
            if gap_s in unasked or (usual_s and any(abs(gap_s - other) < _SAME_GAP_S for other in unasked))
        ]

    def _copy(self, begun: int, i: int) -> Span | None:
        """The speech from phrase `i` on, if it repeats the whole reply that began with phrase `begun`."""
        phrases = self._phrases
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
        inner = (b.start - a.end for a, b in pairwise(phrases[begun:i]))
        if gap_s < _STRETCH_GAP_S and (runs_on or any(abs(gap_s - s) < _SAME_BREATH_S for s in inner)):
            return None  # a longer answer whose sentences are alike
        if gap_s < _LEAST_RESTART_S and self._was_cut_off(copy):
            return None
        limit = _SAME_WORDS if copy.duration >= _SAME_WORDS_S and gap_s >= _STRETCH_GAP_S else _COPY
        return copy if self._is_same(reply, copy, limit) else None

    def _is_same(self, reply: Span, copy: Span, limit: float) -> bool:
        for length_s, most in ((0.6, 2 * limit), (_COMPARED_S, limit)):  # most differ from their first word
            part = Span(copy.start, min(copy.end, copy.start + length_s))
            if difference(self.samples, self.rate, reply, part) > most:
                return False
        return True

    def _was_cut_off(self, speech: Span) -> bool:
        """Whether the caller was speaking as it ended, or had just been."""
        i = bisect_left(self.caller, speech.end, key=lambda span: span.start)
        return bool(i) and self.caller[i - 1].end > max(speech.start, speech.end - _STRETCH_GAP_S)


def ends_in_a_cut(speech: Span, cuts: Sequence[float]) -> bool:
    return any(abs(cut - speech.end) < BLIP_S for cut in cuts)


def not_speech(signal: Floats, rate: int) -> list[Defect]:
    """For a track with no speech: its loud sounds, if they make a second or more."""
    loud = runs(levels_db(samples := to_pcm(signal), rate // 10) > _AUDIBLE_DB)
    spans = [Span(start / 10, end / 10) for start, end in loud]
    if total(spans) < 1:
        return []
    tones = [span for span in spans if has_a_tone(samples, rate, span)]
    is_ringing = total(tones) > total(spans) / 2
    return [
        defect("no_speech", span)._replace(due_to="tone" if is_ringing else None)
        for span in join(spans, _REACTION_S)
    ]


def _runs(holes: Sequence[Span], apart_s: float) -> list[list[Span]]:
    return [[hole for hole in holes if run.start <= hole.start <= run.end] for run in join(holes, apart_s)]


def _are_enough(holes: Sequence[Span]) -> bool:
    if any(sum(hole.duration >= least_s for hole in holes) >= n for n, least_s in _ENOUGH_HOLES):
        return True
    return any(len(run) >= _ENOUGH_SHORT_HOLES for run in _runs(holes, _SHORT_HOLES_APART_S))
