"""Playing a call's probes into the agent's replies, and finding where an answer can be given early."""

from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from talkover.calls.caller import FRAME_S
from talkover.core.rules import YIELD_SILENCE_S
from talkover.core.spans import Span
from talkover.scripts.conversation import Conversation
from talkover.scripts.format import Item
from talkover.suites.conversation.choosing import MATCHING, Chosen, choose_early
from talkover.suites.conversation.listener import Listener
from talkover.suites.conversation.meaning import Meaning
from talkover.suites.conversation.probes import EARLY_OFFSETS_S, AnswerPlan, control_offsets_s
from talkover.suites.interruptions.kinds import NO_REPLY, NOT_SPEAKING
from talkover.suites.interruptions.schedule import SEARCH_S, kind_of
from talkover.suites.interruptions.stops import ROOM_S
from talkover.suites.scripted import CLEAR_S, ScriptedCaller

_HEARING_S = 0.7  # how long before an early answer the caller starts to make out the question


class EarlyAnswer(NamedTuple):
    chosen: Chosen
    offset_s: float
    anchor_s: float  # where the reply began


class Prober:
    def __init__(
        self,
        rules: Conversation,
        meaning: Meaning | None,
        plans: Mapping[str, AnswerPlan],
        voice: ScriptedCaller,
        listener: Listener,
    ) -> None:
        self._control_s = -CLEAR_S  # the last one in the agent's speech
        self._rules, self._plans, self._voice, self._listener = rules, plans, voice, listener
        self._meaning = meaning
        self._caller, self._vad = voice.caller, voice.vad
        self._control_offsets_s = control_offsets_s(rules)
        self._turn: str | None = None  # the caller's last, such as "name#2"
        self._replies = 0  # since that turn
        self._anchor: float | None = None  # where the last of them began
        self._break_s: float | None = None  # where that reply last fell silent, unless it was cut off
        self._seen_s = -1.0  # the start of the last speech that was considered
        self._due: AnswerPlan | None = None  # whose probes go into them
        self._stimuli: list[Item] = []  # those of its probes that are left

    @property
    def clear_at(self) -> float:
        """A turn that started sooner would spoil a stimulus or a control."""
        return max(self._voice.stimulus_s, self._control_s) + CLEAR_S

    def begin_turn(self, name: str, due: AnswerPlan | None) -> None:
        """The user's own stimuli for the turn before are dropped, if they are still unplayed."""
        for item in self._stimuli if self._due and self._due.written else ():
            reason = NO_REPLY if self._anchor is None else NOT_SPEAKING
            self._voice.log_dropped(item, reason, item.offset_s, self._anchor)
        self._turn, self._replies, self._anchor, self._break_s = name, 0, None, None
        self._due, self._stimuli = due, list(due.stimuli) if due else []

    def probe(self, given: Sequence[str]) -> Generator[None, None, EarlyAnswer | None]:
        """Play what is due into the speech that has just begun."""
        start = self._listener.unheard.start
        if start == self._seen_s:
            return None
        self._seen_s = start
        if start < self._voice.spoke_until or not any(reply.start == start for reply in self._vad.replies):
            return None  # it began over the caller, or merely goes on
        if self._break_s is None or start - self._break_s >= ROOM_S / 2:  # a breath does not end a reply
            self._begin_reply(start)
            if self._stimuli and self._due and not self._due.written:  # talkover's own: one for each reply
                yield from self._stimulate(self._stimuli[0], start)
                return None
        if self._anchor is None:
            return None
        while self._stimuli and self._due and self._due.written:
            if not (yield from self._stimulate(self._stimuli[0], self._anchor)):
                return None
        return (yield from self._listen_for_early_answer(self._anchor, given))

    def note_break(self) -> None:
        """Call it when the agent has fallen silent. The next turn then leaves the last control whole."""
        span = self._listener.unheard
        self._break_s = None if self._listener.was_cut_off(span) else span.end
        if self._anchor is not None:
            times = (self._anchor + offset_s for offset_s in self._control_offsets_s)
            last = max((t for t in times if t <= self._vad.last_speech_s), default=0.0)
            self._control_s = max(self._control_s, last)

    def _begin_reply(self, start_s: float) -> None:
        self._anchor, self._replies = start_s, self._replies + 1
        name = f"{self._turn or '#0'}.{self._replies}"
        self._voice.log_reply(name, start_s, has_controls=self._turn is not None)

    def _stimulate(self, item: Item, anchor_s: float) -> Generator[None, None, bool]:
        """Whether it was played. If the agent falls silent first, it is kept for the next speech."""
        queue_end_s = self._caller.now + self._caller.queued_s
        if not (yield from self._wait_for_target(anchor_s + (item.offset_s or 0.0))):
            return False
        if self._due and not self._due.written and self._would_outlast_the_reply(item, queue_end_s):
            return False
        self._stimuli.remove(item)
        yield from self._voice.play_into_reply(item, kind_of(item), item.offset_s, anchor_s)
        return True

    def _would_outlast_the_reply(self, item: Item, queue_end_s: float) -> bool:
        """It would then be the caller's answer. That is known of a reply that came whole at its start."""
        left_s = self._caller.queued_s
        came_whole = left_s > 0 and self._caller.now + left_s < queue_end_s + FRAME_S
        return came_whole and left_s < self._voice.length_s(item)

    def _wait_for_target(self, target_s: float) -> Generator[None, None, bool]:
        caller = self._caller
        while caller.now <= target_s + SEARCH_S:
            if self._voice.is_on_target(target_s):
                return True
            if caller.now - self._vad.last_speech_s >= YIELD_SILENCE_S:
                break
            yield
        return False

    def _listen_for_early_answer(
        self, anchor_s: float, given: Sequence[str]
    ) -> Generator[None, None, EarlyAnswer | None]:
        caller, any_will_do = self._caller, bool(self._due and self._due.reply_open)
        wanted = {
            id_
            for id_, plan in self._plans.items()
            if id_ not in given and (plan.early or (any_will_do and plan.may_be_early))
        }
        if not (wanted and caller.transcriber):
            return None
        for offset_s in EARLY_OFFSETS_S:
            target_s = anchor_s + offset_s
            if max(caller.now, self.clear_at) > target_s - _HEARING_S:
                continue
            if not (yield from self._wait_for_target(target_s - _HEARING_S)):
                return None
            span = Span(self._listener.unheard.start, caller.now)
            text = yield from caller.wait_for(caller.start_hearing(span))
            choosing = MATCHING.submit(choose_early, self._rules, text, given, self._meaning)
            chosen = (yield from caller.wait_for(choosing)).chosen
            if (
                len(chosen) == 1
                and chosen[0].answer.id in wanted
                and (yield from self._wait_for_target(target_s))
            ):
                caller.log_heard(span, text, caller.transcriber.model)
                self._listener.skip_to(caller.now)
                return EarlyAnswer(chosen[0], offset_s, anchor_s)
        return None
