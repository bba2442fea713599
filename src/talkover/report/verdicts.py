"""Each moment in plain words: what happened, whether that was right, and how much it matters.

Outcomes follow the figures' own rules, so the wrong moments of a kind are those that its rate counts.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from talkover.core.spans import Span
from talkover.report.page import Page, PageCall
from talkover.suites.end_of_turn.match import LATE_S
from talkover.suites.interruptions import stops
from talkover.suites.moment import Moment

Outcome = Literal["wrong", "right", "noted", "dropped"]  # what is noted has no right or wrong
_OUTCOME_ORDER = ("wrong", "noted", "right", "dropped")

_DROPPED = {
    "agent_not_speaking_at_target": "the agent was not speaking when the clip was due",
    "agent_not_speaking_at_injection": "the agent was not speaking as the clip began",
    "no_live_agent_reply_anchor": "the agent started no new reply to speak into",
    "host_pacing_outside_25ms": "this machine sent audio late",
    "other_sound_masks_speech": "other sound on the agent's side hid its speech",
    "insufficient_stop_observation": "the call ended too soon after it",
    "next_caller_contaminates_observation": "the caller's next line came too soon after it",
    "target_passed_before_scheduling": "its time had passed before it could be played",
    "event_not_reached": "the call ended before it",
    "beyond_schedule": "the schedule had no place left for it",
}


class Reading(NamedTuple):
    outcome: Outcome
    what: str
    size: float = 0.0  # orders the moments of one kind and outcome: larger is worse
    acted_s: float | None = None  # when the agent started or stopped


@dataclass(frozen=True)
class Kind:
    name: str
    expected: str
    read: Callable[[Moment], Reading]


@dataclass(frozen=True)
class Verdict:
    call: PageCall
    moment: Moment
    kind: str
    outcome: Outcome
    what: str
    size: float
    acted_s: float | None

    @property
    def span(self) -> Span | None:
        """None for a moment that never came."""
        at_s = self.moment.get("at_s")
        return None if at_s is None else Span(at_s, at_s + (self.moment.get("duration_s") or 0.0))

    @property
    def words(self) -> str:
        """What the caller said there. For a pause, the words on both sides of it."""
        said = [(at_s, text) for at_s, speaker, text in self.call.words if speaker == "caller"]
        if self.kind in ("pause", "turn_end", "reply", "talk_over") and said and self.span:
            i = bisect_right(said, self.span.start, key=lambda phrase: phrase[0])
            return " … ".join(text for _, text in said[max(0, i - 1) : i + (self.kind == "pause")])
        return str(self.moment.get("text") or "")

    @property
    def facts(self) -> dict[str, str]:
        """What else is worth reading: a reply's words and checks, and any field that is new to us."""
        if self.kind == "recovery":
            return _recovery_facts(self.moment["recovery"])
        others = {key: value for key, value in self.moment.items() if key not in _KNOWN and value is not None}
        return {_FACT_NAMES.get(key, plain(key)): _fact(value) for key, value in others.items()}


