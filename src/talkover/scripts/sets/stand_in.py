"""The agent's side of a script that names no agent voice: the local agent's recorded sentences.

Such a script's agent lines are notes ("A long answer."), too short for the cut-ins written into them.
"""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import cycle

import numpy as np

from talkover.agents.local import SPEECH, recorded_speech
from talkover.audio.edges import trimmed
from talkover.core.files import read_json
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item, Script
from talkover.scripts.render import MAX_GAP_S
from talkover.scripts.sets.renders import RATE
from talkover.scripts.sets.timeline import offset_s

NAME = "stand-in"
_MARGIN_S = 1.0  # it goes on for at least this long after the last sound that overlaps it


def stand_in_lines(script: Script, clips: Mapping[str, Clip]) -> Iterator[tuple[Item, Clip, str]]:
    """A clip and its words for each item that `clips` lacks."""
    greeting, sentences = recorded_speech(RATE)
    greeting_text, *texts = (text for _, text in sorted(read_json(SPEECH / "lines.json").items()))
    upcoming = cycle(zip(sentences, texts, strict=True))
    for item in (item for item in script.items if item.id not in clips):
        overlaps = [other for other in script.items if other.into == item.id]
        needed_s = max(
            (_needed_length_s(script, other, clips[other.id]) + _MARGIN_S for other in overlaps), default=0
        )
        samples, text = (greeting, greeting_text) if item is script.items[0] else next(upcoming)
        samples = trimmed(samples, RATE, MAX_GAP_S)
        while len(samples) < needed_s * RATE:
            more, words = next(upcoming)
            samples = np.concatenate(
                [samples, np.zeros(RATE // 10, np.int16), trimmed(more, RATE, MAX_GAP_S)]
            )
            text += f" {words}"
        sha256 = hashlib.sha256(samples.tobytes()).hexdigest()
        yield item, Clip(samples, RATE, (Span(0, len(samples) / RATE),), sha256), text


def _needed_length_s(script: Script, item: Item, clip: Clip) -> float:
    return item.offset_from_end_s or offset_s(script, item) + max(item.stop_delay_s, clip.segments[-1].end)
