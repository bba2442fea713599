"""What lets one process pace many calls: shared timers, the quick send, and a VAD that can wait."""

import asyncio
import gc
import time
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.asyncio.server import serve

from talkover.agents import link
from talkover.agents.local import LocalAgent, LocalOptions
from talkover.agents.serve import port_of
from talkover.calls.clock import SharedTimers, VirtualClock
from talkover.calls.line import Line
from talkover.runs import pacing


def test_a_cancelled_sleeper_leaves_the_others_of_its_millisecond():
    async def main():
        timers, when = SharedTimers(), time.perf_counter() + 0.05
        first, second, overdue = timers.at(when), timers.at(when), timers.at(0)
        assert not overdue.done()
        first.cancel()
        await asyncio.wait_for(asyncio.gather(second, overdue), 30)
        return time.perf_counter() - when

    assert asyncio.run(main()) > -0.02


def test_a_server_reads_the_quick_frames_and_they_stop_when_it_is_behind():
    sizes = (125, 126, 640, 65_535, 65_536)
    messages = [np.random.default_rng(0).bytes(size) for size in sizes] + ["é" * 100]

    async def main():
        heard, done = asyncio.Queue(), asyncio.Event()

        async def read_some(connection):
            for _ in range(4):
                heard.put_nowait(await connection.recv())
            await done.wait()
            connection.transport.abort()

        async with serve(read_some, "127.0.0.1", 0) as server:
            line = await link.dial(f"ws://127.0.0.1:{port_of(server)}", {})
            assert [line.try_send_now(m) for m in messages] == [False, True, True, True, False, True]
            assert [await heard.get() for _ in range(4)] == [*messages[1:4], messages[5]]
            assert not all(line.try_send_now(bytes(60_000)) for _ in range(2_000))
            done.set()
            line.transport.abort()
            assert not line.try_send_now(bytes(640))

    asyncio.run(main())


@pytest.mark.parametrize("late_s", [0.0, 0.01])
def test_a_caller_that_runs_late_still_waits_for_the_agent_to_finish(late_s):
    class Late(VirtualClock):
        def now(self):
            return super().now() + late_s

    def plan(caller):
        yield from caller.wait_for_reply(0.0)
        yield from caller.wait_for_quiet(0.5)
        waited.append((caller.now, *caller.vad.replies))

    async def main():
        line = Line(LocalAgent(LocalOptions(greet=True)), Late())
        await line.connect()
        await line.talk(plan, 60)
        return line.tracks().recording()

    waited = []
    loud = np.flatnonzero(np.abs(asyncio.run(main()).agent) > 300) / 16_000
    ((now, reply),) = waited
    assert reply == pytest.approx((loud[0], loud[-1]), abs=0.03)
    assert 0.48 < now - loud[-1] < 0.56


def test_saving_waits_for_a_busy_loop_but_not_for_ever(monkeypatch):
    now = {"wall": 0.0, "cpu": 0.0}
    clock = SimpleNamespace(
        monotonic=lambda: now["wall"],
        thread_time=lambda: now["cpu"],
        sleep=lambda seconds: now.update(wall=now["wall"] + seconds),
    )
    monkeypatch.setattr(pacing, "time", clock)
    load = pacing.LoopLoad()
    for cpu_s, wait_s in ((0.3, 0), (0.9, 20), (0.3, 0)):
        load.measure()
        now.update(wall=(ended := now["wall"] + 1), cpu=now["cpu"] + cpu_s)
        load.measure()
        load.wait_for_room(ended)
        assert now["wall"] - ended == pytest.approx(wait_s, abs=0.11)


def test_a_closed_line_frees_its_audio_without_the_collector():
    async def main():
        line = Line(LocalAgent(LocalOptions(greet=True)), VirtualClock())
        await line.connect()
        await line.talk(lambda caller: caller.wait_for_quiet(0.5), 60)
        await line.close()
        return weakref.ref(line)

    gc.disable()
    try:
        assert asyncio.run(main())() is None
    finally:
        gc.enable()
