"""SIP, WebRTC and LiveKit agent files against their real peers, in a network namespace that has only loopback.

    python benchmarks/transports.py timing|peers|same-bot|frameworks|baresip [FLAGS FOR talkover run]

It needs root or `unshare -rn`, and the Debian packages that .ci/run names.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import SUPPORT, TALKOVER, exit_status, hold

# isort: split
import peers
from material import moments

from talkover.agents.registry import resolve_agent
from talkover.calls.caller import Caller, Steps
from talkover.calls.clock import RealClock, run_loop
from talkover.calls.line import Line
from talkover.runs import calibration
from talkover.runs.pacing import low_latency_interpreter

AT_ONCE = {"sip": 8, "webrtc": 4, "livekit-agent": 2}
LINES, BEEPS = 30, 40
BEEP = (8000 * np.cos(np.arange(160) * 0.4)).astype(np.int16)
ECHO = f"sip:echo@127.0.0.1:{peers.SIPP}"
TWILIO, WEBRTC = f"twilio:ws://127.0.0.1:{peers.BOT}/ws", f"webrtc:http://127.0.0.1:{peers.RUNNER}"
LIVEKIT = f"livekit-agent:{peers.EXAMPLES / 'livekit_agent.py'}"
BOOKING = ("--scripts", peers.EXAMPLES / "book.yaml")
WEBRTC_ADDS_MS = 80 + 2 * 6.5  # the bot's jitter buffer, and Opus each way
FIGURES = {
    "end_of_turn": ("strict_pause_handling", "turn_taking", "latency_p50_ms", "latency_p90_ms"),
    "interruptions.cut_in": ("interrupted_rate", "stop_p50_ms"),
    "interruptions.backchannel": ("interrupted_rate",),
    "interruptions.noise": ("interrupted_rate",),
    "conversation": ("completion_rate",),
}


def p95(errors: list[float]) -> float:
    return float(np.percentile(np.abs(errors), 95))


def timing(folder: Path) -> None:
    """Against the agent with known delays, as in `talkover calibrate`, and against sipp's echo."""
    for protocol, calls in AT_ONCE.items():
        with calibration.known_delay_server([protocol]) as ports:
            lines = calibration._make_calls([(protocol, ports[protocol])] * calls, LINES)
        true = calibration._true_replies(calibration.PROTOCOLS[protocol](0), LINES)
        found = [calibration._replies(line.tracks().recording().agent) for line in lines]
        errors = np.array([np.array(spans) - true for spans in found if len(spans) == LINES]) * 1000
        hold(f"{protocol}, calls that gave every reply", len(errors), at_least=calls)
        if len(errors):
            hold(f"{protocol}, {calls} at once: p95 error of a reply, ms", p95(errors[:, :, 0]), at_most=10)
            hold(f"{protocol}, {calls} at once: p95 error of a stop, ms", p95(errors[:, :-1, 1]), at_most=10)
    with peers.sipp(folder), low_latency_interpreter():
        delays = run_loop(at_once(our_echo))
    hold(f"sipp's echo, 8 at once: p95 error of {len(delays)} beeps, ms", p95(delays), at_most=10)


async def at_once(call: object) -> list[float]:
    async def staggered(number: int) -> list[float]:
        await asyncio.sleep(number * 0.137)
        return await call()

    return [ms for own in await asyncio.gather(*map(staggered, range(AT_ONCE["sip"]))) for ms in own]


async def our_echo() -> list[float]:
    """A frame leaves when it is complete, so its echo is due 20 ms after it began."""

    def plan(caller: Caller) -> Steps:
        for number in range(1, BEEPS + 1):
            yield from caller.wait_until(number / 2)
            yield from caller.play(BEEP)
        yield from caller.wait_until(BEEPS / 2 + 0.4)

    line = Line(resolve_agent(ECHO, {}).make(), RealClock())
    await line.connect()
    await line.talk(plan, float("inf"))
    await line.close()
    track = line.tracks().agent.parts[0][1]
    return [np.argmax(np.abs(track[4000 * n :]) > 3000) / 8 - 20 for n in range(1, BEEPS + 1)]


