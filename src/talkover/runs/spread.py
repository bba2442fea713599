"""A run and its scoring, spread over a cluster. Each worker does what one machine would, on its share."""

import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from talkover.agents.identity import file_hashes
from talkover.agents.python import files_of
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress, Progress
from talkover.core.storage import absolute
from talkover.runs.cluster import map_on
from talkover.runs.folder import RunFolder
from talkover.runs.holding import Hold
from talkover.runs.info import RunInfo
from talkover.runs.live import Dialled, describe, dial, difference, is_settled
from talkover.runs.plan import RunPlan, plan_run, ramp_in_words
from talkover.runs.result import rescore
from talkover.runs.settings import RunArguments
from talkover.suites.suite import Call, CallScore

_POLL_S, _READY_S = 2.0, 120.0
_PATHS = ("dataset", "scripts", "cache_dir")


class _Cancelled(Exception):
    pass


class _Place(NamedTuple):
    """A worker's, in one level of a ramp."""

    at_once: int
    worker: int
    workers: int


class ClusterCalls:
    """A run's calls, planned and made on the workers alone, so that only they need the agent's keys."""

    def __init__(self, client: Any, arguments: RunArguments) -> None:
        paths = {name: getattr(arguments, name) for name in _PATHS}
        local: dict[str, Any] = {name: absolute(p) for name, p in paths.items() if p and Path(p).exists()}
        self._client, self._on_progress = client, arguments.on_progress or (lambda _: None)
        self._arguments = replace(
            arguments, out=absolute(arguments.out), on_progress=None, judge=None, judge_options=None, **local
        )
        described: tuple[RunInfo, bool, str] = client.submit(_describe, self._arguments, pure=False).result()
        self.info, self._sample_driven, self.ramp_in_words = described
        # A class or function of a script reaches the workers as code alone, so only we can see its file.
        if callable(arguments.agent) and (files := files_of(arguments.agent)):
            self.info.agent.setdefault("files", file_hashes(files))

    def dial(self, folder: RunFolder, info: RunInfo) -> Dialled:
        return self.hold(folder, info, 0, self._on_progress)

    def hold(self, folder: RunFolder, info: RunInfo, at_once: int, on_progress: OnProgress) -> Dialled:
        """One level of a ramp, or with 0 a whole run.

        The workers share the calls at once, since those are the agent's limit and not a machine's.
        """
        from distributed import Event

        client, parallel = self._client, at_once or self.info.parallel
        waiting = [
            call for call in info.calls if call.at_once == at_once and not is_settled(folder, info, call)
        ]
        workers = list(client.nthreads())[: len(waiting) if self._sample_driven else parallel]
        stop = Event(f"talkover-{uuid.uuid4()}", client=client)
        # In a ramp, calls are dealt out place by place. A worker that gets none still fills its places.
        own = [
            [call for n, call in enumerate(waiting) if (n % parallel if at_once else n) % len(workers) == i]
            for i in range(len(workers))
        ]
        shares = [
            client.submit(
                partial(_dial_share, self._arguments, info, own[i], stop.name),
                max(1, len(range(i, parallel, len(workers)))),
                _Place(at_once, i, len(workers)) if at_once else None,
                workers=[worker],
                allow_other_workers=True,
                pure=False,
            )
            for i, worker in enumerate(workers)
            if own[i] or at_once
        ]
        try:
            while not all(share.done() for share in shares) and not any(s.status == "error" for s in shares):
                time.sleep(_POLL_S)
                finished = (share.result() for share in shares if share.status == "finished")
                if at_once and any(share.stopped for share in finished):
                    stop.set()  # or the others would wait for it
                folder.mirror.pull()
                done = sum(is_settled(folder, info, call) for call in waiting)
                on_progress(Progress(done, 0, len(waiting), done / len(waiting)))
            dialled: list[Dialled] = client.gather(shares)
        finally:
            stop.set()  # a task that has started cannot be cancelled, and its calls cost money
            folder.mirror.pull()
        return Dialled(
            retries=sum(share.retries for share in dialled),
            parallel=parallel if self._sample_driven or not dialled else sum(s.parallel for s in dialled),
            stopped=next((share.stopped for share in dialled if share.stopped), None),
        )


def _describe(arguments: RunArguments) -> tuple[RunInfo, bool, str]:
    plan = plan_run(arguments)
    return describe(plan, arguments.location), plan.agent.sample_driven, ramp_in_words(plan.calls)


def _dial_share(
    arguments: RunArguments,
    info: RunInfo,
    calls: Sequence[Call],
    stop: str,
    parallel: int,
    place: _Place | None,
) -> Dialled:
    from distributed import Event, get_client

    plan, cancelled, asked = plan_run(arguments), Event(stop, client=get_client()), time.monotonic()
    if other := difference(info, describe(plan, info.location)):
        raise InputError(f"The workers differ: {other}. Give each the same talkover and the same files.")

    def check(_: Progress) -> None:
        nonlocal asked
        if time.monotonic() - asked > _POLL_S:
            asked = time.monotonic()
            if cancelled.is_set():
                raise _Cancelled

    own = {(call.suite, call.name) for call in calls}
    share = [planned for planned in plan.calls if (planned.call.suite, planned.call.name) in own]
    # Pulled anew, so that a share that is run again skips what it had finished.
    with RunFolder.on_worker(arguments.out, pull=True) as folder:
        try:
            hold = _together(plan, stop, place) if place else None
            return dial(replace(plan, calls=share, parallel=parallel), folder, check, info, hold=hold)
        except _Cancelled:
            return Dialled(0, parallel, None)


def _together(plan: RunPlan, name: str, place: _Place) -> Hold:
    """The workers begin at once, and each fills its places until all have ended their own calls."""
    from distributed import Event, get_client

    ready, ended = (
        [Event(f"{name}-{state}-{number}", client=get_client()) for number in range(place.workers)]
        for state in ("ready", "ended")
    )
    ready[place.worker].set()
    if not all(event.wait(_READY_S) for event in ready):
        raise InputError(
            "A ramp needs all the cluster's workers at once, and one is busy. Wait for its work to end."
        )

    def is_over() -> bool:
        ended[place.worker].set()
        return all(event.is_set() for event in ended)

    return Hold([planned for planned in plan.calls if planned.call.at_once == place.at_once], is_over)


def rescore_on(client: Any, out: str, calls: Sequence[Call]) -> Iterator[tuple[Call, CallScore | str]]:
    return map_on(client, partial(_rescore_one, out), calls)


def _rescore_one(out: str, call: Call) -> CallScore | str:
    with RunFolder.on_worker(out) as folder:
        return rescore(folder, call)
