"""A call's clock: seconds since its recording began."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol


class Clock(Protocol):
    def start(self) -> None: ...
    def now(self) -> float: ...
    def sleep_until(self, t: float) -> Awaitable[None]: ...


class SharedTimers:
    """One event loop timer for all sleeps that end in the same millisecond, as ten of 200 calls' do."""

    def __init__(self) -> None:
        self._sleepers: dict[int, list[asyncio.Future[None]]] = {}

    def at(self, when: float) -> asyncio.Future[None]:
        """Resolves at that `time.perf_counter()`. It always yields, so a late call lets the others run."""
        if sleepers := self._sleepers.get(ms := round(when * 1000)):
            loop = sleepers[0].get_loop()  # quicker than asking asyncio
        else:
            loop, sleepers = asyncio.get_running_loop(), self._sleepers.setdefault(ms, [])
            loop.call_later(ms / 1000 - time.perf_counter(), self._wake, ms)
        sleepers.append(loop.create_future())
        return sleepers[-1]

    def _wake(self, ms: int) -> None:
        for sleeper in self._sleepers.pop(ms):
            if not sleeper.cancelled():
                sleeper.set_result(None)


class RealClock:
    """Stands at zero until it is started. Calls that run at once should share `timers`."""

    def __init__(self, timers: SharedTimers | None = None) -> None:
        self._timers = timers or SharedTimers()
        self._zero: float | None = None

    def start(self) -> None:
        self._zero = time.perf_counter()

    def now(self) -> float:
        return 0.0 if self._zero is None else time.perf_counter() - self._zero

    def sleep_until(self, t: float) -> Awaitable[None]:
        return self._timers.at(t + (time.perf_counter() if self._zero is None else self._zero))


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


def run_loop[T](main: Coroutine[Any, Any, T]) -> T:
    """Run on uvloop where it exists: under load, its timers are several times as accurate."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # called from a notebook or an async test, whose loop is taken
        return _run_on_a_thread(main)
    try:
        import uvloop
    except ImportError:
        return asyncio.run(main)
    return uvloop.run(main)


def _run_on_a_thread[T](main: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C reaches only the waiting thread, which cancels the work as asyncio itself would."""
    started: Future[asyncio.Task[T]] = Future()

    async def as_task() -> T:
        started.set_result(task := asyncio.create_task(main))
        return await task

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(lambda: run_loop(as_task()))
        try:
            return running.result()
        except KeyboardInterrupt:
            with contextlib.suppress(RuntimeError):  # its loop has just closed
                started.result().get_loop().call_soon_threadsafe(started.result().cancel)
            raise
