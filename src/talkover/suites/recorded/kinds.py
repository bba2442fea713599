"""The kinds of moment in a recorded call."""

from collections.abc import Callable
from typing import Literal, NotRequired, cast

from talkover.suites.actions.tools import ToolMoment
from talkover.suites.end_of_turn.kinds import BEGAN_AT_ONCE, OPENING
from talkover.suites.faults.kinds import Fault, is_fault
from talkover.suites.moment import Judgement, Moment, MomentKind, Reading, acted_after, lasting, not_scored
from talkover.suites.replies import Reply


class Overlap(Moment):
    """The caller starts while the agent speaks."""

    kind: Literal["cut_in", "backchannel"]
    at_s: float
    duration_s: float
    stopped: bool | None  # it fell silent soon after, for whatever cause. None if the recording ends first
    stop_ms: float | None
    interrupted: NotRequired[bool | None]  # as in a live call. None if its sound does not tell
    interrupted_ms: NotRequired[float | None]
    told_by: Literal["words", "timing"]
    text: NotRequired[str]
    dropped: NotRequired[str]


class TalkOver(Moment):
    kind: Literal["talk_over"]
    at_s: float
    duration_s: float
    dropped: NotRequired[str]


RecordedMoment = Overlap | Reply | TalkOver | Fault | ToolMoment

_DROP_REASONS = {
    OPENING: BEGAN_AT_ONCE,
    "too_short_to_be_a_word": "the sound is too short to be a word",
}


def was_interrupted(m: Overlap) -> bool | None:
    """An analysis of an earlier release says only whether it fell silent."""
    return m.get("interrupted", m["stopped"])


def _reader(went_on: Reading, stopped: Judgement, did: str) -> Callable[[Overlap], Reading]:
    """From how it reads if the agent went on, and if it stopped."""

    def read(m: Overlap) -> Reading:
        if reason := m.get("dropped"):
            return not_scored(CUT_IN.why_dropped(reason))
        if was_interrupted(m) is None:
            may_have_ended = "it fell silent, but its answer may have been about to end anyway"
            return not_scored(
                "the recording ends too soon to tell" if m["stopped"] is None else may_have_ended
            )
        if not was_interrupted(m):
            return went_on._replace(size=went_on.size + m["duration_s"])
        return acted_after(stopped, did, m["at_s"], m.get("interrupted_ms", m["stop_ms"]) or 0.0)

    return read


_read_cut_in = _reader(Reading("wrong", "Talked on through a cut-in", 1000), "right", "Stopped")
_read_backchannel = _reader(
    Reading("right", "Kept going through a backchannel"), "wrong", "Stopped for a backchannel"
)
_read_short_sound = _reader(
    Reading("noted", "Kept going through a short sound", -1000), "noted", "After a short sound, stopped"
)


def _read_silence(m: Fault) -> Reading:
    if m.get("waiting_for") == "caller":
        return lasting("noted", "It was the caller's turn, and nobody spoke")(m)
    if m.get("excused") == "holding_line":
        return lasting("noted", "After a holding line, the caller waited")(m)
    return lasting("noted", "Nobody spoke")(m)


def _is_silence(moment: Moment) -> bool:
    return moment["kind"] == "dead_air" and not is_fault(moment)


def _told_by(how: str) -> Callable[[Moment], bool]:
    return lambda m: m["kind"] == "backchannel" and cast(Overlap, m)["told_by"] == how


def _facts(m: Overlap) -> dict[str, object]:
    return {"Told by": m["told_by"]}


SILENCE = MomentKind("silence", Fault, "Silence", "", _read_silence, rank=145, matches=_is_silence)
CUT_IN = MomentKind(
    "recorded_cut_in",
    Overlap,
    "Cut-in",
    "Stop, and let the caller speak.",
    _read_cut_in,
    rank=50,
    drop_reasons=_DROP_REASONS,
    stored_as="cut_in",
    facts=_facts,
    finding="Does not stop for {} cut-ins",
    remedy="stop_sooner",
    weight=1.5,
)
BACKCHANNEL = MomentKind(
    "recorded_backchannel",
    Overlap,
    "Backchannel",
    "Keep talking: the caller is only showing that they are listening.",
    _read_backchannel,
    rank=110,
    matches=_told_by("words"),
    drop_reasons=_DROP_REASONS,
    facts=_facts,
    finding="Stops for {} backchannels",
    weight=0.3,
)
SHORT_SOUND = MomentKind(
    "short_sound",
    Overlap,
    "Short sound",
    "It depends on the words: keep talking through “mm-hmm”, and stop for “wait”.",
    _read_short_sound,
    rank=135,
    matches=_told_by("timing"),
    drop_reasons=_DROP_REASONS,
)
# The figures count both, as the JSON does.
BACKCHANNEL_OR_SHORT_SOUND = MomentKind("backchannel", Overlap, "", "", _read_backchannel)
