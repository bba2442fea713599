"""Keeping the interpreter from holding up live calls."""

import contextlib
import gc
import sys
import time
from collections.abc import Iterator
from importlib import import_module

_BUSY_SHARE = 0.55  # of a core. Above it, work on the other core is enough to make frames late
_MEASURE_S = 0.5
_MAX_WAIT_S = 20.0


@contextlib.contextmanager
def low_latency_interpreter() -> Iterator[None]:
    """By default a busy thread keeps the interpreter for 5 ms at a time, and a full collection for longer."""
    import_module("numpy.ma")  # or the first call to end would import it, and hold up the others
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


class LoopLoad:
    """How busy the event loop's thread is, for other threads to wait on."""

    def __init__(self) -> None:
        self.busy = False
        self._wall, self._cpu = time.monotonic(), time.thread_time()

    def measure(self) -> None:
        """Call it on the loop, now and then."""
        wall, cpu = time.monotonic(), time.thread_time()
        if wall - self._wall >= _MEASURE_S:
            self.busy = cpu - self._cpu > _BUSY_SHARE * (wall - self._wall)
            self._wall, self._cpu = wall, cpu

    def wait_for_room(self, since: float) -> None:
        while self.busy and time.monotonic() - since < _MAX_WAIT_S:
            time.sleep(0.1)
