"""This suite's figures: the same ones for each kind of stimulus."""

from collections.abc import Callable
from dataclasses import replace
from typing import NotRequired, cast

from talkover.core.figures import Figure
from talkover.core.thresholds import Range
from talkover.core.typed import Stored
from talkover.suites import replies
from talkover.suites.interruptions.kinds import BACKCHANNEL, CONTROL, CUT_IN, NOISE, UNDECIDED, Observed
from talkover.suites.metric import CORRELATED_WEIGHT, Direction, MatchedControls, Metric, Shown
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


class Greeting(Stored):
    cut_ins: int  # into the greeting, and scored
    interrupted: int


class StimulusFigures(Coverage):
    interrupted_rate: NotRequired[Figure | None]
    uninterrupted_rate: NotRequired[Figure | None]
    interrupted_p50_ms: NotRequired[Figure | None]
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
    reply_wait_p50_ms: NotRequired[Figure | None]
    reply_wait_p90_ms: NotRequired[Figure | None]
    answer_wait_p50_ms: NotRequired[Figure | None]
    answer_wait_p90_ms: NotRequired[Figure | None]
    greeting: NotRequired[Greeting]
    speech_threshold_ms: NotRequired[Figure | None]
    speech_threshold_range_ms: NotRequired[Range]
    by_family: NotRequired[dict[str, InterruptionFigures]]
    by_voice: NotRequired[dict[str, InterruptionFigures]]
    by_condition: NotRequired[dict[str, InterruptionFigures]]


def of_kind(figures: InterruptionFigures, kind: MomentKind[Observed]) -> StimulusFigures:
    return cast(dict[str, StimulusFigures], figures)[kind.name]


_CONTROLS = MatchedControls(CONTROL, lambda m: m.get("offset_s"))
_CHANGED = ("now stops for", "no longer stops for")
_TUNED_AS = {CUT_IN: "cut-in", BACKCHANNEL: "mm-hmm"}


def _field(name: str) -> Callable[[Observed], float | None]:
    return lambda moment: cast(float | None, moment.get(name))


def _opposite(name: str) -> Callable[[Observed], bool | None]:
    return lambda moment: None if moment.get(name) is None else not moment.get(name)


def _never(name: str) -> Callable[[Observed], bool]:
    return lambda moment: moment.get(name) is False


def _metrics(kind: MomentKind[Observed], sound: str, headline: str) -> list[Metric[Observed]]:
    """In the order of the rows. Times are shown and compared only where stopping is right."""
    should_stop = kind is CUT_IN
    better: Direction = "higher" if should_stop else "lower"
    timed: Shown = "detail" if should_stop else "hidden"
    sooner: Direction | None = "lower" if should_stop else None

    def detail(key: str, label: str, field: str) -> Metric[Observed]:
        return Metric(
            f"{kind.name}.{key}",
            label,
            "rate",
            kind,
            _field(field),
            counts_when_dropped_for=(UNDECIDED,),
            shown="detail",
        )

    def time(key: str, label: str, field: str, percentile: int = 50) -> Metric[Observed]:
        return replace(
            detail(key, label, field),
            unit="ms",
            statistic="percentile",
            percentile=percentile,
            shown="hidden",
        )

    def control(key: str, label: str, field: str) -> Metric[Observed]:
        return replace(detail(key, label, field), statistic="control_rate", controls=_CONTROLS)

    def excess(key: str, field: str) -> Metric[Observed]:
        return replace(
            control(key, "extra gaps that the sound causes", field), unit="points", statistic="excess"
        )

    interrupted = Metric(
        f"{kind.name}.interrupted_rate",
        headline if should_stop else f"Stops for {sound}",
        "rate",
        kind,
        _field("interrupted"),
        better=better,
        gated=True,
        changed=_CHANGED,
        shown="row" if should_stop else "hidden",
        compared_as=f"Stops for {sound}",
        tuned_as=_TUNED_AS.get(kind),
    )
    return [
        interrupted,
        Metric(
            f"{kind.name}.uninterrupted_rate",
            headline,
            "rate",
            kind,
            _opposite("interrupted"),
            shown="hidden" if should_stop else "row",
        ),
        replace(
            time("interrupted_p50_ms", "typical time to stop (p50)", "interrupted_ms"),
            counts_when_dropped_for=(),
            too_slow=_never("interrupted") if should_stop else None,
            better=sooner,
            gated=should_stop,
            shown=timed,
            tuned_as="stop p50" if should_stop else None,
            plotted_as=None if kind is NOISE else f"From a {kind.label.lower()} to a stop",
        ),
        replace(detail("stop_rate", "has a 200 ms gap just after (Cekura)", "stopped"), better=better),
        replace(
            detail("continuation_rate", "has no 200 ms gap just after (Cekura)", "stopped"),
            value=_opposite("stopped"),
            shown="hidden" if should_stop else "detail",
        ),
        control("control_stop_rate", "has such a gap when nobody speaks", "stopped"),
        replace(
            excess("excess_stop_rate", "stopped"),
            better=better,
            gated=True,
            risk_weight=CORRELATED_WEIGHT,
            compared_as=f"200 ms gaps caused by {sound}",
        ),
        replace(
            time("stop_p50_ms", "typical time to a 200 ms gap (p50)", "stop_ms"),
            too_slow=_never("stopped") if should_stop else None,
            better=sooner,
            gated=should_stop,
            risk_weight=CORRELATED_WEIGHT,
            shown=timed,
        ),
        replace(
            time("stop_p90_ms", "slow time to a 200 ms gap (p90)", "stop_ms", 90),
            too_slow=_never("stopped") if should_stop else None,
            better=sooner,
            shown=timed,
        ),
        replace(
            detail("yield_rate", "falls silent within 3 s", "yielded"),
            better=better if should_stop else None,
            shown=timed,
        ),
        replace(control("control_yield_rate", "falls silent anyway", "yielded"), shown="hidden"),
        replace(excess("excess_yield_rate", "yielded"), shown="hidden"),
        time("yield_p50_ms", "typical time to fall silent", "yield_ms"),
        time("talk_over_p50_ms", "typical overlap", "talk_over_ms"),
        time("back_after_p50_ms", "typical time to come back", "back_after_ms"),
    ]


METRICS = (
    *_metrics(CUT_IN, "a cut-in", STOPS),
    *_metrics(BACKCHANNEL, 'an "mm-hmm"', KEEPS_GOING),
    *_metrics(NOISE, "a noise", "Keeps going through a noise"),
    Metric("speech_threshold_ms", "Shortest speech that stops it", "ms", shown="hidden"),
)
# The end-of-turn suite's waits mostly move with these. Their keys differ, since a limit may name only a key.
_WAIT_KEYS = ("reply_wait_p50_ms", "reply_wait_p90_ms", "answer_wait_p50_ms", "answer_wait_p90_ms")
WAITS = tuple(
    replace(
        metric,
        key=key,
        gated=metric is replies.ANSWER_LATENCY,
        risk_weight=CORRELATED_WEIGHT,
        plotted_as=None,
    )
    for key, metric in zip(_WAIT_KEYS, replies.WAITS, strict=True)
)
BY_KEY = {metric.key: metric for metric in METRICS}
