"""A run and its scoring, spread over a cluster. Each worker does what one machine would, on its share."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from talkover.core.errors import InputError
from talkover.core.progress import OnProgress, Progress
from talkover.core.storage import mirrored
from talkover.runs.cluster import map_on
from talkover.runs.folder import RunFolder, RunInfo
from talkover.runs.live import Dialled, describe, dial, difference
from talkover.runs.plan import RunPlan
from talkover.runs.result import rescore
from talkover.suites.suite import Call, Score

_POLL_S = 2.0

# Run on the workers alone, so that only they need the agent's keys.
MakePlan = Callable[[], RunPlan]


class _CalledOff(Exception):
    pass


def describe_on(client: Any, make_plan: MakePlan, location: str | None) -> tuple[RunInfo, bool]:
    """The run's entry, and whether its agent is driven by samples."""
    described: tuple[RunInfo, bool] = client.submit(_describe, make_plan, location, pure=False).result()
    return described


def _describe(make_plan: MakePlan, location: str | None) -> tuple[RunInfo, bool]:
    plan = make_plan()
    return describe(plan, location), plan.agent.sample_driven


def dial_on(
    client: Any,
    make_plan: MakePlan,
    out: str,
    sample_driven: bool,
    parallel: int,
    folder: RunFolder,
    on_progress: OnProgress,
    info: RunInfo,
) -> Dialled:
    """`parallel` is shared out among the workers, since it is the agent's limit and not a machine's."""
    from distributed import Event

    waiting = [call for call in info.calls if not folder.is_finished(call)]
    workers = list(client.nthreads())[: len(waiting) if sample_driven else parallel]
    stop = Event(f"talkover-{uuid.uuid4()}", client=client)
    shares = [
        client.submit(
            partial(_dial_share, make_plan, out, info, waiting[i :: len(workers)], stop.name),
            max(1, len(range(i, parallel, len(workers)))),
            workers=[worker],
            allow_other_workers=True,
            pure=False,
        )
        for i, worker in enumerate(workers)
        if waiting[i:]
    ]
    try:
        while not all(share.done() for share in shares) and not any(s.status == "error" for s in shares):
            time.sleep(_POLL_S)
            folder.mirror.pull()
            done = sum(map(folder.is_finished, waiting))
            on_progress(Progress(done, 0, len(waiting), done / len(waiting)))
        dialled: list[Dialled] = client.gather(shares)
    finally:
        stop.set()  # a task that has started cannot be cancelled, and its calls cost money
        folder.mirror.pull()
    return Dialled(
        retries=sum(share.retries for share in dialled),
        parallel=parallel if sample_driven or not dialled else sum(share.parallel for share in dialled),
        stopped=next((share.stopped for share in dialled if share.stopped), None),
    )


def _dial_share(
    make_plan: MakePlan, out: str, info: RunInfo, calls: Sequence[Call], stop: str, parallel: int
) -> Dialled:
    from distributed import Event, get_client

    plan, called_off, asked = make_plan(), Event(stop, client=get_client()), time.monotonic()
    if other := difference(info, describe(plan, info.location)):
        raise InputError(f"The workers differ: {other}. Give each the same talkover and the same files.")

    def check(_: Progress) -> None:
        nonlocal asked
        if time.monotonic() - asked > _POLL_S:
            asked = time.monotonic()
            if called_off.is_set():
                raise _CalledOff

    with mirrored(out) as mirror:  # pulled anew, so that a share that is run again skips what it had finished
        own = {(call.suite, call.name) for call in calls}
        share = [planned for planned in plan.calls if (planned.call.suite, planned.call.name) in own]
        try:
            return dial(
                RunPlan(plan.agent, share, parallel, plan.settings, plan.dataset),
                RunFolder(mirror),
                check,
                info,
            )
        except _CalledOff:
            return Dialled(0, parallel, None)


def rescore_on(client: Any, out: str, calls: Sequence[Call]) -> Iterator[tuple[Call, Score | str]]:
    return map_on(client, partial(_rescore_one, out), calls)


def _rescore_one(out: str, call: Call) -> Score | str:
    with mirrored(out, pull=False) as mirror:
        return rescore(RunFolder(mirror), call)
