"""A call's clock: seconds since its recording began."""

import asyncio
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Clock(Protocol):
    def start(self) -> None: ...
    def now(self) -> float: ...
    async def sleep_until(self, t: float) -> None: ...


class RealClock:
    """Stands at zero until it is started."""

    _zero: float | None = None

    def start(self) -> None:
        self._zero = time.perf_counter()

    def now(self) -> float:
        return 0.0 if self._zero is None else time.perf_counter() - self._zero

    async def sleep_until(self, t: float) -> None:
        # Yields even when late, so that the agent's audio is still read while we catch up.
        await asyncio.sleep(max(0.0, t - self.now()))


class VirtualClock:
    """Jumps to each deadline, for an agent that is driven by samples alone."""

    _now = 0.0

    def start(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    async def sleep_until(self, t: float) -> None:
        if int(t) > int(self._now):  # often enough for Ctrl-C and the progress bar
            await asyncio.sleep(0)
        self._now = max(self._now, t)


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    """Run on uvloop where it exists: under load, its timers are several times as punctual."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # called from a notebook or an async test, whose loop is taken
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: run_loop(main)).result()
    try:
        import uvloop
    except ImportError:
        return asyncio.run(main)
    return uvloop.run(main)
