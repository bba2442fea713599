"""A script of answers, for a caller who follows the agent. See docs/conversations.md."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from talkover.core.languages import LANGUAGES
from talkover.core.matching import normal_words
from talkover.core.phrases import opens_with_yes
from talkover.scripts.document import Location
from talkover.scripts.format import Criterion, Item, Keys, LanguageCode, Name, ScriptModel, Speed, Text, Wait
from talkover.scripts.outcomes import Sets, ToolRule, Values, Variable, variables_in

MAX_ANSWERS = 100
MAX_TURNS = 200
_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "1": 0, "2": 1, "3": 2, "4": 3}

ProbeKind = Literal["pause", "backchannel", "noise", "cut_in"]
Anchor = Literal["answer_end", "turn_committed", "reply", "after_holding", "tool_call", "tool_result"]


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _named(facts: object) -> object:
    """Facts may be plain sentences too."""
    if isinstance(facts, dict):
        return facts
    return {f"fact {number}": fact for number, fact in enumerate(_as_list(facts), 1)}


def _place(option: object) -> int:
    """From 0, or -1 for the last."""
    if (word := str(option).lower()) not in _PLACES:
        raise ValueError(f"'{word[:60]}' is no option to pick. Write first, second, third, fourth or last.")
    return _PLACES[word]


Option = Annotated[int, BeforeValidator(_place)]
Listed = BeforeValidator(_as_list)
Phrases = Annotated[list[Name], Field(max_length=20), Listed]


class Interjection(Item):
    """A line that is played into the agent's reply."""

    sets: Sets = Field(default={})
    at: Anchor | None = None  # what `offset_s` counts from. It is then played into a silence too
    tool: Name | None = None  # whose call or result that is, or after whose result the reply comes


class Correction(ScriptModel):
    """A line by which the caller changes what an answer set."""

    caller: Text = ""
    audio: str | None = None
    sets: Annotated[Sets, Field(min_length=1)]


class PickUp(ScriptModel):
    """What our side does first, in a call that the agent makes."""

    caller: Text = ""
    audio: str | None = None
    silence_s: Annotated[Wait, Field(gt=0)] | None = None
    beep: bool = False  # after the line, for a voicemail

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, data: object) -> object:
        return {"caller": data} if isinstance(data, str) else data


class Answer(ScriptModel):
    id: Annotated[str, Field(max_length=200)] = ""
    when: Phrases
    caller: Text = Field("", validation_alias=AliasChoices("caller", "text"))
    audio: str | None = None
    keys: Keys | None = None
    silence_s: Annotated[Wait, Field(gt=0)] | None = None
    expect: Phrases = Field(default=[])
    sets: Sets = Field(default={})  # what the caller has now said
    picks: Annotated[dict[Variable, Option], Field(max_length=1)] = Field(default={})  # of those offered
    correction: Correction | None = None
    optional: bool = False  # the call is complete without it
    once: bool = False
    early: bool = False
    then: Annotated[list[Interjection], Field(max_length=10), Listed] = Field(
        default=[]
    )  # played into the agent's next reply
    probes: bool = True
    gap_s: Wait | None = None
    speed: Speed = 1.0
    min_pause_s: Annotated[Wait, Field(gt=0)] = 0.3
    splice_breaks: bool = False

    @property
    def item(self) -> Item:
        own = self.model_dump(include=set(Item.model_fields), exclude_defaults=True)
        return Item.model_validate({**own, "text": self.caller})

    @property
    def says_its_pick(self) -> bool:
        """If so, it can be voiced only during the call."""
        return not self.audio and any(name in self.picks for name in variables_in(self.caller))

    @property
    def is_yes(self) -> bool:
        return opens_with_yes(self.caller) and not (self.sets or self.picks)

    @property
    def correcting(self) -> Interjection | None:
        if not (line := self.correction):
            return None
        id_ = f"{self.id}:correction"
        return Interjection(id=id_, kind="barge_in", text=line.caller, audio=line.audio, sets=line.sets)


class Probes(ScriptModel):
    calls: Annotated[int, Field(ge=0, le=100)] = 5  # in each voice, beside one with no probes
    seed: int = 0
    kinds: Annotated[list[ProbeKind], Listed] = Field(default=["pause", "backchannel", "noise", "cut_in"])
    pauses_s: Annotated[
        list[Annotated[float, Field(ge=0.3, le=10)]], Field(min_length=1, max_length=20), Listed
    ] = Field(default=[0.4, 0.6, 0.9, 1.2, 1.6])

    @model_validator(mode="before")
    @classmethod
    def _on_or_off(cls, data: object) -> object:
        if isinstance(data, dict):
            return data
        if (word := str(data).lower()) in ("on", "true", "yes", "off", "false", "no", "none"):
            return {} if word in ("on", "true", "yes") else {"calls": 0}
        raise ValueError("'probes' is on, off, or settings such as {calls: 10, seed: 1}. Correct it.")


