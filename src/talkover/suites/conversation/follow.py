"""The caller of this suite: it listens to the agent, chooses an answer, and probes the reply."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from talkover.calls.caller import FRAME_S, REPLY_TIMEOUT_S, Caller, Steps
from talkover.calls.log import DroppedEntry, Ending, EndingEntry, NoteEntry, ReplyEntry, SilenceEntry
from talkover.calls.online_vad import REPLY_GAP_S
from talkover.core.spans import Span
from talkover.scripts.clip import Clip
from talkover.scripts.conversation import FIRST_USE, OPENING, OTHERWISE, STILL_HERE, Answer, Conversation
from talkover.scripts.format import Item
from talkover.scripts.voiced import VoicedScript
from talkover.suites.conversation.choosing import Choice, Step, choose
from talkover.suites.conversation.listener import Listener, Stretch
from talkover.suites.conversation.probes import EARLY_OFFSETS_S, AnswerPlan, Variant, control_offsets_s
from talkover.suites.interruptions import schedule
from talkover.suites.interruptions.schedule import SEARCH_S
from talkover.suites.interruptions.stops import OBSERVE_S, ROOM_S, YIELD_SILENCE_S
from talkover.suites.scripted import ScriptedCaller

# Chooses among the answers where no phrase matches, given what the agent said and the answers so far.
Chooser = Callable[[str, Sequence[str]], Answer | None]

# How long the agent must have been silent before the caller acts on its words.
_AFTER_QUESTION_S, _AFTER_STATEMENT_S, _AFTER_UNKNOWN_QUESTION_S, _AFTER_UNKNOWN_S = 0.8, 1.2, 1.5, 5.0
_AFTER_CUT_OFF_S, _AFTER_HOLDING_S = 4.0, 30.0
_CLEAR_S = OBSERVE_S + 0.05  # no line starts sooner after a stimulus or a control
_HEARING_S = 0.7  # how long before an early answer the caller starts to make out the question
_HANG_UP_S = 1.5  # left for the agent to hang up
_MAX_LISTENING_S = 180.0  # for one turn of the agent's

_THINKING = ThreadPoolExecutor(16, "chooser")  # matching takes longer than the live loop can spare


class Following(ScriptedCaller):
    def __init__(
        self,
        rules: Conversation,
        variant: Variant,
        chooser: Chooser | None,
        caller: Caller,
        voiced: VoicedScript,
        clips: Mapping[str, Clip],
        greeting_s: float,
    ) -> None:
        super().__init__(caller, voiced, clips, greeting_s)
        self._rules, self._plans, self._chooser = rules, variant.answers, chooser
        self._items = {item.id: item for item in self.script.items}
        self._control_offsets_s = control_offsets_s(rules)
        self._listener = Listener(caller)
        self._heard: list[Stretch] = []  # since the last turn
        self._given: list[str] = []  # the answers' ids
        self._turns: Counter[str] = Counter()  # by the line's id
        self._last_turn = ""
        self._asked = ""  # what the caller last met with silence
        self._due: AnswerPlan | None = None  # whose probes go into the reply in hand
        self._stimuli: list[Item] = []  # those of them that are left
        self._anchor: float | None = None  # where that reply began
        self._replies = 0  # since the last turn
        self._clear_at = 0.0  # no turn starts sooner
        self._ended = False

    def converse(self) -> Steps:
        self.caller.after_hang_up = self._hear_the_last_words
        yield from self.wait_for_greeting()
        if not self.vad.replies:
            yield from self._take_turn(self._items[OPENING])
        self._end(ending := (yield from self._follow()))
        yield from self.caller.wait_until(self._clear_at)
        yield from self.caller.wait_for_quiet(_HANG_UP_S if ending == "completed" else 0, _AFTER_UNKNOWN_S)

    def _follow(self) -> Generator[None, None, Ending]:
        misses = 0
        while True:
            choice = yield from self._listen()
            if choice.step is Step.FINISH:
                return "completed"
            if self._turns.total() >= self._rules.max_turns:
                return "turn_limit"
            if choice.step is Step.REPEAT and self._given:
                choice = Choice(Step.ANSWER, next(a for a in self._rules.answers if a.id == self._given[-1]))
            if choice.answer:
                misses = 0
                yield from self._answer(choice.answer)
            elif choice.step is Step.STILL_HERE:
                yield from self._take_turn(self._items[STILL_HERE])
            elif (misses := misses + 1) > self._rules.tries:
                return "diverged" if self._heard else "silent"
            else:
                yield from self._take_turn(self._items[OTHERWISE])

    def _end(self, ending: Ending) -> None:
        self._ended = True
        self.caller.log(EndingEntry(type="ending", at_s=self.caller.now, ending=ending))

    def _hear_the_last_words(self) -> Steps:
        if self._ended:
            return
        self._listener.start_over()
        if self._listener.has_more:
            self._heard.append((yield from self._listener.hear()))
        choice = choose(self._rules, _text(self._heard), self._given)
        self._end("completed" if choice.step is Step.FINISH else "hung_up")

    def _listen(self) -> Generator[None, None, Choice]:
        """Until the agent has said something to act on, or has been silent for too long."""
        caller, choice, deadline = self.caller, Choice(Step.NO_MATCH), self.caller.now + _MAX_LISTENING_S
        silence = self._last_silence()
        patience_s = silence.silence_s if silence and silence.silence_s else REPLY_TIMEOUT_S
        while (yield from self._wait_for_speech(patience_s)) and caller.now < deadline:
            if early := (yield from self._probe_reply()):
                yield from self._answer(*early)
                return (yield from self._listen())
            yield from self._wait_for_break()
            stretch = yield from self._listener.hear()
            self._heard.append(stretch)
            choice = yield from caller.wait_for(_THINKING.submit(self._choose, list(self._heard)))
            patience_s = self._patience_s(choice)
            if choice.step is Step.HOLD and not stretch.cut_off:
                self.holding.log(stretch.span, "words")
        if silence and (not self._heard or choice.step is Step.STILL_HERE):  # its question still stands
            other = yield from caller.wait_for(_THINKING.submit(self._after_silence, silence))
            return other if other.answer else choice
        if choice.step is Step.NO_MATCH and self._chooser and self._heard:
            choice = yield from self._ask_the_model(self._chooser)
        return choice

    def _last_silence(self) -> Item | None:
        plan = self._plans.get(self._last_turn)
        return plan.plain if plan and plan.plain.silence_s else None

    def _after_silence(self, silence: Item) -> Choice:
        others = [answer for answer in self._rules.answers if answer.id != silence.id]
        return choose(self._rules.model_copy(update={"answers": others}), self._asked, self._given)

    def _ask_the_model(self, chooser: Chooser) -> Generator[None, None, Choice]:
        try:
            answer = yield from self.caller.wait_for(
                _THINKING.submit(chooser, _text(self._heard), self._given)
            )
        except ValueError as error:
            self.caller.log(NoteEntry(type="note", at_s=self.caller.now, text=str(error), warning=True))
            answer = None
        if self._listener.has_more:  # it went on meanwhile
            return (yield from self._listen())
        return Choice(Step.ANSWER if answer else Step.NO_MATCH, answer)

    def _choose(self, heard: Sequence[Stretch]) -> Choice:
        """What the agent said after it was last cut off counts first."""
        start = max((i + 1 for i, stretch in enumerate(heard[:-1]) if stretch.cut_off), default=0)
        choice = choose(self._rules, _text(heard[start:]), self._given)
        if start and choice.step in (Step.NO_MATCH, Step.STILL_HERE):
            earlier = choose(self._rules, _text(heard), self._given)
            if earlier.step is Step.FINISH or (earlier.answer and earlier.answer.id not in self._given):
                return earlier._replace(asked=choice.asked)
        return choice

    def _patience_s(self, choice: Choice) -> float:
        if choice.step is Step.HOLD:
            return _AFTER_HOLDING_S
        if self._heard[-1].cut_off:  # it will most likely start again
            is_new = choice.answer and choice.answer.id not in self._given
            return _AFTER_CUT_OFF_S if is_new or choice.step is Step.FINISH else REPLY_TIMEOUT_S
        if choice.step is Step.NO_MATCH:
            if self._chooser:
                return _AFTER_QUESTION_S if choice.asked else _AFTER_UNKNOWN_QUESTION_S
            return _AFTER_UNKNOWN_QUESTION_S if choice.asked else _AFTER_UNKNOWN_S
        if choice.doubtful:
            return _AFTER_UNKNOWN_S
        if choice.answer and choice.answer.gap_s is not None:
            return choice.answer.gap_s
        return _AFTER_QUESTION_S if choice.asked else _AFTER_STATEMENT_S

    def _wait_for_speech(self, patience_s: float) -> Generator[None, None, bool]:
        """Whether the agent says more before it has been silent for that long."""
        caller = self.caller
        while not self._listener.has_more:
            due = max(max(self.vad.last_speech_s, self.spoke_until) + patience_s, self._clear_at)
            if caller.now >= due and (self.vad.finished(caller.now) or caller.now >= due + _AFTER_UNKNOWN_S):
                return False
            yield
        return True

    def _wait_for_break(self) -> Steps:
        """And keep the next line clear of the controls in this reply, which would otherwise be lost."""
        yield from self.caller.wait_for_quiet(REPLY_GAP_S)
        if self._anchor is not None:
            times = (self._anchor + offset_s for offset_s in self._control_offsets_s)
            last = max((t for t in times if t <= self.vad.last_speech_s), default=0.0)
            self._clear_at = max(self._clear_at, last + _CLEAR_S)

    def _answer(self, answer: Answer, offset_s: float | None = None) -> Steps:
        """With an offset, it is given early, as a cut-in."""
        plan, is_first = self._plans[answer.id], answer.id not in self._given
        self._given.append(answer.id)
        if answer.silence_s:
            self.caller.log(SilenceEntry(type="silence", at_s=self.caller.now, item=answer.id))
            self._asked = _text(self._heard)
            self._begin_turn(answer.id)
        elif offset_s is not None:
            anchor = self._anchor
            self._begin_turn(answer.id)
            self._clear_at = self.caller.now + _CLEAR_S
            yield from self.say(plan.plain, "cut_in", offset_s=offset_s, anchor_s=anchor)
        elif is_first and plan.first != plan.plain:
            yield from self._take_turn(plan.first, answer.id + FIRST_USE)
        else:
            yield from self._take_turn(plan.plain)
        if is_first:
            self._due, self._stimuli = plan, list(plan.stimuli)

    def _take_turn(self, item: Item, clip_id: str | None = None) -> Steps:
        self._begin_turn(item.id)
        yield from self.say(item, clip_id=clip_id)

    def _begin_turn(self, id_: str) -> None:
        for item in self._stimuli if self._due and self._due.written else ():
            self._drop(item, "no_live_agent_reply_anchor")
        self._turns[id_] += 1
        self._last_turn, self._heard, self._replies = id_, [], 0
        self._due, self._stimuli, self._anchor = None, [], None

    def _probe_reply(self) -> Generator[None, None, tuple[Answer, float] | None]:
        """Play what is due into the speech that has just begun. Gives an answer that can be given early."""
        start = self._listener.unheard.start
        if start < self.spoke_until or not any(reply.start == start for reply in self.vad.replies):
            return None  # it began over the caller, or merely goes on
        if self._heard and not self._heard[-1].cut_off and start - self._heard[-1].span.end < ROOM_S / 2:
            return (yield from self._go_on_probing())
        self._anchor, self._replies = start, self._replies + 1
        item = f"{self._last_turn}#{self._turns[self._last_turn]}.{self._replies}"
        self.caller.log(
            ReplyEntry(
                type="reply", at_s=self.caller.now, item=item, start_s=start, has_controls=bool(self._turns)
            )
        )
        if self._stimuli and self._due and not self._due.written:
            yield from self._stimulate(self._stimuli[0])
            return None
        return (yield from self._go_on_probing())

    def _go_on_probing(self) -> Generator[None, None, tuple[Answer, float] | None]:
        """Within one reply, which a breath between sentences does not end."""
        while self._stimuli and self._due and self._due.written and self._anchor is not None:
            if not (yield from self._stimulate(self._stimuli[0])):
                return None
        return (yield from self._listen_for_early_answer())

    def _stimulate(self, item: Item) -> Generator[None, None, bool]:
        """Whether it was played. If the agent falls silent first, it is kept for the next speech."""
        assert self._anchor is not None
        if not (yield from self._wait_for_target(self._anchor + (item.offset_s or 0.0))):
            return False
        self._stimuli.remove(item)
        self._clear_at = self.caller.now + _CLEAR_S
        yield from self.say(item, schedule.kind_of(item), offset_s=item.offset_s, anchor_s=self._anchor)
        return True

    def _drop(self, item: Item, reason: str) -> None:
        reason = reason if self._anchor is None else "agent_not_speaking_at_target"
        now = self.caller.now
        self.caller.log(
            DroppedEntry(
                type="dropped",
                at_s=now,
                item=item.id,
                reason=reason,
                offset_s=item.offset_s,
                anchor_s=self._anchor,
            )
        )

    def _wait_for_target(self, target_s: float) -> Generator[None, None, bool]:
        caller = self.caller
        while caller.now <= target_s + SEARCH_S:
            if caller.now >= target_s - FRAME_S / 2 and self.vad.speaking(caller.now):
                return True
            if caller.now - self.vad.last_speech_s >= YIELD_SILENCE_S:
                break
            yield
        return False

    def _listen_for_early_answer(self) -> Generator[None, None, tuple[Answer, float] | None]:
        caller, anchor = self.caller, self._anchor
        any_will_do = bool(self._due and self._due.reply_open)
        wanted = {
            a.id
            for a in self._rules.answers
            if a.id not in self._given
            and (self._plans[a.id].early or (any_will_do and self._plans[a.id].may_be_early))
        }
        if not (wanted and caller.transcriber) or anchor is None:
            return None
        for offset_s in EARLY_OFFSETS_S:
            if max(caller.now, self._clear_at) > anchor + offset_s - _HEARING_S:
                continue
            if not (yield from self._wait_for_target(anchor + offset_s - _HEARING_S)):
                return None
            span = Span(self._listener.unheard.start, caller.now)
            text = yield from caller.wait_for(caller.start_hearing(span))
            choice = yield from caller.wait_for(
                _THINKING.submit(choose, self._rules, text, list(self._given))
            )
            if (
                choice.answer
                and choice.answer.id in wanted
                and (yield from self._wait_for_target(anchor + offset_s))
            ):
                caller.log_heard(span, text, caller.transcriber.model)
                self._listener.skip_to(caller.now)
                return choice.answer, offset_s
        return None


def _text(heard: Sequence[Stretch]) -> str:
    return " ".join(stretch.text for stretch in heard)
