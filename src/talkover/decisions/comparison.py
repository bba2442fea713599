"""Two runs of the same calls: for each figure better, worse, or not enough evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from talkover.core.errors import InputError
from talkover.core.result import Result, new_result
from talkover.decisions.measures import MEASURES, Controls, Measure, observe
from talkover.decisions.paired import Pairs
from talkover.runs.result import Run
from talkover.suites.registry import DEFAULT
from talkover.suites.suite import Outcome

BETTER, WORSE, UNCLEAR = "better", "worse", "not enough evidence"
FALSE_ALARMS = 0.05  # over all the gated figures together
MARGIN_MS = 20.0  # one frame: a smaller shift is no change
_ROUND_TRIP_MS = 20.0


def compare_runs(base: Run, new: Run) -> Result:
    if difference := _other_stimuli(base, new):
        raise InputError(
            f"{base.folder.path} and {new.folder.path} cannot be compared: {difference}. "
            "Run both with the same --suite, --scripts, --dataset, --ids, --voice and --condition."
        )
    if not any(call.suite in DEFAULT for call in base.info.calls):
        raise InputError(f"{base.folder.path}: only the {' and '.join(DEFAULT)} suites can be compared.")
    result = new_result(new.result["signature"])
    result["comparison"] = {"base": str(base.folder.path), "new": str(new.folder.path)}
    result["comparison"] |= compare_outcomes(base.outcomes, new.outcomes)
    result["notes"] += _warnings(base, new)
    for run in (base, new):
        result["incomplete"] += [f"{run.folder.path}: {cause}" for cause in run.result["incomplete"]]
        result["failed"] += [failure | {"run": str(run.folder.path)} for failure in run.result["failed"]]
    if result["incomplete"]:  # a silent agent waits through every pause, which is not "better"
        lost = tuple(part for part in ("end_of_turn", "interruptions") if _no_score(part, base, new))
        figures = result["comparison"]["figures"]
        result["comparison"]["figures"] = {
            name: f for name, f in figures.items() if not name.startswith(lost)
        }
    result["incomplete"] += _too_few_pairs(base, result["comparison"]["figures"])
    return result


def _no_score(part: str, *runs: Run) -> bool:
    title = part.replace("_", " ").capitalize()
    return any(cause.startswith(title) for run in runs for cause in run.result["incomplete"])


def _too_few_pairs(base: Run, figures: dict[str, Any]) -> Iterator[str]:
    """Moments that the new run lost could hide a regression."""
    for measure in MEASURES:
        scored = len(observe(measure, base.outcomes)[0]) if measure.over_controls else 0
        if (paired := figures.get(measure.name, {"n": 0})["n"]) < scored / 2:
            name = measure.kind.replace("_", "-")
            yield f"Only {paired} of the base's {scored} {name}s were scored in both runs."


def compare_outcomes(
    base: Sequence[Outcome], new: Sequence[Outcome], *, details: bool = True
) -> dict[str, Any]:
    """`details` adds the intervals of times, the repeats needed and the moments that changed."""
    seen = {m: (observe(m, base), observe(m, new)) for m in MEASURES}
    paired = {m: pairs for m, (old, now) in seen.items() if (pairs := Pairs(old[0], now[0])).keys}
    tail = FALSE_ALARMS / max(2, sum(measure.gated for measure in paired))
    figures = {}
    changed: list[dict[str, Any]] = []
    for measure, pairs in paired.items():
        (_, before), (_, after) = seen[measure]
        if measure.percentile is None:
            offsets = [after[key][1].get("offset_s") for key in pairs.keys]
            noise = _control_variance(offsets, base, new) if measure.over_controls else 0.0
            figure = _rate(pairs, tail, noise, details)
        else:
            figure = _time(pairs, measure.percentile, tail, details)
        side = figure.pop("side")
        verdict = UNCLEAR if not side else BETTER if (side > 0) == measure.higher_is_better else WORSE
        figures[measure.name] = {"verdict": verdict, "gated": measure.gated, "n": len(pairs.keys), **figure}
        if details and measure.name.endswith(("strict_pause_handling", "turn_taking", ".stop_rate")):
            changed += _changed(measure, pairs, before, after)
    changed.sort(key=lambda moment: moment["change"] != WORSE)
    return {"level": 1 - 2 * tail, "figures": figures, "changed": changed}


def _rate(pairs: Pairs, tail: float, extra_variance: float, details: bool) -> dict[str, Any]:
    estimate = pairs.mean_difference(extra_variance)
    base, new = (float(np.nanmean(side, axis=1).mean()) for side in (pairs.base, pairs.new))
    reach, limit, side = estimate.reach(tail), max(1.0, abs(estimate.difference)), estimate.side(tail)
    if not estimate.error:  # nothing changed, which bounds the share of moments that could
        reach = 1 - tail ** (1 / len(pairs.keys))
    return {
        "base": base,
        "new": new,
        "difference": estimate.difference,
        "interval": [max(-limit, estimate.difference - reach), min(limit, estimate.difference + reach)],
        "repeats_needed": pairs.repeats_to_settle(estimate, tail) if details and not side else None,
        "side": side,
    }


def _time(pairs: Pairs, q: float, tail: float, details: bool) -> dict[str, Any]:
    base, new = (float(np.nanpercentile(side, q)) for side in (pairs.base, pairs.new))
    direction = 1 if new > base else -1
    beyond = pairs.share_above(q, direction * MARGIN_MS)
    big = abs(new - base) > MARGIN_MS and beyond.difference * direction > 0
    side = direction if big and beyond.side(tail) else 0
    return {
        "base": base,
        "new": new,
        "difference": new - base,
        "interval": pairs.shift_interval(q, tail) if details else None,
        "repeats_needed": pairs.repeats_to_settle(beyond, tail) if details and big and not side else None,
        "side": side,
    }


def _control_variance(offsets: Sequence[float], base: Sequence[Outcome], new: Sequence[Outcome]) -> float:
    """The controls' own noise, which all the moments at an offset share."""
    variance, sides = 0.0, (Controls(base), Controls(new))
    for offset_s, count in Counter(offsets).items():
        stops = [side.stops[offset_s] for side in sides]
        rate = sum(map(sum, stops)) / max(1, sum(map(len, stops)))
        variance += (
            (count / len(offsets)) ** 2 * rate * (1 - rate) * sum(1 / max(1, len(own)) for own in stops)
        )
    return variance


def _changed(
    measure: Measure, pairs: Pairs, before: dict[Any, Any], after: dict[Any, Any]
) -> Iterator[dict[str, Any]]:
    rates = (np.nanmean(side, axis=1).tolist() for side in (pairs.base, pairs.new))
    for key, was, now in zip(pairs.keys, *rates, strict=True):
        if abs(now - was) >= 0.5:  # with repeats, only what changed more often than not
            call, moment = after[key]
            yield {
                "change": BETTER if (now > was) == measure.higher_is_better else WORSE,
                "figure": measure.name,
                "call": call.name,
                **{name: moment.get(name) for name in ("kind", "id", "text", "at_s", "duration_s")},
                "base_at_s": before[key][1]["at_s"],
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
    if len({any(score and score.get("detector") for _, score in run.outcomes) for run in (base, new)}) > 1:
        return "one is a detector, timed at its decisions, and the other an agent, timed at its sound"
    return None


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
