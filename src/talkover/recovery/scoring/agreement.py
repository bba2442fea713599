"""How far a judge agrees with a second one, or with a user's own labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from talkover.core.errors import InputError, suggest
from talkover.core.result import Summary
from talkover.core.typed import Stored
from talkover.recovery.scoring import statistics
from talkover.recovery.scoring.comparison import name_of
from talkover.recovery.scoring.figures import PointFigure, PointValue, figure
from talkover.recovery.scoring.records import Judgment, Label, read_labels
from talkover.recovery.scoring.summary import SCORES

Pair = tuple[Judgment, float, float]  # the first judge's row, its verdict and the other's


class Agreement(Stored):
    pairs: int
    agreement: float
    agreement_by_point: PointFigure | None
    kappa: float | None
    rates: dict[str, list[float]]  # by model: the first rater's, and the other's
    spearman: float | None
    pearson: float | None
    line: statistics.FittedLine | None


class AgreementFigures(Stored):
    tf: Agreement | None
    rq: Agreement | None


def read_other_rater(paths: Sequence[Path], names: Sequence[str]) -> dict[str, list[Label]]:
    """By model: the one that a row or its file names, or else the only one."""
    labels = defaultdict(list)
    for path in paths:
        for label in read_labels(path):
            name = label.model or name_of(path)
            if name not in names and (len(names) > 1 or len(paths) > 1):
                raise InputError(
                    f"{path}: '{name}' is not among the models. {suggest(name, names)} "
                    "Name the file as that model's judgments are named, or give it a model column."
                )
            labels[name].append(label)
    if len(names) == 1:
        if len(labels) > 1 and names[0] not in labels:
            raise InputError(f"{paths[0]}: has no model '{names[0]}'. {suggest(names[0], labels)}")
        return {names[0]: labels.get(names[0]) or next(iter(labels.values()))}
    return labels


def agree(
    first: Mapping[str, Sequence[Judgment]], other: Mapping[str, Sequence[Label]]
) -> Summary[AgreementFigures]:
    """Rows are paired by model, sample and epoch."""
    pairs: dict[str, dict[str, list[Pair]]] = {axis: defaultdict(list) for axis in SCORES}
    unmatched = 0
    for name, labels in other.items():
        rows = {row.key: row for row in first[name]}
        for label in labels:
            if (row := rows.get(label.key)) is None:
                unmatched += 1
                continue
            for axis, field in SCORES.items():
                if (a := getattr(row, field)) is not None and (b := getattr(label, field)) is not None:
                    pairs[axis][name].append((row, a, b))
    if not any(pairs.values()):
        raise InputError("No row of --against has a verdict on a sample_id and epoch that was judged.")
    notes = [f"{unmatched} rows of --against match no judgment, and are left out."] if unmatched else []
    return Summary(AgreementFigures(tf=_axis(pairs["tf"]), rq=_axis(pairs["rq"])), notes)


def _axis(by_model: Mapping[str, list[Pair]]) -> Agreement | None:
    pairs = [pair for own in by_model.values() for pair in own]
    if not pairs:
        return None
    same = [PointValue(r.sample_id, r.conversation_id or "", 0, a == b) for r, a, b in pairs]
    first = [fmean(a for _, a, _ in own) for own in by_model.values()]
    second = [fmean(b for _, _, b in own) for own in by_model.values()]
    return {
        "pairs": len(pairs),
        "agreement": fmean(seen.value for seen in same),
        "agreement_by_point": figure(same),
        "kappa": statistics.kappa([a for _, a, _ in pairs], [b for _, _, b in pairs]),
        "rates": {name: [a, b] for name, a, b in zip(by_model, first, second, strict=True)},
        "spearman": statistics.spearman(first, second),
        "pearson": statistics.pearson(first, second),
        "line": statistics.line(first, second),
    }
