"""An agent that talks through "mm-hmm", and then replies to it. With no words, it takes a whole run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb

from talkover.core import rules
from talkover.core.spans import Span, Timeline, to_spans
from talkover.core.text import pluralise
from talkover.suites.interruptions.kinds import STIMULI
from talkover.suites.suite import Outcome, Score

_BY_CHANCE = 0.001


def unasked_replies_note(outcomes: Sequence[Outcome]) -> list[str]:
    """The seam between two replies is a longer pause than any within one."""
    plain, after_a_sound = [0.0], []
    for call, score in outcomes:
        for pause, follows_a_sound in _pauses(score) if score else ():
            if follows_a_sound:
                after_a_sound.append((pause, call))
            else:
                plain.append(pause.duration)
    longest_s = max(plain)
    seams = [(pause, call) for pause, call in after_a_sound if pause.duration > longest_s]
    # That the longest pauses of all would be these, if any pause were as likely to be long.
    chance = comb(len(after_a_sound), len(seams)) / comb(len(after_a_sound) + len(plain), len(seams))
    if chance > _BY_CHANCE:
        return []
    pause, call = seams[0]
    return [
        f"the agent seems to reply to short sounds. {pluralise(len(seams), 'time')}, it talked through one, "
        "paused for longer than it ever does within a reply, and said more that nobody had asked for. "
        f"Listen to {call.suite}-{call.name} at {pause.start:.1f} s."
    ]


def _pauses(score: Score) -> Iterator[tuple[Span, bool]]:
    """Each that the caller left alone, and whether their last sound was one that it talked through."""
    caller, moments = Timeline(to_spans(score["caller"])), score["moments"]
    ignored = Timeline(
        Span(moment["at_s"], moment["at_s"] + moment.get("duration_s", 0.0))
        for kind in STIMULI
        for moment in kind.scored(moments)
        if moment.get("interrupted") is False
    ).joined()
    for before, after in pairwise(to_spans(score["agent"])):
        pause = Span(before.end, after.start)
        is_alone = not caller.overlaps(Span(pause.start - rules.STOPPING_S, pause.end))
        if is_alone and pause.duration < rules.LIVE_DEAD_AIR_S:
            last, sound = caller.last_begun_before(pause.start), ignored.last_begun_before(pause.start)
            yield pause, bool(sound and (not last or last.start < sound.end))
