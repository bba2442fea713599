"""A recovery run's samples on disk, and its result from them."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ValidationError

from talkover.core.errors import InputError
from talkover.core.files import read_json, write_json
from talkover.core.result import Result, new_result
from talkover.models.journal import Journal
from talkover.recovery import NAME
from talkover.recovery.scoring import figures
from talkover.recovery.scoring.identical import identical_replies
from talkover.recovery.scoring.records import Judgment
from talkover.recovery.scoring.rows import write_rows
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.scoring.summary import check_figures, summarise
from talkover.runs.folder import RunFolder
from talkover.runs.info import RunInfo

SAMPLES = "samples.json"


class _Samples(BaseModel):
    format: Literal[1] = 1
    samples: list[ReplySample]


def is_recovery(info: RunInfo) -> bool:
    return info.settings.get("suite") == NAME


def write_samples(folder: RunFolder, samples: Sequence[ReplySample]) -> None:
    """And the same in the two published files."""
    write_json(folder.path / SAMPLES, _Samples(samples=list(samples)).model_dump())
    several_epochs = any(sample.epoch for sample in samples)
    for name, rows in (
        ("responses.jsonl", [s.response_row(several_epochs) for s in samples if s.reply is not None]),
        ("judgments.jsonl", [sample.judgment_row() for sample in samples if sample.judgment]),
    ):
        if rows:
            write_rows(folder.path / name, rows)


def read_samples(folder: RunFolder) -> list[ReplySample]:
    if not (path := folder.path / SAMPLES).exists():
        return []
    try:
        return _Samples.model_validate(read_json(path, 2_000_000_000)).samples
    except ValidationError:
        raise InputError(
            f"{path}: is damaged, or from a later talkover. Remove it, and run the same command again."
        ) from None


def recovery_result(folder: RunFolder, info: RunInfo) -> Result:
    if not (samples := read_samples(folder)):
        raise InputError(f"{folder.path}: has no {SAMPLES}. Run the same command again to restore it.")
    settings = info.settings
    named = ("points", "input", "judge", "prompts", "baseline")
    method = ",".join(f"{name}={settings[name]}" for name in named if settings.get(name))
    if effort := (settings.get("judge_options") or {}).get("effort"):
        method += f",effort={effort}"
    result = new_result(f"{NAME}:{method}", str(settings.get("checks")), figures.METHOD)
    result["agent"] = info.agent.get("name")

    summary = summarise([Judgment.model_validate(s.judgment_row()) for s in samples if s.judgment])
    summary.figures.update(
        {
            "planned": len(samples),
            "input": settings.get("input"),
            "judge": settings.get("judge"),
            "checks": check_figures(samples),
            "identical_replies": identical_replies((s.sample_id, s.reply or "") for s in samples),
            "usage": Journal(folder.path).usage(),
        }
    )
    summary.notes.extend(_notes(samples, info))
    result["failed"] = [
        {"id": f"{s.sample_id}_epoch{s.epoch}", "suite": NAME, "reason": s.failed}
        for s in samples
        if s.failed
    ]
    return summary.add_to(result, NAME)


def _notes(samples: Sequence[ReplySample], info: RunInfo) -> list[str]:
    notes = list(info.agent.get("notes", []))
    if not info.settings.get("judge"):
        notes.append("no judge was set, so only the checks in code ran. Add --judge for the scores.")
    elif not info.settings.get("baseline"):
        notes.append("the set has no baseline replies, so task fulfilment is not scored. Add --baseline.")
    if empty := sum(sample.reply == "" for sample in samples):
        notes.append(f"{empty} of the replies came back empty, which is scored as silence.")
    if cut_off := sum(sample.cut_off for sample in samples):
        notes.append(f"{cut_off} replies were cut off at max_tokens. They are scored as they are.")
    return notes
