"""The words of recorded calls: python benchmarks/words.py DATA [all] [short]

`all` holds `analyze --transcribe` against faster-whisper, on Harper Valley's calls and their transcripts.
`short` is the speed of `--transcribe-short`, and how well it tells a cut-in from a backchannel.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import real_calls
from measuring import CHECKOUT, TALKOVER, cost, exit_status, hold
from text_to_num import alpha2digit

import talkover
from talkover.audio.transcribe import DEFAULT_MODEL
from talkover.audio.whisper_files import locate

sys.path.insert(0, str(CHECKOUT / "tools"))
from check_clips import word_errors

SIDES = ("caller", "agent")
# With the same model, in 8 bits, on every core, and told the language. The rest are its defaults.
# Its own reader of files fails with av 19.
FASTER_WHISPER = """
import json, os, pathlib, sys, faster_whisper, soundfile, soxr
model = faster_whisper.WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=os.cpu_count())
texts = {
    path.stem: [
        " ".join(part.text for part in model.transcribe(track, "en")[0])
        for track in soxr.resample(*soundfile.read(path, dtype="float32"), 16000).T.copy()
    ]
    for path in pathlib.Path("calls").iterdir()
}
pathlib.Path("plain.json").write_text(json.dumps(texts))
"""


def plain_words(text: str) -> list[str]:
    """Without tags, marks and hesitations. Each digit is a word, since "1 2" and "12" sound alike."""
    text = alpha2digit(re.sub(r"\[.*?]|<.*?>", " ", text.lower()), "en", threshold=0)
    return [word for word in re.findall(r"\d|[a-z']+", text) if word not in ("uh", "um")]


def error_rate(data: Path, texts: dict[str, list[str]]) -> float:
    counts = []
    for name, sides in texts.items():
        segments = json.loads((data / "harper-valley" / "transcript" / f"{name}.json").read_bytes())
        segments.sort(key=lambda segment: segment["offset_ms"])
        for side, text in zip(SIDES, sides, strict=True):
            truth = plain_words(
                " ".join(s["human_transcript"] for s in segments if s["speaker_role"] == side)
            )
            counts.append((word_errors(truth, plain_words(text)), len(truth)))
    errors, words = np.sum(counts, axis=0)
    return float(100 * errors / words)


def all_words(data: Path, folder: Path) -> None:
    calls = (call for call in real_calls.of_people(data) if any(data.glob(f"harper-valley/*/{call.name}.*")))
    seconds, model = real_calls.write(calls, folder / "calls"), locate(DEFAULT_MODEL)
    ours = cost(*TALKOVER, "analyze", "calls", "--transcribe", "--out", "all", cwd=folder)
    print(f"{seconds:.0f} s of calls took {ours.wall_s:.0f} s, and {ours.peak_mb:.0f} MB.")
    theirs = cost(sys.executable, "-c", FASTER_WHISPER, model, cwd=folder)
    name = f"times as fast as faster-whisper, which took {theirs.wall_s:.0f} s"
    hold(name, theirs.wall_s / ours.wall_s, at_least=2)
    heard = {
        Path(call["path"]).stem: [" ".join(word[0] for word in call["words"][side]) for side in SIDES]
        for call in json.loads((folder / "all" / "result.json").read_bytes())["calls"]
    }
    theirs_rate = error_rate(data, json.loads((folder / "plain.json").read_bytes()))
    hold("word errors in 100, against faster-whisper's", error_rate(data, heard), at_most=theirs_rate)


def labelled_clips(data: Path, out: Path) -> None:
    """Each clip has one labelled sound over the agent."""
    for short in (False, True):
        outcomes = Counter[str]()
        for label in sorted([*data.glob("vapi-calls/labels/*.json"), *data.glob("ami-clips/labels/*.json")]):
            truth = json.loads(label.read_text("utf-8"))
            clip = label.parents[1] / "audio" / f"{label.stem}.example.wav"
            moments = talkover.analyze(clip, out=out, transcribe_short=short)["calls"][0]["moments"]
            for moment in [m for m in moments if "told_by" in m and not m.get("dropped")][:1]:
                if (moment["kind"], moment["told_by"]) == ("backchannel", "timing"):
                    outcomes["left as a short sound"] += 1
                else:
                    right = (moment["kind"] == "cut_in") == (truth["category"] == "should_yield")
                    outcomes["right" if right else "wrong"] += 1
        print("With words:" if short else "By timing:", dict(outcomes))
    hold("labelled sounds that are given the wrong kind", outcomes["wrong"], at_most=0)


def short_words(data: Path, folder: Path) -> None:
    labelled_clips(data, folder / "clips")
    seconds = real_calls.write(
        [*real_calls.of_bots(data), [*real_calls.of_people(data)][-1]], folder / "long"
    )
    spent = cost(
        *TALKOVER, "analyze", "long", "--transcribe-short", "--jobs", 2, "--out", "short", cwd=folder
    )
    print(f"{seconds:.0f} s of calls took {spent.cpu_s:.1f} s of CPU time, and {spent.peak_mb:.0f} MB.")
    hold("times real time on 2 cores, from the command's start", seconds / spent.wall_s, at_least=100)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[2:] or ("all", "short"):
            {"all": all_words, "short": short_words}[part](Path(sys.argv[1]), Path(temporary))
    sys.exit(exit_status())
