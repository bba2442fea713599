"""How well `analyze` agrees with constructed gaps, and with other people's recordings and labels.

    python benchmarks/recorded_accuracy.py [DATA]

DATA holds vapi-calls/, ami-clips/ and harper-valley/; docs/benchmarks.md says where they come from.
Without it, only the constructed calls are measured. Exits with 1 if a target is missed.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from talkover.agents.local import recorded_speech
from talkover.api.recorded import analyze
from talkover.audio.pcm import to_float
from talkover.scripts.load import load_scripts
from talkover.scripts.voicing import VOICES, clip_for

RATE = 24_000
TURNS = 20
# The agent's measured end after the caller comes in at 2 s, or None where it talks on.
VAPI_STOPS_S = {
    "01-hard-interruption": 2.20,
    "02-one-word-stop": 3.10,
    "03-backchannel-mhm": None,
    "04-backchannel-halt": 2.19,
    "05-backchannel-yeah": 2.22,
    "05-hold-on": 2.15,
    "06-double-talk": 2.25,
    "08-rapid-1": 2.19,
    "10-quiet-interrupt": None,
}

QUIET_AGENT = "agent 30 dB down"

Signal = np.typing.NDArray[np.floating]


def measure(*paths: Path, **options: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        return analyze(paths, out=out, **options)["calls"][0]


def constructed(voice: str) -> tuple[Signal, list[float]]:
    """The built-in caller's lines and the local agent's sentences, with known gaps between their sounds."""
    lines = {i.text: i for file in load_scripts() for i in file.script.caller_items if i.kind == "turn"}
    items = [item for text, item in lines.items() if "<" not in text][:TURNS]
    sentences, random = recorded_speech(RATE)[1], np.random.default_rng(1)
    gaps_s = random.uniform(0.3, 2.0, TURNS).round(3).tolist()
    blocks = [np.zeros((RATE, 2))]
    for number, (item, gap_s) in enumerate(zip(items, gaps_s, strict=True)):
        blocks += [
            np.outer(to_float(clip_for(item, voice).samples), [1, 0]),
            np.zeros((round(gap_s * RATE), 2)),
        ]
        blocks += [np.outer(to_float(sentences[number % len(sentences)]), [0, 1]), np.zeros((RATE, 2))]
    return np.concatenate(blocks), gaps_s


def leaking(call: Signal, down_db: float, delay_s: float) -> Signal:
    return call + np.roll(call[:, ::-1], round(delay_s * RATE), axis=0) * 10 ** (-down_db / 20)


def hissing(call: Signal, level_db: float) -> Signal:
    return call + np.random.default_rng(2).normal(0, 10 ** (level_db / 20), call.shape)


def forms() -> Iterator[tuple[str, str, int, str | None, Callable[[Signal], Signal]]]:
    """A name, the file's suffix, its rate and encoding, and what happens to the call."""
    for rate in (8000, 16_000, 44_100, 48_000):
        yield f"WAV at {rate} Hz", "wav", rate, "PCM_16", np.asarray
    for suffix, rate, encoding in (
        *(("wav", 8000, "ULAW"), ("wav", 8000, "ALAW"), ("wav", 16_000, "FLOAT"), ("flac", 16_000, None)),
        *(("mp3", 8000, None), ("mp3", 44_100, None), ("ogg", 16_000, "VORBIS"), ("ogg", 16_000, "OPUS")),
    ):
        yield f"{encoding or suffix} at {rate} Hz", suffix, rate, encoding, np.asarray
    yield "caller 30 dB down", "wav", 16_000, "PCM_16", lambda call: call * [10**-1.5, 1]
    yield QUIET_AGENT, "wav", 16_000, "PCM_16", lambda call: call * [1, 10**-1.5]
    for level_db in (-60, -50, -45):
        yield f"hiss at {level_db} dBFS", "wav", 16_000, "PCM_16", lambda call, db=level_db: hissing(call, db)
    yield "bleed 20 dB down", "wav", 16_000, "PCM_16", lambda call: leaking(call, 20, 0.002)
    yield "echo 12 dB down, 250 ms late", "wav", 16_000, "PCM_16", lambda call: leaking(call, 12, 0.25)
    yield "the same in mu-law", "wav", 8000, "ULAW", lambda call: leaking(call, 12, 0.25)


