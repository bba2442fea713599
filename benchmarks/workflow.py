"""Holds the verdicts on booking bots against the bots' own logs.

python benchmarks/workflow.py                 # variants of the test agent, on the virtual clock
python benchmarks/workflow.py --unscripted    # agents that never repeat an answer, in other voices
python benchmarks/workflow.py --live example  # workflow_bot.py on Pipecat, in real time
python benchmarks/workflow.py --live shared   # ../shared/cases/booking-bot, likewise
"""

import argparse
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measuring import CHECKOUT, SUPPORT, exit_status, hold

# isort: split
from unscripted_agent import Unscripted
from workflow_agent import Workflow, agrees, spoke_into_tool_call, truth

import talkover

SHARED = CHECKOUT.parent / "shared"
SHARED_BOT = SHARED / "cases" / "booking-bot"
BotLog = list[dict[str, Any]]
STIMULI = ("cut_in", "backchannel", "noise")
VARIED = {"varies": True, "jitter_ms": 600}
VARIANTS = {
    "streams, and sends no clear": {},
    "sends a clear": {"clears": True},
    "sends each line at once": {"streams": False},
    "cannot be interrupted": {"barge_in": False},
    "cannot be interrupted, and its pace varies": {"barge_in": False, **VARIED},
    "lets backchannels pass": {"stop_ms": 700, **VARIED},
    "fades out over 120 ms": {"fade_ms": 120, **VARIED},
    "takes 0.8 s to stop": {"react_ms": 600, **VARIED},
    "starts its tool call again": {"retries_tool": True, **VARIED},
    "sends transcripts": {"transcripts": True, **VARIED},
}
UNSCRIPTED = {
    "stops at once": {},
    "fades out": {"fade_ms": 100},
    "pauses and resumes": {"resumes_ms": 500},
    "pauses for 2 s": {"resumes_ms": 2000},
    "cannot be interrupted": {"barge_in": False},
    "lets backchannels pass": {"stop_ms": 700},
}
# Each with the shortest and longest gap between its sentences. The real agents keep their own gaps.
SPEAKERS = {"m-us": (0.15, 0.5), "f-gb": (0.5, 1.1), "clinic-bot-calls": (), "voxprobe-calls": ()}
# The shared bot's lines and log, under our own bot's names.
SHARED_LINES = {"greeting": "greet", "name": "name", "car": "dob", "holding": "check", "slot": "slots"}
SHARED_LINES |= {"confirm": "confirm", "still_there": "idle", "goodbye": "bye"}
SHARED_EVENTS = {"say": "began", "said": "finished", "tool": "tool_call", "user_started": "turn_began"}


def read(path: Path) -> Any:
    return json.loads(path.read_text())


def report(
    name: str, run: Path, truth_of: Callable[[Path], BotLog], *, has_words: bool, interruptible: bool
) -> None:
    counts, result = Counter(), read(run / "result.json")
    for folder in sorted(run.glob("calls/*/moments.json")):
        log = truth_of(folder.parent)
        counts["into_tool"] += spoke_into_tool_call(read(folder.parent / "events.json"), log)
        for moment in (m for m in read(folder)["moments"] if m["kind"] in STIMULI):
            counts["planned"] += 1
            counts["scored"] += not moment["dropped"]
            counts["agree"] += not moment["dropped"] and agrees(moment, log)
    print(f"{name}: {counts['scored']} of {counts['planned']} scored, {counts['agree']} agree")
    hold("  stimuli scored, %", 100 * counts["scored"] / counts["planned"], at_least=90)
    hold("  verdicts that agree with its log, %", 100 * counts["agree"] / counts["scored"], at_least=95)
    hold("  calls failed", len(result["failed"]), at_most=0)
    if not interruptible:
        rates = (result["interruptions"][kind]["interrupted_rate"] for kind in STIMULI)
        hold("  highest interrupted_rate, %", 100 * max(rate["value"] for rate in rates if rate), at_most=5)
    if has_words:
        hold("  calls in which the caller spoke into the tool call", counts["into_tool"], at_most=0)


