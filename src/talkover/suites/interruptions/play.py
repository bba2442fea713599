"""The caller of this suite: it waits for each reply to start, and speaks into it at set offsets."""

import math
from collections.abc import Generator, Mapping
from dataclasses import replace
from typing import NotRequired

from typing_extensions import TypedDict

from talkover.agents.interface import Briefing
from talkover.calls.caller import FRAME_S, Steps
from talkover.calls.log import DroppedEntry, ReplyEntry
from talkover.core.typed import as_type
from talkover.scripts.format import Item
from talkover.scripts.voiced import VoicedScript
from talkover.suites.conditions import CLEAN, stacked
from talkover.suites.interruptions import schedule
from talkover.suites.interruptions.in_set import calls_in_set
from talkover.suites.interruptions.stops import DEAD_AIR_S, OBSERVE_S, ROOM_S, YIELD_SILENCE_S, YIELD_WITHIN_S
from talkover.suites.scripted import ScriptedCaller, chosen_scripts, ids_of, plan_script
from talkover.suites.suite import Call, PlannedCall, Selection

NAME = "interruptions"
WRITTEN, CEKURA = "written-schedule", "cekura-schedule"
SEARCH_S = 0.5  # how long after its target a stimulus may wait for the agent to be speaking
_CLEAR_S = OBSERVE_S + 0.05  # no line starts sooner after a stimulus, or after a reply that has controls
_REPLY_TIMEOUT_S = DEAD_AIR_S + 0.5
_OVER_S = 3.0  # a reply is over after this much silence
_LAST_REPLY_S = 12.5


class PlannedStimulus(TypedDict):
    id: str
    kind: str
    text: str | None


class Planned(TypedDict):
    """What a call keeps in `run.json`."""

    stimuli: list[PlannedStimulus]
    control_offsets_s: list[float]
    recovery: NotRequired[Mapping[str, object]]  # by stimulus: what live recovery expects


def planned_call(call: Call) -> Planned:
    return as_type(Planned, call.planned)


def _chosen(selection: Selection) -> list[tuple[VoicedScript, str]]:
    """Each with its condition."""
    if selection.dataset and not selection.scripts:
        return list(calls_in_set(selection.dataset, selection))
    return [(voiced, CLEAN) for voiced in chosen_scripts(selection, with_stimuli=True)]


def known_ids(selection: Selection) -> list[str]:
    return ids_of(voiced for voiced, _ in _chosen(selection))


def plan(selection: Selection) -> list[PlannedCall]:
    planned = []
    for voiced, condition in _chosen(selection):
        script = voiced.script
        stimuli = [
            PlannedStimulus(id=item.id, kind=schedule.kind_of(item), text=item.text)
            for item in script.stimuli
        ]
        planned.append(
            plan_script(
                voiced,
                replace(selection, condition=stacked(condition, selection.condition)),
                _Interrupting,
                Briefing("long"),
                waiting_s=9.0 * (len(script.items) - len(script.caller_items)),
                suite=NAME,
                mode=CEKURA if script.on_cekura_schedule else WRITTEN,
                planned=Planned(
                    stimuli=stimuli,
                    control_offsets_s=schedule.control_offsets_s(script),
                    recovery={item.id: item.recovery for item in script.stimuli if item.type},
                ),
            )
        )
    return planned


