"""Recovery in live calls: what the agent was heard to say after each interruption."""

import os
from collections.abc import Callable, Sequence

from talkover.api.recovery.shared import Options, local_folder, resolve_judge
from talkover.api.results import publish, read_any_run
from talkover.audio import transcribe as whisper
from talkover.core.errors import InputError, Interrupted
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.models.client import Client
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool
from talkover.models.registry import ModelName
from talkover.recovery.live.call_criteria import criteria_of, judge_calls
from talkover.recovery.live.score import expectations
from talkover.recovery.live.step import NO_TYPES, transcribe_and_judge
from talkover.runs.folder import RunFolder
from talkover.runs.result import Run
from talkover.runs.settings import RunArguments
from talkover.suites.conversation.play import follows_the_agent
from talkover.suites.suite import Call


def score_live_recovery(
    run: PathName,
    *,
    transcribe: str | None = None,
    judge: ModelName | None = None,
    judge_options: Options = None,
    parallel: int | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Transcribe what the agent said round each typed moment of an interruptions run, and judge it.

    The words and verdicts stay in the run folder. `transcribe` names a Whisper model.
    """
    folder, pool = RunFolder(local_folder(run)), RequestPool(parallel)
    judging = resolve_judge(judge, judge_options)
    folder.read_info()
    with folder.locked():
        transcribe_and_judge(folder, transcribe, judging, pool, on_progress)
        result = publish(read_any_run(folder))
    if pool.interrupted:
        raise Interrupted(result)
    return result


def live_recovery_step(arguments: RunArguments, calls: Sequence[Call]) -> Callable[[Run], None]:
    """The same as a step of a live run. What it needs is checked now, before any call is paid for."""
    judge = resolve_judge(arguments.judge, arguments.judge_options)
    model = os.fspath(arguments.transcribe_model or whisper.DEFAULT_MODEL)
    to_transcribe = any(expectations(call) and not follows_the_agent(call) for call in calls)
    if not (judge or to_transcribe):  # the words were wanted only during the calls
        return lambda run: None
    local_folder(arguments.out)
    if not any(expectations(call) or criteria_of(call) for call in calls):
        raise InputError(f"There is nothing to judge: {NO_TYPES}")
    if to_transcribe:
        whisper.load(model)

    def step(run: Run) -> None:
        pool = RequestPool(None)
        if judge:
            judge_calls(
                run.folder, run.outcomes, Client(judge, "judge", Journal(run.folder.path), pool), pool
            )
        if any(score and expectations(call) for call, score in run.outcomes):  # else the result says why
            transcribe_and_judge(run.folder, model, judge, pool, arguments.on_progress)
        if pool.interrupted:
            raise KeyboardInterrupt

    return step


def optional_recovery_step(arguments: RunArguments, calls: Sequence[Call]) -> Callable[[Run], None]:
    """For `--suite all`. If recovery cannot be tested, the rest still is, and a note says why."""
    try:
        return live_recovery_step(arguments, calls)
    except InputError as error:
        note = f"What it says after an interruption was not tested. {error}"
        return lambda run: run.result["notes"].append(note)
