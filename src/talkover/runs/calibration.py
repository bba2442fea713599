"""Our own timing error, against an agent with known delays in another process. See docs/terms.md."""

import asyncio
import contextlib
import importlib
import json
import sys
from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from talkover.agents.known_delay import (
    LINE_S,
    PERIOD_S,
    REPLY_AFTER_S,
    STOP_AFTER_S,
    KnownDelayAgent,
    reply,
    sharp_speech,
)
from talkover.agents.registry import resolve_agent
from talkover.agents.serve import port_of, start_server
from talkover.agents.standins import OTHER_SIDES, SIDES, agent_for
from talkover.agents.standins.side import ServerSide
from talkover.audio import silero
from talkover.audio.pcm import Pcm, resample, to_samples
from talkover.audio.speech import detect_speech
from talkover.calls.caller import FRAME_S, Caller, Steps
from talkover.calls.clock import RealClock, SharedTimers, run_loop
from talkover.calls.line import Line
from talkover.calls.log import LateSendEntry, entries
from talkover.calls.recording import RATE
from talkover.core.errors import CallError
from talkover.core.figures import Values
from talkover.core.spans import Span, join
from talkover.runs.background import start_python
from talkover.runs.pacing import low_latency_interpreter
from talkover.timeline.published import STOP_SILENCE_S

PROTOCOLS = SIDES | OTHER_SIDES
_SERVERLESS = "livekit-agent"  # each of its calls starts a process, and needs no server
TARGET_MS = 10.0
PACED_MS = 5.0  # the lateness that 99% of frames must stay under
_LEAD_S = 0.01  # puts the clip's edges in mid-frame, so that a codec's ringing cannot move them to the next
_STEPS = (4, 12, 25, 50, 100, 150, 200, 300, 400)
_STEP_S = 8.0
_GOLDEN = 0.618034  # multiples of the golden ratio, modulo 1, are evenly spread


class ErrorSpread(TypedDict):
    median_ms: float
    p95_ms: float  # of the absolute errors
    n: int


class TimingErrors(TypedDict):
    reply: ErrorSpread
    stop: ErrorSpread
    drift_ms: float
    transport_ms: float
    on_target: bool


class CapacityStep(TypedDict):
    calls: int
    p99_ms: float
    late_sends: int
    paced: bool


class Calibration(TypedDict):
    seconds: float
    target_ms: float
    protocols: dict[str, TimingErrors]
    capacity: list[CapacityStep]
    calls_at_once: int | None


@contextlib.contextmanager
def known_delay_server(protocols: Sequence[str]) -> Iterator[dict[str, int]]:
    with start_python(__name__, "_serve", *protocols) as server:
        try:
            assert server.stdout
            if not (ports := server.stdout.readline()):
                raise CallError("The agent with known delays did not start. Its own error is above.")
            yield json.loads(ports)
        finally:
            server.kill()


def _serve() -> None:
    async def listen() -> None:
        async with contextlib.AsyncExitStack() as servers:
            print(json.dumps({name: await _listen(name, servers) for name in sys.argv[1:]}), flush=True)
            await asyncio.to_thread(sys.stdin.read)  # returns when the parent process ends

    with low_latency_interpreter():
        run_loop(listen())


async def _listen(protocol: str, servers: contextlib.AsyncExitStack) -> int:
    if protocol == _SERVERLESS:
        return 0
    if protocol in SIDES:
        return port_of(await start_server(protocol, KnownDelayAgent, "127.0.0.1", 0))
    stand_in = importlib.import_module(f"talkover.agents.standins.{protocol}")  # it needs its extra
    KnownDelayAgent(PROTOCOLS[protocol].input_rate, PROTOCOLS[protocol].output_rate)  # loads its reply
    return int(await servers.enter_async_context(stand_in.listen(KnownDelayAgent)))