def baresip(folder: Path) -> None:
    """baresip-python as the caller: whether its delay is steady enough to be taken out."""
    import baresip as stack

    async def echo(phone: stack.UserAgent) -> list[float]:
        call, sent, heard = await phone.dial(ECHO), [], []
        await call.wait_established()

        async def listen() -> None:
            while True:
                loud = np.flatnonzero(np.abs(np.frombuffer(call.audio.read(8_000), np.int16)) > 3000)
                if len(loud) and len(heard) < len(sent):
                    heard.append(time.perf_counter() + loud[0] / 8_000)
                await asyncio.sleep(0.001)

        await asyncio.sleep(0.3)
        listening, began = asyncio.create_task(listen()), time.perf_counter()
        for frame in range(25 * BEEPS):
            await asyncio.sleep(began + frame / 50 - time.perf_counter())
            sent += [time.perf_counter()] * (frame % 25 == 10)
            call.audio.write((BEEP * (frame % 25 == 10)).tobytes())
        listening.cancel()
        await call.hangup()
        return [(back - out) * 1000 for out, back in zip(sent, heard, strict=False)]

    async def calls() -> list[float]:
        runtime, no_buffer = stack.Runtime(), "audio_jitter_buffer_type off"
        await runtime.start(stack.Config("127.0.0.1", max_concurrent_calls=None, extra_config_text=no_buffer))
        phone = await stack.UserAgent.create(
            runtime, stack.Account("caller", "127.0.0.1", "", reg_interval=0)
        )
        delays = await at_once(lambda: echo(phone))
        await runtime.close()
        return delays

    with peers.sipp(folder):
        delays = np.array(asyncio.run(calls()))
    print(f"{len(delays)} beeps came back after {delays.min():.0f} to {delays.max():.0f} ms.")
    print(f"With their median taken out, the p95 error is {p95(delays - np.median(delays)):.0f} ms.")


def run(out: Path, agent: str, *flags: object) -> Path:
    """Prints its figures."""
    command = [
        *TALKOVER,
        "run",
        "--agent",
        agent,
        "--out",
        out,
        "--json",
        "--parallel",
        2,
        *flags,
        *sys.argv[2:],
    ]
    result = json.loads(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE).stdout)
    hold(f"{out.name}: calls that failed", len(result["failed"]), at_most=0)
    for part, names in FIGURES.items():
        figures = result
        for key in part.split("."):
            figures = figures.get(key) or {}
        for name in filter(figures.get, names):
            print(f"  {part}.{name}: {figures[name]}")
    print(
        *(f"  {text}\n" for text in [*result["failed"], *result["incomplete"], *result["notes"]]),
        sep="",
        end="",
    )
    return out


def real_peers(folder: Path) -> None:
    """Both default suites and a conversation on each kind."""
    os.environ |= {"SIP_PASSWORD": peers.PASSWORD, "PYTHONPATH": str(SUPPORT)}
    sip = ("sip:agent@127.0.0.1", "-o", f"username={peers.USERNAME}")
    with peers.kamailio(folder):
        with peers.gateway(folder, "local"):
            run(folder / "sip", *sip)
        with peers.gateway(folder, "python:workflow_agent:Workflow"):
            run(folder / "sip-conversation", *sip, *BOOKING)
    with peers.pipecat_runner(folder):
        run(folder / "webrtc", WEBRTC)
        run(folder / "webrtc-conversation", WEBRTC, "-o", "param.bot=workflow", *BOOKING)
    run(folder / "livekit", LIVEKIT)
    run(folder / "livekit-conversation", f"livekit-agent:{SUPPORT / 'livekit_booking.py'}", *BOOKING)


def same_bot(folder: Path) -> None:
    """Turns end on a plain timeout, since Smart Turn judges a phone line's 8 kHz differently."""
    timeout = ("-o", "param.smart_turn=false")
    with peers.pipecat_bot(folder):
        twilio = run(folder / "twilio", TWILIO, *timeout)
    with peers.pipecat_runner(folder):
        webrtc = run(folder / "webrtc", WEBRTC, *timeout)
    for kind, key in [("turn_end", "latency_ms"), ("cut_in", "stop_ms"), ("pause", "waited")]:
        both = zip(moments(twilio, kind), moments(webrtc, kind), strict=True)
        pairs = np.array([(a[key], b[key]) for a, b in both if all(is_known(m, key) for m in (a, b))], float)
        if key == "waited":
            hold(
                f"pauses with the same verdict, of {len(pairs)}",
                np.mean(pairs[:, 0] == pairs[:, 1]),
                at_least=0.9,
            )
            continue
        more_ms = np.median(pairs[:, 1] - pairs[:, 0])
        print(f"{key} is {more_ms:.0f} ms more over WebRTC, in the median of {len(pairs)} pairs")
        hold(f"{key}: off the stated {WEBRTC_ADDS_MS:g} ms by", abs(more_ms - WEBRTC_ADDS_MS), at_most=20)


def is_known(moment: dict[str, object], key: str) -> bool:
    return not moment.get("dropped") and moment.get(key) is not None


def frameworks(folder: Path) -> None:
    """LiveKit's and Pipecat's default turn-taking, with the same recorded answers."""
    run(folder / "livekit", LIVEKIT)
    with peers.pipecat_bot(folder):
        run(folder / "pipecat", f"pipecat:ws://127.0.0.1:{peers.BOT}/pipecat")


if __name__ == "__main__":
    parts = {
        "timing": timing,
        "peers": real_peers,
        "same-bot": same_bot,
        "frameworks": frameworks,
        "baresip": baresip,
    }
    if sys.argv[1:2] not in [[name] for name in parts]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary, peers.only_loopback():
        parts[sys.argv[1]](Path(temporary))
    sys.exit(exit_status())
