"""Figures with a background behind the agent, against those of the same calls without it.

    python benchmarks/backgrounds.py [--tuning] [SOUND_FILE...]

It makes its own chatter, single talker, traffic, typing and music, and adds any files that you name.
The rules were tuned on the half that `--tuning` measures: other voices, other random sounds, and the first
half of each file. Without the flag it measures the published half.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from measuring import exit_status, hold
from rooms import RATE, SOUNDS, background, constructed_call, differences, figures, under
from workflow_agent import agreements

import talkover
from talkover.core.result import Result

QUIET_DB, LOUDER_DB = (20, 26), (14, 8)


def analysis(calls: list[np.typing.NDArray[np.float32]]) -> Result:
    """Every other call goes through a telephone line."""
    with tempfile.TemporaryDirectory() as folder:
        for number, tracks in enumerate(calls):
            rate, encoding = (8000, "ULAW") if number % 2 else (RATE, "PCM_16")
            audio = soxr.resample(tracks.T, RATE, rate).clip(-1, 1)
            soundfile.write(Path(folder, f"{number}.wav"), audio, rate, encoding)
        return talkover.analyze(folder, out=Path(folder, "out"))


def live(verdicts: Counter[bool | None], voice: str, **options: object) -> Result:
    """Counts the verdicts that agree with the bot's log, and those that do not. None is a dropped one."""
    with tempfile.TemporaryDirectory() as out:
        result = talkover.run("python:rooms:InARoom", options=options, voices=[voice], out=out)
        verdicts.update(agreements(Path(out)))
    return result


def time_errors_ms(clean: Result, noisy: Result) -> Iterator[float]:
    """For each clean reply and stop that is not withheld. One that is missing has an infinite error."""
    for before, after in zip(clean["calls"], noisy["calls"], strict=True):
        for moment in before["moments"]:
            key = {"reply": "latency_ms", "cut_in": "stop_ms"}.get(moment["kind"])
            same = [m for m in after["moments"] if key in m and abs(m["at_s"] - moment["at_s"]) < 0.5]
            if key and not any(a <= moment["at_s"] <= b for a, b in after.get("masked", [])):
                yield abs(same[0][key] - moment[key]) if same and same[0][key] else np.inf


def main(sounds: list[str], *, tuning: bool) -> None:
    seed, voices = (0, ("local", "m-us")) if tuning else (1, ("workflow", "f-us", "f-gb"))
    calls = [constructed_call(voice, 9, 2 * n + seed) for voice in voices for n in range(2)]
    caller = "f-us" if tuning else "f-gb"
    cleans = {"analyze": analysis(calls), "run": live(Counter(), caller, seed=seed)}
    for down_db in (*QUIET_DB, *LOUDER_DB):
        errors, verdicts = [], Counter[bool | None]()
        wrong, given, withheld = Counter[str](), Counter[str](), Counter[str]()
        for sound in sounds:
            noisy = [
                np.stack([left, right + under(right, background(sound, seed), down_db)])
                for left, right in calls
            ]
            run = live(verdicts, caller, sound=sound, down_db=down_db, seed=seed)
            results = {"analyze": analysis(noisy), "run": run}
            errors += time_errors_ms(cleans["analyze"], results["analyze"])
            for command, result in results.items():
                own, off = dict(figures(result)), differences(cleans[command], result)
                missing = dict(figures(cleans[command])).keys() - own.keys()
                for counts, names in ((wrong, off), (given, own), (withheld, missing)):
                    counts.update(name.split(".")[0] for name in names)
                if off or missing:
                    shown = ", ".join(f"{name} {a} -> {b}" for name, (a, b) in off.items())
                    print(f"  {command}, {Path(sound).stem}: {len(missing)} withheld. {shown}", flush=True)
        near = int((np.array(errors) <= 50).sum())
        print(f"{down_db} dB down: {near} of {len(errors)} single times in the analyses are within 50 ms")
        for part, count in given.items():
            hold(f"  of {count} figures of {part}, those that differ", wrong[part], at_most=0)
        if down_db in QUIET_DB:
            hold("  figures withheld", withheld.total(), at_most=0)
        else:
            print(f"  {withheld.total()} figures withheld")
        if scored := verdicts[True] + verdicts[False]:
            name = f"  of {scored} scored stimuli in {verdicts.total()}, % that agree with the log"
            hold(name, 100 * verdicts[True] / scored, at_least=95)


if __name__ == "__main__":
    files = [argument for argument in sys.argv[1:] if argument != "--tuning"]
    main([*SOUNDS, *files], tuning="--tuning" in sys.argv)
    sys.exit(exit_status())
