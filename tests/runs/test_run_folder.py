import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile
from delay_bot import DelayBot
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from material import ANSWER, write_script
from scripted_agents import Programmed

import talkover
from talkover.runs.folder import RunFolder

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "run-format-1"


def test_scoring_again_and_running_again_give_the_same_digits(cli, tmp_path):
    flags = ("run", "--agent", "local", "--ids", "address-f-us,spelling-m-us,wait-f-gb", "--json", "--out")
    first, second = cli(*flags, tmp_path / "1"), cli(*flags, tmp_path / "2")
    for file in tmp_path.glob("1/calls/*/moments.json"):
        file.unlink()
    assert first.code == 0
    assert first.out == second.out == cli("score", tmp_path / "1", "--json").out
    assert first.json == json.loads((tmp_path / "1" / "result.json").read_text())
    assert [soundfile.info(path).channels for path in tmp_path.glob("1/calls/*/audio.flac")] == [2] * 3


def test_the_first_format_still_opens(tmp_path):
    stored = json.loads((FORMAT_1 / "result.json").read_text())
    result = talkover.score_run(shutil.copytree(FORMAT_1, tmp_path / "run"))
    assert (
        result["end_of_turn"]["eot"] == stored["end_of_turn"]["eot"] == {"tp": 1, "fn": 0, "fp": 0, "tn": 1}
    )
    stop_ms = [r["interruptions"]["cut_in"]["stop_p50_ms"]["value"] for r in (result, stored)]
    assert stop_ms[0] == pytest.approx(stop_ms[1], abs=5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"options": {"silence_ms": 500}}, "its agent is local"),
        ({"repeats": 2}, "its repeats is 1, not 2"),
        ({"ids": "a"}, "'b' is left out"),
        ({"conditions": "telephone"}, "'a' is left out"),
        ({}, "'a' has changed"),
    ],
)
def test_resuming_with_other_settings_is_refused(scripts, tmp_path, change, message):
    talkover.run("local", scripts=scripts, out=tmp_path / "run")
    before = (tmp_path / "run" / "run.json").read_bytes()
    if not change:
        write_script(scripts, [{"say": [0.7]}, ANSWER], "a")
    with pytest.raises(talkover.InputError, match=message):
        talkover.run("local", scripts=scripts, out=tmp_path / "run", **change)
    assert (tmp_path / "run" / "run.json").read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_finished_calls_outlive_ctrl_c_and_a_kill(call, cli, scripts, tmp_path, how):
    with (bot := DelayBot("pcm")).listening() as agent:
        flags = ["--agent", agent, "--scripts", scripts, "--out", tmp_path / "run", "--greeting-timeout", "0"]
        command = [sys.executable, "-m", "talkover", "run", *flags, "--parallel", "1"]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        ) as process:
            while not (tmp_path / "run/calls/end-of-turn-a").exists():
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.05)
            process.send_signal(getattr(signal, how))
            assert "Traceback" not in process.stdout.read()
        assert process.returncode == (3 if how == "SIGINT" else -9)
        partial = cli("score", tmp_path / "run", "--json")
        assert (partial.code, [failure["id"] for failure in partial.json["failed"]]) == (3, ["b", "c"])
        dialled = bot.connections
        done = call(agent)
    assert (done.code, done.json["end_of_turn"]["eot"]["tp"], bot.connections - dialled) == (0, 3, 2)


def test_a_folder_of_other_files_or_one_in_use_is_left_alone(scripts, tmp_path):
    with pytest.raises(talkover.InputError, match="holds other files"):
        talkover.run("local", scripts=scripts, out=scripts)
    (tmp_path / "run").mkdir()
    with FileLock(tmp_path / "run" / ".lock"), pytest.raises(talkover.InputError, match="another talkover"):
        talkover.run("local", scripts=scripts, out=tmp_path / "run")


def test_a_full_disk_stops_the_run_and_keeps_what_was_saved(scripts, tmp_path, monkeypatch):
    really_open = Path.open

    def fills_up(path, mode="r", *args, **keywords):
        if "end-of-turn-b" in str(path) and mode == "wb":
            raise OSError(errno.ENOSPC, "No space left on device")
        return really_open(path, mode, *args, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", fills_up)
        result = talkover.run("local", scripts=scripts, out=tmp_path / "run")
    assert result["failed"][0]["id"] == "b"
    assert "No space left" in result["failed"][0]["reason"]
    assert talkover.run("local", scripts=scripts, out=tmp_path / "run")["failed"] == []


def test_a_damaged_recording_is_a_failed_call(scripts, tmp_path):
    talkover.run("local", scripts=scripts, out=tmp_path / "run")
    audio = tmp_path / "run/calls/end-of-turn-b/audio.flac"
    audio.write_bytes(audio.read_bytes()[:3000])
    result = talkover.score_run(tmp_path / "run")
    assert ([failure["id"] for failure in result["failed"]], result["end_of_turn"]["calls"]) == (["b"], 2)


def test_a_fatal_failure_stops_the_run_at_once(scripts, tmp_path):
    dialled = []

    class Spent(Programmed):
        async def hear(self, frame, played_s):
            dialled.append(self)
            self.emit(talkover.Failure("the quota is spent", fatal=True))

    result = talkover.run(Spent, scripts=scripts, out=tmp_path / "run")
    assert len(dialled) == 1
    assert ["quota" in failure["reason"] for failure in result["failed"]] == [True] * 3


def test_a_users_agent_that_raises_fails_only_its_call(scripts, tmp_path):
    made = []

    class Buggy(Programmed):
        async def connect(self):
            made.append(self)

        async def hear(self, frame, played_s):
            await super().hear(frame, played_s)
            if played_s > 0.6 and len(made) == 2:
                raise KeyError("oops")

    result = talkover.run(Buggy, scripts=scripts, out=tmp_path / "run")
    assert [(f["id"], f["reason"]) for f in result["failed"]] == [("b", "the agent raised KeyError: 'oops'")]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, key))


@settings(max_examples=60)
@given(st.data(), st.sampled_from([None, "x", -1, 1e308, [], {}, [[]]]))
def test_a_run_with_any_one_value_damaged_is_scored_or_refused(tmp_path_factory, data, junk):
    run = shutil.copytree(FORMAT_1, tmp_path_factory.mktemp("fuzz") / "run")
    file = data.draw(st.sampled_from([run / "run.json", *sorted(run.glob("calls/*/*.json"))]))
    content = holder = {"all": json.loads(file.read_text())}
    *way, last = data.draw(st.sampled_from(list(places(content))[1:]))
    for step in way:
        holder = holder[step]
    holder[last] = junk
    file.write_text(json.dumps(content["all"]))
    try:
        said = talkover.report_run(run)["format"] == talkover.score_run(run)["format"] == 1
    except talkover.InputError as error:
        said = bool(str(error))
    assert said
    assert RunFolder(run).exists
