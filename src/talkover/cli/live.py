"""A live run from the command line: its progress bar, and its ending."""

from pathlib import Path
from typing import Any, NoReturn

import talkover
from talkover.cli.output import finish, say
from talkover.core.errors import Interrupted


def run_and_finish(agent: str, out: Path, as_json: bool, **settings: Any) -> NoReturn:
    from talkover.cli.progress import progress_bar

    try:
        with progress_bar() as on_progress:
            result = talkover.run(agent, out=out, on_progress=on_progress, **settings)
    except Interrupted as stop:
        result = stop.result
    if result["failed"]:
        say(f"Finished calls are kept. To make the others, run the same command with --out {out}")
    finish(result, as_json, out)
