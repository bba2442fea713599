"""A pool of threads for requests, with an adaptive limit for each server."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from talkover.core.errors import check_range
from talkover.core.progress import OnProgress, Progress

DEFAULT_PARALLEL, MAX_PARALLEL = 8, 1000
_GRACE_S = 10.0  # after Ctrl-C, for the replies that are already being paid for


class Stopped(Exception):
    """The run is ending, so this job is left for the next one."""


class Limiter:
    """Limits the open requests to one server. The limit falls when the server is busy, and rises slowly."""

    def __init__(self, most: int) -> None:
        self.limit = self._most = most
        self.answered = self._open = self._since_change = 0
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def slot(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._open < self.limit)
            self._open += 1
        try:
            yield
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify(2)  # one more, in case the limit rose

    def was_busy(self) -> None:
        """Call it within the slot. The other open requests are what the server has room for."""
        with self._changed:
            self.limit, self._since_change = max(1, min(self.limit, self._open - 1)), 0

    def was_answered(self) -> None:
        with self._changed:
            self.answered += 1
            self._since_change += 1
            if self._since_change >= self.limit and self.limit < self._most:
                self.limit, self._since_change = self.limit + 1, 0


class RequestPool:
    def __init__(self, parallel: int | None) -> None:
        check_range("--parallel", 1 if parallel is None else parallel, 1, MAX_PARALLEL)
        self._asked, self.parallel = parallel, parallel or DEFAULT_PARALLEL
        self._limiters: dict[str | None, Limiter] = {}
        self._stop = threading.Event()
        self.stopped_by: str | None = None
        self.interrupted = False

    def limiter(self, server: str | None) -> Limiter:
        """A user's function may not be safe on threads, so it gets one request at a time unless asked."""
        return self._limiters.setdefault(server, Limiter(self.parallel if server else self._asked or 1))

    def stop(self, reason: str) -> None:
        self.stopped_by = self.stopped_by or reason
        self._stop.set()

    def wait(self, seconds: float = 0.0) -> None:
        if self._stop.wait(seconds):
            raise Stopped

    def run[Job](
        self,
        work: Callable[[Job], None],
        jobs: Sequence[Job],
        on_progress: OnProgress | None,
        has_failed: Callable[[Job], bool],
    ) -> None:
        """After `stop` or Ctrl-C, no more requests are sent."""
        waiting = iter(jobs)
        failures: list[bool] = []  # one for each job that is done
        errors: list[BaseException] = []

        def worker() -> None:
            try:
                # Also after a stop, so that what the journal holds is never missing from the result.
                for job in waiting:
                    with contextlib.suppress(Stopped):
                        work(job)
                        failures.append(has_failed(job))
            except BaseException as error:
                errors.append(error)
                self._stop.set()

        def report() -> None:
            if on_progress and (done := len(failures)):
                on_progress(Progress(done, sum(failures[:done]), len(jobs), done / len(jobs)))

        # A pool's own threads would keep the process alive for as long as a request hangs.
        ended: list[threading.Event] = []
        try:
            for _ in range(min(self.parallel, len(jobs))):
                ended.append(_start(worker))
            for event in ended:
                while not event.wait(0.2):
                    report()
        except KeyboardInterrupt:
            self.interrupted = True
            self._stop.set()
            deadline = time.monotonic() + _GRACE_S
            with contextlib.suppress(KeyboardInterrupt):
                for event in ended:
                    event.wait(max(0.0, deadline - time.monotonic()))
        if errors:
            raise errors[0]
        report()


def _start(work: Callable[[], None]) -> threading.Event:
    """On a daemon thread. The event is set when it ends, since Ctrl-C in `join` makes a thread seem dead."""
    ended = threading.Event()

    def run() -> None:
        work()
        ended.set()

    threading.Thread(target=run, daemon=True).start()
    return ended
