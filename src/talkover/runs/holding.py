"""Holding one level of a ramp: just so many calls are open, whatever the agent does with them."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

from talkover.calls.line import Line
from talkover.runs.capacity import turned_away
from talkover.runs.dialer import Dialer
from talkover.suites.suite import PlannedCall

TURNED_AWAY = "turned away"
_SPREAD_S = 3.0  # the calls' starts, so that their turns do not all end at once
_AFTER_A_REFUSAL_S = 2.0


class Hold(NamedTuple):
    calls: Sequence[PlannedCall]  # the level's. Unscored copies fill the places of those that end
    is_over: Callable[[], bool] = lambda: True  # on the other machines too


def at_each_level(calls: Sequence[PlannedCall], levels: Sequence[int]) -> list[PlannedCall]:
    """The same calls at each, as often as it takes to fill it."""
    repeats = max(planned.call.repeat for planned in calls)

    def copy(planned: PlannedCall, level: int, round_: int) -> PlannedCall:
        place = {"at_once": level, "repeat": planned.call.repeat + round_ * repeats}
        return replace(planned, call=planned.call.model_copy(update=place))

    return [
        copy(planned, level, round_)
        for level in levels
        for round_ in range(math.ceil(level / len(calls)))
        for planned in calls
    ]


def held_s(calls: Sequence[PlannedCall]) -> dict[int, float]:
    """About how long each level lasts."""
    places: dict[int, list[float]] = {}  # when each of a level's places is next free
    for planned in (planned for planned in calls if planned.call.at_once):
        own = places.setdefault(planned.call.at_once, [0.0] * planned.call.at_once)
        own[own.index(min(own))] += planned.expected_s
    return {level: max(own) for level, own in places.items()}


class HoldingDialer(Dialer):
    """No call is tried again, and the number of calls at once is never lowered."""

    def __init__(self, hold: Hold, *arguments: Any, is_new: bool) -> None:
        super().__init__(*arguments, is_new=is_new)
        self._hold, self._fillers = hold, cycle(hold.calls)
        self._answered = not is_new  # after an earlier level, a refusal is no mistake of the user's
        self._dial_every_s = max(self._dial_every_s, _SPREAD_S / self.capacity.limit)

    def _has_work(self, tasks: int) -> bool:
        return not self.stopped and (len(self._ended) < len(self._calls) or not self._hold.is_over())

    def _next_call(self) -> Coroutine[object, object, None] | None:
        return super()._next_call() or self._fill()

    async def _fill(self) -> None:
        if turned_away(await self._dial(next(self._fillers))):
            await asyncio.sleep(_AFTER_A_REFUSAL_S)

    async def _call(self, planned: PlannedCall) -> None:
        line = await self._dial(planned)
        if (failure := line.failure) and (failure.fatal or not self._answered):
            self._stop(failure.reason, usage=not self._answered)
        if self.stopped:  # so it is made again when the run resumes
            return
        if failure and turned_away(line):
            line.failure = replace(failure, reason=f"{TURNED_AWAY}: {failure.reason}")
        self._end(planned, line)  # and its place is filled while it is saved

    def _note_waiting(self, line: Line) -> None:
        """A call that is left waiting is what a ramp looks for."""
