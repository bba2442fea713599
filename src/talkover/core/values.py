"""Finding the dates, amounts, times and numbers among a text's tokens, and saying what each one means."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from talkover.core.vocabulary import CURRENCIES, UNITS, VOCABULARIES

_NUMBER = r"\d+(?:\.\d+)?"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_HOUR = r"(?:[01]?\d|2[0-4])"
_MINUTES = r"(?:[0-5]\d|0 \d)"
_YEAR = r"(?:(?:19|20) ?\d\d|(?:19|20) 0 \d)"
_UNIT = f"(?:{'|'.join(UNITS.values())})"
_CURRENCY = f"(?:{'|'.join(CURRENCIES.values())})"
_END = r"(?!\S)"
# The number before is neither an amount nor an hour.
_STANDS_ALONE = rf"(?! (?:{_UNIT}|[ap]m|oclock|h|heures?){_END})"
# A number after one of these is no time.
_LABEL = re.compile(r"\b(?:room|number|flight|gate|suite|code|extension|order|unit|reference)(?: is)? $")
# An amount that describes a thing, as in "two 5 mg tablets" or "two 20 minute breaks".
_DESCRIBES = re.compile(r" (?:tablet|capsule|pill|dose)s?\b|(?:(?<=minute)|(?<=hour)|(?<=dollar)) [a-z]")
_LOOK_BACK = 40  # letters
_PHONE_DIGITS = 7  # so many are a whole number, whatever stands beside them


class Value(NamedTuple):
    start: int  # in the line's letters
    end: int
    means: frozenset[str]  # several, if it can be read in several ways: "two fifteen" is 2:15 or 215
    implies: frozenset[str]  # vaguer values that it also states: "9:00 PM" states 9:00, and 9

    def states(self, other: Value) -> bool:
        return not other.means.isdisjoint(self.means | self.implies)


_Reader = Callable[[re.Match[str], str, bool], Iterator[Value]]


def find_values(line: str, language: str, *, exact: bool) -> list[Value]:
    """The values in a line of tokens with spaces between. Unless `exact`, "215" may be Whisper's 2:15."""
    values: list[Value] = []
    for pattern, read in _readers(language):
        # What one reader takes is blanked out, so that no later one finds a piece of it.
        rest = list(line)
        for found in pattern.finditer(line):
            for value in read(found, language, exact):
                values.append(value)
                rest[value.start : value.end] = "_" * (value.end - value.start)
        line = "".join(rest)
    return values


@cache
def _readers(language: str) -> list[tuple[re.Pattern[str], _Reader]]:
    """In the order in which they get their turn."""
    patterns: list[tuple[str, _Reader]] = [
        (r"(?P<year>\d{4}) - (?P<month>0\d|1[0-2]) - (?P<day>[0-3]\d)(?! - \d)", _date),
        (rf"(?P<month>{_DAY})/(?P<day>{_DAY})(?:/(?P<year>\d{{4}}|\d\d))?{_STANDS_ALONE}", _date_in_figures),
        (_date_pattern(language), _date),
        (_amount_pattern(language), _amount),
        *((pattern, _time) for pattern in _time_patterns(language)),
        (r"(?:the )?(?P<number>\d+)th", _ordinal),
        (r"(?P<minus>minus )?(?P<number>\d+\.\d+|(?<=minus )\d+)", _decimal),
        (rf"\d+{_END}(?:(?: [-,.])? \d+{_END})*", _digits),
        (r"\d\S*", _other),
    ]
    return [(re.compile(rf"(?<!\S)(?:{pattern}){_END}"), read) for pattern, read in patterns]


def _value(found: re.Match[str], means: set[str], implies: set[str] | None = None) -> Value:
    return Value(found.start(), found.end(), frozenset(means), frozenset(implies or ()))


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - _LOOK_BACK) : found.start()]


