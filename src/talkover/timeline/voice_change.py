"""Another voice that takes the agent's place with no transfer."""

from collections.abc import Sequence
from itertools import compress
from math import inf
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import Stretch
from talkover.audio.tones import has_a_tone
from talkover.audio.voice_encoder import unit, voice_in
from talkover.core import rules
from talkover.core.spans import Span, Timeline, total
from talkover.timeline.defects import AgentSound


class Change(NamedTuple):
    suspicion: float = -inf  # how far apart the two voices sound to the small network
    old: Sequence[Span] = ()  # the phrases in each
    new: Sequence[Span] = ()

    def distance(self, sound: AgentSound) -> float:
        """By the voice encoder, which is surer and slower."""
        if not self.new:
            return -inf
        old, new = (voice_in(sound.samples, sound.rate, side) for side in (self.old, self.new))
        return float(1 - old @ new)


def likeliest_change(phrases: Sequence[Stretch]) -> Change:
    """The new voice has all the phrases from some place on, or just one."""
    if len(phrases) < 2:
        return Change()
    places = np.arange(len(phrases))
    is_new = np.concatenate([places >= places[1:, None], places == places[1:, None]]).astype(np.float32)
    sums = np.array([own.voices.sum(axis=0) for own in phrases])
    counts = np.array([len(own.voices) for own in phrases], np.float32)
    distances = 1 - np.einsum("ij,ij->i", unit(is_new @ sums), unit((1 - is_new) @ sums))
    scores = distances / np.sqrt(1 / (is_new @ counts) + 1 / ((1 - is_new) @ counts))
    best, spans = is_new[scores.argmax()], [own.span for own in phrases]
    old, new = list(compress(spans, 1 - best)), list(compress(spans, best))
    is_enough = min(total(old), total(new)) >= rules.LEAST_VOICE_S
    return Change(float(scores.max()), old, new) if is_enough else Change()


def is_announced(change: Change, sound: AgentSound, caller: Timeline) -> bool:
    """A notice answers nobody. After a transfer, a voice speaks unasked, late or after a tone."""
    if not (change.new and caller) or change.old[-1] < caller[0]:
        return True
    first = change.new[0]
    earlier = [span for span in change.old if span < first]
    last, turn = earlier[-1], caller.last_begun_before(first.start)
    silent_from_s = max(last.end, turn.end if turn else 0.0)
    is_asked = turn is not None and turn.end > last.end - rules.STOPPING_S
    if first.start - silent_from_s >= (rules.LIVE_DEAD_AIR_S if is_asked else rules.REPLY_PAUSE_S):
        return True

    def has_one(start_s: float, end_s: float) -> bool:
        return has_a_tone(sound.samples, sound.rate, Span(start_s, max(start_s, end_s)))

    has_a_chime = has_one(earlier[0].end, last.start) and has_one(first.end, change.new[-1].start)
    # The new voice's first phrase may have been put with the old.
    return not has_a_chime and has_one(earlier[-2:][0].end, first.start)
