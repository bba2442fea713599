"""Keeping the interpreter from holding up live calls."""

import contextlib
import gc
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def punctual() -> Iterator[None]:
    """By default a busy thread keeps the interpreter for 5 ms at a time, and a full collection for longer."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
