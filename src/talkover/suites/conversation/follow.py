"""The caller of this suite: it listens to the agent, and takes its turn with the answer that fits."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace

from talkover.calls.caller import REPLY_TIMEOUT_S, Beside, Caller, Steps
from talkover.calls.log import Ending, EndingEntry, NoteEntry, SilenceEntry, ToolResultEntry
from talkover.core.rules import REPLY_GAP_S
from talkover.scripts.clip import Clip
from talkover.scripts.conversation import FIRST_USE, OPENING, OTHERWISE, STILL_HERE, Answer, Conversation
from talkover.scripts.format import Item
from talkover.scripts.voiced import VoicedScript
from talkover.suites.conversation.choosing import (
    MATCHING,
    Choice,
    Step,
    choose,
    choose_by_latest,
    near_misses,
)
from talkover.suites.conversation.listener import Listener, Stretch, text_of
from talkover.suites.conversation.prober import EarlyAnswer, Prober
from talkover.suites.conversation.probes import AnswerPlan, Variant
from talkover.suites.scripted import ScriptedCaller

# Chooses among the answers where no phrase matches, given what the agent said and the answers so far.
Chooser = Callable[[str, Sequence[str]], Answer | None]

# How long the agent must have been silent before the caller acts on its words.
_AFTER_QUESTION_S, _AFTER_STATEMENT_S, _AFTER_UNKNOWN_QUESTION_S, _AFTER_UNKNOWN_S = 0.8, 1.2, 1.5, 5.0
_AFTER_CUT_OFF_S, _AFTER_HOLDING_S = 4.0, 30.0
_HANG_UP_S = 1.5  # left for the agent to hang up
_MAX_LISTENING_S = 180.0  # for one turn of the agent's


def _unprobed_reply(plan: AnswerPlan) -> AnswerPlan:
    """Many agents hang up whether or not their goodbye was cut off. What the user placed is still played."""
    return plan if plan.written else replace(plan, stimuli=(), reply_open=False)


class Following(ScriptedCaller):
    def __init__(
        self,
        rules: Conversation,
        variant: Variant,
        chooser: Chooser | None,
        caller: Caller,
        voiced: VoicedScript,
        clips: Mapping[str, Clip],
        greeting_s: float | None,
    ) -> None:
        super().__init__(caller, voiced, clips, greeting_s)
        self._rules, self._plans, self._chooser = rules, variant.answers, chooser
        self._items = {item.id: item for item in self.script.items}
        self._listener = Listener(caller)
        self._prober = Prober(rules, variant.answers, self, self._listener)
        self._heard: list[Stretch] = []  # since the last turn
        self._given: list[str] = []  # the answers' ids
        self._turns: Counter[str] = Counter()  # by the line's id
        self._last_turn, self._turn_s = "", 0.0
        self._asked = ""  # what the caller last met with silence
        self._early_until: float | None = None  # the end of the last turn, if that was an early answer
        self._ended = False

    def converse(self) -> Steps:
        self.caller.after_hang_up = self._hear_the_last_words
        yield from self.wait_for_greeting()
        if not self.vad.replies:
            yield from self._say_own_line(OPENING)
        self._end(ending := (yield from self._follow()))
        yield from self.caller.wait_until(self._prober.clear_at)
        yield from self.caller.wait_for_quiet(_HANG_UP_S if ending == "completed" else 0, _AFTER_UNKNOWN_S)
        if self._listener.has_more:  # words after a goodbye can still break a `never`
            yield from self._listener.hear()

    def _follow(self) -> Generator[None, None, Ending]:
        misses = 0
        while True:
            choice = yield from self._listen()
            if choice.step is Step.FINISH:
                return "completed"
            if self._turns.total() >= self._rules.max_turns:
                return "turn_limit"
            if (choice.step is Step.REPEAT and self._given) or self._missed_early_answer(choice):
                choice = Choice(Step.ANSWER, next(a for a in self._rules.answers if a.id == self._given[-1]))
            if choice.answer:
                misses = 0
                yield from self._answer(choice.answer)
            elif choice.step is Step.STILL_HERE:
                yield from self._say_own_line(STILL_HERE)
            elif (misses := misses + 1) > self._rules.tries:
                return "diverged" if self._heard else "silent"
            else:
                yield from self._say_own_line(OTHERWISE)

    def _missed_early_answer(self, choice: Choice) -> bool:
        """An agent that cannot be interrupted finishes its question, and then waits for the answer."""
        if self._early_until is None:
            return False
        later = sum(stretch.span.start > self._early_until for stretch in self._heard)
        return (choice.step, later) in ((Step.NO_MATCH, 0), (Step.STILL_HERE, 1))

    def _end(self, ending: Ending) -> None:
        self._ended = True
        self.caller.log(EndingEntry(type="ending", at_s=self.caller.now, ending=ending))

    def _hear_the_last_words(self) -> Steps:
        self._listener.start_over()
        if self._listener.has_more:
            self._heard.append((yield from self._listener.hear()))
        if self._ended:
            return
        choice = choose(self._rules, text_of(self._heard), self._given)
        self._end("completed" if choice.step is Step.FINISH else "hung_up")

    def _listen(self) -> Generator[None, None, Choice]:
        """Until the agent has said something to act on, or has been silent for too long."""
        caller, choice, deadline = self.caller, Choice(Step.NO_MATCH), self.caller.now + _MAX_LISTENING_S
        silence = self._last_silence()
        patience_s = silence.silence_s if silence and silence.silence_s else REPLY_TIMEOUT_S
        while (yield from self._wait_for_speech(patience_s)) and caller.now < deadline:
            early = yield from self._prober.probe(self._given)
            if not early:
                yield from caller.wait_for_quiet(REPLY_GAP_S)
                self._prober.note_break()
                choice, early = yield from self._hear_while_probing()
            if early:
                yield from self._answer(early.answer, early)
                return (yield from self._listen())
            patience_s = self._patience_s(choice)
        if silence and (not self._heard or choice.step is Step.STILL_HERE):  # its question still stands
            other = yield from caller.wait_for(MATCHING.submit(self._after_silence, silence))
            return other if other.answer else choice
        if choice.step is Step.NO_MATCH and self._chooser and self._heard:
            choice = yield from self._ask_the_model(self._chooser)
        return choice

    def _hear(self) -> Generator[None, None, Choice]:
        self._heard.append(stretch := (yield from self._listener.hear()))
        choosing = MATCHING.submit(choose_by_latest, self._rules, self._heard, self._given)
        choice = yield from self.caller.wait_for(choosing)
        if choice.step is Step.HOLD and not stretch.cut_off:
            self.holding.log(stretch.span, "words")
        if choice.step is Step.NO_MATCH and stretch.recognised and not stretch.cut_off:
            return (yield from self._hear_again(stretch)) or choice
        return choice

    def _hear_again(self, stretch: Stretch) -> Generator[None, None, Choice | None]:
        """With the phrases that it nearly matched as a hint. Expectations never see the words that result."""
        caller, rules = self.caller, self._rules
        near = yield from caller.wait_for(MATCHING.submit(near_misses, rules, stretch.text, self._given))
        if not near or self._listener.has_more:
            return None
        text = yield from caller.wait_for(caller.start_hearing(stretch.span, ", ".join(near)))
        choice = yield from caller.wait_for(MATCHING.submit(choose, rules, text, self._given))
        if choice.answer not in near.values():
            return None
        self._heard[-1] = stretch._replace(text=text)
        return choice

    def _hear_while_probing(self) -> Generator[None, None, tuple[Choice, EarlyAnswer | None]]:
        """If the agent speaks again before its last words are known, the probes still come on time."""
        hearing = Beside(self._hear())
        while hearing.step():
            if self._listener.has_more:
                probing = Beside(self._prober.probe(self._given))
                while probing.step():
                    yield
                    hearing.step()
                while hearing.step():
                    yield
                return hearing.result, probing.result
            yield
        return hearing.result, None

    def _last_silence(self) -> Item | None:
        plan = self._plans.get(self._last_turn)
        return plan.plain if plan and plan.plain.silence_s else None

    def _after_silence(self, silence: Item) -> Choice:
        others = [answer for answer in self._rules.answers if answer.id != silence.id]
        return choose(self._rules.model_copy(update={"answers": others}), self._asked, self._given)

    def _ask_the_model(self, chooser: Chooser) -> Generator[None, None, Choice]:
        try:
            answer = yield from self.caller.wait_for(
                MATCHING.submit(chooser, text_of(self._heard), self._given)
            )
        except ValueError as error:
            self.caller.log(NoteEntry(type="note", at_s=self.caller.now, text=str(error), warning=True))
            answer = None
        if self._listener.has_more:  # it went on meanwhile
            return (yield from self._listen())
        return Choice(Step.ANSWER if answer else Step.NO_MATCH, answer)

    def _patience_s(self, choice: Choice) -> float:
        is_open = not (choice.asked or choice.step is Step.FINISH)
        if choice.step is Step.HOLD or (is_open and self._waits_for_a_tool()):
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
        return _AFTER_QUESTION_S if choice.asked else max(_AFTER_STATEMENT_S, self.longest_pause_s())

    def _waits_for_a_tool(self) -> bool:
        """Also just after its end, since the agent has yet to say what came of it."""
        ended = self.caller.logged(ToolResultEntry, self._heard[-1].span.end)
        return bool(ended) or self.caller.runs_a_tool(self._turn_s)

    def _wait_for_speech(self, patience_s: float) -> Generator[None, None, bool]:
        """Whether the agent says more before it has been silent for that long."""
        caller = self.caller
        while not self._listener.has_more:
            due = max(max(self.vad.last_speech_s, self.spoke_until) + patience_s, self._prober.clear_at)
            if caller.now >= due and (self.vad.finished(caller.now) or caller.now >= due + _AFTER_UNKNOWN_S):
                return False
            yield
        return True

    def _answer(self, answer: Answer, early: EarlyAnswer | None = None) -> Steps:
        plan = self._plans[answer.id]
        due = None if answer.id in self._given else plan  # the probes go with its first use
        self._given.append(answer.id)
        if answer.silence_s:
            self.caller.log(SilenceEntry(type="silence", at_s=self.caller.now, item=answer.id))
            self._asked = text_of(self._heard)
        self._begin_turn(answer.id, _unprobed_reply(due) if due and self._may_end_after(answer) else due)
        if early:
            yield from self.play_into_reply(plan.plain, "cut_in", early.offset_s, early.anchor_s)
            self._early_until = self.spoke_until
        elif due and plan.first != plan.plain:
            yield from self.say(plan.first, clip_id=answer.id + FIRST_USE)
        elif not answer.silence_s:
            yield from self.say(plan.plain)

    def _may_end_after(self, answer: Answer) -> bool:
        """Whether the reply to it is likely the goodbye."""
        answers = self._rules.answers
        is_done = all(other.optional or other.id in self._given for other in answers)
        return is_done and (not answer.optional or answer is answers[-1])

    def _say_own_line(self, id_: str) -> Steps:
        self._begin_turn(id_)
        yield from self.say(self._items[id_])

    def _begin_turn(self, id_: str, due: AnswerPlan | None = None) -> None:
        self._turns[id_] += 1
        self._turn_s = self.caller.now
        self._last_turn, self._heard, self._early_until = id_, [], None
        self._prober.begin_turn(f"{id_}#{self._turns[id_]}", due)
