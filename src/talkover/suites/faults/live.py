"""A live call's faults, from its recording, its log and its suite's score."""

from collections.abc import Callable, Iterator, Sequence

from talkover.audio.defects import find_garbled
from talkover.audio.pcm import to_float
from talkover.calls.log import (
    ClearEntry,
    DetectorEntry,
    HangUpEntry,
    HeardEntry,
    HoldingEntry,
    LineEntry,
    Log,
    NoteEntry,
    TranscriptEntry,
    entries,
    late_sends,
)
from talkover.calls.recording import RATE, Recording
from talkover.core.phrases import is_goodbye
from talkover.core.spans import Span, SpanIndex, join
from talkover.suites.conditions import ECHO
from talkover.suites.conversation.kinds import ENDING
from talkover.suites.end_of_turn.kinds import TURN_END
from talkover.suites.faults.corrections import corrected, muted
from talkover.suites.faults.kinds import Fault, fault, faults_in, span_of
from talkover.suites.faults.packets import damaged, without_spoiled
from talkover.suites.faults.sound import AgentSound, loud_sounds
from talkover.suites.faults.waits import Dialogue, Turn
from talkover.suites.interruptions.kinds import BACKCHANNEL, CUT_IN, NOISE
from talkover.suites.masking import is_masked, is_mostly_clear, withheld
from talkover.suites.suite import Call, Score

VERSION = 6  # raise it with any change to these rules, so that stored moments are worked out again

_JOIN_S = 0.5
# A reply after 3 s is a miss already, and a turn detector that is unsure waits that long on purpose.
_DEAD_AIR_S = 4.5
_LEAST_UNPLAYED_S, _AT_ONCE_S = 0.3, 0.15
_AFTER_GOODBYE_S = 3.0  # an agent that hangs up later, in the caller's turn, had not said goodbye
_STALL_MARGIN_S = 0.5
_MAX_NOTES = 3
_SILENCES = ("went_silent", "unanswered", "dead_air", "early_hang_up")


def score_with_faults(
    score_call: Callable[[Call, Recording], Score], call: Call, recording: Recording
) -> Score:
    """The suite's score, corrected for the call's faults, which join its moments."""
    if entries(recording.events, DetectorEntry):  # it makes no sound
        return {**score_call(call, recording), "only_noise": False}
    garbled = find_garbled(to_float(recording.agent), RATE)
    recording = muted(recording, garbled)  # or the speech detector would take some of it for speech
    score = score_call(call, recording)
    if not score["agent"]:
        garbled = garbled or loud_sounds(to_float(recording.agent), RATE)
    score["only_noise"] = bool(garbled) and not score["agent"]
    sound = AgentSound(recording.agent, RATE, score["agent"], score["caller"])
    faults = [fault("no_speech", span) for span in garbled]
    has_echo = ECHO in call.condition.split("+")
    faults += sound.faults(
        has_echo=has_echo,
        clears=[entry["at_s"] for entry in entries(recording.events, ClearEntry) if entry["discarded_s"]],
        stalls=[Span(a - _STALL_MARGIN_S, b + _STALL_MARGIN_S) for a, b in late_sends(recording.events)]
        + damaged(recording.events),
    )
    faults += _timing_faults(recording, score, sound, faults)
    faults = [_with_notes(moment, recording.events, score) for moment in faults]
    masked = [] if garbled else score.get("masked", [])
    faults = [moment for moment in faults if not is_masked(moment["at_s"], masked)]
    score = corrected(score, faults, recording, lambda changed: score_call(call, changed))
    score["moments"], score["masked"] = withheld(score["moments"], masked), masked
    score["moments"] = [*score["moments"], *sorted(faults, key=lambda moment: moment["at_s"])]
    score["moments"] = without_spoiled(score, recording.events)
    score["has_echo"] = has_echo
    score["faults_checked"] = is_mostly_clear(masked, recording.duration_s)
    return score


