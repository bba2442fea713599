"""Dropping the moments that lost, late or reordered packets may have changed."""

from collections.abc import Iterator, Sequence

from talkover.calls.log import Log, PacketFaultEntry, entries
from talkover.core.spans import Span, SpanIndex
from talkover.suites.end_of_turn.kinds import TURN_END
from talkover.suites.faults.kinds import FAULTS
from talkover.suites.moment import BAD_PACKETS, Moment
from talkover.suites.suite import Score

_MARGIN_S = 0.04  # from a packet's arrival to its place in the recording
_EDGE_S = 0.03
_WORD_PACKETS = 5  # so many can hold a whole word
_VERDICT_S = 3.0  # after a moment, in which what the agent does decides it


def damaged(events: Log) -> list[Span]:
    """Where the agent's track may have holes that are not the agent's doing."""
    return [
        Span(entry["at_s"], entry["end_s"] + _MARGIN_S)
        for entry in entries(events, PacketFaultEntry)
        if entry["kind"] != "lost_outbound"
    ]


def without_spoiled(score: Score, events: Log) -> list[Moment]:
    """A packet that is lost within speech or within silence changes no time, and spoils nothing."""
    faults = entries(events, PacketFaultEntry)
    hidden = list(_hidden_speech(faults, score["caller"]))
    edges = SpanIndex(Span(t - _EDGE_S, t + _EDGE_S) for span in score["agent"] for t in span)
    moved = [span for span in damaged(events) if edges.first_overlap(span)]
    spoil_any, spoil_times = SpanIndex(hidden), SpanIndex([*hidden, *moved])
    moments: list[Moment] = []
    for moment in score["moments"]:
        spoilers = spoil_any if moment["kind"] in FAULTS else spoil_times
        at_s = moment["at_s"]
        if (
            at_s is not None
            and not moment.get("dropped")
            and spoilers.first_overlap(_decided_in(moment, score))
        ):
            moment = {**moment, "dropped": BAD_PACKETS}
        moments.append(moment)
    return moments


def _hidden_speech(faults: Sequence[PacketFaultEntry], caller: Sequence[Span]) -> Iterator[Span]:
    """RTCP tells only between which two reports the caller's packets were lost."""
    spoken = SpanIndex(caller)
    for entry in faults:
        if entry["packets"] >= _WORD_PACKETS and entry["kind"] != "late":  # late ones were still played
            span = Span(entry["at_s"], entry["end_s"])
            if entry["kind"] != "lost_outbound" or spoken.first_overlap(span):
                yield span


def _decided_in(moment: Moment, score: Score) -> Span:
    """A turn's end is decided by the reply, however late that is."""
    start = moment["at_s"] or 0.0
    end = start + moment.get("duration_s", 0.0)
    if TURN_END.holds(moment):
        next_turn = next((turn for turn, _ in score["caller"] if turn > start), float("inf"))
        reply = next((reply for reply, _ in score["agent"] if reply > start), float("inf"))
        return Span(start, min(reply, next_turn) + _MARGIN_S)
    return Span(start, end if moment["kind"] in FAULTS else max(end, start + _VERDICT_S))
