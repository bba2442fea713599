import json
import os
import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--agent", "twillio:ws://127.0.0.1:1"], "Did you mean 'twilio'?"),
        (["--agent", "local", "-o", "silence=5"], "Did you mean 'silence_ms'?"),
        (["--agent", "local", "-o", "silence_ms=soon"], "silence_ms"),
        (["--agent", "local", "-o", "silence_ms"], "KEY=VALUE"),
        (["--agent", "local", "--suite", "interuptions"], "Did you mean 'interruptions'?"),
        (["--agent", "local", "--voice", "f-uk"], "no voice 'f-uk'"),
        (["--agent", "local", "--condition", "telefone"], "Did you mean 'telephone'?"),
        (["--agent", "local", "--voice", "f-us", "--ids", "adress"], "Did you mean 'address'?"),
        (["--agent", "local", "--parallel", "0"], "--parallel"),
        (["--agent", "local", "--scripts", "nowhere.yaml"], "nowhere.yaml"),
        (["--agent", "local", "--dataset", "nowhere"], "no such dataset"),
        (["--agent", "s2s:phonic"], "no adapter for the provider 'phonic'"),
    ],
)
def test_wrong_input_is_named_before_any_call(cli, tmp_path, flags, message):
    done = cli("run", *flags, cwd=tmp_path)
    assert (done.code, done.out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in done.err


def test_the_demo(cli, tmp_path):
    done = cli("demo", cwd=tmp_path)
    assert done.code == 0
    assert re.search(r"Replies when the caller is done +100%", done.out)
    result = json.loads((tmp_path / "talkover-demo" / "result.json").read_text())
    assert len(list(tmp_path.glob("talkover-demo/calls/*/audio.flac"))) == 45
    assert result["end_of_turn"]["latency_p50_ms"]["value"] == pytest.approx(800, abs=30)
    assert all(
        p["value"] == (p["pause_s"] < 0.8) for p in result["end_of_turn"]["patience"] if p["pause_s"] != 0.8
    )
    assert sorted(result["end_of_turn"]["by_voice"]) == ["f-gb", "f-us", "m-us"]
    for kind in ("cut_in", "backchannel", "noise"):
        assert result["interruptions"][kind]["scored"] == result["interruptions"][kind]["planned"] >= 12


def test_a_python_agent_is_found_in_the_working_folder(cli, scripts, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from talkover.agents.local import LocalAgent, LocalOptions\n"
        "def make(wait=800): return LocalAgent(LocalOptions(silence_ms=wait))\n"
    )
    done = cli(
        "run", "--agent", "python:mine:make", "-o", "wait=400", "--scripts", scripts, "--json", cwd=tmp_path
    )
    assert done.json["end_of_turn"]["latency_p50_ms"]["value"] == pytest.approx(400, abs=30)


@pytest.mark.parametrize("protocol", ["twilio", "pcm"])
def test_serve_offers_the_local_agent(cli, scripts, tmp_path, protocol):
    command = [sys.executable, "-m", "talkover", "serve", "--protocol", protocol, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"ws://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            done = cli("run", "--agent", f"{protocol}:{url}", "--scripts", scripts, "--json", cwd=tmp_path)
        finally:
            server.terminate()
    assert (done.code, done.json["end_of_turn"]["eot"]["tp"]) == (0, 3)


def test_help_loads_no_heavy_library():
    check = "import sys, talkover.cli; print({'numpy', 'pydantic', 'onnxruntime', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_bash_completes_commands_and_flags():
    def completed(line):
        words = {
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
            "_TALKOVER_COMPLETE": "complete_bash",
        }
        command = [sys.executable, "-m", "talkover"]
        return subprocess.check_output(command, env=os.environ | words, text=True).split()

    assert completed("talkover cal") == ["calibrate"]
    assert completed("talkover set ver") == ["verify"]
    assert completed("talkover run --par") == ["--parallel"]
