"""One call's moments: each pause, each turn end, and each time that the agent started over the caller."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from talkover.audio.pcm import to_samples
from talkover.audio.speech import detect_speech, loud_spans
from talkover.calls.recording import RATE, Log, Recording, entries
from talkover.core.gold import Gold, Task
from talkover.core.spans import Span, SpanIndex, gaps, join, span_at, to_spans
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S, WINDOW, first_between, match
from talkover.suites.end_of_turn.play import CLOSED_LOOP
from talkover.suites.scripted import played_speech
from talkover.suites.silence import only_noise
from talkover.suites.suite import Call, Moment, Score

JOIN_S = 0.5
METHOD = f"{WINDOW},join={JOIN_S}s"
_DECIDED_IN_PAUSE_S = 1.0  # a start this soon after a pause was most likely decided during it


def score_call(call: Call, recording: Recording) -> Score:
    events, speech = recording.events, detect_speech(recording.agent)
    gold = planted_gold(events) if call.mode == CLOSED_LOOP else _stored_gold(call.planned["gold"])
    if detector := bool(entries(events, "detector")):
        decisions = entries(events, "decision")
        eot, interruption = (
            sorted({d["at_s"] for d in decisions if d["kind"] == kind}) for kind in ("eot", "interruption")
        )
        moments = detector_moments(gold, eot, interruption)
    else:
        caller = gold.turns
        if call.mode != CLOSED_LOOP:
            caller = loud_spans(recording.caller[: to_samples(call.planned["duration_s"], RATE)])
        replies = join(speech.spans, JOIN_S)
        eot, interruption = onsets_in_silence(replies, caller), []
        moments = agent_moments(gold, eot, replies)
    lines = entries(events, "line")
    for moment in moments:
        if said := [line for line in lines if line["at_s"] <= moment["at_s"]]:
            moment["text"] = said[-1]["text"]
    return {
        "caller": join(gold.turns),
        "agent": speech.spans,
        "only_noise": only_noise(recording, speech),
        "detector": detector,
        "predictions": {"eot": eot, "interruption": interruption},
        "moments": sorted(moments, key=lambda moment: moment["at_s"]),
    }


def onsets_in_silence(replies: Sequence[Span], caller: Sequence[Span]) -> list[float]:
    """A live agent's predictions."""
    audible = join(caller)
    onsets = (round(reply.start, 3) for reply in replies)
    return [t for t in onsets if (sound := span_at(audible, t)) is None or t == sound.end]


def planted_gold(events: Log) -> Gold:
    """The script's pauses and turn ends, where its lines were played."""
    speech = played_speech(events)
    turn_ends = [line["speech"][-1][1] for line in entries(events, "line") if line["ends_turn"]]
    silences = gaps(speech, Span(speech[0].start, speech[-1].end)) if speech else []
    pauses = [silence for silence in silences if silence.start not in turn_ends]
    return Gold(Task(turn_ends, pauses), Task(), speech)


def _stored_gold(stored: dict[str, Any]) -> Gold:
    eot, interruption = (
        Task(task["positives"], to_spans(task["negatives"]), to_spans(task["masked"]))
        for task in (stored["eot"], stored["interruption"])
    )
    return Gold(eot, interruption, to_spans(stored["turns"]))


def published_moments(gold: Gold, eot: Sequence[float], interruption: Sequence[float]) -> list[Moment]:
    """The gold events of one speaker, with what the predictions made of each."""
    moments: list[Moment] = []
    for task, predictions, positive, negative in (
        (gold.eot, eot, "turn_end", "pause"),
        (gold.interruption, interruption, "interruption", "non_interruption"),
    ):
        matched = match(task, predictions)
        for number, (t, hit) in enumerate(matched.hits, 1):
            latency_ms = None if hit is None else (hit - t) * 1000
            moments.append(
                {"kind": positive, "id": f"{positive}-{number}", "at_s": t, "latency_ms": latency_ms}
            )
        for number, (span, alarm) in enumerate(matched.alarms, 1):
            where = {"at_s": span.start, "duration_s": round(span.duration, 4)}
            moments.append({"kind": negative, "id": f"{negative}-{number}", **where, "false_alarm_s": alarm})
    return moments


def detector_moments(gold: Gold, eot: Sequence[float], interruption: Sequence[float]) -> list[Moment]:
    moments, turns = published_moments(gold, eot, interruption), join(gold.turns)
    # Deciding just before a turn's end is a hit, and no sound is made over the caller.
    ends = sorted(gold.eot.positives)
    early = [t for t in eot if first_between(ends, t, t + EARLY_S) is None]
    return [m | _strictly(m, turns, early, SpanIndex([])) if m["kind"] == "pause" else m for m in moments]


def agent_moments(gold: Gold, eot: Sequence[float], replies: Sequence[Span]) -> list[Moment]:
    """The published moments, and what they are blind to."""
    moments, turns = published_moments(gold, eot, []), join(gold.turns)
    onsets, speaking = [round(reply.start, 3) for reply in replies], SpanIndex(replies)
    for moment in moments:
        t = moment["at_s"]
        if moment["kind"] == "pause":
            moment |= _strictly(moment, turns, onsets, speaking)
        elif moment["kind"] == "turn_end":
            moment["over_agent"] = speaking.strictly_holds(t) and moment["latency_ms"] is None
            late = first_between(onsets, t + LATE_S, _speech_after(turns, t).start)
            moment["late_ms"] = round((late - t) * 1000) if late and moment["latency_ms"] is None else None
    pause_ends = sorted(pause.end for pause in gold.eot.negatives)
    for t, reply in zip(onsets, replies, strict=True):
        if (turn := span_at(turns, t)) and t < turn.end:
            moments.append(
                {
                    "kind": "talk_over",
                    "at_s": t,
                    "duration_s": round(min(reply.end, turn.end) - t, 3),
                    "after_pause": first_between(pause_ends, t - _DECIDED_IN_PAUSE_S, t) is not None,
                }
            )
    return moments


def _strictly(pause: Moment, turns: Sequence[Span], onsets: Sequence[float], speaking: SpanIndex) -> Moment:
    start = pause["at_s"]
    if speaking.strictly_holds(start):
        return {"waited": None, "cut_in_s": None}
    following = _speech_after(turns, start)
    cut_in = pause["false_alarm_s"]
    if cut_in is None and following.start <= start + pause["duration_s"] + 0.001:  # unless it was cut short
        cut_in = first_between(onsets, following.start, following.end - 0.001)
    return {"waited": cut_in is None, "cut_in_s": cut_in}


def _speech_after(turns: Sequence[Span], t: float) -> Span:
    i = bisect_left(turns, t, key=lambda turn: turn.start)
    return turns[i] if i < len(turns) else Span(float("inf"), float("inf"))
