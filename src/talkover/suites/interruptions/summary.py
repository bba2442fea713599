"""Figures over the calls, with Cekura's matched controls and intervals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from talkover.core.figures import Bootstrap, Figure, Sample, ratio, wilson
from talkover.core.result import Summary
from talkover.suites.interruptions.score import unplayed_moments
from talkover.suites.silence import why_silent
from talkover.suites.suite import Call, Moment, Outcome

KINDS = ("cut_in", "backchannel", "noise")
ENOUGH = 0.8  # of the planned moments
_CAUSES = {
    "agent_not_speaking_at_target": "the agent's answers were too short: ask it for long ones",
    "no_live_agent_reply_anchor": "the agent started no new reply to speak into",
    "host_pacing_outside_25ms": "this machine sent audio late: lower --parallel",
    "other_sound_masks_speech": "other sound on the agent's side hid its speech",
    "call_failed": "calls failed",
}

Rows = Sequence[tuple[str, Moment]]  # each moment with its cluster


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    # The same script in several voices is one cluster, as where Cekura combines runs.
    one_voice = len({call.voice for call, _ in outcomes}) == 1
    summary = summarise_moments(
        [(call.id if one_voice else call.script, m) for call, m in moments_by_call(outcomes)]
    )
    cause = why_silent([score for _, score in outcomes if score])
    return Summary(summary.figures, incomplete=[cause]) if cause else summary


def moments_by_call(outcomes: Sequence[Outcome]) -> list[tuple[Call, Moment]]:
    """Every planned moment, those of failed calls too, and the controls."""
    silent = why_silent([score for _, score in outcomes if score])
    return [
        (call, moment | {"dropped": moment["dropped"] or "agent_never_answered"} if silent else moment)
        for call, score in outcomes
        for moment in (score["moments"] if score else unplayed_moments(call, "call_failed"))
    ]


def summarise_moments(rows: Rows) -> Summary:
    bootstrap = Bootstrap(sorted({cluster for cluster, _ in rows}))
    controls = [row for row in rows if row[1]["kind"] == "control"]
    figures: dict[str, Any] = {
        kind: _kind([row for row in rows if row[1]["kind"] == kind], controls, bootstrap) for kind in KINDS
    }
    short = [_too_few(kind, figures[kind]) for kind in KINDS if figures[kind]["indicative"]]
    scored = any(figures[kind]["scored"] for kind in KINDS)
    figures["controls"] = _counts(controls)
    if scored:
        return Summary(figures, notes=short)
    return Summary(figures, incomplete=[" ".join(short[:1]) or "no moment could be scored."])


def _too_few(kind: str, figures: dict[str, Any]) -> str:
    reason = max(figures["dropped"], key=figures["dropped"].get)
    return (
        f"only {figures['scored']} of {figures['planned']} {kind.replace('_', '-')}s could be scored, "
        f"mostly because {_CAUSES.get(reason, f'of {reason}')}."
    )


def _known(rows: Rows, field: str) -> Rows:
    return [(cluster, m) for cluster, m in rows if not m["dropped"] and m.get(field) is not None]


def _samples(rows: Rows, field: str) -> list[Sample]:
    return [(cluster, moment[field]) for cluster, moment in _known(rows, field)]


def _counts(rows: Rows) -> dict[str, Any]:
    by_offset = {}
    for offset_s in sorted({m["offset_s"] for _, m in rows if m.get("offset_s") is not None}):
        there = [(cluster, m) for cluster, m in rows if m.get("offset_s") == offset_s]
        stops = [stopped for _, stopped in _samples(there, "stopped")]
        by_offset[str(float(offset_s))] = {"planned": len(there), "n": len(stops), "stops": sum(stops)}
    dropped = Counter(moment["dropped"] for _, moment in rows if moment["dropped"])
    return {
        "planned": len(rows),
        "scored": len(rows) - dropped.total(),
        "dropped": dict(sorted(dropped.items())),
        "by_offset": by_offset,
    }


def _kind(rows: Rows, controls: Rows, bootstrap: Bootstrap) -> dict[str, Any]:
    stopped, counts = _samples(rows, "stopped"), _counts(rows)
    control_stops, excess_stops = _against_controls(rows, controls, "stopped", bootstrap)
    control_yields, excess_yields = _against_controls(rows, controls, "yielded", bootstrap)
    stop_times = _samples(rows, "stop_ms")
    return {
        "stop_rate": bootstrap.rate(stopped),
        "continuation_rate": bootstrap.rate([(cluster, not stop) for cluster, stop in stopped]),
        "control_stop_rate": control_stops,
        "excess_stop_rate": excess_stops,
        "yield_rate": bootstrap.rate(_samples(rows, "yielded")),
        "control_yield_rate": control_yields,
        "excess_yield_rate": excess_yields,
        "stop_p50_ms": bootstrap.percentile(stop_times, 50),
        "stop_p90_ms": bootstrap.percentile(stop_times, 90),
        "yield_p50_ms": bootstrap.percentile(_samples(rows, "yield_ms"), 50),
        "talk_over_p50_ms": bootstrap.percentile(_samples(rows, "talk_over_ms"), 50),
        "back_after_p50_ms": bootstrap.percentile(_samples(rows, "back_after_ms"), 50),
        "dead_air": sum(dead for _, dead in _samples(rows, "dead_air")),
        "played": sum(moment["played"] for _, moment in rows),
        **counts,
        "indicative": counts["scored"] < ENOUGH * counts["planned"],
    }


def _against_controls(
    rows: Rows, controls: Rows, field: str, bootstrap: Bootstrap
) -> tuple[Figure | None, Figure | None]:
    """The controls' rate at the moments' own offsets, and the excess over it. Each draw matches afresh."""
    moments, controls = _known(rows, field), _known(controls, field)
    matched: list[Sample] = []
    count = happened = expected = bootstrap.counts([])
    squared_weights = 0.0
    for offset_s in sorted(
        {m["offset_s"] for _, m in moments} & {m["offset_s"] for _, m in controls} - {None}
    ):
        own, base = (
            [(cluster, m[field]) for cluster, m in group if m["offset_s"] == offset_s]
            for group in (moments, controls)
        )
        base_rate = bootstrap.means(base)
        has_controls = ~np.isnan(base_rate)
        count = count + bootstrap.counts(own) * has_controls
        happened = happened + bootstrap.sums(own) * has_controls
        expected = expected + bootstrap.counts(own) * np.nan_to_num(base_rate)
        matched += own
        squared_weights += len(own) ** 2 / len(base)
    base_rate = ratio(expected, count)
    control = bootstrap.figure(base_rate, matched)
    if control and "caution" in control:
        # Controls weigh unequally, so they count for fewer: Kish's effective sample size.
        n = len(matched) ** 2 / squared_weights
        control["wilson95"] = wilson(control["value"] * n, n)
    return control, bootstrap.figure(ratio(happened, count) - base_rate, matched)
