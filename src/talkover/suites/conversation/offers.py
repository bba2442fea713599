"""The options that an agent offers, in its own words: "nine thirty or two PM", "pickup or delivery"."""

import re
from itertools import groupby
from typing import NamedTuple

from talkover.core.languages import LANGUAGES
from talkover.core.tokens import sentences, tokens
from talkover.core.vocabulary import VOCABULARIES

_WORD = re.compile(r"[ap]\. ?m\.?|[$€£]?\w+(?:[-:.'\u2019]\w+)*", re.I)
_WITH_A_NUMBER = "am|pm|oclock|noon|half|quarter|dollars?|euros?|pounds?|h|heures?|horas?"
_OTHER_DAYS = "today|tomorrow"
_JOINERS = "at|on|the|in|of|past|to|this|next|oh|a|las?|de|el|le|alle|il|as"
# Before a list of things, and after its last.
_LEAD = re.compile(
    r".*(?::|\b(?:like|prefer|rather|want|need|have|offer|is|be|are|it|that|this|for|in|as|to|by|between|"
    r"choose|got|do|either|pay|paying|see|get|there's|it's))\s+",
    re.I,
)
_TRAIL = re.compile(r",.*|\s(?:for|today|instead|please|which|would|works?|is|available|then|this)\b.*", re.I)
_TITLED = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Doctor)\.? [A-Z]\w+")
_TAKEN = re.compile(
    r"(?: slot| one)? (?:(?:is|are|was|has been|has) (?:already |all |fully |just )?"
    r"(?:taken|full|booked|gone|away|unavailable|no longer|not)|isn't|aren't)\b"
)
_NO_THING = re.compile(
    r"(?i)\b(?:which|what|would|you|I|we|so|is|are|okay|great|sure|thanks|alright|perfect|now)\b"
)
_MAX_WORDS = 5  # of an option that is no day, time or amount


class _Run(NamedTuple):
    """Words that name one day, time or amount."""

    start: int
    end: int
    kinds: frozenset[str]


def options_in(text: str, language: str) -> list[str]:
    """In the order in which they were said."""
    runs = _runs(text, language)
    values = [text[run.start : run.end] for run in _last_list(runs, text, language)]
    people = list(
        dict.fromkeys(found[0] for found in _TITLED.finditer(text) if not _is_taken(found.end(), text))
    )
    values = values or (people if len(people) > 1 else [])
    lists = (_things(sentence, language) for sentence in reversed(sentences(text)))
    return values or next(filter(None, lists), [text[run.start : run.end] for run in runs[-1:]])


def _kind(word: str, language: str) -> str | None:
    known, plain = VOCABULARIES[language], " ".join(tokens(word, language))
    kinds = {
        "day": f"{known.weekdays} {known.months}".replace(" ", "|") + f"|{_OTHER_DAYS}",
        "part of the day": f"(?:{known.morning}|{known.afternoon}|{known.night})s?",
        "number": rf".*\d.*|{_WITH_A_NUMBER}",
        "joiner": _JOINERS,
    }
    return next((kind for kind, form in kinds.items() if word != "may" and re.fullmatch(form, plain)), None)


def _runs(text: str, language: str) -> list[_Run]:
    runs: list[_Run] = []
    words = [(word, _kind(word[0], language)) for word in _WORD.finditer(text)]
    for _, group in groupby(words, lambda pair: pair[1] is None):
        own: list[_Run] = []
        for word, kind in group:
            if kind in (None, "joiner"):
                continue
            if own and _goes_on(own[-1], text[own[-1].end : word.start()], word[0], language):
                own[-1] = _Run(own[-1].start, word.end(), own[-1].kinds | {kind})
            else:
                own.append(_Run(word.start(), word.end(), frozenset({kind})))
        runs += own
    return [run for run in runs if not (_is_a_count(run, text) or _is_taken(run.end, text))]


def _goes_on(run: _Run, gap: str, word: str, language: str) -> bool:
    """Over a comma only within a date, as in "Monday, March 3" and "Monday, at nine"."""
    is_in_a_date = word.lower() in VOCABULARIES[language].months.split() or gap.strip(", ") in ("at", "the")
    return not re.search(r"[,.:;?!]", gap) or (gap[0] == "," and run.kinds == {"day"} and is_in_a_date)


def _is_taken(end: int, text: str) -> bool:
    return bool(_TAKEN.match(text, end))


def _is_a_count(run: _Run, text: str) -> bool:
    """As in "two openings", "which one" and "the first is"."""
    words, before, after = text[run.start : run.end].lower(), text[: run.start], text[run.end :]
    if re.search(r"\b(?:or|at) $", before) or re.match(r",? or\b", after):
        return False
    counts = re.match(r" (?:\w+ )?(?:opening|option|slot|time|appointment|choice|spot|plan)s\b", after)
    return bool(counts or re.fullmatch(r"one|(?:first|second|third)(?: one| is)?", words))


def _last_list(runs: list[_Run], text: str, language: str) -> list[_Run]:
    """The last two or more of a kind that "or", "and" or commas join."""
    joins = rf"\b(?:{'|'.join(LANGUAGES[language].conjunctions)}|also|another|other|otherwise)\b"
    for end in range(len(runs) - 1, 0, -1):
        listed = [runs[end]]
        for run in reversed(runs[:end]):
            gap = text[run.end : listed[0].start]
            has_only_a_comma = len(listed) > 1 and re.fullmatch(r"[^.:?!]*, (?:at |on |the )?", gap)
            if not (run.kinds & runs[end].kinds and (has_only_a_comma or re.search(joins, gap, re.I))):
                break
            listed.insert(0, run)
        if len(listed) > 1:
            return listed
    return []


def _things(sentence: str, language: str) -> list[str]:
    and_, or_ = LANGUAGES[language].conjunctions
    parts = re.split(rf",? {or_} ", sentence.rstrip(".?!"))
    if len(parts) == 1 and not sentence.endswith("?"):
        parts = re.split(rf",? {and_} ", sentence.rstrip(".!"))
    if len(parts) == 1:
        return []
    things = [_TRAIL.sub("", _LEAD.sub("", parts[-1]) if _opens_a_clause(parts[-1]) else parts[-1])]
    for piece in reversed(", ".join(parts[:-1]).split(", ")):
        words = _LEAD.sub("", piece).split()
        if len(things) > 1 and _NO_THING.search(" ".join(words)):
            break
        things.insert(0, " ".join(words if len(words) <= _MAX_WORDS else words[-len(things[0].split()) :]))
        if things[0] != piece and len(things) >= len(parts):
            break
    return (
        things
        if all(0 < len(one.split()) <= _MAX_WORDS and not _NO_THING.search(one) for one in things)
        else []
    )


def _opens_a_clause(words: str) -> bool:
    """As the "or" of "..., or would you prefer delivery?" does."""
    return bool(re.match(r"(?:would|do|shall|should|is|will|we|I)\b", words))
