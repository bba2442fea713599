"""`talkover score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import talkover
from talkover.cli.apps import score_app
from talkover.cli.output import Json, finish


@score_app.command()
def run(folder: Annotated[Path, Argument(metavar="RUN")], as_json: Json = False) -> None:
    """Score a run folder again from its audio. The word `run` may be left out."""
    finish(talkover.score_run(folder), as_json, folder)


@score_app.command()
def end_of_turn(
    dataset: Annotated[Path, Option(metavar="DIR", help="A folder of parquet files.")],
    predictions: Annotated[Path, Option(metavar="FILE", help="TurnBench's predictions file.")],
    speaker: Annotated[int | None, Option(metavar="1|2", help="Only this speaker. The caller is 1.")] = None,
    as_json: Json = False,
) -> None:
    """Score a predictions file against a dataset."""
    finish(talkover.score_end_of_turn(dataset, predictions, speaker=speaker), as_json)
