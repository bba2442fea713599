"""One call's moments: each pause, each turn end, and each time that the agent started over the caller."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import cast

from typing_extensions import TypedDict

from talkover.audio.pcm import to_samples
from talkover.audio.speech import Speech, detect_speech, loud_spans
from talkover.calls.log import DecisionEntry, DetectorEntry, LineEntry, Log, entries
from talkover.calls.recording import RATE, Recording
from talkover.core.gold import Gold, Task
from talkover.core.spans import Span, SpanIndex, gaps, join, span_at
from talkover.suites.end_of_turn.answers import time_answers
from talkover.suites.end_of_turn.dropping import allow_for_greeting, allow_for_hang_up, late_greeting
from talkover.suites.end_of_turn.kinds import PAUSE, TURN_END, Negative, Pause, Positive, TalkOver
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S, WINDOW, first_between, match
from talkover.suites.end_of_turn.play import CLOSED_LOOP, planned_call
from talkover.suites.moment import Moment
from talkover.suites.scripted import played_speech
from talkover.suites.suite import Call, Score

JOIN_S = 0.5
METHOD = f"{WINDOW},join={JOIN_S}s"
_DECIDED_IN_PAUSE_S = 1.0  # a start this soon after a pause was most likely decided during it


class Predictions(TypedDict):
    eot: list[float]
    interruption: list[float]


class EndOfTurnScore(Score):
    detector: bool
    predictions: Predictions


def score_call(call: Call, recording: Recording, speech: Speech | None = None) -> EndOfTurnScore:
    events, speech = recording.events, speech or detect_speech(recording.agent)
    planned = planned_call(call)
    gold = planted_gold(events) if call.mode == CLOSED_LOOP else planned["gold"]
    guessed = 0
    if detector := bool(entries(events, DetectorEntry)):
        decisions = entries(events, DecisionEntry)
        eot, interruption = (
            sorted({d["at_s"] for d in decisions if d["kind"] == kind}) for kind in ("eot", "interruption")
        )
        moments = detector_moments(gold, eot, interruption)
    else:
        caller = gold.turns
        if call.mode != CLOSED_LOOP:
            caller = loud_spans(recording.caller[: to_samples(planned["duration_s"], RATE)])
        replies = join(speech.spans, JOIN_S)
        eot, interruption = onsets_in_silence(replies, caller), []
        moments, turns = agent_moments(gold, eot, replies), join(gold.turns)
        # Also up to a backchannel, after which a reply may be one that it made the agent start again.
        guessed = time_answers(
            TURN_END.scored(moments), replies, join([*turns, *played_speech(events)]), events
        )
        if greeting := late_greeting(gold, turns, replies):
            moments = list(allow_for_greeting(moments, greeting, drops=call.mode == CLOSED_LOOP))
    lines = entries(events, LineEntry)
    moments = [_with_text(moment, lines) for moment in sorted(moments, key=_time)]
    return {
        "caller": join(gold.turns),
        "agent": speech.spans,
        "masked": speech.masked,
        "guessed_holding_lines": guessed,
        "detector": detector,
        "predictions": {"eot": eot, "interruption": interruption},
        "moments": list(allow_for_hang_up(moments, events)),
    }


def _time(moment: Moment) -> float:
    return moment["at_s"] or 0.0


def _with_text(moment: Moment, lines: Sequence[LineEntry]) -> Moment:
    said = [line for line in lines if line["at_s"] <= _time(moment)]
    return {**moment, "text": said[-1]["text"]} if said else moment


def onsets_in_silence(replies: Sequence[Span], caller: Sequence[Span]) -> list[float]:
    """A live agent's predictions."""
    audible = join(caller)
    onsets = (round(reply.start, 3) for reply in replies)
    return [t for t in onsets if (sound := span_at(audible, t)) is None or t == sound.end]


