"""A recovery run, kept in a run folder that resumes."""

import platform
from collections.abc import Sequence
from datetime import UTC, datetime

from talkover.core.errors import InputError
from talkover.core.progress import OnProgress
from talkover.core.result import NOT_FINISHED
from talkover.core.version import __version__
from talkover.models import journal
from talkover.models.client import Client
from talkover.models.journal import Journal
from talkover.models.traffic import Traffic
from talkover.recovery.run.requests import RecoveryPlan, replier
from talkover.recovery.run.result import SAMPLES, is_recovery, read_samples, write_samples
from talkover.recovery.scoring.samples import Sample
from talkover.recovery.scoring.score import Examiner
from talkover.runs.folder import RunFolder, RunInfo

_JUDGING = ("judge", "judge_fingerprint", "baseline", "prompts")
_FREE = ("repeats", "tf_order", "checks", "dataset", "judge_options")  # they may change on resuming


def run_samples(
    plan: RecoveryPlan, folder: RunFolder, traffic: Traffic, on_progress: OnProgress | None
) -> None:
    jobs = plan.jobs()
    samples = [sample for _, sample in jobs]
    info = RunInfo(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        agent=plan.model.description,
        settings=plan.settings(),
        calls=[],
        parallel=traffic.parallel,
        versions={"talkover": __version__, "python": platform.python_version()},
    )
    with folder.locked():
        is_new = not folder.exists
        if not is_new:
            info.date = _resumable(folder, info).date
        folder.write_info(info)
        if is_new:
            write_samples(folder, samples)
        paid = Journal(folder.path)
        judge = Client(plan.judge, "judge", paid, traffic) if plan.judge else None
        examiner = Examiner(plan.data, replier(plan, paid, traffic), judge, plan.both_orders)
        traffic.run(lambda job: examiner.examine(*job), jobs, on_progress, lambda job: bool(job[1].failed))
        samples = [sample.model_copy() for sample in samples]  # after Ctrl-C, a thread may still be at work
        if not paid.usage() and (cause := _why_nothing(plan, samples, traffic)):
            for name in ("run.json", SAMPLES, journal.NAME) if is_new else ():
                (folder.path / name).unlink(missing_ok=True)
            raise InputError(f"No request was answered: {cause}")
        for sample in samples:
            if traffic.stopped_by and sample.failed == NOT_FINISHED:
                sample.failed = f"not finished, since the run stopped: {traffic.stopped_by}"
        write_samples(folder, samples)
        info.model = paid.usage().get("model", {}).get("model")
        folder.write_info(info)


def _why_nothing(plan: RecoveryPlan, samples: Sequence[Sample], traffic: Traffic) -> str | None:
    cause = traffic.stopped_by or next((s.failed for s in samples if s.failed != NOT_FINISHED), None)
    hint = " If the model takes no audio, add --input text." * (plan.data.input == "audio")
    return cause and f"{cause}. Check the name, the address and the key.{hint}"


def _resumable(folder: RunFolder, new: RunInfo) -> RunInfo:
    old = folder.read_info()
    if difference := _difference(folder, old, new):
        raise InputError(f"{folder.path}: holds a run {difference}")
    return old


def _difference(folder: RunFolder, old: RunInfo, new: RunInfo) -> str | None:
    fix = "Use the same settings to resume it, or choose another --out."
    if not is_recovery(old):
        return f"of live calls. {fix}"
    if old.agent.get("fingerprint") != new.agent["fingerprint"]:
        return f"of another model, or with other options: {old.agent.get('name')}. {fix}"
    was, now = old.settings, new.settings
    if was.get("repeats", 0) > now["repeats"] or (was.get("tf_order"), now["tf_order"]) == (
        "both",
        "published",
    ):
        return f"with more epochs or both orders, which would be lost. {fix}"
    changed = [name for name in now if name not in _FREE and was.get(name) != now[name]]
    if other := [name for name in changed if name not in _JUDGING]:
        return f"that differs in its {other[0]}. {fix}"
    verdicts = (s.judgment.get(name) for s in read_samples(folder) for name in ("tf_win_score", "rq_pass"))
    if changed and any(verdict is not None for verdict in verdicts):
        return (
            f"judged by {was.get('judge')}, with other settings than now. Use the same to resume it, or "
            f"judge its replies anew: talkover score recovery --responses {folder.path / 'responses.jsonl'}"
        )
    return None
