"""Figures over recorded calls, and which calls are the worst."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import cast

from talkover.core.figures import BOOTSTRAP, Bootstrap
from talkover.core.result import Result, Summary, new_result
from talkover.core.rows import time_taken
from talkover.core.spans import to_spans
from talkover.suites.end_of_turn.kinds import TALK_OVER
from talkover.suites.faults.kinds import FAULTS, IN_A_MIX, IN_A_RECORDING, faults_in
from talkover.suites.faults.part import FaultTotals
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.summary import listener_figures
from talkover.suites.part import SLOW_MS, is_minority
from talkover.suites.recorded import kinds, metrics
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.metrics import RecordedFigures
from talkover.suites.recorded.score import RecordedCall, Settings
from talkover.suites.replies import REPLY
from talkover.suites.scored import ScoredCall
from talkover.suites.summary import Totals
from talkover.timeline.call import is_mostly_clear

# Beyond this many, calls are put into this many groups and the intervals resample those. The intervals
# stay valid, since calls are independent, and their cost stays bounded.
MAX_CLUSTERS = 1000
_MAX_WARNINGS = 20
_NO_STOP_S = 3.0  # what it costs a caller to be ignored, beyond their own words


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
        faults_sought=IN_A_MIX if "agent_speaks" in call else IN_A_RECORDING,
        shows_faults=is_mostly_clear(to_spans(call.get("masked", [])), call["duration_s"]),
        stored=call,
    )


def summarise(calls: Iterable[RecordedCall], settings: Settings) -> Result:
    """Reads each call once, and keeps only its numbers."""
    totals, faults = Totals(metrics.METRICS), FaultTotals()
    listeners: dict[str, list[tuple[int, ListenerMetrics]]] = {"agent": [], "caller": []}
    counts: Counter[str] = Counter()
    warnings, agent_channel, duration_s = [], None, 0.0
    for call in calls:
        cluster, scored = counts["calls"] % MAX_CLUSTERS, scored_recording(call)
        totals.add(cluster, scored)
        faults.add(cluster, scored)
        if not (call.get("masked") or settings.mono):
            for side, rows in listeners.items():
                rows.append((cluster, call["listening"][side]))
        counts.update(["calls", *_counted(call["moments"])])
        if "agent_channel" in call:
            agent_channel = "auto" if "agent_is_sure" in call else call["agent_channel"]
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
    if settings.mono:
        figures["mono"] = True
    else:
        del figures["agent_talk_share"]
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [
            f"result.json has {len(warnings) - _MAX_WARNINGS} more warnings, by call."
        ]
    result = Summary(figures, warnings).add_to(new_result(settings.signature, BOOTSTRAP), "recorded")
    return Summary(faults.figures(bootstrap)).add_to(result, "faults")


def _counted(moments: Sequence[RecordedMoment]) -> Iterator[str]:
    for moment in moments:
        if moment.get("dropped") not in (None, "the_agent_had_just_finished"):
            continue
        if moment["kind"] == "cut_in" or moment["kind"] == "backchannel":
            yield from (moment["kind"], moment["told_by"])
        if "answer_ms" in moment:
            yield "holding_lines"


def trouble(call: RecordedCall) -> dict[str, float]:
    """What ranks the calls: the seconds that the agent cost the caller, by cause, the most first."""
    seconds: defaultdict[str, float] = defaultdict(float)
    moments, faults = call["moments"], faults_in(call["moments"])
    silent_from_s = min((m["at_s"] for m in faults if m["kind"] == "went_silent"), default=inf)
    for fault in faults:
        if fault["kind"] != "slowing" and (
            fault["kind"] != "unanswered" or fault["at_s"] < silent_from_s - 1
        ):
            seconds[FAULTS[fault["kind"]].label.lower()] += fault["duration_s"]
    after_dead_air = {round(m["at_s"] + m["duration_s"], 2) for m in faults if m["kind"] == "dead_air"}
    for reply in REPLY.scored(moments):
        if round(reply["at_s"], 2) not in after_dead_air:
            seconds["replies slowly"] += max(0.0, reply["latency_ms"] - SLOW_MS) / 1000
    for talk_over in TALK_OVER.scored(moments):
        seconds["talks over the caller"] += talk_over["duration_s"]
    for cut_in in kinds.CUT_IN.scored(moments):
        if cut_in["stopped"] is not None:
            talked_s = (
                _NO_STOP_S + cut_in["duration_s"] if cut_in["stop_ms"] is None else cut_in["stop_ms"] / 1000
            )
            seconds["talks on after a cut-in"] += talked_s
    return dict(sorted(((cause, s) for cause, s in seconds.items() if s), key=lambda item: -item[1]))


def trouble_s(call: RecordedCall) -> float:
    return sum(trouble(call).values())


def why_ranked(call: RecordedCall) -> str:
    causes = ", ".join(f"{cause} ({time_taken(seconds)})" for cause, seconds in trouble(call).items())
    return f"Ranked by {time_taken(trouble_s(call))} of trouble: the agent {causes}." if causes else ""
