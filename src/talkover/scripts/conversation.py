"""A script of answers, for a caller who follows the agent. See docs/conversations.md."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from talkover.core.languages import LANGUAGES
from talkover.core.matching import normal_words
from talkover.scripts.document import Location
from talkover.scripts.format import Criterion, Item, Keys, LanguageCode, Name, ScriptModel, Speed, Text, Wait
from talkover.scripts.outcomes import Sets, ToolRule, Values, variables_in

MAX_ANSWERS = 100
MAX_TURNS = 200

ProbeKind = Literal["pause", "backchannel", "noise", "cut_in"]


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Listed = BeforeValidator(_as_list)
Phrases = Annotated[list[Name], Field(max_length=20), Listed]


class Interjection(Item):
    """A line that is played into the agent's reply."""

    sets: Sets = Field(default={})


class Correction(ScriptModel):
    """A line by which the caller changes what an answer set."""

    caller: Text = ""
    audio: str | None = None
    sets: Annotated[Sets, Field(min_length=1)]


class Answer(ScriptModel):
    id: Annotated[str, Field(max_length=200)] = ""
    when: Phrases
    caller: Text = Field("", validation_alias=AliasChoices("caller", "text"))
    audio: str | None = None
    keys: Keys | None = None
    silence_s: Annotated[Wait, Field(gt=0)] | None = None
    expect: Phrases = Field(default=[])
    sets: Sets = Field(default={})  # what the caller has now said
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
    answers: Annotated[list[Answer], Field(min_length=1, max_length=MAX_ANSWERS)]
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
    def endings(self) -> list[str]:
        return self.until or LANGUAGES[self.language].goodbyes.split("|")

    def fill_defaults(self, name: str) -> None:
        self.id = self.id or name
        self.title = self.title or self.id
        for number, answer in enumerate(self.answers, 1):
            answer.id = answer.id or f"answer-{number}"
            for count, item in enumerate(answer.then, 1):
                item.id = item.id or f"{answer.id}:then-{count}"

    def problems(self) -> Iterator[tuple[Location, str]]:
        """Those of the script's rules. The lines are checked as any item is."""
        for key in ("until", "expect", "never"):
            yield from (([key], problem) for problem in self._phrase_problems(key, getattr(self, key)))
        yield from self._unset_variables()
        ids: set[str] = set()
        taken = {self._normal(phrase): "'until'" for phrase in self.until}
        for index, answer in enumerate(self.answers):
            for key, problem in self._answer_problems(answer, ids, taken):
                yield ["answers", index, key], problem
            if not answer.once:
                taken |= {self._normal(phrase): f"the answer '{answer.id}'" for phrase in _each(answer.when)}

    def _unset_variables(self) -> Iterator[tuple[Location, str]]:
        known = {name for values in self.sets.values() for name in values}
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
            if id_ in ids or id_ in OWN_LINES:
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
        if answer.early and answer.silence_s:
            yield "early", "a silence cannot be early. Remove 'early'."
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
OPENING, OTHERWISE, STILL_HERE = OWN_LINES = ("(opening)", "(otherwise)", "(still here)")
