"""Loading the agent's file as `python FILE` would, and saying why if that fails."""

import os
import runpy
import sys
import traceback
from pathlib import Path

from .pipe import Kind, Pipe, describe


def main(file: str) -> None:
    pipe = Pipe()
    sys.path[0], sys.argv = str(Path(file).parent), [file, "console"]
    try:
        from livekit import agents

        from .job import run_job

        def run_app(server: object, **_: object) -> None:
            run_job(server, pipe)

        agents.cli.run_app = run_app
        for value in runpy.run_path(file, run_name="__main__").values():
            if isinstance(value, agents.AgentServer):  # a file for `lk agent` calls no run_app
                run_app(value)
        pipe.say(Kind.CRASH, "it has no AgentServer, and does not call cli.run_app")
    except BaseException as error:
        traceback.print_exc()
        pipe.say(Kind.CRASH, describe(error))
    os._exit(1)
