"""The seconds of every command and of its Python function, as a table: python benchmarks/commands.py

Each size has a folder, in which the commands run in order, so later ones read what earlier ones wrote. A
command is timed as a whole process, and its function within this one, after its imports. The agents run on
the virtual clock, and the platform and the models are servers on loopback that answer at once.
"""

import contextlib
import json
import os
import shlex
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import CHECKOUT, SUPPORT, TALKOVER, cost, exit_status, hold

# isort: split
import clerk_agent
import platform_server
import production

import talkover

sys.path.insert(0, str(CHECKOUT / "tests" / "recovery"))
from recovery_kit import ChatServer

REPEATS, RECORDINGS, TURNS = 5, 200, 8
CLERK = "python:desk:Clerk"


class Step(NamedTuple):
    name: str
    sizes: str  # of the small input and the large
    command: str
    function: Callable[[], object] | None = None


def run_steps(is_large: bool) -> Iterator[Step]:
    calls = {"repeats": REPEATS} if is_large else {"ids": "phone-number-f-us"}
    flags, sizes = (
        " ".join(f"--{name} {value}" for name, value in calls.items()),
        f"1 and {45 * REPEATS} calls",
    )
    yield Step(
        "run",
        sizes,
        f"run --agent local {flags} --out base",
        lambda: talkover.run("local", options={"silence_ms": 700}, out="new", **calls),
    )
    yield Step("score RUN", sizes, "score base", lambda: talkover.score_run("new"))
    yield Step("report", sizes, "report base", lambda: talkover.report_run("new"))
    yield Step(
        "report --format single",
        sizes,
        "report base --format single --out base.html",
        lambda: talkover.report_run("new", format="single", out="new.html"),
    )
    yield Step("report RUN RUN", sizes, "report base new --out board.html")
    yield Step(
        "compare",
        sizes,
        "compare base new --out changes.html",
        lambda: talkover.compare("base", "new", out="changes.html"),
    )
    yield Step(
        "check --baseline", sizes, "check new --baseline base", lambda: talkover.check("new", baseline="base")
    )
    if is_large:
        events = "base/t2-events.json"
        yield Step(
            "score interruptions",
            f"{45 * REPEATS} calls",
            f"score interruptions {events}",
            lambda: talkover.score_interruptions([events]),
        )
    ids = {} if is_large else {"ids": "phone-number,address"}
    flags = "--ids phone-number,address" if ids else ""
    yield Step(
        "tune, of 3 settings",
        "2 and 15 scripts",
        f"tune --agent local --vary silence_ms=500,900,1300 --voice f-us {flags} --out tuned",
        lambda: talkover.tune("local", vary="silence_ms=500,900,1300", voices="f-us", out="tuned-2", **ids),
    )


def conversation_steps(is_large: bool) -> Iterator[Step]:
    Path("desk.py").write_text("from clerk_agent import *\nClerk = clerk(tool('book', day='Friday'))\n")
    Path("book.yaml").write_text(clerk_agent.ANSWERS + clerk_agent.BOOKS + clerk_agent.ONE_CALL)
    repeats, sizes = 100 if is_large else 1, "1 and 100 calls"
    settings = {"scripts": "book.yaml", "transcribe_model": "none", "repeats": repeats}
    yield Step(
        "run, of a conversation",
        sizes,
        f"run --agent {CLERK} --scripts book.yaml --transcribe-model none --repeats {repeats} --out talk",
        lambda: talkover.run(CLERK, out="talk-2", **settings),
    )
    yield Step("set rehearse", sizes, "set rehearse book.yaml talk")
    yield Step("set freeze", sizes, "set freeze talk --out frozen")


def recorded_steps(is_large: bool) -> Iterator[Step]:
    made = [production.constructed(seed, turns=TURNS) for seed in range(7000, 7020 if is_large else 7001)]
    audio = [call.write(Path("call.wav")).read_bytes() for call in made]
    kept = [
        platform_server.Kept(f"id{n}", made[n % len(made)], audio[n % len(made)])
        for n in range(RECORDINGS if is_large else 1)
    ]
    sizes = f"1 and {RECORDINGS} calls of a minute"
    with platform_server.serving(platform_server.Platform("retell", kept)) as platform:
        yield Step(
            "pull",
            sizes,
            f"pull retell --url {platform.url} --since 2000-01-01 --out calls",
            lambda: talkover.pull("retell", out="calls-2", url=platform.url, since="2000-01-01"),
        )
    yield Step(
        "analyze, with logs",
        sizes,
        "analyze calls --out analysis",
        lambda: talkover.analyze("calls", out="analysis-2"),
    )
    yield Step(
        "compare, of analyses",
        sizes,
        "compare analysis analysis-2",
        lambda: talkover.compare("analysis", "analysis-2"),
    )
    for number in range(20 if is_large else 1):
        monologue = [("caller", 0.4, "")] * 70 + [("agent", 0.5, "")]
        production.spoken(monologue, first=2 * number).write(Path("monologues", f"{number}.wav"))
    yield Step("set windows", "1 and 20 monologues", "set windows monologues --out windows")
    if not is_large:
        yield Step(
            "set clip --at", "1 call", f"set clip call.wav --at {made[0].lines[1].end_s} --expect reply"
        )


