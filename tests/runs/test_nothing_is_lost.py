import asyncio
import json
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from material import silence, speech

import talkover
from talkover.api.listening import score_listening
from talkover.api.ranking import rank_runs
from talkover.api.recovery.judgments import score_judge, score_recovery
from talkover.cli.options import new_folder
from talkover.suites.recorded.sources import find_sources

FIXTURES = Path(__file__).parents[1] / "fixtures"
TALKOVER = [sys.executable, "-m", "talkover"]


@pytest.fixture
def run(tmp_path):
    talkover.score_run(folder := shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run"))
    return folder


def write_call(path, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    sides = [np.concatenate([speech(1), silence(2)]), np.concatenate([silence(2), speech(1, skip=4)])]
    soundfile.write(path, np.stack(sides, axis=1), 16_000, **how)
    return path


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("format", ["html", "single", "markdown", "junit", "csv"])
def test_a_report_replaces_only_an_earlier_one_of_its_format(run, tmp_path, format):
    (notes := tmp_path / "notes.md").write_text("# Mine")
    other = tmp_path / "other"
    talkover.report_run(run, format="csv" if format != "csv" else "html", out=other)
    for path in (notes, other, write_call(tmp_path / "call.wav"), run / "run.json", run / "result.json"):
        before = path.read_bytes()
        with pytest.raises(talkover.InputError, match="would be lost"):
            talkover.report_run(run, format=format, out=path)
        assert path.read_bytes() == before
    for _ in range(2):
        talkover.report_run(run, format=format, out=tmp_path / "new" / "report")


def test_a_leaderboard_does_not_replace_a_runs_file(run):
    with pytest.raises(talkover.InputError, match="would be lost"):
        rank_runs([run], out=run / "run.json")


def test_the_step_summary_is_added_to(run, tmp_path, monkeypatch):
    (summary := tmp_path / "summary").write_text("Earlier words")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    for _ in range(2):
        talkover.report_run(run, format="markdown", out=summary)
    assert summary.read_text().startswith("Earlier words\n## talkover")
    assert summary.read_text().count("## talkover") == 2


@pytest.mark.parametrize("name", ["result.json", "report.html"])
@pytest.mark.parametrize("command", ["tune", "listening", "recovery", "analyze"])
def test_no_command_replaces_a_users_file_in_its_folder(scripts, tmp_path, command, name):
    (out := tmp_path / "out" / "measured").mkdir(parents=True)
    (file := out.parent / name).write_text('{"mine": true}')
    work = {
        "tune": lambda out: talkover.tune("local", vary="silence_ms=300,400", scripts=scripts, out=out),
        "listening": lambda out: score_listening(None, tmp_path, out=out),
        "recovery": lambda out: score_recovery(FIXTURES / "recovery-run" / "judgments.jsonl", out=out),
        "analyze": lambda out: talkover.analyze(write_call(tmp_path / "call.wav"), out=out),
    }
    with pytest.raises(talkover.InputError, match=r"would be lost|holds other files"):
        work[command](out.parent)
    assert file.read_text() == '{"mine": true}'
    assert {path.name for path in out.parent.iterdir()} == {"measured", name}


@pytest.mark.parametrize("content", ['{"url": "/mine"}', '{"url": "/mine"}\n', "mine"])
def test_a_users_requests_file_is_not_added_to(tmp_path, content):
    (file := tmp_path / "requests.jsonl").write_text(content)
    with pytest.raises(talkover.InputError, match="is not talkover's record"):
        score_judge(lambda messages: "{}", out=tmp_path)
    assert file.read_text() == content


def test_a_users_result_file_is_not_called_damaged(tmp_path):
    (tmp_path / "result.json").write_text("mine")
    with pytest.raises(talkover.InputError, match="holds other files"):
        talkover.run("local", ids="wait", out=tmp_path)


def test_a_failed_rescoring_keeps_the_good_result(run):
    before = [(run / name).read_bytes() for name in ("result.json", "report.html")]
    next(run.glob("calls/*/audio.flac")).unlink()
    assert len(talkover.score_run(run)["failed"]) == 1
    assert [(run / name).read_bytes() for name in ("result.json", "report.html")] == before


def test_analyze_follows_links_and_leaves_out_what_talkover_wrote(run, tmp_path):
    calls = [write_call(tmp_path / name) for name in ("in/a.wav", "in/measured/b.wav", "elsewhere/c.wav")]
    (tmp_path / "in" / "result.json").write_text("{}")
    (tmp_path / "in" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path / "in")
    run = run.rename(tmp_path / "in" / "run")
    shutil.copytree(FIXTURES / "analysis-1", tmp_path / "in" / "analysis")
    write_call(tmp_path / "in" / "analysis" / "measured" / "copy.flac")

    def found(folder):
        return {source.path.resolve() for source in find_sources([folder], None, None, None, 0).sources}

    assert found(tmp_path / "in") == set(calls)
    assert found(run) == set(run.glob("calls/*/audio.flac"))


def test_two_commands_in_one_second_get_two_folders():
    assert len({new_folder() for _ in range(20)}) == 20


def test_ctrl_c_in_a_notebook_stops_the_calls(tmp_path):
    def interrupt():
        wait_until(lambda: any(tmp_path.glob("calls/[!.]*")))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    async def cell():
        threading.Thread(target=interrupt).start()
        talkover.run("local", suites="end-of-turn", voices="f-us", repeats=5, out=tmp_path)

    before, loop = signal.signal(signal.SIGINT, signal.default_int_handler), asyncio.new_event_loop()
    with pytest.raises(KeyboardInterrupt) as stop:
        loop.run_until_complete(cell())
    loop.close()
    signal.signal(signal.SIGINT, before)
    assert 20 < len(stop.value.result["failed"]) < 40


def test_a_killed_set_build_leaves_nothing(tmp_path):
    with subprocess.Popen([*TALKOVER, "set", "build", "--out", tmp_path / "set"]) as build:
        wait_until(lambda: any(tmp_path.glob(".*/*/*")))
        build.kill()
    wait_until(lambda: not any(tmp_path.iterdir()))


def test_workers_end_with_their_parent():
    code = (
        "import time; from talkover.runs.analysis import _executor\n"
        "with _executor(2) as pool: print(pool.submit(abs, 1).result(), flush=True); time.sleep(600)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        assert parent.stdout.readline()
        parent.kill()
        assert parent.communicate(timeout=30)[0] == b""  # the workers hold this pipe open while they live


def test_a_file_named_raw_is_read_by_its_content(tmp_path):
    (tmp_path / "bare.raw").write_bytes(speech(1).tobytes())
    result = talkover.analyze(
        [tmp_path / "bare.raw", write_call(tmp_path / "call.raw", format="WAV")], out=tmp_path / "out"
    )
    assert len(result["calls"]) == 1
    assert "has no header" in result["failed"][0]["reason"]


def test_a_full_disk_in_analyze_is_incomplete(tmp_path):
    python = [sys.executable, "-B"]  # under the limit, it would cache truncated bytecode
    command = [
        *python,
        "-m",
        "talkover",
        "analyze",
        write_call(tmp_path / "call.aiff"),
        "--out",
        tmp_path / "out",
    ]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert "disk has room" in done.stderr


@pytest.mark.parametrize("where", ["hear", "task"])
def test_an_agent_that_exits_fails_its_calls(scripts, tmp_path, where):
    class Exits(talkover.Agent):
        sample_driven = True

        async def hear(self, frame, played_s):
            if where == "hear":
                sys.exit(1)
            asyncio.get_running_loop().call_soon(sys.exit, 1)

    result = talkover.run(Exits, scripts=scripts, out=tmp_path / "run")
    assert len(result["failed"]) == 3
    assert "exit" in result["failed"][0]["reason"].lower()
    assert json.loads((tmp_path / "run" / "result.json").read_text()) == result


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_an_import_is_quiet(cli, tmp_path, module):
    (tmp_path / f"{module}.py").write_text(
        "try:\n    raise KeyboardInterrupt\nexcept KeyboardInterrupt:\n    raise ImportError('cut short')"
    )
    assert cli("demo", cwd=tmp_path).code == 130