def _date_pattern(language: str) -> str:
    months = VOCABULARIES[language].months.replace(" ", "|")
    month = rf"(?!may (?:be|not|have|take|need|\d+ times)\b)(?:{months})"
    year = rf"(?:(?: ,| de| of)? (?P<year>{_YEAR}){_END}{_STANDS_ALONE})?"
    if language != "en":
        return rf"(?P<day>{_DAY})(?:th)?(?: d[ei])? (?P<month>{month}){year}"
    # In "at 9 March 12" the day is the 12th, and "March twenty twenty-five" has none.
    day_first = (
        rf"(?:the )?(?:(?<!at )(?<!\d )|(?=\S+ of|\d+th))(?P<day>{_DAY})(?:th)?(?: of)? (?P<month>{month})"
        r"(?! \d\d?th)"
    )
    month_first = (
        rf"(?P<month2>{month})(?: the)? (?!(?:19|20) \d\d{_END}(?! \d|\d){_STANDS_ALONE})"
        rf"(?P<day2>{_DAY})(?:th|{_END}{_STANDS_ALONE})"
    )
    return f"(?:{day_first}|{month_first}){year}"


def _date(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    parts = found.groupdict()
    month = parts["month"] or parts["month2"]
    number = int(month) if month.isdecimal() else VOCABULARIES[language].months.split().index(month) + 1
    yield _day_of(found, number, int(parts["day"] or parts["day2"]))


def _date_in_figures(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    month, day = int(found["month"]), int(found["day"])
    if language != "en" or month > 12:
        month, day = day, month
    yield _day_of(found, month, day)


def _day_of(found: re.Match[str], month: int, day: int) -> Value:
    date = f"month {month} day {day}"
    implies = {date, str(day), f"{day}th"}
    if not found["year"]:
        return _value(found, {date}, implies)
    year = found["year"].replace(" ", "")
    return _value(found, {f"{date} {year}"}, {*implies, year, f"{date} {year[-2:]}"})


def _amount_pattern(language: str) -> str:
    """Such as "minus 12 dollars and 50 cents", "12 euros 50" or "5 to 10 mg"."""
    joins = "and|con|y|et|e"
    named_cents = rf"(?: ,)?(?: (?:{joins}))? (?P<cents>\d\d?) (?:{UNITS['cent']})"
    bare_joins = "" if language == "en" else f"(?: (?:{joins}))?"
    bare_cents = rf"{bare_joins} (?P<cents2>\d\d|0 \d){_END}{_STANDS_ALONE}(?! \d| -)"
    return (
        rf"(?P<minus>(?:minus|menos|moins|meno) )?(?:~ )?(?:(?<!from )(?P<least>{_NUMBER}) (?:to|-) )?"
        rf"(?P<number>{_NUMBER}) (?:(?P<currency>{_CURRENCY}){_END}(?:{named_cents}|{bare_cents})?|"
        rf"(?P<unit>{_UNIT})(?! (?:past|after|to) {_HOUR}{_END}))"
    )


def _amount(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    written = found["currency"] or found["unit"]
    unit = next(name for name, spellings in UNITS.items() if re.fullmatch(spellings, written))
    number = found["number"]
    if cents := found["cents"] or found["cents2"]:
        number += "." + cents.replace(" ", "").zfill(2)
    number = _shortest(number)
    if found["least"]:
        number = f"{_shortest(found['least'])} to {number}"
    if found["minus"]:
        number = f"-{number}"
    lead = re.search(r"(?<!\S)\d{1,3} $", _before(found))
    if lead and found[0][0].isdecimal() and not _DESCRIBES.match(found.string, found.end()):
        # "One fifty dollars" is not 50 dollars.
        is_hundreds = re.fullmatch(r"\d \d\d", lead[0] + number) and written.endswith("s")
        number = lead[0].strip() + number if is_hundreds else lead[0] + number
        yield _value(found, {f"{number} {unit}"}, {number})._replace(start=found.start() - len(lead[0]))
        return
    implies = {number}
    if unit in CURRENCIES and re.fullmatch(r"0\.\d\d?", number):
        implies.add(f"{int(number[2:].ljust(2, '0'))} cent")
    if unit == "cent" and re.fullmatch(r"\d\d?", number):
        implies |= {f"{_shortest('0.' + number.zfill(2))} {currency}" for currency in CURRENCIES}
    yield _value(found, {f"{number} {unit}"}, implies)


def _shortest(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def _time_patterns(language: str) -> list[str]:
    words = VOCABULARIES[language]
    parts_of_day = f"{words.morning}|{words.afternoon}|{words.night}"
    in_english = f"in the|at|this|tomorrow|(?:on )?(?:{words.weekdays.replace(' ', '|')})"
    leads = in_english if language == "en" else "de la|de l|de|du|del|di|da"
    half = rf" (?P<half>[ap]m|noon|midnight|tonight|(?:{leads}) (?:{parts_of_day}))"
    hour = rf"(?P<hour>{_HOUR})"
    on_a_clock = rf"{hour}:(?P<minutes>[0-5]\d)(?::00)?(?: oclock| h| horas)?(?:{half})?"
    if language == "en":
        return [
            rf"(?:a )?(?P<by>quarter|half|[1-5]?\d(?: minutes?)?) (?P<way>past|after) {hour}(?:{half})?",
            # "Five to nine" is as often a range, unless it is "at" that time.
            r"(?:a )?(?P<by>quarter|2[05]|[1-5]?\d minutes?|(?<=at )(?:5|10)) (?P<way>to|till) "
            rf"(?P<hour>1[0-2]|[1-9])(?:{half})?",
            on_a_clock,
            rf"{hour}(?:[. ]?(?P<minutes>{_MINUTES})| - (?P<minutes2>[1-5][3-9]|[2-5]\d))?(?: oclock)?{half}",
            rf"{hour} oclock",
            "(?P<half>noon|midday|midnight)",
        ]
    hours = " (?:h|heures?|horas?)"
    fraction = "medi[ao]|meia|mezz[ao]|demie?|(?:1 |le )?(?:4th|quart)"
    past = rf"(?: (?:y|et|e))? (?P<by>{fraction}|[0-5]?\d){_END}"
    to = rf" (?P<way>menos|moins|meno) (?P<by2>{fraction}|[0-5]?\d){_END}"
    after_at = "|".join(f"(?<={at} )" for at in ("la", "las", "alle", "as", "ore"))
    return [
        on_a_clock,
        rf"{hour}{hours}(?:{past}|{to})?(?:{half})?",
        rf"(?:{after_at}){hour}(?:{past}|{to})(?:{half})?",
        rf"{hour}(?:\.(?P<minutes>[0-5]\d)|{past}|{to})?{half}",
        r"(?<!apres )(?P<half>midi|mediodia|mezzogiorno|meio dia|minuit|medianoche|mezzanotte|meia noite)",
    ]


def _time(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    parts = found.groupdict()
    written = parts.get("hour") or "12"
    hour = int(written)
    minutes = int((parts.get("minutes") or parts.get("minutes2") or "0").replace(" ", ""))
    if by := parts.get("by") or parts.get("by2"):
        minutes = _minutes_in(by)
    half = _half_of_day(parts.get("half") or _before(found), hour, language, said=bool(parts.get("half")))
    on_24_hours = hour > 12 or written.startswith("0")
    if on_24_hours:
        half = "pm" if 12 < hour < 24 else half or "am"
    if parts.get("way") not in (None, "past", "after"):
        if half and hour % 12 == 0:
            half = "am" if half == "pm" else "pm"
        hour, minutes = hour - 1, 60 - minutes
    clock = _clock(hour, minutes)
    implies = {clock} if language == "en" or not (on_24_hours and half == "pm") else set()
    if not minutes:
        implies.add(str(hour))
    elif "." in found[0]:
        implies.add(_shortest(f"{hour}.{minutes:02}"))
    if language != "en" and not half:  # these languages tell the time by 24 hours
        implies.add(f"{clock} {'pm' if hour == 12 else 'am'}")
    yield _value(found, {f"{clock} {half}" if half else clock}, implies)


def _minutes_in(words: str) -> int:
    if re.search("quart|4th", words):
        return 15
    return int(words.split()[0]) if words[0].isdecimal() else 30


def _half_of_day(words: str, hour: int, language: str, *, said: bool) -> str | None:
    """By the words that were `said` after the hour, or else those before it, as in "this evening at"."""
    known = VOCABULARIES[language]
    end = "$" if said else f" (?:a )?(?:{known.at}) $"
    if said and re.fullmatch("am|midnight|minuit|medianoche|mezzanotte|meia noite", words):
        return "am"
    if re.search(rf"(?<!good )\b(?:{known.night}){end}", words):
        return "am" if hour == 12 or hour < 5 else "pm"
    # Spanish "mañana" alone is tomorrow.
    if re.search(rf"(?<!good )\b(?!(?<!la )manana)(?:{known.morning}){end}", words):
        return "am"
    return "pm" if said or re.search(rf"(?<!good )\b(?:{known.afternoon}){end}", words) else None


def _clock(hour: int, minutes: int) -> str:
    return f"{hour % 12 or 12}:{minutes:02}"


def _as_time(hour: str, minutes: str, found: re.Match[str], language: str) -> set[str]:
    """What a number means if it is a time that nothing marks as one."""
    if not re.fullmatch(rf"{_HOUR}:[0-5]\d", f"{hour}:{minutes}") or _LABEL.search(_before(found)):
        return set()
    clock = _clock(int(hour), int(minutes))
    if int(hour) > 12:
        return {f"{clock} pm"}
    half = _half_of_day(_before(found), int(hour), language, said=False)
    return {clock, f"{clock} {half}"} if half else {clock}


def _ordinal(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    yield _value(found, {f"{found['number']}th"}, {found["number"]})


def _decimal(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    number = _shortest(found["number"])
    if found["minus"]:
        yield _value(found, {f"-{number}"})
        return
    whole, _, fraction = found["number"].partition(".")
    implies = _as_time(whole, fraction, found, language) if whole != "0" else set()
    if len(whole) == 3 and len(fraction) == 4:  # a phone number
        implies.add(whole + fraction)
    yield _value(found, {number}, implies)


def _digits(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    """Groups of digits are one number. With commas between, they are a number, a list, or either."""
    pieces = list(re.compile(r"\d+(?:(?: -)? \d+)*").finditer(found.string, found.start(), found.end()))
    leads_a_word = found.string[found.end() + 1 : found.end() + 2].isalpha()
    if len(pieces) > 1 and leads_a_word and len(pieces[-1][0]) <= 2 < len(pieces[-2][0]):
        yield _number(pieces.pop(), language, exact)  # as in "555 0168, one moment"
    digits = ["".join(re.findall(r"\d", piece[0])) for piece in pieces]
    whole = "".join(digits)
    is_code = False
    if len(pieces) > 1 and len(whole) > 2:
        yield Value(found.start(), pieces[-1].end(), frozenset({whole}), frozenset())
        one_by_one = len(pieces) == len(whole) > 3
        is_code = one_by_one or any(re.search(r"^0|\b\d \d\b", piece[0]) for piece in pieces)
    for piece, own in zip(pieces, digits, strict=True):
        if not is_code or len(own) >= _PHONE_DIGITS:
            yield _number(piece, language, exact)


def _number(found: re.Match[str], language: str, exact: bool) -> Value:
    digits = "".join(re.findall(r"\d", found[0]))
    hour, minutes = digits[:-2], digits[-2:]
    if re.fullmatch(r"\d+ (?:\d\d|0 \d)", found[0]):  # "twelve fifty" may be a price or a time too
        price = {_shortest(f"{hour}.{minutes}")} if len(hour) <= 2 else set()
        return _value(found, {digits, *price, *_as_time(hour, minutes, found, language)})
    if len(digits) <= 2 and re.search(rf"\b(?:{VOCABULARIES[language].at}) $", _before(found)):
        return _value(found, {digits}, _as_time(digits, "00", found, language))
    is_whispers_time = not exact and re.fullmatch(r"\d+(?: - \d\d)?", found[0])
    return _value(found, {digits}, _as_time(hour, minutes, found, language) if is_whispers_time else None)


def _other(found: re.Match[str], language: str, exact: bool) -> Iterator[Value]:
    yield _value(found, {found[0]})
