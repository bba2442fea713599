"""Replies that are too quiet, as a whole or from some word on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import loudest_word_db
from talkover.audio.defects import FRAME_S
from talkover.audio.voice_encoder import voice_in
from talkover.core import rules
from talkover.core.spans import Span, Timeline, crop, gaps, total
from talkover.timeline.defects import AgentSound


class Drop(NamedTuple):
    span: Span
    under_db: float
    has_faded: bool  # it is too quiet beside its own speech


def drops(
    sound: AgentSound, spoken: Timeline, caller: Timeline, usual_db: float, fault_db: float
) -> Iterator[Drop]:
    """How far the loudest word between two of the caller's turns is under the call's, or a usual one.

    Over a turn the agent may have lowered its voice, or be the caller's own echo.
    """
    turns = [own for own in caller if own.duration >= rules.SHORT_SOUND_S or not spoken.at(own.start)]
    whole = Span(0, len(sound.levels) * FRAME_S)
    replies = [gap for gap in gaps(turns, whole) if total(crop(spoken, gap)) >= rules.SHORT_SOUND_S]
    levels_db = [loudest_word_db(sound.levels_in(gap)) for gap in replies]
    loud_db = max([usual_db, *levels_db])
    for gap, level_db in zip(replies, levels_db, strict=True):
        end = _faded_end(sound, gap, loud_db - fault_db) if loud_db - level_db <= fault_db else None
        speech = crop(sound.agent, end or gap)
        own_db = loudest_word_db(sound.levels_in(end)) if end else level_db
        yield Drop(
            Span(speech[0].start, speech[-1].end), loud_db - own_db, max(levels_db) - own_db > fault_db
        )


def _faded_end(sound: AgentSound, reply: Span, least_db: float) -> Span | None:
    """What follows its last loud sound, unless that is someone else, who talks behind the agent."""
    loud = np.flatnonzero(sound.levels_in(reply) > least_db)
    end = Span(reply.start + float(loud.max(initial=0) + 1) * FRAME_S, reply.end)
    faint, before = crop(sound.agent, end), crop(sound.agent, Span(0, end.start))
    if total(faint) < rules.SHORTEST_ANSWER_S or not before:
        return None
    own, other = (voice_in(sound.samples, sound.rate, speech) for speech in (before, faint))
    return end if own @ other >= rules.OTHER_VOICE else None
