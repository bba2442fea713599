"""Systems ranked by end of turn, averaged over conditions. Cut-in handling stands apart."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import combinations
from typing import Literal, TypedDict

import numpy as np

from talkover.core.figures import (
    BOOTSTRAP,
    Bootstrap,
    Figure,
    Sample,
    Term,
    Values,
    mean_of_rates,
    ratio,
    widened,
)
from talkover.core.result import Result, new_result
from talkover.core.rows import bounds
from talkover.decisions.entrants import CallCounts, Entrant
from talkover.decisions.estimate import Observation, paired, unpaired
from talkover.suites.end_of_turn.metrics import LATENCY_P50
from talkover.suites.end_of_turn.summary import overall_score
from talkover.suites.interruptions.metrics import BY_KEY
from talkover.suites.metric import AnyMetric, Rows
from talkover.suites.part import ENOUGH
from talkover.suites.summary import compute_figures


class Standing(TypedDict):
    """One system's row."""

    system: str
    model: str | None
    dates: list[str]
    runs: list[str]
    set: Literal["public", "private"]
    overall: Figure | None
    by_condition: dict[str, Figure | None]
    latency_p50_ms: Figure | None
    cut_in_handling: Figure | None
    stop_p50_ms: Figure | None
    indicative: bool
    private_overall: Figure | None
    public_minus_private: Figure | None
    possibly_tuned: bool | None
    rank: int | None
    tied_with: list[str]  # the systems whose overall score these calls cannot tell from its own


_COUNTS: tuple[Literal["tp", "fn", "fp", "tn"], ...] = ("tp", "fn", "fp", "tn")
_TAIL = 0.025
_CUT_IN_HANDLING = (BY_KEY["cut_in.stop_rate"], BY_KEY["backchannel.continuation_rate"])


def leaderboard(entrants: Sequence[Entrant]) -> Result:
    private = {entrant.key: entrant for entrant in entrants if entrant.private}
    public = {entrant.key: entrant for entrant in entrants if not entrant.private}
    ranked = list((private | public).values())
    rows = [_row(entrant, None if entrant.private else private.get(entrant.key)) for entrant in ranked]
    scores = [round(row["overall"]["value"], 9) for row in rows if row["overall"]]
    for row in rows:
        row["rank"] = (
            1 + sum(s > round(row["overall"]["value"], 9) for s in scores) if row["overall"] else None
        )
    for (one, row), (other, other_row) in combinations(zip(ranked, rows, strict=True), 2):
        if row["overall"] and other_row["overall"] and not _differ(one, other):
            row["tied_with"].append(other.name)
            other_row["tied_with"].append(one.name)
    result = new_result("leaderboard", BOOTSTRAP)
    result["leaderboard"] = sorted(rows, key=lambda row: (row["rank"] or np.inf, row["system"]))
    result["notes"] = [note for entrant in entrants for note in entrant.notes]
    result["notes"] += [
        f"{entrant.name} has no end-of-turn calls to rank it by. For conversations, use talkover compare."
        for entrant in ranked
        if not (entrant.calls or entrant.stimuli)
    ]
    if not _same_calls([entrant for entrant in ranked if entrant.calls]):
        result["notes"].insert(
            0, "These systems did not have the same calls and conditions, so ranks are rough."
        )
    return result


def _differ(one: Entrant, other: Entrant) -> bool:
    """By the test of `compare`: paired on the calls that both had, unless those are few."""
    own = [{(call.cluster, call.condition) for call in entrant.calls} for entrant in (one, other)]
    shared = own[0] & own[1]
    if 2 * len(shared) >= min(map(len, own)):
        estimate = paired(_shares(one, shared), _shares(other, shared), None, is_rate=False)
    else:
        estimate = unpaired(_shares(one, own[0]), _shares(other, own[1]), None, is_rate=False)
    return bool(estimate and estimate.significant_sign(_TAIL))


def _shares(entrant: Entrant, chosen: Collection[tuple[Hashable, str]]) -> list[Observation]:
    """One value for each script in a voice, whose mean is the overall score of the chosen calls."""
    calls = [call for call in entrant.calls if (call.cluster, call.condition) in chosen]
    moves: dict[Hashable, float] = dict.fromkeys((call.cluster for call in calls), 0.0)
    overall = 0.0
    for term, counts in _rates(calls):
        overall += term.weight * term.rate
        for cluster, right, n in counts:
            moves[cluster] += term.weight * (right - term.rate * n) / term.n
    return [Observation(cluster, None, overall + len(moves) * move) for cluster, move in moves.items()]


def _rates(calls: Sequence[CallCounts]) -> Iterator[tuple[Term, list[tuple[Hashable, int, int]]]]:
    """Each rate in the overall score, with how many each call had right, and of how many."""
    conditions = dict.fromkeys(call.condition for call in calls)
    for condition in conditions:
        own = [(call.cluster, call.counts) for call in calls if call.condition == condition]
        replies: list[tuple[Hashable, int, int]] = [(key, c["tp"], c["tp"] + c["fn"]) for key, c in own]
        pauses: list[tuple[Hashable, int, int]] = [(key, c["tn"], c["tn"] + c["fp"]) for key, c in own]
        rates = [(counts, n) for counts in (replies, pauses) if (n := sum(n for *_, n in counts))]
        for counts, n in rates:
            yield Term(1 / len(rates) / len(conditions), sum(right for _, right, _ in counts) / n, n), counts


