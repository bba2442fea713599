"""Figures over the calls, with Cekura's matched controls and intervals."""

from collections.abc import Sequence
from typing import cast

from talkover.core.figures import Bootstrap
from talkover.core.result import Summary
from talkover.core.text import pluralise
from talkover.core.thresholds import find_threshold
from talkover.suites.faults.kinds import FAULTS
from talkover.suites.holding import guessed_note
from talkover.suites.interruptions.kinds import (
    BACKCHANNEL,
    CONTROL,
    CUT_IN,
    REMEDIES,
    STIMULI,
    UNDECIDED,
    Observed,
    Slot,
)
from talkover.suites.interruptions.metrics import (
    METRICS,
    WAITS,
    Coverage,
    InterruptionFigures,
    OffsetCounts,
    StimulusFigures,
    of_kind,
)
from talkover.suites.interruptions.play import planned_call
from talkover.suites.interruptions.score import unplayed_moments
from talkover.suites.interruptions.unasked import unasked_replies_note
from talkover.suites.moment import MomentKind, count_dropped
from talkover.suites.part import ENOUGH
from talkover.suites.replies import REPLY
from talkover.suites.silence import why_silent
from talkover.suites.suite import Call, Outcome
from talkover.suites.summary import compute_figures


def summarise(outcomes: Sequence[Outcome]) -> Summary[InterruptionFigures]:
    # The same script in several voices is one cluster, as where Cekura combines runs.
    one_voice = len({call.voice for call, _ in outcomes}) == 1
    clusters = {call.id: call.id if one_voice else call.cluster for call, _ in outcomes}
    summary = summarise_moments([(clusters[call.id], m) for call, m in moments_by_call(outcomes)])
    replies = [(clusters[call.id], m) for call, own in outcomes if own for m in REPLY.scored(own["moments"])]
    waits = compute_figures(WAITS, replies, Bootstrap(sorted(set(clusters.values()))))
    summary.figures.update(cast(InterruptionFigures, waits))
    scores = [score for _, score in outcomes if score]
    if cause := why_silent(scores):
        return Summary(summary.figures, incomplete=[cause])
    notes = [*summary.notes, *guessed_note(scores), *unasked_replies_note(outcomes)]
    return Summary(summary.figures, notes, summary.incomplete)


def moments_by_call(outcomes: Sequence[Outcome]) -> list[tuple[Call, Slot]]:
    """Every planned moment, those of failed calls too, and the controls."""
    silent = why_silent([score for _, score in outcomes if score])
    return [
        (call, {**moment, "dropped": moment["dropped"] or "agent_never_answered"} if silent else moment)
        for call, score in outcomes
        for moment in (
            cast(list[Slot], score["moments"])
            if score
            else unplayed_moments(planned_call(call), "call_failed")
        )
        if any(kind.holds(moment) for kind in (*STIMULI, CONTROL))
        if moment["kind"] not in FAULTS
    ]


def summarise_moments(rows: Sequence[tuple[str, Slot]]) -> Summary[InterruptionFigures]:
    """Each moment comes with its cluster."""
    bootstrap = Bootstrap(sorted({cluster for cluster, _ in rows}))
    figures = cast(InterruptionFigures, compute_figures(METRICS, rows, bootstrap))
    short = []
    for kind in STIMULI:
        own, moments = of_kind(figures, kind), [moment for _, moment in rows if kind.holds(moment)]
        own["dead_air"] = sum(bool(moment.get("dead_air")) for moment in kind.scored(moments))
        own["played"] = sum(moment["played"] for moment in moments)
        cast(Coverage, own).update(_coverage(kind, moments))
        own["indicative"] = own["scored"] < ENOUGH * own["planned"]
        if own["indicative"]:
            short.append(_too_few(kind, own))
    figures["controls"] = _coverage(CONTROL, [moment for _, moment in rows if CONTROL.holds(moment)])
    cut_ins = CUT_IN.scored(moment for _, moment in rows)
    if tried := [m["interrupted"] for m in cut_ins if m.get("into_greeting")]:
        figures["greeting"] = {"cut_ins": len(tried), "interrupted": sum(tried)}
    figures["speech_threshold_ms"], figures["speech_threshold_range_ms"] = find_threshold(
        (m["duration_s"], m["interrupted"])
        for m in (*cut_ins, *BACKCHANNEL.scored(moment for _, moment in rows))
        if m.get("interrupted") is not None
        and m.get("duration_s")  # which Cekura's own files lack
        and not m.get("into_greeting")  # many agents mute the caller during it
    )
    if any(of_kind(figures, kind)["stop_rate"] for kind in STIMULI):
        return Summary(figures, notes=short + _on_the_greeting(figures))
    return Summary(figures, incomplete=short[:1] or ["no moment could be scored."])


def _on_the_greeting(figures: InterruptionFigures) -> list[str]:
    if not (greeting := figures.get("greeting")):
        return []
    can = "can" if greeting["interrupted"] else "cannot"
    cut_ins = pluralise(greeting["cut_ins"], "cut-in")
    return [f"the greeting {can} be interrupted: it stopped for {greeting['interrupted']} of {cut_ins}."]


def _too_few(kind: MomentKind[Observed], figures: StimulusFigures) -> str:
    reason = max(figures["dropped"], key=figures["dropped"].__getitem__)
    remedy = f": {REMEDIES[reason]}" if reason in REMEDIES else ""
    return (
        f"only {figures['scored']} of {figures['planned']} {kind.label.lower()}s could be scored, "
        f"mostly because {kind.why_dropped(reason)}{remedy}."
    )


def _coverage(kind: MomentKind[Observed], moments: Sequence[Slot]) -> Coverage:
    by_offset = {}
    for offset_s in sorted({offset_s for m in moments if (offset_s := m.get("offset_s")) is not None}):
        there = [moment for moment in moments if moment.get("offset_s") == offset_s]
        stops = [cast(Observed, m)["stopped"] for m in there if m["dropped"] in (None, UNDECIDED)]
        by_offset[str(float(offset_s))] = OffsetCounts(planned=len(there), n=len(stops), stops=sum(stops))
    dropped = count_dropped(moments)
    return {
        "planned": len(moments),
        "scored": len(moments) - sum(dropped.values()),
        "dropped": dropped,
        "by_offset": by_offset,
    }
