"""Verdicts, splits, stages and advice on the example booking desk, on real LiveKit and real Pipecat.

    python benchmarks/booking.py [bookings] [stages] [advice] [from_prompt] [goal] [--keep FOLDER]

The truth is the desk's own record of each call. With --keep, a second start resumes the runs.
`goal` needs `ollama`, with the model granite3.3:2b.
It makes a network namespace that has only loopback, so it needs root or `unshare -rn`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from measuring import TALKOVER, exit_status, hold, server

# isort: split
import peers

from talkover.api.freezing import freeze
from talkover.core.files import dig

Json = dict[str, Any]
FRAMEWORKS = ("livekit", "pipecat")
SCRIPT = peers.EXAMPLES / "booking.yaml"
HERE = Path(__file__).parent
PLANTED_S = 0.5
# Recognition is given long enough for Whisper, and the turn's end longer still, so that both are steady.
STEADY = {"stt_secs": 0.8, "llm_secs": 0.3, "tts_secs": 0.15, "tool_secs": 2.5}
ENDPOINTING = {"livekit": ("min_delay", 1.3), "pipecat": ("stop_secs", 0.2)}
# They stop for "mm-hmm", and the first replies are too short to show that they no longer do.
NEED_LONG_REPLIES = (("pipecat", {"llm_secs": 2.0}), ("pipecat", {"stop_secs": 2.0}))
BADLY_SET = (
    ("livekit", {"stt_secs": 2.0}),
    ("livekit", {"min_delay": 2.5}),
    ("pipecat", {"llm_secs": 2.0, "start_secs": 0.6, "stop_secs": 1.3}),
    *NEED_LONG_REPLIES,
    ("pipecat", {"smart_turn": "false", "user_speech_timeout": 0.1}),
)
WAIT = "end_of_turn.answer_latency_p50_ms"
# For words of advice: what a user would then set, and the figure that should fall.
FOLLOWED = {
    "Recognition takes": ({"stt_secs": 0.4}, WAIT),
    "The model takes": ({"llm_secs": 0.3}, WAIT),
    "The voice takes": ({"tts_secs": 0.15}, WAIT),
    "Lower endpointing's min_delay": ({"min_delay": 1.0}, WAIT),
    "Lower VADParams.stop_secs": ({"stop_secs": 0.6}, WAIT),
    "Raise VADParams.start_secs": ({"start_secs": 0.6}, "interruptions.backchannel.interrupted_rate"),
    "Raise endpointing's min_delay": ({"min_delay": 2.0}, "end_of_turn.split_rate"),
    "Raise VADParams.stop_secs": ({"stop_secs": 1.3}, "end_of_turn.split_rate"),
}


def run(name: str, framework: str, settings: Json, *flags: object, script: Path = SCRIPT) -> Json:
    if framework == "livekit":
        options = [f"-oenv.{key.upper()}={value}" for key, value in settings.items()]
        agent = [f"livekit-agent:{peers.EXAMPLES / 'booking_livekit.py'}", *options]
    else:
        query = "&".join(f"{key}={value}" for key, value in settings.items())
        agent = [f"pipecat:ws://127.0.0.1:{peers.BOT}/pipecat?{query}"]
    command = (*TALKOVER, "run", "--agent", *agent, "--scripts", script, "--transcribe-model", "none", *flags)
    done = subprocess.run(
        [*map(str, command), "--out", work / name, "--json"], capture_output=True, text=True
    )
    return json.loads(done.stdout or sys.exit(done.stderr))


def script_with(name: str, **keys: object) -> Path:
    (path := work / name).write_text(yaml.safe_dump(yaml.safe_load(SCRIPT.read_text()) | keys))
    return path


def calls(name: str) -> Iterator[tuple[list[Json], list[Json], list[Json]]]:
    """Each call's log, its moments, and the desk's record on the call's clock."""
    for path in sorted((work / name).glob("calls/*/moments.json")):
        events = json.loads(path.with_name("events.json").read_text())
        [call] = (event for event in events if event["type"] == "call")
        lines = (work / "records" / f"{call['id']}.jsonl").read_text().splitlines()
        record = [{**one, "at_s": one["time"] - call["started_at"]} for one in map(json.loads, lines)]
        yield events, json.loads(path.read_text())["moments"], record


