"""One call's moments: each pause, each turn end, and each time that the agent started over the caller."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict, cast

from talkover.audio.pcm import to_samples
from talkover.audio.speech import loud_spans
from talkover.calls.log import DecisionEntry, DetectorEntry, LineEntry, UnsaidEntry, entries
from talkover.calls.recording import RATE, Recording
from talkover.core.gold import Gold, Task
from talkover.core.spans import Span, SpanIndex, Timeline, gaps, join, span_at
from talkover.suites.end_of_turn.greeting import allow_for_greeting, late_greeting
from talkover.suites.end_of_turn.kinds import (
    PAUSE,
    TALK_OVER,
    TURN_END,
    Negative,
    Pause,
    Positive,
    TalkOver,
    TurnEnd,
)
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S, WINDOW, first_between, match
from talkover.suites.end_of_turn.play import CLOSED_LOOP, planned_call
from talkover.suites.moment import Moment
from talkover.suites.suite import Call, CallMoments, Score
from talkover.timeline.actions import split_at
from talkover.timeline.call import CallTimeline
from talkover.timeline.exclusions import HUNG_UP
from talkover.timeline.from_live import MUTING_MARGIN_S, Planted, played

JOIN_S = 0.5
METHOD = f"{WINDOW},join={JOIN_S}s"
_DECIDED_IN_PAUSE_S = 1.0  # a start this soon after a pause was most likely decided during it


class Predictions(TypedDict):
    eot: list[float]
    interruption: list[float]


class EndOfTurnMoments(CallMoments):
    detector: bool
    predictions: Predictions


class EndOfTurnScore(Score, EndOfTurnMoments):
    pass


def planted(call: Call, recording: Recording) -> Planted:
    if call.mode == CLOSED_LOOP:
        return Planted(join(played(recording.events).speech))
    planned = planned_call(call)
    sound = loud_spans(recording.caller[: to_samples(planned["duration_s"], RATE)])
    return Planted(join(planned["gold"].turns), planned["gold"].eot.positives, sound)


def measure(call: Call, timeline: CallTimeline) -> EndOfTurnMoments:
    if call.mode == CLOSED_LOOP:
        return measure_lines([line for line in timeline.lines if "ends_turn" in line], timeline)
    return _measure(planned_call(call)["gold"], timeline.caller_sound, timeline, is_scripted=False)


def measure_lines(turns: Sequence[LineEntry], timeline: CallTimeline) -> EndOfTurnMoments:
    """`turns` are those of the caller's lines that are, or are part of, a turn."""
    gold = planted_gold(turns)
    return _measure(gold, gold.turns, timeline, is_scripted=True)


def _measure(
    gold: Gold, audible: Sequence[Span], timeline: CallTimeline, *, is_scripted: bool
) -> EndOfTurnMoments:
    if detector := bool(entries(timeline.events, DetectorEntry)):
        decisions = entries(timeline.events, DecisionEntry)
        eot, interruption = (
            sorted({d["at_s"] for d in decisions if d["kind"] == kind}) for kind in ("eot", "interruption")
        )
        moments = detector_moments(gold, eot, interruption)
    else:
        eot, interruption = onsets_in_silence(timeline.stretches, audible), []
        moments = _of_an_agent(gold, audible, timeline)
        if greeting := late_greeting(gold, timeline.stretches):
            moments = list(allow_for_greeting(moments, greeting, drops=is_scripted))
    moments = [_with_text(moment, timeline.lines) for moment in sorted(moments, key=_time)]
    return {
        "guessed_holding_lines": sum(reply.is_guessed for reply in timeline.replies),
        "detector": detector,
        "predictions": {"eot": eot, "interruption": interruption},
        "moments": [*moments, *_unsaid(moments, timeline)],
    }


def _of_an_agent(gold: Gold, audible: Sequence[Span], timeline: CallTimeline) -> list[Moment]:
    replies, end_s = timeline.stretches, timeline.hang_up.at_s if timeline.hang_up else math.inf
    found = agent_moments(gold, onsets_in_silence(replies, audible), replies)
    moments = [m for m in found if not TURN_END.holds(m) and not (TALK_OVER.holds(m) and _time(m) > end_s)]
    # A repeat is no reply. It is still speech over the caller, so only the turn ends leave it out.
    if repeats := timeline.spans_of("repeated_reply"):
        muted = [Span(start - MUTING_MARGIN_S, end + MUTING_MARGIN_S) for start, end in repeats]
        replies = timeline.agent.without(muted).joined(JOIN_S)
        found = agent_moments(gold, onsets_in_silence(replies, audible), replies)
    ends = TURN_END.scored(found)
    _time_answers(ends, timeline)
    _leave_out_the_pauses_of_a_dead_agent(PAUSE.scored(moments), timeline)
    _note_splits(PAUSE.scored(moments), gold, timeline)
    return [*ends, *moments]


