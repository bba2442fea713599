"""Finding a phrase in an agent's words, in spite of case, accents, number spelling and recognition errors."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.core.words import unaccented, words

LOOSE, STRICT = 2.0, 1.0  # the most edits that are forgiven, in a phrase that is long enough
MAX_LETTERS = 1500  # of a longer text, only the end is searched

_VOWELS = "aeiouyh"
_ALIKE = {letter: group for group in (_VOWELS, "bp", "dt", "fvw", "szx", "ckqg", "mn") for letter in group}
_NEVER = 7.0  # more edits than are ever allowed
_EDIT = 4096  # in a cell of the search, whose lower bits say where its match starts
_LAST_START = _EDIT // 2 - 1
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


@lru_cache(maxsize=20_000)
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


def _allowed(letters: int, tolerance: float) -> float:
    return min(tolerance, max(0, letters - 3) / 4)


def find_phrase(
    phrase: str, text: str, language: str = "en", tolerance: float = LOOSE, slack: float = 0.0
) -> Match | None:
    return find_phrases([phrase], text, language, tolerance, slack).get(0)


def find_phrases(
    phrases: Sequence[str], text: str, language: str = "en", tolerance: float = LOOSE, slack: float = 0.0
) -> dict[int, Match]:
    """By each phrase's place: the closest run of whole words, and the last of equals.

    It is an edit distance in which a vowel, or a consonant that sounds alike, counts as half an edit. Digits
    must be exact, however grouped. `slack` allows that many edits more, however short the phrase.
    """
    said, targets = normal_words(text, language), _targets(tuple(phrases), language)
    skipped = max(0, sum(map(len, said)) - MAX_LETTERS)
    letters = "".join(said)[skipped:]
    if not (letters and phrases):
        return {}
    if not (tolerance or slack or any(target in letters for target in targets.letters)):
        return {}
    edges = np.array([edge - skipped for edge in accumulate(map(len, said), initial=0) if edge >= skipped])
    allowed = np.array([_allowed(length, tolerance) + slack for length in targets.lengths.tolist()])
    found = {}
    for place, cells in _search(targets, letters, edges, (2 * allowed).astype(int)):
        ends = edges[cells == cells.min()]
        halves, start = divmod(int(cells.min()), _EDIT // 2)
        if _LAST_START - start < ends[-1]:  # with much slack, a short phrase is close to no letters at all
            found[place] = Match(skipped + _LAST_START - start, skipped + int(ends[-1]), halves / 2)
    return dict(sorted(found.items()))


class _Targets(NamedTuple):
    letters: Sequence[str]
    alphabet: str
    codes: NDArray[np.intp]  # a row for each phrase, of its letters' places in the alphabet
    lengths: NDArray[np.intp]


@lru_cache(maxsize=500)
def _targets(phrases: tuple[str, ...], language: str) -> _Targets:
    targets = ["".join(normal_words(phrase, language)) for phrase in phrases]
    alphabet = "".join(sorted(set("".join(targets))))
    codes = np.zeros((len(targets), max(map(len, targets), default=0)), np.intp)
    for row, target in zip(codes, targets, strict=True):
        row[: len(target)] = [alphabet.index(letter) for letter in target]
    return _Targets(targets, alphabet, codes, np.array([len(target) for target in targets], np.intp))


def _search(
    targets: _Targets, letters: str, edges: NDArray[np.intp], halves: NDArray[np.intp]
) -> Iterator[tuple[int, NDArray[np.uint16]]]:
    """Each phrase that is found within its `halves` of an edit, with its cell for each of the words' edges.

    All the phrases go through the table together, a letter at a time, and each leaves once it is too far off.
    """
    never, limits = _cells([_NEVER])[0], (halves + 1) * (_EDIT // 2)
    heard = {letter: place for place, letter in enumerate(set(letters))}
    changes = _cells([[_change(wanted, letter) for letter in heard] for wanted in targets.alphabet])
    changes = changes.reshape(-1, len(heard))[:, [heard[letter] for letter in letters]]
    omissions, extras = _cells(list(map(_omission, targets.alphabet))), _cells(list(map(_omission, letters)))

    def with_extra_letters(rows: NDArray[np.uint16]) -> NDArray[np.uint16]:
        np.minimum(rows, never, out=rows)
        for _ in range(halves.max()):
            np.minimum(rows[:, 1:], rows[:, :-1] + extras, out=rows[:, 1:])
        return rows

    first = np.full((1, len(letters) + 1), never)
    first[0, edges] = _LAST_START - edges
    left = np.flatnonzero(targets.lengths)
    rows = np.broadcast_to(with_extra_letters(first), (len(left), len(letters) + 1))
    for step, column in enumerate(targets.codes.T, 1):
        above, rows = rows, rows + omissions[column[left], None]
        np.minimum(rows[:, 1:], above[:, :-1] + changes[column[left]], out=rows[:, 1:])
        is_close = with_extra_letters(rows).min(axis=1) < limits[left]
        is_whole = targets.lengths[left] == step
        for row in np.flatnonzero(is_close & is_whole):
            if (cells := rows[row, edges]).min() < limits[left[row]]:
                yield int(left[row]), cells
        rows, left = rows[is_close & ~is_whole], left[is_close & ~is_whole]
        if not len(left):
            return


def _cells(edits: Sequence[float] | Sequence[Sequence[float]]) -> NDArray[np.uint16]:
    return np.asarray(np.multiply(edits, _EDIT), np.uint16)


def is_misspelling(wanted: str, said: str) -> bool:
    """Whether two runs of letters differ by no more than `find_phrase` forgives when it is strict."""
    target = _undoubled(wanted)
    allowed = _allowed(len(target), STRICT)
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


@lru_cache(maxsize=20_000)
def _change(wanted: str, letter: str) -> float:
    if wanted == letter:
        return 0.0
    if wanted.isdigit() or letter.isdigit():
        return _NEVER
    return 0.5 if letter in _ALIKE.get(wanted, "") else 1.0


def has_phrase(phrases: str, text: str, language: str = "en", tolerance: float = STRICT) -> bool:
    """Whether it holds any of the phrases, which have "|" between them."""
    return bool(find_phrases(phrases.split("|"), text, language, tolerance))
