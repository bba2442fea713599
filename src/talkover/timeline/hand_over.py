"""Another voice that takes over the agent's side at the end of a recording, as after a transfer."""

from collections.abc import Sequence
from itertools import pairwise

from talkover.audio.pcm import Floats, Pcm, to_float, to_samples
from talkover.audio.voice_encoder import mel_frames, voice_of
from talkover.core import rules
from talkover.core.spans import Span, Timeline, crop, join, total

_COMPARED_S = 30.0  # of each voice


def find_hand_over(samples: Pcm, rate: int, agent: Sequence[Span], caller: Timeline) -> float | None:
    """The agent's last word, if only an announcement follows it.

    Voices are slow to compare, so that is done only where the caller went on after unasked speech.
    """

    def voice(window: Span) -> Floats:
        sound = to_float(samples[to_samples(window.start, rate) : to_samples(window.end, rate)])
        return voice_of(mel_frames(sound, rate), [span.shift(-window.start) for span in crop(agent, window)])

    for before, after in reversed(list(pairwise(join(agent, rules.HAND_OVER_S)))):
        turn = caller.last_begun_before(after.start - rules.STOPPING_S)
        if turn and turn.end > before.end and turn.duration > rules.LONGEST_GOODBYE_S:
            return None  # what follows is a reply
        own = Span(max(0.0, before.end - _COMPARED_S), before.end)
        other = Span(after.start, min(agent[-1].end, after.start + _COMPARED_S))
        went_on = total(crop(caller, Span(after.start, len(samples) / rate))) > rules.LONGEST_GOODBYE_S
        is_enough = min(total(crop(agent, own)), total(crop(agent, other))) >= rules.LEAST_VOICE_S
        if went_on and is_enough:
            return before.end if voice(own) @ voice(other) < rules.OTHER_VOICE else None
    return None
