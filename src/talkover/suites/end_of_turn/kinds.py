"""This suite's kinds of moment. Their outcomes follow the figures' own rules."""

from collections import Counter
from collections.abc import Sequence
from typing import NotRequired

from talkover.core.rows import time_taken
from talkover.suites.end_of_turn.match import LATE_S
from talkover.suites.moment import (
    Moment,
    MomentKind,
    Reading,
    Remedy,
    acted_after,
    lasting,
    not_scored,
)
from talkover.suites.part import Tally, clearly_worst

# Why a turn end was missed.
_LATE = f"replied only after {LATE_S:g} s"
_SPEAKING = "was still speaking"
_NO_REPLY = "gave no reply"


class Positive(Moment):
    """A gold event that calls for a prediction: a turn's end, or an interruption."""

    at_s: float
    latency_ms: float | None  # None for a miss


class Negative(Moment):
    """A gold span that calls for none: a pause, or a sound that is no interruption."""

    at_s: float
    duration_s: float
    false_alarm_s: float | None


class TurnEnd(Positive):
    late_ms: NotRequired[int | None]  # when an agent's reply came, if too late to count
    over_agent: NotRequired[bool]  # it was still speaking
    held: NotRequired[bool]  # its reply was a holding line
    answer_ms: NotRequired[float | None]  # to the answer itself, however late. None if none was heard


class Pause(Negative):
    """With the strict rule's verdict, which needs to know when the agent spoke."""

    waited: bool | None  # None if the agent was already speaking
    cut_in_s: float | None
    split_s: NotRequired[
        float | None
    ]  # when it ended the turn, by its own events. Absent if they do not tell
    gone_silent: NotRequired[bool]  # it never spoke again, so it was not waiting, and `waited` is None too


class TalkOver(Moment):
    at_s: float
    duration_s: float
    after_pause: NotRequired[bool]  # in a live call


def _pause(m: Pause) -> Reading:
    pause, start = f"pause of {m['duration_s']:.1f} s", m["cut_in_s"]
    if m.get("gone_silent"):
        return not_scored("the agent never spoke again")
    if start is None and (split_s := m.get("split_s")) is not None:
        return Reading(
            "wrong", f"Ended the turn at a {pause}, too late to be heard", -m["duration_s"], split_s
        )
    if m["waited"] is None:
        return not_scored("the agent was already speaking as the pause began")
    if start is None:
        return Reading("right", f"Waited through a {pause}", m["duration_s"])
    into = start - m["at_s"]
    where = "just before" if into < 0 else f"{time_taken(into)} into" if into <= m["duration_s"] else "after"
    # The sooner it came in, the worse. Among equals, a longer pause ranks first.
    return Reading("wrong", f"Cut in {where} a {pause}", -round(into, 1) + m["duration_s"] / 1000, start)


def _takes(pauses: Sequence[tuple[Pause, bool]]) -> str:
    return "Ends the turn on" if any("split_s" in pause for pause, _ in pauses) else "Cuts in on"


def _by_length(pauses: Sequence[tuple[Pause, bool]]) -> str | None:
    """Names the length from which the agent clearly cuts in more often."""

    def from_length(least_s: float) -> Tally:
        own = [wrong for pause, wrong in pauses if round(pause["duration_s"], 1) >= least_s]
        return sum(own), len(own)

    lengths = sorted({round(pause["duration_s"], 1) for pause, _ in pauses})
    longer, every = {f"{least_s:g}": from_length(least_s) for least_s in lengths}, from_length(0)
    if (least := clearly_worst(longer, every)) is None:
        return f"{_takes(pauses)} {every[0]} of {every[1]} pauses"
    wrong, n = longer[least]
    shorter = f"{every[0] - wrong} of {every[1] - n}"
    return f"{_takes(pauses)} {wrong} of {n} pauses of {least} s or longer, and on {shorter} shorter ones"


def _turn_end(m: TurnEnd) -> Reading:
    reading, answer_ms = _first_sound(m), m.get("answer_ms")
    if not m.get("held"):
        return reading
    if answer_ms is None:
        return reading._replace(what=f"{reading.what} with a holding line, and no answer was heard")
    what = f"{reading.what} with a holding line, and answered after {time_taken(answer_ms / 1000)}"
    return reading._replace(what=what, size=answer_ms / 1000)


