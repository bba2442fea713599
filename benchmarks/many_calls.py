"""Summing up 100,000 recorded calls: python benchmarks/many_calls.py DATA [CALLS]

A real 4-minute call in DATA's aws-auto-repair/ is measured once. Its entry is then copied, with other times,
for as many empty files, which `analyze` therefore takes as measured already. They are then grouped by a
metadata file that has four versions and twelve weeks.
"""

import json
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from measuring import TALKOVER, Cost, cost, exit_status, hold

from talkover.audio.sides import Source
from talkover.core.rules import Rules
from talkover.runs import analysis
from talkover.suites.recorded.score import Settings


def fill(folder: Path, call: dict[str, object], count: int) -> None:
    (folder / "calls").mkdir()
    (folder / "out" / "measured").mkdir(parents=True)
    out, rng = analysis.AnalysisFolder(folder / "out"), np.random.default_rng(0)
    for number in range(count):
        (source := Source(folder / "calls" / f"{number}.wav")).path.touch()
        moments = [
            m | {"latency_ms": round(rng.gamma(4, 200), 1)} if "latency_ms" in m else m
            for m in call["moments"]
        ]
        entry = {
            "format": analysis.FORMAT,
            "stamp": analysis.call_stamp(source, Settings(Rules(), side="assumed").method),
            "call": call | {"moments": moments},
        }
        out.entry(source).write_text(json.dumps(entry))


def summed_up(folder: Path, *flags: object) -> Cost:
    return cost(*TALKOVER, "analyze", folder / "calls", "--out", folder / "out", *flags)


def grouped(folder: Path, count: int) -> Cost:
    rows = (f"{n}.wav,v{n % 4},{date(2026, 1, 5) + timedelta(84 * n // count)}\n" for n in range(count))
    (folder / "facts.csv").write_text("file,version,date\n" + "".join(rows))
    return summed_up(folder, "--metadata", folder / "facts.csv", "--by", "version")


count = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
with tempfile.TemporaryDirectory() as name:
    caller, agent = (
        next(Path(sys.argv[1]).glob(f"aws-auto-repair/*_{side}.wav")) for side in ("caller", "agent")
    )
    cost(*TALKOVER, "analyze", "--caller", caller, "--agent", agent, "--out", name)
    call = json.loads(next(Path(name).glob("measured/*.json")).read_text())["call"]
with tempfile.TemporaryDirectory() as few, tempfile.TemporaryDirectory() as many:
    fill(Path(few), call, count // 10)
    fill(Path(many), call, count)
    tenth, spent, in_groups = summed_up(Path(few)), summed_up(Path(many)), grouped(Path(many), count)
hold(
    f"{count:,} calls of {len(call['moments'])} moments, in {spent.wall_s:.0f} s: MB",
    spent.peak_mb,
    at_most=1000,
)
hold("  times as long as a tenth of them", spent.wall_s / tenth.wall_s, at_most=11)
hold(f"  in groups and over time, in {in_groups.wall_s:.0f} s: MB", in_groups.peak_mb, at_most=1000)
sys.exit(exit_status())
