"""Doubts about which side of an analysis is the agent. A gate does not pass with one."""

from collections.abc import Iterator, Sequence

from talkover.core.result import Result
from talkover.core.spans import Span
from talkover.core.text import pluralise

_STORED = ("warning: unsure which", "warning: the left channel looks like the agent")  # by earlier releases
_GREETING_S = 2.0  # whoever picks up says "hello", and an agent says more
_ASSUMED = "nothing shows which channel is the agent's"


def is_doubt(note: str) -> bool:
    return any(doubt in note for doubt in (*_STORED, _ASSUMED))


def opens_at_length(own: Sequence[Span], other: Sequence[Span]) -> bool:
    return bool(own and other) and own[0] < other[0] and own[0].duration >= _GREETING_S


def doubts(result: Result) -> Iterator[str]:
    yield from filter(is_doubt, result["notes"])
    opens = result["recorded"].get("left_opens", 0) if "recorded" in result else 0
    # That fits an agent on the left, and as well one that makes the calls.
    if opens and 2 * opens > result["recorded"]["calls"]:
        yield (
            f"The left side speaks first, and at length, in {pluralise(opens, 'call')}, and {_ASSUMED}. "
            "Give analyze --agent-channel left or right."
        )
