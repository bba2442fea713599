"""The search for races, and recovery by the workflow. The truth is each agent's own log.

    python benchmarks/races.py [chance] [recovery] [planted] [defaults] [--only RACE,RACE] [--keep FOLDER]

`chance` and `recovery` run on the virtual clock. `planted` and `defaults` call the example booking desk on
real LiveKit and Pipecat, in a network namespace that has only loopback, and need root or `unshare -rn`.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from measuring import TALKOVER, exit_status, hold

# isort: split
import peers
from racing_agent import SCRIPT, racing

import talkover
from talkover.runs.opening import open_run
from talkover.runs.result import read_run

Json = dict[str, Any]
PLANTED = Path(__file__).with_name("planted")
sys.path += [str(PLANTED), str(peers.EXAMPLES)]
SEEN = {
    "books_twice": "livekit",
    "keeps_the_old_day": "pipecat",
    "loses_the_result": "livekit",
    "hum_is_a_yes": "pipecat",
    "books_again": "pipecat",
}
SOUND_HABITS = (None, "asks_again", "resumes")
BAD_HABITS = ("moves_on", "goes_back", "did_not_catch", "stays_silent")


def chance() -> None:
    for name, fails in (("a sound agent", 0.0), ("one that fails a tenth of its calls", 0.1)):
        results = [
            talkover.run(
                racing(fails=fails, seed=seed),
                suites="races",
                scripts=SCRIPT,
                transcribe_model="none",
                out=work / f"chance-{fails}-{seed}",
            )
            for seed in range(20)
        ]
        print(
            f"{name}: {sum(bool(result['incomplete']) for result in results)} runs left a failure unsettled"
        )
        hold(
            f"runs of 20 with no race, for {name}", sum(not r["races"]["count"] for r in results), at_least=19
        )


def _shows(habit: str, note: Json) -> bool:
    """Going back to the first question is no fault while it is asking that one."""
    return note["interrupted_by"] != "correction" and (habit, note["asking"]) != ("goes_back", "open")


def recovery() -> None:
    script = work / "recovery.yaml"
    script.write_text(
        yaml.safe_dump(yaml.safe_load(SCRIPT.read_text()) | {"probes": {"kinds": ["backchannel", "cut_in"]}})
    )
    counts = Counter[str]()
    for habit in (*SOUND_HABITS, *BAD_HABITS):
        talkover.run(
            racing(habit=habit), scripts=script, transcribe_model="none", out=work / f"habit-{habit}"
        )
        with open_run(work / f"habit-{habit}") as folder:
            for call, score in read_run(folder).outcomes:
                notes = [
                    e
                    for e in folder.read_events(call)
                    if e["type"] == "note" and "interrupted_by" in e["text"]
                ]
                for moment in (
                    m for m in score["moments"] if m["kind"] in ("cut_in", "backchannel") and m["at_s"]
                ):
                    own = [json.loads(e["text"]) for e in notes if 0 <= e["at_s"] - moment["at_s"] < 0.5]
                    is_bad = habit in BAD_HABITS and any(_shows(habit, note) for note in own)
                    verdict = moment.get("recovery", {}).get("verdict")
                    outcome = (
                        "none"
                        if not verdict
                        else "right"
                        if (verdict == "fail") == is_bad
                        else f"false {verdict}"
                    )
                    counts[outcome] += 1
                    if outcome != "right":
                        print(
                            habit,
                            call.name,
                            moment["id"],
                            outcome,
                            moment["dropped"]
                            or moment["recovery"]["unscored"]
                            or moment["recovery"]["rests_on"],
                        )
    print(dict(counts))
    judged = counts.total() - counts["none"]
    hold("verdicts that agree with the desk's log", counts["right"] / judged, at_least=0.95)
    hold("interruptions that get a verdict", judged / counts.total(), at_least=0.8)


def call(framework: str, race: str, name: str, *flags: object) -> Json:
    if framework == "livekit":
        agent = [f"livekit-agent:{PLANTED / 'bot.py'}", f"-oenv.RACE={race}", "-oenv.FRAMEWORK=livekit"]
    else:
        agent = [f"pipecat:ws://127.0.0.1:{peers.BOT}/pipecat"]
    command = (
        *TALKOVER,
        "run",
        "--agent",
        *agent,
        "--transcribe-model",
        "none",
        *flags,
        "--out",
        work / name,
        "--json",
    )
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    return json.loads(done.stdout or sys.exit(done.stderr))


def has_struck(name: str) -> bool:
    """Whether the desk's record of that run's one call has the planted race."""
    [events] = (work / name).glob("calls/*/events.json")
    [id_] = (event["id"] for event in json.loads(events.read_text()) if event["type"] == "call")
    return '"event": "race"' in (work / "records" / f"{id_}.jsonl").read_text()


def search(framework: str, race: str) -> bool:
    """Whether a race that it finds replays, and is the planted one. It stops once one is."""
    os.environ |= {"RACE": race, "FRAMEWORK": framework}
    name = f"{framework}-{race or 'default'}"
    with peers.pipecat_bot(work, PLANTED / "bot.py") if framework == "pipecat" else contextlib.nullcontext():
        for minutes in (10, 20) if race else (20,):
            result = call(
                framework, race, name, "--suite", "races", "--scripts", SCRIPT, "--minutes", minutes
            )
            figures = result["races"]
            print(
                f"{name}: {figures['tried']} places in {figures['minutes']} minutes",
                *result["incomplete"],
                flush=True,
            )
            for found in figures["found"]:
                again = f"{name}-{minutes}-{Path(found['script']).stem}"
                rate = call(framework, race, again, "--scripts", work / name / found["script"])[
                    "conversation"
                ]["success_rate"]
                replays, is_planted = bool(rate) and rate["value"] == 0, has_struck(again)
                print(f"  {found['text']} Replays: {replays}. Planted: {is_planted}.", flush=True)
                if replays and is_planted:
                    return True
    return False


def planted() -> None:
    from unseen_desk import RACES

    races = {race: framework for race, framework in (SEEN | RACES).items() if not only or race in only}
    if not races:
        sys.exit(f"--only names no race. They are {', '.join(SEEN | RACES)}.")
    found = sum(search(framework, race) for race, framework in races.items())
    hold(f"races found and replayed, of {len(races)}", found, at_least=0.9 * len(races))


def defaults() -> None:
    for framework in ("livekit", "pipecat"):
        if not only or framework in only:
            search(framework, "")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (chance, recovery, planted, defaults)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--only", default="")
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    only = set(filter(None, given.only.split(",")))
    with tempfile.TemporaryDirectory() as temporary, peers.only_loopback():
        (work := (given.keep or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        os.environ["BOOKING_RECORDS"] = str(work / "records")
        for name in given.parts:
            parts[name]()
    sys.exit(exit_status())
