"""The commands for Cekura's files, and its own command line for the cut-in test."""

import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import talkover
from talkover.cli.apps import app, score_app
from talkover.cli.options import AgentOptions, given, key_values, new_folder
from talkover.cli.output import Json, finish_checked
from talkover.cli.run import run_and_finish
from talkover.core.errors import InputError
from talkover.core.result import new_result

s2s_app = Typer(no_args_is_help=True, help="Cekura's command line for its cut-in test.")
app.add_typer(s2s_app, name="s2s")


@score_app.command()
def interruptions(
    files: Annotated[list[Path], Argument(metavar="T2_EVENTS...")], as_json: Json = False
) -> None:
    """Summarise the moments in t2-events.json files, and check the summaries stored with them."""
    finish_checked(talkover.score_interruptions(files), as_json)


@s2s_app.command("t2-run")
def t2_run(
    specs: Annotated[Path, Option(metavar="DIR", help="The scripts.")],
    cache_dir: Annotated[Path, Option(metavar="DIR", help="Their rendered clips.")],
    provider: Annotated[
        str | None, Option(metavar="P", help="A provider by Cekura's name, or any --agent of run.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="NAME", help="Used where splits.json is beside the scripts.")
    ] = None,
    caller_voice: Annotated[str, Option(metavar="V")] = "f-us",
    model: Annotated[
        str | None, Option(metavar="ID", help="In place of the provider's published one.")
    ] = None,
    condition: Annotated[list[str] | None, Option(metavar="C")] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B")] = None,
    turn_detection: Annotated[str | None, Option(metavar="server_vad|semantic_vad")] = None,
    plan_only: Annotated[
        bool, Option("--plan-only", help="Check the clips and call nobody. --out is then a file.")
    ] = False,
    env: Annotated[Path | None, Option(metavar="FILE", help="A file of keys, in place of .env.")] = None,
    option: AgentOptions = None,
    parallel: Annotated[int | None, Option("--parallel", "--workers", metavar="N")] = None,
    out: Annotated[Path | None, Option(metavar="DIR")] = None,
    as_json: Json = False,
) -> None:
    """The same as: run --suite interruptions --scripts SPECS --cache-dir DIR --voice V --agent s2s:P."""
    from talkover.agents.keys import read_key_file
    from talkover.api.running import dry_run
    from talkover.core.outputs import write_result
    from talkover.runs.providers import PREFIX
    from talkover.scripts.splits_file import scripts_in_split

    calls = given(
        suites="interruptions",
        scripts=specs,
        cache_dir=cache_dir,
        voices=caller_voice,
        conditions=condition,
        ids=ids or scripts_in_split(specs, split),
        parallel=parallel,
    )
    if plan_only:  # the calls are the same for any agent, and this one needs no key
        plan = dry_run("local", **calls)
        if out:
            write_result(out, {**new_result("interruptions:plan"), **plan})
        print(json.dumps(plan, indent=1) if as_json else plan["text"])
        return
    if not provider:
        raise InputError("--provider is missing. Name one, or add --plan-only.")
    for name, key in read_key_file(env).items() if env else ():
        os.environ[name] = os.environ.get(name) or key
    options = key_values(option) | given(model=model, turn_detection=turn_detection)
    run_and_finish(
        PREFIX + provider.removeprefix(PREFIX), out or new_folder(), as_json, options=options, **calls
    )


@s2s_app.command("t2-combine")
def t2_combine(
    runs: Annotated[
        list[Path], Option(metavar="DIR...", help="One model's runs, such as one for each voice.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Gets t2-summary.json.")],
    more: Annotated[list[Path] | None, Argument(metavar="[DIR]...", hidden=True)] = None,
    as_json: Json = False,
) -> None:
    """Sum up several runs together, with each script as a cluster."""
    from talkover.api.scoring import combine_sessions

    finish_checked(combine_sessions([*runs, *(more or [])], out), as_json)