def planted_gold(events: Log) -> Gold:
    """The script's pauses and turn ends, where its lines were played."""
    lines = [line for line in entries(events, LineEntry) if "ends_turn" in line]
    speech = [span for line in lines for span in line["speech"]]
    turn_ends = [line["speech"][-1][1] for line in lines if line["ends_turn"]]
    silences = gaps(speech, Span(speech[0].start, speech[-1].end)) if speech else []
    pauses = [silence for silence in silences if silence.start not in turn_ends]
    return Gold(Task(turn_ends, pauses), Task(), speech)


def published_moments(gold: Gold, eot: Sequence[float], interruption: Sequence[float]) -> list[Moment]:
    """The gold events of one speaker, with what the predictions made of each."""
    turn_ends, negatives = _matched(gold.eot, eot, "turn_end", "pause")
    interruptions, others = _matched(gold.interruption, interruption, "interruption", "non_interruption")
    pauses = [cast(Pause, {**negative, "waited": None, "cut_in_s": None}) for negative in negatives]
    return [*turn_ends, *pauses, *interruptions, *others]


def _matched(
    task: Task, predictions: Sequence[float], positive: str, negative: str
) -> tuple[list[Positive], list[Negative]]:
    matched = match(task, predictions)
    positives = [
        Positive(
            kind=positive, id=f"{positive}-{n}", at_s=t, latency_ms=None if hit is None else (hit - t) * 1000
        )
        for n, (t, hit) in enumerate(matched.hits, 1)
    ]
    negatives = [
        Negative(
            kind=negative,
            id=f"{negative}-{n}",
            at_s=span.start,
            duration_s=round(span.duration, 4),
            false_alarm_s=alarm,
        )
        for n, (span, alarm) in enumerate(matched.alarms, 1)
    ]
    return positives, negatives


def detector_moments(gold: Gold, eot: Sequence[float], interruption: Sequence[float]) -> list[Moment]:
    moments, turns = published_moments(gold, eot, interruption), join(gold.turns)
    # Deciding just before a turn's end is a hit, and no sound is made over the caller.
    ends = sorted(gold.eot.positives)
    early = [t for t in eot if first_between(ends, t, t + EARLY_S) is None]
    for pause in PAUSE.scored(moments):
        _judge_strictly(pause, turns, early)
    return moments


def agent_moments(gold: Gold, eot: Sequence[float], replies: Sequence[Span]) -> list[Moment]:
    """The published moments, and what they are blind to."""
    moments, turns = published_moments(gold, eot, []), join(gold.turns)
    onsets, speaking = [round(reply.start, 3) for reply in replies], SpanIndex(replies)
    for pause in PAUSE.scored(moments):
        if not speaking.strictly_holds(pause["at_s"]):
            _judge_strictly(pause, turns, onsets)
    for end in TURN_END.scored(moments):
        t, missed = end["at_s"], end["latency_ms"] is None
        end["over_agent"] = speaking.strictly_holds(t) and missed
        late = first_between(onsets, t + LATE_S, _speech_after(turns, t).start)
        end["late_ms"] = round((late - t) * 1000) if late and missed else None
    pause_ends = sorted(pause.end for pause in gold.eot.negatives)
    for t, reply in zip(onsets, replies, strict=True):
        if (turn := span_at(turns, t)) and t < turn.end:
            after_pause = first_between(pause_ends, t - _DECIDED_IN_PAUSE_S, t) is not None
            duration_s = round(min(reply.end, turn.end) - t, 3)
            moments.append(TalkOver(kind="talk_over", at_s=t, duration_s=duration_s, after_pause=after_pause))
    return moments


def _judge_strictly(pause: Pause, turns: Sequence[Span], onsets: Sequence[float]) -> None:
    """A start during the phrase after the pause counts against it too."""
    start = pause["at_s"]
    following = _speech_after(turns, start)
    cut_in = pause["false_alarm_s"]
    if cut_in is None and following.start <= start + pause["duration_s"] + 0.001:  # unless it was cut short
        cut_in = first_between(onsets, following.start, following.end - 0.001)
    pause["waited"], pause["cut_in_s"] = cut_in is None, cut_in


def _speech_after(turns: Sequence[Span], t: float) -> Span:
    i = bisect_left(turns, t, key=lambda turn: turn.start)
    return turns[i] if i < len(turns) else Span(float("inf"), float("inf"))
