"""The caller of this suite: it listens to the agent, and takes its turn with the answer that fits."""

from collections.abc import Generator, Sequence
from functools import partial

from talkover.calls.caller import REPLY_TIMEOUT_S, UNDER_WAY_S, Beside, Steps
from talkover.calls.log import Ending, EndingEntry, SilenceEntry, ToolResultEntry
from talkover.core.errors import CallerError
from talkover.core.rules import REPLY_GAP_S, STOPPING_S
from talkover.core.threads import started
from talkover.scripts.conversation import OPENING, OTHERWISE, STILL_HERE
from talkover.scripts.format import Item
from talkover.suites.conversation.choosing import (
    MATCHING,
    Choice,
    Chosen,
    Step,
    choose,
    choose_by_latest,
    near_misses,
    question_in,
)
from talkover.suites.conversation.listener import Stretch, text_of
from talkover.suites.conversation.model import STALLED_S, ModelCaller, Written
from talkover.suites.conversation.pick_up import RECORDS_SILENCE_S
from talkover.suites.conversation.prober import EarlyAnswer
from talkover.suites.conversation.read_back import WrongReadBack, wrong_read_back
from talkover.suites.conversation.turns import Turns

# How long the agent must have been silent before the caller acts on its words.
_AFTER_QUESTION_S, _AFTER_STATEMENT_S, _AFTER_UNKNOWN_QUESTION_S, _AFTER_UNKNOWN_S = 0.8, 1.2, 1.5, 5.0
_AFTER_CUT_OFF_S, _AFTER_HOLDING_S = 4.0, 30.0
_SLOW_MODEL_S = 3.0  # an agent may give up on a caller who is silent for longer
_HANG_UP_S = 1.5  # left for the agent to hang up
_MAX_LISTENING_S = 180.0  # for one turn of the agent's


