"""Our Silero segments beside the makers': are they the same, and how much faster do they come?

    python benchmarks/speech_detection.py DATA

Every channel of every audio file under DATA is used. Both run on one thread, and are timed by CPU time.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from measuring import exit_status, hold, peers

from talkover.audio.pcm import Floats
from talkover.audio.segments import silero_segments
from talkover.audio.silero import RATE
from talkover.audio.stream import SUFFIXES, open_audio
from talkover.core.errors import InputError

SETTINGS = {"min_speech_duration_ms": 150, "min_silence_duration_ms": 250, "speech_pad_ms": 60}
ROUNDS = 5

Segments = list[dict[str, int]]


def tracks(folder: Path) -> Iterator[tuple[str, Floats]]:
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES):
        try:
            with open_audio(path) as stream:
                channels = np.concatenate(list(stream.blocks(RATE))).T
        except InputError:
            continue
        if channels.shape[1] >= 512:  # the makers' code refuses less than one chunk
            yield from ((f"{path.name}:{number}", track.copy()) for number, track in enumerate(channels))


def ours(track: Floats) -> Segments:
    return [{"start": round(start * RATE), "end": round(end * RATE)} for start, end in silero_segments(track)]


def main(folder: Path) -> None:
    import silero_vad
    import torch

    torch.set_num_threads(1)
    stock, sequence = silero_vad.load_silero_vad(), silero_vad.load_silero_vad(sequence=True)
    detectors: dict[str, Callable[[Floats], Segments]] = {
        "talkover": ours,
        "the sequence model": lambda x: silero_vad.get_speech_timestamps_sequence(x, sequence, **SETTINGS),
    }
    named, same, count = list(tracks(folder)), 0, 0
    for name, track in named:
        theirs = silero_vad.get_speech_timestamps(torch.from_numpy(track), stock, **SETTINGS)
        count += len(theirs)
        if all(detect(track) == theirs for detect in detectors.values()):
            same += 1
        else:
            print(f"differs: {name}")
    audio_s = sum(len(track) for _, track in named) / RATE
    found = f"{len(named)} tracks, {audio_s / 60:.0f} min, {count} segments"
    hold(f"{found}: tracks that are equal", same, at_least=max(1, len(named)))

    best = dict.fromkeys(detectors, np.inf)
    for _ in range(ROUNDS):
        for name, detect in detectors.items():
            began = time.process_time()
            for _, track in named:
                detect(track)
            best[name] = min(best[name], time.process_time() - began)
    for name, seconds in best.items():
        print(f"{name}: {audio_s / seconds:.0f} times real time")
    hold("times as fast", best["the sequence model"] / best["talkover"], at_least=3)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not find_spec("silero_vad"):
        sys.exit(subprocess.call([peers() / "python", *sys.argv]))
    main(Path(sys.argv[1]))
    sys.exit(exit_status())
