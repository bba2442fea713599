"""Replies that are too quiet, as a whole or from some word on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from talkover.audio.damage import loudest_word_db
from talkover.audio.defects import FRAME_S
from talkover.audio.frames import Flags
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
    is_loud = sound.levels > loud_db - fault_db
    edges = [_faint_edges(is_loud, gap) for gap in replies]
    # No fade comes before a reply's first loud word, so that is someone who talks behind the agent.
    is_alone = sum(total(crop(sound.agent, start)) for start, _ in edges) < rules.SHORT_SOUND_S
    for gap, level_db, (_, end) in zip(replies, levels_db, edges, strict=True):
        has_a_faint_end = is_alone and total(crop(sound.agent, end)) >= rules.SHORTEST_ANSWER_S
        speech = crop(sound.agent, end if has_a_faint_end else gap)
        own_db = loudest_word_db(sound.levels_in(end)) if has_a_faint_end else level_db
        has_faded = max(levels_db) - own_db > fault_db
        yield Drop(Span(speech[0].start, speech[-1].end), loud_db - own_db, has_faded)


def _faint_edges(is_loud: Flags, reply: Span) -> tuple[Span, Span]:
    """What comes before its first loud sound, and after its last. They are empty if it has none."""
    loud = np.flatnonzero(is_loud[round(reply.start / FRAME_S) : round(reply.end / FRAME_S)]) * FRAME_S
    first_s, last_s = (float(loud[0]), float(loud[-1]) + FRAME_S) if len(loud) else (0.0, reply.duration)
    return Span(reply.start, reply.start + first_s), Span(reply.start + last_s, reply.end)
