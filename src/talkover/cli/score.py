"""`talkover score`."""

import json
import sys
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

import talkover
from talkover.cli.apps import app, score_app
from talkover.cli.options import AgentOptions, Cluster, key_values, new_folder
from talkover.cli.output import DONE, INCOMPLETE, Details, Json, finish, say
from talkover.cli.progress import progress_bar
from talkover.core.errors import InputError
from talkover.core.result import is_complete

Dataset = Annotated[Path, Option(metavar="DIR", help="A folder of parquet files.")]


@score_app.command()
def run(
    folder: Annotated[Path, Argument(metavar="RUN")],
    cluster: Cluster = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Score a run folder again from its audio. The word `run` may be left out."""
    finish(talkover.score_run(folder, cluster=cluster), as_json, folder, details=details)


@score_app.command()
def end_of_turn(
    dataset: Dataset,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="TurnBench's predictions file.")] = None,
    probs: Annotated[
        Path | None, Option(metavar="FILE", help="Or its probabilities file, to sweep the threshold.")
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="RATE", help="With --probs: the false alarms allowed. Default: 0.1")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="With --probs: the folder for the plots.")] = None,
    speaker: Annotated[int | None, Option(metavar="1|2", help="Only this speaker. The caller is 1.")] = None,
    as_json: Json = False,
) -> None:
    """Score a predictions file against a dataset, or find a detector's best threshold."""
    if probs and not predictions:
        _sweep(dataset, probs, 0.1 if budget is None else budget, speaker, out or new_folder(), as_json)
    if probs or not predictions:
        raise InputError("Give either --predictions FILE or --probs FILE.")
    if budget is not None or out:
        raise InputError("--budget and --out go with --probs. Leave them out to score predictions.")
    finish(talkover.score_end_of_turn(dataset, predictions, speaker=speaker), as_json)


def _sweep(
    dataset: Path, probs: Path, budget: float, speaker: int | None, out: Path, as_json: bool
) -> NoReturn:
    from talkover.api.sweep import PAGE, sweep
    from talkover.report.sweep import summary

    result = sweep(dataset, probs, budget=budget, speaker=speaker, out=out)
    print(json.dumps(result, indent=1, allow_nan=False) if as_json else summary(result), flush=True)
    print(f"\nPlots: {out / PAGE}", file=sys.stderr if as_json else sys.stdout)
    raise Exit(DONE if is_complete(result) else INCOMPLETE)


@app.command("probs")
def write_probs(
    agent: Annotated[str, Option(metavar="KIND[:TARGET]", help="smart-turn, or detector:MODULE:NAME.")],
    dataset: Dataset,
    out: Annotated[Path, Option(metavar="FILE", help="The JSON file to write.")],
    option: AgentOptions = None,
    task: Annotated[str, Option(metavar="eot|int", help="Turn ends, or cut-ins.")] = "eot",
) -> None:
    """Write a turn detector's probabilities on a dataset, to sweep its threshold."""
    from talkover.api import sweep
    from talkover.core.storage import shown

    with progress_bar() as on_progress:
        sweep.write_probs(
            agent, dataset, out=out, options=key_values(option), task=task, on_progress=on_progress
        )
    say(f"Wrote {out}. Sweep it: talkover score end-of-turn --dataset {shown(dataset)} --probs {out}")
