"""The analyses over several models: depth, open against closed weights, audio against text, and fillers."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from statistics import fmean
from typing import Literal, cast

from pydantic import field_validator, model_validator

from talkover.core.errors import InputError, suggest
from talkover.core.result import Summary
from talkover.core.student import t_tail
from talkover.core.typed import Stored
from talkover.recovery.scoring import statistics
from talkover.recovery.scoring.figures import PointFigure, point_averages
from talkover.recovery.scoring.records import Judgment
from talkover.recovery.scoring.rows import LenientModel, read_rows
from talkover.recovery.scoring.statistics import TTest
from talkover.recovery.scoring.summary import SCORES, RecoveryFigures, observations, summarise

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

    @field_validator("family", "model")
    @classmethod
    def _composed(cls, text: str | None) -> str | None:
        """Rows are grouped by these, so an accent must have one form."""
        return text and unicodedata.normalize("NFC", text)

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_column(cls, row: object) -> object:
        """Other columns are the user's own."""
        names = list(row) if isinstance(row, dict) else []
        for name in names:
            close = get_close_matches(name, cls.model_fields, n=1, cutoff=0.8)
            if close and close[0] not in names:
                raise ValueError(f"unknown column '{name}'. Rename it to '{close[0]}'")
        return row

    @field_validator("weights", "input", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value


@dataclass(frozen=True)
class Entry:
    facts: Facts
    rows: Sequence[Judgment]


class ModelFigures(RecoveryFigures):
    """With the model's `Facts`."""

    name: str
    family: str | None
    weights: str | None
    model: str | None
    baseline: bool
    has_audio_twin: bool


class Range(Stored):
    n: int
    mean: float
    min: float
    max: float


class DepthFigures(Stored):
    slopes: Range | None
    negative: int
    t_test: TTest | None
    closed: Range | None
    open: Range | None
    welch: TTest | None


class Equivalence(Stored):
    difference: float
    n: int
    tost_p: dict[str, float | None]  # by margin
    equivalent_at: float | None
    audio_is_worse: TTest | None


class AudioAgainstText(Stored):
    models: int
    tf: Equivalence | None
    rq: Equivalence | None


class ComparisonFigures(Stored):
    models: list[ModelFigures]
    depth: DepthFigures
    audio_against_text: dict[str, dict[str, AudioAgainstText]]  # by the fact that groups them, and by group
    filler_by_family: dict[str, Range]


def quality_after(model: RecoveryFigures, type_: str) -> PointFigure | None:
    return model["by_type"][type_]["rq_pass_rate"] if type_ in model["by_type"] else None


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


def compare(entries: Sequence[Entry]) -> Summary[ComparisonFigures]:
    summaries = {entry.facts.name: summarise(entry.rows) for entry in entries}
    models = [_model(entry.facts, summaries[entry.facts.name].figures) for entry in entries]
    pairs = _pairs(entries)
    # As published, a model counts once, by its audio run.
    twins = {text.facts.name for _, text in pairs}
    for model in models:
        model["has_audio_twin"] = model["name"] in twins
    main = [model for model in models if not model["has_audio_twin"]]
    figures: ComparisonFigures = {
        "models": sorted(
            models, key=lambda m: (-m["tf_win_rate"]["value"] if m["tf_win_rate"] else 1, m["name"])
        ),
        "depth": _depth([m for m in main if not m["baseline"]]),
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


def _model(facts: Facts, figures: RecoveryFigures) -> ModelFigures:
    model = cast(ModelFigures, {**facts.model_dump(), **figures})
    if facts.baseline:  # against itself, by definition
        points = figures["rq_pass_rate"]["n"] if figures["rq_pass_rate"] else 0
        model["tf_win_rate"] = {"value": 0.5, "ci95": None, "n": points}
    return model


def _pairs(entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    text = {e.facts.model: e for e in entries if e.facts.model and e.facts.input == "text"}
    return [(e, text[e.facts.model]) for e in entries if e.facts.input == "audio" and e.facts.model in text]


def _range(values: Sequence[float]) -> Range:
    return {"n": len(values), "mean": fmean(values), "min": min(values), "max": max(values)}


def _depth(models: Sequence[ModelFigures]) -> DepthFigures:
    known = [(m["weights"], m["depth_slope"]) for m in models if m["depth_slope"] is not None]
    slopes = [slope for _, slope in known]
    closed, open_ = ([slope for weights, slope in known if weights == w] for w in ("closed", "open"))
    return {
        "slopes": _range(slopes) if slopes else None,
        "negative": sum(slope < 0 for slope in slopes),
        "t_test": statistics.t_test(slopes),
        "closed": _range(closed) if closed else None,
        "open": _range(open_) if open_ else None,
        "welch": statistics.welch(closed, open_),
    }


def _audio_against_text(pairs: Sequence[tuple[Entry, Entry]], fact: str) -> dict[str, AudioAgainstText]:
    groups = defaultdict(list)
    for pair in pairs:
        if group := getattr(pair[0].facts, fact):
            groups[group].append(pair)
    return {
        group: {
            "models": len(own),
            "tf": _equivalence(own, SCORES["tf"]),
            "rq": _equivalence(own, SCORES["rq"]),
        }
        for group, own in sorted(groups.items())
    }


def _equivalence(pairs: Sequence[tuple[Entry, Entry]], field: str) -> Equivalence | None:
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
        "audio_is_worse": {**test, "p": t_tail(-test["t"], test["df"])} if test else None,
    }


def _fillers(models: Sequence[ModelFigures]) -> dict[str, Range]:
    rates = defaultdict(list)
    for model in models:
        if model["family"] and (rate := quality_after(model, "filler")):
            rates[model["family"]].append(rate["value"])
    return {family: _range(own) for family, own in sorted(rates.items())}
