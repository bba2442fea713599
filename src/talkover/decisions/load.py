"""A ramp's levels, each held against the first by the gate's own rule."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from statistics import median

from talkover.calls.line import STALLED
from talkover.core.figures import Bootstrap, wilson
from talkover.core.grouping import grouped
from talkover.core.result import NOT_FINISHED
from talkover.core.rows import show
from talkover.core.rules import LIVE_DEAD_AIR_S
from talkover.core.text import pluralise
from talkover.decisions.differences import RISK, WORSE, compare_sides
from talkover.decisions.evidence import side_of_outcomes
from talkover.decisions.measures import find_measure
from talkover.runs.health import RISE_MS, RISES_WITH_LOAD, waits_ms
from talkover.runs.holding import TURNED_AWAY
from talkover.runs.result import Run
from talkover.suites.faults.kinds import faults_in
from talkover.suites.interruptions.metrics import BY_KEY
from talkover.suites.load import Level, LoadFigures
from talkover.suites.suite import CallScore, Outcome, scored_call
from talkover.suites.summary import Totals

_STOPS = BY_KEY["cut_in.interrupted_rate"], BY_KEY["cut_in.interrupted_p50_ms"]
_TOO_LATE_MS = RISE_MS / 2  # our own lateness could then make up much of a rise
_MORE_FAILED = 0.05  # of the calls


def add_load(run: Run) -> None:
    """For a ramp. Above its first level, a failed call is a finding and leaves the run complete."""
    levels = sorted(grouped(run.outcomes, lambda outcome: outcome.call.at_once).items())
    if not levels or not levels[0][0] or "load" in run.result:
        return
    figures = LoadFigures(capacity=None, limited_by=None, levels=[])
    planned = len({call.at_once for call in run.info.calls})
    first, risk = levels[0][1], RISK / max(1, planned - 1)
    for at_once, outcomes in levels:
        failures = [run.folder.failure(call) for call, score in outcomes if not score]
        if None in failures:  # it is not finished
            break
        level = _level(at_once, outcomes, Counter(filter(None, failures)), first, risk)
        figures["levels"].append(level)
        if outcomes is first and (failures or not level["wait_p50_ms"]):
            run.result["incomplete"].append(
                "The ramp ended at its first level, in which calls failed or got no reply. Try talkover ping."
            )
            break
        if level["verdict"] != "held":
            figures["limited_by"] = "agent" if level["verdict"] == "worse" else "this machine"
            break
        figures["capacity"] = at_once
    run.result["load"] = figures
    if not is_over(figures) and len(figures["levels"]) < planned:
        run.result["incomplete"].append(f"The ramp is {NOT_FINISHED}.")
    _without_what_the_ramp_explains(run, figures)


def is_over(figures: LoadFigures) -> bool:
    return bool(figures["limited_by"] or (figures["levels"] and not figures["capacity"]))


def _without_what_the_ramp_explains(run: Run, figures: LoadFigures) -> None:
    settled = {level["at_once"] for level in figures["levels"][1:]}
    names = {(call.suite, call.name) for call, _ in run.outcomes if call.at_once in settled}
    result = run.result
    result["failed"] = [own for own in result["failed"] if (own.get("suite"), own["id"]) not in names]
    result["notes"] = [note for note in result["notes"] if not note.startswith(RISES_WITH_LOAD)]
    if len(figures["levels"]) > 1:
        result["notes"].append(
            "Every figure outside the table of the load takes in the calls of all its levels."
        )


def _level(
    at_once: int,
    outcomes: Sequence[Outcome],
    failures: Mapping[str, int],
    first: Sequence[Outcome],
    risk: float,
) -> Level:
    scores = [(call, score) for call, score in outcomes if score]
    bootstrap, stops = Bootstrap([call.name for call, _ in scores]), Totals(_STOPS)
    for call, score in scores:
        stops.add(call.name, scored_call(call, score))
    stop_rate, stop_ms = (metric.figure(stops.figures(bootstrap)) for metric in _STOPS)
    waits = [(call.name, ms) for call, score in scores for _, ms in waits_ms(score)]
    has_faults = [(call.name, float(bool(faults_in(score["moments"])))) for call, score in scores]
    late = [ms for _, score in scores if (ms := score["line"].get("late_p99_ms")) is not None]
    level = Level(
        at_once=at_once,
        calls=len(outcomes),
        failed=sum(failures.values()),
        wait_p50_ms=bootstrap.percentile(waits, 50),
        wait_p90_ms=bootstrap.percentile(waits, 90),
        stop_rate=stop_rate,
        stop_p50_ms=stop_ms,
        fault_rate=bootstrap.rate(has_faults),
        late_p99_ms=round(median(late), 1) if late else None,
        verdict="held",
        reasons=[],
    )
    if outcomes is not first:
        level["reasons"] = [
            *_failed_calls(level, failures),
            *_kept_waiting(first, outcomes),
            *_worse_figures(first, outcomes, risk),
        ]
        if not (level["reasons"] or waits):
            level["reasons"] = ["No turn got a reply."]
    if level["reasons"]:
        is_ours = (level["late_p99_ms"] or 0) > _TOO_LATE_MS or any(STALLED in reason for reason in failures)
        level["verdict"] = "this machine" if is_ours else "worse"
    return level


def _failed_calls(level: Level, failures: Mapping[str, int]) -> Iterator[str]:
    """One that is turned away keeps the level from being reached at all. Others may fail by chance."""
    is_full = any(reason.startswith(TURNED_AWAY) for reason in failures)
    if is_full or wilson(level["failed"], level["calls"])[0] > _MORE_FAILED:
        reason = max(failures, key=failures.__getitem__)
        yield f"{level['failed']} of {level['calls']} calls failed: {reason.rstrip('.')}."


def _kept_waiting(first: Sequence[Outcome], outcomes: Sequence[Outcome]) -> Iterator[str]:
    """A call that waits in a queue is not being held, however well it is served afterwards."""
    usual_s: dict[Hashable, float] = {}
    for call, score in first:
        usual_s[call.key] = max(usual_s.get(call.key, 0.0), _first_words_s(score) if score else 0.0)
    later_s = [_first_words_s(score) - usual_s[call.key] for call, score in outcomes if score]
    if late := [seconds for seconds in later_s if seconds >= LIVE_DEAD_AIR_S]:
        yield f"In {pluralise(len(late), 'call')} it began up to {max(late):.0f} s later, as from a queue."


def _first_words_s(score: CallScore) -> float:
    """From dialling."""
    return score["line"].get("connect_s", 0.0) + (
        score["agent"][0].start if score["agent"] else score["duration_s"]
    )


def _worse_figures(first: Sequence[Outcome], outcomes: Sequence[Outcome], risk: float) -> Iterator[str]:
    differences = compare_sides(side_of_outcomes(first), side_of_outcomes(outcomes), risk=risk)
    for name, figure in differences["figures"].items():
        measure = find_measure(name)
        assert measure
        is_slight = measure.metric.unit == "ms" and abs(figure["difference"]) < RISE_MS
        if figure["gated"] and (figure["verdict"] == WORSE or figure["suspect"]) and not is_slight:
            base, new = (show(figure[side], measure.metric.unit) for side in ("base", "new"))
            yield f"“{measure.full_label}” went from {base} to {new}."
