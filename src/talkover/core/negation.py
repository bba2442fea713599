"""Which words of a text are denied. It goes by rules of word order, and parses nothing."""

import re
from functools import cache

from talkover.core.vocabulary import VOCABULARIES

_AUXILIARY = "(?:is|are|was|were|s|am|will|would|can|could|do|does|did|has|have|had|should|may|might)"
_SUBJECT = "(?:i|you|we|it|they|he|she|there|that)"
_ASIDE = re.compile(" , (?:unfortunately|sadly|however|sorry|i am afraid|i am sorry|in fact|actually|yet) ,")
# "No" as an answer denies nothing after it, even where Whisper leaves out the comma.
_ANSWER = rf"no(?= (?:{_SUBJECT}|the|your|our|my|this|sorry|not|no)\b)"
_NEW_CLAUSE = (
    rf"(?:and|as|then) (?:{_SUBJECT}|your|the \w+ {_AUXILIARY})|and {_AUXILIARY}|"
    "please|(?:before|after) your|(?:i|we) also"
)
# A clause that Whisper ran on from the last. After these words it would be a part of the last instead.
_GOVERNS = (
    "that if whether think believe say said sure certain confirm verify guarantee promise like mean see know "
    "seem appear doubt unlikely true show showing you where when"
)
_RUN_ON = "".join(f"(?<!{word} )" for word in _GOVERNS.split()) + "(?:it is|you are)"
_DENIED_AFTER = {
    "en": rf"(?:{_AUXILIARY} (?:\w+ly |also |still |just )?(?:not|no longer|never|unavailable)|"
    r"not (?:available|possible|booked|confirmed)|"
    r"(?:is|are|was|were) (?:already |all |now )?(?:taken(?! (?:from|off|out|care|at|by|with)\b)|full|gone|"
    r"fully booked|booked up|sold out))(?! (?:a problem|far|too|only)\b)",
    "es": r"(?:ya )?no(?! (?:hay problema|se preocupe|olvide)\b)",
    "fr": r"ne(?: \w+){1,2} (?:pas|plus|jamais)",
    "it": "non(?! si preoccupi)",
    "pt": "(?:ja )?nao(?! se preocupe)",
}
# What may stand between a subject and its verb, as in "March 12 at 9 is not free".
_SAME_SUBJECT = r"(?: , _+| (?:_+|at|on|or|in|a|las|alle|as|slot|appointment|time|option|one)){0,6}"
_SAID_OF_A_PRICE = re.compile(rf"(?<=_) {_AUXILIARY} not (?:refundable|due|covered|includ\w+)")
_OFFERED = re.compile(
    r"\b(?:(?:(?:shall|should|can|may) (?:i|we)|(?:i|we) (?:will|can|could)|let me|me to|like to|want to) "
    r"(?:get|have)|"
    r"(?:would|do) you (?:like|want)) (?:it|that|this|you|them|(?:your|the|a|an) \w+) (?:to be |all )?$"
)
_OFFER_LETTERS = 60

_LIST_ITEMS = 8  # a bound keeps the search linear


def denied_spans(line: str, language: str, *, exact: bool) -> list[tuple[int, int]]:
    """From each negator to the end of its clause. `line` is tokens, with each value as underscores."""
    negator, idiom, clause_end = _patterns(language, exact)
    spans = []
    at = 0
    while found := negator.search(line, at):
        if set_phrase := idiom.match(line, found.start()):
            at = set_phrase.end()
        else:
            aside = _ASIDE.match(line, found.end())
            end = clause_end.search(line, (aside or found).end())
            at = end.start() if end else len(line)
        spans.append((found.end(), at))
    return spans


@cache
def _patterns(language: str, exact: bool) -> tuple[re.Pattern[str], ...]:
    words = VOCABULARIES[language]
    idioms, ends = words.idioms, words.contrasts
    if language == "en":
        idioms += f"|{_ANSWER}"
        ends += f"|{_NEW_CLAUSE}" if exact else f"|{_NEW_CLAUSE}|{_RUN_ON}"
    weekday = words.weekdays.replace(" ", "|")
    item = f"(?:_+|{weekday})"
    # A comma ends no clause in "Friday, March 12, at 9" or in "Monday, Tuesday or Friday".
    in_a_date = "|".join(f"(?<={day} ), _" for day in [*words.weekdays.split(), "feira"])
    in_a_list = rf"(?:, {item} ){{1,{_LIST_ITEMS}}}(?:, )?(?:or|nor|o|ou|ni|nem) |, (?:or|nor) {item}"
    comma = rf"(?!{in_a_date}|(?<=_ ), (?:at|on) {item}|{in_a_list}),"
    patterns = (words.negators, idioms, f"[.;]|{comma}|{ends}")
    return tuple(re.compile(rf"(?<!\S)(?:{pattern})(?!\S)") for pattern in patterns)


def is_denied_after(line: str, end: int, language: str) -> bool:
    """Whether what ends there is the subject of a denial, as in "9 AM is not free"."""
    if _SAID_OF_A_PRICE.match(line, end):  # which leaves the price standing
        return False
    return bool(re.compile(rf"{_SAME_SUBJECT} (?:{_DENIED_AFTER[language]})(?!\S)").match(line, end))


def is_negative_verb(line: str, start: int) -> bool:
    """Whether the word there is the first half of "can't", "isn't" or the like."""
    return bool(re.compile(rf"{_AUXILIARY} not\b").match(line, start))


def is_negator(word: str, language: str) -> bool:
    return bool(re.fullmatch(VOCABULARIES[language].negators, word))


def is_only_offered(line: str, start: int) -> bool:
    """Whether the word there is what the agent has yet to do, as in "Shall I get it booked?"."""
    return bool(_OFFERED.search(line, max(0, start - _OFFER_LETTERS), start)) and bool(
        re.compile(r"\w+ed\b").match(line, start)
    )
