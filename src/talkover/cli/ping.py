"""`talkover ping`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

import talkover
from talkover.cli.apps import app
from talkover.cli.options import AgentName, AgentOptions, Yes, key_values
from talkover.cli.output import Json, finish
from talkover.cli.work import confirmed


@app.command()
def ping(
    agent: AgentName,
    option: AgentOptions = None,
    exchange: Annotated[
        Path | None, Option(metavar="FILE", help="Write the call's messages, with no secret and no audio.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Make one short call, and say step by step what worked."""
    result = confirmed(
        partial(talkover.ping, agent, options=key_values(option), exchange_file=exchange, yes=yes)
    )
    finish(result, as_json, gate_failed=any(step["status"] == "failed" for step in result["ping"]))