def on_the_virtual_clock(args: argparse.Namespace, scratch: Path) -> None:
    voices = {"our lines": {}}
    if SHARED_BOT.is_dir():
        (lines := scratch / "lines").mkdir(exist_ok=True)
        for ours, theirs in SHARED_LINES.items():
            (lines / f"{ours}.wav").write_bytes((SHARED_BOT / "lines" / f"{theirs}.wav").read_bytes())
        voices["the shared bot's lines"] = {"lines": str(lines), "order": "name,car,slot,confirm,goodbye"}
    for v, (voice, lines) in enumerate(voices.items()):
        for n, (variant, options) in enumerate(VARIANTS.items()):
            if args.only and not re.search(args.only, f"{voice}, it {variant}"):
                continue
            run = scratch / f"run-{v}-{n}"
            talkover.run(Workflow, options={**lines, **options, "seed": args.seed}, out=run, **settings(args))
            has_words = args.transcribe or "transcripts" in options
            interruptible = options.get("barge_in", True)
            report(
                f"With {voice}, it {variant}",
                run,
                truth,
                has_words=has_words,
                interruptible=interruptible,
            )


def unscripted(args: argparse.Namespace, scratch: Path) -> None:
    for speaker, gaps_s in SPEAKERS.items():
        if not (gaps_s or (SHARED / "data" / speaker).is_dir()):
            continue
        for variant, options in UNSCRIPTED.items():
            name = f"As {speaker}, it {variant}"
            if args.only and not re.search(args.only, name):
                continue
            run = scratch / f"{speaker}-{variant}".replace(" ", "-")
            voice = (
                {"voice": speaker, "gaps_s": gaps_s} if gaps_s else {"calls": str(SHARED / "data" / speaker)}
            )
            talkover.run(
                Unscripted, options={**voice, **options, "seed": args.seed}, out=run, **settings(args)
            )
            report(name, run, truth, has_words=False, interruptible=options.get("barge_in", True))


def settings(args: argparse.Namespace) -> dict[str, object]:
    suites = ["end-of-turn", "interruptions"] if args.both else ["interruptions"]
    model = {"transcribe_model": "openai/whisper-base"} if args.transcribe else {}
    return {"suites": suites, "voices": args.voices, **model}


@contextlib.contextmanager
def serving(which: str, logs: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    bot = [SHARED_BOT / "bot.py"] if which == "shared" else [SUPPORT / "workflow_bot.py", "--log", logs]
    command = [sys.executable, "-B", *bot, "--port", str(port)]
    with subprocess.Popen(
        command, env=os.environ | {"BOT_LOG": str(logs)}, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield f"twilio:ws://127.0.0.1:{port}/ws"
            time.sleep(1)  # for it to write the last call's log
        finally:
            process.kill()


def bot_log(path: Path) -> BotLog:
    if path.suffix == ".json":
        return read(path)
    return [
        {
            "at_s": entry["t"],
            "event": "interrupted" if entry.get("interrupted") else SHARED_EVENTS.get(entry["what"]),
            "line": entry.get("line"),
        }
        for entry in map(json.loads, path.read_text().splitlines())
    ]


def log_of(call: Path, logs: list[BotLog]) -> BotLog:
    """The bots do not know our calls' names, so take the log whose lines start with this call's speech."""
    starts = [start for start, _ in read(call / "moments.json")["agent"]]

    def misfit(log: BotLog) -> float:
        began = [entry["at_s"] for entry in log if entry["event"] == "began"]
        return sum(min(1, *(abs(t - start) for start in starts)) - 0.2 for t in began)

    return min(logs, key=misfit)


def in_real_time(args: argparse.Namespace, scratch: Path) -> None:
    for name, barge_in in (("interruptible", True), ("barge_in=false", False)):
        if args.only and not re.search(args.only, name):
            continue
        run, folder = scratch / name, scratch / f"{name}-log"
        with serving(args.live, folder) as agent:
            options = {"param.barge_in": str(barge_in).lower()}
            talkover.run(agent, options=options, out=run, parallel=args.parallel, **settings(args))
        logs = [bot_log(path) for path in folder.rglob("*.json*")]
        report(
            name,
            run,
            lambda call, logs=logs: log_of(call, logs),
            has_words=args.transcribe,
            interruptible=barge_in,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--live", choices=["example", "shared"])
    parser.add_argument("--only", help="the variants whose names match this pattern")
    parser.add_argument("--unscripted", action="store_true")
    parser.add_argument("--voices", default="f-us,m-us,f-gb")
    parser.add_argument("--both", action="store_true", help="make the end-of-turn calls too")
    parser.add_argument("--transcribe", action="store_true")
    parser.add_argument("--parallel", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := args.keep or Path(scratch)).mkdir(exist_ok=True)
        (in_real_time if args.live else unscripted if args.unscripted else on_the_virtual_clock)(args, folder)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
