"""The calls of a live run: checking that it can resume, dialling, and saving each call."""

import asyncio
import contextlib
import platform
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from talkover.audio import silero
from talkover.audio.speech import DETECTOR
from talkover.calls.clock import run_loop
from talkover.calls.line import Line
from talkover.calls.recording import Tracks
from talkover.core.errors import InputError
from talkover.core.files import write_bytes
from talkover.core.progress import OnProgress
from talkover.core.result import NOT_FINISHED
from talkover.core.resume import cannot_resume, changed_agent, changed_setting
from talkover.core.version import __version__
from talkover.runs.afterwards import Afterwards
from talkover.runs.background import Work, background, here
from talkover.runs.dialer import Dialer
from talkover.runs.folder import RunFolder
from talkover.runs.holding import Hold, HoldingDialer
from talkover.runs.info import RunInfo, StoredAgent
from talkover.runs.pacing import low_latency_interpreter
from talkover.runs.plan import RunPlan, plan_run, ramp_in_words
from talkover.runs.result import Run, read_run, score_recording
from talkover.runs.searches import Searches
from talkover.runs.settings import STORED, RunArguments, defaults
from talkover.runs.trace_receiver import Receiver
from talkover.suites.registry import find_suite
from talkover.suites.suite import Call, PlannedCall

_FEW = 8  # calls, beside which a thread can score without holding them up


class Dialled(NamedTuple):
    retries: int
    parallel: int  # the calls at once that the agent turned out to take
    stopped: str | None  # why the remaining calls were not made
    decided: bool = False  # or they were not needed

    @property
    def unfinished(self) -> str:
        """The reason to give for a call that was not made."""
        return f"not made, since the run stopped: {self.stopped}" if self.stopped else NOT_FINISHED


class Watcher(Protocol):
    """Chooses the order of a run's calls, and says when it has had enough of them."""

    def begin(self, calls: Sequence[PlannedCall], folder: RunFolder) -> list[PlannedCall]: ...

    def is_decided_after(self, call: Call) -> bool: ...


def describe(plan: RunPlan, location: str | None) -> RunInfo:
    return RunInfo(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        agent=cast(StoredAgent, plan.agent.description),
        settings=plan.settings,
        settings_format=2,
        calls=[planned.call for planned in plan.calls],
        dataset=plan.dataset,
        location=location,
        parallel=plan.parallel,
        versions=_versions(),
    )


class LocalCalls:
    """A run's calls, planned and made in this process."""

    def __init__(self, arguments: RunArguments) -> None:
        self._plan, self._on_progress = plan_run(arguments), arguments.on_progress or (lambda _: None)
        self.info = describe(self._plan, arguments.location)
        self.ramp_in_words = ramp_in_words(self._plan.calls)

    def dial(self, folder: RunFolder, info: RunInfo, watcher: Watcher | None = None) -> Dialled:
        return dial(self._plan, folder, self._on_progress, info, watcher)

    def hold(self, folder: RunFolder, info: RunInfo, at_once: int, on_progress: OnProgress) -> Dialled:
        """One level of a ramp."""
        own = [planned for planned in self._plan.calls if planned.call.at_once == at_once]
        waiting = [planned for planned in own if not is_settled(folder, info, planned.call)]
        plan = replace(self._plan, calls=waiting, parallel=at_once)
        return dial(plan, folder, on_progress, info, hold=Hold(own))


def is_settled(folder: RunFolder, info: RunInfo, call: Call) -> bool:
    """Above a ramp's first level, a call that failed is a result."""
    return folder.is_finished(call) or (call.at_once > info.calls[0].at_once and bool(folder.failure(call)))


def score_dialled(folder: RunFolder, dialled: Dialled) -> Run:
    """The run as it stands after dialling. The folder must be locked."""
    if (info := folder.read_info()).stopped_early != dialled.decided:
        _begin(folder, info.model_copy(update={"stopped_early": dialled.decided}))
    run = read_run(folder, unfinished=dialled.unfinished, store=True)
    run.info.retries += dialled.retries
    run.info.parallel, run.info.verdict = dialled.parallel, None
    with contextlib.suppress(OSError):  # a full disk has been reported with the calls
        folder.write_info(run.info)
    return run


