import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import soundfile
from delay_bot import DelayBot
from material import ANSWER, sentence, silence, speech, write_script


def write_scripts(folder, count):
    for number in range(count):
        write_script(folder, [{"say": [0.6, 0.4 + 0.3 * number, 0.6]}, ANSWER], f"call-{number}")
    return folder


def test_a_run_and_its_rescoring_equal_those_of_one_machine(cli, cluster, s3, tmp_path):
    scripts = write_scripts(s3.folder / "scripts", 4)
    write_script(scripts, [{"say": [1]}, ANSWER, {"say": [1], "kind": "cut_in"}, ANSWER], "cut")
    here = cli("run", "--agent", "local", "--scripts", scripts, "--out", tmp_path / "here", "--json")
    flags = ("--cluster", cluster.address, "--json")
    there = cli(
        "run",
        "--agent",
        "local",
        "--scripts",
        "s3://bucket/scripts",
        "--out",
        "s3://bucket/run",
        *flags,
        env=s3.env,
    )
    assert (there.code, there.json) == (0, here.json)
    assert json.loads((s3.folder / "run/result.json").read_text()) == here.json
    audio = "calls/interruptions-cut/audio.flac"
    assert audio in (s3.folder / "run/report.html").read_text()

    moments = s3.folder / "run/calls/end-of-turn-call-0/moments.json"
    written = moments.stat().st_mtime_ns
    again = cli("score", "s3://bucket/run", *flags, env=s3.env)
    assert (again.code, again.out) == (0, here.out)
    assert moments.stat().st_mtime_ns > written
    assert (s3.folder / "run" / audio).read_bytes() == (tmp_path / "here" / audio).read_bytes()
    assert cli("check", "s3://bucket/run", "--baseline", tmp_path / "here", env=s3.env).code == 0


def test_a_killed_worker_loses_nothing_and_counts_nothing_twice(cli, cluster, s3, tmp_path):
    scripts = write_scripts(tmp_path / "scripts", 6)
    with (bot := DelayBot("pcm", reply_ms=2200)).listening() as agent, ThreadPoolExecutor(1) as thread:
        flags = ("--scripts", scripts, "--greeting-timeout", 0, "--parallel", 2, "--cluster", cluster.address)
        running = thread.submit(
            cli, "run", "--agent", agent, *flags, "--out", "s3://bucket/run", "--json", env=s3.env
        )
        while len(list(s3.folder.glob("run/calls/*/moments.json"))) < 2 and not running.done():
            time.sleep(0.1)
        cluster.workers[0].kill()
        done = running.result()
    assert (done.code, done.json["end_of_turn"]["eot"]) == (0, {"tp": 6, "fn": 0, "fp": 0, "tn": 6})
    assert bot.connections <= 8  # only a call that was under way or not yet sent is made again


def test_only_the_workers_need_the_key(cli, cluster, s3, tmp_path):
    flags = (
        "--agent",
        "openai",
        "--scripts",
        write_scripts(tmp_path / "scripts", 1),
        "--cluster",
        cluster.address,
    )
    without_key = {name: value for name, value in s3.env.items() if name != "OPENAI_API_KEY"}
    # The wrong id is found after the key, and before anything is dialled.
    done = cli("run", *flags, "--ids", "none", "--out", tmp_path / "run", env=without_key)
    assert (done.code, "has the id 'none'" in done.err) == (2, True)


def test_analyze_equals_one_machine_and_does_only_new_files(cli, cluster, s3, tmp_path):
    (calls := s3.folder / "calls in").mkdir()
    for number in range(4):
        caller = np.concatenate([speech(1.0), silence(3)])
        agent = np.concatenate(
            [silence(1.3 + number / 10), sentence(1.0, skip=4), silence(1.7 - number / 10)]
        )
        soundfile.write(calls / f"{number}.wav", np.stack([caller, agent], axis=1), 16_000)
    (calls / "broken.wav").write_text("no audio")
    here = cli("analyze", calls, "--out", tmp_path / "here", "--json").json
    command = (
        "analyze",
        "s3://bucket/calls in",
        "--out",
        "s3://bucket/out",
        "--cluster",
        cluster.address,
        "--json",
    )
    there = cli(*command, env=s3.env)
    assert (there.code, there.json["recorded"]) == (3, here["recorded"])
    assert [call["moments"] for call in there.json["calls"]] == [call["moments"] for call in here["calls"]]
    assert [failure["id"] for failure in there.json["failed"]] == ["s3://bucket/calls in/broken.wav"]

    before = {path: path.stat().st_mtime_ns for path in s3.folder.glob("out/measured/*")}
    shutil.copy(calls / "0.wav", calls / "new.wav")
    assert len(cli(*command, env=s3.env).json["calls"]) == 5
    assert len(before) == 8
    assert all(path.stat().st_mtime_ns == was for path, was in before.items())


def test_a_wrong_address_is_named(cli, s3, tmp_path):
    done = cli("score", "s3://bucket/nothing", env=s3.env)
    assert done.code == 2
    assert "s3://bucket/nothing: has no run.json" in done.err
    done = cli(
        "run", "--agent", "local", "--out", "s3://bucket/run", env=s3.env | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    )
    assert (done.code, "Check the address and the keys" in done.err) == (2, True)
