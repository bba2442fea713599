"""What a turn detector gives in place of audio."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Decision:
    """The caller's turn is over, or the caller is cutting in.

    It is timed by the audio that had been sent when it was emitted. `at_s` can only make that later, such as
    to the end of a detector's own frame.
    """

    kind: Literal["eot", "interruption"]
    at_s: float | None = None
