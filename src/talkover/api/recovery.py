"""Testing what a model says after an interruption, and scoring stored replies and judgments."""

import contextlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from talkover.agents.chat.client import Client
from talkover.agents.chat.journal import Journal
from talkover.agents.chat.registry import ChatModel, ModelName, resolve_model
from talkover.agents.chat.traffic import Traffic
from talkover.agents.interface import Agent
from talkover.agents.wire import dig
from talkover.api import running
from talkover.api.running import Names, listed, publish
from talkover.audio import transcribe as whisper
from talkover.core.errors import InputError, Interrupted, suggest
from talkover.core.files import digest, read_json, write_json
from talkover.core.progress import OnProgress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName, as_url
from talkover.report.recovery import write_comparison, write_replies
from talkover.runs.folder import RunFolder
from talkover.runs.recovery import MAX_EPOCHS, RecoveryPlan, StoredReplies, run_samples
from talkover.runs.recovery_live import NO_TYPES, hear_and_judge
from talkover.runs.recovery_result import read_samples
from talkover.runs.result import read_run
from talkover.scripts.hub import locate
from talkover.suites.recovery import NAME, checks, figures, judges
from talkover.suites.recovery.agreement import agree, read_other_rater
from talkover.suites.recovery.comparison import Entry, Facts, compare, name_of, read_facts
from talkover.suites.recovery.dataset import load_set
from talkover.suites.recovery.live import expectations
from talkover.suites.recovery.records import read_judgments, read_responses
from talkover.suites.recovery.summary import summarise
from talkover.suites.recovery.trial import plan_trials, summarise_trials

Options = Mapping[str, Any] | None
Paths = PathName | Sequence[PathName]

SAMPLING = {"temperature": 1.0, "top_p": 0.9, "max_tokens": 4096}  # as published
_ORDERS = ("published", "both")


def run_recovery(
    agent: ModelName,
    *,
    out: PathName,
    parallel: int | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Result:
    """Have a model reply at every interruption of a set, and write the run folder `out`. It resumes.

    `agent` and `judge` are names such as `"openai:gpt-audio-1.5"`, or functions from a list of chat messages
    to text. `settings` are those of `plan_recovery`.
    """
    traffic = Traffic(parallel)
    return _run(plan_recovery(agent, **settings), local_folder(out), traffic, on_progress)


def plan_recovery(
    agent: ModelName,
    *,
    options: Options = None,
    dataset: PathName | None = None,
    revision: str | None = None,
    ids: Names = (),
    repeats: int = 1,
    input: str | None = None,
    audio_dir: PathName | None = None,
    voices: Names = (),
    prompt: str | None = None,
    judge: ModelName | None = None,
    judge_options: Options = None,
    baseline: PathName | None = None,
    tf_order: str = "published",
) -> RecoveryPlan:
    """Check the models and the set. Each setting is the flag of the same name; `repeats` is the epochs."""
    if not 1 <= repeats <= MAX_EPOCHS:
        raise InputError(f"--repeats cannot be {repeats}. Choose from 1 to {MAX_EPOCHS}.")
    if len(voice := listed(voices)) > 1:
        raise InputError("The recovery suite takes one --voice. Make a run for each.")
    model, judging = resolve_model(agent, options or {}, SAMPLING), resolve_judge(judge, judge_options)
    data = load_set(
        None if dataset is None else locate(dataset, revision),
        ids=listed(ids),
        input=input,
        audio_dir=_path(audio_dir),
        voice=next(iter(voice), None),
        baseline=_path(baseline),
    )
    return RecoveryPlan(model, data, repeats, judging, _both_orders(tf_order), prompt)


def dry_run(agent: ModelName, *, parallel: int | None = None, **settings: Any) -> dict[str, Any]:
    """The requests that `run_recovery` would make. Nothing is sent or written."""
    Traffic(parallel)
    plan = plan_recovery(agent, **settings)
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
    path = _in_run(Path(responses), "responses.jsonl")
    traffic, judging, replies = Traffic(parallel), resolve_judge(judge, judge_options), read_responses(path)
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
    model = {"name": name_of(path), "fingerprint": digest(sorted(replies.items())), "notes": notes}
    plan = RecoveryPlan(StoredReplies(model, replies), data, epochs, judging, _both_orders(tf_order))
    return _run(plan, local_folder(out), traffic, on_progress)


def score_recovery(
    judgments: Paths, *, models: PathName | None = None, against: Paths = (), out: PathName | None = None
) -> Result:
    """Sum up judgment files, one a model. With `out`, write the result and a report in that folder.

    `models` is a table of facts about them, and `against` holds another judge's files or a user's labels.
    """
    paths = _files(judgments)
    names = [name_of(path) for path in paths]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two files are named '{twice[0]}'. Rename one, or give a second judge's files to --against."
        )
    rows = {name: read_judgments(path) for name, path in zip(names, paths, strict=True)}
    facts = {} if models is None else read_facts(Path(models), names)
    result = new_result(f"{NAME}:judgments", figures.METHOD)
    if len(names) == 1:
        result["agent"] = names[0]
        summarise(rows[names[0]]).add_to(result, NAME)
    else:
        entries = [Entry(facts.get(name) or Facts(name=name), rows[name]) for name in names]
        compare(entries).add_to(result, "recovery-comparison")
    if against:
        agree(rows, read_other_rater(_files(against), names)).add_to(result, "recovery-agreement")
    if out is not None:
        _save(local_folder(out), result)
    return result