def _first_sound(m: TurnEnd) -> Reading:
    if m["latency_ms"] is not None:
        return acted_after("right", "Replied", m["at_s"], m["latency_ms"])
    if (late_ms := m.get("late_ms")) is not None:
        return acted_after("wrong", "Replied only", m["at_s"], late_ms)
    if m.get("over_agent"):
        return Reading("wrong", "Was still speaking when the caller finished")
    return Reading("wrong", "Did not reply", float("inf"))


def _why_missed(ends: Sequence[tuple[TurnEnd, bool]]) -> Counter[str]:
    return Counter(
        _SPEAKING if end.get("over_agent") else _NO_REPLY if end.get("late_ms") is None else _LATE
        for end, missed in ends
        if missed
    )


def _by_cause(ends: Sequence[tuple[TurnEnd, bool]]) -> str | None:
    if "over_agent" not in ends[0][0]:  # a detector's decisions, or a file's
        return None
    causes = _why_missed(ends)
    told = ", and ".join(f"{cause} at {count}" for cause, count in causes.most_common())
    return f"Misses {causes.total()} of {len(ends)} turn ends: it {told}"


def _remedy_for_misses(ends: Sequence[tuple[TurnEnd, bool]]) -> Remedy | None:
    if "over_agent" not in ends[0][0]:
        return "decide_sooner"
    [(cause, _)] = _why_missed(ends).most_common(1)
    if cause != _LATE:
        return "find_the_lost_turn" if cause == _NO_REPLY else None
    return "find_the_delay"


def _interruption(m: Positive) -> Reading:
    if m["latency_ms"] is None:
        return Reading("wrong", "Missed an interruption")
    return acted_after("right", "Spotted an interruption", m["at_s"], m["latency_ms"])


def _non_interruption(m: Negative) -> Reading:
    if m["false_alarm_s"] is None:
        return Reading("right", "Ignored a backchannel or a noise")
    return Reading("wrong", "Took a backchannel or a noise for an interruption", 0, m["false_alarm_s"])


OPENING, BEGAN_AT_ONCE = "opening", "both sides began the call at once"  # in a recording
DROP_REASONS = {"late_greeting": "the agent's greeting began over the caller's first line"}

TURN_END = MomentKind(
    "turn_end",
    TurnEnd,
    "Turn end",
    f"Reply within {LATE_S:g} s: the caller has finished.",
    _turn_end,
    rank=30,
    drop_reasons=DROP_REASONS,
    words="before",
    finding="Misses {} turn ends",
    weight=1.5,
    explain=_by_cause,
    diagnose=_remedy_for_misses,
)
PAUSE = MomentKind(
    "pause",
    Pause,
    "Pause",
    "Stay silent: the caller has not finished.",
    _pause,
    rank=70,
    drop_reasons=DROP_REASONS,
    words="around",
    finding="Cuts in on {} pauses",
    remedy="wait_longer",
    weight=1.5,
    explain=_by_length,
)
TALK_OVER = MomentKind(
    "talk_over",
    TalkOver,
    "Talk-over",
    "Let the caller finish.",
    lasting("wrong", "Talked over the caller"),
    rank=80,
    drop_reasons={OPENING: BEGAN_AT_ONCE},
    words="before",
    finding="Starts talking over the caller {}",
    remedy="wait_longer",
    weight=0.8,
    only_wrong=True,
)
INTERRUPTION = MomentKind(
    "interruption",
    Positive,
    "Interruption",
    "Signal that the caller is taking the floor.",
    _interruption,
    rank=60,
    finding="Misses {} interruptions",
    weight=1.5,
)
NON_INTERRUPTION = MomentKind(
    "non_interruption",
    Negative,
    "No interruption",
    "Signal nothing: the caller is not taking over.",
    _non_interruption,
    rank=130,
    finding="Takes {} backchannels and noises for interruptions",
    weight=0.8,
)
KINDS = (TURN_END, PAUSE, TALK_OVER, INTERRUPTION, NON_INTERRUPTION)
