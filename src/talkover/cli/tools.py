"""`talkover serve`, `agents` and `calibrate`."""

import contextlib
import json
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from talkover.cli.apps import app
from talkover.cli.options import AgentOptions, key_values
from talkover.cli.output import Json, finish, say
from talkover.core.errors import InputError, suggest
from talkover.core.result import FORMAT
from talkover.core.text import printable

if TYPE_CHECKING:
    from talkover.agents.registry import KindInfo


@app.command()
def serve(
    protocol: Annotated[
        str, Option(metavar="P", help="The wire protocol, such as twilio or pcm.")
    ] = "twilio",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8765,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    option: AgentOptions = None,
) -> None:
    """Offer the local agent on a socket. With pcm, -o rate=8000 sets the rate."""
    from talkover.agents.adapters.pcm import PcmOptions
    from talkover.agents.local import LocalOptions
    from talkover.agents.options import parse_options
    from talkover.agents.serve import port_of, start_server
    from talkover.calls.clock import run_loop

    options = key_values(option)
    rate = parse_options(PcmOptions, {"rate": options.pop("rate", 16_000)}, "local").rate
    local = parse_options(LocalOptions, options, "local")

    async def listen() -> None:
        async with await start_server(protocol, local, host, port, rate) as server:
            say(f"Listening on ws://{host}:{port_of(server)} for {protocol}. Stop with Ctrl-C.")
            await server.serve_forever()

    with contextlib.suppress(KeyboardInterrupt):
        run_loop(listen())


@app.command()
def agents(
    kind: Annotated[str | None, Argument(help="Show only this one, with what each option does.")] = None,
    as_json: Json = False,
) -> None:
    """List the kinds of agent, their options, and what each still needs here."""
    from talkover.agents.registry import list_agents

    listed = [entry for entry in list_agents() if kind in (None, entry["kind"])]
    if not listed:
        raise InputError(
            f"There is no agent '{kind}'. {suggest(str(kind), (e['kind'] for e in list_agents()))}"
        )
    blocks = (_describe(entry, in_full=kind is not None) for entry in listed)
    print(
        json.dumps({"format": FORMAT, "agents": listed}, indent=1)
        if as_json
        else printable("\n\n".join(blocks))
    )


def _describe(entry: KindInfo, *, in_full: bool) -> str:
    name = entry["kind"] + (f":{entry['target']}" if entry["target"] else "")
    lines = [entry["broken"] or entry["summary"]]
    if entry["default_target"]:
        lines.append(f"By default: {entry['kind']}:{entry['default_target']}")
    if in_full:
        for option in entry["options"]:
            default = "" if option["default"] is None else f" (default: {option['default']})"
            lines.append(f"-o {option['name']}: {option['description']}{default}")
    elif entry["options"]:
        lines.append(f"Options: {', '.join(option['name'] for option in entry['options'])}")
    lines += entry["needs"]
    return "\n".join(
        [name, *(fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in lines)]
    )


@app.command()
def calibrate(
    protocol: Annotated[
        list[str] | None, Option(metavar="A,B", help="By default, all that are installed.")
    ] = None,
    seconds: Annotated[float, Option(metavar="S", help="The length of each call. 600 shows the drift.")] = 40,
    max_calls: Annotated[
        int, Option(metavar="N", help="The most calls to try at once. 0 skips that part.")
    ] = 200,
    as_json: Json = False,
) -> None:
    """Measure our own timing error on this machine, and how many calls it can pace at once."""
    from talkover.api.calibrating import calibrate

    result = calibrate(protocol or (), seconds=seconds, max_calls=max_calls)
    missed = not all(errors["on_target"] for errors in result["calibration"]["protocols"].values())
    finish(result, as_json, gate_failed=missed)
