"""What the benchmarks share: installing peers, timing a process, and holding a figure against its target."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
SUPPORT = CHECKOUT / "tests" / "support"
PEERS = ("silero-vad==6.3", "torch==2.13.0", "hotato==1.20.*", "voicebench==0.2.*")
TALKOVER = (sys.executable, "-m", "talkover")

sys.path.insert(0, str(SUPPORT))
_missed: list[str] = []


def peers() -> Path:
    """The bin folder of the peers' own environment, which is made on first use. It has talkover too."""
    folder = CHECKOUT / ".venv-peers"
    installed, wanted = folder / "installed.txt", " ".join(PEERS)
    if not installed.is_file() or installed.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS, "-e", CHECKOUT], check=True)
        installed.write_text(wanted)
    return folder / "bin"


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process


def cost(*command: object, allow: tuple[int, ...] = (0,), cwd: Path | None = None) -> Cost:
    """Needs Linux or macOS."""
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in allow:
            errors.seek(0)
            sys.exit(f"{errors.read()}exit {process.returncode}: {' '.join(map(str, command))}")
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb)


@contextlib.contextmanager
def server(*command: object) -> Iterator[str]:
    """Gives the first line that it prints."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def hold(name: str, value: float, *, at_most: float | None = None, at_least: float | None = None) -> None:
    met = value <= at_most if at_most is not None else value >= at_least
    target = f"at most {at_most:g}" if at_most is not None else f"at least {at_least:g}"
    print(f"{name:<62}{value:>9.2f}   {target}{'' if met else '   MISSED'}", flush=True)
    _missed.extend([] if met else [name])


def exit_status() -> int:
    return int(bool(_missed))
