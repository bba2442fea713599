"""`talkover compare`, `check` and `tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import talkover
from talkover.cli.apps import app
from talkover.cli.options import AgentOptions, key_values, new_folder
from talkover.cli.output import Json, finish
from talkover.cli.progress import progress_bar


@app.command()
def compare(
    base: Annotated[Path, Argument(metavar="BASE")],
    new: Annotated[Path, Argument(metavar="NEW")],
    as_json: Json = False,
) -> None:
    """Say of each figure whether it got better or worse, and which moments changed."""
    finish(talkover.compare(base, new), as_json)


@app.command()
def check(
    folder: Annotated[Path, Argument(metavar="RUN")],
    require: Annotated[
        list[str] | None, Option(metavar="EXPR", help="A limit, such as 'strict_pause_handling>=0.9'.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="RUN", help="Fail on a regression against this run.")
    ] = None,
    as_json: Json = False,
) -> None:
    """The gate for CI: exit 1 on a broken limit or a regression, 3 if too little was scored."""
    result = talkover.check(folder, require=require or (), baseline=baseline)
    finish(result, as_json, gate_failed=result["check"]["broken"])


@app.command()
def tune(
    agent: Annotated[str, Option(metavar="KIND[:TARGET]", help="Its address may hold {KEY}.")],
    vary: Annotated[
        list[str], Option(metavar="KEY=VALUES", help="FROM:TO:STEP, or A,B,C. Repeat it for a grid.")
    ],
    budget: Annotated[
        list[str] | None, Option(metavar="EXPR", help="A limit, such as 'strict_pause_handling>=0.7'.")
    ] = None,
    option: AgentOptions = None,
    suite: Annotated[list[str] | None, Option(metavar="A,B")] = None,
    dataset: Annotated[Path | None, Option(metavar="PATH")] = None,
    scripts: Annotated[Path | None, Option(metavar="PATH")] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B")] = None,
    voice: Annotated[list[str] | None, Option(metavar="V")] = None,
    condition: Annotated[list[str] | None, Option(metavar="C")] = None,
    prompt: Annotated[str | None, Option(metavar="TEXT")] = None,
    repeats: Annotated[int, Option(metavar="N")] = 1,
    parallel: Annotated[int | None, Option(metavar="N")] = None,
    greeting_timeout: Annotated[float, Option(metavar="SECONDS")] = 4.0,
    location: Annotated[str | None, Option(metavar="LABEL")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Gets a run for each setting. The same one resumes.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Try a grid of an agent's settings, and recommend the fastest within a budget. Other flags are run's."""

    out = out or new_folder()
    with progress_bar("runs") as on_progress:
        result = talkover.tune(
            agent,
            vary=vary,
            budget=budget or (),
            out=out,
            options=key_values(option),
            suites=suite or (),
            dataset=dataset,
            scripts=scripts,
            ids=ids or (),
            voices=voice or (),
            conditions=condition or (),
            prompt=prompt,
            repeats=repeats,
            parallel=parallel,
            greeting_timeout_s=greeting_timeout,
            location=location,
            on_progress=on_progress,
        )
    confirmed = result["tuning"]["confirmation"]
    no_answer = not confirmed or confirmed["verdict"] == "fails"
    finish(result, as_json, out, gate_failed=no_answer and not result["incomplete"])
