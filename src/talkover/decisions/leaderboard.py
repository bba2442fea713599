"""Systems ranked by end of turn, averaged over conditions. Cut-in handling stands apart."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from talkover.core.figures import BOOTSTRAP, Bootstrap, Figure, Sample, Values, ratio
from talkover.core.result import Result, ResultKey, new_result
from talkover.decisions.entrants import Entrant
from talkover.suites.end_of_turn.summary import overall_score
from talkover.suites.interruptions.metrics import BY_KEY
from talkover.suites.part import ENOUGH


class Standing(TypedDict):
    """One system's row."""

    system: str
    model: str | None
    dates: list[str]
    runs: list[str]
    set: Literal["public", "private"]
    overall: Figure | None
    by_condition: dict[str, Figure | None]
    cut_in_handling: Figure | None
    indicative: bool
    private_overall: Figure | None
    public_minus_private: Figure | None
    possibly_tuned: bool | None
    rank: int | None


LEADERBOARD = ResultKey[list[Standing]]("leaderboard")
_COUNTS: tuple[Literal["tp", "fn", "fp", "tn"], ...] = ("tp", "fn", "fp", "tn")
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
    result = new_result("leaderboard", BOOTSTRAP)
    LEADERBOARD.set(result, sorted(rows, key=lambda row: (row["rank"] or np.inf, row["system"])))
    result["notes"] = [note for entrant in entrants for note in entrant.notes]
    if not _same_calls([entrant for entrant in ranked if entrant.calls]):
        result["notes"].insert(
            0, "These systems did not have the same calls and conditions, so ranks are rough."
        )
    return result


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
        "cut_in_handling": cut_in_handling,
        "indicative": indicative,
        "private_overall": None,
        "public_minus_private": None,
        "possibly_tuned": None,
        "rank": None,
    }
    if private and (shared := sorted({call.condition for call in private.calls} & {*conditions})):
        seen, unseen = (_overall_draws(side, shared) for side in (entrant, private))
        # The two sets are independent, so their draws must not move together.
        unseen = np.concatenate([unseen[:1], unseen[:0:-1]]) if len(unseen) == len(seen) else unseen[:1]
        gap = Bootstrap.figure(seen - unseen, _samples(entrant, shared) + _samples(private, shared))
        row["private_overall"], row["public_minus_private"] = _overall(private, shared), gap
        row["possibly_tuned"] = gap["ci95"][0] > 0 if gap and gap["ci95"] and len(unseen) > 1 else None
    return row


def _samples(entrant: Entrant, conditions: Sequence[str]) -> list[Sample]:
    return [
        (c.cluster, 1.0)
        for c in entrant.calls
        if c.condition in conditions
        for _ in range(sum(c.counts[key] for key in _COUNTS))
    ]


def _overall(entrant: Entrant, conditions: Sequence[str]) -> Figure | None:
    return (
        Bootstrap.figure(_overall_draws(entrant, conditions), _samples(entrant, conditions))
        if conditions
        else None
    )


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
    rates, samples, indicative = [], [], False
    for condition in sorted({condition for _, condition, _ in entrant.stimuli}):
        rows = [(script, moment) for script, own, moment in entrant.stimuli if own == condition]
        for metric in _CUT_IN_HANDLING:
            planned = [moment for _, moment in rows if metric.kind and metric.kind.holds(moment)]
            scored = metric.samples(rows)
            rates.append(bootstrap.means(scored))
            samples += scored
            indicative |= len(scored) < ENOUGH * len(planned)
    figure = bootstrap.figure(np.mean(rates, axis=0), samples) if rates else None
    return figure, indicative
