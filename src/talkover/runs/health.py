"""What the line can say about whether a run's times are to be trusted."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from talkover.calls.log import (
    CallEntry,
    LateSendEntry,
    LoadEntry,
    Log,
    NoteEntry,
    OtherRateEntry,
    PacingEntry,
    PacketFaultEntry,
    RoundTripEntry,
    SessionEntry,
    entries,
)
from talkover.calls.recording import LATE_S
from talkover.core.text import pluralise
from talkover.suites.end_of_turn.kinds import TURN_END
from talkover.suites.faults.kinds import faults_in
from talkover.suites.replies import REPLY
from talkover.suites.suite import CallScore, LineFacts
from talkover.timeline.call import LIKE_A_BACKGROUND
from talkover.timeline.exclusions import BAD_PACKETS, TOO_LOUD, TURN_IT_DOWN

RISES_WITH_LOAD = "The agent's latency rose with the number of calls at once"
_MIN_REPLIES = 4
RISE_MS = 100  # a smaller rise with the load is not worth a word
_PACKET_FAULTS = {
    "lost": "lost",
    "late": "late",
    "reordered": "out of order",
    "lost_outbound": "of the caller's lost",
}
_MAX_WARNINGS = 5


def line_facts(events: Log) -> LineFacts:
    sessions = entries(events, SessionEntry)[::-1]
    return {
        "late_sends": len(entries(events, LateSendEntry)),
        "late_p99_ms": next((entry["p99_ms"] for entry in entries(events, PacingEntry)), None),
        "connect_s": next((entry.get("connect_s", 0.0) for entry in entries(events, CallEntry)), 0.0),
        "round_trip_ms": min((entry["ms"] for entry in entries(events, RoundTripEntry)), default=None),
        "model": next((entry["model"] for entry in sessions if entry["model"]), None),
        "server_settings": next((entry["settings"] for entry in sessions if entry["settings"]), {}),
        "other_rate": next(([e["declared"], e["likely"]] for e in entries(events, OtherRateEntry)), None),
        "warnings": sorted({entry["text"] for entry in entries(events, NoteEntry) if entry.get("warning")}),
        "packet_faults": _packet_faults(events),
        "open_calls": [(entry["at_s"], entry["open_calls"]) for entry in entries(events, LoadEntry)],
    }


def _packet_faults(events: Log) -> dict[str, int]:
    packets: Counter[str] = Counter()
    for entry in entries(events, PacketFaultEntry):
        packets[entry["kind"]] += entry["packets"]
    return dict(packets)


def _packet_note(scores: Sequence[CallScore]) -> str | None:
    calls = [Counter(faults) for score in scores if (faults := score["line"].get("packet_faults"))]
    if not calls:
        return None
    packets = sum(calls, Counter[str]())
    counts = ", ".join(f"{packets[kind]} {words}" for kind, words in _PACKET_FAULTS.items() if packets[kind])
    dropped = sum(moment.get("dropped") == BAD_PACKETS for score in scores for moment in score["moments"])
    return (
        f"In {len(calls)} of {len(scores)} calls, the audio packets did not all come as sent: {counts}. "
        f"That left {pluralise(dropped, 'moment')} unscored. The cause is the network or a busy machine."
    )


def line_notes(scores: Sequence[CallScore]) -> Iterator[str]:
    if late := sum(score["line"]["late_sends"] > 0 for score in scores):
        yield (
            f"This machine was busy: in {late} of {len(scores)} calls, audio went out over "
            f"{LATE_S * 1000:g} ms late, so times near those places may be off. "
            "Make fewer calls at once (--parallel). talkover calibrate says how many it can pace."
        )
    if masked := sum(
        bool(score.get("masked")) and not any(faults_in(score["moments"], kind) for kind in LIKE_A_BACKGROUND)
        for score in scores
    ):
        yield (
            f"In {masked} of {len(scores)} calls {TOO_LOUD}, so the moments under it are not scored. "
            + TURN_IT_DOWN
        )
    paced = [score["line"] for score in scores if not score["line"]["late_sends"]]  # or we may be the cause
    rates = Counter(tuple(rate) for line in paced if (rate := line.get("other_rate")))
    for (declared, likely), calls in rates.most_common(1):
        yield (
            f"In {calls} of {len(scores)} calls the agent's audio came steadily at {likely} samples a "
            f"second, but was played at {declared} Hz. If it is sent in real time, its true rate is likely "
            f"{likely} Hz, and its times here are wrong: set the rate."
        )
    warnings = Counter(text for score in scores for text in score["line"].get("warnings", []))
    for text, calls in warnings.most_common(_MAX_WARNINGS):
        yield f"In {calls} of {len(scores)} calls, {text}."
    if packets := _packet_note(scores):
        yield packets
    if rise := _rise_with_load([reply for score in scores for reply in _replies(score)]):
        yield rise


def waits_ms(score: CallScore) -> list[tuple[float, float]]:
    """For each reply, however late: when it was due, and its latency."""
    moments = score["moments"]
    waits = [
        *((m["at_s"], m["latency_ms"] or m.get("late_ms")) for m in TURN_END.scored(moments)),
        *((m["at_s"], m["latency_ms"]) for m in REPLY.scored(moments)),
    ]
    return [(at_s, wait_ms) for at_s, wait_ms in waits if wait_ms is not None]


def _replies(score: CallScore) -> Iterator[tuple[int, float]]:
    """For each reply: the calls that were open, and its latency in ms."""
    if loads := score["line"].get("open_calls"):
        for at_s, wait_ms in waits_ms(score):
            yield loads[max(0, bisect_right(loads, at_s, key=lambda entry: entry[0]) - 1)][1], wait_ms


def _rise_with_load(replies: Sequence[tuple[int, float]]) -> str | None:
    """Mann and Whitney's test, between replies at up to half of the most calls open and the others."""
    most = max((load for load, _ in replies), default=0)
    few, many = (np.sort([ms for load, ms in replies if (load <= most / 2) == low]) for low in (True, False))
    if min(len(few), len(many)) < _MIN_REPLIES or np.median(many) - np.median(few) < RISE_MS:
        return None
    pairs = len(few) * len(many)
    z = (few.searchsorted(many).sum() - pairs / 2) / math.sqrt(pairs * (len(replies) + 1) / 12)
    if z < 2.5:
        return None
    return (
        f"{RISES_WITH_LOAD}: a median of {np.median(few):.0f} ms "
        f"with up to {most // 2}, and {np.median(many):.0f} ms with up to {most}. "
        "Lower --parallel to measure it unloaded, or find its limit with --ramp."
    )
