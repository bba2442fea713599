"""One model's figures: overall, by type and by depth."""

from collections.abc import Sequence
from typing import NotRequired

from talkover.core.result import Summary
from talkover.core.typed import Stored
from talkover.models.journal import Usage
from talkover.recovery.scoring.checks import CHECKS
from talkover.recovery.scoring.figures import PointFigure, PointValue, figure
from talkover.recovery.scoring.identical import IdenticalReplies
from talkover.recovery.scoring.records import Judgment
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.scoring.statistics import logistic_slope
from talkover.recovery.sets.conversations import TYPES

AXES = {"tf": "task fulfilment", "rq": "recovery quality"}
SCORES = {"tf": "tf_win_score", "rq": "rq_pass"}
ENOUGH = 0.8  # of the rows
_BIN = 5


class Scores(Stored):
    tf_win_rate: PointFigure | None
    rq_pass_rate: PointFigure | None
    rq_avg_score: PointFigure | None


class CheckFigures(Stored):
    pass_rate: PointFigure | None
    by_check: dict[str, PointFigure | None]
    by_type: dict[str, PointFigure]
    repeated_share: PointFigure | None


class RecoveryFigures(Scores):
    tf_win_rate_both_orders: NotRequired[PointFigure | None]
    tf_order_agreement: NotRequired[PointFigure | None]
    by_type: dict[str, Scores]
    by_depth: dict[str, Scores]
    depth_slope: float | None
    judged: int
    unscored: dict[str, int]  # by axis
    # A run has these, and a file of judgments does not.
    planned: NotRequired[int]
    input: NotRequired[str | None]
    judge: NotRequired[str | None]
    checks: NotRequired[CheckFigures]
    identical_replies: NotRequired[IdenticalReplies]
    usage: NotRequired[dict[str, Usage]]


def observations(rows: Sequence[Judgment], field: str) -> list[PointValue]:
    return [_observed(row, value) for row in rows if (value := getattr(row, field)) is not None]


def _observed(row: Judgment, value: float) -> PointValue:
    return PointValue(row.sample_id, row.conversation_id or "", row.epoch or 0, value)


def depth_slope(rows: Sequence[Judgment]) -> float | None:
    """The change in the log-odds of a win with each turn of depth."""
    known = [(r.turn_depth, r.tf_win_score) for r in rows if r.turn_depth is not None]
    scored = [(depth, won) for depth, won in known if won is not None]
    return logistic_slope([depth for depth, _ in scored], [won for _, won in scored])


def _figures(rows: Sequence[Judgment]) -> Scores:
    return {
        "tf_win_rate": figure(observations(rows, "tf_win_score")),
        "rq_pass_rate": figure(observations(rows, "rq_pass")),
        "rq_avg_score": figure(observations(rows, "rq_score"), is_rate=False),
    }


def summarise(rows: Sequence[Judgment]) -> Summary[RecoveryFigures]:
    types = dict.fromkeys([*TYPES, *(row.interruption_type for row in rows if row.interruption_type)])
    by_type = {name: [row for row in rows if row.interruption_type == name] for name in types}
    by_depth: dict[int, list[Judgment]] = {}
    for row in rows:
        if row.turn_depth is not None:
            by_depth.setdefault(row.turn_depth // _BIN * _BIN, []).append(row)
    # An axis that no row mentions was not asked for, which is not the same as unscored.
    asked = [axis for axis, field in SCORES.items() if any(field in row.model_fields_set for row in rows)]
    unscored = {axis: sum(getattr(row, SCORES[axis]) is None for row in rows) for axis in asked}
    overall = _figures(rows)
    figures: RecoveryFigures = {
        "tf_win_rate": overall["tf_win_rate"],
        "rq_pass_rate": overall["rq_pass_rate"],
        "rq_avg_score": overall["rq_avg_score"],
        "by_type": {name: _figures(own) for name, own in by_type.items() if own},
        "by_depth": {f"{low}-{low + _BIN - 1}": _figures(own) for low, own in sorted(by_depth.items())},
        "depth_slope": depth_slope(rows),
        "judged": len(rows),
        "unscored": unscored,
    }
    _add_both_orders(figures, rows)
    summary = Summary(figures)
    for axis, count in unscored.items():
        text = f"{count} of {len(rows)} replies have no verdict on {AXES[axis]}"
        if len(rows) - count < ENOUGH * len(rows):
            summary.incomplete.append(f"{text}, which is too many to trust the rest.")
        elif count:
            summary.notes.append(f"{text}, and are left out of it.")
    if contrary := sum(map(_contradicts_itself, rows)):
        summary.notes.append(f"in {contrary} rows rq_pass contradicts the criteria. It is taken as stored.")
    return summary


def _add_both_orders(figures: RecoveryFigures, rows: Sequence[Judgment]) -> None:
    pairs = [
        (row, row.tf_win_score, row.tf_swapped_win_score)
        for row in rows
        if row.tf_win_score is not None and row.tf_swapped_win_score is not None
    ]
    if pairs:
        figures["tf_win_rate_both_orders"] = figure([_observed(row, (a + b) / 2) for row, a, b in pairs])
        figures["tf_order_agreement"] = figure([_observed(row, a == b) for row, a, b in pairs])


def _contradicts_itself(row: Judgment) -> bool:
    if row.rq_pass is None or not isinstance(row.rq_assessments, list) or not row.rq_assessments:
        return False
    return bool(row.rq_pass) != all(isinstance(a, dict) and a.get("met") for a in row.rq_assessments)


def check_figures(samples: Sequence[ReplySample]) -> CheckFigures:
    """Each check's pass rate, over the replies that it applies to."""
    replied = [sample for sample in samples if sample.reply is not None]

    def rate(values: Sequence[tuple[ReplySample, float | None]], is_rate: bool = True) -> PointFigure | None:
        seen = [PointValue(s.sample_id, s.conversation_id, s.epoch, v) for s, v in values if v is not None]
        return figure(seen, is_rate=is_rate)

    passes = [(sample, all(sample.checks.values())) for sample in replied]
    by_type = {name: rate([pair for pair in passes if pair[0].interruption_type == name]) for name in TYPES}
    return {
        "pass_rate": rate(passes),
        "by_check": {name: rate([(s, s.checks.get(name)) for s in replied]) for name in CHECKS},
        "by_type": {name: found for name, found in by_type.items() if found},
        "repeated_share": rate([(sample, sample.repeated_share) for sample in replied], is_rate=False),
    }
