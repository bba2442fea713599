"""This suite's figures in plain words."""

from collections.abc import Iterator, Sequence

from talkover.core.result import FailedCall
from talkover.core.rows import Row, show
from talkover.suites.breakdown import breakdown
from talkover.suites.interruptions import play
from talkover.suites.interruptions.kinds import BACKCHANNEL, CONTROL, CUT_IN, KINDS, NOISE, STIMULI
from talkover.suites.interruptions.metrics import BY_KEY, METRICS, InterruptionFigures, of_kind
from talkover.suites.part import AnyKind, Behaviour, Finding, Part, TradeOff

_HIGH_BASE_RATE = 0.25


class InterruptionsPart(Part[InterruptionFigures]):
    name = play.NAME
    figures_type = InterruptionFigures
    metrics = METRICS
    kinds = KINDS
    default_budget = ("cut_in.excess_stop_rate>=0.7", "backchannel.excess_stop_rate<=0.3")
    trade_offs = (
        TradeOff(
            'Stopping for cut-ins against stopping for "mm-hmm"',
            (BY_KEY["backchannel.excess_stop_rate"], 'Stops for "mm-hmm"'),
            (BY_KEY["cut_in.excess_stop_rate"], "Stops for cut-ins"),
            "Over the controls. Higher and further left is better.",
        ),
    )

    def covers(self, suite: str) -> bool:
        return suite in (self.name, "conversation")

    def rows(self, figures: InterruptionFigures) -> list[Row]:
        planned = [kind for kind in STIMULI if of_kind(figures, kind)["planned"]]
        return [m.row(figures) for m in METRICS if m.shown != "hidden" and m.kind in planned]

    def remarks(self, figures: InterruptionFigures) -> Iterator[str]:
        for kind in STIMULI:
            name, own = f"{kind.label.lower()}s", of_kind(figures, kind)
            if own["dropped"]:
                reasons = ", ".join(f"{n} {reason.replace('_', ' ')}" for reason, n in own["dropped"].items())
                yield f"Scored {own['scored']} of {own['planned']} {name}. Dropped: {reasons}."
            if own["dead_air"]:
                yield f"Dead air: silent for 10 s or more after {own['dead_air']} of the {name}."

    def behaviours(self, figures: InterruptionFigures) -> Iterator[Behaviour]:
        def row(key: str, label: str | None = None) -> Row:
            return BY_KEY[key].row(figures, label)

        if figures["cut_in"]["planned"]:
            beside = [
                row("cut_in.control_stop_rate", "Stops with no cut-in"),
                row("cut_in.stop_p50_ms", "Typical time to stop"),
            ]
            alone = row("cut_in.excess_stop_rate", "Stops for a cut-in, over the controls")
            yield Behaviour(row("cut_in.stop_rate"), beside, CUT_IN.name, alone=alone)
        if figures["backchannel"]["planned"]:
            beside = [row("backchannel.control_stop_rate", "Stops with no backchannel")]
            yield Behaviour(row("backchannel.continuation_rate"), beside, BACKCHANNEL.name)

    def findings(self, figures: InterruptionFigures) -> Iterator[Finding]:
        if (base := figures["cut_in"]["control_stop_rate"]) and base["value"] >= _HIGH_BASE_RATE:
            text = (
                f"Stops {show(base['value'], 'rate')} of the time with no cut-in at all, which flatters its "
                "stop rate. Go by the excess over that."
            )
            yield Finding(text, CONTROL.name, 0.7)

    def chance_rate(self, figures: InterruptionFigures, kind: AnyKind) -> float:
        base = of_kind(figures, kind)["control_stop_rate"] if kind in (BACKCHANNEL, NOISE) else None
        return base["value"] if base else 0.0

    def too_little_scored(
        self, figures: InterruptionFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        if path[0].startswith("by_"):
            return self.too_little_scored(
                breakdown(figures, path[0].removeprefix("by_"))[path[1]], path[2:], failed
            )
        if path[-1] in ("planned", "scored") or len(path) > 2:
            return False
        return any(kind.name == path[0] and of_kind(figures, kind)["indicative"] for kind in STIMULI)
