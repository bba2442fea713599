"""The demo against real time, and the start-up of `--help`: python benchmarks/demo.py"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import TALKOVER, cost, exit_status, hold

with tempfile.TemporaryDirectory() as folder:
    spent = cost(*TALKOVER, "demo", "--out", out := Path(folder, "demo"))
    audio_s = sum(json.loads(file.read_text())["duration_s"] for file in out.glob("calls/*/moments.json"))
    hold(f"the demo ({audio_s / 60:.0f} min of calls), seconds", spent.wall_s, at_most=60)
    hold("  times as fast as real time", audio_s / spent.wall_s, at_least=200)
    hold("  MB", spent.peak_mb, at_most=1000)
    if "--ten-times" in sys.argv:
        more = cost(*TALKOVER, "run", "--agent", "local", "--repeats", 10, "--out", Path(folder, "more"))
        hold("ten times the calls: times as long", more.wall_s / spent.wall_s, at_most=10)
        hold("  times the memory", more.peak_mb / spent.peak_mb, at_most=10)
hold(
    "--help, seconds (median of 9)",
    sorted(cost(*TALKOVER, "--help").wall_s for _ in range(9))[4],
    at_most=0.3,
)
sys.exit(exit_status())
