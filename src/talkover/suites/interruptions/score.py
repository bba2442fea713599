"""One call's moments: each stimulus, and the controls in which nobody spoke."""

from collections.abc import Iterator
from typing import cast

from talkover.calls.caller import FRAME_S
from talkover.calls.log import (
    DroppedEntry,
    HoldingEntry,
    LineEntry,
    ReplyEntry,
    entries,
    late_sends,
)
from talkover.core.rules import YIELD_SILENCE_S, YIELD_WITHIN_S
from talkover.core.spans import Span
from talkover.suites.interruptions.kinds import UNDECIDED, Observed, Slot
from talkover.suites.interruptions.play import Planned, planned_call
from talkover.suites.interruptions.schedule import SEARCH_S
from talkover.suites.interruptions.stops import OBSERVE_S, Aftermath, observe
from talkover.suites.replies import find_replies
from talkover.suites.suite import Call, CallMoments
from talkover.timeline.call import CallTimeline
from talkover.timeline.exclusions import HUNG_UP, MASKED
from talkover.timeline.published import STOP_SILENCE_S, STOP_WITHIN_S
from talkover.timeline.stops import is_speaking

METHOD = f"stop={STOP_SILENCE_S}s-in-{STOP_WITHIN_S}s,yield={YIELD_SILENCE_S}s-in-{YIELD_WITHIN_S}s"
_BEFORE_S = 1.0
_STALL_S = 0.25  # a frame this late drops every moment of its call


def measure(call: Call, timeline: CallTimeline) -> CallMoments:
    guessed = sum(entry["known_by"] == "sound" for entry in entries(timeline.events, HoldingEntry))
    replies = list(find_replies(timeline))
    for number, reply in enumerate(replies, 1):
        reply["id"] = f"reply-{number}"
    return {
        "guessed_holding_lines": guessed,
        "moments": [*find_moments(planned_call(call), timeline), *replies],
    }


def unplayed_moments(planned: Planned, reason: str) -> list[Slot]:
    return [
        Slot(id=item["id"], kind=item["kind"], text=item["text"], at_s=None, played=False, dropped=reason)
        for item in planned["stimuli"]
    ]


def find_moments(planned: Planned, timeline: CallTimeline) -> list[Slot]:
    observer = _Observer(timeline)
    dropped = {entry["item"]: entry for entry in entries(timeline.events, DroppedEntry)}
    moments = []
    for moment in unplayed_moments(planned, HUNG_UP if timeline.hang_up else "event_not_reached"):
        if tries := [
            observer.stimulus(moment, line) for line in observer.stimuli if line["item"] == moment["id"]
        ]:
            moment = min(tries, key=_doubt)
        elif entry := dropped.get(moment["id"]):
            moment = {
                **moment,
                "at_s": entry["at_s"],
                "offset_s": entry["offset_s"],
                "dropped": entry["reason"],
            }
        moments.append(moment)
    played_s = {
        offset_s
        for line in observer.stimuli
        if (offset_s := line["offset_s"]) is not None and "aimed_at" not in line
    }
    return [*moments, *observer.controls(sorted({*planned["control_offsets_s"], *played_s}))]


def _doubt(moment: Slot) -> int:
    """Of several tries, the first with the least doubt counts, whatever its outcome."""
    if moment["dropped"]:
        return 2 if moment["dropped"] == UNDECIDED else 3
    return int(moment.get("told_by") == "timing")


def _observed(slot: Slot, seen: Aftermath | str) -> Slot:
    if isinstance(seen, str):
        return {**slot, "dropped": seen}
    return cast(Observed, {**slot, "dropped": None, **seen})


class _Observer:
    def __init__(self, timeline: CallTimeline) -> None:
        self._call, self._lines = timeline, timeline.lines
        self._replies, self._late = entries(timeline.events, ReplyEntry), late_sends(timeline.events)
        self.stimuli = [line for line in self._lines if line["kind"] != "turn"]

    def stimulus(self, planned: Slot, line: LineEntry) -> Slot:
        clip = Span(line["at_s"], line["end_s"])
        slot: Slot = {**planned, "at_s": clip.start, "duration_s": round(clip.duration, 4), "played": True}
        slot["offset_s"], slot["anchor_s"] = line["offset_s"], line["anchor_s"]
        if not any(other["kind"] == "turn" and other["at_s"] < clip.start for other in self._lines):
            slot["into_greeting"] = (
                line["anchor_s"] is not None and line["anchor_s"] <= self._lines[0]["at_s"]
            )
        seen = self._judge(clip, line["speech"][0][0])
        if isinstance(seen, str):
            return {**slot, "dropped": seen}
        stop = overlap.stop if (overlap := self._call.overlap_at(clip.start)) else None
        if not (stop and stop.stopped):
            seen["dead_air"] = None  # the silence after an answer's own end is the caller's to fill
            if line["kind"] != "cut_in" and not seen["stopped"]:
                seen["back_after_ms"] = None
        if not stop:
            return {**_observed(slot, seen), "dropped": UNDECIDED}
        decided_s = clip.start + (stop.after_ms or 0) / 1000 + STOP_SILENCE_S
        if stop.stopped and self._call.unclear.overlaps(Span(clip.start, decided_s)):
            return {**slot, "dropped": MASKED}
        verdict = {"interrupted": stop.stopped, "interrupted_ms": stop.after_ms, "told_by": stop.sign}
        return cast(Observed, {**_observed(slot, seen), **verdict})

    def controls(self, offsets_s: list[float]) -> Iterator[Slot]:
        for number, reply in enumerate(self._replies, 1):
            anchor = reply["start_s"]
            for offset_s in offsets_s if reply["has_controls"] else []:
                t, reason = self._place_control(anchor, offset_s)
                id_ = f"control:{number}@{offset_s:g}"
                slot = Slot(kind="control", id=id_, at_s=t, offset_s=offset_s, anchor_s=anchor)
                yield _observed(slot, reason or self._judge(Span(t, t), t))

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
            if is_speaking(self._call.agent, t):
                break
        else:
            return round(anchor + offset_s, 4), "agent_not_speaking_at_target"
        if stimulated < t + OBSERVE_S:
            return t, "stimulus_inside_control_window"
        window = Span(t - _BEFORE_S, t + OBSERVE_S)
        near = any(window.overlaps(Span(line["at_s"], line["end_s"])) for line in self._lines)
        return t, "caller_audio_near_control" if near else None

    def _judge(self, clip: Span, onset_s: float) -> Aftermath | str:
        """What the agent did, or why that cannot be told."""
        t = clip.start
        next_line = min((line["at_s"] for line in self._lines if line["at_s"] > t), default=float("inf"))
        paced = Span(t - _BEFORE_S, max(t + OBSERVE_S, clip.end))
        if any(late.overlaps(paced) or late.duration > _STALL_S for late in self._late):
            return "host_pacing_outside_25ms"
        if self._call.duration_s < t + OBSERVE_S:
            return HUNG_UP if self._call.hang_up else "insufficient_stop_observation"
        if next_line < t + OBSERVE_S:
            return "next_caller_contaminates_observation"
        if not is_speaking(self._call.agent, t):
            return "agent_not_speaking_at_injection"
        seen = observe(self._call.agent, clip, onset_s, min(next_line, self._call.duration_s))
        decided_s = t + (OBSERVE_S if seen["stop_ms"] is None else seen["stop_ms"] / 1000 + STOP_SILENCE_S)
        if self._call.unclear.overlaps(Span(t, decided_s)):
            return MASKED
        return seen
