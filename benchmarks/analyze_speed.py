"""All of `analyze` on 4 hours of 8 kHz stereo calls, beside stock Silero and `hotato scan`; and its memory.

Run it on Linux or macOS, in an environment of its own, since silero-vad brings in torch:

    pip install . silero-vad==6.3 hotato
    python benchmarks/analyze_speed.py DATA

The calls are made by repeating the real ones in DATA's harper-valley/ and aws-auto-repair/, once as 80 files
and once as one. Each tool is timed as a whole process. Exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

RATE, CALL_S, CALLS = 8000, 180, 80
TIMES_AS_FAST, MAX_MB = 7.0, 500
# The stock 8 kHz model in a bare loop, which is faster than the makers' own wrapper around it.
STOCK_SILERO = """
import importlib.util, pathlib, sys, numpy as np, soundfile
from talkover.audio.runtime import open_model
package = pathlib.Path(importlib.util.find_spec("silero_vad").origin).parent
model, rate = open_model(str(package / "data" / "silero_vad.onnx")), np.array(8000)
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.wav")):
    for track in soundfile.read(path, dtype="float32")[0].T:
        track, state = np.pad(track, (32, 0))[None], np.zeros((2, 1, 128), np.float32)
        for at in range(0, track.shape[1] - 287, 256):
            _, state = model.run(None, {"input": track[:, at : at + 288], "state": state, "sr": rate})
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process


def real_calls(data: Path) -> np.typing.NDArray[np.int16]:
    calls = []
    for agent in [
        *sorted(data.glob("harper-valley/audio/agent/*")),
        *data.glob("aws-auto-repair/*_agent.wav"),
    ]:
        caller = data / str(agent.relative_to(data)).replace("agent", "caller")
        left, right = (soundfile.read(path, dtype="int16")[0] for path in (caller, agent))
        calls.append(np.stack([left, np.pad(right, (len(left) - len(right), 0))], axis=1))
    return np.concatenate(calls)


def write_calls(data: Path, folder: Path) -> None:
    audio = real_calls(data)
    (folder / "calls").mkdir()
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 2) as long:
        for number in range(CALLS):
            call = audio.take(np.arange(CALL_S * RATE) + number * CALL_S * RATE, axis=0, mode="wrap")
            soundfile.write(folder / "calls" / f"{number:02}.wav", call, RATE)
            long.write(call)


def cost(name: str, folder: Path, *command: str) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed: {' '.join(command)}")
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    spent = Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb)
    print(f"{name:<34}{spent.wall_s:7.1f} s {spent.cpu_s:7.1f} s of CPU {spent.peak_mb:6.0f} MB", flush=True)
    return spent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-peers", action="store_true", help="time talkover alone")
    arguments = parser.parse_args()
    analyze = (sys.executable, "-m", "talkover", "analyze")
    with tempfile.TemporaryDirectory() as name:
        write_calls(arguments.data, folder := Path(name))
        many = cost(f"talkover, {CALLS} calls", folder, *analyze, "calls", "--out", "many")
        one = cost("talkover, one 4-hour file", folder, *analyze, "long.wav", "--out", "one")
        peers = {
            "stock Silero on one core": (sys.executable, "-c", STOCK_SILERO, "calls"),
            "hotato scan": (str(Path(sys.executable).with_name("hotato")), "scan", "calls"),
        }
        ratios = (
            {}
            if arguments.no_peers
            else {n: cost(n, folder, *c).wall_s / many.wall_s for n, c in peers.items()}
        )
    for peer, ratio in ratios.items():
        print(f"{ratio:.1f} times as fast as {peer} (target {TIMES_AS_FAST:g})")
    return 0 if one.peak_mb < MAX_MB and all(ratio >= TIMES_AS_FAST for ratio in ratios.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
