"""Make the loop of the `babble` condition: six talkers at once, from the shipped caller clips.

Running it again changes that condition's audio, and with it every result measured under it.
"""

import json

import numpy as np
import soundfile

from talkover.audio.conditions import BABBLE
from talkover.audio.files import decode_mono
from talkover.audio.pcm import resample
from talkover.scripts.voicing import SHIPPED, VOICES

RATE, LOOP_S = 24_000, 30
SPEEDS = (0.9, 1.08)  # played at another speed, a voice is no longer the caller's


def talker(voice: str, speed: float, random: np.random.Generator) -> np.ndarray:
    sidecars = [(path, json.loads(path.read_text())) for path in sorted(SHIPPED.glob("*/*.json"))]
    paths = [
        path.with_suffix(".ogg")
        for path, line in sidecars
        if line["voice"] == voice and not line["pauses"] and len(line["text"]) > 30
    ]
    random.shuffle(paths)
    speech = np.concatenate([decode_mono(path.read_bytes(), path.name, 60)[0] for path in paths])
    track = resample(speech, round(RATE * speed), RATE)[: LOOP_S * RATE] / 32768
    track[-RATE // 20 :] *= np.linspace(1, 0, RATE // 20)
    return np.roll(track / track.std(), random.integers(len(track)))


def main() -> None:
    random = np.random.default_rng(303)
    mix = sum(talker(voice, speed, random) for voice in VOICES for speed in SPEEDS)
    soundfile.write(BABBLE, mix * (0.8 / np.abs(mix).max()), RATE, compression_level=0.8)


if __name__ == "__main__":
    main()
