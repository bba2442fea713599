"""A detail in a model's line that neither the script nor the agent has given."""

import re
from collections.abc import Iterator, Sequence

from talkover.core.inflection import are_forms_of_one_word, is_english, may_be_a_noun
from talkover.core.matching import has_phrase
from talkover.core.phrases import wraps_up
from talkover.core.tokens import sentences
from talkover.scripts.conversation import Conversation
from talkover.suites.conversation.stated import Stated, proper_names, values_in

_NO_VALUES = ("1", "1th", "2th", "3th", "1th 1", "2th 1")  # as in "the second one"
_OTHER_DETAILS = re.compile(
    r"(?i)(?<=name is )\w+|(?<=name's )\w+|\b(?:tomorrow|yesterday|(?:next|last) (?:week|month))\b"
)
_NO_NAMES = (
    "yes yeah yep no nope okay ok sure hi hello thanks goodbye bye um uh hmm oh ah the that this it my an"
)
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]*\w|\w+ (?:at \w+ )?dot (?:com|org|net)\b")

# A wish, a question, a denial or a courtesy claims nothing about the caller.
_CLAIMS_NOTHING = re.compile(
    r"\?$|n't\b|\b(?:not|never|'?d (?:like|love)|would (?:like|love)|want|need|calling|hoping|looking|please"
    r"|let's|can you|could you|go ahead|thanks?)\b"
)
_CLAUSE_END = re.compile(r"[,;] | (?:because|since|but) ")
_THING = re.compile(
    r"\b(?:an?|my|our|some|allergic to|suffer from|(?:i|we) (?:have|take|own|use|drive)|'ve got|i'm on)"
    r" (?!to\b|no\b)(?=((?:[a-z-]+ ?){1,3}))"
)
_ENDS_A_THING = re.compile(r"\b(?:is|are|was|has|will|would|for|on|in|at|of|to|with|and|that|which)\b.*")
# What any caller may speak of.
_COMMON_THINGS = (
    "appointment booking reservation visit order request call question preference choice option plan idea "
    "name day date time slot moment minute second bit lot detail information confirmation help mistake "
    "apology pleasure everything nothing anything it that this"
)


def invented(line: str, script: Conversation, said: Sequence[str]) -> str | None:
    """A value, a name, an address or, in English, a thing. `said` is the call so far."""
    language = script.language
    sources = [script.goal, script.persona, *script.facts.values(), *(a.caller for a in script.answers)]
    sources = [*(form for source in sources for form in source.split("|")), *said]
    known = [value for source in sources for value in values_in(source, language, exact=False)]
    for stated in values_in(line, language):
        if not any(_rests_on(stated, value) for value in known) and stated.words not in _NO_VALUES:
            return stated.words
    spelt = [source.replace("@", " at ").replace(".", " dot ") for source in sources if "@" in source]
    names = [*proper_names(line, language), *_ADDRESS.findall(line), *_OTHER_DETAILS.findall(line)]
    names += _lone_names(line) if language == "en" else []
    for name in names:
        if not any(has_phrase(name, text, language) for text in (*sources, *spelt)):
            return name
    if language != "en":
        return None
    words = set(re.findall("[a-z]+", " ".join([*sources, *script.facts, _COMMON_THINGS]).lower()))
    return next((thing for thing in _things_claimed(line) if not _is_among(thing, words)), None)


def _things_claimed(line: str) -> Iterator[str]:
    """As in "I have a dog", "My knee hurts" and "It's for a check-up"."""
    for sentence in sentences(line.lower().replace("\u2019", "'")):
        for clause in _CLAUSE_END.split(sentence):
            if not (_CLAIMS_NOTHING.search(clause) or wraps_up(clause)):
                things = (_ENDS_A_THING.sub("", words).strip() for words in _THING.findall(clause))
                yield from (re.sub(r"^(?:an?|my|some) ", "", thing) for thing in things)


def _is_among(thing: str, words: set[str]) -> bool:
    nouns = [
        word for word in re.findall("[a-z]+", thing) if may_be_a_noun(word) and not values_in(word, "en")
    ]
    return not nouns or any(are_forms_of_one_word(noun, word, "en") for noun in nouns for word in words)


def _lone_names(line: str) -> list[str]:
    """At the start of a sentence, as in "John.", only the dictionary can tell a name."""
    openers = re.findall(r"(?:^|[.?!] )([A-Z][a-z]+)(?=[,.!]| [A-Z])", line)
    words = (word for word in openers if not values_in(word, "en") and word.lower() not in _NO_NAMES.split())
    return [word for word in words if not is_english(word.lower())]


def _rests_on(stated: Stated, known: Stated) -> bool:
    """It may be vaguer, add "AM" to an hour, or be the last digits of a number."""
    if stated.kind == known.kind == "digits":
        return any(whole.endswith(part) for whole in known.value.means for part in stated.value.means)
    return known.value.states(stated.value) or (stated.kind == "time" and stated.value.states(known.value))
