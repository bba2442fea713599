"""The caller's turns in a conversation: its answers with their probes, and its own few lines."""

from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from talkover.calls.caller import Caller, Steps
from talkover.calls.log import ChoiceEntry, ChosenBy, SilenceEntry
from talkover.core.errors import CallerError, InputError
from talkover.core.phrases import wraps_up
from talkover.scripts.conversation import FIRST_USE, NOT_RIGHT, Answer, Conversation
from talkover.scripts.format import Item
from talkover.scripts.outcomes import filled
from talkover.scripts.render import MAX_GAP_S
from talkover.scripts.voiced import VoicedScript
from talkover.suites.call_clips import CallClips
from talkover.suites.conversation.aiming import Aimer
from talkover.suites.conversation.choosing import Chosen
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue
from talkover.suites.conversation.listener import Listener, Stretch, text_of
from talkover.suites.conversation.meaning import Meaning
from talkover.suites.conversation.model import ModelCaller, Written
from talkover.suites.conversation.offers import options_in
from talkover.suites.conversation.prober import EarlyAnswer, Prober
from talkover.suites.conversation.probes import AnswerPlan, Variant, plan_for_written_line
from talkover.suites.conversation.read_back import WrongReadBack
from talkover.suites.conversation.rules import call_rules
from talkover.suites.scripted import ScriptedCaller

_VOICING = ThreadPoolExecutor(1, "voice")  # the voice takes every core, and one text at a time


@dataclass(frozen=True)
class Role:
    """All that decides what the caller says in one call."""

    script: Conversation
    variant: Variant
    meaning: Meaning | None = None
    model: ModelCaller | None = None


