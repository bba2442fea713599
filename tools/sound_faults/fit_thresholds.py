"""Fit the thresholds in audio/data/damage.json on the tuning voices: python fit_thresholds.py VOICES [CALLS]

The network was not trained on those voices. benchmarks/sound_faults.py tests the result on yet others.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))

from damage import KINDS, damaged_call, voices_in

from talkover.audio.damage_model import THRESHOLDS
from talkover.audio.talk import clean_sides
from talkover.suites.recorded.inspection import recorded_voice
from talkover.timeline.defects import AgentSound

PACES = (0.94, 1.0, 1.06)  # each makes another voice of a voice
SOUND_TIMES_MORE = 16  # calls, than of each kind of damage
FALSE_SHARE = 0.001  # of the sound calls, for each kind. Other voices get several times as many
# The network must suspect a change of voice too, and a clipped start is the hardest to find.
LARGER_SHARES = {"voice_changed": 0.01, "clipped_start": 0.0015}
MARGIN, WIDE_MARGIN = 0.02, 0.06  # of the damaged calls. The second is for what varies most between voices
SUSPECTED_SHARE = 0.95  # of the changes of voice, which the voice encoder then hears


def scores(folder: Path, kind: str | None, seed: int) -> dict[str, float]:
    call = damaged_call(voices_in(folder), kind, seed, pace=PACES[seed % len(PACES)])
    caller, agent = clean_sides(call.tracks, call.rate)
    voice = recorded_voice(AgentSound(agent.samples, call.rate, agent.speech, caller.speech), caller, agent)
    found = {own: voice.suspicion(own).score for own in KINDS if kind in (own, None)}
    if "voice_changed" in found:
        change = voice.change(-inf)
        found["voice_suspected"], found["voice_changed"] = change.suspicion, change.distance(voice.sound)
    return found


def between(kind: str, sound: list[float], damaged: list[float]) -> float:
    """Halfway from nearly all the sound calls to nearly all the damaged ones that stand above those."""
    false_share = LARGER_SHARES.get(kind, FALSE_SHARE)
    margin = WIDE_MARGIN if kind in ("cut_off", "voice_changed") else MARGIN
    highest = float(np.quantile(sound, 1 - false_share, method="higher"))
    lowest = float(np.quantile([score for score in damaged if score > highest], margin, method="lower"))
    return (max(highest, 0) + lowest) / 2


def main(folder: Path, count: int) -> None:
    with ProcessPoolExecutor() as pool:

        def measure(kind: str | None, calls: int) -> list[dict[str, float]]:
            return list(pool.map(partial(scores, folder, kind), range(calls), chunksize=10))

        sound, damaged = measure(None, SOUND_TIMES_MORE * count), {k: measure(k, count) for k in KINDS}
    fit(sound, damaged)


def fit(sound: list[dict[str, float]], damaged: dict[str, list[dict[str, float]]]) -> None:
    suspected = [row["voice_suspected"] for row in damaged["voice_changed"] if row["voice_suspected"] > -inf]
    fitted = {"voice_suspected": float(np.quantile(suspected, 1 - SUSPECTED_SHARE))}
    # Too few sound calls are suspected to fit a distance on, so all of them count.
    for row in damaged["voice_changed"]:
        if row["voice_suspected"] < fitted["voice_suspected"]:
            row["voice_changed"] = -inf
    for kind in KINDS:
        plain, spoiled = ([row[kind] for row in rows] for rows in (sound, damaged[kind]))
        fitted[kind] = limit = between(kind, plain, spoiled)
        found, false = (sum(score > limit for score in own) for own in (spoiled, plain))
        print(f"{kind:15}{limit:7.2f}: {found} of {len(spoiled)} found, {false} of {len(plain)} false")
    THRESHOLDS.write_text(json.dumps({name: round(value, 3) for name, value in fitted.items()}, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "tuning", int(sys.argv[2]) if sys.argv[2:] else 120)
