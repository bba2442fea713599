"""Both default suites and a conversation on each kind, against its real peer.

    python benchmarks/real_peers.py [PART…] [--keep FOLDER] [FLAGS FOR talkover run]

A part is a kind, KIND-conversation, `same-bot` or `frameworks`. With --keep, a second start resumes the runs.
It makes a network namespace that has only loopback, so it needs root or `unshare -rn`, and the Debian
packages that .ci/run names.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import SUPPORT, TALKOVER, exit_status, hold

# isort: split
import peers

from talkover.core.files import dig

KINDS = ("sip", "webrtc", "livekit-agent", "telnyx", "plivo", "exotel", "vonage")
ROUTES = {"vonage": "vonage", "pipecat": "pipecat"}
# Smart Turn judges a phone line's 8 kHz differently, which is the bot's doing and not the transport's.
PLAIN_TIMEOUT = ("-o", "param.smart_turn=false")
WEBRTC_ADDS_MS = {"latency_ms": 133, "stop_ms": 153}  # docs/benchmarks.md adds them up
# These show that audio and the signal to stop get through. How well the bot takes turns is not the point.
OF_THE_SUITES = {"end_of_turn.turn_taking": 0.5, "interruptions.cut_in.interrupted_rate": 0.8}
OF_A_CONVERSATION = {"conversation.completion_rate": 1.0}
FIGURES = (
    "end_of_turn.strict_pause_handling",
    "end_of_turn.turn_taking",
    "end_of_turn.latency_p50_ms",
    "end_of_turn.latency_p90_ms",
    "interruptions.cut_in.interrupted_rate",
    "interruptions.cut_in.stop_p50_ms",
    "interruptions.backchannel.interrupted_rate",
    "interruptions.noise.interrupted_rate",
    "conversation.completion_rate",
)


@contextlib.contextmanager
def peer(kind: str, booking: bool, folder: Path, query: str) -> Iterator[tuple[str, ...]]:
    """Gives the agent and its options."""
    if kind == "sip":
        os.environ |= {"SIP_PASSWORD": peers.PASSWORD, "PYTHONPATH": os.pathsep.join(sys.path)}
        agent = "python:workflow_agent:Workflow" if booking else "local"
        with peers.kamailio(folder), peers.gateway(folder, agent):
            yield "sip:agent@127.0.0.1", "-o", f"username={peers.USERNAME}"
    elif kind == "webrtc":
        with peers.pipecat_runner(folder):
            yield f"webrtc:http://127.0.0.1:{peers.RUNNER}", *("-o", "param.bot=booking") * booking
    elif kind == "livekit-agent":
        file = SUPPORT / "livekit_booking.py" if booking else peers.EXAMPLES / "livekit_agent.py"
        yield (f"{kind}:{file}",)
    else:
        with peers.pipecat_bot(
            folder, SUPPORT / "workflow_bot.py" if booking else peers.EXAMPLES / "pipecat_bot.py"
        ):
            yield (f"{kind}:ws://127.0.0.1:{peers.BOT}/{ROUTES.get(kind, 'ws')}{query}",)


def run(name: str, kind: str, *flags: str, booking: bool = False, query: str = "") -> Path:
    """Prints its figures, and gives its folder."""
    (folder := work / name).mkdir(parents=True, exist_ok=True)
    script = peers.EXAMPLES / "booking.yaml" if kind == "webrtc" else SUPPORT / "book.yaml"
    scripts = ("--scripts", script) * booking
    with peer(kind, booking, folder, query) as agent:
        command = (*TALKOVER, "run", "--agent", *agent, *scripts, *flags, "--parallel", 2, *run_flags)
        done = subprocess.run([*map(str, command), "--out", folder / "run", "--json"], stdout=subprocess.PIPE)
    hold(f"{name}: exit status", done.returncode, at_most=0)
    if not done.stdout:  # it has said why
        return folder / "run"
    result = json.loads(done.stdout)
    hold(f"{name}: calls that failed", len(result["failed"]), at_most=0)
    for key, least in (OF_A_CONVERSATION if booking else OF_THE_SUITES).items():
        hold(f"  {key}", dig(result, *key.split("."), "value") or 0, at_least=least)
    for key in FIGURES:
        if figure := dig(result, *key.split(".")):
            print(f"  {key}: {figure['value']:.2f} of {figure['n']}, within {figure['ci95']}")
    for text in [*result["failed"], *result["incomplete"], *result["notes"]]:
        print(f"  {text}")
    return folder / "run"


def pairs(runs: list[Path], kind: str, key: str) -> np.ndarray:
    """The two values of each moment that was scored in both runs."""
    first, second = (
        {
            (file.parent.name, moment["id"]): moment[key]
            for file in one.glob("calls/*/moments.json")
            for moment in json.loads(file.read_text())["moments"]
            if moment["kind"] == kind and not moment.get("dropped") and moment.get(key) is not None
        }
        for one in runs
    )
    return np.array([(first[place], second[place]) for place in first.keys() & second], float).reshape(-1, 2)


def halves_ms(run: Path) -> np.ndarray:
    """The median from a line's end to the bot's ending the turn, and from that to its voice."""
    halves = []
    for call in run.glob("calls/*"):
        events, score = (json.loads((call / name).read_text()) for name in ("events.json", "moments.json"))
        commits = [event["at_s"] for event in events if "commit" in event["type"]]
        for end_s in (event["speech"][-1][1] for event in events if event["type"] == "line"):
            commit_s = next((t for t in commits if t > end_s), np.inf)
            voice_s = next((start for start, _ in score["agent"] if start > commit_s - 0.02), np.inf)
            halves += [(commit_s - end_s, voice_s - commit_s)] * (voice_s - end_s < 3)
    return 1000 * np.median(halves, axis=0)


def same_bot(twilio: Path, socket: Path, webrtc: Path) -> None:
    """Over its own WebSocket the bot has WebRTC's sample rates, and Twilio's way of sending."""
    runs = [twilio, webrtc]
    inward_ms, outward_ms = halves_ms(webrtc) - halves_ms(socket)
    print(f"WebRTC adds {inward_ms:.0f} ms on the way to the bot, and {outward_ms:.0f} ms on the way back")
    for kind, key in [("turn_end", "latency_ms"), ("cut_in", "stop_ms")]:
        for what, two in {
            "in all": runs,
            "for its rates": [twilio, socket],
            "for WebRTC": [socket, webrtc],
        }.items():
            more_ms = np.median(differences := np.diff(pairs(two, kind, key)))
            print(f"{key} is {more_ms:.0f} ms more {what}, in the median of {len(differences)} pairs")
        hold(
            f"{key}: off the stated {WEBRTC_ADDS_MS[key]:g} ms by",
            abs(more_ms - WEBRTC_ADDS_MS[key]),
            at_most=20,
        )
    for kind, key in [("pause", "waited"), *((kind, "interrupted") for kind in ("cut_in", "backchannel"))]:
        same = np.diff(pairs(runs, kind, key)) == 0
        hold(f"{kind}: the same verdict, of {len(same)}", np.mean(same), at_least=0.9)


def measure(part: str) -> None:
    if part == "same-bot":
        twilio, webrtc = (run(f"{kind}-timeout", kind, *PLAIN_TIMEOUT) for kind in ("twilio", "webrtc"))
        same_bot(twilio, run("pipecat-timeout", "pipecat", query="?smart_turn=false"), webrtc)
    elif part == "frameworks":
        run("livekit-agent", "livekit-agent")
        run("pipecat", "pipecat")
    else:
        run(part, part.removesuffix("-conversation"), booking=part.endswith("-conversation"))


if __name__ == "__main__":
    known = [*KINDS, *(f"{kind}-conversation" for kind in KINDS), "same-bot", "frameworks"]
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("--keep", type=Path)
    given, rest = parser.parse_known_args()
    first_flag = next((at for at, word in enumerate(rest) if word.startswith("-")), len(rest))
    parts, run_flags = rest[:first_flag] or known, rest[first_flag:]
    if not set(parts) <= set(known):
        parser.error(f"the parts are {', '.join(known)}")
    with tempfile.TemporaryDirectory() as temporary, peers.only_loopback():
        work = (given.keep or Path(temporary)).resolve()
        for part in parts:
            measure(part)
    sys.exit(exit_status())
