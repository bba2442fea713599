"""Work on other threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

AUDIO_THREADS = 2  # codecs, numpy and Silero leave the interpreter free, but each thread holds a call's audio


def started[T](work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, so that work which hangs holds up neither the other calls nor the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def ordered_map[Item, T](
    work: Callable[[Item], T], items: Iterable[Item], threads: int = AUDIO_THREADS
) -> Iterator[T]:
    """A threaded `map` with bounded look-ahead. An executor's own would take all the items first."""
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)