class Conversation(ScriptModel):
    id: str = ""
    title: str = ""
    family: str = ""
    language: LanguageCode = "en"
    voices: Annotated[list[Name], Field(max_length=50), Listed] = Field(default=[])
    answers: Annotated[list[Answer], Field(max_length=MAX_ANSWERS)] = Field(default=[])
    goal: Text = ""  # with which a chat model writes the lines that no answer has
    persona: Text = ""
    facts: Annotated[dict[Name, Name], Field(max_length=50), BeforeValidator(_named)] = Field(default={})
    pick_up: Annotated[list[PickUp], Field(max_length=5), Listed] = Field(default=[])
    opening: Text = ""  # for an agent that does not greet
    otherwise: Text = ""
    tries: Annotated[int, Field(ge=0, le=10)] = 2  # of `otherwise` in a row
    until: Phrases = Field(default=[])
    max_turns: Annotated[int, Field(ge=1, le=MAX_TURNS)] = 30
    expect: Phrases = Field(default=[])
    never: Phrases = Field(default=[])
    criteria: Annotated[list[Criterion], Field(max_length=20), Listed] = Field(default=[])
    tools: Annotated[list[ToolRule], Field(max_length=50), Listed] = Field(default=[])
    state: Values = Field(default={})
    probes: Probes = Probes()

    @property
    def sets(self) -> dict[str, dict[str, str]]:
        """By the id of each line that sets anything."""
        lines: list[Answer | Interjection | None] = [*self.answers]
        lines += [line for answer in self.answers for line in (*answer.then, answer.correcting)]
        return {line.id: line.sets for line in lines if line and line.sets}

    @property
    def variables(self) -> set[str]:
        picks = (answer.picks for answer in self.answers)
        return set(self.facts).union(*self.sets.values(), *picks)

    @property
    def pick_up_items(self) -> list[Item]:
        return [
            Item(id=f"(pick-up {number})", text=line.caller, audio=line.audio, silence_s=line.silence_s)
            for number, line in enumerate(self.pick_up, 1)
        ]

    @property
    def only_picks_up(self) -> bool:
        return not (self.answers or self.goal)

    @property
    def endings(self) -> list[str]:
        return self.until or LANGUAGES[self.language].goodbyes.split("|")

    def fill_defaults(self, name: str) -> None:
        self.id = self.id or name
        self.title = self.title or self.id
        for number, answer in enumerate(self.answers, 1):
            answer.id = answer.id or f"{UNNAMED}{number}"
            if answer.picks and not (answer.caller or answer.audio or answer.keys):
                answer.caller = f"${next(iter(answer.picks))}."
            for count, item in enumerate(answer.then, 1):
                item.id = item.id or f"{answer.id}:then-{count}"

    def problems(self) -> Iterator[tuple[Location, str]]:
        """Those of the script's rules. The lines are checked as any item is."""
        for key in ("until", "expect", "never"):
            yield from (([key], problem) for problem in self._phrase_problems(key, getattr(self, key)))
        yield from self._unset_variables()
        yield from self._problems_of_its_kind()
        ids: set[str] = set()
        taken = {self._normal(phrase): "'until'" for phrase in self.until}
        for index, answer in enumerate(self.answers):
            for key, problem in self._answer_problems(answer, ids, taken):
                yield ["answers", index, key], problem
            if not answer.once:
                taken |= {self._normal(phrase): f"the answer '{answer.id}'" for phrase in _each(answer.when)}

    def _problems_of_its_kind(self) -> Iterator[tuple[Location, str]]:
        for key in ("persona", "facts"):
            if getattr(self, key) and not self.goal:
                yield [key], f"'{key}' is for a model that writes the lines. Give the script a 'goal' too."
        if self.only_picks_up and not self.pick_up:
            yield ["answers"], "the caller has nothing to say. Add 'answers', a 'goal' or 'pick_up'."
        if self.pick_up and self.opening:
            yield ["opening"], "with 'pick_up', our side speaks first already. Remove 'opening'."
        for index, line in enumerate(self.pick_up):
            if line.beep and (line is not self.pick_up[-1] or not self.only_picks_up):
                fix = "Make it the last line of a script with no 'answers' or 'goal'."
                yield ["pick_up", index, "beep"], f"a voicemail only listens after its beep. {fix}"
            if line.beep and line.silence_s:
                yield ["pick_up", index, "beep"], "a beep follows a greeting. Give it 'caller' or 'audio'."

    def _unset_variables(self) -> Iterator[tuple[Location, str]]:
        known = self.variables
        uses: list[tuple[Location, object]] = [
            ([key], getattr(self, key)) for key in ("expect", "never", "state")
        ]
        uses += [(["answers", index, "expect"], answer.expect) for index, answer in enumerate(self.answers)]
        uses += [(["tools", index, "with"], rule.with_) for index, rule in enumerate(self.tools)]
        for location, value in uses:
            for name in (name for name in variables_in(value) if name not in known):
                yield location, f"no line sets ${name}. Add 'sets: {{{name}: …}}' to the answer that says it."

    def _answer_problems(
        self, answer: Answer, ids: set[str], taken: dict[str, str]
    ) -> Iterator[tuple[str, str]]:
        for id_ in (answer.id, *(item.id for item in answer.then)):
            if id_ in ids or is_own_line(id_):
                yield "id", f"the id '{id_}' is already in use. Rename it."
            ids.add(id_)
        if not answer.when:
            yield "when", "'when' is empty, so the answer can never be given. Write what the agent asks."
        for key, phrases in (("when", answer.when), ("expect", answer.expect)):
            yield from ((key, problem) for problem in self._phrase_problems(key, phrases))
        for phrase in _each(answer.when):
            if owner := taken.get(self._normal(phrase)):
                fix = "Change one" if owner == "'until'" else "Change one, or give the first 'once: true'"
                yield (
                    "when",
                    f"'{phrase}' is also the phrase of {owner}, so it can never choose this one. {fix}.",
                )
        if not (answer.caller or answer.audio or answer.keys or answer.silence_s):
            yield "caller", "the answer is empty. Give it 'caller', 'audio', 'keys' or 'silence_s'."
        if answer.correction and not (answer.correction.caller or answer.correction.audio):
            yield "correction", "the correction is empty. Give it 'caller' or 'audio'."
        if self.variables and (
            other := next((n for n in variables_in(answer.caller) if n not in answer.picks), None)
        ):
            yield (
                "caller",
                f"a line can hold only the $name that it picks, and not ${other}. Write the words out.",
            )
        if answer.picks and (answer.early or answer.silence_s):
            yield "picks", "to pick an option, the caller must hear them all and answer. Remove one key."
        if answer.early and answer.silence_s:
            yield "early", "a silence cannot be early. Remove 'early'."
        if any(item.tool and item.at not in ("tool_call", "tool_result", "reply") for item in answer.then):
            yield "then", "'tool' goes with 'at: tool_call', 'at: tool_result' or 'at: reply'. Add one."
        if any(not item.is_stimulus for item in answer.then):
            yield (
                "then",
                "'then' is played into the agent's reply. Give each a kind: cut_in, backchannel or noise.",
            )

    def _phrase_problems(self, key: str, phrases: list[str]) -> Iterator[str]:
        for phrase in _each(phrases):
            if not self._normal(phrase):
                yield f"'{key}' has a phrase with no words, which can never match. Write what the agent says."
            elif set(phrase) & set("<>*\\[]^"):
                yield f"'{phrase}' can never match: '{key}' takes plain words, with no pauses or patterns."

    def _normal(self, phrase: str) -> str:
        return "".join(normal_words(phrase, self.language))


def _each(phrases: list[str]) -> list[str]:
    return [form for phrase in phrases for form in phrase.split("|")]


FIRST_USE = "\0"  # ends the id of an answer's form that has pauses
# The ids, in a call's log, of the lines that are no answer.
OPENING, OTHERWISE, STILL_HERE, NOT_RIGHT = "(opening)", "(otherwise)", "(still here)", "(not right)"
UNNAMED = "answer-"  # and its number


def written_line(number: int) -> str:
    """The id of a line that a model wrote."""
    return f"(line {number})"


def is_written_line(id_: str) -> bool:
    return bool(re.fullmatch(r"\(line \d+\)", id_))


def is_own_line(id_: str) -> bool:
    """Whether it is none of the script's answers."""
    return id_ in (OPENING, OTHERWISE, STILL_HERE, NOT_RIGHT) or bool(
        re.fullmatch(r"\((line|pick-up) \d+\)", id_)
    )
