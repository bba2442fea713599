"""`talkover set clip`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from talkover.cli.analyze import AgentFile, AgentOffset, CallerFile
from talkover.cli.apps import set_app
from talkover.cli.output import Json
from talkover.core.text import printable


@set_app.command()
def clip(
    at: Annotated[float, Option(metavar="SECONDS", help="The moment's time, as analyze gives it.")],
    recording: Annotated[Path | None, Argument(metavar="RECORDING")] = None,
    expect: Annotated[
        str | None,
        Option(metavar="WHAT", help="wait, reply, stop or continue. By default, as the moment suggests."),
    ] = None,
    ask_first: Annotated[
        bool, Option("--ask-first", help="The recording starts in an answer, and not in the greeting.")
    ] = False,
    agent_channel: Annotated[str | None, Option(metavar="left|right")] = None,
    caller: CallerFile = None,
    agent: AgentFile = None,
    agent_offset: AgentOffset = 0.0,
    out: Annotated[Path, Option(metavar="DIR", help="Gets the script and its audio.")] = Path("clips"),
    as_json: Json = False,
) -> None:
    """Turn a moment of a recorded call into a script with the real caller's audio."""
    from talkover.api.clipping import clip_moment
    from talkover.suites.recorded.replay import EXPECTED

    made = clip_moment(
        recording,
        at,
        out=out,
        expect=expect,
        ask_first=ask_first,
        agent_channel=agent_channel,
        caller=caller,
        agent=agent,
        agent_offset_s=agent_offset,
    )
    text = (
        f"Wrote {made['script']}, from the {made['moment']['kind'].replace('_', '-')} at "
        f"{made['moment']['at_s']:.1f} s. It expects an agent that {EXPECTED[made['expect']]}.\n"
        f"Replay it with: talkover run --agent local --scripts {made['script']}"
    )
    print(json.dumps(made, indent=1) if as_json else printable(text))
