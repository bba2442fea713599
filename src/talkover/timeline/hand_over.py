"""Another voice that takes over the agent's side at the end of a recording, as after a transfer."""

from itertools import pairwise
from math import inf

from talkover.audio.damage_model import thresholds
from talkover.core import rules
from talkover.core.spans import Span, Timeline, crop, join, total
from talkover.timeline.defects import AgentSound
from talkover.timeline.voice_change import distance_between

_COMPARED_S = 30.0  # of each voice


def find_hand_over(sound: AgentSound, caller: Timeline) -> float | None:
    """The agent's last word, if only an announcement follows it.

    Voices are slow to compare, so that is done only where the caller went on after unasked speech.
    """
    for before, after in reversed(list(pairwise(join(sound.agent, rules.HAND_OVER_S)))):
        turn = caller.last_begun_before(after.start - rules.STOPPING_S)
        if turn and turn.end > before.end and turn.duration > rules.LONGEST_GOODBYE_S:
            return None  # what follows is a reply
        if total(crop(caller, Span(after.start, inf))) <= rules.LONGEST_GOODBYE_S:
            continue
        own = crop(sound.agent, Span(before.end - _COMPARED_S, before.end))
        other = crop(sound.agent, Span(after.start, after.start + _COMPARED_S))
        if (distance := distance_between(sound, own, other)) > -inf:
            return before.end if distance > thresholds()["voice_changed"] else None
    return None