def _timing_faults(
    recording: Recording, score: Score, sound: AgentSound, found: Sequence[Fault]
) -> list[Fault]:
    hang_up = next(iter(entries(recording.events, HangUpEntry)), None)
    logged = entries(recording.events, HoldingEntry)
    holding = SpanIndex(Span(e["start_s"], e["end_s"]) for e in logged if e["known_by"] != "sound")
    dialogue = Dialogue(
        score["caller"],
        join(score["agent"], _JOIN_S),
        _turns(recording.events, score),
        hang_up["at_s"] if hang_up else recording.duration_s,
        repeats=[span_of(moment) for moment in faults_in(found, "repeated_reply")],
        stops=list(_stops(score)),
        hung_up=hang_up is not None,
        is_holding_line=lambda stretch: True if holding.first_overlap(stretch) else None,
    )
    faults = list(_hang_up_faults(hang_up, recording.events, dialogue, sound)) if hang_up else []
    if any(ending.get("dropped") for ending in ENDING.every(score["moments"])):  # we cut its goodbye
        faults = faults_in(faults, "cut_goodbye")
    if faults_in(found, "no_speech"):  # it may well have answered
        return faults_in(faults, "cut_goodbye")
    return faults + dialogue.faults() + faults_in(dialogue.silences(_DEAD_AIR_S))


def _turns(events: Log, score: Score) -> list[Turn]:
    """The lines that call for a reply. A dataset's call has no lines, but its turn ends are labelled."""
    lines = entries(events, LineEntry)
    if not lines:
        return sorted(Turn(end["at_s"], end["at_s"]) for end in TURN_END.scored(score["moments"]))
    ignored = [m["at_s"] for m in CUT_IN.scored(score["moments"]) if m.get("interrupted") is False]
    turns = (
        Turn(line["speech"][0][0], line["speech"][-1][1], _least_last_wait_s(line))
        for line in lines
        if line["kind"] in ("turn", "cut_in") and line.get("ends_turn", True) and line["speech"]
    )
    return [turn._replace(ignored=any(abs(t - turn.start) < _AT_ONCE_S for t in ignored)) for turn in turns]


def _least_last_wait_s(line: LineEntry) -> float:
    return float("inf") if is_goodbye(line["text"] or "") else 0.0


def _stops(score: Score) -> Iterator[float]:
    """Where a backchannel or a noise cut the agent off."""
    stretches = join(score["agent"], _JOIN_S)
    for moment in (*BACKCHANNEL.scored(score["moments"]), *NOISE.scored(score["moments"])):
        if moment.get("interrupted"):
            yield next((s.end for s in stretches if s.end >= moment["at_s"]), moment["at_s"])


def _hang_up_faults(
    hang_up: HangUpEntry, events: Log, dialogue: Dialogue, sound: AgentSound
) -> Iterator[Fault]:
    t = hang_up["at_s"]
    # The line plays out what was queued, where a carrier would discard it.
    unplayed_s = max((span.end - t for span in sound.agent), default=0.0)
    if unplayed_s >= _LEAST_UNPLAYED_S:
        yield fault("cut_goodbye", Span(t, t + unplayed_s))
    elif any(abs(cut - t) < _AT_ONCE_S for cut in sound.breaks.cuts):
        yield fault("cut_goodbye", Span(t, t))
    elif _left_waiting(t, events, dialogue):
        yield fault("early_hang_up", Span(t, t))


def _left_waiting(t: float, events: Log, dialogue: Dialogue) -> bool:
    """Whether it hung up in place of a reply. Words that are not known may have been a goodbye."""
    said = [entry["text"] for entry in entries(events, TranscriptEntry) if entry["speaker"] == "agent"]
    said = said or [entry["text"] for entry in entries(events, HeardEntry)]
    if is_goodbye(" ".join(said[-2:])):
        return False
    last_s = dialogue.spoken[-1].end if dialogue.spoken else 0.0
    if any(last_s + _AFTER_GOODBYE_S < t <= turn.end and last_s < turn.start < t for turn in dialogue.turns):
        return True
    ended = [wait for wait in dialogue.waits if wait.turn.end <= t]
    if not ended:
        return True
    return not ended[-1].met and ended[-1].turn.least_last_wait_s < float("inf")


def _with_notes(moment: Fault, events: Log, score: Score) -> Fault:
    """A silence, with what was logged since the start of the speech before it, such as a provider's error."""
    if moment["kind"] not in _SILENCES:
        return moment
    speech = join([*score["caller"], *score["agent"]], _JOIN_S)
    since_s = max((span.start for span in speech if span.start < moment["at_s"]), default=0.0)
    notes = [e["text"] for e in entries(events, NoteEntry) if since_s <= e["at_s"] <= span_of(moment).end]
    return {**moment, "notes": list(dict.fromkeys(notes))[:_MAX_NOTES]} if notes else moment
