"""`talkover run` and `talkover demo`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Option

import talkover
from talkover.cli.apps import app
from talkover.cli.flags import RunFlags, as_settings, with_flags
from talkover.cli.options import AgentName, Name, new_folder
from talkover.cli.output import Details, Json
from talkover.cli.work import work_and_finish


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The run folder.")] = Path("talkover-demo"),
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Test the built-in local agent and write a report. Needs no key and no download."""
    run_and_finish("local", out, as_json, details=details)


@app.command()
@with_flags(RunFlags)
def run(
    agent: AgentName,
    *,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything, and say what it would use.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder. The same one resumes.")] = None,
    name: Name = None,
    details: Details = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Call an agent, and measure how it converses."""
    from talkover.api import running

    settings = as_settings(flags)
    if dry_run:
        plan = running.dry_run(agent, **settings)
        print(json.dumps(plan, indent=1) if as_json else plan["text"])
        return
    run_and_finish(agent, out or new_folder(), as_json, details=details, name=name, **settings)


def run_and_finish(
    agent: str, out: Path, as_json: bool, *, details: bool = True, **settings: Any
) -> NoReturn:
    unit = "replies" if "recovery" in settings.get("suites", ()) else "calls"
    work_and_finish(partial(talkover.run, agent, out=out, **settings), unit, out, as_json, details=details)
