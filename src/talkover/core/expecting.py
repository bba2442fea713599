"""Whether an agent said what a script expects, or what it forbids."""

import re

from talkover.core.matching import STRICT, has_phrase


def says(phrases: str, text: str, language: str, *, exact: bool) -> bool:
    """Whether the text holds any of the phrases, which have "|" between them."""
    return has_phrase(phrases, text, language, 0 if exact else STRICT)


def mentions(phrases: str, text: str, language: str, *, exact: bool) -> str | None:
    """The first sentence that holds any of the phrases."""
    sentences = re.split(r"(?<=[.?!])\s+", text)
    return next((one for one in sentences if says(phrases, one, language, exact=exact)), None)
