"""Doubts about which side of an analysis is the agent. A gate does not pass with one."""

from collections.abc import Iterator, Sequence

from talkover.core.result import Result
from talkover.core.spans import Span
from talkover.core.text import pluralise
from talkover.suites.recorded.metrics import RecordedFigures

_STORED = ("warning: unsure which", "warning: the left channel looks like the agent")  # by earlier releases
_GREETING_S = 2.0  # whoever picks up says "hello", and an agent says more
_ASSUMED = "nothing shows which channel is the agent's"


def is_doubt(note: str) -> bool:
    return any(doubt in note for doubt in (*_STORED, _ASSUMED))


def opens_at_length(own: Sequence[Span], other: Sequence[Span]) -> bool:
    return bool(own and other) and own[0] < other[0] and own[0].duration >= _GREETING_S


def left_opens_most(figures: RecordedFigures) -> int:
    """In how many calls, or 0. It fits an agent on the left, and as well one that makes the calls."""
    opens = figures.get("left_opens", 0)
    return opens if 2 * opens > figures["calls"] else 0


def doubts(result: Result) -> Iterator[str]:
    yield from filter(is_doubt, result["notes"])
    if "recorded" in result and (opens := left_opens_most(result["recorded"])):
        yield (
            f"The left side speaks first, and at length, in {pluralise(opens, 'call')}, and {_ASSUMED}. "
            "Give analyze --agent-channel left or right."
        )
