"""The conditions that a live caller can be heard through."""

from collections.abc import Sequence

from talkover.core.errors import InputError, suggest

CLEAN, ECHO = "clean", "echo"


def check_conditions(names: Sequence[str]) -> None:
    from talkover.audio.conditions import NAMES

    for name in names:
        if name not in (known := [*NAMES, ECHO]):
            raise InputError(f"There is no condition '{name}'. {suggest(name, known)}")
