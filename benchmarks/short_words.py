"""The speed of `analyze --transcribe-short`, and how well it tells a cut-in from a backchannel.

    python benchmarks/short_words.py DATA

docs/recorded.md says where DATA comes from. Exits with 1 if a target is missed.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from measuring import TALKOVER, cost, exit_status, hold

import talkover


def labelled_clips(data: Path, out: Path) -> None:
    """Each clip has one labelled sound over the agent."""
    for short in (False, True):
        outcomes = Counter[str]()
        for label in sorted([*data.glob("vapi-calls/labels/*.json"), *data.glob("ami-clips/labels/*.json")]):
            truth = json.loads(label.read_text("utf-8"))
            clip = label.parents[1] / "audio" / f"{label.stem}.example.wav"
            moments = talkover.analyze(clip, out=out, transcribe_short=short)["calls"][0]["moments"]
            for moment in [m for m in moments if "told_by" in m and not m.get("dropped")][:1]:
                if (moment["kind"], moment["told_by"]) == ("backchannel", "timing"):
                    outcomes["left as a short sound"] += 1
                else:
                    right = (moment["kind"] == "cut_in") == (truth["category"] == "should_yield")
                    outcomes["right" if right else "wrong"] += 1
        print("With words:" if short else "By timing:", dict(outcomes))
    hold("labelled sounds that are given the wrong kind", outcomes["wrong"], at_most=0)


def whole_calls(data: Path, folder: Path) -> float:
    """Writes them with the agent on the right, and gives their seconds."""
    calls = []
    for path in (*data.glob("clinic-bot-calls/*.mp3"), *data.glob("voxprobe-calls/*/recording.mp3")):
        audio, rate = soundfile.read(path)
        calls.append((audio[:, ::-1], rate))
    for path in data.glob("aws-auto-repair/*_caller.wav"):
        sides = [soundfile.read(str(path).replace("_caller", side)) for side in ("_caller", "_agent")]
        calls.append((np.stack([audio for audio, _ in sides], axis=1), sides[0][1]))
    for number, (audio, rate) in enumerate(calls):
        soundfile.write(folder / f"{number}.wav", audio, rate)
    return sum(len(audio) / rate for audio, rate in calls)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as calls, tempfile.TemporaryDirectory() as out:
        labelled_clips(Path(sys.argv[1]), Path(out, "clips"))
        seconds = whole_calls(Path(sys.argv[1]), Path(calls))
        spent = cost(
            *TALKOVER, "analyze", calls, "--transcribe-short", "--jobs", 2, "--out", Path(out, "all")
        )
        print(f"{seconds:.0f} s of calls took {spent.cpu_s:.1f} s of CPU time, and {spent.peak_mb:.0f} MB.")
        hold("times real time on 2 cores, from the command's start", seconds / spent.wall_s, at_least=100)
    sys.exit(exit_status())
