"""Whether the agent has just read back something other than what the caller said."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from talkover.calls.log import LineEntry
from talkover.core.expecting import mentions
from talkover.core.languages import LANGUAGES
from talkover.core.matching import LOOSE, find_phrase, has_phrase
from talkover.core.tokens import sentences, tokens
from talkover.core.vocabulary import CURRENCIES
from talkover.suites.conversation.choosing import Choice
from talkover.suites.conversation.dialogue import Dialogue, words_of
from talkover.suites.conversation.listener import Stretch, text_of
from talkover.suites.conversation.stated import Stated, proper_names, values_in

_ECHO = re.compile(
    r"(?:\b(?:okay|ok|got it|great|perfect|thanks|thank you|alright|so|that's|I have|you)\b|\W)", re.I
)
_BEFORE_A_NAME = r"(?i:said|say|heard|have|that's|was|is|as|to|from|in)"
_NAME = r"[A-Z][a-z]+"
_NO_NAMES = "Mr Mrs Ms Miss Doctor Thanks Hi Hello Okay So And Is The"
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d -]+")
_SPELT_OUT = re.compile(r"(?:\b(?:[a-z]{1,3}(?= (?:[-,~] )?\d)(?<!is)(?<!was)|[a-z]|\d+)\b[ ,~-]*){2,}")

_NEAR = 0.6  # the share of its parts that a misheard number or date has in common with the right one
_MISHEARD_NAME_EDITS = 1.5  # by our own recogniser, beyond what any phrase is forgiven
_LONG_NUMBER = 4  # digits


class WrongReadBack(NamedTuple):
    line: str  # the id of the caller's that gave the value
    value: str
    read_as: str


def wrong_read_back(dialogue: Dialogue, heard: Sequence[Stretch], choice: Choice) -> WrongReadBack | None:
    """In the agent's words since the caller's last turn, which would otherwise get that choice."""
    language, text = dialogue.rules["language"], text_of([one for one in heard if not one.cut_off])
    exact = not any(stretch.recognised for stretch in heard)
    asks_for_a_yes = any(one.answer.is_yes for one in choice.chosen)
    confirms = asks_for_a_yes or has_phrase(LANGUAGES[language].confirms, text, language)
    if has_phrase(LANGUAGES[language].offers, text, language):
        return None
    last_lines = {name: line for line in dialogue.lines for name in dialogue.set_by(line)}
    for name, line in reversed(last_lines.items()):
        value = dialogue.set_by(line)[name]
        check = _Check(dialogue, line, text if confirms else _echoes(text, language), exact)
        if (confirms or check.is_the_reply) and (read_as := check.in_place_of(value, text)):
            return WrongReadBack(line["item"], value.partition("|")[0], read_as)
    return None


def _echoes(text: str, language: str) -> str:
    """The sentences that hold a value and little else, as "Got it, Monday." does."""

    def is_an_echo(sentence: str) -> bool:
        rest = " ".join(tokens(sentence.replace("'s", ""), language))
        for stated in values_in(sentence, language):
            rest = rest.replace(stated.words.lower(), "")
        return not _ECHO.sub("", rest.replace("that", "").replace("it is", ""))

    return " ".join(filter(is_an_echo, sentences(text)))


class _Check:
    def __init__(self, dialogue: Dialogue, line: LineEntry, text: str, exact: bool) -> None:
        self._language, self._text, self._exact = dialogue.rules["language"], text, exact
        self.is_the_reply = dialogue.next_answer_s(line["at_s"]) > dialogue.lines[-1]["at_s"]
        # A value that the caller gave elsewhere, or that it let pass, is some other thing's.
        refused_s = [choice["at_s"] for choice in dialogue.choices if choice["by"] == "read_back"]
        turns_s = [own["at_s"] for own in dialogue.lines if own["kind"] == "turn"]
        passed = [
            entry
            for entry in dialogue.heard
            if (answered_s := next((t for t in turns_s if t >= entry["end_s"]), None))
            and answered_s not in refused_s
        ]
        self._passed = words_of(passed)
        others = (own["text"] or "" for own in dialogue.lines if not dialogue.set_by(own) or own is line)
        self._ours = ". ".join([*dialogue.values().values(), *others]).replace("|", ". ")

    def in_place_of(self, value: str, turn: str) -> str | None:
        if mentions(value, turn, self._language, exact=self._exact):
            return None
        parts = values_in(first := value.partition("|")[0], self._language)
        if _CODE.fullmatch(first) and not any(part.kind == "time" for part in parts):
            return self._other_code(first)
        said = values_in(turn, self._language, exact=self._exact)
        ours, passed = (values_in(text, self._language, exact=False) for text in (self._ours, self._passed))
        for part in (part for part in parts if not any(map(part.agrees_with, said))):
            for other in values_in(self._text, self._language, exact=self._exact):
                known = ours if self.is_the_reply else ours + passed
                if not any(map(other.agrees_with, known)) and self._stands_for(other, part):
                    return other.words
        return self._other_name(first)

    def _stands_for(self, other: Stated, part: Stated) -> bool:
        if other.kind != part.kind and not {other.kind, part.kind} <= set(CURRENCIES):
            return False
        ours, theirs = (min(one.value.means, key=len) for one in (part, other))
        if part.kind == "digits" and len(ours) >= _LONG_NUMBER:
            is_its_end = len(theirs) == _LONG_NUMBER and ours.endswith(theirs)  # "ending in 0168"
            is_near = SequenceMatcher(None, ours, theirs).ratio() >= _NEAR
            return not is_its_end and (is_near or (self.is_the_reply and len(theirs) >= _LONG_NUMBER - 1))
        if part.kind == "digits":
            return theirs != "1" and abs(len(ours) - len(theirs)) <= self.is_the_reply
        if part.kind == "date":  # a date of birth has a year, and the day of a visit seldom does
            return self.is_the_reply or len(ours.split()) == len(theirs.split())
        return True

    def _other_code(self, code: str) -> str | None:
        """However it is spelt out."""
        ours = re.sub(r"\W", "", code).lower()
        spelt = (" ".join(tokens(sentence, self._language)) for sentence in sentences(self._text))
        runs = [re.sub(r"\W", "", run) for line in spelt for run in _SPELT_OUT.findall(line)]
        near = (run for run in runs if SequenceMatcher(None, ours, run).ratio() >= _NEAR)
        # A recogniser seldom gets single letters right, so only the digits of its words count.
        kept = "" if self._exact else r"\D"
        return next(
            (run.upper() for run in near if re.sub(kept, "", ours) not in re.sub(kept, "", run)), None
        )

    def _other_name(self, value: str) -> str | None:
        """Such as "Maria Gomez" for "Maria Lopez" or, in the reply to it, "Dallas" for "Denver"."""
        words = value.split()
        lacking = [
            name for name in proper_names(f"It is {value}", self._language) if not self._has(name, self._text)
        ]
        forms = [
            " ".join(_NAME if own == word else re.escape(own) for own in words)
            for word in lacking
            if len(words) > 1
        ]
        if self.is_the_reply and lacking == words:
            forms.append(rf"\b{_BEFORE_A_NAME} ({_NAME}(?: {_NAME})?)[,.?]")
        for found in (found for form in forms for found in re.findall(form, self._text)):
            new = (word for word in found.split() if word not in words)
            if not any(self._has(word, f"{self._ours} {self._passed} {_NO_NAMES}") for word in new):
                return str(found)
        return None

    def _has(self, word: str, text: str) -> bool:
        tolerance, slack = (0.0, 0.0) if self._exact else (LOOSE, _MISHEARD_NAME_EDITS)
        return bool(find_phrase(word, text, self._language, tolerance, slack))
