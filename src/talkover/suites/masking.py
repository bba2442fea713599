"""Withholding what a loud background hides."""

from collections.abc import Iterable, Sequence
from typing import cast

from talkover.core.spans import Span, span_at, total
from talkover.suites.moment import MASKED, M

TOO_LOUD = "the sound behind the agent is too loud to find its speech"
FIX = "Turn the background down to 20 dB or more under the voice, or off."


def withheld(moments: Iterable[M], masked: Sequence[Span]) -> list[M]:
    """The moments, with those in the masked stretches dropped. Any other reason may itself be mistaken."""
    return [
        cast(M, {**moment, "dropped": MASKED}) if is_masked(moment["at_s"], masked) else moment
        for moment in moments
    ]


def is_masked(at_s: float | None, masked: Sequence[Span]) -> bool:
    return at_s is not None and span_at(masked, at_s) is not None


def is_mostly_clear(masked: Sequence[Span], duration_s: float) -> bool:
    """Whether enough of a call can be heard to say that it has no fault."""
    return total(masked) < duration_s / 2