def set_steps(is_large: bool) -> Iterator[Step]:
    ids, sizes = "" if is_large else "--ids phone-number,address,spelling --voice f-us", "3 and 45 calls"
    yield Step("set build, from cached clips", sizes, f"set build {ids} --out set")
    yield Step("set check", sizes, "set check set")
    yield Step("set degrade", sizes, "set degrade set --condition telephone --out phone")
    yield Step("set split", sizes, "set split set --out held")
    yield Step("set verify", sizes, "set verify held/private --checksums held/public/PRIVATE_SET_SHA256.txt")
    Path("level.py").write_text(
        "class Level:\n    def hear(self, frame):\n        return float(frame.max() < 300)\n"
    )
    yield Step("probs", sizes, "probs --agent detector:level:Level --dataset set --out probs.json")
    yield Step(
        "score end-of-turn --probs", sizes, "score end-of-turn --dataset set --probs probs.json --out sweep"
    )


def steps_of_one_size() -> Iterator[Step]:
    yield Step("--help", "", "--help")
    yield Step("agents", "", "agents")
    yield Step("set new", "", "set new new.yaml")
    yield Step("demo", "45 calls", "demo --out demo")
    yield Step("ping", "1 call", "ping --agent local", lambda: talkover.ping("local"))
    yield Step(
        "run --suite listening",
        "4 monologues",
        "run --agent local --suite listening --out listened",
        lambda: talkover.run("local", suites="listening", out="listened-2"),
    )
    yield Step("score listening", "4 monologues", "score listening --outputs listened/outputs")
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = {"url": server.url}
        judge = f"--judge chat:j --judge-option url={server.url}"
        yield Step(
            "run --suite recovery",
            "the built-in set",
            f"run --suite recovery --agent chat:m -o url={server.url} {judge} --out recovered",
            lambda: talkover.run(
                "chat:m", suites="recovery", options=url, judge="chat:j", judge_options=url, out="recovered-2"
            ),
        )
        yield Step("score recovery", "the built-in set", "score recovery --judgments recovered")
        yield Step("score judge", "the built-in replies", f"score judge {judge}")
        server.shutdown()


def seconds(step: Step) -> tuple[float, float | None]:
    command_s = cost(*TALKOVER, *shlex.split(step.command), allow=(0, 1, 3)).wall_s
    if not step.function:
        return command_s, None
    began = time.perf_counter()
    step.function()
    return command_s, time.perf_counter() - began


def main(folder: Path) -> None:
    os.environ.update(platform_server.KEYS, PYTHONPATH=str(SUPPORT))
    for name in talkover.__all__:
        getattr(talkover, name)
    rows: dict[tuple[str, str], list[tuple[float, float | None]]] = {}
    for is_large in (False, True):
        (own := folder / ("large" if is_large else "small")).mkdir()
        with contextlib.chdir(own):
            groups = [group(is_large) for group in (run_steps, conversation_steps, recorded_steps, set_steps)]
            for steps in groups if is_large else [steps_of_one_size(), *groups]:
                for step in steps:
                    rows.setdefault((step.name, step.sizes), []).append(seconds(step))
    print("| Command | Input | Seconds | From Python |\n| --- | --- | --- | --- |")
    for (name, sizes), times in rows.items():
        columns = (
            " and ".join(f"{s:.2g}" if s < 10 else f"{s:.0f}" for s in own if s)
            for own in zip(*times, strict=True)
        )
        print(
            f"| `{name.replace(',', '`,', 1)}{'' if ',' in name else '`'} | {sizes} | {' | '.join(columns)} |"
        )
    demo = folder / "small" / "demo"
    audio_s = sum(json.loads(file.read_text())["duration_s"] for file in demo.glob("calls/*/moments.json"))
    hold("the demo: times as fast as real time", audio_s / rows["demo", "45 calls"][0][0], at_least=200)
    hold("--help: seconds", rows["--help", ""][0][0], at_most=0.3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
    sys.exit(exit_status())
