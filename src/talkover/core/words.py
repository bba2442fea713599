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
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("\u2018", "'")


def words(text: str) -> list[str]:
    """`"The twenty-first, at 4:00"` and `"the 21st at four"` both give `["the", "21", "at", "4"]`."""
    text = re.sub(r"(?<=\d)(,(?=\d{3}\b)|[:.]00\b|(st|nd|rd|th)\b)", "", plain(text).casefold())
    found: list[str] = []
    for clause in re.split(r"[,.;:!?]", text):
        found += _with_digits(re.findall(r"\d+|[^\W\d_]+(?:'[^\W\d_]+)*", clause))
    return found


def _with_digits(tokens: list[str]) -> list[str]:
    found: list[str] = []
    number, room = 0, 0  # the last of `found`, and the size under which another number still adds to it
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        value = 0 if token == "oh" and found and found[-1].isdecimal() else _NUMBERS.get(token)
        if token == "and" and room >= 100 and following in _NUMBERS:
            continue
        if token in _SCALES and found and (found[-1] == "a" or re.fullmatch(r"\d{1,9}", found[-1])):
            number, room = 1 if found[-1] == "a" else int(found[-1]), _SCALES[token]
            number += number % 1000 * (room - 1)
            found[-1] = str(number)
        elif value is None:
            found.append(token)
            room = 0
        else:
            if 0 < value < room:
                number += value
                found[-1] = str(number)
            else:
                number = value
                found.append(str(number))
            room = 10 if value >= 20 else 0
    return found


def find_value(value: str, said: list[str]) -> list[int]:
    """Where `value` starts in `said`, however it is split: 4217 is also "42 17". A `|` parts other forms."""
    found = []
    for target in filter(None, ("".join(words(form)) for form in value.split("|"))):
        for start in range(len(said)):
            joined, end = "", start
            while end < len(said) and len(joined) < len(target) and target.startswith(joined):
                joined, end = joined + said[end].removesuffix("'s"), end + 1
            if joined == target:
                found.append(start)
    return found
