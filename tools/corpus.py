"""Shows which figures a change to the scorers moves.

    python tools/corpus.py make FOLDER [DATA]    # before the change: makes calls, and stores every output
    python tools/corpus.py check FOLDER          # after it: scores them again, and lists what differs
    python tools/corpus.py keep FOLDER           # stores today's outputs, once the differences are explained

DATA is a folder of real calls, laid out as in docs/benchmarks.md. `check --replay` also makes the calls
again, for a change to a caller. It exits with 1 if anything differs.
"""

import argparse
import json
import random
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import unified_diff
from math import isclose
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path += [str(CHECKOUT / "tests" / "support"), str(CHECKOUT / "benchmarks")]

from desk_agent import BOOK, needing  # noqa: E402
from faulty_agent import FAULTS, HABITS, Faulty, write_turns  # noqa: E402
from rooms import Room  # noqa: E402
from unscripted_agent import Unscripted  # noqa: E402
from workflow import UNSCRIPTED, VARIANTS  # noqa: E402
from workflow_agent import Workflow  # noqa: E402

import talkover  # noqa: E402
from talkover.agents.interface import PacketFault  # noqa: E402
from talkover.api.sets import build_set  # noqa: E402
from talkover.report.terminal import summary  # noqa: E402

FEW = "phone-number,looking-it-up,plain-turns,correction,wait,listening-along,taking-notes"
COMPARED = (
    ("runs", "workflow-0", "workflow-3"),
    ("runs", "conversation-0", "conversation-1"),
    ("scratch", "workflow-0", "workflow-3"),
)
SHOWN = 8  # differences, for each output
Settings = dict[str, Any]


class LosesPackets(Workflow):
    async def hear(self, frame: Any, played_s: float) -> None:
        if self.random.random() < 0.004:
            kind = self.random.choice(["lost", "late", "reordered", "lost_outbound"])
            self.emit(PacketFault(kind, self.random.choice([1, 8]), 0.2, 0.2))
        await super().hear(frame, played_s)


def runs(folder: Path) -> Iterator[tuple[str, str | Callable[..., talkover.Agent], Settings]]:
    few, chance = {"ids": FEW, "voices": "f-us"}, random.Random(1)
    yield "demo", "local", {}
    yield "gating", "local", {"scripts": "builtin:gating", "voices": "f-us"}
    yield "listening", "local", {"suites": "listening", "options": {"silence_ms": 400, "backchannel_s": 4}}
    yield "detector", "energy", {"voices": "f-us"}
    if not (folder / "set").exists():
        build_set(out=folder / "set", ids=["phone-number", "card-number", "wait"], voices=["f-us"])
    yield "dataset", Workflow, {"dataset": folder / "set", "options": {"greet_after_s": 1.5}}
    for number, options in enumerate(VARIANTS.values()):
        yield f"workflow-{number}", Workflow, {"options": options, **few}
    for number, options in enumerate(UNSCRIPTED.values()):
        yield (
            f"unscripted-{number}",
            Unscripted,
            {"options": options, "suites": "interruptions", "voices": "f-us"},
        )
    yield "hangs-up", Workflow, {"options": {"order": "name,goodbye"}, **few}
    yield "greets-late", Workflow, {"options": {"greet_after_s": 1}, "greeting_timeout_s": 0, **few}
    yield "packets", LosesPackets, few
    for sound, down_db in (("chatter", 20), ("music", 14), ("typing", 8)):
        yield f"{sound}-{down_db}", Room, {"options": {"sound": sound, "down_db": down_db}, **few}
    for does in (*FAULTS, *HABITS):
        for streams in (False, True):
            options = {"does": does, "size": chance.uniform(*FAULTS.get(does, (0, 0))), "streams": streams}
            calls = {"ids": "address,correction", "voices": "f-us"}
            calls = calls if streams else {"scripts": write_turns(folder / "turns.yaml")}
            condition = "echo" if does == "self_interruption" else "clean"
            yield f"{does}-{streams}", Faulty, {"options": options, "conditions": condition, **calls}
    (folder / "book.yaml").write_text(needing(BOOK, "open,name,car,slot") + "never: card number\n")
    for number, options in enumerate(({}, {"stop_ms": 700}, {"barge_in": False, "order": "name,again,car"})):
        settings = {"scripts": folder / "book.yaml", "transcribe_model": "none"}
        yield f"conversation-{number}", Workflow, {"options": {"transcripts": True, **options}, **settings}


