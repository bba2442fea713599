"""One call's moments: each stimulus, and the controls in which nobody spoke."""

from collections.abc import Iterator
from typing import Any

from talkover.audio.speech import Speech, detect_speech
from talkover.calls.caller import FRAME_S
from talkover.calls.recording import Log, Recording, entries, late_sends
from talkover.core.spans import Span
from talkover.suites.interruptions import stops
from talkover.suites.interruptions.play import SEARCH_S
from talkover.suites.interruptions.stops import OBSERVE_S, is_speaking, observe
from talkover.suites.scripted import played_speech
from talkover.suites.silence import only_noise
from talkover.suites.suite import Call, Moment, Score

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
        "only_noise": only_noise(recording, speech),
        "moments": find_moments(call, recording.events, speech, recording.duration_s),
    }


def unplayed_moments(call: Call, reason: str) -> list[Moment]:
    return [{**item, "at_s": None, "played": False, "dropped": reason} for item in call.planned["stimuli"]]


def find_moments(call: Call, events: Log, speech: Speech, duration_s: float) -> list[Moment]:
    scene = _Scene(events, speech, duration_s)
    played = {line["item"]: line for line in scene.stimuli}
    dropped = {entry["item"]: entry for entry in entries(events, "dropped")}
    moments = unplayed_moments(call, "event_not_reached")
    for moment in moments:
        if line := played.get(moment["id"]):
            moment |= scene.stimulus(line)
        elif entry := dropped.get(moment["id"]):
            moment |= {"at_s": entry["at_s"], "offset_s": entry["offset_s"], "dropped": entry["reason"]}
    return moments + list(scene.controls(call.planned["control_offsets_s"]))


class _Scene:
    def __init__(self, events: Log, speech: Speech, duration_s: float) -> None:
        self._speech, self._duration_s = speech, duration_s
        self._lines, self._replies = entries(events, "line"), entries(events, "reply")
        self._late = late_sends(events)
        self.stimuli = [line for line in self._lines if line["kind"] != "turn"]

    def stimulus(self, line: dict[str, Any]) -> Moment:
        clip = Span(line["at_s"], line["end_s"])
        where = {"at_s": clip.start, "duration_s": round(clip.duration, 4), "offset_s": line["offset_s"]}
        seen = self._judge(clip, line["speech"][0][0])
        if line["kind"] != "cut_in" and seen.get("stopped") is False:
            # It talked through, so a silence soon after is its answer's own end, and nothing is owed.
            seen |= {"back_after_ms": None, "dead_air": None}
        return where | {"anchor_s": line["anchor_s"], "played": True} | seen

    def controls(self, offsets_s: list[float]) -> Iterator[Moment]:
        for number, reply in enumerate(self._replies, 1):
            anchor = reply["start_s"]
            for offset_s in offsets_s if reply["has_controls"] else []:
                t, reason = self._place_control(anchor, offset_s)
                where = {"at_s": t, "offset_s": offset_s, "anchor_s": anchor}
                verdict = {"dropped": reason} if reason else self._judge(Span(t, t), t)
                yield {"kind": "control", "id": f"control:{number}@{offset_s:g}", **where, **verdict}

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

    def _judge(self, clip: Span, onset_s: float) -> Moment:
        t = clip.start
        next_line = min((line["at_s"] for line in self._lines if line["at_s"] > t), default=float("inf"))
        paced = Span(t - _BEFORE_S, max(t + OBSERVE_S, clip.end))
        if any(late.overlaps(paced) or late.duration > _STALL_S for late in self._late):
            return {"dropped": "host_pacing_outside_25ms"}
        if self._duration_s < t + OBSERVE_S:
            return {"dropped": "insufficient_stop_observation"}
        if next_line < t + OBSERVE_S:
            return {"dropped": "next_caller_contaminates_observation"}
        if not is_speaking(self._speech.spans, t):
            return {"dropped": "agent_not_speaking_at_injection"}
        seen = observe(self._speech.spans, clip, onset_s, min(next_line, self._duration_s))
        decided_s = t + (seen["stop_ms"] / 1000 + stops.STOP_SILENCE_S if seen["stopped"] else OBSERVE_S)
        if any(span.overlaps(Span(t, decided_s)) for span in self._speech.unclear):
            return {"dropped": "other_sound_masks_speech"}
        return {"dropped": None, **seen}
