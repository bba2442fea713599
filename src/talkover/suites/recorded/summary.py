"""Figures over recorded calls."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from talkover.core.figures import BOOTSTRAP, Bootstrap
from talkover.core.result import Result, Summary, new_result
from talkover.core.spans import to_spans
from talkover.suites.faults.kinds import IN_A_MIX, IN_A_RECORDING
from talkover.suites.faults.part import FaultTotals, is_nearly_all
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.summary import listener_figures
from talkover.suites.part import is_minority
from talkover.suites.recorded import metrics
from talkover.suites.recorded.doubts import opens_at_length
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.metrics import RecordedFigures
from talkover.suites.recorded.platform import PlatformTotals
from talkover.suites.recorded.score import RecordedCall, Settings
from talkover.suites.scored import ScoredCall
from talkover.suites.summary import Totals
from talkover.timeline.call import is_mostly_clear

# Beyond this many, calls are put into this many groups and the intervals resample those. The intervals
# stay valid, since calls are independent, and their cost stays bounded.
MAX_CLUSTERS = 1000
_MAX_WARNINGS = 20


def scored_recording(call: RecordedCall) -> ScoredCall:
    return ScoredCall(
        call["path"],
        "recorded",
        tags=call.get("facts", {}),
        key=call["path"],
        duration_s=call["duration_s"],
        caller=call["caller"],
        agent=call["agent"],
        moments=call["moments"],
        faults_sought=[
            *(IN_A_MIX if "agent_speaks" in call else IN_A_RECORDING),
            *call.get("more_faults_checked", ()),
        ],
        shows_faults=is_mostly_clear(to_spans(call.get("masked", [])), call["duration_s"]),
        stored=call,
    )


def summarise(calls: Iterable[RecordedCall], settings: Settings) -> Result:
    """Reads each call once, and keeps only its numbers."""
    totals, faults, platform = Totals(metrics.METRICS), FaultTotals(), PlatformTotals(MAX_CLUSTERS)
    listeners: dict[str, list[tuple[int, ListenerMetrics]]] = {"agent": [], "caller": []}
    counts: Counter[str] = Counter()
    warnings, agent_channel, duration_s = [], None, 0.0
    for call in calls:
        cluster, scored = counts["calls"] % MAX_CLUSTERS, scored_recording(call)
        totals.add(cluster, scored)
        faults.add(cluster, scored)
        platform.add(cluster, call)
        if not (call.get("masked") or "agent_speaks" in call):
            for side, rows in listeners.items():
                rows.append((cluster, call["listening"][side]))
        counts.update(["calls", *_counted(call["moments"])])
        if "agent_channel" in call:
            is_found = "agent_is_sure" in call or agent_channel == "auto"
            agent_channel = "auto" if is_found else call["agent_channel"]
            counts["assumed"] += settings.side == "assumed" and "roles_from" not in call
        counts["mixes"] += "agent_speaks" in call
        counts["caller_opens"] += opens_at_length(to_spans(call["caller"][:1]), to_spans(call["agent"][:1]))
        warnings += call["warnings"]
        duration_s += call["duration_s"]

    bootstrap = Bootstrap(range(min(counts["calls"], MAX_CLUSTERS)))
    figures = cast(RecordedFigures, totals.figures(bootstrap))
    figures["calls"], figures["duration_s"] = counts["calls"], round(duration_s, 3)
    figures["holding_lines"], figures["stop_within_s"] = counts["holding_lines"], settings.rules.stop_within_s
    figures["told_by"] = {"words": counts["words"], "timing": counts["timing"]}
    figures["listening"] = {side: listener_figures(rows, bootstrap) for side, rows in listeners.items()}
    figures["agent_channel"] = agent_channel
    for kind, own in (("cut_in", figures["cut_in"]), ("backchannel", figures["backchannel"])):
        own["found"] = counts[kind]
        # Those whose sound tells whether it stopped may be unlike the rest.
        if (rate := own["stop_rate"]) and is_minority(own["interrupted_rate"], rate["n"]):
            own["interrupted_rate"] = own["interrupted_p50_ms"] = None
    if settings.side == "assumed" and agent_channel == "right":
        figures["left_opens"] = counts["caller_opens"]
    if logged := platform.figures(bootstrap):
        figures["platform"] = logged
    if is_mono := counts["mixes"] == counts["calls"]:
        figures["mono"] = True
    else:
        del figures["agent_talk_share"]
    if counts["mixes"] and not is_mono:
        figures["mixes"] = counts["mixes"]
    if counts["assumed"] and agent_channel == "auto":
        figures["assumed"] = counts["assumed"]
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [
            f"result.json has {len(warnings) - _MAX_WARNINGS} more warnings, by call."
        ]
    signature = replace(settings, mono=is_mono).signature
    result = Summary(figures, warnings).add_to(new_result(signature, BOOTSTRAP), "recorded")
    found = faults.figures(bootstrap)
    for own in found.values():
        if own["call_rate"] and is_nearly_all(own["calls"], own["call_rate"]["n"]):
            own["is_usual"] = True
    return Summary(found).add_to(result, "faults")


def _counted(moments: Sequence[RecordedMoment]) -> Iterator[str]:
    for moment in moments:
        if moment.get("dropped") not in (None, "the_agent_had_just_finished"):
            continue
        if moment["kind"] == "cut_in" or moment["kind"] == "backchannel":
            yield from (moment["kind"], moment["told_by"])
        if "answer_ms" in moment:
            yield "holding_lines"
