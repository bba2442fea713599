"""Figures over recorded calls, and which calls are the worst."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from talkover.core.figures import Bootstrap, Figure, Sample, ratio
from talkover.core.result import Summary
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.summary import listener_figures
from talkover.suites.metric import AnyMetric
from talkover.suites.part import SLOW_MS
from talkover.suites.recorded import metrics
from talkover.suites.recorded.metrics import OverlapFigures, RecordedFigures
from talkover.suites.recorded.score import RecordedCall, Settings

# Beyond this many, calls are put into this many groups and the intervals resample those. The intervals
# stay valid, since calls are independent, and their cost stays bounded.
MAX_CLUSTERS = 1000
_MAX_WARNINGS = 20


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


def summarise(calls: Iterable[RecordedCall], settings: Settings) -> Summary[RecordedFigures]:
    """Reads each call once, and keeps only its numbers."""
    samples: defaultdict[str, _Samples] = defaultdict(_Samples)
    listeners: dict[str, list[tuple[int, ListenerMetrics]]] = {"agent": [], "caller": []}
    counts: Counter[str] = Counter()
    warnings, agent_channel = [], None
    for number, call in enumerate(calls):
        cluster = number % MAX_CLUSTERS
        for name, value in _numbers(call):
            samples[name].clusters.append(cluster)
            samples[name].values.append(value)
        for side, rows in listeners.items():
            rows.append((cluster, call["listening"][side]))
        counts.update(moment["kind"] for moment in call["moments"])
        counts.update(m["told_by"] for m in call["moments"] if m["kind"] in ("cut_in", "backchannel"))
        agent_channel = agent_channel or call.get("agent_channel")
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
        rate, typical, slow = map(figure, own)
        return {"found": counts[kind], "stop_rate": rate, "stop_p50_ms": typical, "stop_p90_ms": slow}

    figures: RecordedFigures = {
        "calls": len(samples["minutes"]),
        "duration_s": round(60 * sum(samples["minutes"].values), 3),
        "latency_p50_ms": figure(metrics.LATENCY),
        "latency_p90_ms": figure(metrics.SLOW_LATENCY),
        "cut_in": overlaps("cut_in", metrics.CUT_IN),
        "backchannel": overlaps("backchannel", metrics.BACKCHANNEL),
        "base_stop_rate": share("ending_s", "undisturbed_s"),
        "stop_within_s": settings.rules.stop_within_s,
        "talk_overs_per_min": share("talk_over", "minutes"),
        "dead_air_per_min": share("dead_air", "minutes"),
        "told_by": {"words": counts["words"], "timing": counts["timing"]},
        "listening": {side: listener_figures(rows, bootstrap) for side, rows in listeners.items()},
        "agent_channel": agent_channel,
    }
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [
            f"result.json has {len(warnings) - _MAX_WARNINGS} more warnings, by call."
        ]
    return Summary(figures, [f"warning: {warning}" for warning in warnings])


def _numbers(call: RecordedCall) -> Iterator[tuple[str, float]]:
    yield "minutes", call["duration_s"] / 60
    if call["base_rate"]["undisturbed_s"]:
        yield "undisturbed_s", call["base_rate"]["undisturbed_s"]
        yield "ending_s", call["base_rate"]["ending_s"]
    rows = [(None, moment) for moment in call["moments"]]
    for metric in metrics.OF_MOMENTS:
        yield from ((metric.key, value) for _, value in metric.samples(rows))
    for kind in ("talk_over", "dead_air"):
        yield kind, sum(moment["kind"] == kind for moment in call["moments"])


def trouble_s(call: RecordedCall) -> float:
    """Orders the calls: the seconds for which the caller waited, or spoke against the agent."""
    seconds = 0.0
    for moment in call["moments"]:
        if moment["kind"] == "reply":
            seconds += max(0.0, moment["latency_ms"] / 1000 - SLOW_MS / 1000)
        elif moment["kind"] in ("talk_over", "dead_air"):
            seconds += moment["duration_s"]
        elif moment["kind"] == "cut_in" and moment["stopped"] is not None:
            seconds += 3 + moment["duration_s"] if moment["stop_ms"] is None else moment["stop_ms"] / 1000
    return seconds
