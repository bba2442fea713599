"""The caller who fits its stimuli to short answers, and tries a lost one again in a later answer.

It keeps to the written schedule until an answer proves too short for it, so long answers get the same call
every time.
"""

import math
from collections import Counter
from collections.abc import Generator, Sequence
from itertools import takewhile
from statistics import median_high
from typing import Literal

from talkover.audio.pcm import levels_db
from talkover.calls.caller import Steps
from talkover.calls.log import ClearEntry, LateSendEntry, LineEntry
from talkover.core.phrases import asks_to_wait
from talkover.core.rules import (
    DISCARDED_S,
    FADED_DB,
    LEAST_CHANCE_S,
    LIVE_DEAD_AIR_S,
    SHORT_REPLY_S,
    SUDDEN_DB,
    YIELD_SILENCE_S,
    YIELD_WITHIN_S,
)
from talkover.core.spans import Span, join
from talkover.scripts.format import Item
from talkover.suites.interruptions import schedule
from talkover.suites.interruptions.caller import MAX_UNANSWERED, REPLY_TIMEOUT_S, ScheduledCaller
from talkover.suites.interruptions.kinds import NO_REPLY, NOT_SPEAKING, TOO_SHORT
from talkover.suites.interruptions.stops import OBSERVE_S, ROOM_S
from talkover.suites.scripted import CLEAR_S
from talkover.timeline.published import STOP_WITHIN_S
from talkover.timeline.stops import ending_db, was_sending

_SHORT_S, _LONG_S = 8.0, 11.0  # a long answer has room for every built-in offset
_STEP_S = 0.25  # offsets are multiples of it, so that controls can match them
_USUAL_S = 1.5  # by when most holding lines are over
_APART_S = 1.75  # stimuli in one answer
_MAX_MISSES, _MAX_PLAYS, _MAX_UNCLEAR = 3, 4, 2  # of one stimulus
# After a stop that may have been its answer's end. A longer wait of ours could pass for its dead air.
_COMES_BACK_S = LIVE_DEAD_AIR_S - 0.3
_OPENING_S = 1.1  # of an answer, which is transcribed before anything is played into it
_LONGEST_HELD_S = 4.0
_MET_UNDER_PEAK_DB = 30.0

# What became of the answer: it was cut off, ended after the agent had time to stop, or ended sooner.
Ending = Literal["cut", "outlasted", "unclear"]


