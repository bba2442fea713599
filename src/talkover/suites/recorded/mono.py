"""What a mono mix can show: waits for a reply, dead air and talk share. It hides who speaks over whom."""

from collections.abc import Sequence

from talkover.core.spans import Span
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.moments import find_moments
from talkover.suites.recorded.score import Measured
from talkover.timeline.from_audio import Side, from_audio
from talkover.timeline.rules import Rules


def score_mix(caller: Sequence[Span], agent: Sequence[Span], duration_s: float, rules: Rules) -> Measured:
    timeline = from_audio(Side(caller), Side(agent), duration_s, rules)
    moments: list[RecordedMoment] = []
    for moment in find_moments(timeline):
        if moment["kind"] == "dead_air":
            if moment.get("excused") == "counted_as_unanswered":  # which a mix does not report
                del moment["excused"]
            moments.append(moment)
        elif moment["kind"] == "reply" and moment["latency_ms"] > 0:  # with no gap, they may have overlapped
            moments.append(moment)
    return {
        "duration_s": round(duration_s, 4),
        "caller": list(timeline.caller),
        "agent": list(timeline.agent),
        "moments": moments,
        "base_rate": {"undisturbed_s": 0.0, "ending_s": 0.0},
        "listening": {},
    }
