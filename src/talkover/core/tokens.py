"""Text as tokens in one spelling: words, numbers in digits, and the marks that bear on their meaning."""

import re
from collections.abc import Iterable
from decimal import Decimal

from talkover.core.vocabulary import VOCABULARIES
from talkover.core.words import plain, unaccented, with_digits

# A sentence's end, a comma, any other break, a hyphen between digits, and a seam that is no break.
MARKS = frozenset(".,;-~")

_Rewrites = Iterable[tuple[str, str]]

_MONTHS = VOCABULARIES["en"].months.split()
_SHORT_MONTHS = {month[:3]: month for month in _MONTHS if month != "may"} | {"sept": "september"}
_ANY_SHORT_MONTH = "|".join(_SHORT_MONTHS)
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?][\"\u201d)])\s+|\n(?![a-z])")
_ABBREVIATION = re.compile(r"\b(?:[DM]r|Mr?s|Sra?|Dra|St|Mme)\.$")
# After one of these, or an ellipsis, the next word shows whether the sentence goes on.
_SHORT_FORM = re.compile(rf"\b(?:[a-z]\.[a-z]|{_ANY_SHORT_MONTH}|mg|ml)\.$|(?:\.\.|…)$", re.I)
_GOES_ON = re.compile(r"[a-z\d]|\w+day\b|[Tt]omorrow")
_TOKEN = re.compile(r"\d+(?:[.,:/]\d+)*(?:th\b)?|[^\W\d_]+|[$€£₹¢%,;~]|(?<=\d)-(?=\d)")
_AMOUNT = r"\d+(?:[.,]\d+)*(?: (?:thousand|million))?"

