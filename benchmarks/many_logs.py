"""What logs cost `analyze`: python benchmarks/many_logs.py [CALLS] [machine] [cluster]

The 10,000 calls are links to 20 constructed ones of about a minute, each with a log of its own, from the
four platforms in turn. The cluster is a scheduler and two workers on this machine.
"""

import json
import os
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from distributed import LocalCluster
from measuring import TALKOVER, cost, exit_status, hold

# isort: split
from production import PLATFORMS, constructed


def fill(work: Path, count: int) -> None:
    calls = [constructed(n, turns=6) for n in range(20)]
    files = [call.write(work / "audio" / f"{n}.wav") for n, call in enumerate(calls)]
    for folder in ("without", "with"):
        (work / folder).mkdir()
    for n, log, call, file in zip(range(count), cycle(PLATFORMS.values()), cycle(calls), cycle(files)):
        for folder in ("without", "with"):
            os.link(file, work / folder / f"call-{n:06}.wav")
        (work / "with" / f"call-{n:06}.json").write_text(json.dumps(log(call, f"call-{n:06}")))


def compare(work: Path, where: str, *flags: str) -> None:
    without, with_logs = (
        cost(*TALKOVER, "analyze", work / folder, "--out", work / f"{where}-{folder}", *flags)
        for folder in ("without", "with")
    )
    used = json.loads((work / f"{where}-with" / "result.json").read_bytes())["logs"]["used"]
    hold(f"on one {where}: logs used", used, at_least=count)
    hold(
        f"  times as long as the {without.wall_s:.0f} s without",
        with_logs.wall_s / without.wall_s,
        at_most=1.3,
    )
    hold("  MB, in the largest process", with_logs.peak_mb, at_most=500)


if __name__ == "__main__":
    count = int(next((word for word in sys.argv[1:] if word.isdigit()), 10_000))
    places = [word for word in sys.argv[1:] if not word.isdigit()] or ["machine", "cluster"]
    with tempfile.TemporaryDirectory() as temporary:
        fill(Path(temporary), count)
        if "machine" in places:
            compare(Path(temporary), "machine")
        if "cluster" in places:
            with LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                compare(Path(temporary), "cluster", "--cluster", cluster.scheduler_address)
    sys.exit(exit_status())