class Turns(ScriptedCaller):
    def __init__(
        self, role: Role, caller: Caller, voiced: VoicedScript, clips: CallClips, greeting_s: float | None
    ) -> None:
        super().__init__(caller, voiced, clips, greeting_s)
        self._role, self._rules, self._plans = role, role.script, dict(role.variant.answers)
        self._call_rules, self._voice = call_rules(role.script, role.variant), clips.voice
        self._items = {item.id: item for item in self.script.items}
        self._listener = Listener(caller)
        self._prober = Prober(role.script, role.meaning, role.variant.answers, self, self._listener)
        self._aimer = Aimer(self)
        self._heard: list[Stretch] = []  # since the last turn
        self._given: list[str] = []  # the answers' ids
        self._last_answers: Sequence[Answer] = ()  # of the last turn that had any
        self._written: dict[str, Answer] = {}  # by a model, by their text
        self._sets: dict[str, dict[str, str]] = {}  # what those lines state, and what was picked, by id
        self._unvoiced: set[str] = set()  # the ids of lines whose form with no pauses has no clip yet
        self._turns: Counter[str] = Counter()  # by the line's id
        self._last_turn, self._turn_s = "", 0.0
        self._asked = ""  # what the caller last met with silence
        self._early_until: float | None = None  # the end of the last turn, if that was an early answer

    @property
    def _clear_at(self) -> float:
        return max(self._prober.clear_at, self._aimer.clear_at)

    def _dialogue(self) -> Dialogue:
        return Dialogue(self._call_rules, list(self.caller.events))

    def _answer_of(self, line: Written) -> Generator[None, None, Answer]:
        """A model's line, voiced. One that it has said before is the same answer."""
        if line.text not in self._written:
            plan = plan_for_written_line(self._rules, self._role.variant, len(self._written) + 1, line.text)
            id_ = plan.plain.id
            self._sets[id_] = line.sets
            yield from self._voice_anew(plan)
            self._written[line.text] = Answer(id=id_, when=[], caller=line.text)
        return self._written[line.text]

    def _pick(self, answer: Answer) -> Generator[None, None, bool]:
        """Whether the answer can be given: one that says its pick cannot be, with no option to say."""
        [(name, place)] = answer.picks.items()
        options = options_in(text_of(self._heard), self._rules.language)
        if answer.says_its_pick and options:
            self._sets[answer.id] = picked = {name: options[min(place, len(options) - 1)]}
            values = self._dialogue().values() | picked
            written = self._role.variant.answers[answer.id]
            plain, first = (_with_values(item, values) for item in (written.plain, written.first))
            yield from self._voice_anew(replace(written, plain=plain, first=first))
        elif options[place:]:
            self._sets[answer.id] = {name: options[place]}
        return bool(options) or not answer.says_its_pick

    def _voice_anew(self, plan: AnswerPlan) -> Steps:
        """Only the form that is due now, since the agent is waiting."""
        self._plans[plan.plain.id] = plan
        self._unvoiced.add(plan.plain.id)
        if plan.first == plan.plain or plan.plain.id in self._given:
            yield from self._have_voiced(plan.plain)
        else:
            yield from self._voiced(with_its_pauses(plan))

    def _voiced(self, item: Item) -> Steps:
        try:
            yield from self.caller.wait_for(_VOICING.submit(self._voice, item))
        except InputError as error:
            raise CallerError(f"“{item.text}” could not be voiced: {error}") from None

    def _say_answers(self, chosen: Sequence[Chosen]) -> Steps:
        """In one turn. The reply gets the probes of one of them: the one with the user's own, or the last."""
        new = [self._plans[one.answer.id] for one in chosen if one.answer.id not in self._given]
        due = next((plan for plan in new if plan.written and plan.stimuli), new[-1] if new else None)
        for one in chosen:
            if (plan := self._plans[one.answer.id]) not in new or plan.first == plan.plain:
                yield from self._have_voiced(plan.plain)
        self._note_given(chosen, due)
        for one in chosen:
            plan, is_last = self._plans[one.answer.id], one is chosen[-1]
            self._log_choice(one.answer.id, one.by, one.because, one.confidence)
            if one.answer.silence_s:
                self.caller.log(SilenceEntry(type="silence", at_s=self.caller.now, item=one.answer.id))
            elif plan in new and plan.first != plan.plain:
                yield from self._say_part(plan.first, is_last, one.answer.id + FIRST_USE)
            else:
                yield from self._say_part(plan.plain, is_last)
        self._aimer.aim([item for plan in new for item in plan.aimed])

    def _say_early(self, early: EarlyAnswer) -> Steps:
        answer = early.chosen.answer
        plan = self._plans[answer.id]
        self._note_given([early.chosen], plan)
        self._log_choice(answer.id, early.chosen.by, early.chosen.because, early.chosen.confidence)
        yield from self.play_into_reply(plan.plain, "cut_in", early.offset_s, early.anchor_s)
        self._early_until = self.spoke_until
        self._aimer.aim(plan.aimed)

    def _say_no(self, wrong: WrongReadBack) -> Steps:
        """And then the line that gave the value."""
        item = self._plans[wrong.line].plain if wrong.line in self._plans else self._items[wrong.line]
        yield from self._have_voiced(item)
        if wrong.line in self._plans:
            self._last_answers = [
                a for a in (*self._rules.answers, *self._written.values()) if a.id == item.id
            ]
        self._begin_turn(item.id)
        for part in (self._items[NOT_RIGHT], item):
            self._log_choice(part.id, "read_back", f"“{wrong.read_as}” in place of “{wrong.value}”")
            yield from self._say_part(part, part is item)

    def _say_own_line(self, id_: str, by: ChosenBy) -> Steps:
        self._log_choice(id_, by, text_of(self._heard))
        self._begin_turn(id_)
        yield from self.say(self._items[id_])

    def _have_voiced(self, item: Item) -> Steps:
        if item.id in self._unvoiced:
            yield from self._voiced(item)
            self._unvoiced.remove(item.id)

    def _say_part(self, item: Item, ends_turn: bool, clip_id: str | None = None) -> Steps:
        yield from self.say(item, ends_turn=ends_turn, clip_id=clip_id)
        if not ends_turn:
            yield from self.caller.wait_until(self.spoke_until + MAX_GAP_S)

    def _log_choice(self, id_: str, by: ChosenBy, because: str, confidence: float | None = None) -> None:
        entry = ChoiceEntry(
            type="choice", at_s=self.caller.now, item=id_, by=by, because=because[-SHOWN_LETTERS:]
        )
        if confidence is not None:
            entry["confidence"] = confidence
        if self._sets.get(id_):
            entry["sets"] = self._sets[id_]
        self.caller.log(entry)

    def _note_given(self, chosen: Sequence[Chosen], due: AnswerPlan | None) -> None:
        self._last_answers = [one.answer for one in chosen]
        self._given += [answer.id for answer in self._last_answers]
        last, self._asked = self._last_answers[-1], text_of(self._heard)
        self._begin_turn(last.id, _unprobed_reply(due) if due and self._may_end_after(last) else due)

    def _may_end_after(self, answer: Answer) -> bool:
        """Whether the reply to it is likely the goodbye."""
        if self._rules.goal:
            return wraps_up(answer.caller)
        answers = self._rules.answers
        is_done = all(other.optional or other.id in self._given for other in answers)
        return is_done and (not answer.optional or answer is answers[-1])

    def _begin_turn(self, id_: str, due: AnswerPlan | None = None) -> None:
        self._turns[id_] += 1
        self._turn_s = self.caller.now
        self._last_turn, self._heard, self._early_until = id_, [], None
        self._aimer.aim(())
        self._prober.begin_turn(f"{id_}#{self._turns[id_]}", due)


def with_its_pauses(plan: AnswerPlan) -> Item:
    """The form that is said at an answer's first use, under the id of its clip."""
    return plan.first.model_copy(update={"id": plan.first.id + FIRST_USE})


def _with_values(item: Item, values: Mapping[str, str]) -> Item:
    text = filled(item.text.replace("|", " "), values).partition("|")[0]
    return item.model_copy(update={"text": text[0].upper() + text[1:]})


def _unprobed_reply(plan: AnswerPlan) -> AnswerPlan:
    """Many agents hang up whether or not their goodbye was cut off. What the user placed is still played."""
    return plan if plan.written else replace(plan, stimuli=(), reply_open=False)