class Following(Turns):
    _ended = False
    _refused = 0  # wrong read-backs in a row
    _thinking_since: float | None = None  # when the model was given a question that the agent still waits on
    _kept_it_waiting = False  # so that whatever the agent does next is our doing

    def converse(self) -> Steps:
        for _ in self._converse():
            self._aimer.step()
            yield

    def _converse(self) -> Steps:
        self.caller.after_hang_up = self._hear_the_last_words
        if self._rules.pick_up:
            yield from self._pick_up()
        else:
            yield from self.wait_for_greeting()
            if not self.vad.replies:
                yield from self._say_own_line(OPENING, "no_match")
        ending = yield from self._listen_to_the_end() if self._rules.only_picks_up else self._follow()
        self._end(ending)
        yield from self.caller.wait_until(self._clear_at)
        yield from self.caller.wait_for_quiet(_HANG_UP_S if ending == "completed" else 0, _AFTER_UNKNOWN_S)
        if self._listener.has_more:  # words after a goodbye can still break a `never`
            yield from self._listener.hear()

    def _pick_up(self) -> Steps:
        """The agent has its turn between each two lines."""
        caller = self.caller
        caller.done_at = UNDER_WAY_S  # an agent may hang up on a machine without a word
        yield from caller.wait_until(self.script.timing.start_s)
        for number, item in enumerate(self._rules.pick_up_items):
            if number:
                yield from self._let_it_speak(_AFTER_STATEMENT_S)
            self._begin_turn(item.id)
            if item.silence_s:
                caller.log(SilenceEntry(type="silence", at_s=caller.now, item=item.id))
                continue
            saying = Beside(self.say(item))
            while saying.step():  # what it says over a greeting is kept apart from what follows
                if self._listener.has_more and caller.now - self.vad.last_speech_s >= REPLY_GAP_S:
                    yield from self._listener.hear()
                yield

    def _let_it_speak(self, gap_s: float) -> Steps:
        patience_s, deadline = self._first_patience_s(), self.caller.now + _MAX_LISTENING_S
        while (yield from self._wait_for_speech(patience_s)) and self.caller.now < deadline:
            yield from self._listener.wait_for_quiet()
            self._heard.append(stretch := (yield from self._listener.hear()))
            has_replied = stretch.span.end > self.spoke_until + STOPPING_S
            patience_s = max(gap_s, self.longest_pause_s()) if has_replied else patience_s

    def _listen_to_the_end(self) -> Generator[None, None, Ending]:
        yield from self._let_it_speak(
            RECORDS_SILENCE_S if self._rules.pick_up[-1].beep else _AFTER_STATEMENT_S
        )
        return "completed" if self._has_met_the_pick_up() else "silent"

    def _has_met_the_pick_up(self) -> bool:
        is_at_the_last = self._last_turn == self._rules.pick_up_items[-1].id
        return is_at_the_last and self.vad.last_speech_s > self.spoke_until + STOPPING_S

    def _follow(self) -> Generator[None, None, Ending]:
        misses = 0
        while True:
            choice = yield from self._listen()
            if choice.step is Step.FINISH:
                self._blame_the_model_for_a_long_wait()
                return "completed"
            if self._turns.total() >= self._rules.max_turns:
                return "turn_limit"
            self._thinking_since, self._kept_it_waiting = None, False
            if (choice.step is Step.REPEAT and self._given) or self._missed_early_answer(choice):
                choice = Choice(Step.ANSWER, [Chosen(answer, "asked_again") for answer in self._last_answers])
            if wrong := (yield from self._wrong_read_back(choice)):
                if (refused := self._refused + 1) > max(1, self._rules.tries):
                    return "misread"
                yield from self._say_no(wrong)
                self._refused = refused
            elif chosen := (yield from self._with_picks(choice.chosen)):
                misses = self._refused = 0
                yield from self._say_answers(chosen)
            elif choice.step is Step.STILL_HERE:
                yield from self._say_own_line(STILL_HERE, "stock_phrase")
            elif (misses := misses + 1) > self._rules.tries:
                return "diverged" if self._heard else "silent"
            else:
                yield from self._say_own_line(OTHERWISE, "no_match")

    def _wrong_read_back(self, choice: Choice) -> Generator[None, None, WrongReadBack | None]:
        if not (self._rules.variables and self._heard):
            return None
        finding = MATCHING.submit(wrong_read_back, self._dialogue(), self._heard, choice)
        return (yield from self.caller.wait_for(finding))

    def _with_picks(self, chosen: Sequence[Chosen]) -> Generator[None, None, list[Chosen]]:
        kept = []
        for one in chosen:
            if not one.answer.picks or one.by == "asked_again" or (yield from self._pick(one.answer)):
                kept.append(one)
        return kept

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
        self._blame_the_model_for_a_long_wait()
        if self._rules.only_picks_up:
            self._end("completed" if self._has_met_the_pick_up() else "hung_up")
        else:
            choice = choose(self._rules, text_of(self._heard), self._given)
            self._end("completed" if choice.step is Step.FINISH else "hung_up")

    def _first_patience_s(self) -> float:
        silence = self._last_silence()
        return silence.silence_s if silence and silence.silence_s else REPLY_TIMEOUT_S

    def _listen(self, ready: Choice | None = None) -> Generator[None, None, Choice]:
        """Until the agent has said something to act on, or has been silent for too long.

        `ready` is what the model had come to when the agent spoke again.
        """
        caller, choice, deadline = self.caller, Choice(Step.NO_MATCH), self.caller.now + _MAX_LISTENING_S
        silence, patience_s = self._last_silence(), self._first_patience_s()
        while (yield from self._wait_for_speech(patience_s)) and caller.now < deadline:
            early = yield from self._prober.probe(self._given)
            if not early:
                yield from self._listener.wait_for_quiet()
                self._prober.note_break()
                choice, early = yield from self._hear_while_probing()
            if early:
                yield from self._say_early(early)
                return (yield from self._listen())
            patience_s = self._patience_s(choice)
        if silence and (not self._heard or choice.step is Step.STILL_HERE):  # its question still stands
            other = yield from caller.wait_for(MATCHING.submit(self._after_silence, silence))
            return other if other.answer else choice
        if ready and ready.chosen and choice.step in (Step.STILL_HERE, Step.REPEAT):
            return ready
        if choice.step is Step.NO_MATCH and self._role.model and text_of(self._heard).strip():
            choice = yield from self._ask_the_model(self._role.model, asked=choice.asked)
        return choice

    def _hear(self) -> Generator[None, None, Choice]:
        self._heard.append(stretch := (yield from self._listener.hear()))
        choosing = MATCHING.submit(
            choose_by_latest, self._rules, self._heard, self._given, self._role.meaning
        )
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
        item = self._items.get(self._last_turn)
        return item if item and item.silence_s else None

    def _after_silence(self, silence: Item) -> Choice:
        answers = [
            a.model_copy(update={"once": True}) if a.id == silence.id else a for a in self._rules.answers
        ]
        without_it = self._rules.model_copy(update={"answers": answers})
        return choose(without_it, self._asked, self._given, self._role.meaning)

    def _ask_the_model(self, model: ModelCaller, *, asked: bool) -> Generator[None, None, Choice]:
        self._thinking_since = self.caller.now if asked else None
        asking = started(partial(model.reply, self._dialogue().transcript(), list(self._given)))
        try:
            reply = yield from self.caller.wait_for(asking, STALLED_S)
        except TimeoutError:
            raise CallerError(f"its model {model.name} gave no answer within {STALLED_S:g} s") from None
        question, chosen = question_in(text_of(self._heard), self._rules.language), []
        if isinstance(reply, Written):
            chosen = [Chosen((yield from self._answer_of(reply)), "written_by_model", question)]
        elif reply:
            chosen = [Chosen(reply, "model", question)]
        choice = Choice(Step.ANSWER if chosen else Step.NO_MATCH, chosen)
        if not self._listener.has_more:
            return choice
        self._note_its_wait(self._listener.unheard.start)  # it went on meanwhile
        return (yield from self._listen(choice))

    def _note_its_wait(self, until_s: float) -> None:
        if self._thinking_since is not None and until_s - self._thinking_since > _SLOW_MODEL_S:
            self._kept_it_waiting = True
        self._thinking_since = None

    def _blame_the_model_for_a_long_wait(self) -> None:
        """Call it as the agent ends the call."""
        self._note_its_wait(self.caller.now)
        if self._kept_it_waiting:
            raise CallerError(
                "the agent ended the call while it waited for the caller's model. Use a faster one"
            )

    def _patience_s(self, choice: Choice) -> float:
        is_open = not (choice.asked or choice.step is Step.FINISH)
        if choice.step is Step.HOLD or (is_open and self._waits_for_a_tool()):
            return _AFTER_HOLDING_S
        if self._heard[-1].cut_off:  # it will most likely start again
            is_new = choice.answer and choice.answer.id not in self._given
            return _AFTER_CUT_OFF_S if is_new or choice.step is Step.FINISH else REPLY_TIMEOUT_S
        if choice.step is Step.NO_MATCH:
            if self._role.model:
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
            due = max(max(self.vad.last_speech_s, self.spoke_until) + patience_s, self._clear_at)
            if caller.now >= due and (self.vad.finished(caller.now) or caller.now >= due + _AFTER_UNKNOWN_S):
                return False
            yield
        return True
