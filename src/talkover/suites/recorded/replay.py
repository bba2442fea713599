"""From a moment of a recorded call to the caller's speech that would bring it about again."""

from dataclasses import dataclass

from talkover.core.errors import InputError
from talkover.core.rules import WENT_ON_S
from talkover.core.spans import Span, total
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.moments import find_moments
from talkover.timeline.call import CallTimeline

EXPECTED = {
    "wait": "waits through the pauses, and replies at the end",
    "reply": "replies at the end of the turn",
    "stop": "stops for the cut-in",
    "continue": "keeps going through the backchannel",
}
NEAR_S = 2.0
_LONGEST_PAUSE_S = 3.5
_LONGEST_TURN_S = 60.0
_HELLO_S = 1.0  # what the agent says after no more than this is still its greeting
_BY_KIND = {
    "talk_over": "wait",
    "cut_in": "stop",
    "backchannel": "continue",
    "reply": "reply",
    "dead_air": "reply",
    "unanswered": "reply",
}


@dataclass(frozen=True)
class Replay:
    moment: RecordedMoment
    expect: str
    turn: list[Span]  # the caller's stretches. Empty for a stimulus into the greeting
    stimulus: Span | None = None
    offset_s: float = 0.0  # of the stimulus, into the agent's answer or greeting
    held: bool = False  # the agent gave a holding line before its answer


def find_replay(call: CallTimeline, at_s: float, expect: str | None) -> Replay:
    """Raises InputError, without the file's name, if there is nothing there to replay."""
    own = (moment for moment in find_moments(call) if moment["kind"] in _BY_KIND)
    moments = sorted(own, key=lambda moment: _distance_s(moment, at_s))
    if not moments or _distance_s(moments[0], at_s) > NEAR_S:
        nearest = ", ".join(f"{m['kind']} at {m['at_s']:.1f}" for m in moments[:3])
        raise InputError(f"has no moment within {NEAR_S:g} s of {at_s:g}. The nearest: {nearest or 'none'}.")
    moment = moments[0]
    t = moment["at_s"]
    if moment.get("waiting_for") == "caller":
        raise InputError(
            f"has a silence at {t:.1f} that was the caller's own, since the agent had spoken last. "
            "There is nothing of the agent's to test there. Choose another moment."
        )
    if moment.get("excused") == "caller_went_on" and not expect:
        raise InputError(
            f"has a silence at {t:.1f} that may have been the caller's own pause, since they then went on. "
            "Choose --expect wait or reply."
        )
    went_on = moment["kind"] == "reply" and any(0 < s.start - t <= WENT_ON_S for s in call.caller)
    expect = expect or ("wait" if went_on else _BY_KIND[moment["kind"]])
    is_stimulus = moment["kind"] in ("cut_in", "backchannel")
    answer = max((stretch for stretch in call.agent if stretch.start < t), default=Span(t, t))
    if expect in ("stop", "continue"):
        if not is_stimulus:
            raise InputError(
                f"has a {moment['kind']} at {t:.1f}, and no cut-in. Choose --expect wait or reply."
            )
        stimulus = Span(t, t + moment["duration_s"])
        turn = _turn(call, answer.start, go_on=False)
        if not turn or (answer == call.agent[0] and total(turn) < _HELLO_S):
            return Replay(moment, expect, [], stimulus, t - call.agent[0].start)
        return Replay(moment, expect, turn, stimulus, t - answer.start)
    # A cut-in may be the rest of a turn that the agent took to be over.
    turn = _turn(call, answer.start if is_stimulus else t, go_on=expect == "wait")
    if not turn:
        raise InputError(f"has no turn of the caller's before {t:.1f}. Choose a later moment.")
    reply = next((m for m in find_moments(call) if m["kind"] == "reply" and m["at_s"] >= turn[-1].end), None)
    held = reply is not None and "answer_ms" in reply and reply["at_s"] <= t
    return Replay(moment, expect, turn, held=held)


def _distance_s(moment: RecordedMoment, t: float) -> float:
    """A silence is chosen by any time in it, unless another moment starts close by."""
    from_start_s = abs(moment["at_s"] - t)
    if moment["kind"] == "dead_air" and moment["at_s"] <= t < moment["at_s"] + moment["duration_s"]:
        return min(from_start_s, NEAR_S / 2)
    return from_start_s


def _turn(call: CallTimeline, t: float, *, go_on: bool) -> list[Span]:
    """The caller's turn that was under way, or last, at `t`. With `go_on`, past the agent's start there."""

    def same_turn(before: Span, after: Span) -> bool:
        answered = any(before.end <= stretch.start < after.start for stretch in call.agent)
        return not answered and after.start - before.end <= _LONGEST_PAUSE_S

    earlier, later = [s for s in call.caller if s.start < t], [s for s in call.caller if s.start >= t]
    turn = earlier[-1:]
    for stretch in reversed(earlier[:-1]):
        if not same_turn(stretch, turn[0]) or t - stretch.start > _LONGEST_TURN_S:
            break
        turn.insert(0, stretch)
    for stretch in later if go_on and turn else []:
        if not (turn[-1].end <= t or same_turn(turn[-1], stretch)) or stretch.start - t > _LONGEST_TURN_S / 2:
            break
        turn.append(stretch)
    return turn
