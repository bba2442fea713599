"""The conditions that a live caller can be heard through."""

from collections.abc import Sequence

from talkover.core.errors import InputError, suggest

CLEAN, ECHO = "clean", "echo"


def stacked(*names: str) -> str:
    """The name of one condition on top of another, such as a set's own and a run's."""
    return "+".join(name for name in names if name != CLEAN) or CLEAN


def check_conditions(names: Sequence[str]) -> None:
    from talkover.audio.conditions import NAMES

    for name in names:
        if name not in (known := [*NAMES, ECHO]):
            raise InputError(f"There is no condition '{name}'. {suggest(name, known)}")
