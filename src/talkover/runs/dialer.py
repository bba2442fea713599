"""Making many calls at once, and trying again those that the agent had no room for."""

import asyncio
import re
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from talkover.agents.faults import QUOTA_OR_RATE
from talkover.agents.interface import Failure
from talkover.agents.registry import AgentSource
from talkover.calls.clock import RealClock, SharedTimers, VirtualClock
from talkover.calls.line import Line
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress, Progress
from talkover.runs.afterwards import Afterwards
from talkover.runs.capacity import WAITED_IN_LINE, Capacity, turned_away
from talkover.runs.pacing import LoopLoad
from talkover.suites.suite import PlannedCall

_RETRY_AFTER_S = (0.5, 1.5)
_BUSY_RETRY_AFTER_S = (1, 2, 4, 8, 15)
_GIVE_UP_AFTER = 3  # calls in a row that never got going
_MAX_UNSAVED = 4
_DIAL_EVERY_S = 0.02 * 1.618  # no fraction of a frame, so that the calls' frames spread evenly
_DIAL_A_NUMBER_EVERY_S = 1.1  # trunks such as Twilio's take one new call a second
_PING = "talkover ping, with the same --agent and -o, shows the step that fails"
_ADVICE = f"Check that the agent is running, and its address and options. {_PING}."


