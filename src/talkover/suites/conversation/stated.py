"""The values and names that a text states, so that two texts can be held against each other."""

import re
from typing import NamedTuple

from talkover.core.tokens import sentences, tokens
from talkover.core.values import Value, find_values
from talkover.core.vocabulary import VOCABULARIES
from talkover.timeline.hearing import names_in


class Stated(NamedTuple):
    kind: str  # "weekday", "date", "time", "digits", or an amount's unit
    value: Value
    words: str

    def agrees_with(self, other: Stated) -> bool:
        return self.value.states(other.value) or other.value.states(self.value)


def values_in(text: str, language: str, *, exact: bool = True) -> list[Stated]:
    found = []
    for sentence in sentences(text):
        line = " ".join(words := tokens(sentence, language))
        days = (word for word in words if word in VOCABULARIES[language].weekdays.split())
        found += [Stated("weekday", Value(0, 0, frozenset({day}), frozenset()), day.title()) for day in days]
        for value in find_values(line, language, exact=exact):
            found.append(Stated(_kind(value), value, line[value.start : value.end]))
    return found


def _kind(value: Value) -> str:
    meaning = min(value.means, key=len)
    if meaning.startswith("month") or meaning.endswith("th"):
        return "date"
    return "time" if ":" in meaning else re.sub(r"[\d\s.-]|to", "", meaning) or "digits"


def proper_names(text: str, language: str) -> list[str]:
    """But for those of days and months, which are values."""
    known = f"{VOCABULARIES[language].weekdays} {VOCABULARIES[language].months} mr mrs ms dr".split()
    return [name for name in names_in(text) if name.lower() not in known]
