"""English text as words that compare equal however they were typed, spoken or transcribed."""

import re
import unicodedata

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINAL = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: n for names in (_SMALL, _ORDINAL) for n, word in enumerate(names.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    "thirtieth": 30,
}
_ORDINALS = {*_ORDINAL.split(), "thirtieth"}
_DIGITS = {*_SMALL.split()[:10], "oh"}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_ORDINAL_MARK = re.compile(r"(?<=\d)th$")


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("\u2018", "'")


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def words(text: str) -> list[str]:
    """`"The twenty-first, at 4:00"` and `"the 21st at four"` both give `["the", "21", "at", "4"]`.

    A decimal is one word, so that 0.5 does not hold 5.
    """
    text = re.sub(r"(?<=\d)(,(?=\d{3}\b)|[:.]00\b|(st|nd|rd|th)\b)", "", plain(text).casefold())
    decimal = r"(?<![\w.])\d*\.\d{1,3}(?!\.?\d)"
    tokens = re.findall(rf"{decimal}|\d+|[^\W\d_]+(?:'[^\W\d_]+)*|[,.;:!?]", text)
    found = (token for token in with_digits(tokens) if token not in ",.;:!?")
    return [f"0{token}" if token[0] == "." else _ORDINAL_MARK.sub("", token) for token in found]


def with_digits(tokens: list[str]) -> list[str]:
    """The tokens, with each English number as one token of digits. Every ordinal ends in "th"."""
    found: list[str] = []
    number, room = 0, 0  # the last of `found`, and the size under which another number still adds to it
    for token, following, third in zip(tokens, [*tokens[1:], ""], [*tokens[2:], "", ""], strict=False):
        value = 0 if token == "oh" and found and found[-1].isdecimal() else _NUMBERS.get(token)
        starts_another = _SCALES.get(third) == room  # as in "between one hundred and two hundred"
        if token == "and" and room >= 100 and following in _NUMBERS and not starts_another:
            continue
        if token in _SCALES and found and (found[-1] == "a" or re.fullmatch(r"\d{1,9}", found[-1])):
            number, room = 1 if found[-1] == "a" else int(found[-1]), _SCALES[token]
            number += number % 1000 * (room - 1)
            found[-1] = str(number)
        elif value is None:
            found.append(token)
            room = 0
        else:
            spelt_out = room >= 100 and {token, following} <= _DIGITS  # as in "eight hundred five five five"
            if 0 < value < room and not spelt_out:
                number += value
                found[-1] = str(number)
            else:
                number = value
                found.append(str(number))
            room = 10 if value >= 20 else 0
            if token in _ORDINALS:
                found[-1] += "th"
                room = 0
    return found


def find_value(value: str, said: list[str]) -> list[int]:
    """Where `value` starts in `said`, however it is split: 4217 is also "42 17". A `|` parts other forms.

    A decimal point counts: 1.50 is "one fifty", but not 150.
    """
    found = []
    forms = [*value.split("|"), *value.replace(":", ".").split("|")]  # Whisper writes 2:15 as 2.15
    for target in filter(None, dict.fromkeys("".join(words(form)) for form in forms)):
        for start in range(len(said)):
            rest, end = target, start
            while rest and end < len(said) and rest.startswith(word := said[end].removesuffix("'s")):
                rest = rest.removeprefix(word).removeprefix(".")
                end += 1
            if not rest:
                found.append(start)
    return list(dict.fromkeys(found))