def _note_splits(pauses: Sequence[Pause], gold: Gold, timeline: CallTimeline) -> None:
    """An agent that was speaking, or had died, shows no patience by ending no turn."""
    turns = Timeline(gold.turns).joined()
    for pause in pauses if timeline.actions.commits else ():
        split_s = split_at(Span(pause["at_s"], pause["at_s"] + pause["duration_s"]), turns, timeline)
        if split_s is not None or pause["waited"] is not None:
            pause["split_s"] = split_s


def _time_answers(ends: Sequence[TurnEnd], call: CallTimeline) -> None:
    """When each turn got its answer, past any holding line and however late."""
    waits = {wait.turn.end: wait for wait in call.waits}
    for end in ends:
        wait = waits.get(end["at_s"])
        end["held"], end["answer_ms"] = bool(wait and wait.held), None
        # If it answered before the turn was over, what comes later is not its answer.
        if wait and wait.answer and (wait.held or not end["over_agent"]):
            seconds = round(wait.answer.start, 3) - end["at_s"]
            end["answer_ms"] = seconds * 1000 if seconds >= -EARLY_S else None


def _leave_out_the_pauses_of_a_dead_agent(pauses: Sequence[Pause], timeline: CallTimeline) -> None:
    """An agent that never speaks again is not waiting."""
    last_s = timeline.agent[-1].end if timeline.agent else 0.0
    unanswered = (wait.turn.end for wait in timeline.waits if wait.unanswered)
    if timeline.sent_no_speech or not any(t >= last_s and not timeline.masked.at(t) for t in unanswered):
        return
    end_s = timeline.hang_up.at_s if timeline.hang_up else math.inf
    for pause in pauses:
        if pause["waited"] and last_s <= pause["at_s"] <= end_s - pause["duration_s"]:
            pause["waited"], pause["gone_silent"] = None, True


def _unsaid(moments: Sequence[Moment], timeline: CallTimeline) -> Iterator[Moment]:
    """Those of the lines that a hang-up came before."""
    counts = Counter(moment["kind"] for moment in moments)
    for line in entries(timeline.events, UnsaidEntry):
        for kind in [PAUSE.name] * line["pauses"] + [TURN_END.name] * line["ends_turn"]:
            counts[kind] += 1
            yield Moment(
                kind=kind, id=f"{kind}-{counts[kind]}", at_s=None, text=line["text"], dropped=HUNG_UP
            )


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


def planted_gold(lines: Sequence[LineEntry]) -> Gold:
    """The script's pauses and turn ends, where its lines were played."""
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
    moments, turns = published_moments(gold, eot, interruption), Timeline(gold.turns).joined()
    # Deciding just before a turn's end is a hit, and no sound is made over the caller.
    ends = sorted(gold.eot.positives)
    early = [t for t in eot if first_between(ends, t, t + EARLY_S) is None]
    for pause in PAUSE.scored(moments):
        _judge_strictly(pause, turns, early)
    return moments


def agent_moments(gold: Gold, eot: Sequence[float], replies: Sequence[Span]) -> list[Moment]:
    """The published moments, and what they are blind to."""
    moments, turns = published_moments(gold, eot, []), Timeline(gold.turns).joined()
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
        if (turn := turns.at(t)) and t < turn.end:
            after_pause = first_between(pause_ends, t - _DECIDED_IN_PAUSE_S, t) is not None
            duration_s = round(min(reply.end, turn.end) - t, 3)
            moments.append(TalkOver(kind="talk_over", at_s=t, duration_s=duration_s, after_pause=after_pause))
    return moments


def _judge_strictly(pause: Pause, turns: Timeline, onsets: Sequence[float]) -> None:
    """A start during the phrase after the pause counts against it too."""
    start = pause["at_s"]
    following = _speech_after(turns, start)
    cut_in = pause["false_alarm_s"]
    if cut_in is None and following.start <= start + pause["duration_s"] + 0.001:  # unless it was cut short
        cut_in = first_between(onsets, following.start, following.end - 0.001)
    pause["waited"], pause["cut_in_s"] = cut_in is None, cut_in


def _speech_after(turns: Timeline, t: float) -> Span:
    return turns.first_from(t) or Span(math.inf, math.inf)