class FittingCaller(ScheduledCaller):
    def converse(self) -> Steps:
        self._to_do: list[Item] = []
        self._misses: Counter[str] = Counter()
        self._unclear: Counter[str] = Counter()
        self._fitted = self._has_stopped = False
        yield from super().converse()
        if not self._fitted and self._unclear_so_far() and self._is_time_to_fit():
            self._anchor = None
            yield from self._fit([])
            yield from self._hear_last_reply()

    def _follow(self, items: Sequence[Item]) -> Steps:
        for number, item in enumerate(items):
            if item.speaker == "caller" and self._is_time_to_fit():
                return (yield from self._fit(items[number:]))
            reason = yield from self._step(item, is_last=item is items[-1])
            if reason == NOT_SPEAKING and self._trigger:  # a greeting cannot be asked for again
                return (yield from self._fit(items[number:]))
            if reason:
                yield from self._drop(item, reason)

    def _is_time_to_fit(self) -> bool:
        """One short answer among long ones changes nothing, unless a stimulus could cost a tool call."""
        lengths_s = self._lengths_s()
        if not lengths_s or median_high(lengths_s) >= _LONG_S:
            return False
        all_short = max(lengths_s) < _SHORT_S
        return bool((all_short and (len(lengths_s) > 1 or self.caller.transcriber)) or self._unclear_so_far())

    def _stimuli(self) -> list[LineEntry]:
        return [line for line in self.caller.logged(LineEntry) if line["kind"] != "turn"]

    def _finished_replies(self) -> list[Span]:
        replies = join(self.vad.replies, YIELD_SILENCE_S)
        now = self.caller.now
        is_over = now - self.vad.last_speech_s >= YIELD_SILENCE_S and not self.vad.sounding(now)
        return replies if is_over else replies[:-1]

    def _lengths_s(self) -> list[float]:
        """Of the answers that ended by themselves, without the briefest if there are longer ones."""
        lines = self.caller.logged(LineEntry)
        first_s = min((line["end_s"] for line in lines if line["kind"] == "turn"), default=math.inf)
        lengths_s = [
            reply.duration
            for reply in self._finished_replies()
            if reply.start > first_s - 1 and not any(self._may_have_cut(line, reply) for line in lines)
        ]
        return [length for length in lengths_s if length > SHORT_REPLY_S] or lengths_s

    def _may_have_cut(self, line: LineEntry, reply: Span) -> bool:
        if line["kind"] == "turn":
            return line["at_s"] <= reply.end <= line["end_s"] + STOP_WITHIN_S
        in_reach = reply.start <= line["at_s"] <= reply.end + 0.05 <= line["at_s"] + YIELD_WITHIN_S
        return in_reach and not self._was_queued(line, reply)

    def _was_queued(self, line: LineEntry, reply: Span) -> bool:
        """Whether it had sent the whole reply before the stimulus, and took none of it back."""
        queued_s = line.get("queued_s", 0.0)
        return (
            queued_s >= DISCARDED_S
            and reply.end <= line["at_s"] + queued_s + 0.05
            and not self._clears(line, reply)
        )

    def _clears(self, line: LineEntry, reply: Span) -> list[ClearEntry]:
        clears = self.caller.logged(ClearEntry, line["at_s"])
        return [clear for clear in clears if was_sending(clear) and clear["at_s"] <= reply.end + 0.6]

    def _ending(self, line: LineEntry) -> Ending | None:
        """A rough verdict, to decide whether to try again. None while the answer goes on."""
        reply = next((r for r in self._finished_replies() if r.end >= line["at_s"] - 0.05), None)
        if reply is None:
            return None
        delay_s = reply.end - line["speech"][0].start
        if delay_s <= YIELD_WITHIN_S and not self._was_queued(line, reply):
            samples, rate = self.caller.agent_audio(max(reply.start, reply.end - 2), reply.end)
            level_db = ending_db(samples, rate, Span(0, len(samples) / rate))
            if clears := self._clears(line, reply):
                may_be_whole = level_db < FADED_DB + 2 and reply.duration > SHORT_REPLY_S
                return "unclear" if may_be_whole and clears[0]["discarded_s"] < DISCARDED_S else "cut"
            if delay_s > 0 and level_db >= SUDDEN_DB:
                return "cut"
        needs_s = STOP_WITHIN_S if self._has_stopped else LEAST_CHANCE_S
        return "outlasted" if delay_s >= needs_s + 0.02 else "unclear"

    def _unclear_so_far(self) -> list[Item]:
        turns = [line["at_s"] for line in self.caller.logged(LineEntry) if line["kind"] == "turn"]
        played = [line for line in self._stimuli() if turns and line["at_s"] > turns[0]]
        ids = {line["item"] for line in played if self._ending(line) == "unclear" or self._is_spoilt(line)}
        return [item for item in self.script.stimuli if item.id in ids]

    def _is_spoilt(self, line: LineEntry) -> bool:
        """Whether the scorer will drop it because our audio was late, or the agent was not speaking."""
        until_s = max(line["at_s"] + OBSERVE_S, line["end_s"])
        was_late = any(
            late["at_s"] <= until_s for late in self.caller.logged(LateSendEntry, line["at_s"] - 1)
        )
        return was_late or not self._met_speech(line["at_s"])

    def _fit(self, items: Sequence[Item]) -> Steps:
        self._fitted = True
        self._to_do = [*self._unclear_so_far(), *(item for item in items if item.speaker == "caller")]
        if self._watched and self._watched.kind != "barge_in":
            yield from self._watch(self._watched)
        while self._to_do:
            if (item := self._next_stimulus()) and self._anchor is not None:
                yield from self._try(item)
            elif self._to_do[0].is_stimulus and self._unanswered >= MAX_UNANSWERED:
                yield from self._drop(self._to_do.pop(0), NO_REPLY)
            else:
                yield from self._ask()

    def _before_a_cut_in(self) -> list[Item]:
        """A cut-in answers what came before it, so nothing is moved past one."""
        return list(takewhile(lambda item: item.kind != "barge_in", self._to_do))

    def _next_stimulus(self) -> Item | None:
        """Backchannels and noises suit any answer. They go first, since the agent may soon end the call."""
        if self._to_do[0].is_stimulus:
            return self._to_do[0]
        if min(self._lengths_s(), default=0.0) >= _SHORT_S:
            return None
        return next((item for item in self._before_a_cut_in() if item.is_stimulus), None)

    def _ask(self) -> Steps:
        """Say the next turn. While a stimulus waits, the last question stands in for the closing turn."""
        turns = [item for item in self._before_a_cut_in() if not item.is_stimulus]
        if self._to_do[0].is_stimulus:
            turns = [item for item in turns if item is not self.script.caller_items[-1]]
        turn = turns[0] if turns else self._trigger
        assert turn
        self._to_do = [item for item in self._to_do if item is not turn or item.is_stimulus]
        yield from self._take_turn(turn)
        if (reply := self._reply_to(turn)) or not turns:
            self._reply_item = reply.id if reply else self._reply_item
            yield from self._await_reply(has_controls=bool(self._to_do))
        else:
            self._anchor = None

    def _reply_to(self, item: Item) -> Item | None:
        following = self.script.items[self.script.items.index(item) + 1 :]
        return next((reply for reply in following[:1] if reply.speaker == "agent"), None)

    def _try(self, item: Item) -> Steps:
        is_first = not self._played
        if is_first and self.caller.transcriber:
            yield from self._pass_holding_line()
        offset_s = self._offset_s(item)
        if offset_s is None or (yield from self._play_at(item, offset_s)):
            self._anchor = None
            self._misses[item.id] += is_first and offset_s is not None
            if self._misses[item.id] >= _MAX_MISSES:
                self._to_do.remove(item)
                yield from self._drop(item, TOO_SHORT)
            return
        line = self._stimuli()[-1]
        ending = yield from self._watch(item)
        self._unclear[item.id] += is_first and ending == "unclear"
        plays = sum(other["item"] == item.id for other in self._stimuli())
        is_settled = ending != "unclear" and not self._is_spoilt(line)
        if is_settled or self._unclear[item.id] >= _MAX_UNCLEAR or plays >= _MAX_PLAYS:
            self._to_do.remove(item)
            if item.kind == "barge_in":
                self._trigger = item
                if not self._reply_to(item):  # the caller goes on
                    self._anchor = None

    def _met_speech(self, at_s: float) -> bool:
        """A breath, or the tail of a word, can pass for speech until what follows it is known."""

        def peak_db(within_s: float) -> float:
            samples, rate = self.caller.agent_audio(max(0.0, at_s - within_s), at_s + within_s)
            return float(levels_db(samples, rate // 100, remove_offset=True).max())

        return peak_db(0.1) >= peak_db(0.5) - _MET_UNDER_PEAK_DB

    def _pass_holding_line(self) -> Steps:
        """The recogniser hears a reply's opening, so that no stimulus goes into a holding line."""
        if (anchor := self._anchor) is None:
            return
        yield from self.caller.wait_until(anchor + _OPENING_S)
        if self.caller.now > anchor + _LONGEST_HELD_S:
            return
        if asks_to_wait((yield from self.caller.hear(Span(anchor, self.caller.now)))):
            yield from self.caller.wait_for_quiet(YIELD_SILENCE_S, anchor + _LONGEST_HELD_S - self.caller.now)
            if self.vad.finished(self.caller.now):
                self._set_anchor((yield from self.holding.wait_for_answer()) or anchor)

    def _offset_s(self, item: Item) -> float | None:
        """None if the answer in hand is unlikely to have room."""
        assert self._anchor is not None
        lengths_s, written_s = self._lengths_s(), schedule.offset_s(self.script, item) or 0.0
        shortest_s = min(lengths_s, default=_USUAL_S + 1)
        longest_s = max(reply.duration for reply in join(self.vad.replies, YIELD_SILENCE_S))
        if shortest_s >= _SHORT_S:
            offset_s = min(written_s, shortest_s - ROOM_S)
        elif self._unclear[item.id] and longest_s >= SHORT_REPLY_S + 2 * OBSERVE_S:
            offset_s = SHORT_REPLY_S + _STEP_S  # past any holding line
        elif self._misses[item.id] or self._unclear[item.id]:
            offset_s = min(_USUAL_S, shortest_s - STOP_WITHIN_S) / 2 ** max(1, self._misses[item.id])
        elif self._needs_every_place():
            offset_s = 2 * _STEP_S
        else:
            # Stops at two places in an answer show whether they follow the sound.
            later_s = len(self._stimuli()) % 2 / 2 if self._has_stopped else 0.0
            offset_s = min(_USUAL_S + later_s, shortest_s - 0.9)
        offset_s = max(_STEP_S, offset_s // _STEP_S * _STEP_S)
        earliest_s = self.caller.now - self._anchor - _STEP_S / 2
        if self._played:
            earliest_s = max(earliest_s, self._next_free_s() - self._anchor - _STEP_S / 2)
        if offset_s >= earliest_s:
            return offset_s
        offset_s = math.ceil(earliest_s / _STEP_S) * _STEP_S
        return offset_s if offset_s + OBSERVE_S <= longest_s else None

    def _needs_every_place(self) -> bool:
        """An agent that talks through a stimulus does not say that answer again, and has only so many."""
        waiting = sum(other.is_stimulus for other in self._before_a_cut_in())
        talks_through = any(self._ending(line) == "outlasted" for line in self._stimuli())
        return waiting > 1 and talks_through and not (self._has_stopped or self.caller.transcriber)

    def _next_free_s(self) -> float:
        return max(self.stimulus_s + _APART_S, self.spoke_until + CLEAR_S)

    def _watch(self, item: Item) -> Generator[None, None, Ending | None]:
        """Follow the agent until there is room for another stimulus, in this answer or the next."""
        line = self._stimuli()[-1]
        while True:
            now, silent_s = self.caller.now, self.caller.now - self.vad.last_speech_s
            is_due = now >= self._next_free_s() - _STEP_S / 2 and self.vad.speaking(now)
            if is_due or (silent_s >= YIELD_SILENCE_S and not self.vad.sounding(now)):
                break
            if now > self._next_free_s() + ROOM_S:
                break
            yield
        ending, is_cut_in = self._ending(line), item.kind == "barge_in"
        self._watched, self._has_stopped = None, self._has_stopped or ending == "cut"
        if is_cut_in and not self._reply_to(item) and ending != "unclear":
            return ending
        if is_cut_in or ending in ("cut", "unclear"):
            last_s = max(self.spoke_until if is_cut_in else 0.0, line["at_s"] + 0.05)
            wait_s = REPLY_TIMEOUT_S if ending == "cut" else _COMES_BACK_S
            wait_s += max(0.0, self.spoke_until - max(last_s, self.vad.last_speech_s))
            self._set_anchor((yield from self.caller.wait_for_reply(last_s, wait_s)))
        elif ending:
            self.holding.reply_may_be_cut = False
            self._set_anchor((yield from self.holding.wait_for_answer()))
        return ending