def dial(
    plan: RunPlan,
    folder: RunFolder,
    on_progress: OnProgress,
    info: RunInfo,
    watcher: Watcher | None = None,
    *,
    hold: Hold | None = None,
) -> Dialled:
    """Make the calls that the folder lacks, from this process."""
    silero.load()
    calls = watcher.begin(plan.calls, folder) if watcher else plan.calls
    waiting = [planned for planned in calls if not folder.is_finished(planned.call)]
    with contextlib.ExitStack() as stack:
        work: Work = here
        if not plan.agent.sample_driven:
            stack.enter_context(low_latency_interpreter())
        if len(waiting) > _FEW and (plan.agent.sample_driven or plan.parallel > _FEW):
            work = stack.enter_context(background(__name__, low_priority=not plan.agent.sample_driven))

        def save(planned: PlannedCall, line: Line) -> None:
            _save(folder, plan.agent.scrub, work, planned, line)
            if watcher and watcher.is_decided_after(planned.call):
                dialer.decided = True

        receiver = stack.enter_context(Receiver().listening(plan.traces)) if plan.traces else None
        afterwards = Afterwards(receiver, plan.ask_state)
        parts = plan.agent, plan.parallel, lambda: _begin(folder, info), save, on_progress, afterwards
        is_new = not folder.exists
        dialer = HoldingDialer(hold, *parts, is_new=is_new) if hold else Dialer(*parts, is_new=is_new)
        try:
            run_loop(_in_rounds(dialer, waiting, Searches(plan, folder, info)))
        except SystemExit as error:  # from a task or a constructor of the agent's, which ends the whole loop
            dialer.stopped = f"the agent called sys.exit({error.code!r})"
            if not folder.exists:
                raise InputError(f"No call was made: {plan.agent.scrub(dialer.stopped)}.") from None
    stopped = dialer.stopped and plan.agent.scrub(dialer.stopped)
    return Dialled(
        dialer.retries, dialer.capacity.limit, stopped, decided=dialer.decided or not (calls or hold)
    )


async def _in_rounds(dialer: Dialer, calls: Sequence[PlannedCall], searches: Searches) -> None:
    await dialer.run(calls)
    while searches and not dialer.stopped and (calls := await asyncio.to_thread(searches.next_calls)):
        await dialer.run(calls)


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "onnxruntime", "soxr")}
    return {"talkover": __version__, "python": platform.python_version(), **libraries, "speech": DETECTOR}


def _begin(folder: RunFolder, info: RunInfo) -> None:
    try:
        folder.write_info(info)
    except OSError as error:
        raise folder.unwritable(error) from None


def resumed(folder: RunFolder, new: RunInfo) -> RunInfo:
    """The entry of the run that the folder holds, which must match `new`, or else `new`."""
    if not folder.exists:
        return new
    old = folder.read_info()
    if other := difference(old, new):
        raise cannot_resume(folder.path, other)
    old.calls = [call for call in old.calls if folder.is_finished(call) or not call.follows_up]
    return old


def difference(old: RunInfo, new: RunInfo) -> str | None:
    stored = defaults(STORED) | old.settings  # an earlier release stored fewer
    if other := changed_agent(old.agent, new.agent) or changed_setting(stored, new.settings):
        return other
    before, after = (
        {(c.suite, c.name): (c.mode, c.input) for c in info.calls if not c.follows_up} for info in (old, new)
    )
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            change = "is new" if key not in before else "is left out" if key not in after else "has changed"
            return f"the {key[0]} call '{key[1]}' {change}"
    return None


def _save(
    folder: RunFolder, scrub: Callable[[str], str], work: Work, planned: PlannedCall, line: Line
) -> None:
    tracks = line.tracks()
    events = [event if event["type"] == "line" else _scrubbed(event, scrub) for event in tracks.events]
    failure = line.failure and scrub(line.failure.reason)
    for path in work(_write_call, folder.path, planned.call, tracks._replace(events=events), failure):
        folder.mirror.push(path)


def _write_call(path: Path, call: Call, tracks: Tracks, failure: str | None) -> list[Path]:
    """Gives what it wrote."""
    folder, recording = RunFolder(path), tracks.recording()
    if failure is not None:
        return [folder.save_failure(call, recording, failure)]
    exports = {
        folder.output(name): data
        for name, data in find_suite(call.suite).export_call(call, recording).items()
    }
    for file, data in exports.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(file, data)
    return [*exports, folder.save_call(call, recording, score_recording(call, recording))]


def _scrubbed(value: Any, scrub: Callable[[str], str]) -> Any:
    """An agent may repeat our key in anything that it says."""
    if isinstance(value, dict):
        return {scrub(str(key)): _scrubbed(inner, scrub) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(inner, scrub) for inner in value]
    return scrub(value) if isinstance(value, str) else value
