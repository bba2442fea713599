"""Making live calls, and scoring a run again."""

import contextlib
import os
from dataclasses import replace
from functools import partial
from typing import TypedDict

from talkover.api.gating import Gate, read_baseline, with_calls_of
from talkover.api.ramp import climb
from talkover.api.recovery.live import recovery_step
from talkover.api.results import publish, publish_again, read_any_run, with_findings
from talkover.core.errors import Interrupted
from talkover.core.rerun import say_nothing_was_done
from talkover.core.result import Result
from talkover.core.storage import PathName, absolute
from talkover.core.text import pluralise
from talkover.runs.cluster import connect
from talkover.runs.folder import RecoveryRunFolder, RunFolder
from talkover.runs.live import Dialled, LocalCalls, resumed, score_dialled
from talkover.runs.opening import open_run
from talkover.runs.plan import minutes_of, plan_run, ramp_in_words
from talkover.runs.result import Run, read_run, rescore_here, score_again
from talkover.runs.settings import RunArguments, RunSettings
from talkover.runs.spread import ClusterCalls, rescore_on


class Estimate(TypedDict):
    calls: int
    minutes: float
    ids: list[str]
    text: str


def run_live(arguments: RunArguments) -> Result:
    """Plan, dial, score, run the steps after scoring, and publish."""
    arguments, base = _with_baseline(arguments)
    with connect(arguments.cluster) as client:
        calls = ClusterCalls(client, arguments) if client else LocalCalls(arguments)
        gate = Gate(base, arguments, calls.info.calls) if base else None
        step, notes = recovery_step(arguments, calls.info.calls)
        with RunFolder.writing(arguments.out) as folder:
            info, interrupted = resumed(folder, calls.info), False
            info.name, info.stopped_early, info.verdict = arguments.name or info.name, False, None
            finished = sum(map(folder.is_finished, info.calls))
            try:
                if arguments.ramp:
                    dialled = climb(calls, folder, info, arguments.ramp, arguments.on_progress)
                elif isinstance(calls, LocalCalls):
                    dialled = calls.dial(folder, info, gate)
                else:  # a cluster's workers cannot be stopped early, so its gate looks only at the end
                    dialled = calls.dial(folder, info)
            except KeyboardInterrupt:
                if not folder.exists:
                    raise
                dialled, interrupted, step = Dialled(0, calls.info.parallel, None), True, None
            run = score_dialled(folder, dialled)
            if not (interrupted or run.result["failed"]) and len(run.outcomes) == finished:
                say_nothing_was_done("No call was made", arguments.out, run.info.date)
            try:
                if step:
                    step(run)
            except KeyboardInterrupt:
                interrupted = True
            finally:  # the calls' figures are kept, whatever became of the step
                if step:
                    run = replace(read_run(folder, unfinished=dialled.unfinished), info=run.info)
                run.result["notes"] += notes
                result = publish(_judged(with_findings(run), None if interrupted else gate))
    if interrupted:
        raise Interrupted(result)
    return result


def _judged(run: Run, gate: Gate | None) -> Run:
    if gate:
        run.info.verdict = gate.verdict(run)
        with contextlib.suppress(OSError):  # publishing reports a full disk
            run.folder.write_info(run.info)
    return run


def _with_baseline[Settings: RunSettings](settings: Settings) -> tuple[Settings, Run | None]:
    if settings.baseline is None:
        return settings, None
    base = read_baseline(settings)
    return with_calls_of(base, settings), base


def dry_run(settings: RunSettings) -> Estimate:
    """The calls and minutes that `run` would use. Nothing is dialled or written."""
    planned = plan_run(replace(_with_baseline(settings)[0], yes=True))
    lengths = [
        call.expected_s / 60
        for call in planned.calls
        for _ in range(round(call.most_s / call.expected_s) if call.search else 1)
    ]
    minutes = minutes_of(planned.calls)
    waiting = max(sum(lengths) / planned.parallel, *lengths)
    calls = pluralise(len(lengths), "call")
    text = f"{calls}, about {minutes:.0f} minutes of the agent's time if it answers as most do."
    if any(call.search for call in planned.calls):
        text = f"Up to {minutes:.0f} minutes of the agent's time, in about {calls}. Their tools really run."
    if settings.ramp:
        text = ramp_in_words(planned.calls)
    elif not planned.agent.sample_driven:
        text += f" With {planned.parallel} at once, that takes about {max(1, waiting):.0f} min."
    ids = [call.call.name for call in planned.calls]
    return {"calls": len(lengths), "minutes": round(minutes, 1), "ids": ids, "text": text}


def score_run(folder: PathName, *, cluster: str | None = None) -> Result:
    """Score a run again from its audio, and rewrite its result and report."""
    with open_run(folder) as stored, connect(cluster) as client, contextlib.ExitStack() as stack:
        if os.access(stored.path, os.W_OK):  # a read-only run is still scored
            stack.enter_context(stored.locked())
        if isinstance(stored, RecoveryRunFolder):
            return publish_again(read_any_run(stored))
        scorer = partial(rescore_on, client, absolute(folder)) if client else partial(rescore_here, stored)
        return publish_again(with_findings(score_again(stored, scorer)))
