"""What to do next, given the agent's words."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from talkover.calls.log import ChosenBy
from talkover.core import tokens
from talkover.core.languages import LANGUAGES
from talkover.core.matching import LOOSE, STRICT, Match, find_phrase, find_phrases, has_phrase, normal_words
from talkover.core.phrases import asks_to_wait, is_idle_prompt
from talkover.scripts.conversation import Answer, Conversation
from talkover.suites.conversation.listener import Stretch, text_of
from talkover.suites.conversation.meaning import SURE, Guess, Meaning
from talkover.suites.conversation.offers import options_in

MATCHING = ThreadPoolExecutor(16, "chooser")  # it takes longer than the live loop can spare

_NEAR_MISS_EDITS = 1.75
_LEAST_FOR_A_PART = 0.6  # confidence, since half a sentence says less. Tuned on tools/meaning/tuning
_MAX_PARTS = 5  # of a turn, that each ask for something
_OPENING_WORDS = 3  # of a clause, within which a request shows
_BY_THE_OPTIONS = 0.5  # the confidence of such a choice, so that the notes name it
_BY_PLACE = re.compile(r"(?i)\bthe (?:first|second|third|last|earlier|later) (?:one|option|slot|time)\b")
_SAME_QUESTION = 0.8  # the share of its words that a question has in common with itself, recognised twice
_WHICH = re.compile(r"(?i)\b(?:which|(?:any|either|one) of (?:those|these|them)|prefer)\b")
_WAIVES = re.compile(r"(?:n't|\bnot|\bno) need\b")
_CLAUSE_END = re.compile(r"[,;] | (?:and|or|so) (?=I\b|we\b|let\b)")


class Step(Enum):
    ANSWER = auto()
    FINISH = auto()
    REPEAT = auto()
    STILL_HERE = auto()
    HOLD = auto()
    NO_MATCH = auto()


class Chosen(NamedTuple):
    answer: Answer
    by: ChosenBy
    because: str = ""
    confidence: float | None = None


class Choice(NamedTuple):
    step: Step
    chosen: Sequence[Chosen] = ()  # several, if it asked for several things at once
    asked: bool = False  # the words end in a question, so the agent is likely done
    doubtful: bool = False  # it may only be mentioning the answer's subject, and go on

    @property
    def answer(self) -> Answer | None:
        return self.chosen[-1].answer if self.chosen else None


class _Found(NamedTuple):
    answer: Answer
    phrase: str
    sentence: int
    match: Match

    @property
    def chosen(self) -> Chosen:
        return Chosen(self.answer, "phrase", self.phrase)


def choose(
    script: Conversation,
    text: str,
    used: Sequence[str],
    meaning: Meaning | None = None,
    *,
    was_probed: bool = False,
) -> Choice:
    """`used` holds the ids of the answers given so far."""
    if not (sentences := tokens.sentences(text)):
        return Choice(Step.NO_MATCH)
    choice = _by_phrase(script, text, sentences, used)
    if choice.step in (Step.NO_MATCH, Step.STILL_HERE, Step.REPEAT, Step.HOLD) and meaning:
        choice = _by_meaning(script, sentences, used, meaning, choice) or choice
    elif meaning and choice.chosen:
        choice = choice._replace(chosen=[_unless_misled(script, choice.chosen[0], text, used, meaning)])
    if choice.step in (Step.ANSWER, Step.NO_MATCH):
        questions = [sentence for sentence in sentences if asks(sentence, script.language)]
        # It may have taken a probe for the answer to an earlier question, and answering now would hide that.
        several = _several(script, questions[-1:] if was_probed else questions, used, meaning)
        if len(several) > 1 and choice.answer in (None, *(one.answer for one in several)):
            return choice._replace(step=Step.ANSWER, chosen=several)
    return choice


def choose_by_latest(
    script: Conversation, heard: Sequence[Stretch], used: Sequence[str], meaning: Meaning | None = None
) -> Choice:
    """What the agent said after it was last cut off counts first. Half a sentence has no sure meaning."""
    # A cut-in that comes too late to cut a question off can still lead the agent away from it.
    if reply := max((i for i, stretch in enumerate(heard) if stretch.follows_cut_in), default=0):
        later = choose_by_latest(script, heard[reply:], used, meaning)
        if later.step is Step.HOLD or (later.step is Step.ANSWER and not later.doubtful):
            return later
    start = max((i + 1 for i, stretch in enumerate(heard[:-1]) if stretch.cut_off), default=0)
    is_whole = bool(heard) and not heard[-1].cut_off
    was_probed = any(stretch.was_probed for stretch in heard[start:])
    choice = choose(
        script, text_of(heard[start:]), used, meaning if is_whole else None, was_probed=was_probed
    )
    if start and choice.step in (Step.NO_MATCH, Step.STILL_HERE):
        earlier = choose(script, text_of(heard), used)
        if earlier.step is Step.FINISH or (earlier.answer and earlier.answer.id not in used):
            return earlier._replace(asked=choice.asked)
    return choice


def choose_early(script: Conversation, text: str, used: Sequence[str], meaning: Meaning | None) -> Choice:
    """While the agent still speaks, so its last sentence may be only a start."""
    choice, whole = choose(script, text, used), tokens.sentences(text)[:-1]
    if choice.step is Step.NO_MATCH and any(sentence.endswith("?") for sentence in whole):
        return choose(script, " ".join(whole), used, meaning)
    return choice


def _by_phrase(script: Conversation, text: str, sentences: list[str], used: Sequence[str]) -> Choice:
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
            return Choice(Step.ANSWER, [wanted.chosen], doubtful=True)
        return Choice(Step.HOLD)
    if found and has_phrase(LANGUAGES[language].asks_to_repeat, sentences[found.sentence], language):
        return Choice(Step.ANSWER, [found.chosen], asked)  # "I didn't catch your name."
    # "I have your name. Where do you live?" does not ask for the name again.
    if found and (in_question or found.sentence == len(sentences) - 1 or found.answer.id not in used):
        is_request = in_question or asks(sentences[-1], language)
        return Choice(Step.ANSWER, [found.chosen], asked, found.answer.id in used and not is_request)
    if _asks_if_still_there(text, language):
        return Choice(Step.STILL_HERE, asked=True)
    if has_phrase(LANGUAGES[language].asks_to_repeat, text, language):
        return Choice(Step.REPEAT, asked=asked)
    return Choice(Step.NO_MATCH, asked=asked)


def _by_meaning(
    script: Conversation, sentences: list[str], used: Sequence[str], meaning: Meaning, otherwise: Choice
) -> Choice | None:
    language, holds = script.language, otherwise.step is Step.HOLD
    stock = LANGUAGES[language].asks_to_repeat
    said = list(_requests(language, sentences)) if holds else sentences
    said = [
        one for one in said if not (_asks_if_still_there(one, language) or has_phrase(stock, one, language))
    ]
    text, spent = " ".join(said), _spent(script, used)
    question = question_in(text, language)
    if not (guess := text and meaning.guess(text, used, spent)):
        return _by_the_options(script, text, used, otherwise) if otherwise.step is Step.NO_MATCH else None
    is_request = asks(question, language)
    if (holds and guess.answer.id in used) or (otherwise.step is not Step.NO_MATCH and not is_request):
        return None
    if (
        not is_request and guess.confidence < SURE
    ):  # an answer that nobody asked for could hide a skipped question
        return None
    doubtful = holds or not (is_request or otherwise.asked)
    return Choice(Step.ANSWER, [_guessed(guess, question)], otherwise.asked, doubtful)


def _by_the_options(script: Conversation, text: str, used: Sequence[str], otherwise: Choice) -> Choice | None:
    """A list to choose from asks for the one new answer that takes an option, whatever words lead to it."""
    pickers = [a for a in script.answers if a.id not in used and (a.picks or _BY_PLACE.search(a.caller))]
    question = question_in(text, script.language)
    if len(pickers) != 1 or not _WHICH.search(question) or len(options_in(text, script.language)) < 2:
        return None
    return Choice(Step.ANSWER, [Chosen(pickers[0], "meaning", question, _BY_THE_OPTIONS)], otherwise.asked)


def _unless_misled(
    script: Conversation, found: Chosen, text: str, used: Sequence[str], meaning: Meaning
) -> Chosen:
    """A phrase may be only near, as "police" is to "policy", or only in the thanks before a question."""
    language, question = script.language, question_in(text, script.language)
    is_exact = find_phrase(found.because, text, language, 0)
    if is_exact and (find_phrase(found.because, question, language) or not asks(question, language)):
        return found
    guess = meaning.guess(question if is_exact else text, used, _spent(script, used))
    # "Thursday is free. Does that work?" is a question about Thursday.
    if (
        not guess
        or guess.answer is found.answer
        or (is_exact and (guess.confidence < SURE or guess.answer.is_yes))
    ):
        return found
    return _guessed(guess, question)


def _guessed(guess: Guess, question: str) -> Chosen:
    return Chosen(guess.answer, "meaning", question, round(guess.confidence, 2))


def _several(
    script: Conversation, questions: list[str], used: Sequence[str], meaning: Meaning | None
) -> list[Chosen]:
    """An answer for each thing that it asks for, as in "What is your name, and your date of birth?"."""
    chosen, spent = {}, _spent(script, used)
    parts = [part for one in questions if not _WAIVES.search(one) for part in _parts(one, script)]
    for part in parts if 1 < len(parts) <= _MAX_PARTS else ():
        if found := _best(script, [part], used):
            one = _unless_misled(script, found.chosen, part, used, meaning) if meaning else found.chosen
            chosen[one.answer.id] = one
        elif (
            guess := meaning and meaning.guess(part, used, spent)
        ) and guess.confidence >= _LEAST_FOR_A_PART:
            chosen.setdefault(guess.answer.id, _guessed(guess, part))
    spoken = [one for one in chosen.values() if not (one.answer.keys or one.answer.silence_s)]
    confirms = has_phrase(LANGUAGES[script.language].confirms, " ".join(questions[-1:]), script.language)
    if confirms and any(one.answer.is_yes for one in spoken):
        return []  # "Your name is Maria and you want Friday, correct?" asks one thing
    return [one for one in spoken if one.answer.id not in used] or spoken


def _parts(sentence: str, script: Conversation) -> list[str]:
    and_ = LANGUAGES[script.language].conjunctions[0]
    whole = "|".join(phrase for answer in script.answers for phrase in answer.when if f" {and_} " in phrase)
    joins = rf",? (?:{and_}|as well as|along with|together with|followed by|plus) "
    listed = rf"(?<=.{{12}}), (?=your |(?:\w+ ?){{1,3}}(?:,| {and_} ))"  # and not "Great, name and number?"
    if not re.search(joins, sentence) or has_phrase(whole, sentence, script.language, LOOSE):
        return [sentence]
    return [f"{part.rstrip('.?!')}?" for part in re.split(f"{joins}|{listed}", sentence)]


def _spent(script: Conversation, used: Sequence[str]) -> set[str]:
    return {answer.id for answer in script.answers if answer.once and answer.id in used}


def _asks_if_still_there(text: str, language: str) -> bool:
    return is_idle_prompt(text) or has_phrase(LANGUAGES[language].idle_prompts, text, language)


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


def question_in(text: str, language: str) -> str:
    """The last sentence that asks for something, or else the last."""
    sentences = tokens.sentences(text) or [""]
    asking = (
        one for one in reversed(sentences) if asks(one, language) and not _asks_if_still_there(one, language)
    )
    return next(asking, sentences[-1])


def is_same_question(first: str, again: str, language: str) -> bool:
    one, other = normal_words(first, language), normal_words(again, language)
    alike = SequenceMatcher(None, one, other, autojunk=False).ratio()
    return alike >= _SAME_QUESTION or has_phrase(LANGUAGES[language].asks_to_repeat, again, language)


def near_misses(script: Conversation, text: str, used: Sequence[str]) -> dict[str, Answer]:
    """The phrases of new answers that the text comes close to, as "last main" does to "last name"."""
    phrases = _phrases(script, used)
    near = find_phrases([phrase for phrase, _ in phrases], text, script.language, LOOSE, _NEAR_MISS_EDITS)
    return dict(phrases[place] for place in near)


def _phrases(script: Conversation, left_out: Collection[str] = ()) -> list[tuple[str, Answer]]:
    answers = (answer for answer in script.answers if answer.id not in left_out)
    return [(phrase, answer) for answer in answers for phrase in "|".join(answer.when).split("|")]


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


def _best(script: Conversation, sentences: list[str], used: Sequence[str]) -> _Found | None:
    """A question counts before a statement, a new answer before a used one, and later words first."""
    found = list(_matches(script, sentences, used))
    matches = {one.match for one in found}

    def rank(one: _Found) -> tuple[bool, bool, bool, bool, int, float, int]:
        question = sentences[one.sentence].endswith("?")
        whole = not any(_outweighs(other, one.match) for other in matches)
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


def _outweighs(a: Match, b: Match) -> bool:
    """Over the same words, a closer match wins, and then a longer one: "last name" over "name"."""
    if a.end <= b.start or b.end <= a.start:
        return False
    return a.end - a.start - 4 * a.edits > b.end - b.start - 4 * b.edits


def _matches(script: Conversation, sentences: list[str], used: Sequence[str]) -> Iterator[_Found]:
    """Each belongs to the sentence in which it ends."""
    text = " ".join(sentences)
    ends = list(accumulate(len("".join(normal_words(one, script.language))) for one in sentences))
    phrases, spent = _phrases(script), _spent(script, used)
    for place, match in find_phrases([phrase for phrase, _ in phrases], text, script.language).items():
        phrase, answer = phrases[place]
        if answer.id not in spent:
            yield _Found(answer, phrase, min(bisect_left(ends, match.end), len(ends) - 1), match)
