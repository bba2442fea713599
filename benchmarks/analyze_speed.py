"""All of `analyze` on 4 hours of 8 kHz stereo calls, beside stock Silero and `hotato scan`; and its memory.

    python benchmarks/analyze_speed.py DATA [--no-peers]

The calls are made by repeating the real ones in DATA's harper-valley/ and aws-auto-repair/, once as 80 files
and once as one. Each tool is timed as a whole process. `--mono` gets mixes of all the whole calls.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import real_calls
import soundfile
from measuring import TALKOVER, cost, exit_status, hold, peers

RATE, CALL_S, CALLS = 8000, 180, 80
MONO_COPIES = 5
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


def write_calls(data: Path, folder: Path) -> None:
    audio = np.concatenate([call.audio for call in real_calls.of_people(data)])
    (folder / "calls").mkdir()
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 2) as long:
        for number in range(CALLS):
            call = audio.take(np.arange(CALL_S * RATE) + number * CALL_S * RATE, axis=0, mode="wrap")
            soundfile.write(folder / "calls" / f"{number:02}.wav", call, RATE)
            long.write(call)


def mono(data: Path, folder: Path) -> None:
    calls = [*real_calls.of_people(data), *real_calls.of_bots(data)]
    mixes = (
        call._replace(name=f"{call.name}-{copy}", audio=call.audio.mean(axis=1))
        for call in calls
        for copy in range(MONO_COPIES)
    )
    hours = real_calls.write(mixes, folder / "mixes") / 3600
    spent = cost(*TALKOVER, "analyze", "mixes", "--mono", "--agent-channel", "first", cwd=folder)
    hold(f"--mono on {hours:.1f} hours: seconds of CPU an hour", spent.cpu_s / hours, at_most=15)


def main(data: Path, folder: Path) -> None:
    write_calls(data, folder)
    many = cost(*TALKOVER, "analyze", "calls", "--out", "many", cwd=folder)
    print(f"{CALLS} calls: {many.wall_s:.1f} s, with {many.cpu_s / CALLS:.2f} s of CPU a call")
    one = cost(*TALKOVER, "analyze", "long.wav", "--out", "one", cwd=folder)
    hold(f"the same as one file, in {one.wall_s:.1f} s: MB", one.peak_mb, at_most=500)
    mono(data, folder)
    if "--no-peers" in sys.argv:
        return
    for name, times, *command in (
        ("stock Silero on one core", 14, peers() / "python", "-c", STOCK_SILERO),
        ("hotato scan", 7, peers() / "hotato", "scan"),
    ):
        wall_s = cost(*command, "calls", cwd=folder).wall_s
        hold(f"times as fast as {name}, which took {wall_s:.0f} s", wall_s / many.wall_s, at_least=times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary)) if len(sys.argv) > 1 else sys.exit(__doc__)
    sys.exit(exit_status())