class Dialer:
    """`on_answer` is called once the agent has been reached. `save` runs on a thread, for each ended call."""

    def __init__(
        self,
        agent: AgentSource,
        parallel: int,
        on_answer: Callable[[], None],
        save: Callable[[PlannedCall, Line], None],
        on_progress: OnProgress,
        afterwards: Afterwards,
        *,
        is_new: bool,
    ) -> None:
        self.capacity = Capacity(parallel)
        self.retries = 0
        self.stopped: str | None = None  # why the remaining calls were not made
        self.decided = False  # no more calls are needed, nor the open ones
        self._is_new = is_new  # a run that resumes goes on past calls that fail alike
        self._agent, self._on_answer, self._save, self._on_progress = agent, on_answer, save, on_progress
        self._afterwards = afterwards
        self._waiting: deque[PlannedCall] = deque()
        self._calls: list[PlannedCall] = []
        self._open: dict[Line, PlannedCall] = {}
        self._ended: list[tuple[PlannedCall, bool]] = []
        self._tries: Counter[int] = Counter()
        self._saving: set[asyncio.Future[None]] = set()
        self._answered, self._lost_in_a_row = False, 0
        self._last_dial, self._dial_every_s = 0.0, _DIAL_EVERY_S
        self._ways_ended: set[str | None] = set()  # each failure's reason, without its numbers
        self._changed, self._timers = asyncio.Event(), SharedTimers()

    async def run(self, calls: Sequence[PlannedCall]) -> None:
        """It can be run again, with calls that follow from these."""
        self._waiting.extend(calls)
        self._calls += calls
        self._load = LoopLoad()
        tasks: set[asyncio.Task[None]] = set()
        # One thread each, so that they leave the interpreter to the live calls most of the time.
        with ThreadPoolExecutor(1) as self._loader, ThreadPoolExecutor(1) as self._saver:
            try:
                while not self.decided and self._has_work(len(tasks)):
                    # The first call goes alone, so that a wrong address is one error and not many.
                    limit = self.capacity.limit if self._answered else 1
                    while len(tasks) < limit and not self.stopped and (call := self._next_call()):
                        task = asyncio.create_task(call)
                        task.add_done_callback(lambda _: self._changed.set())
                        tasks.add(task)
                    await self._next_change()
                    for task in [task for task in tasks if task.done()]:
                        tasks.remove(task)
                        task.result()
            finally:
                self._load.busy = False
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
                await asyncio.gather(*self._saving)

    def _has_work(self, tasks: int) -> bool:
        return bool(tasks or (self._waiting and not self.stopped))

    def _next_call(self) -> Coroutine[object, object, None] | None:
        return self._call(self._waiting.popleft()) if self._waiting else None

    async def _next_change(self) -> None:
        timer = asyncio.get_running_loop().call_later(0.5, self._changed.set)
        await self._changed.wait()
        timer.cancel()
        self._changed.clear()
        if not self._agent.sample_driven:
            self._load.measure()
        heard_s = sum(call.expected_s for call, _ in self._ended)
        heard_s += sum(min(line.elapsed_s, 0.95 * call.expected_s) for line, call in self._open.items())
        failed = sum(failed for _, failed in self._ended)
        whole_s = max(sum(c.expected_s for c in self._calls), sum(c.most_s for c in self._calls if c.search))
        self._on_progress(
            Progress(len(self._ended), failed, len(self._calls), min(1.0, heard_s / (whole_s or 1)))
        )

    async def _call(self, planned: PlannedCall) -> None:
        line = await self._dial(planned)
        if line.failure and line.failure.code == QUOTA_OR_RATE and self._answered:
            line.failure = replace(line.failure, busy=True, fatal=False)  # there was quota a moment ago
        failure = line.failure
        if failure and (not self._answered or failure.fatal):
            self._stop(failure.reason, usage=not self._answered and not failure.busy)
        if failure and await self._should_retry(planned, line):
            self.retries += 1
            self._waiting.appendleft(planned)
            return
        self._lost_in_a_row = self._lost_in_a_row + 1 if turned_away(line) else 0
        if failure and not self._answered:
            self._stop(failure.reason, usage=True)
        if failure and self._lost_in_a_row >= _GIVE_UP_AFTER:
            self.stopped = f"{_GIVE_UP_AFTER} calls in a row could not start ({failure.reason}). {_PING}"
        self._ways_ended.add(re.sub(r"\d+", "", failure.reason) if failure else None)
        saving = self._end(planned, line)
        is_hopeless = self._is_new and len(self._ended) == _GIVE_UP_AFTER and len(self._ways_ended) == 1
        if failure and is_hopeless and self._waiting and not self.stopped:
            self.stopped = f"its first {_GIVE_UP_AFTER} calls all failed alike ({failure.reason}). {_PING}"
        if len(self._saving) > _MAX_UNSAVED:
            await asyncio.shield(saving)

    def _end(self, planned: PlannedCall, line: Line) -> asyncio.Future[None]:
        """Gives the work of saving it."""
        self._ended.append((planned, line.failure is not None))
        saving = asyncio.create_task(self._finish(planned, line))
        self._saving = {s for s in self._saving if not s.done() or s.exception()} | {saving}
        return saving

    async def _finish(self, planned: PlannedCall, line: Line) -> None:
        """Beside the next calls, since a trace may come seconds after its own."""
        await self._afterwards.add_to(line, planned.call)
        await asyncio.get_running_loop().run_in_executor(
            self._saver, self._keep, planned, line, time.monotonic()
        )

    async def _dial(self, planned: PlannedCall) -> Line:
        agent = self._agent.make()
        agent.briefing = replace(
            planned.briefing, call_id=uuid.uuid4().hex, is_traced=bool(self._afterwards.receiver)
        )
        plan = await asyncio.get_running_loop().run_in_executor(
            self._loader, planned.prepare, agent.input_rate
        )
        if not self._agent.sample_driven:
            await self._wait_for_turn(_DIAL_A_NUMBER_EVERY_S if agent.phone_number else self._dial_every_s)
        line = Line(agent, VirtualClock() if self._agent.sample_driven else RealClock(self._timers))
        self._open[line] = planned
        self._note_load()
        try:
            await line.connect()
            if not line.failure:
                self._first_answer()
                # As a task, since every frame would otherwise resume each coroutine above it too.
                await asyncio.create_task(line.talk(plan, planned.limit_s))
            if not self._agent.sample_driven:
                self._note_waiting(line)
        finally:
            await line.close()
            del self._open[line]
            self._note_load()
        return line

    def _note_waiting(self, line: Line) -> None:
        for waiting in self.capacity.kept_waiting(line, self._open):
            waiting.abandon(WAITED_IN_LINE)

    async def _wait_for_turn(self, apart_s: float) -> None:
        """Until the other calls' audio is loaded too, which would make this one late, and then one by one."""
        await asyncio.get_running_loop().run_in_executor(self._loader, lambda: None)
        self._last_dial = max(time.perf_counter(), self._last_dial + apart_s)
        await self._timers.at(self._last_dial)

    def _note_load(self) -> None:
        for line in self._open:
            line.note_load(len(self._open))

    def _first_answer(self) -> None:
        if not self._answered:
            self._answered = True
            self._on_answer()
            self._changed.set()

    async def _should_retry(self, planned: PlannedCall, line: Line) -> bool:
        if self.stopped or not line.failure or self._agent.sample_driven:
            return False
        if line.failure.code == WAITED_IN_LINE.code:
            return True
        if not turned_away(line):
            return False
        if self._open:
            self.capacity.lower(len(self._open))
            return True
        delays = _BUSY_RETRY_AFTER_S if line.failure.busy else _RETRY_AFTER_S
        if (tries := self._tries[id(planned)]) >= len(delays):
            return False
        self._tries[id(planned)] += 1
        await asyncio.sleep(delays[tries])
        return True

    def _stop(self, reason: str, *, usage: bool) -> None:
        if usage:
            raise InputError(f"No call was made: {self._agent.scrub(reason).rstrip('.')}. {_ADVICE}")
        if self._answered:
            self.stopped = self.stopped or reason
            for line in self._open:
                line.abandon(Failure(f"the run stopped: {reason}"))

    def _keep(self, planned: PlannedCall, line: Line, ended: float) -> None:
        """While it waits, the next calls do too, so a machine that is near its limit makes fewer at once."""
        self._load.wait_for_room(ended)
        try:
            self._save(planned, line)
        except OSError as error:
            self.stopped = f"the run folder cannot be written ({error.strerror})"
