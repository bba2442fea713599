"""`--agent-channel auto` and `--mono` on the 15 whole calls in DATA, against their two tracks.

    python benchmarks/speakers.py DATA [--tuning]

`--mono` was tuned on every other call, which `--tuning` measures. Without the flag it measures the rest.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from measuring import TALKOVER, cost, exit_status, hold

import talkover
from talkover.core.spans import to_spans, total
from talkover.suites.recorded.score import RecordedCall

Tracks = np.typing.NDArray[np.float64]
RATE = 8000


def whole_calls(data: Path) -> Iterator[tuple[str, Tracks]]:
    """Each with its set's name, and the agent on the right."""
    for agent in [
        *sorted(data.glob("harper-valley/audio/agent/*")),
        *data.glob("aws-auto-repair/*_agent.wav"),
    ]:
        name = agent.relative_to(data)
        left, right = (
            soundfile.read(data / str(name).replace("agent", side))[0] for side in ("caller", "agent")
        )
        yield name.parts[0], np.stack([left, np.pad(right, (len(left) - len(right), 0))], axis=1)
    for path in sorted([*data.glob("clinic-bot-calls/*.mp3"), *data.glob("voxprobe-calls/*/recording.mp3")]):
        audio, rate = soundfile.read(path)
        yield path.relative_to(data).parts[0], soxr.resample(audio[:, ::-1], rate, RATE)


def written(folder: Path, calls: dict[str, Tracks]) -> Path:
    folder.mkdir()
    for name, audio in calls.items():
        soundfile.write(folder / f"{name}.wav", 0.7 * audio, RATE)
    return folder


def auto(calls: dict[str, Tracks], work: Path) -> None:
    sides = dict(zip(calls, np.random.default_rng(0).choice(["left", "right"], len(calls)), strict=True))
    folder = written(
        work / "swapped", {n: a[:, :: -1 if sides[n] == "left" else 1] for n, a in calls.items()}
    )
    files = sorted(folder.iterdir())
    by_set = [[f for f in files if f.stem[3:] == name] for name in sorted({f.stem[3:] for f in files})]
    for how, groups in (("together", [files]), ("set by set", by_set), ("one by one", [[f] for f in files])):
        found = [
            c
            for group in groups
            for c in talkover.analyze(group, agent_channel="auto", out=work / "auto")["calls"]
        ]
        right = np.array([call["agent_channel"] == sides[Path(call["path"]).stem] for call in found])
        sure = np.array([call["agent_is_sure"] for call in found])
        hold(
            f"auto, {how}: right in {right.sum()} of {len(files)}, sure in {sure.sum()}",
            right.sum() / len(files),
            at_least=0.9,
        )
        hold("  sure and wrong", (sure & ~right).sum(), at_most=0)


def waits(call: RecordedCall) -> dict[float, float]:
    return {
        m["at_s"]: m["latency_ms"] for m in call["moments"] if m["kind"] == "reply" and "dropped" not in m
    }


def talk_share(call: RecordedCall) -> float:
    agent_s, caller_s = total(to_spans(call["agent"])), total(to_spans(call["caller"]))
    return agent_s / (agent_s + caller_s)


def mono(calls: dict[str, Tracks], work: Path) -> None:
    tracks = talkover.analyze(written(work / "tracks", calls), agent_channel="right", out=work / "exact")
    mixes = written(work / "mixes", {name: audio.sum(axis=1) for name, audio in calls.items()})
    spent = cost(*TALKOVER, "analyze", mixes, "--mono", "--jobs", 1, "--out", work / "mono", allow=(0, 3))
    mixed = json.loads((work / "mono" / "result.json").read_bytes())
    hold(f"mono: of {len(calls)} calls, those refused", len(mixed["failed"]), at_most=0)
    exact, found, true = {Path(call["path"]).name: call for call in tracks["calls"]}, 0, 0
    for call in mixed["calls"]:
        own, truth = waits(call), waits(two := exact[name := Path(call["path"]).name])
        found += sum(any(abs(t - u) < 0.15 and abs(own[t] - truth[u]) <= 150 for t in own) for u in truth)
        true += len(truth)
        wait_ms = np.median([*own.values()]) - np.median([*truth.values()])
        print(
            f"  {name}: typical wait {wait_ms:+.0f} ms, talk share {talk_share(call) - talk_share(two):+.1%}"
        )
    before, after = tracks["recorded"], mixed["recorded"]
    print(f"  {found} of {true} replies are within 150 ms, of {after['latency_p50_ms']['n']} reported")
    for key in ("latency_p50_ms", "latency_p90_ms", "dead_air_per_min"):
        print(f"  {key}: {after[key]['value']:g}, against {before[key]['value']:g} from two tracks")
    error_ms = after["latency_p50_ms"]["value"] - before["latency_p50_ms"]["value"]
    hold("  error of the typical wait, ms", abs(error_ms), at_most=150)
    hold(
        "  times real time, by CPU time from the command's start",
        before["duration_s"] / spent.cpu_s,
        at_least=20,
    )


def voice_counts(calls: dict[str, Tracks], work: Path) -> None:
    """One voice is a caller's track. Three are a mix, and then 35 s of another call's agent."""
    audio = list(calls.values())
    ones = {f"one-{n}": own[:, 0] for n, own in enumerate(audio)}
    threes = {
        f"three-{n}": np.r_[own[: 100 * RATE].sum(axis=1), audio[(n + 3) % len(audio)][: 35 * RATE, 1]]
        for n, own in enumerate(audio)
    }
    folder = written(work / "counts", ones | threes | {"two": audio[1].sum(axis=1)})
    failed = talkover.analyze(folder, mono=True, out=work / "counted")["failed"]
    for count, causes in (("one", ("one voice", "too little")), ("three", ("three voices",))):
        own = [f["reason"] for f in failed if Path(f["id"]).name.startswith(count)]
        hold(
            f"  mixes of {count} that are listed with that cause",
            sum(any(c in r for c in causes) for r in own),
            at_least=len(calls),
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    named = [(f"{n:02}-{name}", audio) for n, (name, audio) in enumerate(whole_calls(Path(sys.argv[1])))]
    half = dict(named[0 if "--tuning" in sys.argv else 1 :: 2])
    with tempfile.TemporaryDirectory() as temporary:
        auto(dict(named), Path(temporary))
        mono(half, Path(temporary))
        voice_counts(half, Path(temporary))
    sys.exit(exit_status())
