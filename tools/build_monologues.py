"""Voice the listening suite's built-in monologues from their lines.yaml. Needs the kokoro extra.

With names as arguments, only those.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
import yaml

import talkover
from talkover.audio.kokoro import RATE
from talkover.audio.pcm import resample, to_samples
from talkover.scripts.render import render

FOLDER = Path(talkover.__file__).parent / "suites" / "listening" / "monologues"
WINDOW_S, LEAD_S, FILE_RATE = 90, 1.0, 16_000
COMPRESSION = 0.85


def main() -> None:
    for name, monologue in yaml.safe_load((FOLDER / "lines.yaml").read_text("utf-8")).items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        parts = [np.zeros(to_samples(LEAD_S, RATE), np.int16)]
        for text, pause_s in monologue["lines"]:
            parts += [
                render(text, monologue["voice"], 0.95).samples,
                np.zeros(to_samples(pause_s, RATE), np.int16),
            ]
        speech = resample(np.concatenate(parts), RATE, FILE_RATE)
        print(f"{name}: the speech ends at {len(speech) / FILE_RATE:.1f} s", flush=True)
        if len(speech) > WINDOW_S * FILE_RATE:
            raise SystemExit(f"{name}: is longer than {WINDOW_S} s. Take out a line.")
        path = FOLDER / "speaker_audio" / f"{name}.ogg"
        with soundfile.SoundFile(path, "w", FILE_RATE, 1, "VORBIS", compression_level=COMPRESSION) as file:
            # By the second, because libsndfile's Vorbis encoder overflows the stack on a long block.
            for block in np.split(np.pad(speech, (0, WINDOW_S * FILE_RATE - len(speech))), WINDOW_S):
                file.write(block)


if __name__ == "__main__":
    main()
