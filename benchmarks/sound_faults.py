"""How well broken sound is found by `analyze`, in voices that nothing was trained or fitted on.

    python benchmarks/sound_faults.py VOICES DATA [FIRST_SEED]

tools/sound_faults/gather_voices.py makes VOICES, and DATA has the real calls.
Exits with 1 if a target is missed.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import real_calls
import soundfile

from measuring import exit_status, hold  # isort: skip  # it puts the damage on the path
from analyze_speed import write_calls
from damage import KINDS, damaged_call, voices_in

import talkover
from talkover.audio import speech
from talkover.suites.faults.kinds import faults_in
from talkover.suites.recorded import inspection

CALLS_A_KIND, SOUND_CALLS = 100, 400
OF_THE_SOUND = {*KINDS, "choppy", "no_speech", "self_interruption"}


def found_in(folder: Path) -> dict[str, list[dict]]:
    calls = talkover.analyze(folder, out=folder.with_suffix(".out"), agent_channel="right")["calls"]
    return {
        Path(call["path"]).stem: [m for m in faults_in(call["moments"]) if m["kind"] in OF_THE_SOUND]
        for call in calls
    }


def damaged(voices: dict, kind: str, seeds: range, folder: Path) -> None:
    calls = {str(seed): damaged_call(voices, kind, seed) for seed in seeds}
    for name, call in calls.items():
        call.write(folder / f"{name}.wav")
    right, others = 0, Counter[str]()
    for name, faults in found_in(folder).items():
        # One with the wrong speed in it is not right.
        own = [
            m for m in faults if m["kind"] == kind and abs(m.get("speed", 1) / calls[name].speed - 1) < 0.15
        ]
        right += bool(own)
        others.update({m["kind"] for m in faults} - {kind})
        if not own:
            print(f"    missed {name}: {calls[name].about}")
    hold(f"{kind}: share of {len(calls)} calls in which it is found", right / len(calls), at_least=0.9)
    print(f"    other kinds named in them: {dict(others)}")


def sound(voices: dict, seeds: range, data: Path, folder: Path) -> None:
    for seed in seeds:
        damaged_call(voices, None, seed).write(folder / f"{seed}.wav")
    clips = (*data.glob("ami-clips/audio/*"), *data.glob("vapi-calls/audio/*"))
    real_calls.write((real_calls.RealCall(path.stem, *soundfile.read(path)) for path in clips), folder)
    real_calls.write((*real_calls.of_people(data), *real_calls.of_bots(data)), folder)
    found = found_in(folder)
    for name, faults in found.items():
        if faults:
            print(f"    false in {name}: {[(m['kind'], m['at_s']) for m in faults]}")
    share = 100 * sum(map(bool, found.values())) / len(found)
    hold(f"% of {len(found)} sound calls with a false fault", share, at_most=1)


def added_time(data: Path, folder: Path) -> None:
    """Within one run, since a shared machine's speed changes from one to the next."""
    checks_s = 0.0

    def timed(check: Callable) -> Callable:
        def with_a_clock(*arguments: object) -> object:
            nonlocal checks_s
            began = time.thread_time()
            found = check(*arguments)
            checks_s += time.thread_time() - began
            return found

        return with_a_clock

    write_calls(data, folder)
    with (
        mock.patch.object(inspection, "all_defects", timed(inspection.all_defects)),
        mock.patch.object(
            inspection.Voice, "other_sounds", property(timed(inspection.Voice.other_sounds.fget))
        ),
        mock.patch.object(speech, "without_tones", timed(speech.without_tones)),
    ):
        began = time.process_time()
        talkover.analyze(folder / "calls", out=folder / "timed", jobs=1)
        rest_s = time.process_time() - began - checks_s
    hold(f"% added to the {rest_s:.1f} s of CPU for 4 hours of calls", 100 * checks_s / rest_s, at_most=10)


def main(voices: dict, data: Path, first: int, folder: Path) -> None:
    for number, kind in enumerate(KINDS):
        start = first + SOUND_CALLS + number * CALLS_A_KIND
        damaged(voices, kind, range(start, start + CALLS_A_KIND), folder / kind)
    sound(voices, range(first, first + SOUND_CALLS), data, folder / "sound")
    added_time(data, folder)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        first_seed = int(sys.argv[3]) if sys.argv[3:] else 0
        main(voices_in(Path(sys.argv[1]) / "test"), Path(sys.argv[2]), first_seed, Path(temporary))
    sys.exit(exit_status())
