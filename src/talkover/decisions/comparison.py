"""Two runs of the same calls: for each figure better, worse, or not enough evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, Literal

import numpy as np
from typing_extensions import TypedDict

from talkover.core.errors import InputError
from talkover.core.result import Result, ResultKey, new_result
from talkover.decisions.measures import Measure, Observations, compared_measures, observe
from talkover.decisions.paired import Pairs
from talkover.runs.result import Run
from talkover.suites.metric import AnyMetric
from talkover.suites.registry import AnySuite, by_suite
from talkover.suites.suite import Outcome

Verdict = Literal["better", "worse", "not enough evidence"]
BETTER: Final = "better"
WORSE: Final = "worse"
UNCLEAR: Final = "not enough evidence"
FALSE_ALARMS = 0.05  # over all the gated figures together
MARGIN_MS = 20.0  # one frame: a smaller shift is no change
_ROUND_TRIP_MS = 20.0


class Difference(TypedDict):
    base: float
    new: float
    difference: float
    interval: list[float | None] | None
    repeats_needed: int | None


class ComparedFigure(Difference):
    verdict: Verdict
    gated: bool
    n: int


class ChangedMoment(TypedDict):
    change: Verdict
    figure: str
    call: str
    kind: str
    id: str | None
    text: str | None
    at_s: float | None
    duration_s: float | None
    base_at_s: float | None
    base: float
    new: float


class Differences(TypedDict):
    level: float
    figures: dict[str, ComparedFigure]
    changed: list[ChangedMoment]


class Comparison(Differences):
    base: str
    new: str


COMPARISON = ResultKey[Comparison]("comparison")


def compare_runs(base: Run, new: Run) -> Result:
    if difference := _other_stimuli(base, new):
        raise InputError(
            f"{base.folder.path} and {new.folder.path} cannot be compared: {difference}. "
            "Run both with the same --suite, --scripts, --dataset, --ids, --voice and --condition."
        )
    suites = _suites(base.outcomes)
    if not (measures := [measure for suite in suites for measure in compared_measures(suite)]):
        raise InputError(f"{base.folder.path}: has no figures that can be compared.")
    result = new_result(new.result["signature"])
    differences = compare_outcomes(base.outcomes, new.outcomes)
    result["notes"] += _warnings(base, new)
    for run in (base, new):
        result["incomplete"] += [f"{run.folder.path}: {cause}" for cause in run.result["incomplete"]]
        result["failed"] += [failure | {"run": str(run.folder.path)} for failure in run.result["failed"]]
    # A silent agent waits through every pause, which is not "better".
    unscored = [suite for suite in suites if _has_no_score(suite, base) or _has_no_score(suite, new)]
    for measure in measures:
        if measure.part in unscored:
            differences["figures"].pop(measure.name, None)
    result["incomplete"] += _too_few_pairs(measures, base, differences)
    return COMPARISON.set(result, {"base": str(base.folder.path), "new": str(new.folder.path), **differences})


def _suites(outcomes: Sequence[Outcome]) -> list[AnySuite]:
    return [suite for suite, _ in by_suite(outcomes)]


def _has_no_score(suite: AnySuite, run: Run) -> bool:
    own = [outcome for outcome in run.outcomes if suite.covers(outcome.call.suite)]
    return bool(run.result["incomplete"] and suite.summarise(own).incomplete)


def _too_few_pairs(measures: Sequence[Measure], base: Run, differences: Differences) -> Iterator[str]:
    """Moments that the new run lost could hide a regression."""
    for measure in measures:
        if measure.metric.controls and (kind := measure.metric.kind):
            scored = len(observe(measure, base.outcomes).values)
            figure = differences["figures"].get(measure.name)
            if (paired := figure["n"] if figure else 0) < scored / 2:
                yield f"Only {paired} of the base's {scored} {kind.label.lower()}s were scored in both runs."


def compare_outcomes(base: Sequence[Outcome], new: Sequence[Outcome], *, details: bool = True) -> Differences:
    """`details` adds the intervals of times, the repeats needed and the moments that changed."""
    seen = {m: (observe(m, base), observe(m, new)) for s in _suites(base) for m in compared_measures(s)}
    paired = {m: pairs for m, (old, now) in seen.items() if (pairs := Pairs(old.values, now.values)).keys}
    tail = FALSE_ALARMS / max(2, sum(measure.metric.gated for measure in paired))
    figures: dict[str, ComparedFigure] = {}
    changed: list[ChangedMoment] = []
    for measure, pairs in paired.items():
        metric = measure.metric
        if metric.statistic == "percentile":
            figure, sign = _time(pairs, metric.percentile, tail, details)
        else:
            figure, sign = _rate(pairs, tail, _control_variance(metric, pairs, *seen[measure]), details)
        verdict = _direction(metric, sign) if sign else UNCLEAR
        figures[measure.name] = {"verdict": verdict, "gated": metric.gated, "n": len(pairs.keys), **figure}
        if details and metric.changed:
            changed += _changed(measure, pairs, *seen[measure])
    changed.sort(key=lambda moment: moment["change"] != WORSE)
    return {"level": 1 - 2 * tail, "figures": figures, "changed": changed}


def _direction(metric: AnyMetric, change: float) -> Verdict:
    return BETTER if (change > 0) == (metric.better == "higher") else WORSE


def _rate(pairs: Pairs, tail: float, extra_variance: float, details: bool) -> tuple[Difference, int]:
    estimate = pairs.mean_difference(extra_variance)
    base, new = (float(np.nanmean(side, axis=1).mean()) for side in (pairs.base, pairs.new))
    margin, sign = estimate.margin_of_error(tail), estimate.significant_sign(tail)
    limit = max(1.0, abs(estimate.difference))
    if not estimate.error:  # nothing changed, which bounds the share of moments that could
        margin = 1 - tail ** (1 / len(pairs.keys))
    return {
        "base": base,
        "new": new,
        "difference": estimate.difference,
        "interval": [max(-limit, estimate.difference - margin), min(limit, estimate.difference + margin)],
        "repeats_needed": pairs.repeats_to_settle(estimate, tail) if details and not sign else None,
    }, sign


def _time(pairs: Pairs, q: float, tail: float, details: bool) -> tuple[Difference, int]:
    base, new = (float(np.nanpercentile(side, q)) for side in (pairs.base, pairs.new))
    direction = 1 if new > base else -1
    beyond = pairs.share_above(q, direction * MARGIN_MS)
    big = abs(new - base) > MARGIN_MS and beyond.difference * direction > 0
    sign = direction if big and beyond.significant_sign(tail) else 0
    return {
        "base": base,
        "new": new,
        "difference": new - base,
        "interval": pairs.shift_interval(q, tail) if details else None,
        "repeats_needed": pairs.repeats_to_settle(beyond, tail) if details and big and not sign else None,
    }, sign


def _control_variance(metric: AnyMetric, pairs: Pairs, base: Observations, new: Observations) -> float:
    """The controls' own noise, which all the moments of a stratum share."""
    if not metric.controls:
        return 0.0
    variance = 0.0
    for stratum, count in Counter(metric.controls.stratum(new.first[key][1]) for key in pairs.keys).items():
        stops = [side.controls.get(stratum, []) for side in (base, new) if stratum is not None]
        rate = sum(map(sum, stops)) / max(1, sum(map(len, stops)))
        weight = (count / len(pairs.keys)) ** 2
        variance += weight * rate * (1 - rate) * sum(1 / max(1, len(own)) for own in stops)
    return variance


