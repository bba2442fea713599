"""Holding one level of a ramp: just so many calls are open, whatever the agent does with them."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

from talkover.calls.line import Line
from talkover.runs.capacity import turned_away
from talkover.runs.dialer import Dialer
from talkover.suites.suite import PlannedCall

TURNED_AWAY = "turned away"
_SPREAD_S = 3.0  # the calls' starts, so that their turns do not all end at once
_AFTER_A_REFUSAL_S = 2.0


class Hold(NamedTuple):
    calls: Sequence[
        PlannedCall
    ]  # all of the level's. Unscored copies of them fill the places of those that end
    has_answered: bool  # at an earlier level, so a refusal is no mistake of the user's
    is_over: Callable[[], bool] = lambda: True  # on the other machines too


def at_each_level(calls: Sequence[PlannedCall], levels: Sequence[int]) -> list[PlannedCall]:
    """The same calls at each, as often as it takes to fill it."""
    repeats = max(planned.call.repeat for planned in calls)
    return [
        replace(
            planned,
            call=planned.call.model_copy(
                update={"at_once": level, "repeat": planned.call.repeat + n * repeats}
            ),
        )
        for level in levels
        for n in range(math.ceil(level / len(calls)))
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
    """Set `hold` before it runs. No call is tried again, and the number of calls at once is never lowered."""

    hold: Hold

    async def run(self, calls: Sequence[PlannedCall]) -> None:
        self._fillers, self._answered = cycle(self.hold.calls), self.hold.has_answered
        self._dial_every_s = max(self._dial_every_s, _SPREAD_S / self.capacity.limit)
        await super().run(calls)

    def _has_work(self, tasks: int) -> bool:
        return not self.stopped and (len(self._ended) < len(self._calls) or not self.hold.is_over())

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
