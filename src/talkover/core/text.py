"""Text from users and agents: read as a list of names, or made safe to show."""

import re
from collections.abc import Sequence

Names = str | Sequence[str]


def printable(text: str) -> str:
    """The text, with terminal control characters replaced by `?`."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def pluralise(number: int, noun: str) -> str:
    """Such as `"1 call"` or `"2 calls"`. Only for a noun whose plural adds an s."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def split_names(names: Names) -> list[str]:
    """The distinct names, in order. `"a,b"`, `["a", "b"]` and `["a,b"]` give the same."""
    parts = (
        part.strip()
        for name in ([names] if isinstance(names, str) else names)
        for part in str(name).split(",")
    )
    return list(dict.fromkeys(part for part in parts if part))


def some_of(names: Sequence[str], most: int) -> str:
    """Such as `"a, b and 3 more"`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
