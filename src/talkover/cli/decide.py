"""`talkover compare`, `check` and `tune`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import talkover
from talkover.cli.apps import app
from talkover.cli.flags import CallFlags, as_settings, with_flags
from talkover.cli.options import Within, new_folder
from talkover.cli.output import Json, finish
from talkover.cli.work import with_progress
from talkover.core.errors import InputError


@app.command()
def compare(
    base: Annotated[Path | None, Argument(metavar="BASE")] = None,
    new: Annotated[Path | None, Argument(metavar="NEW")] = None,
    run: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Cekura's way to name them: give it twice.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A page that plays each changed moment, before and after."),
    ] = None,
    file_format: Annotated[
        str, Option("--format", metavar="FORMAT", help="html; or single, a page with the audio inside.")
    ] = "html",
    as_json: Json = False,
) -> None:
    """Say of each figure whether it got better or worse, and which moments changed.

    BASE and NEW are two runs, two analyses, or two groups of one, such as analysis:version=2.
    """
    from talkover.api.ranking import side_by_side
    from talkover.core.outputs import page_path
    from talkover.runs.result_folder import FolderKind, kind_of

    if len(runs := [*(run or []), *filter(None, (base, new))]) != 2:
        raise InputError("Name two runs: talkover compare BASE NEW")
    out = out and page_path(out)
    if FolderKind.CEKURA_RUN in map(kind_of, runs):
        finish(side_by_side(runs, out), as_json, out)
    finish(talkover.compare(*runs, out=out, format=file_format), as_json, out)


@app.command()
def check(
    folder: Annotated[Path, Argument(metavar="RUN")],
    require: Annotated[
        list[str] | None, Option(metavar="EXPR", help="A limit, such as 'strict_pause_handling>=0.9'.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="RUN", help="Fail on a regression against this run, analysis or group.")
    ] = None,
    within: Within = None,
    as_json: Json = False,
) -> None:
    """The gate for CI: exit 1 on a broken limit or a regression, 3 if too little was scored."""
    result = talkover.check(folder, require=require or (), baseline=baseline, within=within or ())
    finish(result, as_json, gate_failed=result["check"]["broken"])


@app.command()
@with_flags(CallFlags)
def tune(
    agent: Annotated[str, Option(metavar="KIND[:TARGET]", help="Its address may hold {KEY}.")],
    vary: Annotated[
        list[str], Option(metavar="KEY=VALUES", help="FROM:TO:STEP, or A,B,C. Repeat it for a grid.")
    ],
    budget: Annotated[
        list[str] | None, Option(metavar="EXPR", help="A limit, such as 'strict_pause_handling>=0.7'.")
    ] = None,
    *,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Gets a run for each setting. The same one resumes.")
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Try a grid of an agent's settings, and recommend the fastest within a budget."""
    from talkover.decisions.tuning import is_confirmed

    out = out or new_folder()
    work = partial(talkover.tune, agent, vary=vary, budget=budget or (), out=out, **as_settings(flags))
    result = with_progress(work, "runs")
    no_answer = not is_confirmed(result)
    finish(result, as_json, out, gate_failed=no_answer and not result["incomplete"])
