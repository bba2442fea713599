"""Another voice that takes the agent's place with no transfer."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import Stretch
from talkover.audio.tones import has_a_tone
from talkover.audio.voice_encoder import voice_in
from talkover.core import rules
from talkover.core.spans import Span, Timeline, total
from talkover.timeline.defects import AgentSound


class Change(NamedTuple):
    suspicion: float = -inf  # how far apart the two voices sound to the small network
    old: Sequence[Span] = ()  # the phrases in each
    new: Sequence[Span] = ()

    def distance(self, sound: AgentSound) -> float:
        """By the voice encoder, which is surer and slower."""
        return distance_between(sound, self.old, self.new)


def distance_between(sound: AgentSound, old: Sequence[Span], new: Sequence[Span]) -> float:
    """Of the voices in two sets of its speech. Over the threshold of `voice_changed`, they differ."""
    if min(total(old), total(new)) < rules.LEAST_VOICE_S:
        return -inf
    return float(1 - voice_in(sound.samples, sound.rate, old) @ voice_in(sound.samples, sound.rate, new))


def likeliest_change(phrases: Sequence[Stretch]) -> Change:
    """The new voice has the run of phrases that stands out most from the others. The first is the agent's."""
    spans = [own.span for own in phrases]
    # Each running total is up to the end of a phrase, so a run is the difference between two.
    seconds = np.cumsum([span.duration for span in spans])
    before, last = np.triu_indices(len(phrases), 1)
    new_s = seconds[last] - seconds[before]
    if not (is_enough := np.minimum(new_s, total(spans) - new_s) >= rules.LEAST_VOICE_S).any():
        return Change()
    before, last = before[is_enough], last[is_enough]
    counts = np.cumsum([len(own.voices) for own in phrases])
    sums = np.cumsum([own.voices.sum(axis=0) for own in phrases], axis=0)
    sums -= counts[:, None] * sums[-1] / counts[-1]
    products, new_count = sums @ sums.T, counts[last] - counts[before]
    apart = products[last, last] + products[before, before] - 2 * products[before, last]
    scores = apart * (1 / new_count + 1 / (counts[-1] - new_count))  # the variance that the split explains
    start, end = before[scores.argmax()] + 1, last[scores.argmax()] + 1
    return Change(float(scores.max()), [*spans[:start], *spans[end:]], spans[start:end])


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
