"""Long work from the command line: its progress bar, Ctrl-C, and its ending."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from talkover.cli.output import finish, say
from talkover.cli.progress import progress_bar
from talkover.core.errors import Interrupted
from talkover.core.result import Result


def work_and_finish(
    work: Callable[..., Result], unit: str, out: Path | None, as_json: bool, *, details: bool = True
) -> NoReturn:
    """For work that can be stopped and resumed. It is given `on_progress`."""

    try:
        with progress_bar(unit) as on_progress:
            result = work(on_progress=on_progress)
    except Interrupted as stop:
        result = stop.result
    if result["failed"] and out:
        say(f"The finished {unit} are kept in {out}. To do the rest, run the same command on that folder.")
    if out and (replies := out / "replies.html").is_file():
        print(f"Every reply: {replies}\n", file=sys.stderr if as_json else sys.stdout)
    finish(result, as_json, out, details=details)
