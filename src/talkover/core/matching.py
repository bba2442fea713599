"""Finding a phrase in an agent's words, in spite of case, accents, number spelling and recognition errors."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from talkover.core.words import unaccented, words

LOOSE, STRICT = 2.0, 1.0  # the most edits that are forgiven, in a phrase that is long enough
MAX_LETTERS = 1500  # of a longer text, only the end is searched

_VOWELS = "aeiouyh"
_ALIKE = {letter: group for group in (_VOWELS, "bp", "dt", "fvw", "szx", "ckqg", "mn") for letter in group}
_NEVER = 1000.0
_MONTH = "(january|february|march|april|may|june|july|august|september|october|november|december)"
_ENGLISH_FORMS = (
    (r"\bok\b", "okay"),
    (r"\bdr\b", "doctor"),
    (r"\bmr\b", "mister"),
    (r"(?<=\d )oh?\b(?= \d)", "0"),
    (r"\bdouble (\d)\b", r"\1 \1"),
    (rf"\b(?:the )?(\d\d?) of {_MONTH}\b", r"\2 \1"),
    (rf"\b{_MONTH} the (?=\d)", r"\1 "),
)


class Match(NamedTuple):
    start: int  # in letters
    end: int
    edits: float


@lru_cache(maxsize=2000)
def normal_words(text: str, language: str = "en") -> tuple[str, ...]:
    """In lower case and with no accents, with numbers as digits and no letter doubled."""
    if language != "en":
        from text_to_num import alpha2digit

        text = re.sub(r"(?<=\d)(?:[ºª°]|ème|ère|er)", "", alpha2digit(text, language, 0))
    plain = " ".join(words(unaccented(text))).replace(".", " ")
    for pattern, form in _ENGLISH_FORMS if language == "en" else ():
        plain = re.sub(pattern, form, plain)
    return tuple(_undoubled(plain.replace("'", "")).split())


def _undoubled(text: str) -> str:
    return re.sub(r"([^\d ])\1+", r"\1", text)


def _allowed(target: str, tolerance: float) -> float:
    return min(tolerance, max(0, len(target) - 3) / 4)


def find_phrase(
    phrase: str, text: str, language: str = "en", tolerance: float = LOOSE, slack: float = 0.0
) -> Match | None:
    """The closest run of whole words, and the last of equals. Digits must be exact, however grouped.

    It is an edit distance in which a vowel, or a consonant that sounds alike, counts as half an edit.
    `slack` allows that many edits more, however short the phrase.
    """
    target, said = "".join(normal_words(phrase, language)), normal_words(text, language)
    letters, edges = "".join(said), {0, *accumulate(map(len, said))}
    allowed = _allowed(target, tolerance) + slack
    best = None
    for start in sorted(edge for edge in edges if edge >= len(letters) - MAX_LETTERS):
        row = list(accumulate(map(_omission, target), initial=0.0))
        for end, letter in enumerate(letters[start:], start + 1):
            row = _next_row(row, target, letter)
            if min(row) > allowed:
                break
            if end in edges and row[-1] <= allowed and (best is None or row[-1] <= best.edits):
                best = Match(start, end, row[-1])
    return best


def is_misspelling(wanted: str, said: str) -> bool:
    """Whether two runs of letters differ by no more than `find_phrase` forgives when it is strict."""
    target = _undoubled(wanted)
    allowed = _allowed(target, STRICT)
    row = list(accumulate(map(_omission, target), initial=0.0))
    for letter in _undoubled(said):
        row = _next_row(row, target, letter)
        if min(row) > allowed:
            return False
    return row[-1] <= allowed


def _next_row(above: list[float], target: str, letter: str) -> list[float]:
    extra = _omission(letter)
    row = [above[0] + extra]
    for i, wanted in enumerate(target):
        row.append(min(above[i] + _change(wanted, letter), above[i + 1] + extra, row[i] + _omission(wanted)))
    return row


def _omission(letter: str) -> float:
    return _NEVER if letter.isdigit() else 0.5 if letter in _VOWELS else 1.0


def _change(wanted: str, letter: str) -> float:
    if wanted == letter:
        return 0.0
    if wanted.isdigit() or letter.isdigit():
        return _NEVER
    return 0.5 if letter in _ALIKE.get(wanted, "") else 1.0


def has_phrase(phrases: str, text: str, language: str = "en", tolerance: float = STRICT) -> bool:
    """Whether it holds any of the phrases, which have "|" between them."""
    return any(find_phrase(phrase, text, language, tolerance) for phrase in phrases.split("|") if phrase)
