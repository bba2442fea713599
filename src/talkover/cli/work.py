"""Long work from the command line: its progress bar, Ctrl-C, and its ending."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TextIO

from talkover.cli.output import finish, say
from talkover.cli.progress import progress_bar
from talkover.core.errors import InputError, Interrupted, Unconfirmed
from talkover.core.rerun import STORED_RESULTS
from talkover.core.result import Result
from talkover.core.storage import shown


def with_progress(work: Callable[..., Result], unit: str) -> Result:
    def shown_working(**settings: bool) -> Result:
        with progress_bar(unit) as on_progress:
            return work(on_progress=on_progress, **settings)

    return confirmed(shown_working)


def confirmed(work: Callable[..., Result]) -> Result:
    """At a terminal, it asks before a phone number is dialled."""
    try:
        return work()
    except Unconfirmed as unconfirmed:
        if not sys.stdin.isatty():
            raise
        print(f"{unconfirmed.args[0]} Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("No call was made.") from None
    return work(yes=True)


@contextmanager
def _leading_the_summary(log: logging.Logger, stream: TextIO) -> Iterator[None]:
    handler = logging.StreamHandler(stream)
    handler.terminator = "\n\n"
    log.handlers, log.propagate = [handler], False
    try:
        yield
    finally:
        log.handlers, log.propagate = [], True


def work_and_finish(
    work: Callable[..., Result], unit: str, out: Path | None, as_json: bool, *, details: bool = True
) -> NoReturn:
    """For work that can be stopped and resumed. It is given `on_progress`."""
    try:
        with _leading_the_summary(STORED_RESULTS, sys.stderr if as_json else sys.stdout):
            result = with_progress(work, unit)
    except Interrupted as stop:
        result = stop.result
    if result["failed"] and out:
        say(
            f"The finished {unit} are kept in {shown(out)}. "
            "To do the rest, run the same command on that folder."
        )
    if out and (replies := out / "replies.html").is_file():
        print(f"Every reply: {replies}\n", file=sys.stderr if as_json else sys.stdout)
    finish(result, as_json, out, gate_failed=result.get("check", {}).get("broken", False), details=details)
