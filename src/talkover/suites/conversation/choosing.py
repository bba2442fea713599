"""What to do next, given the agent's words."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from talkover.core import tokens
from talkover.core.languages import LANGUAGES
from talkover.core.matching import LOOSE, STRICT, Match, find_phrase, has_phrase, normal_words
from talkover.core.phrases import asks_to_wait, is_idle_prompt
from talkover.scripts.conversation import Answer, Conversation
from talkover.suites.conversation.listener import Stretch, text_of

MATCHING = ThreadPoolExecutor(16, "chooser")  # it takes longer than the live loop can spare

_NEAR_MISS_EDITS = 1.75
_OPENING_WORDS = 3  # of a clause, within which a request shows
_CLAUSE_END = re.compile(r"[,;] | (?:and|or|so) (?=I\b|we\b|let\b)")


class Step(Enum):
    ANSWER = auto()
    FINISH = auto()
    REPEAT = auto()
    STILL_HERE = auto()
    HOLD = auto()
    NO_MATCH = auto()


class Choice(NamedTuple):
    step: Step
    answer: Answer | None = None
    asked: bool = False  # the words end in a question, so the agent is likely done
    doubtful: bool = False  # it may only be mentioning the answer's subject, and go on


class _Found(NamedTuple):
    answer: Answer
    sentence: int
    match: Match


def choose(script: Conversation, text: str, used: Collection[str]) -> Choice:
    """`used` holds the ids of the answers given so far."""
    if not (sentences := tokens.sentences(text)):
        return Choice(Step.NO_MATCH)
    language, asked = script.language, sentences[-1].endswith("?")
    found = _best(script, sentences, used)
    in_question = found is not None and sentences[found.sentence].endswith("?")
    if used and _has_ended(script, sentences, found.sentence if found and in_question else None):
        return Choice(Step.FINISH)
    if not (used or found or asked) and _has_ended(script, sentences[-1:], None):  # in place of a greeting
        return Choice(Step.FINISH, doubtful=True)
    if not asked and _is_holding(language, text, sentences[-1]):
        wanted = _best(script, list(_requests(language, sentences)), used)
        if wanted and wanted.answer.id not in used:
            return Choice(Step.ANSWER, wanted.answer, doubtful=True)
        return Choice(Step.HOLD)
    if found and has_phrase(LANGUAGES[language].asks_to_repeat, sentences[found.sentence], language):
        return Choice(Step.ANSWER, found.answer, asked)  # "I didn't catch your name."
    # "I have your name. Where do you live?" does not ask for the name again.
    if found and (in_question or found.sentence == len(sentences) - 1 or found.answer.id not in used):
        is_request = in_question or asks(sentences[-1], language)
        return Choice(Step.ANSWER, found.answer, asked, found.answer.id in used and not is_request)
    if is_idle_prompt(text) or has_phrase(LANGUAGES[language].idle_prompts, text, language):
        return Choice(Step.STILL_HERE, asked=True)
    if has_phrase(LANGUAGES[language].asks_to_repeat, text, language):
        return Choice(Step.REPEAT, asked=asked)
    return Choice(Step.NO_MATCH, asked=asked)


def choose_by_latest(script: Conversation, heard: Sequence[Stretch], used: Collection[str]) -> Choice:
    """What the agent said after it was last cut off counts first."""
    start = max((i + 1 for i, stretch in enumerate(heard[:-1]) if stretch.cut_off), default=0)
    choice = choose(script, text_of(heard[start:]), used)
    if start and choice.step in (Step.NO_MATCH, Step.STILL_HERE):
        earlier = choose(script, text_of(heard), used)
        if earlier.step is Step.FINISH or (earlier.answer and earlier.answer.id not in used):
            return earlier._replace(asked=choice.asked)
    return choice


def asks(sentence: str, language: str) -> bool:
    """Whether it asks for something. A recogniser may leave out the question mark."""
    stock = LANGUAGES[language]
    # "The email shows which day you chose" asks for nothing.
    openings = (" ".join(clause.split()[:_OPENING_WORDS]) for clause in _CLAUSE_END.split(sentence))
    return (
        sentence.endswith("?")
        or any(has_phrase(stock.requests, opening, language, 0) for opening in openings)
        or has_phrase(stock.asks_to_repeat, sentence, language)
    )


def near_misses(script: Conversation, text: str, used: Collection[str]) -> dict[str, Answer]:
    """The phrases of new answers that the text comes close to, as "last main" does to "last name"."""
    return {
        phrase: answer
        for answer in script.answers
        if answer.id not in used
        for phrase in "|".join(answer.when).split("|")
        if find_phrase(phrase, text, script.language, LOOSE, _NEAR_MISS_EDITS)
    }


def _has_ended(script: Conversation, sentences: list[str], question: int | None) -> bool:
    """Not in "Before we say goodbye, what is your name?", and by default not before any question."""
    if script.until:
        said = " ".join(sentence for i, sentence in enumerate(sentences) if i != question)
    else:
        said = "" if sentences[-1].endswith("?") else " ".join(sentences[-2:])
    return has_phrase("|".join(script.endings), said, script.language, STRICT)


def _is_holding(language: str, text: str, last_sentence: str) -> bool:
    if language == "en":
        return asks_to_wait(text)
    return has_phrase(LANGUAGES[language].holding_lines, last_sentence, language)


def _requests(language: str, sentences: list[str]) -> Iterator[str]:
    """The clauses that ask for something, as in "Tell me your name and I'll look you up."."""
    for clause in (clause for sentence in sentences for clause in _CLAUSE_END.split(sentence)):
        asks = clause.endswith("?") or has_phrase(LANGUAGES[language].requests, clause, language, 0)
        if (asks and not _is_holding(language, clause, clause)) or "me get your" in clause:
            yield clause


def _best(script: Conversation, sentences: list[str], used: Collection[str]) -> _Found | None:
    """A question counts before a statement, a new answer before a used one, and later words first."""
    found = list(_matches(script, sentences, used))

    def rank(one: _Found) -> tuple[bool, bool, bool, bool, int, float, int]:
        question = sentences[one.sentence].endswith("?")
        whole = not any(_outweighs(other, one) for other in found)
        prominent = question or one.sentence == len(sentences) - 1
        return (
            whole,
            prominent,
            one.answer.id not in used,
            question,
            one.sentence,
            -one.match.edits,
            one.match.end,
        )

    return max(found, key=rank, default=None)


def _outweighs(other: _Found, one: _Found) -> bool:
    """Over the same words, a closer match wins, and then a longer one: "last name" over "name"."""
    a, b = other.match, one.match
    if a.end <= b.start or b.end <= a.start:
        return False
    return a.end - a.start - 4 * a.edits > b.end - b.start - 4 * b.edits


def _matches(script: Conversation, sentences: list[str], used: Collection[str]) -> Iterator[_Found]:
    """Each belongs to the sentence in which it ends."""
    text = " ".join(sentences)
    ends = list(accumulate(len("".join(normal_words(one, script.language))) for one in sentences))
    for answer in script.answers:
        for phrase in () if answer.once and answer.id in used else "|".join(answer.when).split("|"):
            if match := find_phrase(phrase, text, script.language, LOOSE):
                yield _Found(answer, min(bisect_left(ends, match.end), len(ends) - 1), match)
