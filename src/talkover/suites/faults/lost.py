"""The calls that an agent did not see through, in whichever way. The gate counts them together."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from talkover.core.figures import Bootstrap, Figure
from talkover.core.result import Summary
from talkover.core.rows import Section
from talkover.core.typed import Stored
from talkover.suites.conversation.kinds import ENDING
from talkover.suites.faults.kinds import FAULTS, faults_in
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.part import Behaviour
from talkover.suites.scored import ScoredCall
from talkover.suites.suite import CallMeasure, Outcome, scored_call
from talkover.suites.summary import Totals
from talkover.timeline.exclusions import HUNG_UP, TOOK_ITS_LEAVE


class LostCalls(Stored):
    call_rate: Figure | None


def _is_lost(call: ScoredCall) -> bool | None:
    """None for a conversation, which has an ending of its own to say so."""
    if "early_hang_up" not in call.faults_sought or not call.shows_faults or ENDING.every(call.moments):
        return None
    has_died = any(FAULTS[fault["kind"]].fatal for fault in faults_in(call.moments))
    return has_died or any(moment.get("dropped") in (HUNG_UP, TOOK_ITS_LEAVE) for moment in call.moments)


_LOST: AnyMetric = Metric(
    "call_rate", "Dies, or hangs up with lines left", of_call=_is_lost, better="lower", gated=True, fatal=True
)


class LostCallsPart(CallMeasure[LostCalls]):
    name = "lost-calls"
    figures_type = LostCalls
    metrics = (_LOST,)

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[LostCalls] | None:
        totals = Totals(self.metrics)
        for call, score in outcomes:
            if score:
                totals.add(f"{call.suite}-{call.id}", scored_call(call, score))
        figures = totals.figures(Bootstrap(sorted(totals.clusters, key=str)))
        return Summary(cast(LostCalls, figures)) if totals.clusters else None

    def sections(self, figures: LostCalls) -> Iterator[Section]:
        if (rate := figures["call_rate"]) and rate["value"]:
            yield from super().sections(figures)

    def behaviours(self, figures: LostCalls) -> Iterable[Behaviour]:
        return ()


PART = LostCallsPart()
