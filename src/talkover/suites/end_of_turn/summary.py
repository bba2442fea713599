"""Figures over the calls, with Cekura's intervals: a bootstrap over calls in the order of their ids."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal, cast

import numpy as np

from talkover.core.figures import Bootstrap, Sample, Values, in_id_order, mean_of_rates, widened
from talkover.core.grouping import grouped
from talkover.core.result import Summary
from talkover.core.thresholds import find_threshold
from talkover.suites.end_of_turn import metrics
from talkover.suites.end_of_turn.kinds import PAUSE, TALK_OVER, TURN_END
from talkover.suites.end_of_turn.metrics import Counts, EndOfTurnFigures, PatiencePoint
from talkover.suites.end_of_turn.play import planned_call
from talkover.suites.end_of_turn.score import EndOfTurnScore
from talkover.suites.holding import guessed_note
from talkover.suites.metric import AnyMetric, Rows
from talkover.suites.moment import Moment, count_dropped
from talkover.suites.silence import answered, why_silent
from talkover.suites.suite import Call
from talkover.suites.summary import compute_figures

_MAX_PATIENCE_POINTS = 12

Calls = Sequence[tuple[str, Sequence[Moment]]]  # repeats of a call share its id, and so its cluster
TimedBy = Literal["agent", "detector", "predictions"]  # what was timed: speech, live decisions, or a file's


def summarise(scored: Sequence[tuple[Call, EndOfTurnScore]]) -> Summary[EndOfTurnFigures]:
    scores = [score for _, score in scored]
    detector = any(score["detector"] for score in scores)
    calls = [(call.id, score["moments"]) for call, score in scored]
    figures = summarise_moments(calls, "detector" if detector else "agent" if calls else "predictions")
    silent = sum(not (score["predictions"]["eot"] if detector else answered(score)) for score in scores)
    if silent == len(scores):
        cause = "the detector never decided that a turn had ended." if detector else why_silent(scores)
        figures["pause_handling"] = figures["strict_pause_handling"] = None
        figures["turn_taking"] = figures["overall"] = figures["split_rate"] = figures["kept_turn_rate"] = None
        figures["patience"] = []
        figures["pause_threshold_ms"], figures["pause_threshold_range_ms"] = find_threshold([])
        return Summary(figures, incomplete=[cause or ""])
    notes = label_notes(
        {label for call, _ in scored for label in planned_call(call).get("unknown_labels", [])}
    )
    if silent:
        notes.append(f"the agent never answered in {silent} of {len(scores)} calls.")
    dropped = [f"{n} because {TURN_END.why_dropped(reason)}" for reason, n in figures["dropped"].items()]
    if dropped:
        notes.append(
            f"of {figures['planned']} pauses and turn ends, some were not scored: {', '.join(dropped)}."
        )
    if figures["overall"] is None and dropped:
        return Summary(figures, incomplete=notes[-1:])
    return Summary(figures, notes + guessed_note(scores))


def label_notes(unknown: Iterable[str]) -> list[str]:
    names = ", ".join(repr(label[:60]) for label in sorted(unknown)[:20])
    return [f"these labels are unknown, and take no part in scoring: {names}."] if names else []


def overall_score[Rate: (float, Values)](rates: Sequence[Rate]) -> Rate:
    """The published overall score: the mean of pause handling and turn taking, where there are both."""
    return sum(rates[1:], rates[0]) / len(rates)


def summarise_moments(calls: Calls, source: TimedBy = "predictions") -> EndOfTurnFigures:
    bootstrap = Bootstrap(in_id_order({id_ for id_, _ in calls}))
    rows = [(id_, moment) for id_, moments in calls for moment in moments]
    figures = cast(EndOfTurnFigures, compute_figures(metrics.METRICS, rows, bootstrap))
    quiet, replied = metrics.PAUSE_HANDLING.samples(rows), metrics.TURN_TAKING.samples(rows)
    rates = [bootstrap.means(samples) for samples in (quiet, replied) if samples]
    overall = bootstrap.figure(overall_score(rates), quiet + replied) if rates else None
    figures["overall"] = widened(overall, mean_of_rates([quiet, replied]))
    figures["eot"] = _counts(replied, quiet)
    figures["interruption"] = _counts(
        metrics.INTERRUPTION_HANDLING.samples(rows), metrics.BACKCHANNEL_HANDLING.samples(rows)
    )
    figures["talk_overs"] = figures["talk_overs_after_pause"] = figures["pauses_over_agent"] = None
    if source == "agent":
        # An agent predicts no interruptions: the interruptions suite tests those.
        figures["interruption_handling"] = figures["backchannel_handling"] = None
        talk_overs = TALK_OVER.scored(moment for _, moment in rows)
        figures["talk_overs"] = len(talk_overs)
        figures["talk_overs_after_pause"] = sum(moment["after_pause"] for moment in talk_overs)
        pauses = PAUSE.scored(moment for _, moment in rows)
        figures["pauses_over_agent"] = sum(m["waited"] is None and "gone_silent" not in m for m in pauses)
    waits = metrics.PAUSE_HANDLING if source == "predictions" else metrics.STRICT_PAUSE_HANDLING
    waits = metrics.KEPT_TURN if figures["split_rate"] else waits
    figures["patience"] = _patience(waits, rows, bootstrap)
    figures["pause_threshold_ms"], figures["pause_threshold_range_ms"] = find_threshold(
        (pause["duration_s"], not waited)
        for _, pause, waited in waits.observed(rows)
        if source != "predictions"
    )
    if source == "agent" and not figures["split_rate"]:
        figures["too_slow_to_tell"] = _is_too_slow_to_tell(rows)
    figures["calls"] = len(calls)
    planned = [moment for _, moment in rows if PAUSE.holds(moment) or TURN_END.holds(moment)]
    figures["holding_lines"] = sum(end.get("held", False) for end in TURN_END.scored(planned))
    figures["planned"], figures["dropped"] = len(planned), count_dropped(planned)
    return figures


def _is_too_slow_to_tell(rows: Sequence[tuple[str, Moment]]) -> bool:
    """Whether most of the pauses are shorter than even its quick replies.

    A reply that a pause set off comes soon after the turn's end, so turns with no pause say how quick it is.
    """
    pauses_s, waits_ms, plain_waits_ms = [], [], []
    for own in grouped(rows, lambda row: row[0]).values():
        moments, began_s = [moment for _, moment in own], 0.0
        pauses = PAUSE.scored(moments)
        pauses_s += [pause["duration_s"] for pause in pauses]
        for end in TURN_END.scored(moments):
            if ms := end["latency_ms"] or end.get("late_ms"):
                waits_ms.append(ms)
                if not any(began_s < pause["at_s"] < end["at_s"] for pause in pauses):
                    plain_waits_ms.append(ms)
            began_s = end["at_s"]
    if not (waits_ms and pauses_s):
        return False
    return bool(np.percentile(plain_waits_ms or waits_ms, 10) > 1000 * median(pauses_s))


def eot_counts(moments: Sequence[Moment]) -> Counts:
    rows = [(None, moment) for moment in moments]
    return _counts(metrics.TURN_TAKING.samples(rows), metrics.PAUSE_HANDLING.samples(rows))


def _counts(hits: Sequence[Sample], passes: Sequence[Sample]) -> Counts:
    tp, tn = (sum(bool(outcome) for _, outcome in samples) for samples in (hits, passes))
    return {"tp": tp, "fn": len(hits) - tp, "fp": len(passes) - tn, "tn": tn}


def _patience(waits: AnyMetric, rows: Rows, bootstrap: Bootstrap) -> list[PatiencePoint]:
    """The share waited through at each length: to 0.1 s, or to 0.5 s and up to 4 where lengths are many."""
    known = [(id_, pause["duration_s"], waited) for id_, pause, waited in waits.observed(rows)]
    many = len({round(length, 1) for _, length, _ in known}) > _MAX_PATIENCE_POINTS
    groups: dict[float, list[Sample]] = {}
    for id_, length, waited in known:
        point = min(4.0, max(0.5, round(2 * length) / 2)) if many else round(length, 1)
        groups.setdefault(point, []).append((id_, waited))
    rates = ((point, bootstrap.rate(groups[point])) for point in sorted(groups))
    return [{"pause_s": point, **rate} for point, rate in rates if rate]
