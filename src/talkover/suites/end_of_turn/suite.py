"""The suite: its calls, and its figures in plain words."""

from collections.abc import Iterator, Sequence

from talkover.core.result import FailedCall, Summary
from talkover.core.rows import Row, show
from talkover.core.rules import REPLY_GAP_S
from talkover.core.text import pluralise
from talkover.core.thresholds import in_words
from talkover.suites.breakdown import in_group
from talkover.suites.end_of_turn import export, kinds, metrics, play, score, summary
from talkover.suites.end_of_turn.match import LATE_S
from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
from talkover.suites.end_of_turn.score import EndOfTurnScore
from talkover.suites.metric import AnyMetric
from talkover.suites.part import (
    ENOUGH,
    WAITS,
    AnyKind,
    Behaviour,
    Chart,
    Curve,
    Finding,
    TradeOff,
    is_minority,
    slow_to_reply,
)
from talkover.suites.suite import Outcome, Suite

_PATIENCE_AGAINST_LATENCY = TradeOff(
    "Cutting in against latency",
    (metrics.LATENCY_P50, "Typical wait before replying"),
    (metrics.STRICT_PAUSE_HANDLING, "Pauses cut into"),
    "Lower and further left is better.",
    y_complement=True,
)


_TOO_SLOW = (
    "It replies too slowly to be heard in most of these pauses, so it may end the turn at them all the same. "
    "Its own events would tell: see docs/actions.md."
)


def _heard_to_wait(figures: EndOfTurnFigures) -> Row:
    """Silence shows patience only in an agent that could have been heard."""
    claims_less = figures.get("split_rate") or figures.get("too_slow_to_tell")
    return metrics.STRICT_PAUSE_HANDLING.row(figures, metrics.NOT_HEARD if claims_less else None)


def _usually_holds(figures: EndOfTurnFigures) -> bool:
    """Whether the typical answer comes well after the first sound, as it does after a holding line."""
    first, answer = metrics.LATENCY_P50.figure(figures), metrics.ANSWER_P50.figure(figures)
    return bool(first and answer and answer["value"] - first["value"] > 1000 * REPLY_GAP_S)


def _is_strict(figures: EndOfTurnFigures) -> bool:
    """Whether the strict rule applies: a file of predictions has only the published one."""
    return figures["talk_overs"] is not None or figures["strict_pause_handling"] is not None


def _rests_on_few(figures: EndOfTurnFigures, path: Sequence[str]) -> bool:
    """The strict rule leaves out pauses that the agent was talking over, and a wait those with no reply."""
    figures, path = in_group(figures, path)
    metric = next((metric for metric in metrics.METRICS if [metric.key] == list(path)), None)
    every: dict[object, AnyMetric] = {
        kinds.PAUSE: metrics.PAUSE_HANDLING,
        kinds.TURN_END: metrics.TURN_TAKING,
    }
    if not (metric and metric.kind in every and (whole := every[metric.kind].figure(figures))):
        return False
    return is_minority(metric.figure(figures), whole["n"])