def _same_calls(entrants: Sequence[Entrant]) -> bool:
    """Where a run does not say its scripts and voices, only their number can be compared."""
    conditions = {frozenset(call.condition for call in entrant.calls) for entrant in entrants}
    clusters = {frozenset(call.cluster for call in entrant.calls) for entrant in entrants}
    named = {own for own in clusters if all(voice for _, voice in own)}
    return max(len(conditions), len({len(own) for own in clusters}), len(named)) <= 1


def _row(entrant: Entrant, private: Entrant | None) -> Standing:
    conditions = sorted({call.condition for call in entrant.calls})
    cut_in_handling, indicative = _cut_in_handling(entrant)
    row: Standing = {
        "system": entrant.name,
        "model": entrant.model,
        "dates": sorted(entrant.dates),
        "runs": entrant.runs,
        "set": "private" if entrant.private else "public",
        "overall": _overall(entrant, conditions),
        "by_condition": {condition: _overall(entrant, [condition]) for condition in conditions},
        "latency_p50_ms": _pooled(LATENCY_P50, entrant.turns),
        "cut_in_handling": cut_in_handling,
        "stop_p50_ms": _pooled(BY_KEY["cut_in.stop_p50_ms"], [(s, m) for s, _, m in entrant.stimuli]),
        "indicative": indicative,
        "private_overall": None,
        "public_minus_private": None,
        "possibly_tuned": None,
        "rank": None,
        "tied_with": [],
    }
    if private and (shared := sorted({call.condition for call in private.calls} & {*conditions})):
        seen, unseen = (_overall_draws(side, shared) for side in (entrant, private))
        # The two sets are independent, so their draws must not move together.
        unseen = np.concatenate([unseen[:1], unseen[:0:-1]]) if len(unseen) == len(seen) else unseen[:1]
        gap = Bootstrap.figure(seen - unseen, _samples(entrant, shared) + _samples(private, shared))
        gap = widened(
            gap, [*_terms(entrant, shared), *(t._replace(weight=-t.weight) for t in _terms(private, shared))]
        )
        row["private_overall"], row["public_minus_private"] = _overall(private, shared), gap
        row["possibly_tuned"] = ends[0] > 0 if gap and (ends := bounds(gap)) and len(unseen) > 1 else None
    return row


def _pooled(metric: AnyMetric, rows: Rows) -> Figure | None:
    """Over all conditions."""
    clusters = sorted({cluster for cluster, _ in rows}, key=str)
    return metric.figure(compute_figures([metric], rows, Bootstrap(clusters))) if rows else None


def _samples(entrant: Entrant, conditions: Sequence[str]) -> list[Sample]:
    return [
        (c.cluster, 1.0)
        for c in entrant.calls
        if c.condition in conditions
        for _ in range(sum(c.counts[key] for key in _COUNTS))
    ]


def _terms(entrant: Entrant, conditions: Sequence[str]) -> list[Term]:
    return [term for term, _ in _rates([call for call in entrant.calls if call.condition in conditions])]


def _overall(entrant: Entrant, conditions: Sequence[str]) -> Figure | None:
    if not conditions:
        return None
    figure = Bootstrap.figure(_overall_draws(entrant, conditions), _samples(entrant, conditions))
    return widened(figure, _terms(entrant, conditions))


def _overall_draws(entrant: Entrant, conditions: Sequence[str]) -> Values:
    """The same draw of scripts and voices for every condition."""
    bootstrap = Bootstrap(sorted({call.cluster for call in entrant.calls}))
    overall = []
    for condition in conditions:
        calls = [call for call in entrant.calls if call.condition == condition]
        tp, fn, fp, tn = (bootstrap.sums((c.cluster, c.counts[k]) for c in calls) for k in _COUNTS)
        rows = [ratio(tp, tp + fn), ratio(tn, fp + tn)]
        overall.append(overall_score([row for row in rows if not np.isnan(row[0])] or rows))
    return np.asarray(np.mean(overall, axis=0))


def _cut_in_handling(entrant: Entrant) -> tuple[Figure | None, bool]:
    """The mean of the raw stop and continuation rates, as published, and whether too few were scored."""
    bootstrap = Bootstrap(sorted({script for script, _, _ in entrant.stimuli}))
    groups, indicative = [], False
    for condition in sorted({condition for _, condition, _ in entrant.stimuli}):
        rows = [(script, moment) for script, own, moment in entrant.stimuli if own == condition]
        for metric in _CUT_IN_HANDLING:
            planned = [moment for _, moment in rows if metric.kind and metric.kind.holds(moment)]
            scored = metric.samples(rows)
            groups.append(scored)
            indicative |= len(scored) < ENOUGH * len(planned)
    if not groups:
        return None, indicative
    rates = np.mean([bootstrap.means(group) for group in groups], axis=0)
    figure = bootstrap.figure(rates, [sample for group in groups for sample in group])
    return widened(figure, mean_of_rates(groups)), indicative
