"""Many live calls from one process, against the local agent on a socket in another.

    python benchmarks/live_calls.py [suite] [many] [many-twilio]

`suite` holds a run's length against its longest call. `many` makes 200 calls at once, beside a bare loop
that only sends frames. `many-twilio` makes them over Twilio's protocol in place of `pcm`.
"""

import asyncio
import json
import re
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import uvloop
from measuring import TALKOVER, cost, exit_status, hold, server
from websockets.asyncio.client import connect

MANY = 200
KINDS = ("cut_in", "backchannel", "noise")


def suite(url: str, folder: Path) -> None:
    for name, parallel in (("end-of-turn", 24), ("end-of-turn,interruptions", 45)):
        flags = ("--suite", name, "--parallel", parallel, "--out", out := folder / str(parallel))
        spent = cost(*TALKOVER, "run", "--agent", f"pcm:{url}", *flags)
        lengths = [json.loads(file.read_text())["duration_s"] for file in out.glob("calls/*/moments.json")]
        hold(
            f"{len(lengths)} calls in {spent.wall_s:.0f} s: times the longest call",
            spent.wall_s / max(lengths),
            at_most=1.2,
        )
        print(f"  one at a time, they would take {sum(lengths):.0f} s")


async def bare_loop(url: str, seconds: int = 20) -> float:
    lateness = []

    async def call(number: int) -> None:
        await asyncio.sleep(2 * number / MANY + number % 20 / 1000)
        async with connect(url, compression=None, max_queue=None) as socket:
            began = time.perf_counter()
            for frame in range(1, 50 * seconds):
                await asyncio.sleep(began + frame / 50 - time.perf_counter())
                lateness.append(time.perf_counter() - began - frame / 50)
                await socket.send(bytes(640))

    await asyncio.gather(*map(call, range(MANY)))
    return float(np.percentile(lateness, 99)) * 1000


def many(url: str, folder: Path, protocol: str = "pcm") -> None:
    if protocol == "pcm":
        print(f"a bare loop of {MANY} sockets: p99 lateness {uvloop.run(bare_loop(url)):.1f} ms")
    flags = ("--repeats", 5, "--parallel", MANY, "--out", out := folder / "many")
    spent = cost(*TALKOVER, "run", "--agent", f"{protocol}:{url}", *flags, allow=(0, 3))
    result = json.loads((out / "result.json").read_text())
    logs = [json.loads(file.read_text()) for file in out.glob("calls/*/events.json")]
    p99s = [entry["p99_ms"] for log in logs for entry in log if entry["type"] == "pacing"]
    most = max(entry["open_calls"] for log in logs for entry in log if entry["type"] == "load")
    dropped = sum((Counter(result["interruptions"][kind]["dropped"]) for kind in KINDS), Counter())
    hold(
        f"{protocol} calls at once, of {len(logs)} ({spent.cpu_s / spent.wall_s:.2f} cores)",
        most,
        at_least=MANY,
    )
    hold("  p99 lateness of the median call, ms", float(np.median(p99s)), at_most=5)
    hold("  p99 lateness of the worst call, ms", max(p99s), at_most=5)
    hold(
        f"  calls failed, and moments dropped {dict(dropped) or ''}",
        dropped.total() + len(result["failed"]),
        at_most=0,
    )
    hold("  MB", spent.peak_mb, at_most=1500)


PARTS = {
    "suite": ("pcm", suite),
    "many": ("pcm", many),
    "many-twilio": ("twilio", partial(many, protocol="twilio")),
}

if __name__ == "__main__":
    for protocol, measure in (PARTS[name] for name in sys.argv[1:] or PARTS):
        with (
            server(*TALKOVER, "serve", "--protocol", protocol, "--port", 0) as said,
            tempfile.TemporaryDirectory() as name,
        ):
            measure(re.search(r"ws://\S+", said)[0], Path(name))
    sys.exit(exit_status())
