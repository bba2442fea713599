"""The capacities that a ramp finds: python benchmarks/load.py [8|100|none|cluster|example…]

The first three call a bot that is programmed to slow down at so many calls. `cluster` is the first again,
from two workers, and `example` is examples/pipecat_bot.py. Each takes 5 to 15 minutes.
"""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import CHECKOUT, SUPPORT, exit_status, hold, server

import talkover
from talkover.report.overview import load_tables
from talkover.report.text import as_text

# For each: the calls at which the bot slows down, the ramp, and the capacity that it must find.
PROGRAMMED = {
    "8": (8, [4, 7, 8, 16], 7),
    "100": (100, [4, 99, 100, 150], 99),
    "none": (None, [4, 150], 150),
    "cluster": (8, [4, 7, 8, 16], 7),
}


@contextlib.contextmanager
def cluster(is_wanted: bool) -> Iterator[str | None]:
    if not is_wanted:
        yield None
        return
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as workers:
        yield workers.scheduler_address


def ramp(agent: str, levels: list[int], **settings: object) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        result = talkover.run(agent, ramp=levels, out=Path(folder) / "run", **settings)
    print(as_text([*load_tables(result), *result["incomplete"]]))
    print("our own p99 lateness, ms:", [level["late_p99_ms"] for level in result["load"]["levels"]])
    return result["load"]


def programmed(name: str) -> None:
    slow_from, levels, capacity = PROGRAMMED[name]
    behaviour = json.dumps({"reply_ms": 900, "reply_s": 5, "slow_from": slow_from, "slow_ms": 400})
    with (
        server(sys.executable, SUPPORT / "delay_bot.py", "pcm", behaviour) as agent,
        cluster(name == "cluster") as address,
    ):
        found = ramp(agent, levels, cluster=address, greeting_timeout_s=1)
    is_right = (found["capacity"], found["limited_by"]) == (capacity, "agent" if slow_from else None)
    hold(f"{name}: it finds a capacity of {capacity}", is_right, at_least=1)


def example() -> None:
    with server(sys.executable, CHECKOUT / "examples" / "pipecat_bot.py", "--port", 0) as listening:
        ramp(f"twilio:{listening.split()[-1]}", [4, 8, 16, 24, 32, 48, 64])


if __name__ == "__main__":
    if not set(parts := sys.argv[1:] or [*PROGRAMMED, "example"]) <= {*PROGRAMMED, "example"}:
        sys.exit(__doc__)
    for part in parts:
        example() if part == "example" else programmed(part)
    sys.exit(exit_status())
