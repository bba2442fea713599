"""Figures over recorded calls, and which calls are the worst."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from talkover.core.figures import Bootstrap, Figure, Sample, ratio
from talkover.core.result import Summary
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.listening.summary import listener_figures
from talkover.suites.recorded.score import Scored, Settings

# Beyond this many, calls are dealt into this many groups and the intervals resample those. The intervals
# stay valid, since calls are independent, and their cost stays bounded.
MAX_CLUSTERS = 1000
_SLOW_REPLY_S = 1.5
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


def summarise(calls: Iterable[Scored], settings: Settings) -> Summary:
    """Reads each call once, and keeps only its numbers."""
    samples: defaultdict[str, _Samples] = defaultdict(_Samples)
    listeners: dict[str, list[tuple[int, ListenerMetrics]]] = {"agent": [], "caller": []}
    counts: Counter[str] = Counter()
    warnings = []
    for number, call in enumerate(calls):
        cluster = number % MAX_CLUSTERS
        for name, value in _numbers(call):
            samples[name].clusters.append(cluster)
            samples[name].values.append(value)
        for side, rows in listeners.items():
            rows.append((cluster, call["listening"][side]))
        counts.update(
            moment[key] for moment in call["moments"] for key in ("kind", "told_by") if key in moment
        )
        warnings += call["warnings"]
    bootstrap = Bootstrap(range(min(len(samples["minutes"]), MAX_CLUSTERS)))

    def share(above: str, below: str) -> Figure | None:
        values = ratio(bootstrap.sums(samples[above]), bootstrap.sums(samples[below]))
        return bootstrap.figure(values, samples[below])

    figures = {
        "calls": len(samples["minutes"]),
        "duration_s": round(60 * sum(samples["minutes"].values), 3),
        "latency_p50_ms": bootstrap.percentile(samples["latency_ms"], 50),
        "latency_p90_ms": bootstrap.percentile(samples["latency_ms"], 90),
        **{
            kind: {
                "found": counts[kind],
                "stop_rate": bootstrap.rate(samples[f"{kind} stopped"]),
                "stop_p50_ms": bootstrap.percentile(samples[f"{kind} stop_ms"], 50),
                "stop_p90_ms": bootstrap.percentile(samples[f"{kind} stop_ms"], 90),
            }
            for kind in ("cut_in", "backchannel")
        },
        "base_stop_rate": share("ending_s", "undisturbed_s"),
        "stop_within_s": settings.rules.stop_within_s,
        "talk_overs_per_min": share("talk_over", "minutes"),
        "dead_air_per_min": share("dead_air", "minutes"),
        "told_by": {"words": counts["words"], "timing": counts["timing"]},
        "listening": {side: listener_figures(rows, bootstrap) for side, rows in listeners.items()},
    }
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [
            f"result.json has {len(warnings) - _MAX_WARNINGS} more warnings, by call."
        ]
    return Summary(figures, [f"warning: {warning}" for warning in warnings])


def _numbers(call: Scored) -> Iterator[tuple[str, float]]:
    yield "minutes", call["duration_s"] / 60
    if call["base_rate"]["undisturbed_s"]:
        yield from call["base_rate"].items()
    for moment in call["moments"]:
        if moment["kind"] == "reply":
            yield "latency_ms", moment["latency_ms"]
        elif "stopped" in moment:
            known = (key for key in ("stopped", "stop_ms") if moment[key] is not None)
            yield from ((f"{moment['kind']} {key}", moment[key]) for key in known)
        else:
            yield moment["kind"], 1


def trouble_s(call: Scored) -> float:
    """Orders the calls: the seconds for which the caller waited, or spoke against the agent."""
    seconds = 0.0
    for moment in call["moments"]:
        if moment["kind"] == "reply":
            seconds += max(0.0, moment["latency_ms"] / 1000 - _SLOW_REPLY_S)
        elif moment["kind"] in ("talk_over", "dead_air"):
            seconds += moment["duration_s"]
        elif moment["kind"] == "cut_in" and moment["stopped"] is not None:
            seconds += moment["stop_ms"] / 1000 if moment["stopped"] else 3 + moment["duration_s"]
    return seconds
