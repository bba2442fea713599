"""`talkover run` and `talkover demo`."""

from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Option

import talkover
from talkover.cli.apps import app
from talkover.cli.options import AgentOptions, key_values, new_folder
from talkover.cli.output import Json, finish, say
from talkover.core.errors import Interrupted


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The run folder.")] = Path("talkover-demo"),
    as_json: Json = False,
) -> None:
    """Test the built-in local agent and write a report. Needs no key and no download."""
    _run("local", out, as_json)


@app.command()
def run(
    agent: Annotated[
        str, Option(metavar="KIND[:TARGET]", help="Such as twilio:ws://localhost:8765/ws, or local.")
    ],
    option: AgentOptions = None,
    suite: Annotated[
        list[str] | None, Option(metavar="A,B", help="By default end-of-turn and interruptions.")
    ] = None,
    dataset: Annotated[
        Path | None, Option(metavar="PATH", help="Play a dataset's calls as recorded.")
    ] = None,
    scripts: Annotated[
        Path | None, Option(metavar="PATH", help="Your own script, or a folder of them.")
    ] = None,
    ids: Annotated[list[str] | None, Option(metavar="A,B", help="Only these calls or scripts.")] = None,
    voice: Annotated[list[str] | None, Option(metavar="V", help="The caller: f-us, m-us or f-gb.")] = None,
    config: Annotated[str | None, Option(metavar="NAME", help="The dataset's part, for listening.")] = None,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="In place of the suite's own prompt.")] = None,
    repeats: Annotated[int, Option(metavar="N", help="Make each call this many times.")] = 1,
    parallel: Annotated[int | None, Option(metavar="N", help="Calls at once: 4 for a live agent.")] = None,
    greeting_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long to wait for a greeting to start.")
    ] = 4.0,
    location: Annotated[
        str | None, Option(metavar="LABEL", help="Where you call from, for the record.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder. The same one resumes.")] = None,
    as_json: Json = False,
) -> None:
    """Call an agent, and measure how it takes turns."""
    _run(
        agent,
        out or new_folder(),
        as_json,
        options=key_values(option),
        suites=suite or (),
        dataset=dataset,
        scripts=scripts,
        ids=ids or (),
        voices=voice or (),
        config=config,
        prompt=prompt,
        repeats=repeats,
        parallel=parallel,
        greeting_timeout_s=greeting_timeout,
        location=location,
    )


def _run(agent: str, out: Path, as_json: bool, **settings: Any) -> NoReturn:
    from talkover.cli.progress import progress_bar

    try:
        with progress_bar() as on_progress:
            result = talkover.run(agent, out=out, on_progress=on_progress, **settings)
    except Interrupted as stop:
        result = stop.result
    if result["failed"]:
        say(f"Finished calls are kept. To make the others, run the same command with --out {out}")
    finish(result, as_json, out)
