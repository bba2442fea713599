"""`talkover report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import talkover
from talkover.cli.apps import app
from talkover.cli.output import Details, Json, finish, finish_checked
from talkover.core.errors import InputError
from talkover.core.outputs import page_path


@app.command()
def report(
    folders: Annotated[list[Path] | None, Argument(metavar="RUN...", show_default=False)] = None,
    file_format: Annotated[
        str,
        Option(
            "--format",
            metavar="FORMAT",
            help="html; single, one file of up to 18 MB with the audio inside; markdown; junit; or csv.",
        ),
    ] = "html",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default in the run folder, or else leaderboard.html.")
    ] = None,
    private: Annotated[
        list[Path] | None, Option(metavar="RUN", help="For a leaderboard: a run on a private set.")
    ] = None,
    run: Annotated[
        Path | None, Option(metavar="DIR", help="A run of Cekura's harness, to check against --dataset.")
    ] = None,
    dataset: Annotated[Path | None, Option(metavar="DIR", help="What Cekura's runs were made on.")] = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Write a run's report again or in another format, or a leaderboard of several runs."""
    from talkover.api.ranking import rank_runs, reproduce
    from talkover.api.reporting import report_path, report_run
    from talkover.runs.result_folder import FolderKind, kind_of

    named = [*(folders or []), *([run] if run else [])]
    if not named and not private:
        raise InputError("Name a run folder, or several for a leaderboard.")
    if out and file_format in ("html", "single"):
        out = page_path(out)
    alone = len(named) == 1 and not private
    if alone and (run or dataset) and (named[0] / "t2-summary.json").is_file():
        finish_checked(talkover.score_interruptions(named), as_json)
    if alone and dataset:
        finish_checked(reproduce(named[0], dataset), as_json)
    if alone and kind_of(named[0]) != FolderKind.CEKURA_RUN:
        result = report_run(named[0], format=file_format, out=out)
        finish(result, as_json, report_path(named[0], file_format, out), details=details)
    if file_format not in ("html", "single"):
        raise InputError(
            f"A leaderboard cannot be written as '{file_format}'. Leave out --format, or use --json."
        )
    out = out or Path("leaderboard.html")
    ranked = rank_runs(named, private=private or (), dataset=dataset, out=out, links=file_format == "html")
    finish(ranked, as_json, out)
