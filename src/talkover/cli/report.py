"""`talkover report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from talkover.cli.apps import app
from talkover.cli.output import Json, finish
from talkover.core.errors import InputError
from talkover.core.text import printable


@app.command()
def report(
    folders: Annotated[list[Path], Argument(metavar="RUN...")],
    file_format: Annotated[
        str,
        Option(
            "--format",
            metavar="FORMAT",
            help="html; single, one file of up to 18 MB with the audio inside; markdown; junit; or csv.",
        ),
    ] = "html",
    out: Annotated[Path | None, Option(metavar="FILE", help="By default, a file in the run folder.")] = None,
    dataset: Annotated[Path | None, Option(metavar="DIR", hidden=True)] = None,
    as_json: Json = False,
) -> None:
    """Write a run's report again, or in another format, and print its summary."""
    from talkover.api.reporting import report_path, report_run

    if len(folders) > 1 or dataset:
        raise InputError("A report is made of one run folder, with no --dataset. Name just one.")
    result = report_run(folders[0], format=file_format, out=out)
    path = report_path(folders[0], file_format, out)
    try:
        finish(result, as_json)
    finally:  # `finish` exits, and can name only report.html
        print(printable(f"\nReport: {path}"), file=sys.stderr if as_json else sys.stdout)
