"""What passed between us and an agent, for a bug report. It is kept only while `recording` is in force."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Literal, NamedTuple

Direction = Literal["sent", "received"]
MAX_MESSAGES = 20_000


class Passed(NamedTuple):
    at_s: float  # on the monotonic clock
    direction: Direction
    content: str | bytes  # as it was, with its secrets and its audio


_passed: ContextVar[list[Passed] | None] = ContextVar("exchange", default=None)


def passed(direction: Direction, content: str | bytes) -> None:
    if (kept := _passed.get()) is not None and len(kept) < MAX_MESSAGES:
        kept.append(Passed(time.monotonic(), direction, content))


@contextlib.contextmanager
def recording() -> Iterator[list[Passed]]:
    """Of the tasks, sockets and threads that are started within it."""
    kept: list[Passed] = []
    before = _passed.set(kept)
    try:
        yield kept
    finally:
        _passed.reset(before)
