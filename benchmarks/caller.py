"""The caller who follows the agent: what it makes of rewordings, and how soon it answers.

    python benchmarks/caller.py [rewordings] [wait] [choosing]

Needs the kokoro and transcribe extras. The wordings in benchmarks/rewordings/ are model-written and
model-labelled, after the code and without sight of it. Nothing is trained or tuned on them.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import yaml
from measuring import SUPPORT, exit_status, hold

# isort: split
from workflow_agent import Workflow

import talkover
from talkover.audio.conditions import degrade
from talkover.audio.pcm import resample
from talkover.audio.speech import RATE
from talkover.audio.transcribe import quick_text
from talkover.calls.live_words import DEFAULT_MODEL
from talkover.models.encoder import load_encoder
from talkover.scripts.conversation import Conversation
from talkover.scripts.format import Item
from talkover.scripts.voicing import VOICES, clip_for
from talkover.suites.conversation.choosing import choose
from talkover.suites.conversation.meaning import Meaning

WORDINGS = Path(__file__).with_name("rewordings")
AT_ONCE = 8


def heard(text: str, voice: str) -> str:
    """Spoken, sent through the telephone's codec, and recognised."""
    clip = clip_for(Item(text=text), voice)
    samples = np.pad(resample(clip.samples, clip.rate, RATE), RATE // 7)
    return quick_text(degrade(samples, RATE, "telephone"), DEFAULT_MODEL, "en")


def given_before(script: Conversation, wanted: list[str], draw: random.Random) -> list[str]:
    """Any number of the other answers, in any order. One question in ten was answered before."""
    first, *rest = (answer.id for answer in script.answers)
    if wanted == [first]:
        return []
    others = [id_ for id_ in rest if id_ not in wanted or draw.random() < 0.1]
    return [first, *draw.sample(others, draw.randint(0, len(others)))]


def rewordings(folder: Path = WORDINGS, *, from_sound: bool = True) -> None:
    counts, draw = Counter[tuple[str, int, str]](), random.Random(0)
    for path in sorted(folder.glob("*.yaml")):
        data = yaml.load(path.read_text(), yaml.CBaseLoader)
        script = Conversation.model_validate(data["script"])
        meaning = Meaning(script, load_encoder())
        for number, wording in enumerate(data["wordings"]):
            said, wanted = wording["says"], wording["answers"]
            text = heard(said, VOICES[number % len(VOICES)]) if from_sound else said
            given = given_before(script, wanted, draw)
            for method, model in (("phrases alone", None), ("with meaning", meaning)):
                got = {one.answer.id for one in choose(script, text, given, model).chosen}
                verdict = "right" if got == set(wanted) else "wrong" if got - set(wanted) else "missed"
                counts[method, len(wanted), verdict] += 1

    def share(method: str, answers: int, verdict: str) -> float:
        return counts[method, answers, verdict] / sum(
            n for key, n in counts.items() if key[:2] == (method, answers)
        )

    for key, count in sorted(counts.items()):
        print("{}, turns with {} answers, {}:".format(*key), count)
    hold("rewordings that get the right answer", share("with meaning", 1, "right"), at_least=0.85)
    hold("rewordings that get a wrong one", share("with meaning", 1, "wrong"), at_most=0.03)
    hold("questions with no answer that get none", share("with meaning", 0, "right"), at_least=0.9)


class InRealTime(Workflow):
    """It streams its speech as it is played, so nothing can be recognised ahead."""

    sample_driven = False


def wait() -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "book.yaml")
        script.write_text((SUPPORT / "book.yaml").read_text() + f"probes: {{calls: {2 * AT_ONCE - 1}}}")
        result = talkover.run(InRealTime, scripts=script, parallel=AT_ONCE, out=Path(folder, "run"))
        waits, late = [], 0
        for call in Path(folder).glob("run/calls/*"):
            events, score = (
                json.loads((call / name).read_text()) for name in ("events.json", "moments.json")
            )
            turns = [e["at_s"] for e in events if e["type"] == "line" and e["kind"] == "turn"]
            waits += [t - max(end for start, end in score["agent"] if start < t) for t in turns]
            late += sum(event["type"] == "late_send" for event in events)
    print(f"{len(waits)} turns, with a median wait of {np.median(waits):.2f} s")
    hold("calls completed", result["conversation"]["completion_rate"]["value"], at_least=1)
    hold(
        f"the caller's wait at p95 with {AT_ONCE} calls at once, in seconds",
        np.percentile(waits, 95),
        at_most=1.5,
    )
    hold("frames late by 25 ms or more", late, at_most=0)


def choosing() -> None:
    """Among 100 answers of 20 phrases, all from what agents say."""
    draw = random.Random(0)
    files = (yaml.load(path.read_text(), yaml.CBaseLoader) for path in sorted(WORDINGS.glob("*.yaml")))
    turns = [wording["says"] for data in files for wording in data["wordings"]]
    words = " ".join(turns).split()
    answers = [
        {"id": f"a{number}", "when": [" ".join(draw.sample(words, 3)) for _ in range(20)], "caller": "Maria."}
        for number in range(100)
    ]
    script = Conversation.model_validate({"answers": answers})
    meaning, times = Meaning(script, load_encoder()), []
    choose(script, "Hello.", [], meaning)
    for turn in turns:
        began = time.perf_counter()
        choose(script, turn, ["a0"], meaning)
        times.append(1000 * (time.perf_counter() - began))
    print(f"the median choice takes {np.median(times):.1f} ms")
    hold(f"the slowest of {len(times)} choices, in ms", max(times), at_most=50)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rewordings, wait, choosing)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        parts[name]()
    sys.exit(exit_status())
