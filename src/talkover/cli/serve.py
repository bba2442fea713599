"""`talkover serve`."""

import contextlib
from typing import Annotated

from typer import Option

from talkover.cli.apps import app
from talkover.cli.options import AgentOptions, key_values
from talkover.cli.output import say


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
    from talkover.agents.local import LocalOptions
    from talkover.agents.options import parse_options
    from talkover.agents.pcm import PcmOptions
    from talkover.agents.serve import start_server
    from talkover.calls.clock import run_loop

    options = key_values(option)
    rate = parse_options(PcmOptions, {"rate": options.pop("rate", 16_000)}, "local").rate
    local = parse_options(LocalOptions, options, "local")

    async def listen() -> None:
        async with await start_server(protocol, local, host, port, rate) as server:
            bound = next(iter(server.sockets)).getsockname()[1]
            say(f"Listening on ws://{host}:{bound} for {protocol}. Stop with Ctrl-C.")
            await server.serve_forever()

    with contextlib.suppress(KeyboardInterrupt):
        run_loop(listen())
