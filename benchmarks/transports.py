"""Our timing error over SIP, WebRTC and a LiveKit agent file, and that of baresip-python as the caller.

    python benchmarks/transports.py timing|nat|baresip

It makes a network namespace that has only loopback, so it needs root or `unshare -rn`, sipp and nftables.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from unittest import mock

import numpy as np
from measuring import exit_status, hold, server

# isort: split
import nat
import peers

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


def p95(errors: list[float]) -> float:
    return float(np.percentile(np.abs(errors), 95))


def hold_errors(protocol: str, lines: list[Line]) -> None:
    calls = len(lines)
    true = calibration._true_replies(calibration.PROTOCOLS[protocol](0), LINES)
    found = [calibration._replies(line.tracks().recording().agent) for line in lines]
    errors = np.array([np.array(spans) - true for spans in found if len(spans) == LINES]) * 1000
    hold(f"{protocol}, calls that gave every reply", len(errors), at_least=calls)
    if len(errors):
        hold(f"{protocol}, {calls} at once: p95 error of a reply, ms", p95(errors[:, :, 0]), at_most=10)
        hold(f"{protocol}, {calls} at once: p95 error of a stop, ms", p95(errors[:, :-1, 1]), at_most=10)


def through_nat(folder: Path) -> None:
    """The same agent outside a NAT. Its SIP side sends only to the address that we name."""
    outside = (
        "from talkover.agents.standins import sip, webrtc; from talkover.runs import calibration; "
        f"sip._HOST = webrtc._HOST = '{nat.SERVER}'; calibration._serve()"
    )

    def agent_for(protocol: str, port: int) -> tuple[str, dict]:
        return calibration.PROTOCOLS[protocol].agent.format(port=port).replace("127.0.0.1", nat.SERVER), {}

    with nat.nat() as router, mock.patch.object(calibration, "agent_for", agent_for):
        for protocol in ("sip", "webrtc"):
            with server(sys.executable, "-c", outside, protocol) as ports, router.behind():
                calls = [(protocol, json.loads(ports)[protocol])] * AT_ONCE[protocol]
                hold_errors(protocol, calibration._make_calls(calls, LINES))


def timing(folder: Path) -> None:
    """Against the agent with known delays, as in `talkover calibrate`, and against sipp's echo."""
    for protocol, calls in AT_ONCE.items():
        with calibration.known_delay_server([protocol]) as ports:
            hold_errors(protocol, calibration._make_calls([(protocol, ports[protocol])] * calls, LINES))
    with peers.sipp(folder), low_latency_interpreter():
        delays = run_loop(at_once(our_echo))
    hold(f"sipp's echo, 8 at once: p95 error of {len(delays)} beeps, ms", p95(delays), at_most=10)


async def at_once[T](call: Callable[[], Awaitable[list[T]]]) -> list[T]:
    async def staggered(number: int) -> list[T]:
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

    async def echo(phone: stack.UserAgent) -> list[tuple[float, float]]:
        """For each beep, its delay, and how much of that was audio that the stack said it had queued."""
        call, sent, queued, heard = await phone.dial(ECHO), [], [], []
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
            if is_beep := frame % 25 == 10:
                sent.append(time.perf_counter())
                queued.append(call.audio.info().tx_buffered / 16)
            call.audio.write((BEEP * is_beep).tobytes())
        listening.cancel()
        await call.hangup()
        return [((back - out) * 1000, ms) for out, back, ms in zip(sent, heard, queued, strict=True)]

    async def calls() -> list[tuple[float, float]]:
        runtime, no_buffer = stack.Runtime(), "audio_jitter_buffer_type off"
        await runtime.start(stack.Config("127.0.0.1", max_concurrent_calls=None, extra_config_text=no_buffer))
        phone = await stack.UserAgent.create(
            runtime, stack.Account("caller", "127.0.0.1", "", reg_interval=0)
        )
        delays = await at_once(lambda: echo(phone))
        await runtime.close()
        return delays

    with peers.sipp(folder):
        delays, queued = np.array(asyncio.run(calls())).T
    print(f"{len(delays)} beeps came back after {delays.min():.1f} to {delays.max():.1f} ms.")
    by_call = delays.reshape(-1, BEEPS)
    for taken_out, rest in {
        "one fixed delay": delays,
        "that, and the audio that it reports as queued": delays - queued,
        "each call's own delay, which only an echo shows": by_call - np.median(by_call, 1, keepdims=True),
    }.items():
        print(f"p95 error, less {taken_out}: {p95(rest - np.median(rest)):.1f} ms")


if __name__ == "__main__":
    parts = {"timing": timing, "nat": through_nat, "baresip": baresip}
    if sys.argv[1:] not in [[name] for name in parts]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary, peers.only_loopback():
        parts[sys.argv[1]](Path(temporary))
    sys.exit(exit_status())
