"""Figures over recorded calls, and which calls are the worst."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import Any

from talkover.core.figures import BOOTSTRAP, Bootstrap, Figure, Sample, ratio
from talkover.core.result import Result, Summary, new_result
from talkover.core.rows import time_taken
from talkover.core.spans import to_spans, total
from talkover.suites import replies
from talkover.suites.faults.kinds import FAULTS, faults_in
from talkover.suites.faults.part import FaultCounter
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.summary import listener_figures
from talkover.suites.metric import AnyMetric
from talkover.suites.part import SLOW_MS, is_minority
from talkover.suites.recorded import kinds, metrics
from talkover.suites.recorded.metrics import OverlapFigures, RecordedFigures
from talkover.suites.recorded.score import RecordedCall, Settings
from talkover.suites.replies import REPLY

# Beyond this many, calls are put into this many groups and the intervals resample those. The intervals
# stay valid, since calls are independent, and their cost stays bounded.
MAX_CLUSTERS = 1000
_MAX_WARNINGS = 20
_NO_STOP_S = 3.0  # what it costs a caller to be ignored, beyond their own words


class _Samples(Sequence[Sample]):
    """A list of samples in a ninth of the memory."""

    def __init__(self) -> None:
        self.clusters, self.values = array("H"), array("d")

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.clusters[index], self.values[index]

    def __iter__(self) -> Iterator[Sample]:
        return zip(self.clusters, self.values, strict=True)


def summarise(calls: Iterable[RecordedCall], settings: Settings) -> Result:
    """Reads each call once, and keeps only its numbers."""
    samples: defaultdict[str, _Samples] = defaultdict(_Samples)
    listeners: dict[str, list[tuple[int, ListenerMetrics]]] = {"agent": [], "caller": []}
    counts: Counter[str] = Counter()
    warnings, agent_channel = [], None
    faults = FaultCounter()
    for number, call in enumerate(calls):
        cluster = number % MAX_CLUSTERS
        for name, value in _numbers(call):
            samples[name].clusters.append(cluster)
            samples[name].values.append(value)
        if not (call.get("masked") or settings.mono):
            for side, rows in listeners.items():
                rows.append((cluster, call["listening"][side]))
        faults.add(call["path"], cluster, {**call, "faults_checked": metrics.shows_faults(call)})
        for moment in call["moments"]:
            if moment.get("dropped") not in (None, "the_agent_had_just_finished"):
                continue
            if moment["kind"] == "cut_in" or moment["kind"] == "backchannel":
                counts.update([moment["kind"], moment["told_by"]])
            counts["holding_lines"] += "answer_ms" in moment
        if "agent_channel" in call:
            agent_channel = "auto" if "agent_is_sure" in call else call["agent_channel"]
        warnings += call["warnings"]
    bootstrap = Bootstrap(range(min(len(samples["minutes"]), MAX_CLUSTERS)))

    def share(above: str, below: str) -> Figure | None:
        values = ratio(bootstrap.sums(samples[above]), bootstrap.sums(samples[below]))
        return bootstrap.figure(values, samples[below])

    def figure(metric: AnyMetric) -> Figure | None:
        if metric.statistic == "percentile":
            return bootstrap.percentile(samples[metric.key], metric.percentile)
        return bootstrap.rate(samples[metric.key])

    def overlaps(kind: str, own: Sequence[AnyMetric]) -> OverlapFigures:
        rate, typical, slow, interrupted, stop_time = map(figure, own)
        if rate and is_minority(interrupted, rate["n"]):  # those that tell may be unlike the rest
            interrupted = stop_time = None
        return {
            "found": counts[kind],
            "interrupted_rate": interrupted,
            "interrupted_p50_ms": stop_time,
            "stop_rate": rate,
            "stop_p50_ms": typical,
            "stop_p90_ms": slow,
        }

    figures: RecordedFigures = {
        "calls": len(samples["minutes"]),
        "duration_s": round(60 * sum(samples["minutes"].values), 3),
        "latency_p50_ms": figure(replies.LATENCY),
        "latency_p90_ms": figure(replies.SLOW_LATENCY),
        "answer_latency_p50_ms": figure(replies.ANSWER_LATENCY),
        "answer_latency_p90_ms": figure(replies.SLOW_ANSWER_LATENCY),
        "holding_lines": counts["holding_lines"],
        "cut_in": overlaps("cut_in", metrics.CUT_IN),
        "backchannel": overlaps("backchannel", metrics.BACKCHANNEL),
        "base_stop_rate": share("ending_s", "undisturbed_s"),
        "stop_within_s": settings.rules.stop_within_s,
        "talk_overs_per_min": share("talk_over", "clear_minutes"),
        "dead_air_per_min": share("dead_air", "clear_minutes"),
        "told_by": {"words": counts["words"], "timing": counts["timing"]},
        "listening": {side: listener_figures(rows, bootstrap) for side, rows in listeners.items()},
        "agent_channel": agent_channel,
    }
    if settings.mono:
        figures["mono"], figures["talk_overs_per_min"] = True, None
        figures["agent_talk_share"] = share("agent_s", "talk_s")
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [
            f"result.json has {len(warnings) - _MAX_WARNINGS} more warnings, by call."
        ]
    result = new_result(settings.signature, BOOTSTRAP)
    Summary(figures, warnings).add_to(result, "recorded")
    return faults.summary(bootstrap).add_to(result, "faults")


def _numbers(call: RecordedCall) -> Iterator[tuple[str, float]]:
    yield "minutes", call["duration_s"] / 60
    if (clear_s := metrics.clear_s(call)) < 1:
        return
    yield "clear_minutes", clear_s / 60
    if "agent_speaks" in call:
        yield "agent_s", (agent_s := total(to_spans(call["agent"])))
        yield "talk_s", agent_s + total(to_spans(call["caller"]))
    if call["base_rate"]["undisturbed_s"]:
        yield "undisturbed_s", call["base_rate"]["undisturbed_s"]
        yield "ending_s", call["base_rate"]["ending_s"]
    rows = [(None, moment) for moment in call["moments"]]
    for metric in metrics.OF_MOMENTS:
        yield from ((metric.key, value) for _, value in metric.samples(rows))
    yield "talk_over", len(kinds.TALK_OVER.scored(call["moments"]))
    unanswered = sum(
        m.get("excused") == "counted_as_unanswered" and not m.get("dropped") for m in call["moments"]
    )
    yield "dead_air", len(faults_in(call["moments"], "dead_air")) + unanswered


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
    for talk_over in kinds.TALK_OVER.scored(moments):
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