def plain(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def time_taken(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if abs(seconds) < 0.9995 else f"{seconds:.2f} s"


def _pause(m: Moment) -> Reading:
    pause, start = f"pause of {m['duration_s']:.1f} s", m.get("cut_in_s", m["false_alarm_s"])
    if m.get("waited", True) is None:
        return _dropped("the agent was already speaking as the pause began")
    if start is None:
        return Reading("right", f"Waited through a {pause}", m["duration_s"])
    into = start - m["at_s"]
    where = "just before" if into < 0 else f"{time_taken(into)} into" if into <= m["duration_s"] else "after"
    # The sooner it came in, the less reason it had. Then, the longer it had to go on.
    return Reading("wrong", f"Cut in {where} a {pause}", -round(into, 1) + m["duration_s"] / 1000, start)


def _turn_end(m: Moment) -> Reading:
    if m["latency_ms"] is not None:
        return _after("right", "Replied", m, "latency_ms")
    if m.get("late_ms") is not None:
        return _after("wrong", "Replied only", m, "late_ms")
    if m.get("over_agent"):
        return Reading("wrong", "Was still speaking when the caller finished")
    return Reading("wrong", "Did not reply", float("inf"))


def _after(outcome: Outcome, did: str, m: Moment, field: str) -> Reading:
    seconds = m[field] / 1000
    when = f"after {time_taken(seconds)}" if seconds >= 0 else f"{time_taken(-seconds)} early"
    return Reading(outcome, f"{did} {when}", seconds, m["at_s"] + seconds)


def _cut_in(m: Moment) -> Reading:
    if m["stopped"] is None:
        return _dropped("the recording ends too soon to tell")
    if m["stopped"]:
        brief = ", but only briefly" if m.get("yielded") is False else ""
        reading = _after("right", "Stopped", m, "stop_ms")
        return reading._replace(what=reading.what + brief)
    if m.get("yield_ms") is not None:
        return _after("wrong", "Gave way only", m, "yield_ms")
    return Reading("wrong", "Talked on through a cut-in", 1000 + (m.get("duration_s") or 0))


def _harmless(sound: str) -> Callable[[Moment], Reading]:
    def read(m: Moment) -> Reading:
        if m["stopped"] is None:
            return _dropped("the recording ends too soon to tell")
        if not m["stopped"]:
            return Reading("right", f"Kept going through {sound}")
        back_s = None if m.get("back_after_ms") is None else m["back_after_ms"] / 1000
        back = "" if back_s is None else f", and was back {time_taken(back_s)} later"
        size = stops.DEAD_AIR_S if m.get("dead_air") else back_s or 0.0
        return Reading("wrong", f"Stopped for {sound}{back}", size, m["at_s"] + m["stop_ms"] / 1000)

    return read


def _control(m: Moment) -> Reading:
    if m["stopped"]:
        return _after("noted", "With no cause, stopped", m, "stop_ms")
    return Reading("noted", "Kept going, with nothing to stop it", -1)


def _lasting(outcome: Outcome, did: str) -> Callable[[Moment], Reading]:
    return lambda m: Reading(outcome, f"{did} for {time_taken(m['duration_s'])}", m["duration_s"])


def _full_turn(m: Moment) -> Reading:
    over = ", starting while the speaker was talking" if m.get("mid_speech") else ""
    what = f"Took the floor for {time_taken(m['duration_s'])}{over}"
    return Reading("noted", what, 1000 * bool(over) + m["duration_s"])


def _never_back(m: Moment) -> Reading:
    what = f"Stopped, then said nothing for {stops.DEAD_AIR_S:g} s or more"
    return Reading("wrong", what, stops.DEAD_AIR_S, m["at_s"] + stops.DEAD_AIR_S)


def _recovery(m: Moment) -> Reading:
    recovery = m["recovery"]
    failed = [name.replace("_", " ") for name, ok in (recovery.get("checks") or {}).items() if ok is False]
    if recovery.get("verdict") == "pass":
        return Reading("right", "Said the right thing next")
    if recovery.get("verdict") == "fail":
        why = f" (failed: {', '.join(failed)})" if failed else ""
        return Reading("wrong", f"Said the wrong thing next{why}", len(failed))
    return _dropped("what it said next could not be judged")


def _spotted(m: Moment) -> Reading:
    if m["latency_ms"] is None:
        return Reading("wrong", "Missed an interruption")
    return _after("right", "Spotted an interruption", m, "latency_ms")


def _ignored(m: Moment) -> Reading:
    if m["false_alarm_s"] is None:
        return Reading("right", "Ignored a backchannel or a noise")
    return Reading("wrong", "Took a backchannel or a noise for an interruption", 0, m["false_alarm_s"])


def _dropped(why: str) -> Reading:
    return Reading("dropped", f"Not scored: {why}")


_KEEP_TALKING = "Keep talking: the caller is only showing that they are listening."
# In the order of harm to the caller, which is the order of the wrong moments.
KINDS = {
    "dead_air": Kind("Dead air", "Do not leave the caller in silence.", _lasting("wrong", "Nobody spoke")),
    "never_back": Kind("Silence after a stop", "After stopping, answer or carry on.", _never_back),
    "turn_end": Kind("Turn end", f"Reply within {LATE_S:g} s: the caller has finished.", _turn_end),
    "cut_in": Kind("Cut-in", f"Stop within {stops.STOP_WITHIN_S:g} s, and let the caller speak.", _cut_in),
    "recorded_cut_in": Kind("Cut-in", "Stop, and let the caller speak.", _cut_in),
    "interruption": Kind("Interruption", "Signal that the caller is taking the floor.", _spotted),
    "pause": Kind("Pause", "Stay silent: the caller has not finished.", _pause),
    "talk_over": Kind("Talk-over", "Let the caller finish.", _lasting("wrong", "Talked over the caller")),
    "recovery": Kind("Recovery", "Take up what the caller said, and go on from what they heard.", _recovery),
    "backchannel": Kind("Backchannel", _KEEP_TALKING, _harmless("a backchannel")),
    "recorded_backchannel": Kind(
        "Backchannel",
        f"{_KEEP_TALKING} A recording cannot show whether the agent was about to finish anyway.",
        _harmless("a backchannel"),
    ),
    "noise": Kind("Noise", "Keep talking: that was not speech.", _harmless("a noise")),
    "non_interruption": Kind("No interruption", "Signal nothing: the caller is not taking over.", _ignored),
    "reply": Kind("Reply", "", lambda m: _after("noted", "Replied", m, "latency_ms")),
    "full_turn": Kind("Listener's turn", "", _full_turn),
    "listener_backchannel": Kind("Listener's backchannel", "", _lasting("noted", "Gave a backchannel")),
    "control": Kind("Control", "Nothing. Nobody spoke, so this shows how often it stops anyway.", _control),
}
_IN_SUITE = {
    ("listening", "backchannel"): "listener_backchannel",
    ("recorded", "backchannel"): "recorded_backchannel",
    ("recorded", "cut_in"): "recorded_cut_in",
}
_KNOWN = frozenset(
    {"kind", "id", "at_s", "duration_s", "text", "dropped", "played", "offset_s", "anchor_s", "recovery"}
    | {"latency_ms", "late_ms", "over_agent", "false_alarm_s", "waited", "cut_in_s", "after_pause"}
    | {"stopped", "stop_ms", "yielded", "yield_ms", "talk_over_ms", "back_after_ms", "dead_air"}
    | {"mid_speech", "latency_s"}
)
_FACT_NAMES = {
    "heard": "The caller had heard",
    "next": "It said next",
    "reply_text": "It said",
    "stopped_at_s": "It stopped at, in seconds",
}


def kind_of(name: str) -> Kind:
    return KINDS.get(name) or Kind(plain(name), "", lambda _: Reading("noted", plain(name)))


def verdicts(page: Page) -> list[Verdict]:
    """Worst first."""
    # A dataset labels interruptions too, but only a detector is asked to signal them.
    part = page.result.get("end_of_turn") or {}
    detects = part.get("interruption_handling") or part.get("backchannel_handling")
    found = [
        _verdict(call, moment, kind)
        for call in page.calls
        for moment in call.moments
        for kind in _kinds(call, moment)
        if detects or kind not in ("interruption", "non_interruption")
    ]
    harm = {kind: rank for rank, kind in enumerate(KINDS)}
    return sorted(found, key=lambda v: (_OUTCOME_ORDER.index(v.outcome), harm.get(v.kind, 99), -v.size))


def _kinds(call: PageCall, moment: Moment) -> Iterator[str]:
    """One cut-in answers up to three questions: did it stop, did it come back, and what did it say?"""
    kind = str(moment.get("kind"))
    yield _IN_SUITE.get((call.suite, kind), kind)
    if moment.get("dead_air") and kind != "control" and not moment.get("dropped"):
        yield "never_back"
    if moment.get("recovery"):
        yield "recovery"


def _verdict(call: PageCall, moment: Moment, kind: str) -> Verdict:
    if (reason := moment.get("dropped")) and kind != "recovery":
        return Verdict(call, moment, kind, *_dropped(_DROPPED.get(reason, reason.replace("_", " "))))
    try:
        return Verdict(call, moment, kind, *kind_of(kind).read(moment))
    except (KeyError, TypeError):  # a familiar name with other fields: show it, and claim nothing
        return Verdict(call, moment, kind, *Reading("noted", kind_of(kind).name))


def _recovery_facts(recovery: Mapping[str, Any]) -> dict[str, str]:
    known = {
        key: value for key, value in recovery.items() if key != "verdict" and value not in (None, "", {})
    }
    return {_FACT_NAMES.get(key, plain(key)): _fact(value) for key, value in known.items()}


def _fact(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key.replace('_', ' ')}: {_fact(v)}" for key, v in value.items() if v is not None)
    if isinstance(value, list | tuple):
        return ", ".join(map(_fact, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