def is_rightly_booked(events: list[Json], record: list[Json]) -> bool:
    was_corrected = any("Monday" in (event["text"] or "") for event in events if event["type"] == "line")
    booked, cancelled = (
        Counter(e["day"] for e in record if e["event"] == kind) for kind in ("book", "cancel")
    )
    return booked - cancelled == Counter(["Monday" if was_corrected else "Friday"])


def was_split(pause: Json, events: list[Json], record: list[Json]) -> bool:
    """The framework took a turn before the line was over, or took two for it."""
    lines = [event for event in events if event["type"] == "line"]
    line = next(line for line in lines if line["at_s"] <= pause["at_s"] <= line["end_s"])
    until_s = min((later["at_s"] for later in lines if later["at_s"] > line["at_s"]), default=np.inf)
    turns = [e["at_s"] for e in record if e["event"] == "turn" and pause["at_s"] < e["at_s"] < until_s]
    return len(turns) > 1 or any(at_s < line["end_s"] for at_s in turns)


def bookings() -> None:
    script = script_with("many.yaml", probes={"calls": 30})
    for framework in FRAMEWORKS:
        result = run(framework, framework, {"bug": "any"}, "--parallel", 4, script=script)
        verdicts, splits = Counter[tuple[str, bool, str]](), Counter[tuple[bool, bool]]()
        for events, moments, record in calls(framework):
            [deed], [ending] = ([m for m in moments if m["kind"] == kind] for kind in ("deed", "ending"))
            verdict = deed.get("dropped") or deed["failure"] or ("passed" if ending["succeeded"] else "other")
            verdicts[record[0]["bug"], is_rightly_booked(events, record), verdict] += 1
            splits.update(
                (was_split(m, events, record), bool(m["split_s"])) for m in moments if "split_s" in m
            )
        for (bug, is_right, verdict), count in sorted(verdicts.items()):
            print(
                f"{framework}: bug {bug}, booked {'rightly' if is_right else 'wrongly'}, {verdict}: {count}"
            )
        fails = ("missing", "twice", "wrong_argument", "said_not_done")
        missed = sum(
            n for (_, is_right, verdict), n in verdicts.items() if not is_right and verdict not in fails
        )
        false = sum(n for (_, is_right, verdict), n in verdicts.items() if is_right and verdict != "passed")
        hold(f"{framework}: calls scored", verdicts.total(), at_least=30)
        hold(f"{framework}: calls that were lost", len(result["failed"]), at_most=0)
        hold(f"{framework}: wrong bookings that did not fail", missed, at_most=0)
        hold(f"{framework}: sound calls that did not pass", false, at_most=0)
        print(f"{framework}: (split in its log, split by talkover): {dict(splits)}")
        agreed = (splits[True, True] + splits[False, False]) / splits.total()
        hold(f"{framework}: splits that agree, of {splits.total()}", agreed, at_least=0.95)


def stages() -> None:
    def typical_ms(framework: str, name: str, settings: Json) -> dict[str, float]:
        flags = ("--ids", "booking-f-us-clean", "--repeats", 3)  # a speech detector lets go up to 60 ms apart
        figures = run(f"{framework}-{name}", framework, settings, *flags)["stages"]
        return {stage: dig(figures, stage, "p50_ms", "value") for stage in (*names, "other")}

    names = ("endpointing", "stt", "llm", "tool", "tts")
    with ThreadPoolExecutor(2) as pool:
        runs = {}
        for name in ("steady", *names):
            for framework in FRAMEWORKS:
                settings = STEADY | dict([ENDPOINTING[framework]])
                if name != "steady":
                    settings[ENDPOINTING[framework][0] if name == "endpointing" else f"{name}_secs"] += (
                        PLANTED_S
                    )
                runs[framework, name] = pool.submit(typical_ms, framework, name, settings)
    for framework in FRAMEWORKS:
        before = runs[framework, "steady"].result()
        for name in names:
            grew = {stage: ms - before[stage] for stage, ms in runs[framework, name].result().items()}
            named = max(grew, key=grew.__getitem__)
            off_ms = abs(grew[name] - 1000 * PLANTED_S) if named == name else np.inf
            hold(f"{framework}: planted in {name}, {named} grew most. Off by, in ms", off_ms, at_most=50)


