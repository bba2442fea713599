"""The calls that an agent did not see through, in whichever way. The gate counts them together."""

from collections.abc import Iterable, Iterator, Sequence

from talkover.core.figures import Bootstrap, Figure
from talkover.core.result import Summary
from talkover.core.rows import Section
from talkover.core.typed import Stored
from talkover.suites.conversation.kinds import ENDING
from talkover.suites.faults.kinds import FAULTS, faults_in
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.part import Behaviour, Part
from talkover.suites.suite import CallScore, Outcome
from talkover.timeline.exclusions import HUNG_UP, TOOK_ITS_LEAVE


class LostCalls(Stored):
    call_rate: Figure | None


def _is_lost(score: CallScore) -> bool | None:
    """None for a conversation, which has an ending of its own to say so."""
    if not score.get("faults_checked") or ENDING.every(moments := score["moments"]):
        return None
    has_died = any(FAULTS[fault["kind"]].fatal for fault in faults_in(moments))
    return has_died or any(moment.get("dropped") in (HUNG_UP, TOOK_ITS_LEAVE) for moment in moments)


_LOST: AnyMetric = Metric(
    "call_rate", "Dies, or hangs up with lines left", of_call=_is_lost, better="lower", gated=True, fatal=True
)


class LostCallsPart(Part[LostCalls]):
    name = "lost-calls"
    figures_type = LostCalls
    metrics = (_LOST,)

    def covers(self, suite: str) -> bool:
        return True

    def sections(self, figures: LostCalls) -> Iterator[Section]:
        if (rate := figures["call_rate"]) and rate["value"]:
            yield from super().sections(figures)

    def behaviours(self, figures: LostCalls) -> Iterable[Behaviour]:
        return ()


def summarise(outcomes: Sequence[Outcome]) -> Summary[LostCalls] | None:
    lost = ((f"{call.suite}-{call.id}", _is_lost(score)) for call, score in outcomes if score)
    if not (samples := [(cluster, is_lost) for cluster, is_lost in lost if is_lost is not None]):
        return None
    return Summary({"call_rate": Bootstrap(sorted({cluster for cluster, _ in samples})).rate(samples)})


PART = LostCallsPart()
