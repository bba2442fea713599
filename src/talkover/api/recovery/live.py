"""Recovery in live calls: what the agent was heard to say after each interruption."""

from collections.abc import Callable
from typing import Any

from talkover.agents.interface import Agent
from talkover.api import live
from talkover.api.live import publish
from talkover.api.recovery.shared import Options, local_folder, resolve_judge
from talkover.audio import transcribe as whisper
from talkover.core.errors import InputError, Interrupted
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.models.pool import RequestPool
from talkover.models.registry import ModelName
from talkover.recovery.live.score import expectations
from talkover.recovery.live.step import NO_TYPES, transcribe_and_judge
from talkover.runs.folder import RunFolder
from talkover.runs.result import read_run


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
    transcribe_and_judge(folder, transcribe, resolve_judge(judge, judge_options), pool, on_progress)
    result = publish(read_run(folder))
    if pool.interrupted:
        raise Interrupted(result)
    return result


def run_with_live_recovery(
    agent: str | Callable[..., Agent],
    *,
    out: PathName,
    transcribe: str | None = None,
    judge: ModelName | None = None,
    judge_options: Options = None,
    location: str | None = None,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Result:
    """`run`, and then `score_live_recovery`. What that needs is checked before any call is paid for."""
    out = local_folder(out)
    resolve_judge(judge, judge_options)
    if not any(expectations(planned.call) for planned in live.plan(agent, **settings).calls):
        raise InputError(f"--transcribe and --judge have nothing to do: {NO_TYPES}")
    whisper.load(transcribe := transcribe or whisper.DEFAULT_MODEL)
    result = live.run_live(
        agent, out=out, location=location, cluster=cluster, on_progress=on_progress, **settings
    )
    if not any(score and expectations(call) for call, score in read_run(RunFolder(out)).outcomes):
        return result  # its calls failed, and it says why
    return score_live_recovery(
        out, transcribe=transcribe, judge=judge, judge_options=judge_options, on_progress=on_progress
    )
