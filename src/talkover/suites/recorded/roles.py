"""Which of a call's two speakers is the agent. docs/speakers.md gives the method.

Evidence is in rough log odds: positive for the second speaker, who is on the right of a two-channel file.
"""

from bisect import bisect_left
from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.audio.pcm import Floats
from talkover.core.rules import Rules
from talkover.core.spans import Span, join

_HELLO_S, _GREETING_S = 1.2, 2.0  # whoever picks up says "hello", and an agent says more
_AT_ONCE_S, _MID_SPEECH_S = 1.0, 0.05
_OPENING, _WEAK_OPENING = 1.5, 0.6
_LEAST_REPLIES, _LEAST_SPREAD_S, _REGULARITY = 3, 0.1, 1.3
_SAME_VOICE, _RECURRENCE, _ENOUGH_CALLS = 0.93, 3.5, 5
_MAX_COMPARED = 500  # each call's voices are compared with those of this many calls
_SURE, _DOUBT = 2.5, 1.0
_SUSPECT, _SUSPECT_SHARE = 0.5, 0.05


class Role(NamedTuple):
    agent_is_first: bool
    is_sure: bool


class Timing(NamedTuple):
    opening: float
    regularity: float


def timing_evidence(first: Sequence[Span], second: Sequence[Span]) -> Timing:
    first, second = join(first, Rules.join_s), join(second, Rules.join_s)
    return Timing(_opening(first, second), _regularity(first, second))


def _opening(first: Sequence[Span], second: Sequence[Span]) -> float:
    firsts = [next((s for s in side if s.duration >= _HELLO_S), None) for side in (first, second)]
    if firsts[0] is None or firsts[1] is None:
        return 0.0
    opener, other = sorted((firsts[0], firsts[1]))
    is_clear = (
        opener.duration >= _GREETING_S
        and other.start - opener.start >= _AT_ONCE_S
        and opener.start > _MID_SPEECH_S
    )
    return (_OPENING if is_clear else _WEAK_OPENING) * ((firsts[0] > firsts[1]) - (firsts[0] < firsts[1]))


def _regularity(first: Sequence[Span], second: Sequence[Span]) -> float:
    """An agent's waits before it replies vary less than a person's."""
    waits = _waits(first, second), _waits(second, first)
    if (count := min(map(len, waits))) < _LEAST_REPLIES:
        return 0.0
    spreads = [_LEAST_SPREAD_S + np.median(abs(np.array(own) - np.median(own))) for own in waits]
    return float(np.clip(log(spreads[0] / spreads[1]) * sqrt(count) / 2, -_REGULARITY, _REGULARITY))


def _waits(own: Sequence[Span], other: Sequence[Span]) -> list[float]:
    waits = []
    for number, stretch in enumerate(own):
        if i := bisect_left(other, stretch):
            spoke_last = not number or own[number - 1].end < other[i - 1].end
            if spoke_last and other[i - 1].end < stretch.start:
                waits.append(stretch.start - other[i - 1].end)
    return waits


def find_roles(timings: Sequence[Timing], voices: Floats) -> list[Role]:
    """`voices` has each call's two embeddings."""
    compared = np.random.default_rng(0).permutation(len(voices))[:_MAX_COMPARED]
    others = voices[compared].astype(np.float32).reshape(-1, voices.shape[2])
    enough = np.clip(len(voices) - 1, 1, _ENOUGH_CALLS)

    def matches(number: int) -> NDArray[np.bool_]:
        """By other call, its speaker and this call's. Only the nearer of two speakers can match."""
        alike = (others @ voices[number].T.astype(np.float32)).reshape(-1, 2, 2)
        nearer = (alike >= alike[:, ::-1]) & (alike >= alike[:, :, ::-1])
        return np.asarray((alike > _SAME_VOICE) & nearer & (compared != number)[:, None, None])

    def own_clues(number: int) -> list[float]:
        first, second = matches(number).sum(axis=(0, 1)).tolist()
        if (most := max(first, second)) <= 2 * min(first, second):  # both recur, as with a simulated caller
            return [*timings[number], 0.0]
        return [*timings[number], _RECURRENCE * (second - first) / (most + 1) * min(1, most / enough)]

    their_clues, roles = np.array([own_clues(number) for number in compared]), []
    for number in range(len(voices)):
        # A voice has one role, so calls that share one pool their clues, turned to this call's sides.
        sides = np.sign((matches(number) * [[1, -1], [-1, 1]]).sum(axis=(1, 2)))
        clues = (own_clues(number) + sides @ their_clues) / (1 + np.count_nonzero(sides))
        evidence = float(clues.sum())
        is_sure = abs(evidence) >= _SURE and (clues * np.sign(evidence)).min() > -_DOUBT
        roles.append(Role(evidence < 0, bool(is_sure)))
    return roles


def seem_swapped(timings: Sequence[Timing]) -> list[int]:
    """The calls whose first speaker has an agent's timing, unless they are so few as to be chance."""
    found = [i for i, timing in enumerate(timings) if timing.opening < 0 and sum(timing) < -_SUSPECT]
    return found if len(found) >= _SUSPECT_SHARE * len(timings) else []