# Before text2num, which misses some numbers, and takes "per cent" for one.
_BEFORE_DIGITS = (
    (r"\b(?:po?r|per|pour) (?:ciento|cento?)\b", "%"),
    (r"\bneuf(?= (?:heures?|euros?)\b)", "9"),
    (r"\bveintiún\b", "21"),
)
# For any language, before the text is split. A currency's sign moves to after its amount.
_WRITTEN = (
    (r"\b([ap])\. ?m\b\.?|(?<=\d)([ap])\. ?m\b\.?", r"\1\2m"),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"\br\$", "brl"),
    (r"\bus\$", "$"),
    (r"([$€£₹])-(?=\d)", r"-\1"),
    (r"(?<![\w.%-])(?<!\d )-(?=[$€£₹]?\d)", "minus "),
    (rf"(?<!\d)([$€£₹])({_AMOUNT})(?: (?:dollars?|euros?|pounds?)\b)?", r" ~ \2 \1 "),
    (rf"(?<!\d)(?<!\d )([$€£₹]|\b(?:usd|eur|gbp|brl|inr)) ?({_AMOUNT})", r" ~ \2 \1 "),
    (r"(?<=\d)\) ?(?=\d)", "-"),  # an area code's brackets
    (r"\((?=\d{2,4}-)", " "),
    (r"(?<=\d) - (?=\d)", "-"),
    (r"[()\u2014]| --? |(?<!\d):|:(?!\d)", ";"),
    (r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b", r"\1/\2/\3"),
)
_WRITTEN_ENGLISH = (
    (r"\bcan(?:'?t|not)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"n't\b", " not"),
    (r"\b(is|are|was|were|do|does|did|has|have|could|would|should)nt\b", r"\1 not"),
    (r"\b(it|that|what|there|here|he|she|who|where|when|how|nothing|everything)'s\b", r"\1 is"),
    (r"\b(is)(?= (?:not )?been\b)", "has"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"\bi'm\b", "i am"),
    (r"\b(i|you|we|they)'d\b", r"\1 would"),
    (r"\bok\b", "okay"),
    (r"\bdr\b", "doctor"),
    (r"\bmr\b", "mister"),
    (r"\bcancel(ed|ing)\b", r"cancell\1"),
    (r"\bper cent\b", "%"),
    (r"([$€£₹]\d[\d.]*)k\b", r"\1 thousand"),
    (r"([$€£₹]\d[\d.]*)m\b", r"\1 million"),
    (r"\bo'? ?clock\b", "oclock"),
    (r"(?<=\d)a\b(?!\. ?m)", " ~ a"),  # in "12A", it is no article
    (r"(?<=\d),(?=\d\d ?(?:€|euro))", "."),
    (r"\b(thousand|million),(?= \w+ hundred)", r"\1"),
    (r"\b(a|one|\d+)[ -]second\b", r"\1 seconds"),  # which is no ordinal
)
# For tokens with spaces between, once number words are digits.
_SPOKEN_ENGLISH = (
    (r"(?<=\d )(?:oh?|nought)\b(?= \d)|(?<=\d , )oh?(?= \d)|\b(?:oh|nought)(?= point \d| \d \d)", "0"),
    (r"(?<=point )oh?(?= \d)", "0"),
    (r"\b(point \d(?: \d)?)000000\b", r"\1 million"),  # the scale is of the whole decimal
    (r"\bdouble (?:oh?)\b", "0 0"),
    (r"\bdouble (\d)\b", r"\1 \1"),
    (r"\btriple (\d)\b", r"\1 \1 \1"),
    (r"(?<=\d )([ap]) m\b", r"\1m"),
    (r"\bnegative(?= (?:~ )?\d)", "minus"),
    (r"\b(\d+) and (?:a|1) half\b|\b(\d+) (?:and )?1/2(?![\d/])", r"\1\2.5"),
    (r"\b(\d+) and (?:a|1) quarter\b", r"\1.25"),
    (r"\b(\d+) and 3 quarters\b", r"\1.75"),
    (r"\ban?(?= (?:hour|day|week|month|year) and (?:a half|\d+ min))", "1"),
    (r"\b(\d+) ((?:hour|day|week|month|year|tablet|pill)s?) and a half\b", r"\1.5 \2"),
    (r"\b(past|after|to) (noon|midnight)\b", r"\1 12 \2"),
    (r"\bhalf (?:an?|of (?:an?|1)) (?=\w)|(?<![\d/])1/2(?![\d/])(?: an?\b)?", "0.5 "),
    (r"\ba (?=dollar|pound|euro)", "1 "),
)
_WRITTEN_ROMANCE = (
    (r"\bn'", "ne "),
    (r"(?<=\d) (?=\d{3}(?: \d{3}){0,3}(?:,\d+)? ?(?:[$€£]|euros?\b|dollars?\b))", ""),
)
_SPOKEN_ROMANCE = (
    (r"\b(\d+) (?:y medio|et demi|e mezzo|e meio)\b", r"\1.5"),
    (r"\b(\d+) (?:coma|virgule|virgola|virgula|punto|ponto) (\d+)\b", r"\1.\2"),
)
# "At this point five are left" holds no decimal.
_POINT = re.compile(r"(?:\b(\d+) |(?<!this )(?<!that )\b)point (\d\d+|\d(?: \d)*)\b(?![.:])")
_MILLIONS = re.compile(r"\b(\d{1,3}\.\d{1,3}) (thousand|million)\b")
_HOURS_AND_MINUTES = re.compile(r"(?<!\S)(\d\d?) hours? (?:and )?(\d\d?) min\w*")
_SHORT_MONTH = re.compile(rf"\b({_ANY_SHORT_MONTH})(?= \d)|(?:(?<=\d )|(?<=\dth ))({_ANY_SHORT_MONTH})\b")


def sentences(text: str) -> list[str]:
    """The sentences, as they were written."""
    found: list[list[str]] = []
    for piece in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        last = found[-1][-1][-8:] if found else ""
        if _ABBREVIATION.search(last) or (_SHORT_FORM.search(last) and _GOES_ON.match(piece)):
            found[-1].append(piece)
        else:
            found.append([piece])
    return [" ".join(pieces) for pieces in found]


def tokens(sentence: str, language: str) -> list[str]:
    """`"It's twenty-one dollars"` gives `["it", "is", "21", "dollars"]`."""
    text = plain(sentence.replace("½", " 1/2")).casefold()
    text = re.sub(r"[\u2010-\u2013\u2212]", "-", " ".join(text.split()))
    if language == "en":
        text = _rewritten(_rewritten(unaccented(text), _WRITTEN_ENGLISH), _WRITTEN)
        line = " ".join(with_digits(_split(text, thousands=",", point=".")))
        return _english_values(line).split()
    text = _rewritten(_rewritten(_romance_digits(text, language), _WRITTEN_ROMANCE), _WRITTEN)
    return _rewritten(" ".join(_split(text, thousands=".", point=",")), _SPOKEN_ROMANCE).split()


def _romance_digits(text: str, language: str) -> str:
    from text_to_num import alpha2digit

    text = alpha2digit(_rewritten(text, _BEFORE_DIGITS), language, 0)
    return unaccented(re.sub(r"(?<=\d)(?:[ºª°oa]|ème|ère|er)(?!\w)", "th", text))


def _english_values(line: str) -> str:
    line = _rewritten(line, _SPOKEN_ENGLISH)
    line = _POINT.sub(lambda found: f"{found[1] or 0}.{found[2].replace(' ', '')}", line)
    line = _MILLIONS.sub(_multiplied, line)
    line = _HOURS_AND_MINUTES.sub(lambda found: f"{60 * int(found[1]) + int(found[2])} minutes", line)
    return _SHORT_MONTH.sub(lambda found: _SHORT_MONTHS[found[0]], line)


def _multiplied(found: re.Match[str]) -> str:
    return str(int(Decimal(found[1]) * (1000 if found[2] == "thousand" else 1_000_000)))


def _rewritten(text: str, rewrites: _Rewrites) -> str:
    for pattern, form in rewrites:
        text = re.sub(pattern, form, text)
    return text


def _split(text: str, thousands: str, point: str) -> list[str]:
    """A number loses the marks between its thousands, and its decimal mark becomes a point."""
    grouped = re.compile(rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[{point}]\d+)?")
    found = []
    for token in _TOKEN.findall(text):
        if grouped.fullmatch(token):
            found.append(token.replace(thousands, "").replace(point, "."))
        elif token == "," or not re.search("[.,]", token):
            found.append(token)
        elif re.fullmatch(rf"\d+[.{point}]\d+", token):
            found.append(token.replace(point, "."))
        else:  # groups of digits, as in 415.555.0168
            found += re.sub("[.,]", " - ", token).split()
    return found
