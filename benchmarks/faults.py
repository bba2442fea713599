"""How well faults are found, against the log of an agent that plants them.

    python benchmarks/faults.py tuning|published [DATA]

The two halves have different voices, lines and seeds. Rules may be changed only for what the tuning half
shows. Each call is judged live, and again by `analyze` from its audio alone. DATA adds voices cut from
real calls: docs/benchmarks.md says where it comes from. Exits with 1 if a target is missed.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from measuring import exit_status, hold  # isort: skip  # it puts the agent on the path
from faulty_agent import FAULTS, HABITS, planted, write_turns

import talkover
from talkover.core.files import digest
from talkover.scripts.load import load_scripts
from talkover.scripts.voicing import VOICES, clip_for
from talkover.suites.faults.kinds import faults_in

HALVES = ("tuning", "published")
REAL_VOICES = (  # files, and the agent's channel
    (("clinic-bot-calls/*.mp3", 0), ("harper-valley/audio/agent/00*.wav", 0)),
    (("voxprobe-calls/*/recording.mp3", 0), ("harper-valley/audio/agent/[!0]*.wav", 0)),
)
IMPLIED = {"went_silent": "unanswered", "slowing": "dead_air"}
ONLY_LIVE = ("early_hang_up", "cut_goodbye")
SOUND_IDS = ("plain-turns", "address", "correction", "listening-along")


def ends_loud(sentence: np.ndarray, rate: int) -> bool:
    """Then it was cut off in its own call, and an agent that says it is not sound."""
    return bool(sentence[-rate // 20 :].std() > sentence.std() / 2)


def voices(half: int, data: Path | None, folder: Path) -> Iterator[str]:
    """Folders of sentences. The empty name is the local agent's own voice."""
    if not half:
        yield ""
    items = {i.text: i for file in load_scripts() for i in file.script.caller_items if i.kind == "turn"}
    long = [item for text, item in items.items() if "<" not in text and 45 < len(text) < 90]
    for voice in VOICES[1:] if half else VOICES[:1]:
        (folder / voice).mkdir()
        for number, item in enumerate(long[:10]):
            clip = clip_for(item, voice)
            soundfile.write(folder / voice / f"{number}.wav", clip.samples, clip.rate)
        yield str(folder / voice)
    for number, (pattern, channel) in enumerate(REAL_VOICES[half] if data else ()):
        (own := folder / f"real-{number}").mkdir()
        for file in sorted(data.glob(pattern)):
            audio, rate = soundfile.read(file, always_2d=True)
            soundfile.write(folder / "side.wav", audio[:, [channel, channel]] * [0, 1], rate)
            call = talkover.analyze(folder / "side.wav", out=folder / "side", join_s=0.3)["calls"][0]
            for start, end in call["agent"]:
                if 1.5 < end - start < 6 and start > 6:
                    cut = audio[round((start - 0.02) * rate) : round((end + 0.1) * rate), channel]
                    if not ends_loud(audio[round(start * rate) : round(end * rate), channel], rate):
                        soundfile.write(own / f"{digest([file.name, start])}.wav", cut, rate)
        yield str(own)


def judge(does: str, out: Path, tally: Counter[tuple[str, str]], options: dict[str, object]) -> None:
    for call in sorted(out.glob("calls/*")):
        truth = planted(call)
        analysed = talkover.analyze(call / "audio.flac", out=out / "analysis")["calls"][0]
        for how, scored in (("live", json.loads((call / "moments.json").read_text())), ("analyze", analysed)):
            found = {moment["kind"] for moment in faults_in(scored["moments"])}
            if truth and not (how == "analyze" and does in ONLY_LIVE):
                tally[does, f"{how} planted"] += 1
                tally[does, f"{how} found"] += does in found
                if does not in found:
                    print(f"  missed, {how}: {options}")
            # The agent greets in the local agent's voice, so with other sentences its voice does change.
            other_voice = ["voice_changed"] if options["sentences"] else []
            if false := found - {*truth, *other_voice, *(IMPLIED.get(name) for name in truth)}:
                tally[does, f"{how} false"] += 1
                print(f"  false {sorted(false)}, {how}: {call.name} {options}")
        tally[does, "calls"] += 1


def main(half: int, data: Path | None, folder: Path) -> None:
    chance, tally = random.Random(half), Counter[tuple[str, str]]()
    cases = [(v, streams) for v in list(voices(half, data, folder)) for streams in (False, True)]
    for number, (sentences, streams) in enumerate(cases):
        script = write_turns(folder / f"turns-{number}.yaml", skip=chance.randrange(8))
        for does in (*FAULTS, *HABITS):
            options = {
                "does": does,
                "size": round(chance.uniform(*FAULTS.get(does, (0, 0))), 2),
                "turn": chance.randint(2, 6),
                "sentences": sentences,
                "streams": streams,
                "wait_s": round(chance.uniform(0.5, 1.0), 2),
                "jitter_s": 0.2 if does == "slowing" else round(chance.uniform(0, 0.8), 2),
                "seed": chance.randrange(1000),
            }
            options["guards_echo"] = does == "plain" and streams
            has_echo = does == "self_interruption" or options["guards_echo"]
            calls = {"scripts": script} if does in FAULTS else {"ids": [chance.choice(SOUND_IDS)]}
            talkover.run(
                "python:faulty_agent:Faulty",
                options=options,
                voices=[chance.choice(VOICES)],
                conditions=["echo" if has_echo else "clean"],
                out=(out := folder / f"{does}-{number}"),
                **calls,
            )
            judge(does, out, tally, options)
    print(f"{'':20}{'calls':>6}{'live: found':>14}{'false':>7}{'analyze: found':>17}{'false':>7}")
    for does in (*FAULTS, *HABITS):
        live, analysed = (
            f"{tally[does, f'{h} found']} of {tally[does, f'{h} planted']}" for h in ("live", "analyze")
        )
        print(
            f"{does:20}{tally[does, 'calls']:>6}{live:>14}{tally[does, 'live false']:>7}"
            f"{analysed:>17}{tally[does, 'analyze false']:>7}"
        )
    for how in ("live", "analyze"):
        found, all_planted = (sum(tally[d, f"{how} {key}"] for d in FAULTS) for key in ("found", "planted"))
        hold(f"{how}: share of the planted faults that are found", found / all_planted, at_least=0.9)
        hold(
            f"{how}: calls of sound agents with a fault",
            sum(tally[d, f"{how} false"] for d in HABITS),
            at_most=0,
        )


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in HALVES:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(HALVES.index(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else None, Path(scratch))
    sys.exit(exit_status())