def check_constructed() -> bool:
    calls, passed = [constructed(voice) for voice in VOICES], True
    print(f"{len(calls) * TURNS} constructed gaps: the error in ms, and moments that are missed or invented")
    for name, suffix, rate, encoding, change in forms():
        errors, wrong = [], 0
        for call, gaps_s in calls:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"call.{suffix}")
                with soundfile.SoundFile(path, "w", rate, 2, encoding) as file:
                    for block in np.array_split(soxr.resample(change(call), RATE, rate).clip(-1, 1), 100):
                        file.write(block)
                moments = measure(path)["moments"]
            if name == QUIET_AGENT:  # which is a true fault
                moments = [moment for moment in moments if moment["kind"] != "too_quiet"]
            found = [moment["latency_ms"] for moment in moments if moment["kind"] == "reply"]
            wrong += len(moments) - len(found) + abs(len(found) - TURNS)
            if len(found) == TURNS:
                errors += [ms - 1000 * s for ms, s in zip(found, gaps_s, strict=False)]
        p50, p95, most = np.percentile(np.abs(errors or [np.nan]), [50, 95, 100])
        within = int((np.abs(errors) <= 20).sum())
        sizes = f"p50 {p50:5.1f}  p95 {p95:5.1f}  most {most:5.1f}"
        print(f"  {name:<30} {sizes}  within 20: {within}  wrong: {wrong}", flush=True)
        passed &= bool(most <= 20) and not wrong
    return passed


def first_near(call: dict[str, Any], t: float) -> dict[str, Any]:
    return next((m for m in call["moments"] if "stopped" in m and abs(m["at_s"] - t) < 0.3), {"kind": None})


def check_vapi(folder: Path) -> bool:
    agree, errors = 0, {}
    for name, stop_s in VAPI_STOPS_S.items():
        moment = first_near(measure(folder / "audio" / f"vapi-default-{name}.example.wav"), 2.0)
        agree += moment.get("stopped") is (stop_s is not None)
        if stop_s and moment.get("stopped"):
            errors[name] = round(1000 * (moment["at_s"] - stop_s) + moment["stop_ms"])
    print(f"vapi-calls: stop or no stop agrees in {agree} of {len(VAPI_STOPS_S)}. Errors in ms: {errors}")
    return agree == len(VAPI_STOPS_S) and max(map(abs, errors.values())) <= 40


def check_ami(folder: Path) -> bool:
    paths = sorted((folder / "audio").glob("*.wav"))
    kinds = {path: "backchannel" if "-bc-" in path.name else "cut_in" for path in paths}
    wrong = [path.name for path in paths if first_near(measure(path), 3.0)["kind"] != kinds[path]]
    print(f"ami-clips: {len(paths) - len(wrong)} of {len(paths)} told apart. Wrong: {wrong}")
    return len(paths) - len(wrong) >= 8


def check_harper(folder: Path) -> bool:
    errors, missed = [], []
    for path in sorted((folder / "transcript").glob("*.json")):
        segments = sorted(json.loads(path.read_bytes()), key=lambda segment: segment["offset_ms"])
        late_ms = next(s["offset_ms"] - s["start_ms"] for s in segments if s["speaker_role"] == "agent")
        sides = {side: folder / "audio" / side / f"{path.stem}.wav" for side in ("caller", "agent")}
        replies = [m for m in measure(**sides, agent_offset_s=late_ms / 1000)["moments"] if "latency_ms" in m]
        spoken = [s for s in segments if any(word[0] not in "[<" for word in s["human_transcript"].split())]
        for before, after in pairwise(spoken):
            gap_ms = after["offset_ms"] - before["offset_ms"] - before["duration_ms"]
            if (before["speaker_role"], after["speaker_role"]) == ("caller", "agent") and gap_ms > 0:
                near = [m for m in replies if abs(1000 * m["at_s"] - after["offset_ms"]) < 500]
                errors += [m["latency_ms"] - gap_ms for m in near[:1]]
                missed += [] if near else [f"{path.stem[:4]} at {after['offset_ms'] / 1000:.1f} s"]
    sizes = np.abs(errors)
    print(
        f"harper-valley: {len(errors)} of {len(errors) + len(missed)} replies found. Ours less theirs: "
        f"median {np.median(errors):.0f} ms; median size {np.median(sizes):.0f} ms; within 200 ms: "
        f"{(sizes <= 200).sum()}; the largest {np.sort(sizes)[-4:].round().tolist()}. Missed: {missed}"
    )
    return bool(np.median(sizes) <= 150) and len(missed) <= len(errors) / 5


if __name__ == "__main__":
    results = [check_constructed()]
    for data in map(Path, sys.argv[1:2]):
        results += [
            check_vapi(data / "vapi-calls"),
            check_ami(data / "ami-clips"),
            check_harper(data / "harper-valley"),
        ]
    sys.exit(0 if all(results) else 1)
