"""Which of a call's two speakers is the agent. Each rule gives its place, or None if it cannot tell.

Who opens, whose voice recurs and who replies evenly are no evidence: each is often the caller.
"""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from talkover.audio.pcm import Floats

RolesFrom = Literal["log", "voice", "words"]

# Both are from benchmarks/speakers.py.
_SAME_VOICE, _VOICE_LEAD = 0.92, 0.08  # cosines. Two people can be as alike as 0.91
_LEAST_PHRASES = 2
_AGENTS = tuple(
    map(
        re.compile,
        (
            r"\b(?:can|may) i (?:help|assist)\b|\bwhat can i do for\b|\b(?:help|assist) you\b",
            r"\bthank(?:s| you) for (?:calling|contacting|holding|waiting|your patience|confirming)\b",
            r"\banything else\b",
            r"\b(?:recorded|monitored) for\b|\b(?:virtual|ai|automated) assistant\b",
            r"\b(?:what(?:'s| is)|have|get|provide|confirm|tell me|give me|spell) your\b",
            r"\b(?:would you like|do you prefer|would you prefer|works? (?:best )?for you|suits? you)\b",
            r"\byour (?:account|appointment|order|booking|reservation|prescription|card|balance|delivery)\b",
            r"\blet me (?:check|look|pull|find)\b|\bam i speaking (?:with|to)\b",
        ),
    )
)
_CALLERS = tuple(
    map(
        re.compile,
        (
            r"\bi(?:'d| would) like\b|\bi (?:want|was hoping|was wondering)\b",
            r"\bmy (?:account|appointment|order|booking|reservation|prescription|card|balance|bill)\b",
            r"\bmy (?:date of birth|birthday|phone number|address|insurance)\b",
            r"\b(?:can|could) you help me\b|\bworks for me\b|\bthanks? (?:you )?for your help\b",
        ),
    )
)


def agent_by_voice(voices: Sequence[Floats], sample: Sequence[float]) -> int | None:
    """`voices` are the two speakers' embeddings, and `sample` that of the agent."""
    alike = np.array(voices) @ np.array(sample)
    is_clear = alike.max() >= _SAME_VOICE and np.ptp(alike) >= _VOICE_LEAD
    return int(alike.argmax()) if is_clear else None


def agent_by_words(texts: Sequence[str]) -> int | None:
    """By stock English phrases of whoever serves a customer. Several must agree, and nearly none disagree."""

    def count(phrases: Sequence[re.Pattern[str]], text: str) -> int:
        return sum(bool(phrase.search(text.lower().replace("\u2019", "'"))) for phrase in phrases)

    clues = [count(_AGENTS, own) + count(_CALLERS, other) for own, other in (texts, texts[::-1])]
    agent = int(clues[1] > clues[0])
    serves = count(_AGENTS, texts[agent]) > 0
    return agent if serves and clues[agent] >= _LEAST_PHRASES + 2 * clues[1 - agent] else None
