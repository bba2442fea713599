"""The figures that two runs are compared on, and each moment's share in them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from talkover.decisions.paired import Observed
from talkover.suites.moment import Moment
from talkover.suites.suite import Outcome


@dataclass(frozen=True)
class Measure:
    name: str  # its place in a result
    label: str
    kind: str  # of its moments
    value: Callable[[Moment], Any]  # None where a moment does not count
    higher_is_better: bool = True
    percentile: float | None = None  # for a time; a rate is a mean
    over_controls: bool = False
    gated: bool = True


def _field(name: str) -> Callable[[Moment], Any]:
    return lambda moment: None if moment.get("dropped") else moment.get(name)


def _stop_measures(kind: str, what: str, wanted: bool) -> list[Measure]:
    name = f"interruptions.{kind}"
    return [
        Measure(f"{name}.stop_rate", f"Stops for {what}", kind, _field("stopped"), wanted, gated=False),
        Measure(
            f"{name}.excess_stop_rate",
            "  over the controls",
            kind,
            _field("stopped"),
            wanted,
            over_controls=True,
        ),
    ]


def _times(name: str, label: str, kind: str, field: str, q: int, gated: bool = True) -> Measure:
    return Measure(name, f"  {label} (p{q})", kind, _field(field), False, q, gated=gated)


MEASURES = (
    Measure("end_of_turn.strict_pause_handling", "Waits through a pause", "pause", _field("waited")),
    Measure(
        "end_of_turn.pause_handling",
        "  by the published rule",
        "pause",
        lambda m: m["false_alarm_s"] is None,
        gated=False,
    ),
    Measure(
        "end_of_turn.turn_taking",
        "Replies when the caller is done",
        "turn_end",
        lambda m: m["latency_ms"] is not None,
    ),
    _times("end_of_turn.latency_p50_ms", "typical wait", "turn_end", "latency_ms", 50),
    _times("end_of_turn.latency_p90_ms", "slow wait", "turn_end", "latency_ms", 90),
    *_stop_measures("cut_in", "a cut-in", wanted=True),
    _times("interruptions.cut_in.stop_p50_ms", "typical time to stop", "cut_in", "stop_ms", 50),
    _times("interruptions.cut_in.stop_p90_ms", "slow time to stop", "cut_in", "stop_ms", 90, gated=False),
    Measure(
        "interruptions.cut_in.yield_rate", "  gives way within 3 s", "cut_in", _field("yielded"), gated=False
    ),
    *_stop_measures("backchannel", 'an "mm-hmm"', wanted=False),
    *_stop_measures("noise", "a noise", wanted=False),
)


class Controls:
    """How often an agent stopped at each offset with nobody speaking."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.stops: dict[float, list[bool]] = defaultdict(list)
        for _, score in outcomes:
            for moment in score["moments"] if score else []:
                if moment["kind"] == "control" and not moment["dropped"]:
                    self.stops[moment["offset_s"]].append(moment["stopped"])

    def rate(self, offset_s: float) -> float:
        """An offset with no controls is taken to have no stops, so that its moments still count."""
        stops = self.stops.get(offset_s, [])
        return sum(stops) / len(stops) if stops else 0.0


def observe(measure: Measure, outcomes: Sequence[Outcome]) -> tuple[Observed, dict[Hashable, Any]]:
    """Each moment's values and, for listing it, its first call and itself."""
    controls = Controls(outcomes if measure.over_controls else [])
    values: dict[tuple[Hashable, Hashable], dict[int, float]] = defaultdict(dict)
    first: dict[Hashable, Any] = {}
    for call, score in outcomes:
        for moment in score["moments"] if score else []:
            if (
                moment["kind"] == measure.kind
                and (value := measure.value(moment)) is not None
                and "id" in moment
            ):
                key = ((call.id, call.condition), moment["id"])
                values[key][call.repeat] = value - controls.rate(moment.get("offset_s", 0))
                first.setdefault(key, (call, moment))
    return values, first
