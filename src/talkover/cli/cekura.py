"""The commands for Cekura's files, and its own command line for the cut-in test."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import talkover
from talkover.cli.apps import app, score_app
from talkover.cli.options import AgentOptions, key_values, new_folder
from talkover.cli.output import Json, finish
from talkover.cli.run import run_and_finish

s2s_app = Typer(no_args_is_help=True, help="Cekura's command line for its cut-in test.")
app.add_typer(s2s_app, name="s2s")


@score_app.command()
def interruptions(
    files: Annotated[list[Path], Argument(metavar="T2_EVENTS...")], as_json: Json = False
) -> None:
    """Summarise the moments in t2-events.json files."""
    finish(talkover.score_interruptions(files), as_json)


@s2s_app.command("t2-run")
def t2_run(
    specs: Annotated[Path, Option(metavar="DIR", help="The scripts.")],
    cache_dir: Annotated[Path, Option(metavar="DIR", help="Their rendered clips.")],
    provider: Annotated[str, Option(metavar="P", help="A provider by Cekura's name, or any --agent of run.")],
    split: Annotated[
        str | None, Option(metavar="NAME", help="Used where splits.json is beside the scripts.")
    ] = None,
    caller_voice: Annotated[str, Option(metavar="V")] = "f-us",
    model: Annotated[
        str | None, Option(metavar="ID", help="In place of the provider's published one.")
    ] = None,
    condition: Annotated[list[str] | None, Option(metavar="C")] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B")] = None,
    option: AgentOptions = None,
    parallel: Annotated[int | None, Option(metavar="N")] = None,
    out: Annotated[Path | None, Option(metavar="DIR")] = None,
    as_json: Json = False,
) -> None:
    """The same as: run --suite interruptions --scripts SPECS --cache-dir DIR --voice V --agent s2s:P."""
    from talkover.runs.providers import PREFIX
    from talkover.scripts.splits_file import scripts_in_split

    run_and_finish(
        PREFIX + provider.removeprefix(PREFIX),
        out or new_folder(),
        as_json,
        options=key_values(option) | ({"model": model} if model else {}),
        suites="interruptions",
        scripts=specs,
        cache_dir=cache_dir,
        voices=caller_voice,
        conditions=condition or (),
        ids=ids or scripts_in_split(specs, split),
        parallel=parallel,
    )
