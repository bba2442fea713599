"""The suite: its calls, and its figures in plain words."""

from collections.abc import Iterator, Sequence

from talkover.core.result import FailedCall
from talkover.core.rows import Row, show
from talkover.core.thresholds import in_words
from talkover.suites.breakdown import in_group
from talkover.suites.interruptions import events_file, play, score, summary
from talkover.suites.interruptions.kinds import BACKCHANNEL, CONTROL, CUT_IN, KINDS, NOISE, STIMULI, UNDECIDED
from talkover.suites.interruptions.metrics import BY_KEY, METRICS, WAITS, InterruptionFigures, of_kind
from talkover.suites.metric import AnyMetric
from talkover.suites.part import (
    ENOUGH,
    KEEPS_GOING,
    STOPS,
    AnyKind,
    Behaviour,
    Finding,
    TradeOff,
    is_minority,
)
from talkover.suites.replies import REPLY
from talkover.suites.suite import Outcome, Suite
from talkover.timeline.published import STOP_WITHIN_S

_HIGH_BASE_RATE = 0.25


def _has_verdicts(figures: InterruptionFigures, kind: AnyKind) -> bool:
    """Moments that another tool or an earlier release stored have only the published rule."""
    own = of_kind(figures, kind)
    has_published = own["stop_rate"] or own["control_stop_rate"]
    return bool(own.get("interrupted_rate")) or UNDECIDED in own["dropped"] or not has_published


def _published(kind: AnyKind) -> AnyMetric:
    return BY_KEY[f"{kind.name}.{'stop_rate' if kind is CUT_IN else 'continuation_rate'}"]


class Interruptions(Suite[InterruptionFigures]):
    name = play.NAME
    figures_type = InterruptionFigures
    metrics = (*METRICS, *WAITS)
    kinds = (*KINDS, REPLY)
    trade_offs = (
        TradeOff(
            'Stopping for cut-ins against stopping for "mm-hmm"',
            (BY_KEY["backchannel.interrupted_rate"], 'Stops for "mm-hmm"'),
            (BY_KEY["cut_in.interrupted_rate"], "Stops for cut-ins"),
            "Higher and further left is better.",
        ),
    )
    plays = "scripts that have a cut-in, a backchannel or a noise"
    method = score.METHOD
    scorer_version = 5
    planned_type = play.Planned
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    measure = staticmethod(score.measure)
    summarise = staticmethod(summary.summarise)
    export = staticmethod(events_file.export)

    def takes_in(self, outcomes: Sequence[Outcome]) -> bool:
        moments = (moment for _, score in self.scores(outcomes) for moment in score["moments"])
        return any(kind.holds(moment) for moment in moments for kind in STIMULI)

    def default_budget(self, figures: InterruptionFigures) -> Sequence[str]:
        return "cut_in.interrupted_rate>=0.7", "backchannel.interrupted_rate<=0.3"

    def rows(self, figures: InterruptionFigures) -> list[Row]:
        rows = []
        for kind in (kind for kind in STIMULI if of_kind(figures, kind)["planned"]):
            shown = [metric for metric in METRICS if metric.shown != "hidden" and metric.kind is kind]
            if _has_verdicts(figures, kind):
                rows += [metric.row(figures) for metric in shown]
            else:
                published = _published(kind)
                others = (
                    metric for metric in shown if metric.counts_when_dropped_for and metric is not published
                )
                rows += [published.row(figures, shown[0].label), *(metric.row(figures) for metric in others)]
        return rows + [metric.row(figures) for metric in WAITS if metric.figure(figures)]

    def remarks(self, figures: InterruptionFigures) -> Iterator[str]:
        for kind in STIMULI:
            name, own = f"{kind.label.lower()}s", of_kind(figures, kind)
            if own["dropped"]:
                reasons = ", ".join(
                    f"{n} because {kind.why_dropped(reason)}" for reason, n in own["dropped"].items()
                )
                yield f"Scored {own['scored']} of {own['planned']} {name}. Dropped: {reasons}."
            if own["dead_air"]:
                yield f"Dead air: silent for 10 s or more after {own['dead_air']} of the {name}."
        yield from self.basis(figures)

    def basis(self, figures: InterruptionFigures) -> Iterator[str]:
        if length := in_words(figures.get("speech_threshold_ms"), figures.get("speech_threshold_range_ms")):
            yield f"The shortest speech that stops it is {length}."

    def behaviours(self, figures: InterruptionFigures) -> Iterator[Behaviour]:
        for kind, label in ((CUT_IN, STOPS), (BACKCHANNEL, KEEPS_GOING)):
            if not of_kind(figures, kind)["planned"]:
                continue
            if _has_verdicts(figures, kind):
                headline = BY_KEY[
                    "cut_in.interrupted_rate" if kind is CUT_IN else "backchannel.uninterrupted_rate"
                ]
                time, beside = (
                    BY_KEY["cut_in.interrupted_p50_ms"],
                    _published(kind).row(figures, "Counting any short gap as a stop (Cekura)"),
                )
            else:
                headline, time = _published(kind), BY_KEY["cut_in.stop_p50_ms"]
                beside = BY_KEY[f"{kind.name}.control_stop_rate"].row(
                    figures, f"Stops with no {kind.label.lower()}"
                )
            times = (
                [time.row(figures, "Typical time to stop")] if kind is CUT_IN and time.figure(figures) else []
            )
            yield Behaviour(headline.row(figures, label), [*times, beside], kind.name)

    def findings(self, figures: InterruptionFigures) -> Iterator[Finding]:
        if (time := figures["cut_in"].get("interrupted_p50_ms")) and time["value"] > 1000 * STOP_WITHIN_S:
            text = f"Is slow to stop: the median of {time['n']} stops is {show(time['value'], 'ms')}."
            yield Finding(text, CUT_IN.name, 0.7, "stop_sooner")
        base = figures["cut_in"]["control_stop_rate"]
        if base and base["value"] >= _HIGH_BASE_RATE and not _has_verdicts(figures, CUT_IN):
            share = show(base["value"], "rate")
            text = f"Stops {share} of the time with no cut-in, which flatters its stop rate."
            yield Finding(text, CONTROL.name, 0.7)

    def chance_rate(self, figures: InterruptionFigures, kind: AnyKind) -> float:
        if kind not in (BACKCHANNEL, NOISE) or _has_verdicts(figures, kind):
            return 0.0
        base = of_kind(figures, kind)["control_stop_rate"]
        return base["value"] if base else 0.0

    def too_little_scored(
        self, figures: InterruptionFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        figures, path = in_group(figures, path)
        if path[-1] in ("planned", "scored") or len(path) > 2:
            return False
        own = next((of_kind(figures, kind) for kind in STIMULI if kind.name == path[0]), None)
        metric = BY_KEY.get(".".join(path))
        # A time to stop rests only on the stops.
        if own and metric and metric.unit == "ms" and is_minority(metric.figure(figures), own["scored"]):
            return True
        if own and metric and metric.counts_when_dropped_for:
            return own["scored"] + own["dropped"].get(UNDECIDED, 0) < ENOUGH * own["planned"]
        return bool(own and own["indicative"])


SUITE = Interruptions()
