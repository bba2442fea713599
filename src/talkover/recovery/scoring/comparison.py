"""The analyses over several models: depth, open against closed weights, audio against text, and fillers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import field_validator, model_validator

from talkover.core.errors import InputError, suggest
from talkover.core.result import Summary
from talkover.core.student import t_tail
from talkover.recovery.scoring import statistics
from talkover.recovery.scoring.figures import point_averages
from talkover.recovery.scoring.records import Judgment
from talkover.recovery.scoring.rows import LenientModel, read_rows
from talkover.recovery.scoring.summary import SCORES, observations, summarise

MARGINS = (0.02, 0.03, 0.05)
ALPHA = 0.05


class Facts(LenientModel):
    """A row of the `--models` file."""

    name: str
    family: str | None = None
    weights: Literal["open", "closed"] | None = None
    input: Literal["audio", "text"] | None = None
    model: str | None = None  # the same for its audio run and its text run
    baseline: bool = False

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_column(cls, row: Any) -> Any:
        """Other columns are the user's own."""
        for name in row if isinstance(row, dict) else ():
            close = get_close_matches(name, cls.model_fields, n=1, cutoff=0.8)
            if close and close[0] not in row:
                raise ValueError(f"unknown column '{name}'. Rename it to '{close[0]}'")
        return row

    @field_validator("weights", "input", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


@dataclass(frozen=True)
class Entry:
    facts: Facts
    rows: Sequence[Judgment]


def name_of(path: Path) -> str:
    """A model is named by its file or, where that is a run's, by its folder."""
    return path.resolve().parent.name if path.stem in ("judgments", "responses") else path.stem


def read_facts(path: Path, names: Sequence[str]) -> dict[str, Facts]:
    found: dict[str, Facts] = {}
    runs: dict[tuple[str, str | None], str] = {}
    for place, facts in read_rows(path, Facts):
        facts.name = facts.name.removesuffix(".jsonl")
        if facts.name in found:
            raise InputError(f"{place}: '{facts.name}' is listed twice. Remove one.")
        if facts.model and facts.input and runs.setdefault((facts.model, facts.input), place) != place:
            raise InputError(f"{place}: the model '{facts.model}' has two {facts.input} runs. Rename one.")
        found[facts.name] = facts
    if missing := [name for name in names if name not in found]:
        raise InputError(f"{path}: has no row with the name '{missing[0]}'. {suggest(missing[0], found)}")
    return found


def compare(entries: Sequence[Entry]) -> Summary:
    summaries = {entry.facts.name: summarise(entry.rows) for entry in entries}
    models = [_model(entry.facts, summaries[entry.facts.name].figures) for entry in entries]
    pairs = _pairs(entries)
    # As published, a model counts once, by its audio run.
    twins = {text.facts.name for _, text in pairs}
    for model in models:
        model["has_audio_twin"] = model["name"] in twins
    main = [model for model in models if not model["has_audio_twin"]]
    figures = {
        "models": sorted(models, key=lambda m: (-(m["tf_win_rate"] or {"value": -1})["value"], m["name"])),
        "depth": _depth([m for m in main if not m["baseline"] and m["depth_slope"] is not None]),
        "audio_against_text": {
            f"by_{fact}": _audio_against_text(pairs, fact) for fact in ("family", "weights")
        },
        "filler_by_family": _fillers(main),
    }
    notes = [f"{name}: {note}" for name, summary in summaries.items() for note in summary.notes]
    if len({frozenset(row.sample_id for row in entry.rows) for entry in entries}) > 1:
        notes.append("the models were not all judged on the same points, so their rates are not comparable.")
    incomplete = [f"{name}: {cause}" for name, summary in summaries.items() for cause in summary.incomplete]
    return Summary(figures, notes, incomplete)


def _model(facts: Facts, figures: Mapping[str, Any]) -> dict[str, Any]:
    model = facts.model_dump() | dict(figures)
    if facts.baseline:  # against itself, by definition
        model["tf_win_rate"] = {"value": 0.5, "ci95": None, "n": (figures["rq_pass_rate"] or {"n": 0})["n"]}
    return model


def _pairs(entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    text = {e.facts.model: e for e in entries if e.facts.model and e.facts.input == "text"}
    return [(e, text[e.facts.model]) for e in entries if e.facts.input == "audio" and e.facts.model in text]


def _spread(values: Sequence[float]) -> dict[str, Any] | None:
    return (
        {"n": len(values), "mean": fmean(values), "min": min(values), "max": max(values)} if values else None
    )


def _depth(models: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    slopes = [model["depth_slope"] for model in models]
    closed, open_ = ([m["depth_slope"] for m in models if m["weights"] == w] for w in ("closed", "open"))
    return {
        "slopes": _spread(slopes),
        "negative": sum(slope < 0 for slope in slopes),
        "t_test": statistics.t_test(slopes),
        "closed": _spread(closed),
        "open": _spread(open_),
        "welch": statistics.welch(closed, open_),
    }


def _audio_against_text(pairs: Sequence[tuple[Entry, Entry]], fact: str) -> dict[str, Any]:
    groups = defaultdict(list)
    for pair in pairs:
        if group := getattr(pair[0].facts, fact):
            groups[group].append(pair)
    return {
        group: {"models": len(own), **{axis: _equivalence(own, field) for axis, field in SCORES.items()}}
        for group, own in sorted(groups.items())
    }


def _equivalence(pairs: Sequence[tuple[Entry, Entry]], field: str) -> dict[str, Any] | None:
    differences = []
    for pair in pairs:
        audio, text = (point_averages(observations(entry.rows, field)) for entry in pair)
        differences += [average - text[point] for point, average in audio.items() if point in text]
    if not differences:
        return None
    test = statistics.t_test(differences)
    tost = {f"{margin:g}": statistics.tost(differences, margin) for margin in MARGINS}
    return {
        "difference": fmean(differences),
        "n": len(differences),
        "tost_p": tost,
        "equivalent_at": next((float(m) for m, p in tost.items() if p is not None and p < ALPHA), None),
        "audio_is_worse": test and test | {"p": t_tail(-test["t"], test["df"])},
    }


def _fillers(models: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rates = defaultdict(list)
    for model in models:
        if model["family"] and (rate := model["by_type"].get("filler", {}).get("rq_pass_rate")):
            rates[model["family"]].append(rate["value"])
    return {family: _spread(own) for family, own in sorted(rates.items())}