def _save(folder: Path, result: Result) -> None:
    file = folder / "result.json"
    earlier = dig(read_json(file), "signature") if file.is_file() else result["signature"]
    if RunFolder(folder).exists or earlier != result["signature"]:
        raise InputError(
            f"{folder}: holds another kind of result, which would be lost. Choose another --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    write_json(file, result)
    write_comparison(folder, result)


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
    folder, traffic = RunFolder(local_folder(run)), Traffic(parallel)
    hear_and_judge(folder, transcribe, resolve_judge(judge, judge_options), traffic, on_progress)
    result = publish(read_run(folder))
    if traffic.interrupted:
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
    if not any(expectations(planned.call) for planned in running.plan(agent, **settings).calls):
        raise InputError(f"--transcribe and --judge have nothing to do: {NO_TYPES}")
    whisper.load(transcribe := transcribe or whisper.DEFAULT_MODEL)
    result = running.run(
        agent, out=out, location=location, cluster=cluster, on_progress=on_progress, **settings
    )
    if not any(score and expectations(call) for call, score in read_run(RunFolder(out)).outcomes):
        return result  # its calls failed, and it says why
    return score_live_recovery(
        out, transcribe=transcribe, judge=judge, judge_options=judge_options, on_progress=on_progress
    )


def score_judge(
    judge: ModelName | None = None,
    *,
    judge_options: Options = None,
    out: PathName | None = None,
    parallel: int | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Measure a judge, and the checks in code, on the built-in good and bad replies.

    `out` keeps the judge's answers, so that the same folder resumes.
    """
    traffic, judging, trials = Traffic(parallel), resolve_judge(judge, judge_options), plan_trials()
    method = f"judge={judging.name},prompts={judges.PROMPTS}" if judging else "no-judge"
    result = new_result(f"judge-trial:{method}", checks.METHOD, figures.METHOD)
    usage = {}
    if judging:
        with (
            tempfile.TemporaryDirectory()
            if out is None
            else contextlib.nullcontext(local_folder(out)) as folder
        ):
            Path(folder).mkdir(parents=True, exist_ok=True)
            client = Client(judging, "judge", paid := Journal(Path(folder)), traffic)
            traffic.run(lambda trial: trial.judge(client), trials, on_progress, lambda t: bool(t.failed))
        if not (usage := paid.usage()) and not traffic.interrupted:
            raise InputError(f"No request was answered: {traffic.stopped_by or trials[0].failed}.")
        result["failed"] = [
            {"id": trial.point.id, "reason": traffic.stopped_by or trial.failed}
            for trial in trials
            if trial.failed
        ]
    summarise_trials(trials, judged=bool(judging)).add_to(result, "judge-trial")["judge_trial"]["usage"] = (
        usage
    )
    if traffic.interrupted:
        raise Interrupted(result)
    return result


def local_folder(name: PathName) -> Path:
    """The journal of requests is added to line by line, which an object store cannot do."""
    if url := as_url(name):
        raise InputError(f"{url}: recovery needs a folder on this machine. Use one, and copy it afterwards.")
    return Path(name)


def resolve_judge(judge: ModelName | None, options: Options) -> ChatModel | None:
    if judge is None and options:
        raise InputError("--judge-option needs a judge. Add one, such as --judge openai:gpt-5.4-mini.")
    return None if judge is None else resolve_model(judge, options or {})


def _run(plan: RecoveryPlan, out: Path, traffic: Traffic, on_progress: OnProgress | None) -> Result:
    folder = RunFolder(out)
    run_samples(plan, folder, traffic, on_progress)
    result = publish(read_run(folder))
    write_replies(out, result, read_samples(folder))
    if traffic.interrupted:
        raise Interrupted(result)
    return result


def _both_orders(order: str) -> bool:
    if order not in _ORDERS:
        raise InputError(f"--tf-order cannot be '{order}'. {suggest(order, _ORDERS)}")
    return order == "both"


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)


def _in_run(path: Path, name: str) -> Path:
    return path / name if RunFolder(path).exists else path


def _files(names: Paths) -> list[Path]:
    """A run stands for its judgments, and any other folder for its JSON Lines files."""
    found = []
    for name in names if isinstance(names, Sequence) and not isinstance(names, str) else [names]:
        path = _in_run(Path(name), "judgments.jsonl")
        found += sorted(path.glob("[!.]*.jsonl")) or [path] if path.is_dir() else [path]
    if not found:
        raise InputError("There are no judgments to score. Name a file.")
    return list(dict.fromkeys(found))
