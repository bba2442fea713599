"""One call's moments: each stimulus, and the controls in which nobody spoke."""

from collections.abc import Iterator
from typing import cast

from talkover.audio.speech import Speech, detect_speech
from talkover.calls.caller import FRAME_S
from talkover.calls.log import DroppedEntry, LineEntry, Log, ReplyEntry, entries, late_sends
from talkover.calls.recording import Recording
from talkover.core.spans import Span
from talkover.suites.interruptions import stops
from talkover.suites.interruptions.kinds import Observed, Slot
from talkover.suites.interruptions.play import SEARCH_S, planned_call
from talkover.suites.interruptions.stops import OBSERVE_S, Observation, is_speaking, observe
from talkover.suites.scripted import played_speech
from talkover.suites.suite import Call, Score

METHOD = (
    f"stop={stops.STOP_SILENCE_S}s-in-{stops.STOP_WITHIN_S}s,"
    f"yield={stops.YIELD_SILENCE_S}s-in-{stops.YIELD_WITHIN_S}s"
)
_BEFORE_S = 1.0
_STALL_S = 0.25  # a frame this late drops every moment of its call


def score_call(call: Call, recording: Recording) -> Score:
    speech = detect_speech(recording.agent)
    return {
        "caller": played_speech(recording.events),
        "agent": speech.spans,
        "masked": speech.masked,
        "moments": find_moments(call, recording.events, speech, recording.duration_s),
    }


def unplayed_moments(call: Call, reason: str) -> list[Slot]:
    return [
        Slot(id=item["id"], kind=item["kind"], text=item["text"], at_s=None, played=False, dropped=reason)
        for item in planned_call(call)["stimuli"]
    ]


def find_moments(call: Call, events: Log, speech: Speech, duration_s: float) -> list[Slot]:
    timeline = _Timeline(events, speech, duration_s)
    played = {line["item"]: line for line in timeline.stimuli}
    dropped = {entry["item"]: entry for entry in entries(events, DroppedEntry)}
    moments = []
    for moment in unplayed_moments(call, "event_not_reached"):
        if line := played.get(moment["id"]):
            moment = timeline.stimulus(moment, line)
        elif entry := dropped.get(moment["id"]):
            moment = {
                **moment,
                "at_s": entry["at_s"],
                "offset_s": entry["offset_s"],
                "dropped": entry["reason"],
            }
        moments.append(moment)
    return [*moments, *timeline.controls(planned_call(call)["control_offsets_s"])]


def _with_verdict(slot: Slot, seen: Observation | str) -> Slot:
    if isinstance(seen, str):
        return {**slot, "dropped": seen}
    return cast(Observed, {**slot, "dropped": None, **seen})


class _Timeline:
    def __init__(self, events: Log, speech: Speech, duration_s: float) -> None:
        self._speech, self._duration_s = speech, duration_s
        self._lines, self._replies = entries(events, LineEntry), entries(events, ReplyEntry)
        self._late = late_sends(events)
        self.stimuli = [line for line in self._lines if line["kind"] != "turn"]

    def stimulus(self, planned: Slot, line: LineEntry) -> Slot:
        clip = Span(line["at_s"], line["end_s"])
        seen = self._judge(clip, line["speech"][0].start)
        if line["kind"] != "cut_in" and not isinstance(seen, str) and not seen["stopped"]:
            # It talked through, so a silence soon after is its answer's own end, and nothing is owed.
            seen["back_after_ms"] = seen["dead_air"] = None
        slot: Slot = {**planned, "at_s": clip.start, "duration_s": round(clip.duration, 4), "played": True}
        slot["offset_s"], slot["anchor_s"] = line["offset_s"], line["anchor_s"]
        return _with_verdict(slot, seen)

    def controls(self, offsets_s: list[float]) -> Iterator[Slot]:
        for number, reply in enumerate(self._replies, 1):
            anchor = reply["start_s"]
            for offset_s in offsets_s if reply["has_controls"] else []:
                t, reason = self._place_control(anchor, offset_s)
                id_ = f"control:{number}@{offset_s:g}"
                slot = Slot(kind="control", id=id_, at_s=t, offset_s=offset_s, anchor_s=anchor)
                yield _with_verdict(slot, reason or self._judge(Span(t, t), t))

    def _place_control(self, anchor: float, offset_s: float) -> tuple[float, str | None]:
        """Step on from the target as the caller would have, and keep clear of anything that it played."""
        never = float("inf")
        replaced = min((r["start_s"] for r in self._replies if r["start_s"] > anchor), default=never)
        stimulated = min((s["at_s"] for s in self.stimuli if s["anchor_s"] == anchor), default=never)
        for step in range(round(SEARCH_S / FRAME_S) + 1):
            t = round(anchor + offset_s + step * FRAME_S, 4)
            if t >= replaced:
                return t, "anchor_reply_replaced_before_injection"
            if t >= stimulated - FRAME_S:
                return t, "reply_already_stimulated"
            if is_speaking(self._speech.spans, t):
                break
        else:
            return round(anchor + offset_s, 4), "agent_not_speaking_at_target"
        if stimulated < t + OBSERVE_S:
            return t, "stimulus_inside_control_window"
        window = Span(t - _BEFORE_S, t + OBSERVE_S)
        near = any(window.overlaps(Span(line["at_s"], line["end_s"])) for line in self._lines)
        return t, "caller_audio_near_control" if near else None

    def _judge(self, clip: Span, onset_s: float) -> Observation | str:
        """What the agent did, or why that cannot be told."""
        t = clip.start
        next_line = min((line["at_s"] for line in self._lines if line["at_s"] > t), default=float("inf"))
        paced = Span(t - _BEFORE_S, max(t + OBSERVE_S, clip.end))
        if any(late.overlaps(paced) or late.duration > _STALL_S for late in self._late):
            return "host_pacing_outside_25ms"
        if self._duration_s < t + OBSERVE_S:
            return "insufficient_stop_observation"
        if next_line < t + OBSERVE_S:
            return "next_caller_contaminates_observation"
        if not is_speaking(self._speech.spans, t):
            return "agent_not_speaking_at_injection"
        seen = observe(self._speech.spans, clip, onset_s, min(next_line, self._duration_s))
        decided_s = t + (
            OBSERVE_S if seen["stop_ms"] is None else seen["stop_ms"] / 1000 + stops.STOP_SILENCE_S
        )
        if any(span.overlaps(Span(t, decided_s)) for span in self._speech.unclear):
            return "other_sound_masks_speech"
        return seen
