"""Saying that a command found its folder finished, and so tested nothing."""

import logging

from talkover.core.storage import PathName, shown
from talkover.core.text import printable

STORED_RESULTS = logging.getLogger(__name__)


def say_nothing_was_done(what: str, out: PathName, date: str) -> None:
    """It is no part of the result, which stays what the first run gave."""
    STORED_RESULTS.warning(
        "%s: %s already holds this run, from %s, and these are its stored results.\n"
        "To test the agent as it is now, choose another output folder.",
        what,
        printable(shown(out)),
        printable(date[:10]),
    )
