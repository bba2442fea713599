"""Learning how many calls an agent takes at once, from how it treats one too many.

Some refuse it or hang up at once, some drop the call before it, and some leave it waiting in silence.
None of that is turn-taking, so such a call is made again later.
"""

from collections.abc import Collection

from talkover.agents.interface import Failure
from talkover.calls.caller import UNDER_WAY_S
from talkover.calls.line import Line

_KEPT_WAITING_S = 8.0
WAITED_IN_LINE = Failure("the agent left this call waiting while it served others", code="queued")


def turned_away(line: Line) -> bool:
    failure = line.failure
    return failure is not None and not failure.fatal and (failure.busy or line.elapsed_s < UNDER_WAY_S)


class Capacity:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._most_served = 0  # the most calls that the agent has spoken in while all were open

    def lower(self, others_open: int) -> None:
        self.limit = max(1, min(self.limit - 1, others_open))

    def kept_waiting(self, ending: Line, open_lines: Collection[Line]) -> list[Line]:
        """As a call ends: those that have had no audio, while the agent was as full as it has ever been."""
        served = sum(line.first_audio_s is not None for line in open_lines)
        self._most_served = max(self._most_served, served)
        if not 0 < served == self._most_served < self.limit:
            return []
        silent = [line for line in open_lines if line.first_audio_s is None and not line.failure]
        if not any(
            line is ending or line.elapsed_s >= min(_KEPT_WAITING_S, ending.elapsed_s / 2) for line in silent
        ):
            return []
        self.limit = served
        return silent