class _Interrupting(ScriptedCaller):
    _anchor: float | None = None  # where the reply in hand began
    _reply_item = ""
    _played = 0  # stimuli into that reply
    _trigger: Item | None = None  # the line that asked for it
    _stimulus_s = -ROOM_S  # when the last stimulus began
    _watched: Item | None = None  # that stimulus, until the agent replies or the caller takes a turn
    _unanswered = 0

    def converse(self) -> Steps:
        items = [item for item in self.script.items if item.speaker == "caller" or item.kind == "turn"]
        yield from self.wait_for_greeting()
        for item in items:
            if item.speaker == "agent":
                self._reply_item = item.id
                yield from self._await_reply(has_controls=item is not items[-1])
            elif item.silence_s:
                yield from self.stay_silent(item)
            elif item.is_stimulus:
                yield from self._stimulate(item)
            else:
                yield from self._take_turn(item)
        if self.script.on_cekura_schedule:
            yield from self.caller.wait_for_quiet(0.0, (self._anchor or 0) + _LAST_REPLY_S - self.caller.now)
        else:
            yield from self._follow_the_agent()
            yield from self.caller.wait_for_quiet(_CLEAR_S, timeout_s=ROOM_S)
        yield from self.caller.wait_until(self._stimulus_s + _CLEAR_S)

    def _take_turn(self, item: Item) -> Steps:
        gap_s = self.gap_before(item)
        if not self.script.on_cekura_schedule:
            # A line that came sooner would drop just those controls in which the agent stopped.
            gap_s = max(gap_s, _CLEAR_S)
            if (
                self._watched and self._watched.kind != "barge_in"
            ):  # after a cut-in, the caller keeps the turn
                yield from self._follow_the_agent()
        yield from self.caller.wait_until(max(self._stimulus_s + _CLEAR_S, self.spoke_until + gap_s))
        yield from self.caller.wait_for_quiet(gap_s)
        yield from self.say(item)
        self._trigger, self._watched = item, None

    def _await_reply(self, *, has_controls: bool) -> Steps:
        if self._trigger is None:  # the greeting, which is too short to be like the replies
            anchor = self.vad.replies[0].start if self.vad.replies else None
            has_controls = self.script.on_cekura_schedule
        else:
            mute = self._unanswered and not self.vad.replies
            anchor = yield from self.caller.wait_for_reply(
                self.spoke_until, _OVER_S if mute else _REPLY_TIMEOUT_S
            )
            self._unanswered += anchor is None
        self._set_anchor(anchor, has_controls=has_controls)

    def _set_anchor(self, anchor: float | None, *, has_controls: bool) -> None:
        if anchor is not None and anchor != self._anchor:
            self.caller.log(
                ReplyEntry(
                    type="reply",
                    at_s=self.caller.now,
                    item=self._reply_item,
                    start_s=anchor,
                    has_controls=has_controls,
                )
            )
        self._anchor, self._played, self._watched = anchor, 0, None

    def _stimulate(self, item: Item) -> Steps:
        if self._anchor is not None:
            due_s = self._anchor + (schedule.offset_s(self.script, item, self._played) or 0)
            yield from self._follow_the_agent(due_s)
        if self._anchor is None and self._trigger and self.vad.replies and self._unanswered < 3:
            # One lost reply should not take the later moments with it, so ask again.
            yield from self._take_turn(self._trigger)
            yield from self._await_reply(has_controls=True)
        offset_s = schedule.offset_s(self.script, item, self._played)
        reason = yield from self._wait_for_target(offset_s)
        if reason is None:
            self._stimulus_s, self._played = self.caller.now, self._played + 1
            yield from self.say(item, schedule.kind_of(item), offset_s=offset_s, anchor_s=self._anchor)
            self._watched = item
            if item.kind == "barge_in":
                self._trigger = item
            return
        self.caller.log(
            DroppedEntry(
                type="dropped",
                at_s=self.caller.now,
                item=item.id,
                reason=reason,
                offset_s=offset_s,
                anchor_s=self._anchor,
            )
        )
        if item.kind == "barge_in":  # the next reply still needs its question
            yield from self._take_turn(item)

    def _wait_for_target(self, offset_s: float | None) -> Generator[None, None, str | None]:
        """Wait for the moment to speak, or give the reason that there is none."""
        if self._anchor is None:
            return "no_live_agent_reply_anchor"
        if offset_s is None:
            return "beyond_schedule"
        target = self._anchor + offset_s
        if self.caller.now > target + SEARCH_S:
            return "target_passed_before_scheduling"
        while self.caller.now <= target + SEARCH_S and self.caller.now - self.vad.last_speech_s < _OVER_S:
            if self.caller.now >= target - FRAME_S / 2 and self.vad.speaking(self.caller.now):
                return None
            yield
        return "agent_not_speaking_at_target"

    def _follow_the_agent(self, next_due_s: float = math.inf) -> Steps:
        """If the last stimulus silenced the agent, wait for it to come back: that is a new reply."""
        while self._watched:
            now, last = self.caller.now, self.vad.last_speech_s
            if last > self._stimulus_s + YIELD_WITHIN_S or now > self._stimulus_s + 2 * ROOM_S:
                return
            if now >= next_due_s - FRAME_S / 2 and self.vad.speaking(now):
                return
            if now - last >= YIELD_SILENCE_S and not self.vad.sounding(now):
                timeout_s = _REPLY_TIMEOUT_S + max(0.0, self.spoke_until - last)
                self._set_anchor((yield from self.caller.wait_for_reply(last, timeout_s)), has_controls=True)
            else:
                yield
