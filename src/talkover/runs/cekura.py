"""A run folder of Cekura's harness: reading it, and working its stored figures out again."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, cast

from pydantic import NonNegativeFloat

from talkover.core.errors import InputError
from talkover.core.figures import Bootstrap, Values, in_id_order
from talkover.core.files import dig
from talkover.core.grouping import grouped
from talkover.core.result import Summary
from talkover.core.validation import validate
from talkover.runs.cekura_files import StoredFigure, compared, failure_notes, stored_file
from talkover.scripts.dataset import Dataset
from talkover.scripts.manifest import NAME as MANIFEST
from talkover.scripts.manifest import file_sha256
from talkover.scripts.tags import dataset_tags
from talkover.suites.breakdown import NO_GROUP
from talkover.suites.end_of_turn.kinds import Negative, Positive
from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
from talkover.suites.end_of_turn.predictions import check_calls, predicted_moments, read_predictions
from talkover.suites.end_of_turn.summary import overall_score, summarise_moments
from talkover.suites.moment import Moment

_BLOCKS = {"caller": (1,), "agent": (2,), "all": (1, 2)}
_TASKS = {"eot": ("turn_end", "pause"), "int": ("interruption", "non_interruption")}
_ROWS = {  # the scorecard's, with each one's task and rate
    "pause_handling": ("eot", "fp_rate"),
    "turn_taking": ("eot", "recall"),
    "interruption_handling": ("int", "recall"),
    "backchannel_handling": ("int", "fp_rate"),
}

Calls = Mapping[str, Sequence[Moment]]
Report = Mapping[str, object]  # a part of report.json, in its keys


def predictions_path(folder: Path) -> Path:
    named = dig(stored_file(folder, "run.json"), "files", "predictions")
    found = [folder / Path(named.replace("\\", "/")).name] if isinstance(named, str) else []
    found = found or sorted(folder.glob("predictions*.json"))
    if len(found) != 1:
        raise InputError(
            f"{folder}: needs one predictions file, or a run.json that names it. Name a run's folder."
        )
    return found[0]


def rescore(folder: Path, dataset: Dataset) -> dict[str, Calls]:
    """The moments of exactly the calls in its predictions, for each block of speakers."""
    used = dig(stored_file(folder, "run.json"), "dataset", "manifest", "sha256")
    manifest = dataset.folder / MANIFEST
    if used and (not manifest.is_file() or file_sha256(manifest) != used):
        raise InputError(
            f"{manifest}: is not the manifest that {folder} was run on (its hash differs, or it is missing). "
            "Name the same revision of the same dataset."
        )
    predictions = read_predictions(path := predictions_path(folder))
    check_calls(path, predictions, dataset, ())
    caller, agent = (predicted_moments(dataset, path, predictions, _BLOCKS[b]) for b in ("caller", "agent"))
    return {"caller": caller, "agent": agent, "all": {id_: caller[id_] + agent[id_] for id_ in caller}}


def reproduce(folder: Path, dataset: Dataset) -> tuple[Summary[EndOfTurnFigures], list[StoredFigure]]:
    """The headline figures, and each stored number beside ours."""
    moments = rescore(folder, dataset)
    stored = {name: stored_file(folder, name) for name in ("report.json", "run.json")}
    weights = stored_weights(folder, stored["report.json"])
    blocks = {name: _block(calls, weights) for name, calls in moments.items()}
    breakdowns = _breakdowns(moments, dataset, dig(stored["report.json"], "breakdowns") or {}, weights)
    ours = {
        "report.json": {
            "conversations_scored": len(moments["all"]),
            "aggregate": blocks["all"]["aggregate"],
            "per_conversation": blocks["all"]["per_conversation"],
            "blocks": blocks,
            "breakdowns": breakdowns,
        },
        "run.json": {"scores": blocks["all"]["aggregate"]},
    }
    notes = failure_notes(stored["run.json"])
    if len(set(weights.values())) > 1:
        notes.append(
            "its stored overall scores are weighted, and were checked so. The one shown is not weighted."
        )
    return Summary(summarise_moments(list(moments["caller"].items())), notes), list(compared(stored, ours))


def stored_weights(folder: Path, report: object) -> dict[str, float]:
    """Of the scorecard's rows in its overall score."""
    stored = dig(report, "scorecard_weights") or {}
    return dict.fromkeys(_ROWS, 1.0) | validate(
        dict[str, NonNegativeFloat], stored, f"{folder / 'report.json'}: scorecard_weights"
    )


