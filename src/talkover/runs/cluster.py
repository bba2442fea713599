"""Running a function on the workers of a Dask cluster. Only names and small results pass through it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any

from talkover.core.errors import InputError, TalkoverError, missing_extra

_CONNECT_S = 10
_QUEUED_A_THREAD = 4


@contextlib.contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """A Dask client, once the cluster has a worker. None with no address."""
    if not address:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with 'dask scheduler', and give its address, "
            "like tcp://host:8786."
        ) from None
    with contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=_CONNECT_S)
        except Exception:
            raise InputError(
                f"The cluster at {address} has no workers. Start some with 'dask worker'."
            ) from None
        try:
            yield client
        except KilledWorker:
            raise OSError(
                0, "several workers died on the same task. What had finished is kept", address
            ) from None
        except ModuleNotFoundError as error:
            raise TalkoverError(
                f"A worker lacks the module {error.name}. Install the same talkover on each."
            ) from None


def map_on[Item, Answer](
    client: Any, work: Callable[[Item], Answer], items: Iterable[Item]
) -> Iterator[tuple[Item, Answer]]:
    """In the order that they finish. Dask runs a dead worker's tasks again, so `work` must bear that."""
    waiting, sent = iter(items), {}
    finished: SimpleQueue[Any] = SimpleQueue()

    def submit(count: int) -> None:  # a few at a time, so that a million items do not fill the scheduler
        for item in islice(waiting, count):
            future = client.submit(partial(work, item), pure=False)
            sent[future.key] = item
            future.add_done_callback(finished.put)

    submit(_QUEUED_A_THREAD * sum(client.nthreads().values()))
    while sent:
        future = finished.get()
        yield sent.pop(future.key), future.result()
        submit(1)
