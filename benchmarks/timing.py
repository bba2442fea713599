"""Our timing error on a bot with programmed delays, over both sockets; and that of two peers.

    python benchmarks/timing.py [--no-peers]

The peers are voicebench and hotato. The bot is tests/support/delay_bot.py.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import yaml
from measuring import SUPPORT, TALKOVER, cost, exit_status, hold, peers, server

# isort: split
from material import ANSWER, moments, silence, speech, write_script

REPLY_MS, STOP_MS, LINES = 730, 310, 10
QUESTION, CUT_IN = {"say": [1.005]}, {"say": [0.805], "kind": "cut_in", "offset_s": 1.0}
CASES = {
    "sends 12 s at once, then clears it": ({"reply_s": 12}, [QUESTION, *[ANSWER, CUT_IN] * LINES]),
    "never clears": ({"reply_s": 6, "stop_ms": None}, [QUESTION, ANSWER, CUT_IN]),
    "opens with 400 ms of zeros": ({"zeros_ms": 400}, [QUESTION, ANSWER] * 5),
    "sends nothing for 7 s between utterances": ({}, [{"say": [7.005]}, ANSWER] * 3),
    "stalls, then catches up": ({"reply_s": 2, "stall_s": 0.9}, [QUESTION, ANSWER] * 4),
}


def bot(protocol: str, behaviour: dict[str, float | None]) -> object:
    settings = json.dumps({"reply_ms": REPLY_MS, "stop_ms": STOP_MS, **behaviour})
    return server(sys.executable, SUPPORT / "delay_bot.py", protocol, settings)


def our_errors(folder: Path, protocol: str, name: str) -> list[float]:
    """In ms, for every reply and stop of one call."""
    behaviour, items = CASES[name]
    with bot(protocol, behaviour) as agent:
        flags = ("--scripts", write_script(folder, items), "--greeting-timeout", 0, "--out", folder / "run")
        cost(*TALKOVER, "run", "--agent", agent, *flags, allow=(0, 3))
    score = json.loads(next(folder.glob("run/calls/*/moments.json")).read_text())
    starts, ends = np.array(score["agent"]).T * 1000
    if name == "never clears":  # its second reply waits behind the first, so 12 s play without a break
        (cut_in,) = moments(folder / "run", "cut_in")
        if stopped := cut_in["dropped"] or cut_in["stopped"]:
            print(cut_in)
        return [np.inf if stopped else starts[0] - 1000 * score["caller"][0][1] - REPLY_MS]
    if "stall" in name:  # half a second, a gap of 0.4 s, and the other 1.5 s
        gaps = [*(starts[1::2] - ends[::2] - 400), *(ends[1::2] - starts[1::2] - 1500)]
        return gaps + [moment["latency_ms"] - REPLY_MS for moment in moments(folder / "run", "turn_end")]
    replies = [start - 1000 * end - REPLY_MS for start, (_, end) in zip(starts, score["caller"], strict=True)]
    stops = moments(folder / "run", "cut_in")  # one that was dropped or missed is an error without bound
    return replies + [(moment.get("stop_ms") or np.inf) - STOP_MS for moment in stops]


def voicebench_errors(folder: Path) -> list[float]:
    """The first case again, with the same bot and the same clips."""
    write_script(folder, [QUESTION, CUT_IN])
    turns = [
        {"id": "q", "audio": {"file": "script-0.wav"}, "start": {"after": "session_start", "delay_ms": 500}}
    ]
    cut_in = {"audio": {"file": "script-1.wav"}, "start": {"after": "agent_speech_start", "delay_ms": 1000}}
    turns += [{"id": f"x{n}", "expect": "stop", **cut_in} for n in range(LINES)]
    (scenario := folder / "scenario.yaml").write_text(yaml.safe_dump({"name": "timing", "turns": turns}))
    with bot("pcm", {"reply_s": 12}) as agent:
        url = agent.removeprefix("pcm:")
        subprocess.run(
            [peers() / "voicebench", "run", scenario, "-a", "websocket", "--url", url],
            cwd=folder,
            capture_output=True,
        )
    report = json.loads(next(folder.glob("voicebench-results/**/report.json")).read_text())
    known = {"response_latency_ms": REPLY_MS, "stop_latency_ms": STOP_MS}
    return [
        turn[key] - ms
        for turn in report["sessions"][0]["turns"]
        for key, ms in known.items()
        if turn[key] is not None
    ]


def file_errors(folder: Path) -> tuple[list[float], list[float]]:
    """Ours and hotato's, for the time to stop in files where the caller cuts in at 2 s."""
    folder.mkdir()
    stops_ms, theirs = np.random.default_rng(1).integers(150, 900, 20).tolist(), []
    for number, stop_ms in enumerate(stops_ms):
        caller = np.concatenate([silence(2), speech(1.5, skip=4), silence(3.5)])
        agent = np.concatenate([silence(0.5), speech(1.5 + stop_ms / 1000, skip=number % 4)])
        file = folder / f"{number:02}.wav"
        soundfile.write(
            file, np.stack([caller, np.pad(agent, (0, len(caller) - len(agent)))], axis=1), 16_000
        )
        command = [peers() / "hotato", "run", "--stereo", file, "--format", "json", "--no-fail"]
        (event,) = json.loads(subprocess.check_output(command, cwd=folder))["events"]
        theirs.append(event["verdict"]["seconds_to_yield"] * 1000 - stop_ms)
    cost(*TALKOVER, "analyze", *sorted(folder.glob("*.wav")), "--out", folder / "out")
    calls = json.loads((folder / "out" / "result.json").read_text())["calls"]
    found = [moment["stop_ms"] for call in calls for moment in call["moments"] if moment["kind"] == "cut_in"]
    return [ms - true for ms, true in zip(found, stops_ms, strict=True)], theirs


def p95(errors: list[float]) -> float:
    return float(np.percentile(np.abs(errors), 95))


def main(folder: Path) -> None:
    jobs = [(protocol, name) for name in CASES for protocol in ("twilio", "pcm")]
    with ThreadPoolExecutor(2) as pairs:
        measured = pairs.map(lambda job: our_errors(folder / str(jobs.index(job)), *job), jobs)
        errors = dict(zip(jobs, measured, strict=True))
    for (protocol, name), own in errors.items():
        hold(f"{protocol}, {name}: worst of {len(own)}, ms", max(map(abs, own)), at_most=20)
    if "--no-peers" not in sys.argv:
        ours, theirs = p95(errors[jobs[1]]), p95(voicebench_errors(folder / "voicebench"))
        hold(f"live p95, ms, where voicebench has {theirs:.1f}", ours, at_most=min(10, theirs))
        ours, theirs = map(p95, file_errors(folder / "files"))
        hold(f"p95 in files, ms, where hotato has {theirs:.1f}", ours, at_most=min(10, theirs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
    sys.exit(exit_status())