def _make_calls(ports: Sequence[tuple[str, int]], lines: int) -> list[Line]:
    """Make the calls at once. As in a run, their starts are spread over one period and within a frame."""
    sources = {protocol: resolve_agent(*agent_for(protocol, port)) for protocol, port in set(ports)}
    agents = [sources[protocol].make() for protocol, _ in ports]
    clips = {
        rate: np.pad(sharp_speech(LINE_S, rate), (round(_LEAD_S * rate), 0))
        for rate in {agent.input_rate for agent in agents}
    }
    timers = SharedTimers()
    calls = [Line(agent, RealClock(timers)) for agent in agents]
    silero.load()

    def plan(caller: Caller) -> Steps:
        for number in range(lines):
            yield from caller.wait_until(_start_s(number))
            yield from caller.play(clips[caller.rate])
        yield from caller.wait_until(_start_s(lines))

    starting = {line for line, (protocol, _) in zip(calls, ports, strict=True) if protocol == _SERVERLESS}

    async def call(line: Line, delay_s: float) -> None:
        while starting and line not in starting:  # a process that starts would hold up the other calls
            await asyncio.sleep(FRAME_S)
        await asyncio.sleep(delay_s)
        await line.connect()
        starting.discard(line)
        if not line.failure:
            await line.talk(plan, limit_s=float("inf"))
        await line.close()

    async def together() -> None:
        delays_s = (PERIOD_S * i / len(calls) + FRAME_S * (i * _GOLDEN % 1) for i in range(len(calls)))
        await asyncio.gather(*map(call, calls, delays_s, strict=True))

    with low_latency_interpreter():
        run_loop(together())
    return calls


def _start_s(number: int) -> float:
    return 1.0 + number * PERIOD_S


def measure_protocols(
    ports: dict[str, int], seconds: float
) -> tuple[dict[str, TimingErrors], dict[str, str]]:
    """Returns each protocol's timing errors, and the reason for each that could not be measured."""
    lines = round(seconds / PERIOD_S)
    measured, failed = {}, {}
    for protocol, line in zip(ports, _make_calls(list(ports.items()), lines), strict=True):
        if line.failure:
            failed[protocol] = line.failure.reason
        elif len(found := _replies(line.tracks().recording().agent)) != lines:
            failed[protocol] = f"{len(found)} stretches of speech were heard, where the agent gave {lines}"
        else:
            measured[protocol] = _errors(protocol, found)
    return measured, failed


def _errors(protocol: str, found: list[Span]) -> TimingErrors:
    lines = len(found)
    true = _true_replies(PROTOCOLS[protocol](RATE), lines)
    transport_ms = PROTOCOLS[protocol].delay_ms
    replies, stops = ((np.array(found) - np.array(true)) * 1000 - transport_ms).T
    fifth = max(1, lines // 5)
    drift_ms = float(np.median(replies[-fifth:]) - np.median(replies[:fifth]))
    at_reply, at_stop = _spread(replies), _spread(stops[:-1])  # nothing cuts into the last reply
    worst_ms = max(abs(drift_ms), at_reply["p95_ms"], at_stop["p95_ms"])
    return {
        "reply": at_reply,
        "stop": at_stop,
        "drift_ms": round(drift_ms, 1),
        "transport_ms": transport_ms,
        "on_target": worst_ms <= TARGET_MS,
    }


def _true_replies(side: ServerSide, lines: int) -> list[Span]:
    true = [Span(_start_s(n) + REPLY_AFTER_S, _start_s(n + 1) + STOP_AFTER_S) for n in range(lines)]
    if not side.moves_edges:
        return true
    rate = side.output_rate
    stream = np.zeros(to_samples(true[-1].end + 1, rate), np.int16)
    for span in true:
        start, end = (to_samples(t - FRAME_S, rate) for t in span)  # it starts with the caller's first frame
        stream[start:end] = reply(rate)[: end - start]
    return [span.shift(FRAME_S) for span in _replies(resample(side.through_codec(stream), rate, RATE))]


def _replies(track: Pcm) -> list[Span]:
    return join(detect_speech(track).spans, STOP_SILENCE_S)


def _spread(errors_ms: Values) -> ErrorSpread:
    return {
        "median_ms": round(float(np.median(errors_ms)), 1),
        "p95_ms": round(float(np.percentile(np.abs(errors_ms), 95)), 1),
        "n": len(errors_ms),
    }


def measure_capacity(protocol: str, port: int, most: int) -> Iterator[CapacityStep]:
    """Raise the number of concurrent calls until their frames are sent late."""
    most = min(most, _STEPS[0]) if protocol == _SERVERLESS else most
    for count in [*(step for step in _STEPS if step < most), most]:
        calls = _make_calls([(protocol, port)] * count, round(_STEP_S / PERIOD_S))
        p99_ms = (
            float(np.percentile([late for line in calls for late in line.lateness] or [np.inf], 99)) * 1000
        )
        late_sends = sum(len(entries(line.events, LateSendEntry)) for line in calls)
        paced = p99_ms <= PACED_MS and not any(line.failure for line in calls)
        yield {"calls": count, "p99_ms": round(min(p99_ms, 1e6), 1), "late_sends": late_sends, "paced": paced}
        if not paced:
            return
