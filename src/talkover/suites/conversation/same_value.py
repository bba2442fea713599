"""Whether a tool's argument, or a part of the state, is the value that a script names."""

import json
import re
from collections.abc import Iterable, Mapping

from talkover.agents.secrets import HIDDEN
from talkover.agents.users_data import CUT
from talkover.core.expecting import says
from talkover.scripts.outcomes import filled

# Marks that change a value and that speech does not hold: not the "+" of a phone number, or the "#" of "#5".
_SIGN = re.compile(r"[<>*=]|(?<=\S)\+|#(?!\d)|(?<=\w)-$")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PHONE_DIGITS = 7


def is_same(wanted: object, found: object, values: Mapping[str, str], language: str) -> bool | None:
    """None if `found` is hidden or cut. A mapping may hold more keys, and a list may be in any order."""
    if found in (HIDDEN, CUT):
        return None
    if isinstance(wanted, dict):
        if not (isinstance(found, dict) and wanted):
            return wanted == found
        absent = CUT if CUT in found else None
        return _all(is_same(own, found.get(key, absent), values, language) for key, own in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and _is_same_list(wanted, found, values, language)
    if wanted is None or found is None or isinstance(found, dict | list):
        return wanted is found
    forms = filled(_as_text(wanted), values).split("|")
    return any(_is_same_text(form.strip(), _as_text(found).strip(), language) for form in forms)


def holds(
    wanted: Mapping[str, object], found: Mapping[str, object], values: Mapping[str, str], language: str
) -> bool | None:
    """As `is_same`, but a text may also say more, as "next Monday" does."""

    def has(key: str) -> bool | None:
        own, text = wanted[key], found.get(key)
        is_plain = isinstance(text, str) and isinstance(own, str | int | float)
        if is_plain and says(filled(_as_text(own), values), _as_text(text), language, exact=True):
            return True
        return is_same({key: own}, found, values, language)

    return _all(map(has, wanted))


def _is_same_list(
    wanted: list[object], found: list[object], values: Mapping[str, str], language: str
) -> bool | None:
    if CUT in found:
        return None
    left, outcomes = list(found), []
    for own in wanted:
        same = [is_same(own, item, values, language) for item in left]
        outcomes.append(True if True in same else None if None in same else False)
        if outcomes[-1] is not False:
            del left[same.index(outcomes[-1])]
    return not left and _all(outcomes)


def _all(outcomes: Iterable[bool | None]) -> bool | None:
    seen = set(outcomes)
    return False if False in seen else None if None in seen else True


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)


def _is_same_text(wanted: str, found: str, language: str) -> bool:
    """Each must say all of the other, as "2 PM" and "14:00" do. "Friday" is not "Friday or Monday"."""
    if wanted.casefold() == found.casefold():
        return True
    if "@" in wanted or "://" in wanted:  # in an address, every mark counts
        return False
    if _SIGN.findall(wanted) != _SIGN.findall(found) or _is_grouped_otherwise(wanted, found):
        return False
    found = found.replace("|", " or ")
    return says(wanted, found, language, exact=True) and says(found, wanted, language, exact=True)


def _is_grouped_otherwise(first: str, second: str) -> bool:
    """As in "1-23" and "12-3". A phone number may be grouped in any way, and any number digit by digit."""
    groups = [re.findall(r"\d+", _THOUSANDS.sub("", text)) for text in (first, second)]
    digits = {"".join(own) for own in groups}
    if len(digits) > 1 or groups[0] == groups[1] or any(max(map(len, own)) == 1 for own in groups):
        return False
    return len(digits.pop()) < _PHONE_DIGITS or any(map(str.isalpha, first + second))
