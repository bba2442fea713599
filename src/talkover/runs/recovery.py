"""A recovery run, kept in a run folder that resumes."""

import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import cast

from talkover.core.errors import InputError
from talkover.core.progress import OnProgress
from talkover.core.result import NOT_FINISHED
from talkover.core.resume import cannot_resume, changed_agent, changed_setting, keep_first_fingerprints
from talkover.core.version import __version__
from talkover.models.client import Client
from talkover.models.journal import JOURNAL, Journal
from talkover.models.pool import RequestPool
from talkover.models.registry import ChatModel
from talkover.recovery.plan import RecoveryPlan, replier
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.scoring.score import Scorer
from talkover.runs.folder import RunFolder
from talkover.runs.info import RunInfo, StoredAgent
from talkover.runs.recovery_result import SAMPLES, is_recovery, read_samples, write_samples

_JUDGING = ("judge", "judge_fingerprint", "baseline", "prompts")  # may change until there is a verdict
_MAY_CHANGE = ("repeats", "tf_order", "checks", "dataset", "judge_options")  # on resuming


def run_samples(
    plan: RecoveryPlan, folder: RunFolder, pool: RequestPool, on_progress: OnProgress | None, name: str | None
) -> None:
    jobs = plan.jobs()
    samples = [sample for _, sample in jobs]
    if folder.exists:
        models = [model.description for model in (plan.model, plan.judge) if model]
        keep_first_fingerprints(folder.read_info().agent, *models)
    info = RunInfo(
        name=name,
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        agent=cast(StoredAgent, plan.model.description),
        settings=plan.settings(),
        calls=[],
        parallel=pool.parallel,
        versions={"talkover": __version__, "python": platform.python_version()},
    )
    with folder.locked():
        is_new = not folder.exists
        if not is_new:
            _check_resumable(folder, old := folder.read_info(), info)
            info.date, info.name = old.date, name or old.name
        folder.write_info(info)
        if is_new:
            write_samples(folder, samples)
        journal = Journal(folder.path)
        judge = Client(plan.judge, "judge", journal, pool) if plan.judge else None
        model = Client(plan.model, "model", journal, pool) if isinstance(plan.model, ChatModel) else None
        scorer = Scorer(
            plan.data, replier(plan, model), judge, plan.both_orders, plan.replies_are_transcribed
        )
        pool.run(lambda job: scorer.score(*job), jobs, on_progress, lambda job: bool(job[1].failed))
        samples = [sample.model_copy() for sample in samples]  # after Ctrl-C, a thread may still be at work
        if not journal.usage() and (cause := _why_no_answer(plan, samples, pool)):
            for name in ("run.json", SAMPLES, JOURNAL) if is_new else ():
                (folder.path / name).unlink(missing_ok=True)
            raise InputError(f"No request was answered: {cause}")
        for sample in samples:
            if pool.stopped_by and sample.failed == NOT_FINISHED:
                sample.failed = f"not finished, since the run stopped: {pool.stopped_by}"
        write_samples(folder, samples)
        if notes := [note for client in (model, judge) if client for note in client.notes()]:
            info.agent["notes"] = [*info.agent.get("notes", []), *notes]
        info.model = used["model"] if (used := journal.usage().get("model")) else None
        folder.write_info(info)


def _why_no_answer(plan: RecoveryPlan, samples: Sequence[ReplySample], pool: RequestPool) -> str | None:
    cause = pool.stopped_by or next((s.failed for s in samples if s.failed != NOT_FINISHED), None)
    hint = " If the model takes no audio, add --input text." if plan.data.input == "audio" else ""
    return cause and f"{cause}.{hint}"


def _check_resumable(folder: RunFolder, old: RunInfo, new: RunInfo) -> None:
    if difference := _difference(old, new):
        raise cannot_resume(folder.path, difference)
    verdicts = (s.judgment.get(name) for s in read_samples(folder) for name in ("tf_win_score", "rq_pass"))
    if changed_setting(old.settings, new.settings, ignore=_MAY_CHANGE) and any(
        v is not None for v in verdicts
    ):
        raise InputError(
            f"{folder.path}: holds a run judged by {old.settings.get('judge')}, with other settings. "
            "Use the same to resume it, or judge its replies anew: "
            f"talkover score recovery --responses {folder.path / 'responses.jsonl'}"
        )


def _difference(old: RunInfo, new: RunInfo) -> str | None:
    if not is_recovery(old):
        return "it is a run of live calls"
    was, now = old.settings, new.settings
    drops_an_order = was.get("tf_order") == "both" and now["tf_order"] != "both"
    if was.get("repeats", 0) > now["repeats"] or drops_an_order:
        return "it has more epochs or both orders, which would be lost"
    return changed_agent(old.agent, new.agent) or changed_setting(was, now, ignore=_MAY_CHANGE + _JUDGING)