class EndOfTurn(Suite[EndOfTurnFigures, EndOfTurnScore]):
    name = play.NAME
    figures_type = EndOfTurnFigures
    metrics = metrics.METRICS
    kinds = kinds.KINDS
    trade_offs = (_PATIENCE_AGAINST_LATENCY,)
    plays = "scripts with no cut-in, backchannel or noise, or a dataset"
    method = score.METHOD
    scorer_version = 3
    score_type = EndOfTurnScore
    planned_type = play.Planned
    takes_detectors = True
    plan = staticmethod(play.plan)
    known_ids = staticmethod(play.known_ids)
    planted = staticmethod(score.planted)
    measure = staticmethod(score.measure)
    export = staticmethod(export.export)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[EndOfTurnFigures]:
        return summary.summarise(self.scores(outcomes))

    def why_incomparable(self, base: Sequence[Outcome], new: Sequence[Outcome]) -> str | None:
        if len({any(score["detector"] for _, score in self.scores(run)) for run in (base, new)}) > 1:
            return "one is a detector, timed at its decisions, and the other an agent, timed at its sound"
        return None

    def default_budget(self, figures: EndOfTurnFigures) -> Sequence[str]:
        return "kept_turn_rate>=0.5" if figures.get(
            "split_rate"
        ) else "strict_pause_handling>=0.5", "turn_taking>=0.9"

    def rows(self, figures: EndOfTurnFigures) -> list[Row]:
        for_detectors = (metrics.INTERRUPTION_HANDLING, metrics.BACKCHANNEL_HANDLING)
        optional = (
            *for_detectors,
            metrics.KEPT_TURN,
            metrics.SPLIT_RATE,
            metrics.ANSWER_P50,
            metrics.ANSWER_P90,
        )
        rows = [
            _heard_to_wait(figures) if metric is metrics.STRICT_PAUSE_HANDLING else metric.row(figures)
            for metric in self.metrics
            if metric.shown != "hidden" and (metric.figure(figures) or metric not in optional)
        ]
        return rows if _is_strict(figures) else [metrics.PAUSE_HANDLING.row(figures, WAITS), *rows[2:]]

    def remarks(self, figures: EndOfTurnFigures) -> Iterator[str]:
        if figures["patience"]:
            points = ", ".join(f"{p['pause_s']:g} s: {show(p['value'], 'rate')}" for p in figures["patience"])
            how = "not cut into" if figures.get("too_slow_to_tell") else "waited through"
            yield f"Pauses {how}, by length: {points}."
        yield from self.basis(figures)
        if figures["talk_overs"]:
            yield (
                f"Starts over the caller's speech: {figures['talk_overs']} "
                f"({figures['talk_overs_after_pause']} just after a pause)."
            )
        if (over := figures["turn_ends_over_agent"]) and over["value"]:
            yield f"Still speaking at {round(over['value'] * over['n'])} of {over['n']} turn ends."
        if figures["pauses_over_agent"]:
            yield (
                f"Pauses that began while it was already speaking: {figures['pauses_over_agent']}. "
                "Only TurnBench's rule counts them."
            )

    def behaviours(self, figures: EndOfTurnFigures) -> Iterator[Behaviour]:
        if metrics.KEPT_TURN.figure(figures):
            beside = [
                metrics.SPLIT_RATE.row(figures),
                metrics.STRICT_PAUSE_HANDLING.row(figures, metrics.NOT_HEARD),
            ]
            yield Behaviour(metrics.KEPT_TURN.row(figures), beside, kinds.PAUSE.name)
        elif _is_strict(figures):
            published = metrics.PAUSE_HANDLING.row(figures, "Counting only starts inside it (TurnBench)")
            yield Behaviour(_heard_to_wait(figures), [published], kinds.PAUSE.name, stands_for=WAITS)
        else:
            yield Behaviour(metrics.PAUSE_HANDLING.row(figures, WAITS), [], kinds.PAUSE.name)
        waits = [metrics.LATENCY_P50.row(figures, "Typical wait")]
        if _usually_holds(figures):
            waits = [
                metrics.LATENCY_P50.row(figures, "Typical wait for a first sound"),
                metrics.ANSWER_P50.row(figures, "Typical wait for the answer"),
            ]
        if metrics.ANSWER_P90.figure(figures):
            waits.append(metrics.ANSWER_P90.row(figures, "Slow wait for the answer (p90)"))
        yield Behaviour(metrics.TURN_TAKING.row(figures), waits, kinds.TURN_END.name)

    def basis(self, figures: EndOfTurnFigures) -> Iterator[str]:
        if figures.get("too_slow_to_tell"):
            yield _TOO_SLOW
        elif length := in_words(figures.get("pause_threshold_ms"), figures.get("pause_threshold_range_ms")):
            yield f"The longest pause that it waits through is {length}."

    def findings(self, figures: EndOfTurnFigures) -> list[Finding]:
        typical = metrics.ANSWER_P50.figure(figures) or figures["latency_p50_ms"]
        return slow_to_reply(typical, kinds.TURN_END)

    def charts(self, figures: EndOfTurnFigures) -> Iterator[Chart]:
        title, axis = "How long a pause it waits through", "Pauses waited through"
        if figures.get("too_slow_to_tell"):
            title, axis = "How long a pause it is silent in", "Pauses not cut into"
        if points := [(point["pause_s"], point) for point in figures["patience"]]:
            yield Curve(title, ("Length of the pause", "s"), (axis, "rate"), points)

    def judges(self, figures: EndOfTurnFigures | None, kind: AnyKind) -> bool:
        """A dataset labels interruptions too, but only a detector is asked to signal them."""
        if kind not in (kinds.INTERRUPTION, kinds.NON_INTERRUPTION):
            return True
        return bool(figures and (figures["interruption_handling"] or figures["backchannel_handling"]))

    def too_little_scored(
        self, figures: EndOfTurnFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        planned = figures["calls"] + sum(failure.get("suite") == self.name for failure in failed)
        lost = sum(figures.get("dropped", {}).values()) > (1 - ENOUGH) * figures.get("planned", 0)
        return (
            figures["overall"] is None
            or figures["calls"] < ENOUGH * planned
            or lost
            or _rests_on_few(figures, path)
        )

    def limit_notes(self, figures: EndOfTurnFigures, path: Sequence[str]) -> Iterator[str]:
        group, [key, *_] = in_group(figures, path)
        for wait in (metrics.LATENCY_P50, metrics.LATENCY_P90):
            if wait.key == key and (figure := wait.figure(group)) and (left_out := figure.get("too_slow")):
                yield (
                    f"{key} leaves out {pluralise(left_out, 'turn end')} that got no reply within "
                    f"{LATE_S:g} s. answer_{key} takes in late replies too."
                )
        if key in (metrics.PAUSE_HANDLING.key, metrics.STRICT_PAUSE_HANDLING.key):
            if figures.get("too_slow_to_tell"):
                yield _TOO_SLOW
            elif figures.get("split_rate"):
                yield f"{key} counts only what is heard. split_rate counts each turn that it ends."
        if list(path) == [metrics.PAUSE_HANDLING.key] and figures["strict_pause_handling"]:
            yield (
                "pause_handling flatters an agent that starts just after a pause. "
                "strict_pause_handling does not."
            )


SUITE = EndOfTurn()
