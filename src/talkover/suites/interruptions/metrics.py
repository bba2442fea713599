"""This suite's figures: the same ones for each kind of stimulus."""

from dataclasses import replace
from operator import itemgetter
from typing import NotRequired, cast

from talkover.core.figures import Figure
from talkover.core.typed import Stored
from talkover.suites.interruptions.kinds import BACKCHANNEL, CONTROL, CUT_IN, NOISE, Observed
from talkover.suites.metric import Direction, MatchedControls, Metric, Shown
from talkover.suites.moment import MomentKind
from talkover.suites.part import KEEPS_GOING, STOPS


class OffsetCounts(Stored):
    planned: int
    n: int
    stops: int


class Coverage(Stored):
    planned: int
    scored: int
    dropped: dict[str, int]  # by reason
    by_offset: dict[str, OffsetCounts]


class StimulusFigures(Coverage):
    stop_rate: Figure | None
    continuation_rate: Figure | None
    control_stop_rate: Figure | None
    excess_stop_rate: Figure | None
    yield_rate: Figure | None
    control_yield_rate: Figure | None
    excess_yield_rate: Figure | None
    stop_p50_ms: Figure | None
    stop_p90_ms: Figure | None
    yield_p50_ms: Figure | None
    talk_over_p50_ms: Figure | None
    back_after_p50_ms: Figure | None
    dead_air: int
    played: int
    indicative: bool  # too few were scored


class InterruptionFigures(Stored):
    cut_in: StimulusFigures
    backchannel: StimulusFigures
    noise: StimulusFigures
    controls: Coverage
    by_family: NotRequired[dict[str, "InterruptionFigures"]]
    by_voice: NotRequired[dict[str, "InterruptionFigures"]]
    by_condition: NotRequired[dict[str, "InterruptionFigures"]]


def of_kind(figures: InterruptionFigures, kind: MomentKind[Observed]) -> StimulusFigures:
    return cast(dict[str, StimulusFigures], figures)[kind.name]


_CONTROLS = MatchedControls(CONTROL, lambda m: m.get("offset_s"))
_stopped, _yielded = itemgetter("stopped"), itemgetter("yielded")
_CHANGED = ("now stops for", "no longer stops for")


def _metrics(
    kind: MomentKind[Observed], sound: str, headline: str, *, should_stop: bool
) -> list[Metric[Observed]]:
    """In the order of the rows. Times are shown and compared only where stopping is right."""
    better: Direction = "higher" if should_stop else "lower"
    timed: Shown = "detail" if should_stop else "hidden"
    sooner: Direction | None = "lower" if should_stop else None
    excess = "excess over that" if should_stop else "excess of stops over that"
    plotted = None if kind is NOISE else f"From a {kind.label.lower()} to a stop"
    own = [
        Metric(
            "stop_rate",
            headline if should_stop else f"Stops for {sound}",
            "rate",
            kind,
            _stopped,
            better=better,
            changed=_CHANGED,
            shown="row" if should_stop else "hidden",
            compared_as=f"Stops for {sound}",
        ),
        Metric(
            "continuation_rate",
            headline,
            "rate",
            kind,
            lambda m: not m["stopped"],
            shown="hidden" if should_stop else "row",
        ),
        Metric(
            "control_stop_rate",
            f"stops anyway, with no {kind.label.lower()}",
            "rate",
            kind,
            _stopped,
            "control_rate",
            controls=_CONTROLS,
            shown="detail",
        ),
        Metric(
            "excess_stop_rate",
            excess,
            "points",
            kind,
            _stopped,
            "excess",
            controls=_CONTROLS,
            better=better,
            gated=True,
            shown="detail",
            compared_as="over the controls",
            tuned_as={CUT_IN: "cut-in", BACKCHANNEL: "mm-hmm"}.get(kind),
        ),
        Metric(
            "stop_p50_ms",
            "typical time to stop (p50)",
            "ms",
            kind,
            itemgetter("stop_ms"),
            "percentile",
            50,
            better=sooner,
            gated=should_stop,
            shown=timed,
            tuned_as="stop p50" if should_stop else None,
            plotted_as=plotted,
        ),
        Metric(
            "stop_p90_ms",
            "slow time to stop (p90)",
            "ms",
            kind,
            itemgetter("stop_ms"),
            "percentile",
            90,
            better=sooner,
            shown=timed,
        ),
        Metric(
            "yield_rate",
            "gives way within 3 s",
            "rate",
            kind,
            _yielded,
            better=better if should_stop else None,
            shown=timed,
        ),
        Metric(
            "control_yield_rate",
            "gives way anyway",
            "rate",
            kind,
            _yielded,
            "control_rate",
            controls=_CONTROLS,
            shown="hidden",
        ),
        Metric(
            "excess_yield_rate",
            excess,
            "points",
            kind,
            _yielded,
            "excess",
            controls=_CONTROLS,
            shown="hidden",
        ),
        *(
            Metric(
                f"{field}_p50_ms",
                f"typical {what}",
                "ms",
                kind,
                itemgetter(f"{field}_ms"),
                "percentile",
                shown="hidden",
            )
            for field, what in (
                ("yield", "time to give way"),
                ("talk_over", "overlap"),
                ("back_after", "time to come back"),
            )
        ),
    ]
    return [replace(metric, key=f"{kind.name}.{metric.key}") for metric in own]


METRICS = (
    *_metrics(CUT_IN, "a cut-in", STOPS, should_stop=True),
    *_metrics(BACKCHANNEL, 'an "mm-hmm"', KEEPS_GOING, should_stop=False),
    *_metrics(NOISE, "a noise", "Keeps going through a noise", should_stop=False),
)
BY_KEY = {metric.key: metric for metric in METRICS}
