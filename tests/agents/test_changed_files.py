"""An agent whose own file has changed is another agent. Runs are processes, since a module is loaded once."""

import json
import runpy
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from material import ANSWER, write_script

import talkover
from talkover.agents.registry import resolve_agent
from talkover.api.ranking import rank_runs
from talkover.core.resume import changed_agent

SET = Path(__file__).parents[1] / "fixtures" / "recovery-set-1"
BOT = """
import talkover
from talkover.agents.local import LocalAgent, LocalOptions
from words import HELLO

class Bot(LocalAgent):
    def __init__(self, prompt_file="", log=""):
        super().__init__(LocalOptions())

class Detector:
    def hear(self, frame):
        return 0.0

def make():
    return Bot()

def reply(messages):
    with open("asked.txt", "a") as asked:
        asked.write("x")
    return HELLO
"""


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    write_script(tmp_path / "one" / "scripts", [{"say": [0.6]}, ANSWER])
    monkeypatch.chdir(tmp_path / "one")
    monkeypatch.syspath_prepend(tmp_path / "one")
    Path("desk.py").write_text(BOT)
    Path("words.py").write_text("HELLO = 'Hello.'\n")
    yield tmp_path / "one"
    for name in ("desk", "words"):
        sys.modules.pop(name, None)


def edit(name):
    with Path(name).open("a") as file:
        file.write("\nWAIT_S = 3\n")


def described(agent, **options):
    return resolve_agent(agent, options).description


LIVE = ("--scripts", "scripts", "--out", "out", "--agent")
RECOVERY = ("run", "--suite", "recovery", "--dataset", SET, "--out", "out", "--model")


@pytest.mark.parametrize(
    "command",
    [
        ("run", *LIVE, "python:desk:Bot"),
        ("run", *LIVE, "python:FOLDER/desk.py:make"),
        (*RECOVERY, "python:FOLDER/desk.py:reply"),
    ],
    ids=["module", "file", "model"],
)
def test_a_moved_checkout_resumes_and_a_changed_file_does_not(cli, checkout, monkeypatch, command):
    def run():
        return cli(*(str(part).replace("FOLDER", str(Path.cwd())) for part in command))

    def work_done():
        made = [*Path().rglob("audio.flac"), *Path().glob("asked.txt")]
        return {path: path.stat().st_mtime_ns for path in made}

    assert run().code == 0
    before = work_done()
    monkeypatch.chdir(shutil.copytree(checkout, checkout.with_name("two")))
    Path("desk.py").write_text(BOT, newline="\r\n")
    assert (run().code, work_done()) == (0, before)
    assert before
    edit("desk.py")
    refused = run()
    assert refused.code == 2
    assert "file desk.py has changed" in " ".join(refused.err.split())


@pytest.mark.parametrize("name", ["desk.py", "words.py"])
@pytest.mark.parametrize(
    "agent",
    ["python:desk.py:Bot", "detector:desk:Detector", "detector:desk.py:Detector", "livekit-agent:desk.py"],
)
def test_each_kind_knows_its_file_and_what_that_imports(agent, name):
    options = {"python": sys.executable} if agent.startswith("livekit") else {}
    before = described(agent, **options)
    Path("unrelated.py").write_text("")
    assert changed_agent(before, described(agent, **options)) is None
    edit(name)
    assert changed_agent(before, described(agent, **options)) == f"its agent's file {name} has changed"


@pytest.mark.parametrize(
    "take", [lambda own: own["Bot"], lambda own: own["make"], lambda own: partial(own["Bot"])]
)
def test_a_class_or_function_of_a_script(take):
    agent = take(runpy.run_path("desk.py", run_name="__main__"))
    talkover.run(agent, scripts="scripts", out="a")
    edit("desk.py")
    with pytest.raises(talkover.InputError, match=r"desk\.py has changed.*another output folder"):
        talkover.run(agent, scripts="scripts", out="a")
    talkover.run(agent, scripts="scripts", out="b")
    assert len({row["system"] for row in rank_runs(["a", "b"])["leaderboard"]}) == 2


def test_the_imports_of_a_package_are_followed():
    Path("bots/parts").mkdir(parents=True)
    Path("bots/__init__.py").write_text("")
    Path("bots/main.py").write_text("import numpy\ndef start():\n    from .parts import voice\n")
    Path("bots/parts/__init__.py").write_text("from .. import main")
    Path("bots/parts/voice.py").write_text("from words import *")
    Path("bots/parts/unused.py").write_text("")
    files = described("livekit-agent:bots/main.py", python=sys.executable)["files"]
    own = ["__init__.py", "main.py", "parts/__init__.py", "parts/voice.py"]
    assert list(files) == [*(f"bots/{name}" for name in own), "words.py"]


def test_a_prompt_counts_and_a_log_does_not():
    options = {"prompt_file": "prompt.txt", "log": "log.txt"}
    for name in options.values():
        Path(name).write_text("Be brief.")
    before = described("python:desk:Bot", **options)
    for name in options.values():
        edit(name)
    after = described("python:desk:Bot", **options)
    assert changed_agent(before, after) == "its agent's file prompt.txt has changed"


def test_a_run_that_lists_no_files_resumes():
    talkover.run("python:desk:Bot", scripts="scripts", out="out")
    info = json.loads(Path("out/run.json").read_text())
    del info["agent"]["files"], info["agent"]["fingerprint_anywhere"]
    Path("out/run.json").write_text(json.dumps(info))
    edit("desk.py")
    assert talkover.run("python:desk:Bot", scripts="scripts", out="out")["failed"] == []


def test_a_tuning_is_refused_too():
    write_script(Path("scripts"), [{"say": [0.7]}, ANSWER], name="other")
    tune = partial(talkover.tune, "python:desk:Bot", vary="log=a,b", scripts="scripts", out="out")
    tune()
    edit("desk.py")
    with pytest.raises(talkover.InputError, match=r"desk\.py has changed"):
        tune()


def test_a_changed_judge_is_asked_again():
    def asked():
        Path("asked.txt").write_text("")
        model = lambda messages: "Twelve it is."  # noqa: E731
        talkover.run(model, suites="recovery", dataset=SET, judge="python:desk:reply", out="out")
        return len(Path("asked.txt").read_text())

    first = asked()
    assert (first > 0, asked()) == (True, 0)
    edit("desk.py")
    assert asked() == first


def test_a_scripts_function_on_a_cluster():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    agent = runpy.run_path("desk.py", run_name="__main__")["make"]
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1, "threads_per_worker": 1}
    with distributed.LocalCluster(**local) as cluster:
        run = partial(talkover.run, agent, scripts="scripts", out="out", cluster=cluster.scheduler_address)
        assert run()["failed"] == []
        edit("desk.py")
        with pytest.raises(talkover.InputError, match=r"desk\.py has changed"):
            run()
