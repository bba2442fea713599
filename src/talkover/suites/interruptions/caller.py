"""The caller who keeps to a schedule: it waits for each reply to start, and speaks into it at set offsets."""

import math
from collections.abc import Generator, Sequence

from talkover.calls.caller import FRAME_S, Steps
from talkover.core.rules import DEAD_AIR_AFTER_STOP_S, YIELD_SILENCE_S, YIELD_WITHIN_S
from talkover.scripts.format import Item
from talkover.suites.interruptions import schedule
from talkover.suites.interruptions.kinds import NO_REPLY, NOT_SPEAKING
from talkover.suites.interruptions.schedule import SEARCH_S
from talkover.suites.interruptions.stops import ROOM_S
from talkover.suites.scripted import CLEAR_S, REPLY_OVER_S, ScriptedCaller

REPLY_TIMEOUT_S = DEAD_AIR_AFTER_STOP_S + 0.5
MAX_UNANSWERED = 3
_OVER_S = 3.0  # a reply is over after this much silence
_LAST_REPLY_S = 12.5

Reason = Generator[None, None, str | None]


class ScheduledCaller(ScriptedCaller):
    _anchor: float | None = None  # where the reply in hand began
    _reply_item = ""
    _played = 0  # stimuli into that reply
    _trigger: Item | None = None  # the line that asked for it
    _watched: Item | None = None  # the last stimulus, until the agent replies or the caller takes a turn
    _unanswered = 0

    def converse(self) -> Steps:
        yield from self.wait_for_greeting()
        yield from self._follow([i for i in self.script.items if i.speaker == "caller" or i.kind == "turn"])
        yield from self._hear_last_reply()

    def _follow(self, items: Sequence[Item]) -> Steps:
        for item in items:
            if reason := (yield from self._step(item, is_last=item is items[-1])):
                yield from self._drop(item, reason)

    def _step(self, item: Item, *, is_last: bool) -> Reason:
        """Gives the reason that a stimulus could not be played."""
        if item.speaker == "agent":
            self._reply_item = item.id
            yield from self._await_reply(has_controls=not is_last)
        elif item.is_stimulus:
            return (yield from self._stimulate(item))
        else:
            yield from self._take_turn(item)
        return None

    def _hear_last_reply(self) -> Steps:
        if self.script.on_cekura_schedule:
            yield from self.caller.wait_for_quiet(0.0, (self._anchor or 0) + _LAST_REPLY_S - self.caller.now)
        else:
            yield from self._follow_the_agent()
            yield from self.caller.wait_for_quiet(CLEAR_S, timeout_s=ROOM_S)
        yield from self.caller.wait_until(self.stimulus_s + CLEAR_S)

    def _take_turn(self, item: Item) -> Steps:
        gap_s = self.gap_before(item)
        if self.script.on_cekura_schedule:
            yield from self.caller.wait_until(max(self.stimulus_s + CLEAR_S, self.spoke_until + gap_s))
            yield from self.caller.wait_for_quiet(gap_s)
        else:
            # A line that came sooner would drop just those controls in which the agent stopped.
            gap_s = max(gap_s, CLEAR_S)
            if self._watched and self._watched.kind != "barge_in":  # after a cut-in, the caller goes on
                yield from self._follow_the_agent()
            not_before_s = max(self.stimulus_s + CLEAR_S, self.spoke_until + gap_s)
            yield from self.let_agent_finish(gap_s, not_before_s=not_before_s)
        yield from self.say(item)
        self._trigger, self._watched = item, None

    def _await_reply(self, *, has_controls: bool) -> Steps:
        if self._trigger is None:  # the greeting, which is too short to be like the replies
            anchor = self.vad.replies[0].start if self.vad.replies else None
            has_controls = self.script.on_cekura_schedule
        else:
            mute = self._unanswered and not self.vad.replies
            anchor = yield from self.caller.wait_for_reply(
                self.spoke_until, _OVER_S if mute else REPLY_TIMEOUT_S
            )
            self._unanswered += anchor is None
        self._set_anchor(anchor, has_controls=has_controls)

    def _set_anchor(self, anchor: float | None, *, has_controls: bool = True) -> None:
        if anchor is not None and anchor != self._anchor:
            self.log_reply(self._reply_item, anchor, has_controls=has_controls)
        self._anchor, self._played, self._watched = anchor, 0, None

    def _stimulate(self, item: Item) -> Reason:
        if self._anchor is not None:
            due_s = self._anchor + (schedule.offset_s(self.script, item, self._played) or 0)
            yield from self._follow_the_agent(due_s)
        if self._anchor is None and self._trigger and self.vad.replies and self._unanswered < MAX_UNANSWERED:
            # One lost reply should not take the later moments with it, so ask again.
            yield from self._take_turn(self._trigger)
            yield from self._await_reply(has_controls=True)
        reason = yield from self._play_at(item, schedule.offset_s(self.script, item, self._played))
        if not reason and item.kind == "barge_in":
            self._trigger = item
        return reason

    def _play_at(self, item: Item, offset_s: float | None) -> Reason:
        if reason := (yield from self._wait_for_target(offset_s)):
            return reason
        self._played += 1
        self.holding.reply_may_be_cut = True
        yield from self.play_into_reply(item, schedule.kind_of(item), offset_s, self._anchor)
        self._watched = item
        return None

    def _drop(self, item: Item, reason: str) -> Steps:
        self.log_dropped(item, reason, schedule.offset_s(self.script, item, self._played), self._anchor)
        if item.kind == "barge_in":  # the next reply still needs its question
            yield from self._take_turn(item)

    def _wait_for_target(self, offset_s: float | None) -> Reason:
        """Wait for the moment to speak, or give the reason that there is none."""
        if self._anchor is None:
            return NO_REPLY
        if offset_s is None:
            return "beyond_schedule"
        target, past_holding = self._anchor + offset_s, not self.script.on_cekura_schedule
        if self.caller.now > target + SEARCH_S:
            return "target_passed_before_scheduling"
        checked_s = None  # the end of the last speech that was found to be no holding line
        while (silent_s := self.caller.now - self.vad.last_speech_s) < _OVER_S:
            now, speaking = self.caller.now, self.vad.speaking(self.caller.now)
            unchecked = past_holding and checked_s != self.vad.last_speech_s
            if unchecked and silent_s >= REPLY_OVER_S:
                checked_s = self.vad.last_speech_s
                if (answer_s := (yield from self.holding.wait_for_answer())) is not None:
                    self._set_anchor(answer_s)
                    target = answer_s + offset_s
            elif now >= target - FRAME_S / 2 and not (past_holding and self.holding.is_expected()):
                if self.is_on_target(target):
                    return None
                if now > target + SEARCH_S and (speaking or not unchecked):
                    break
            yield
        return NOT_SPEAKING

    def _follow_the_agent(self, next_due_s: float = math.inf) -> Steps:
        """If the last stimulus silenced the agent, wait for it to come back: that is a new reply."""
        while self._watched:
            now, last = self.caller.now, self.vad.last_speech_s
            if last > self.stimulus_s + YIELD_WITHIN_S or now > self.stimulus_s + 2 * ROOM_S:
                return
            if now >= next_due_s - FRAME_S / 2 and self.vad.speaking(now):
                return
            if now - last >= YIELD_SILENCE_S and not self.vad.sounding(now):
                timeout_s = REPLY_TIMEOUT_S + max(0.0, self.spoke_until - last)
                self._set_anchor((yield from self.caller.wait_for_reply(last, timeout_s)))
            else:
                yield
