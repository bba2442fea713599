"""The example bot, on the framework that FRAMEWORK names, with the desk that has the race RACE."""

import os
import sys
from pathlib import Path

sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[2] / "examples")]
if os.environ["FRAMEWORK"] == "pipecat":
    import booking_pipecat as example
else:
    import booking_livekit as example

    server = example.server

from planted_desk import Planted
from unseen_desk import RACES, Unseen

example.Desk = Unseen if os.environ.get("RACE") in RACES else Planted

if __name__ == "__main__":
    example.main() if os.environ["FRAMEWORK"] == "pipecat" else example.cli.run_app(server)
