"""A progress bar with the time left or, in a log, a line now and then."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from talkover.cli.output import say
from talkover.core.progress import Progress

_LOG_EVERY_S = 15


@contextlib.contextmanager
def progress_bar(unit: str = "calls") -> Iterator[Callable[[Progress], None]]:
    from rich.console import Console  # slow to load
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"))
    # Drawn from the callback, since a thread of its own would compete with the live calls.
    bar = Bar(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    task = bar.add_task("", total=1)
    every_s = 0.4 if sys.stderr.isatty() else _LOG_EVERY_S
    began: float | None = None
    shown = -every_s

    def update(progress: Progress) -> None:
        nonlocal began, shown
        began = began or time.monotonic()
        if (elapsed_s := time.monotonic() - began) - shown < every_s:
            return
        shown, text = elapsed_s, _describe(progress, elapsed_s, unit)
        if sys.stderr.isatty():
            bar.start()
            bar.update(task, completed=progress.share, description=text, refresh=True)
        else:
            say(text)

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def _describe(progress: Progress, elapsed_s: float, unit: str) -> str:
    of_all = f" of {progress.total}" if progress.total else ""  # a pull does not know
    text = f"{progress.done}{of_all} {unit} done"
    if progress.failed:
        text += f", {progress.failed} failed"
    if elapsed_s < 1 or not 0 < progress.share < 1:
        return text
    minutes, seconds = divmod(round(elapsed_s * (1 - progress.share) / progress.share), 60)
    return f"{text}, about {minutes}:{seconds:02} left"
