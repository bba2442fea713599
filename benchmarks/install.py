"""Installing as a user does, in clean environments outside the checkout: python benchmarks/install.py

The git URL is the checkout's own, so it installs the last commit.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import soundfile
from measuring import CHECKOUT, SUPPORT, exit_status, hold

# isort: split
import clerk_agent

UV = (sys.executable, "-m", "uv", "--quiet")
NO_SOCKETS = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from talkover.cli import main
main()
"""
# For each extra, a command that needs it. Port 9 is one where nothing listens.
NEEDS = {
    "kokoro": "run --agent local --scripts new.yaml --dry-run",
    "cluster": "analyze call.wav --cluster tcp://127.0.0.1:9",
    "formats": "analyze call.m4a",
    "hub": "run --agent local --dataset some/set --dry-run",
    "livekit": "run --agent livekit:ws://127.0.0.1:9 --dry-run",
    "livekit-agent": "run --agent livekit-agent:agent.py --dry-run",
    "moshi": "run --agent moshi --dry-run",
    "nova": "run --agent nova --dry-run",
    "sip": "run --agent sip:agent@127.0.0.1:9 --dry-run",
    "smart-turn": "run --agent smart-turn --ids phone-number --dry-run",
    "traces": "run --agent twilio:ws://127.0.0.1:9 --traces 4318 --dry-run",
    "transcribe": "analyze call.wav --transcribe --model openai/whisper-tiny",
    "webrtc": "run --agent webrtc:http://127.0.0.1:9 --dry-run",
}


def environment(folder: Path, requirement: str) -> Path:
    subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder, "--compile-bytecode", requirement], check=True)
    return folder / "bin"


def said(folder: Path, *command: object, **variables: str) -> tuple[int, str]:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"TALKOVER_CACHE": str(folder / "clips"), **variables}
    done = subprocess.run(list(map(str, command)), cwd=folder, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def check(name: str, works: bool, output: str) -> None:
    hold(name, works, at_least=1)
    print("" if works else output, end="")


def write_conversation(folder: Path) -> None:
    for name in ("clerk_agent.py", "desk_agent.py", "material.py"):
        shutil.copy(SUPPORT / name, folder)
    (folder / "desk.py").write_text("from clerk_agent import *\nDesk = clerk(tool('book', day='Friday'))\n")
    (folder / "book.yaml").write_text(clerk_agent.ANSWERS + clerk_agent.BOOKS + clerk_agent.ONE_CALL)


def check_core(folder: Path, name: str, requirement: str) -> Path:
    core = environment(folder / name, requirement)
    size = sum(
        path.stat().st_size for path in core.parent.rglob("*") if path.is_file() and not path.is_symlink()
    )
    hold(f"from a {name}: MB installed", size / 1e6, at_most=400)
    code, output = said(folder, core / "python", "-c", NO_SOCKETS, "demo", "--out", f"{name}-demo")
    check("  the demo runs without a socket", code == 0, output)
    conversation = ("--agent", "python:desk:Desk", "--scripts", "book.yaml", "--out", f"{name}-talk")
    said(folder, core / "talkover", "run", *conversation, "--transcribe-model", "none")
    code, output = said(folder, core / "talkover", "check", f"{name}-talk", "--require", "success_rate>=1")
    check("  a conversation succeeds", code == 0, output)
    return core


def check_extras(folder: Path, core: Path, wheel: Path) -> None:
    (folder / "new.yaml").write_text(
        "items:\n  - caller: Nobody has said this line before.\n  - agent: No.\n"
    )
    (folder / "agent.py").touch()
    (folder / "call.m4a").write_bytes(b"\0\0\0\x18ftypM4A " + bytes(100))
    soundfile.write(folder / "call.wav", np.zeros((16_000, 2), np.int16), 8000)
    extras = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for extra in sorted(extras.keys() - {"dev", "pipecat-example"}):
        command, offline = NEEDS[extra].split(), {"HF_HUB_OFFLINE": "1"} if extra == "hub" else {}
        code, output = said(folder, core / "talkover", *command, **offline)
        check(f"{extra}: its install command is printed", code == 2 and f"'.[{extra}]'" in output, output)
        own = environment(folder / extra, f"{wheel}[{extra}]")
        _, output = said(folder, own / "talkover", *command, **offline)
        check("  it is enough alone", "pip install" not in output and "Traceback" not in output, output)
    own = environment(folder / "example", f"{wheel}[pipecat-example]")
    code, output = said(folder, own / "python", CHECKOUT / "examples" / "pipecat_bot.py", "--help")
    check("pipecat-example: it is enough alone", code == 0, output)


with tempfile.TemporaryDirectory() as temporary:
    subprocess.run([*UV, "build", "--wheel", "--out-dir", temporary, CHECKOUT], check=True)
    wheel = next((work := Path(temporary)).glob("*.whl"))
    write_conversation(work)
    check_core(work, "git-url", f"talkover @ git+{CHECKOUT.as_uri()}")
    check_extras(work, check_core(work, "wheel", str(wheel)), wheel)
sys.exit(exit_status())
