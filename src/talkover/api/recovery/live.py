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
from talkover.runs.folder import RunFolder
from talkover.runs.judging import NO_TYPES, judge_criteria, transcribe_and_judge
from talkover.runs.result import Run
from talkover.runs.settings import ALL, RunArguments
from talkover.suites.conversation.criteria import criteria_of
from talkover.suites.conversation.play import follows_the_agent
from talkover.suites.recovery.score import expectations
from talkover.suites.suite import Call

Step = Callable[[Run], None]  # after a live run's calls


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


def recovery_step(arguments: RunArguments, calls: Sequence[Call]) -> tuple[Step | None, list[str]]:
    """With `--suite all`, if recovery cannot be tested, the rest still is, and a note says why."""
    if arguments.transcribe or arguments.transcribe_model or arguments.judge or arguments.judge_options:
        return _step(arguments, calls), []
    try:
        return _step(arguments, calls) if ALL in arguments.suites else None, []
    except InputError as error:
        return None, [f"What it says after an interruption was not tested. {error}"]


def _step(arguments: RunArguments, calls: Sequence[Call]) -> Step | None:
    """What it needs is checked now, before any call is paid for."""
    judge = resolve_judge(arguments.judge, arguments.judge_options)
    model = os.fspath(arguments.transcribe_model or whisper.DEFAULT_MODEL)
    to_transcribe = any(expectations(call) and not follows_the_agent(call) for call in calls)
    if not (judge or to_transcribe):  # the words were wanted only during the calls
        return None
    local_folder(arguments.out)
    if not any(expectations(call) or criteria_of(call) for call in calls):
        raise InputError(f"There is nothing to judge: {NO_TYPES}")
    if to_transcribe:
        whisper.load(model)

    def step(run: Run) -> None:
        pool = RequestPool(None)
        if judge:
            judge_criteria(
                run.folder, run.outcomes, Client(judge, "judge", Journal(run.folder.path), pool), pool
            )
        if any(score and expectations(call) for call, score in run.outcomes):  # else the result says why
            transcribe_and_judge(run.folder, model, judge, pool, arguments.on_progress)
        if pool.interrupted:
            raise KeyboardInterrupt

    return step
