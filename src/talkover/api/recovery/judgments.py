"""Summing up stored judgments, and measuring a judge."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from talkover.api.recovery.shared import Options, in_run, local_folder, resolve_judge
from talkover.core.errors import InputError, Interrupted
from talkover.core.files import dig, read_json
from talkover.core.outputs import check_output, write_result
from talkover.core.progress import OnProgress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.models.client import Client
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool
from talkover.models.registry import ModelName
from talkover.recovery import NAME
from talkover.recovery.scoring import checks, figures, judges
from talkover.recovery.scoring.agreement import agree, read_other_rater
from talkover.recovery.scoring.comparison import Entry, Facts, compare, name_of, read_facts
from talkover.recovery.scoring.records import read_judgments
from talkover.recovery.scoring.summary import summarise
from talkover.recovery.scoring.trial import plan_trials, summarise_trials
from talkover.report.recovery import write_comparison
from talkover.runs.folder import RunFolder

Paths = PathName | Sequence[PathName]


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
    check_output(file, folder / "report.html")
    earlier = dig(read_json(file), "signature") if file.is_file() else result["signature"]
    if RunFolder(folder).exists or earlier != result["signature"]:
        raise InputError(
            f"{folder}: holds another kind of result, which would be lost. Choose another --out."
        )
    write_result(file, result)
    write_comparison(folder, result)


def _files(names: Paths) -> list[Path]:
    """A run stands for its judgments, and any other folder for its JSON Lines files."""
    found = []
    for name in names if isinstance(names, Sequence) and not isinstance(names, str) else [names]:
        path = in_run(Path(name), "judgments.jsonl")
        found += sorted(path.glob("[!.]*.jsonl")) or [path] if path.is_dir() else [path]
    if not found:
        raise InputError("There are no judgments to score. Name a file.")
    return list(dict.fromkeys(found))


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
    pool, judging, trials = RequestPool(parallel), resolve_judge(judge, judge_options), plan_trials()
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
            client = Client(judging, "judge", journal := Journal(Path(folder)), pool)
            pool.run(lambda trial: trial.judge(client), trials, on_progress, lambda t: bool(t.failed))
        if not (usage := journal.usage()) and not pool.interrupted:
            raise InputError(f"No request was answered: {pool.stopped_by or trials[0].failed}.")
        result["failed"] = [
            {"id": trial.point.id, "reason": pool.stopped_by or trial.failed}
            for trial in trials
            if trial.failed
        ]
    summarise_trials(trials, usage, judged=bool(judging)).add_to(result, "judge-trial")
    if pool.interrupted:
        raise Interrupted(result)
    return result