def _breakdowns(
    moments: Mapping[str, Calls], dataset: Dataset, stored: object, weights: Mapping[str, float]
) -> Report:
    """Along the axes that the stored ones have."""
    tags = dataset.tags()

    def group_of(axis: str, id_: str) -> str:
        own = tags.get(id_, {})
        return str((dataset_tags(own)["voice"] if axis == "caller_voice" else own.get(axis)) or NO_GROUP)

    breakdowns: dict[str, dict[str, object]] = {}
    for axis in stored if isinstance(stored, dict) and tags else []:
        for group, ids in grouped(moments["all"], partial(group_of, axis)).items():
            blocks = {
                name: _block({id_: calls[id_] for id_ in ids}, weights) for name, calls in moments.items()
            }
            breakdowns.setdefault(axis, {})[group] = {
                key: {name: block[part] for name, block in blocks.items()}
                for key, part in (("blocks", "aggregate"), ("scorecard", "scorecard"), ("ci95", "ci95"))
            }
    return breakdowns


def _block(calls: Calls, weights: Mapping[str, float]) -> Report:
    """One block of Cekura's report."""
    draws = _draws(calls)
    rows = {
        row: 1 - draws[task].scores[rate] if rate == "fp_rate" else draws[task].scores[rate]
        for row, (task, rate) in _ROWS.items()
    }
    if defined := [row for row, values in rows.items() if weights[row] and not math.isnan(values[0])]:
        mean_weight = fmean(weights[row] for row in defined)
        rows["overall"] = overall_score([rows[row] * (weights[row] / mean_weight) for row in defined])
    scorecard: dict[str, dict[str, object]] = {
        row: {"value": _point(values), "ci95": _interval(values)} for row, values in rows.items()
    }
    for row, (task, rate) in _ROWS.items():
        counts = ("tp", "fn") if rate == "recall" else ("fp", "tn")
        scorecard[row]["n"] = sum(draws[task].scores[count][0] for count in counts)
    latency = draws["eot"].latency_ms
    scorecard["turn_taking"]["latency_ms"] = {
        "n": draws["eot"].scores["tp"][0],
        "p50": {"value": _point(latency["p50"]), "ci95": _interval(latency["p50"])},
        "p90": {"value": _point(latency["p90"])},
    }
    return {
        "aggregate": _each(draws, _point),
        "per_conversation": {id_: _each(_draws({id_: own}), _point) for id_, own in calls.items()},
        "ci95": _each(draws, _interval),
        "scorecard": scorecard,
    }


class _TaskDraws(NamedTuple):
    scores: dict[str, Values]  # the rates and the counts
    latency_ms: dict[str, Values]


def _draws(calls: Calls) -> dict[str, _TaskDraws]:
    bootstrap, draws = Bootstrap(in_id_order(calls)), {}
    rows = [(id_, moment) for id_, own in calls.items() for moment in own]
    for task, (positive, negative) in _TASKS.items():
        hits = [(id_, cast(Positive, m)["latency_ms"]) for id_, m in rows if m["kind"] == positive]
        alarms = [
            (id_, cast(Negative, m)["false_alarm_s"] is not None) for id_, m in rows if m["kind"] == negative
        ]
        latencies = [(id_, ms) for id_, ms in hits if ms is not None]
        caught = [(id_, ms is not None) for id_, ms in hits]
        scores = {
            "recall": bootstrap.means(caught),
            "fp_rate": bootstrap.means(alarms),
            "tp": bootstrap.sums(caught),
            "fn": bootstrap.counts(caught) - bootstrap.sums(caught),
            "fp": bootstrap.sums(alarms),
            "tn": bootstrap.counts(alarms) - bootstrap.sums(alarms),
        }
        draws[task] = _TaskDraws(scores, {f"p{q}": bootstrap.percentiles(latencies, q) for q in (10, 50, 90)})
    return draws


def _each(draws: Mapping[str, _TaskDraws], change: Callable[[Values], object]) -> Report:
    return {
        task: {name: change(values) for name, values in scores.items()}
        | {"latency_ms": {name: change(values) for name, values in latency_ms.items()}}
        for task, (scores, latency_ms) in draws.items()
    }


def _point(values: Values) -> float | None:
    return None if math.isnan(values[0]) else float(values[0])


def _interval(values: Values) -> dict[str, float] | None:
    if not (bounds := Bootstrap.interval(values)):
        return None
    return {"lo": bounds[0], "hi": bounds[1], "draws_defined": int((values[1:] == values[1:]).sum())}
