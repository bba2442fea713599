"""The plumbing, against llama.cpp's real server. Its tiny model judges at chance, so no score is checked."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import platformdirs
import pytest
from recovery_kit import read_jsonl, run_recovery

from talkover.core.errors import InputError

FOLDER = Path(os.environ.get("TALKOVER_LLAMA_DIR") or platformdirs.user_cache_path("talkover") / "llama")
SERVER = shutil.which("llama-server") or shutil.which("llama-server", path=FOLDER / "env" / "bin")

pytestmark = pytest.mark.skipif(
    not (SERVER and (FOLDER / "model.gguf").is_file()),
    reason="llama-server or its model is not on disk: run tools/setup_llama.py",
)


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 4096 --seed 1".split()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        [SERVER, "--model", FOLDER / "model.gguf", *flags], stderr=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                try:
                    opener.open(f"http://127.0.0.1:{port}/health", timeout=5).close()
                    break
                except OSError:
                    assert server.poll() is None, "llama-server did not start"
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_it_runs_as_model_and_as_judge(cli, url, tmp_path):
    # Left alone, the tiny model rambles in its rationales. The bias is towards the quote that closes one.
    judge = (f"url={url}", "max_tokens=400", "temperature=0", 'body.logit_bias=[["\\",", 6], ["\\"", 4]]')
    command = ["run", "--suite=recovery", "--agent=openai:smol", "-o", f"url={url}", "-o", "max_tokens=40"]
    command += ["--judge=chat:smol", *(f"--judge-option={option}" for option in judge)]
    done = cli(*command, "--ids=travel_1", "--out=run", "--json")
    part, (row,) = done.json["recovery"], read_jsonl(tmp_path / "run/judgments.jsonl")
    assert (done.code, part["unscored"]) == (0, {"tf": 0, "rq": 0}), row
    assert read_jsonl(tmp_path / "run/responses.jsonl")[0]["response"]
    assert (row["tf_choice"] in "AB", len(row["rq_assessments"])) == (True, 3)
    assert min(part["usage"][role]["input_tokens"] for role in ("model", "judge")) > 100


def test_audio_for_a_model_that_takes_none_is_an_error_with_the_fix(url, published):
    with pytest.raises(InputError, match=r"audio input is not supported.*--input text"):
        run_recovery("chat:smol", options={"url": url}, dataset=published, out="run")