def _changed(
    measure: Measure, pairs: Pairs, base: Observations, new: Observations
) -> Iterator[ChangedMoment]:
    rates = (np.nanmean(side, axis=1).tolist() for side in (pairs.base, pairs.new))
    for key, was, now in zip(pairs.keys, *rates, strict=True):
        if abs(now - was) >= 0.5:  # with repeats, only what changed more often than not
            call, moment = new.first[key]
            yield {
                "change": _direction(measure.metric, now - was),
                "figure": measure.name,
                "call": call.name,
                "kind": moment["kind"],
                "id": moment.get("id"),
                "text": moment.get("text"),
                "at_s": moment["at_s"],
                "duration_s": moment.get("duration_s"),
                "base_at_s": base.first[key][1]["at_s"],
                "base": was,
                "new": now,
            }


def _other_stimuli(base: Run, new: Run) -> str | None:
    before, after = ({(c.suite, c.id, c.condition): c for c in run.info.calls} for run in (base, new))
    for what, index in (("suite", 0), ("condition", 2), ("call", 1)):
        for own, other, run in ((before, after, base), (after, before, new)):
            if only := sorted({key[index] for key in own} - {key[index] for key in other}):
                more = f" and {len(only) - 1} more" if len(only) > 1 else ""
                return f"only {run.folder.path} has the {what} '{only[0]}'{more}"
    for key in before.keys() | after.keys():
        if key not in before or key not in after:
            return f"only one has the call '{key[1]}' under the condition '{key[2]}'"
    for key, call in before.items():
        if call.mode != after[key].mode:
            return f"the call '{call.id}' was played {call.mode} in one, and {after[key].mode} in the other"
        if call.input != after[key].input:
            return f"the script or the audio of the call '{call.id}' differs"
    reasons = (suite.why_incomparable(base.outcomes, new.outcomes) for suite in _suites(base.outcomes))
    return next(filter(None, reasons), None)


def _warnings(base: Run, new: Run) -> Iterator[str]:
    was, now = base.info, new.info
    if was.location != now.location:
        yield f"The location, which moves every time, went from {was.location} to {now.location}."
    before_ms, after_ms = was.round_trip_ms or 0, now.round_trip_ms or 0
    if abs(after_ms - before_ms) > _ROUND_TRIP_MS:
        yield f"The round-trip time, which every time includes, went from {before_ms:g} to {after_ms:g} ms."
    if was.parallel != now.parallel:
        yield f"The runs made {was.parallel} and {now.parallel} calls at once, which can move its times."
    if was.settings.get("greeting_timeout_s") != now.settings.get("greeting_timeout_s"):
        yield "The runs waited differently long for a greeting."
