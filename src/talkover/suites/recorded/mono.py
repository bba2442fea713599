"""What a mono mix can show: waits for a reply, dead air and talk share. It hides who speaks over whom."""

from collections.abc import Sequence

from talkover.core.spans import Span, join
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.moments import Rules, Timelines
from talkover.suites.recorded.score import Measured


def score_mix(caller: Sequence[Span], agent: Sequence[Span], duration_s: float, rules: Rules) -> Measured:
    timelines = Timelines(join(caller, rules.join_s), join(agent, rules.join_s), duration_s, rules)
    moments: list[RecordedMoment] = []
    for moment in timelines.moments():
        if moment["kind"] == "dead_air":
            if moment.get("excused") == "counted_as_unanswered":  # which a mix does not report
                del moment["excused"]
            moments.append(moment)
        elif moment["kind"] == "reply" and moment["latency_ms"] > 0:  # with no gap, they may have overlapped
            moments.append(moment)
    return {
        "duration_s": round(duration_s, 4),
        "caller": timelines.caller,
        "agent": timelines.agent,
        "moments": moments,
        "base_rate": {"undisturbed_s": 0.0, "ending_s": 0.0},
        "listening": {},
    }
