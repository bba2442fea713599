"""Testing what a model says after an interruption, or scoring its stored replies."""

from pathlib import Path

from talkover.api.recovery.shared import SAMPLING, Options, in_run, local_folder, resolve_judge
from talkover.api.results import publish, read_any_run
from talkover.core.errors import InputError, Interrupted, SettingError, suggest
from talkover.core.files import digest
from talkover.core.progress import OnProgress
from talkover.core.rerun import say_nothing_was_done
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool
from talkover.models.registry import ModelName, resolve_model
from talkover.recovery.plan import MAX_EPOCHS, RecoveryPlan, StoredReplies
from talkover.recovery.scoring.comparison import name_of
from talkover.recovery.scoring.records import read_responses
from talkover.recovery.sets.dataset import load_set
from talkover.report.recovery import write_replies
from talkover.runs.folder import RecoveryRunFolder
from talkover.runs.recovery import run_samples
from talkover.runs.recovery_result import read_samples
from talkover.runs.settings import RunArguments, RunSettings
from talkover.scripts.hub import locate

_ORDERS = ("published", "both")


def run_recovery(arguments: RunArguments) -> Result:
    """Have a model reply at every interruption of a set, and write the run folder. It resumes."""
    pool = RequestPool(arguments.parallel)
    return _run(
        plan_recovery(arguments), local_folder(arguments.out), pool, arguments.on_progress, arguments.name
    )


def plan_recovery(settings: RunSettings) -> RecoveryPlan:
    """Check the models and the set. `repeats` is the epochs."""
    if len(settings.voices) > 1:
        raise SettingError("voices", "can name only one voice for the recovery suite. Make a run for each.")
    model = resolve_model(settings.agent, settings.options or {}, SAMPLING)
    judge = resolve_judge(settings.judge, settings.judge_options)
    data = load_set(
        None if settings.dataset is None else locate(settings.dataset, settings.revision),
        ids=settings.ids,
        input=settings.input,
        audio_dir=_path(settings.audio_dir),
        voice=next(iter(settings.voices), None),
        baseline=_path(settings.baseline),
    )
    return RecoveryPlan(
        model, data, settings.repeats, judge, _both_orders(settings.tf_order), settings.prompt
    )


def dry_run(settings: RunSettings) -> dict[str, object]:
    """The requests that `run_recovery` would make. Nothing is sent or written."""
    RequestPool(settings.parallel)
    plan = plan_recovery(settings)
    replies = len(plan.data.points) * plan.epochs
    verdicts = replies * (1 + bool(plan.data.baseline) * (1 + plan.both_orders)) if plan.judge else 0
    text = (
        f"{len(plan.data.points)} points with {plan.data.input} input: "
        f"{replies} requests to the model, and {verdicts} to the judge."
    )
    return {"points": len(plan.data.points), "requests": {"model": replies, "judge": verdicts}, "text": text}


def score_responses(
    responses: PathName,
    *,
    out: PathName,
    dataset: PathName | None = None,
    revision: str | None = None,
    judge: ModelName | None = None,
    judge_options: Options = None,
    baseline: PathName | None = None,
    tf_order: str = "published",
    parallel: int | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Check and judge the replies in a responses file, and write the run folder `out`. It resumes."""
    path = in_run(Path(responses), "responses.jsonl")
    pool, judging, replies = RequestPool(parallel), resolve_judge(judge, judge_options), read_responses(path)
    data = load_set(
        None if dataset is None else locate(dataset, revision), input="text", baseline=_path(baseline)
    )
    known, answered = {point.id for point in data.points}, {id_ for id_, _ in replies}
    if not known & answered:
        raise InputError(
            f"{path}: none of its replies is for a point of {data.name}. Name theirs with --dataset."
        )
    if (epochs := 1 + max(epoch for _, epoch in replies)) > MAX_EPOCHS:
        raise InputError(f"{path}: has an epoch over the limit of {MAX_EPOCHS}. Count them from 0.")
    notes = [
        f"{count} {what}"
        for count, what in (
            (len(answered - known), "sample ids of the file are not in the set, and are left out."),
            (len(known - answered), "points of the set have no reply in the file."),
        )
        if count
    ]
    model: dict[str, object] = {
        "name": name_of(path),
        "fingerprint": digest(sorted(replies.items())),
        "notes": notes,
    }
    plan = RecoveryPlan(StoredReplies(model, replies), data, epochs, judging, _both_orders(tf_order))
    return _run(plan, local_folder(out), pool, on_progress)


def _run(
    plan: RecoveryPlan, out: Path, pool: RequestPool, on_progress: OnProgress | None, name: str | None = None
) -> Result:
    with RecoveryRunFolder.writing(out) as folder:
        answered_before = Journal(folder.path).usage()
        run_samples(plan, folder, pool, on_progress, name)
        result = publish(run := read_any_run(folder))
        if answered_before and answered_before == result["recovery"]["usage"] and not result["failed"]:
            say_nothing_was_done("No request was made", out, run.info.date)
        write_replies(out, result, read_samples(folder))
    if pool.interrupted:
        raise Interrupted(result)
    return result


def _both_orders(order: str) -> bool:
    if order not in _ORDERS:
        raise InputError(f"--tf-order cannot be '{order}'. {suggest(order, _ORDERS)}")
    return order == "both"


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