def analyses(folder: Path) -> Iterator[tuple[str, list[Path], Settings]]:
    for run in sorted((folder / "runs").iterdir()):
        if run.name not in ("demo", "gating", "detector", "listening"):
            yield run.name, sorted(run.glob("calls/*/audio.flac"))[:4], {}
    yield "groups", sorted(folder.glob("runs/workflow-[012]/calls/*/audio.flac")), {"by": "folder"}
    if (data := folder / "data").exists():
        clinic = sorted(data.glob("clinic-bot-calls/*.mp3"))
        others = [*sorted(data.glob("vapi-calls/audio/*")), *sorted(data.glob("ami-clips/audio/*"))]
        yield "real", others, {}
        yield "real-auto", [*clinic, *sorted(data.glob("voxprobe-calls/*/*.mp3"))], {"agent_channel": "auto"}
        yield "real-words", clinic[:2], {"agent_channel": "left", "transcribe_short": True}
        yield "real-mono", clinic, {"mono": True}


def outputs(folder: Path) -> Iterator[tuple[str, Any]]:
    """Each is worked out afresh from the audio."""
    shutil.rmtree(scratch := folder / "scratch", ignore_errors=True)
    for run in sorted((folder / "runs").iterdir()):
        result = talkover.score_run(run)
        calls = {path.parent.name: scored(read(path)) for path in sorted(run.glob("calls/*/moments.json"))}
        yield run.name, {"result": result, "calls": calls, **reports(run)}
    for name, files, settings in analyses(folder):
        result = talkover.analyze(files, out=scratch / name, **settings)
        calls = [scored(call) for call in result["calls"]]
        yield f"analyze-{name}", {**result, "calls": calls, **reports(scratch / name)}
    for within, base, new in COMPARED:
        result = talkover.compare(folder / within / base, folder / within / new, out=scratch / "page.html")
        page = (scratch / "page.html").read_text().split("<")
        yield f"compare-{within}-{base}", {**result, "text": summary(result).splitlines(), "html": page}


def reports(folder: Path) -> dict[str, list[str]]:
    found = {}
    for format_, separator in (("csv", "\n"), ("markdown", "\n"), ("html", "<")):
        result = talkover.report_run(folder, format=format_, out=(file := folder / f"corpus.{format_}"))
        found[format_] = file.read_text().split(separator)
        file.unlink()
    return found | {"text": f"{summary(result, details=False)}\n{summary(result)}".splitlines()}


def scored(call: dict[str, Any]) -> dict[str, Any]:
    """Without the scorer's version, and with moments of one time in a fixed order."""
    moments = sorted(call["moments"], key=lambda m: (m["at_s"] or 0, m["kind"], m.get("id", "")))
    by_place = {f"{m['kind']} {m.get('id', '')} at {m['at_s']}": m for m in moments}
    return {key: value for key, value in call.items() if key != "scoring"} | {"moments": by_place}


def read(path: Path) -> Any:
    return json.loads(path.read_text())


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from differences(old.get(key, "(none)"), new.get(key, "(none)"), f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{place}")
    elif isinstance(old, list) and isinstance(new, list) and all(isinstance(v, str) for v in old + new):
        yield from (f"{path}: {line[:200]}" for line in unified_diff(old, new, n=0) if line[0] in "+-")
    elif old != new and not (isinstance(old, float) and isinstance(new, float) and isclose(old, new)):
        yield f"{path}: {str(old)[:150]} -> {str(new)[:150]}"


def make(folder: Path, data: Path | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if data:
        (folder / "data").symlink_to(data.resolve())
    for name, agent, settings in runs(folder):
        talkover.run(agent, out=folder / "runs" / name, **settings)
    keep(folder)


def keep(folder: Path) -> None:
    (folder / "outputs").mkdir(exist_ok=True)
    for name, output in outputs(folder):
        (folder / "outputs" / f"{name}.json").write_text(json.dumps(output))


def check(folder: Path) -> Iterator[tuple[str, str]]:
    for name, output in outputs(folder):
        stored = read(folder / "outputs" / f"{name}.json")
        yield from ((name, line) for line in differences(stored, json.loads(json.dumps(output))))


def replay(folder: Path) -> Iterator[tuple[str, str]]:
    shutil.rmtree(again := folder / "replayed", ignore_errors=True)
    for name, agent, settings in runs(folder):
        talkover.run(agent, out=again / name, **settings)
        for path in sorted((folder / "runs" / name).glob("calls/*/[ae]*")):  # the audio and the events
            if path.read_bytes() != (again / path.relative_to(folder / "runs")).read_bytes():
                yield name, f"{path.parent.name}/{path.name} differs"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("make", "check", "keep"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--replay", action="store_true")
    args = parser.parse_args()
    folder, counts = args.folder.resolve(), Counter[str]()
    if args.step == "make":
        make(folder, args.data)
    elif args.step == "keep":
        keep(folder)
    else:
        for name, line in (*check(folder), *(replay(folder) if args.replay else ())):
            counts[name] += 1
            if counts[name] <= SHOWN:
                print(name, line)
        print(f"{counts.total()} differences, in {len(counts)} outputs")
    return int(bool(counts))


if __name__ == "__main__":
    sys.exit(main())