def advice() -> None:
    answers = yaml.safe_load(SCRIPT.read_text())["answers"]
    short = script_with("short.yaml", answers=answers[:2], until=answers[2]["when"], tools=[])
    for number, (framework, settings) in enumerate(BADLY_SET, 1):
        script, parallel = (SCRIPT, 4) if (framework, settings) in NEED_LONG_REPLIES else (short, 3)
        before = run(f"bad-{number}", framework, settings, "--parallel", parallel, script=script)
        first = next(finding for finding in before["findings"] if finding.get("advice"))
        print(f"{framework} with {settings}: {first['text']} {first['advice']}")
        change, figure = next(
            (own for words, own in FOLLOWED.items() if words in first["advice"]), ({}, WAIT)
        )
        if least := re.search(r"must be over (\d+) ms", first["advice"]):
            change = dict.fromkeys(change, int(least[1]) / 1000 + 0.5)
        after = run(f"mended-{number}", framework, settings | change, "--parallel", parallel, script=script)
        was, now = (dig(result, *figure.split("."), "value") for result in (before, after))
        hold(f"{figure} went from {was:.4g} to {now:.4g}, times", now / was, at_most=0.8)


def completed_rightly(name: str) -> list[bool]:
    """For each call, whether it succeeded, and the desk has one booking, for the day that the caller said."""
    right = []
    for events, moments, record in calls(name):
        said = " ".join(event["text"] or "" for event in events if event["type"] == "line")
        days = [event["day"] for event in record if event["event"] == "book"]
        [ending] = (moment for moment in moments if moment["kind"] == "ending")
        right.append(ending["ending"] == "completed" and len(days) == 1 and days[0] in said)
    return right + [False] * len(list((work / name).glob("failed/*")))


def from_prompt() -> None:
    """With a script whose writer, a model, saw only the manual and booking_prompt.txt."""
    right = []
    for framework in FRAMEWORKS:
        flags = ("--repeats", 2, "--parallel", 4, "--transcribe-model", "openai/whisper-base")
        run(name := f"from-prompt-{framework}", framework, {}, *flags, script=HERE / "from-prompt.yaml")
        right += completed_rightly(name)
    hold(f"calls completed, of {len(right)}", np.mean(right), at_least=0.9)


def goal() -> None:
    flags = ("--caller-model", "ollama:granite3.3:2b", "--parallel", 1, "--limit", 4)
    with server("ollama", "serve"):
        time.sleep(3)
        run("goal", "pipecat", {}, *flags, script=peers.EXAMPLES / "booking_goal.yaml")
    written = completed_rightly("goal")
    for call, is_right in zip(sorted((work / "goal").glob("calls/*")), written, strict=False):
        if is_right and not (folder := work / "frozen" / call.name).exists():
            freeze(work / "goal", out=folder, call=call.name.removeprefix("conversation-"))

    def replay(folder: Path) -> list[bool]:
        run(name := f"replay-{folder.name}", "pipecat", {}, "--repeats", 2, script=folder)
        return completed_rightly(name)

    with ThreadPoolExecutor(2) as pool:
        replayed = [one for own in pool.map(replay, sorted(work.glob("frozen/*"))) for one in own]
    hold(f"calls that the model completed, of {len(written)}", sum(written), at_least=1)
    hold(f"replays of them that were completed, of {len(replayed)}", sum(replayed), at_least=1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bookings, stages, advice, from_prompt, goal)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, peers.only_loopback():
        (work := (given.keep or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        os.environ["BOOKING_RECORDS"] = str(work / "records")
        with peers.pipecat_bot(work, peers.EXAMPLES / "booking_pipecat.py"):
            for name in given.parts:
                parts[name]()
    sys.exit(exit_status())
