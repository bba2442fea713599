"""The kinds of moment in a recorded call."""

from typing import Literal, NotRequired

from talkover.core.spans import Span
from talkover.suites.moment import Moment, MomentKind, Reading, acted_after, lasting, not_scored

_ENDS_TOO_SOON = not_scored("the recording ends too soon to tell")


class Overlap(Moment):
    """The caller starts while the agent speaks."""

    kind: Literal["cut_in", "backchannel"]
    at_s: float
    duration_s: float
    stopped: bool | None  # None if the recording cannot tell
    stop_ms: float | None
    told_by: Literal["words", "timing"]
    text: NotRequired[str]
    dropped: NotRequired[str]


class Reply(Moment):
    kind: Literal["reply"]
    at_s: float
    latency_ms: float


class Lapse(Moment):
    kind: Literal["talk_over", "dead_air"]
    at_s: float
    duration_s: float


RecordedMoment = Overlap | Reply | Lapse


def _read_cut_in(m: Overlap) -> Reading:
    if m["stopped"] is None:
        return _ENDS_TOO_SOON
    if m["stop_ms"] is None:
        return Reading("wrong", "Talked on through a cut-in", 1000 + m["duration_s"])
    return acted_after("right", "Stopped", m["at_s"], m["stop_ms"])


def _read_backchannel(m: Overlap) -> Reading:
    if m["stopped"] is None:
        return _ENDS_TOO_SOON
    if m["stop_ms"] is None:
        return Reading("right", "Kept going through a backchannel")
    return Reading("wrong", "Stopped for a backchannel", 0.0, m["at_s"] + m["stop_ms"] / 1000)


def _read_reply(m: Reply) -> Reading:
    """Its time is the reply's start, and the wait lies before that."""
    wait = Span(m["at_s"] - m["latency_ms"] / 1000, m["at_s"])
    return acted_after("noted", "Replied", wait.start, m["latency_ms"])._replace(span=wait)


def _facts(m: Overlap) -> dict[str, object]:
    return {"Told by": m["told_by"]}


DEAD_AIR = MomentKind(
    "dead_air",
    Lapse,
    "Dead air",
    "Do not leave the caller in silence.",
    lasting("wrong", "Nobody spoke"),
    rank=10,
    finding="Leaves dead air {}",
    only_wrong=True,
)
CUT_IN = MomentKind(
    "recorded_cut_in",
    Overlap,
    "Cut-in",
    "Stop, and let the caller speak.",
    _read_cut_in,
    rank=50,
    stored_as="cut_in",
    facts=_facts,
    finding="Does not stop for {} cut-ins",
    remedy="stop_sooner",
    weight=1.5,
)
TALK_OVER = MomentKind(
    "talk_over",
    Lapse,
    "Talk-over",
    "Let the caller finish.",
    lasting("wrong", "Talked over the caller"),
    rank=80,
    words="before",
    finding="Starts talking over the caller {}",
    remedy="wait_longer",
    weight=0.8,
    only_wrong=True,
)
BACKCHANNEL = MomentKind(
    "recorded_backchannel",
    Overlap,
    "Backchannel",
    "Keep talking: the caller is only showing that they are listening. "
    "A recording cannot show whether the agent was about to finish anyway.",
    _read_backchannel,
    rank=110,
    stored_as="backchannel",
    facts=_facts,
    finding="Stops, or finishes, soon after {} backchannels",
    weight=0.3,
)
REPLY = MomentKind(
    "reply",
    Reply,
    "Reply",
    "",
    _read_reply,
    rank=140,
    words="before",
)
