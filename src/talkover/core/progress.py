"""How far a long job has come."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    done: int
    failed: int  # of those done
    total: int
    share: float  # of the expected work, from 0 to 1


OnProgress = Callable[[Progress], None]
