"""The caller who follows the agent, against workflow_bot.py on real Pipecat, from the sound alone.

Needs the transcribe and pipecat-example extras. The truth is the bot's own log. Each case takes 5 minutes.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from measuring import SUPPORT, exit_status, hold, server

import talkover

SCRIPT = SUPPORT / "book.yaml"
ORDERS = {
    "usual": "name,car,phone,slot,confirm",
    "reordered": "phone,slot,car,name,confirm",
    "again": "name,again,car,phone,again,slot,confirm",
}
READ_BACK = "read-back"
ANSWERS = {"open", "name", "car", "phone", "slot", "confirm"}
STIMULI = ("cut_in", "backchannel")
Entries = list[dict[str, Any]]


def call_the_bot(case: str, out: Path, voices: list[str], parallel: int) -> dict[str, Any]:
    script, options = SCRIPT, {"param.order": ORDERS.get(case, ORDERS["usual"])}
    if case == READ_BACK:
        script, options = SCRIPT.with_name("read-back.yaml"), {"param.order": "phone", "param.stt": "true"}
    bot = (sys.executable, SUPPORT / "workflow_bot.py", "--port", 0, "--log", out / "bot")
    with server(*bot) as first_line:
        agent = f"twilio:{first_line.split()[-1]}"
        return talkover.run(
            agent, options=options, scripts=script, voices=voices, parallel=parallel, out=out / "run"
        )


def own_log(speech: list[list[float]], logs: list[Entries]) -> Entries:
    """The one in which the bot began its lines when this call heard it begin."""
    starts = np.array([start for start, _ in speech])

    def distance(log: Entries) -> float:
        return float(
            np.mean([abs(starts - e["at_s"]).min() for e in log if e["event"] == "began"] or [np.inf])
        )

    return min(logs, key=distance)


def went_right(events: Entries, log: Entries) -> bool:
    """Each answer was to the question that the bot had begun last, none is missing, and it said goodbye."""
    given: list[str] = []
    for line in (e for e in events if e["type"] == "line" and e["item"] in ANSWERS):
        asked = [e["line"] for e in log if e["event"] == "began" and e["at_s"] < line["at_s"]][-1]
        if line["item"] != {"greeting": "open", "again": given[-1] if given else None}.get(asked, asked):
            return False
        given.append(line["item"])
    said_goodbye = any(e["event"] == "finished" and e["line"] == "goodbye" for e in log)
    completed = any(e["type"] == "ending" and e["ending"] == "completed" for e in events)
    return said_goodbye and completed and set(given) == ANSWERS


def waits_s(events: Entries, speech: list[list[float]]) -> list[float]:
    """From the end of the agent's speech in the recording to each turn of the caller's."""
    turns = [e["at_s"] for e in events if e["type"] == "line" and e["kind"] == "turn"]
    return [t - max(end for start, end in speech if start < t) for t in turns]


def during_recognition(t: float, events: Entries) -> bool:
    """Recognition starts half a second after the agent's speech ends."""
    return any(e["type"] == "heard" and e["end_s"] + 0.5 <= t <= e["at_s"] for e in events)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", default=[*ORDERS, READ_BACK], help=f"{', '.join(ORDERS)}, {READ_BACK}"
    )
    parser.add_argument("--voices", default="f-us", help="others need the kokoro extra")
    parser.add_argument("--parallel", type=int, default=2)
    parser.add_argument("--out", type=Path, help="keep the runs here; the same folder resumes")
    arguments = parser.parse_args()
    right, waits, kinds, minutes, late = [], [], Counter(), 0.0, Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for case in arguments.cases:
            out = (arguments.out or Path(scratch)) / case
            result = call_the_bot(case, out, arguments.voices.split(","), arguments.parallel)
            if case == READ_BACK:
                report_read_back(out / "run")
                continue
            logs = [json.loads(path.read_text()) for path in (out / "bot").iterdir()]
            own = [False] * len(result["failed"])
            for folder in sorted((out / "run" / "calls").iterdir()):
                events, score = (
                    json.loads((folder / name).read_text()) for name in ("events.json", "moments.json")
                )
                own.append(went_right(events, own_log(score["agent"], logs)))
                waits += waits_s(events, score["agent"])
                kinds.update(m["kind"] for m in score["moments"] if is_scored(m))
                minutes += score["duration_s"] / 60
                late.update(during_recognition(e["at_s"], events) for e in events if e["type"] == "late_send")
            print(
                f"{case}: {sum(own)} of {len(own)} calls reached the goodbye with the right answers",
                flush=True,
            )
            right += own
    if right:
        print(f"{dict(kinds)} in {minutes:.1f} minutes. The median wait is {np.median(waits):.2f} s.")
        hold("calls that went right", np.mean(right), at_least=0.95)
        hold("the caller's wait at p95, in seconds", np.percentile(waits, 95), at_most=2)
        print(f"{late[True]} frames were late while their own call waited for recognition.")
        hold("frames late by 25 ms or more", late.total(), at_most=0)
        hold("scored moments a minute", kinds.total() / minutes, at_least=12)
        hold(
            "share of cut-ins and backchannels", sum(kinds[k] for k in STIMULI) / kinds.total(), at_least=0.25
        )
    return exit_status()


def is_scored(moment: dict[str, Any]) -> bool:
    """Controls, expectations and faults are not counted."""
    judged = moment["kind"] in ("turn_end", "pause", "noise", *STIMULI) and not moment.get("dropped")
    return judged and moment.get("waited", True) is not None


def report_read_back(run: Path) -> None:
    met: dict[bool, list[bool]] = {True: [], False: []}
    for path in run.glob("calls/*/moments.json"):
        for moment in json.loads(path.read_text())["moments"]:
            if moment.get("id") == "expect:phone":
                met[moment.get("probe") == "pause"].append(bool(moment.get("met")))
    for paused, own in met.items():
        print(
            f"{'with' if paused else 'without'} a pause, the read-back was whole in {sum(own)} of {len(own)}"
        )
    hold("read-backs that a pause broke", met[True].count(False), at_least=1)
    hold("read-backs that were whole with no pause", np.mean(met[False]), at_least=1)


if __name__ == "__main__":
    sys.exit(main())
