"""Check by speech recognition that the caller clips say their lines. Exits with 1 if one does not.

Needs the transcribe extra. The recogniser is told nothing of the line.
Case, punctuation and how a number is written do not count.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from talkover.audio.pcm import resample, to_float
from talkover.audio.speech import RATE
from talkover.audio.transcribe import DEFAULT_MODEL, load
from talkover.core.errors import InputError
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.load import BUILTIN, load_scripts
from talkover.scripts.markup import split_line
from talkover.scripts.voicing import VOICES, clip_for, is_spoken

_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# Other spellings of the same sounds.
_SPELLINGS = {word: str(digit) for digit, word in enumerate(_DIGITS)} | {
    "ten": "10",
    "eleven": "11",
    "eighteen": "18",
    "forty two": "42",
    "twelfth": "12th",
    "oh": "o",
    "ok": "okay",
    "alright": "all right",
    "check up": "checkup",
    "cancelling": "canceling",
    "neighbour": "neighbor",
    "recognise": "recognize",
    "marlo": "marlow",
    "marlowe": "marlow",
}


def words(text: str) -> list[str]:
    """Each digit is a word, so that `555-0147` equals `five five five zero one four seven`."""
    text = " ".join(re.findall(r"[a-z]+|\d+(?:th)?", re.sub("['\u2019]", "", text.lower())))
    text = re.sub(rf"\b({'|'.join(_SPELLINGS)})\b", lambda match: _SPELLINGS[match[0]], text)
    return re.findall(r"[a-z]+|\d", text)


def word_errors(said: Sequence[str], heard: Sequence[str]) -> int:
    """The fewest words to change, add or drop."""
    row = list(range(len(heard) + 1))
    for number, word in enumerate(said, 1):
        above, row = row, [number]
        for place, other in enumerate(heard):
            row.append(min(above[place] + (word != other), above[place + 1] + 1, row[place] + 1))
    return row[-1]


def transcribe(clip: Clip, model: str) -> str:
    signal = np.pad(to_float(resample(clip.samples, clip.rate, RATE)), RATE // 2)
    parts, _ = load(model).transcribe(signal, "en", beam_size=1, temperature=0, without_timestamps=True)
    return "".join(part.text for part in parts).strip()


def check(items: list[Item], voice: str, model: str) -> list[Item]:
    """Prints each clip that is transcribed differently, and the totals. Returns those clips' items."""
    missed, errors, total = [], 0, 0
    for item in items:
        said, heard = words(" ".join(split_line(item.text)[0])), transcribe(clip_for(item, voice), model)
        wrong = word_errors(said, words(heard))
        errors, total = errors + wrong, total + len(said)
        if wrong:
            missed.append(item)
            print(f"  line:  {item.text}\n  heard: {heard}", flush=True)
    exact = len(items) - len(missed)
    print(f"{voice}, {model}: {exact} of {len(items)} exact, {errors} errors in {total} words", flush=True)
    return missed


def spoken_items(scripts: Path) -> list[Item]:
    items = [item for file in load_scripts(scripts) for item in file.script.caller_items]
    return list(
        {(i.text, i.speed, i.splice_breaks): i for i in items if is_spoken(i) and not i.audio}.values()
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", action="append", help="a Whisper model's name or folder; a later one hears only the misses"
    )
    parser.add_argument("--scripts", type=Path, default=BUILTIN, help="a script, or a folder of them")
    parser.add_argument("--voice", action="append", help="may be repeated; all three by default")
    arguments = parser.parse_args()
    failed = 0
    try:
        spoken = spoken_items(arguments.scripts)
        for voice in arguments.voice or VOICES:
            items = spoken
            for model in arguments.model or [DEFAULT_MODEL]:
                items = items and check(items, voice, model)
            failed += len(items)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
