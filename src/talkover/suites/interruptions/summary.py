"""Figures over the calls, with Cekura's matched controls and intervals."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from talkover.core.figures import Bootstrap
from talkover.core.result import Summary
from talkover.suites.faults.kinds import FAULTS
from talkover.suites.interruptions.kinds import CONTROL, REMEDIES, STIMULI, Observed, Slot
from talkover.suites.interruptions.metrics import (
    METRICS,
    Coverage,
    InterruptionFigures,
    OffsetCounts,
    StimulusFigures,
    of_kind,
)
from talkover.suites.interruptions.score import unplayed_moments
from talkover.suites.metric import compute_figures
from talkover.suites.moment import MomentKind
from talkover.suites.part import ENOUGH
from talkover.suites.silence import why_silent
from talkover.suites.suite import Call, Outcome


def summarise(outcomes: Sequence[Outcome]) -> Summary[InterruptionFigures]:
    # The same script in several voices is one cluster, as where Cekura combines runs.
    one_voice = len({call.voice for call, _ in outcomes}) == 1
    summary = summarise_moments(
        [(call.id if one_voice else call.cluster, m) for call, m in moments_by_call(outcomes)]
    )
    cause = why_silent([score for _, score in outcomes if score])
    return Summary(summary.figures, incomplete=[cause]) if cause else summary


def moments_by_call(outcomes: Sequence[Outcome]) -> list[tuple[Call, Slot]]:
    """Every planned moment, those of failed calls too, and the controls."""
    silent = why_silent([score for _, score in outcomes if score])
    return [
        (call, {**moment, "dropped": moment["dropped"] or "agent_never_answered"} if silent else moment)
        for call, score in outcomes
        for moment in (cast(list[Slot], score["moments"]) if score else unplayed_moments(call, "call_failed"))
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
        own["dead_air"] = sum(bool(moment["dead_air"]) for moment in kind.scored(moments))
        own["played"] = sum(moment["played"] for moment in moments)
        cast(Coverage, own).update(_coverage(kind, moments))
        own["indicative"] = own["scored"] < ENOUGH * own["planned"]
        if own["indicative"]:
            short.append(_too_few(kind, own))
    figures["controls"] = _coverage(CONTROL, [moment for _, moment in rows if CONTROL.holds(moment)])
    if any(of_kind(figures, kind)["scored"] for kind in STIMULI):
        return Summary(figures, notes=short)
    return Summary(figures, incomplete=short[:1] or ["no moment could be scored."])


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
        stops = [moment["stopped"] for moment in kind.scored(there)]
        by_offset[str(float(offset_s))] = OffsetCounts(planned=len(there), n=len(stops), stops=sum(stops))
    dropped = Counter(reason for moment in moments if (reason := moment["dropped"]))
    return {
        "planned": len(moments),
        "scored": len(moments) - dropped.total(),
        "dropped": dict(sorted(dropped.items())),
        "by_offset": by_offset,
    }
