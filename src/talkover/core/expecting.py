"""Whether an agent said what a script expects, or what it forbids. `docs/scripts.md` has the rules.

A verdict rests on these, so they are stricter than `matching.py`, which only chooses the caller's answer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from talkover.core.inflection import are_forms_of_one_word
from talkover.core.matching import is_misspelling
from talkover.core.negation import (
    denied_spans,
    is_denied_after,
    is_negative_verb,
    is_negator,
    is_only_offered,
)
from talkover.core.tokens import MARKS, sentences, tokens
from talkover.core.values import Value, find_values
from talkover.core.vocabulary import VOCABULARIES

_Term = Value | list[str]  # a phrase is made of values, and of the runs of words between them

_EXTRA_LETTERS = 4  # the most by which a misspelling is longer or shorter
# A lone letter that is no word in any of the languages.
_LETTER_OF_A_CODE = re.compile(r"(?:[bfgkpqrvwz]|~ a|[cd](?! (?:est|etait|un|une|accord)\b)|e(?= [.,;])) ")
_CONDITIONS = frozenset({"if", "unless", "should", "case", "si", "se", "caso"})
_OPPOSITE = re.compile("a|i[lmnr]|un|de|dis")  # prefixes, which a misspelling must not add or drop


def says(phrases: str, text: str, language: str, *, exact: bool) -> bool:
    """Whether the text states any of the phrases, which have "|" between them, and does not then deny it.

    `exact` is for the agent's own transcript. In a recogniser's, a word may be slightly misspelt.
    """
    said = _read(text, language, exact)
    stated = [
        (first, phrase.has_negator or not said.denies(first, end))
        for phrase in _phrases(phrases, language)
        for first, end in said.find(phrase, inflected=False)
    ]
    # What it says last stands, but "if you can't come on Friday" takes nothing back.
    verdicts = [(first, is_stated) for first, is_stated in stated if is_stated or not said.supposes(first)]
    return bool(verdicts) and max(verdicts)[1]


def mentions(phrases: str, text: str, language: str, *, exact: bool) -> str | None:
    """The first sentence that holds any of the phrases or an inflection of one, even to deny it."""
    said = _read(text, language, exact)
    found = []
    for phrase in _phrases(phrases, language):
        for first, end in said.find(phrase, inflected=True):
            held_by = said.sentences[said.sentence_of[first] : said.sentence_of[end - 1] + 1]
            # Only a recogniser puts a full stop in the middle of a phrase.
            if not exact or len(held_by) <= len(phrase.sentences):
                found.append((first, " ".join(held_by)))
                break
    return min(found)[1] if found else None


@lru_cache(maxsize=200)
def _read(text: str, language: str, exact: bool) -> _Text:
    return _Text(text, language, exact)


def _phrases(phrases: str, language: str) -> list[_Text]:
    return [_read(form, language, True) for form in phrases.split("|")]


@lru_cache(maxsize=20_000)
def _is_vital(word: str, language: str) -> bool:
    """Whether it is a value or a negator, which no misspelling may stand for."""
    known = VOCABULARIES[language]
    return is_negator(word, language) or word in f"{known.months} {known.weekdays}".split()


class _Text:
    """A text, read once. A place in it is the index of a token."""

    def __init__(self, text: str, language: str, exact: bool) -> None:
        self.language = language
        self.exact = exact
        self.sentences = sentences(text)
        self.tokens: list[str] = []
        self.sentence_of: list[int] = []
        for number, sentence in enumerate(self.sentences):
            found = [*tokens(sentence, language), "."]
            self.tokens += found
            self.sentence_of += [number] * len(found)
        self.has_negator = any(is_negator(token, language) for token in set(self.tokens))

        line = " ".join(self.tokens)
        self.offsets = list(accumulate((len(token) + 1 for token in self.tokens), initial=0))
        place_of = {offset: place for place, offset in enumerate(self.offsets)}
        self.values: dict[int, list[tuple[int, Value]]] = defaultdict(list)  # by start, each with its end
        letters = list(line)
        for value in find_values(line, language, exact=exact):
            self.values[place_of[value.start]].append((place_of[value.end + 1], value))
            letters[value.start : value.end] = "_" * (value.end - value.start)
        self.blanked = "".join(letters)
        self.denied = denied_spans(self.blanked, language, exact=exact)

    def terms(self) -> list[_Term]:
        found: list[_Term] = []
        place = 0
        while place < len(self.tokens):
            if place in self.values:
                place, value = max(self.values[place], key=lambda pair: pair[0])
                found.append(value)
                continue
            if self.tokens[place] not in MARKS and not self._joins_values(place):
                if found and isinstance(found[-1], list):
                    found[-1].append(self.tokens[place])
                else:
                    found.append([self.tokens[place]])
            place += 1
        return found

    def find(self, phrase: _Text, *, inflected: bool) -> Iterator[tuple[int, int]]:
        """The first place of each match, and the place after its last."""
        terms = phrase.terms()
        for first in range(len(self.tokens) if terms else 0):
            if self._is_gap(first):
                continue
            ends = {first}
            for term in terms:
                ends = {end for place in ends for end in self._ends(term, place, inflected)}
                if not ends:
                    break
            yield from ((first, end) for end in sorted(ends) if self._is_whole(first, end, phrase))

    def denies(self, first: int, end: int) -> bool:
        if any(start <= self.offsets[first] < stop for start, stop in self.denied):
            return True
        if is_only_offered(self.blanked, self.offsets[first]):
            return True
        after = self.offsets[end] - 1
        while self.blanked[after] == "_":  # the match ends inside a value, as "March" does in a date
            after += 1
        return is_denied_after(self.blanked, after, self.language)

    def supposes(self, place: int) -> bool:
        """Whether a condition opens before it, in its sentence."""
        start = self.sentence_of.index(self.sentence_of[place])
        return not _CONDITIONS.isdisjoint(self.tokens[start:place])

    def _is_gap(self, place: int) -> bool:
        return place < len(self.tokens) and self.tokens[place] in MARKS and place not in self.values

    def _joins_values(self, place: int) -> bool:
        """Whether it is the "at" of "March 12 at 9", which may as well be a comma."""
        if place + 1 not in self.values or self.tokens[place] != "at":
            return False
        return self.blanked.endswith(("_ ", "_ , "), 0, self.offsets[place])

    def _is_whole(self, first: int, end: int, phrase: _Text) -> bool:
        """Not "you can" in "you can't", "room 12" in "room 12B", or "no refund" in "No, refund it"."""
        if is_negative_verb(self.blanked, self.offsets[end - 1]):
            return False
        if self.tokens[end - 1].isdecimal() and _LETTER_OF_A_CODE.match(self.blanked, self.offsets[end]):
            return False
        is_answer = end - first > 1 and self.tokens[first + 1] in MARKS and phrase.tokens[1] not in MARKS
        return not (is_answer and is_negator(self.tokens[first], self.language))

    def _ends(self, term: _Term, place: int, inflected: bool) -> Iterator[int]:
        """Each place where the term can end, if it starts here."""
        if isinstance(term, Value):
            while self._is_gap(place) or self._joins_values(place):
                place += 1
            yield from (end for end, value in self.values.get(place, ()) if value.states(term))
            return
        most = sum(map(len, term)) + _EXTRA_LETTERS
        words: list[str] = []
        for at in range(place, len(self.tokens)):
            token = self.tokens[at]
            if token in MARKS:
                continue
            if token[0].isdecimal() or (len(words) >= len(term) and sum(map(len, words)) >= most):
                return
            words.append(token)
            if self._are_same(term, words) or (inflected and self._are_inflected(term, words)):
                yield at + 1

    def _are_same(self, wanted: Sequence[str], said: Sequence[str]) -> bool:
        """Spaces do not count, so "good bye" is "goodbye"."""
        one, other = "".join(wanted), "".join(said)
        if one != other:
            shorter, longer = sorted((one, other), key=len)
            if self.exact or len(longer) - len(shorter) > _EXTRA_LETTERS or not is_misspelling(one, other):
                return False
            if _has_opposite(wanted, said) or _has_opposite(said, wanted):
                return False
        return self._vital(wanted) == self._vital(said)

    def _vital(self, words: Sequence[str]) -> list[str]:
        return [word for word in words if _is_vital(word, self.language)]

    def _are_inflected(self, wanted: Sequence[str], said: Sequence[str]) -> bool:
        pairs = zip(wanted, said, strict=False)
        return len(wanted) == len(said) and all(are_forms_of_one_word(*pair, self.language) for pair in pairs)


def _has_opposite(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether any of the others is one of the words with a prefix, as "illegal" is."""
    return any(
        other.endswith(word) and _OPPOSITE.fullmatch(other.removesuffix(word))
        for word in words
        for other in others
    )
