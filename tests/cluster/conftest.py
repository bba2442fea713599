"""A real Dask scheduler with two worker processes, and a real S3 server, all on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

pytest.importorskip("distributed", reason="needs the cluster extra")


def wait_for(ready, *processes):
    deadline = time.monotonic() + 120
    while not ready():
        assert time.monotonic() < deadline
        assert all(process.poll() is None for process in processes)
        time.sleep(0.1)


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def started(*command, env=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=env, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass
class Store:
    folder: object  # what s3://bucket holds
    env: dict


@pytest.fixture
def s3(tmp_path):
    if not shutil.which("rclone"):
        pytest.skip("needs rclone, for an S3 server")
    (bucket := tmp_path / "s3" / "bucket").mkdir(parents=True)
    port, keys = free_port(), {"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret"}
    plain = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    flags = ("--addr", f"127.0.0.1:{port}", "--auth-key", ",".join(keys.values()), "--config", os.devnull)
    # Tests write to the folder behind its back. With no cache at all, it spins after a cut-off upload.
    flags += ("--dir-cache-time", "50ms")
    with started("rclone", "serve", "s3", bucket.parent, *flags, env=plain) as server:
        wait_for(lambda: is_open(port), server)
        only_there = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_EC2_METADATA_DISABLED": "true"}
        yield Store(bucket, plain | keys | only_there | {"XDG_CACHE_HOME": str(tmp_path / "cache")})


@dataclass
class Cluster:
    address: str
    workers: list


@pytest.fixture
def cluster(s3, tmp_path):
    """Only the workers have the agent's key."""
    file, local = (
        tmp_path / "scheduler.json",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    module = (sys.executable, "-m")
    with contextlib.ExitStack() as stack:
        start = (*module, "distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", file)
        scheduler = stack.enter_context(started(*start, env=s3.env))
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        start = (*module, "distributed.cli.dask_worker", address, *local, "--nthreads", 1, "--no-nanny")
        workers = [
            stack.enter_context(started(*start, env=s3.env | {"OPENAI_API_KEY": "planted-key"}))
            for _ in range(2)
        ]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield Cluster(address, workers)
