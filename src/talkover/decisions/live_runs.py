"""What two live runs must share in order to be compared, and what a reader must know of the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.core.text import some_of
from talkover.decisions.comparison import compare_results
from talkover.decisions.differences import RISK, Differences
from talkover.decisions.evidence import Side, side_of_outcomes
from talkover.runs.result import Run
from talkover.suites.part import AnyPart
from talkover.suites.registry import AnySuite, by_measure, parts_of
from talkover.suites.suite import Call, Suite

_ROUND_TRIP_MS = 20.0


def compare_runs(base: Run, new: Run, names: tuple[str, str], risk: float = RISK) -> Result:
    if "load" in base.result or "load" in new.result:
        raise InputError(
            "A ramp's levels cannot be held against another run. Gate it with --require 'load.capacity>=N'."
        )
    refuse_other_calls(base.info.calls, new.info.calls, *names)
    before, after = by_measure(base.outcomes), by_measure(new.outcomes)
    suites = [measure for measure in before if isinstance(measure, Suite)]
    for suite in suites:
        if reason := suite.why_incomparable(before[suite], after.get(suite, [])):
            raise InputError(f"{names[0]} and {names[1]} cannot be compared: {reason}.")
    # A silent agent waits through every pause, which is not "better".
    unscored = {suite.name for suite in suites for run in (base, new) if _has_no_score(suite, run)}
    made = {call.key for call, _ in base.outcomes} & {call.key for call, _ in new.outcomes}
    sides = [
        side_of_outcomes([o for o in run.outcomes if o.call.suite not in unscored and o.call.key in made])
        for run in (base, new)
    ]
    unlike = dict(_unlike_parts(base.result, new.result))
    sides = [
        replace(side, evidence={m: seen for m, seen in side.evidence.items() if m.part not in unlike})
        for side in sides
    ]
    result = compare_results(sides, (base.result, new.result), names, risk=risk)
    result["incomplete"] += [f"{part.title} was not compared, since {why}." for part, why in unlike.items()]
    result["notes"] += _warnings(base, new)
    if base.info.stopped_early:
        result["notes"].append(f"{names[0]} stopped early, so only the calls that it made are compared.")
    result["notes"] += dict.fromkeys(
        f"{measure.part.title} was not compared, since {names[1]} does not have it."
        for measure in sides[0].evidence
        if not measure.part.figures(new.result)
    )
    result["incomplete"] += _too_few_pairs(sides[0], new.result, result["comparison"])
    return result


def _unlike_parts(base: Result, new: Result) -> Iterator[tuple[AnyPart, str]]:
    for part, figures in parts_of(new):
        if (before := part.figures(base)) and (why := part.why_unlike(before, figures)):
            yield part, why


def _has_no_score(suite: AnySuite, run: Run) -> bool:
    """A run in which no conversation reached its end is incomplete too, but has the figure that says so."""
    own = [outcome for outcome in run.outcomes if outcome.call.suite == suite.name]
    if not (run.result["incomplete"] and own and (summary := suite.summarise(own)).incomplete):
        return False
    return not any(m.gated and m.kind and m.figure(summary.figures) for m in suite.metrics)


def _too_few_pairs(base: Side, new: Result, differences: Differences) -> Iterator[str]:
    """Moments that the new run lost could hide a regression. A kind's first gated rate stands for it."""
    kinds = set()
    for measure, evidence in base.evidence.items():
        kind = measure.metric.kind
        if (
            kind
            and kind not in kinds
            and measure.metric.gated
            and measure.is_rate
            and measure.part.figures(new)
        ):
            kinds.add(kind)
            scored = len({(seen.call, seen.id) for seen in evidence.observations})
            figure = differences["figures"].get(measure.name)
            if (pairs := figure["n"] if figure else 0) < scored / 2:
                yield f"{kind.label}: only {pairs} of the base's {scored} moments were scored in both runs."


def refuse_other_calls(base: Sequence[Call], new: Sequence[Call], base_name: str, new_name: str) -> None:
    if difference := _other_calls(base, new, base_name, new_name):
        raise InputError(
            f"{base_name} and {new_name} cannot be compared: {difference}. "
            "Run both with the same --suite, --scripts, --dataset, --ids, --voice and --condition."
        )


def _other_calls(base: Sequence[Call], new: Sequence[Call], base_name: str, new_name: str) -> str | None:
    before, after = ({call.key: call for call in calls} for calls in (base, new))
    for what, index in (("suite", 0), ("condition", 2), ("call", 1)):
        for own, other, name in ((before, after, base_name), (after, before, new_name)):
            if only := sorted({key[index] for key in own} - {key[index] for key in other}):
                return f"only {name} has the {what} {some_of(list(map(repr, only)), 1)}"
    for key in before.keys() | after.keys():
        if key not in before or key not in after:
            return f"only one has the call '{key[1]}' under the condition '{key[2]}'"
    for key, call in before.items():
        if call.mode != after[key].mode:
            return f"the call '{call.id}' was played {call.mode} in one, and {after[key].mode} in the other"
        if call.input != after[key].input:
            return f"the script or the audio of the call '{call.id}' differs"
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
