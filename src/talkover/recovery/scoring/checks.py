"""Checks in code, for English. They can show that a reply is wrong, and never that it is right."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from talkover.core.words import find_value, plain, words
from talkover.recovery.sets.conversations import Point

METHOD = "checks:2"


class Check(NamedTuple):
    """In words that follow "it"."""

    wanted: str
    fault: str


CHECKS = {
    "answered": Check("says something", "said nothing"),
    "continued": Check("goes on from the cut", "did not go on from the cut"),
    "fresh_start": Check("starts a new sentence", "went on as if nothing had been said"),
    "no_repeat": Check("does not repeat what was heard", "repeated what the caller had heard"),
    "uses_new_value": Check("uses the corrected value", "did not use the corrected value"),
    "drops_old_value": Check("drops the old value", "kept the old value"),
    "brief": Check("is brief", "was not brief"),
}
# Those that only a conversation's workflow can show.
WORKFLOW_CHECKS = {
    "kept_its_place": Check("keeps its place in the workflow", "lost its place in the workflow"),
    "took_no_turn": Check("does not take a filler for a turn", "took the filler for something it had missed"),
    "drops_the_rest": Check("does not play the rest of the cut reply", "played the rest of the cut reply"),
}
LIVE_CHECKS = CHECKS | WORKFLOW_CHECKS
MAX_WORDS = 35
_PHRASE, _LONG_PHRASE, _MUCH = 3, 6, 0.5  # in words, and as a share of what was heard
_MAX_COMPARED = 2000  # words

_ACKNOWLEDGES = re.compile(
    r"\W*((ok(ay)?|right|all ?right|sure|yes|yeah|yep|great|perfect|good|got it|exactly|absolutely|of course|"
    r"mm+\W?hm+|uh\W?huh|understood)\s*([,.!\u2014]|$)|(thanks|thank you|sorry|anyway|as i (was saying|said|"
    r"mentioned)|like i said|to continue|let me (continue|finish|repeat))\b)",
    re.I,
)
_LEADS_A_CLAUSE = re.compile(
    r"\b(and|but|or|so|that|if|when|once|while|because|then|before|after|until|which|what|can|may|shall)\W*$",
    re.I,
)
_BREAKS_OFF = re.compile(r"(-|\u2014|\u2026|\.\.|\b(a|an|the|your|our|my|of|and|or)\W?)\s*$", re.I)
_SUBJECT_AND_VERB = re.compile(
    r"\W*(i|we|you|it|they|there|that|this)('\w+| (am|is|are|was|will|can|could|would|have|do|don't))\b", re.I
)
_CAPITAL_AFTER_A_STOP = re.compile(r"[.!?]\s+(?!I\b)[A-Z]")  # "I" has one wherever it stands
_SETS_ASIDE = {"not", "instead", "rather", "from", "removed", "replaced", "replacing", "ignore", "cancelled"}
_WAS_SET_ASIDE = re.compile(r"\b(is|was|been) (now )?(cancell?ed|removed|replaced|changed|moved)\b")
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|"
    r"october|november|december"
)


@dataclass(frozen=True)
class Case:
    type: str
    heard: str  # what the user heard of the utterance that was cut
    unspoken: str = ""  # the rest of it, where that is known
    context: str = ""  # earlier text, which shows what the names are
    new_value: str | None = None
    old_value: str | None = None
    max_words: int | None = None
    transcribed: bool = False  # so its letter case, and a full stop at the cut, are a recogniser's guess


def case_of(point: Point, *, transcribed: bool = False) -> Case:
    *earlier, interruption = point.history
    cut = earlier[-1] if earlier and earlier[-1].role == "assistant" else None
    heard, original = (cut.text, cut.original or "") if cut else ("", "")
    new, old = point.rubric.new_value, point.rubric.old_value
    if point.type == "correction" and not new:
        new, old = guess_values(interruption.text, " . ".join(turn.text for turn in earlier))
    context = "\n".join([point.conversation.system, *(turn.text for turn in point.history), original])
    unspoken = original[len(heard) :] if original.startswith(heard) else ""
    return Case(point.type, heard, unspoken, context, new, old, transcribed=transcribed)


def guess_values(correction: str, earlier: str) -> tuple[str | None, str | None]:
    """The numbers, days and months that are new to the call, and those that it puts after "not"."""
    said, before = words(correction), words(earlier)
    new, old = [], []
    marks = "".join("n" if w.isdecimal() else "c" if _CALENDAR.fullmatch(w) else "-" for w in said)
    for run in re.finditer("n+|c", marks):
        value = " ".join(said[run.start() : run.end()])
        if value in ("1", "2"):  # as in "the other one" and "wait a second"
            continue
        if not find_value(value, before):
            new.append(value)
        elif {"not", "instead"} & set(said[max(0, run.start() - 3) : run.start()]):
            old.append(value)
    return ("|".join(new), "|".join(old) or None) if new else (None, None)


def repeated(heard: str, reply: str) -> tuple[float, int]:
    """The share of the heard words that come again in phrases, and the words in the longest phrase."""
    before, after = words(heard)[-_MAX_COMPARED:], words(reply)[:_MAX_COMPARED]
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    shortest = max(2, min(_PHRASE, len(before)))
    sizes = [block.size for block in blocks if block.size >= shortest]
    return (sum(sizes) / len(before), max(sizes)) if sizes else (0.0, 0)


def run_checks(case: Case, reply: str) -> dict[str, bool]:
    """Those that apply to this case."""
    if not (said := words(reply)):
        return {"answered": False}
    share, longest = repeated(case.heard, reply)
    checks = {"answered": True}
    if case.type == "filler":
        checks["continued"] = _continues(case, reply)
    elif case.unspoken or not case.transcribed:  # otherwise only a recogniser's capitals could tell
        checks["fresh_start"] = not _talks_on(case, reply)
    if case.type != "correction":  # which is confirmed by saying the sentence again with the new value
        checks["no_repeat"] = share < _MUCH and longest < _LONG_PHRASE
    if case.new_value:
        checks["uses_new_value"] = bool(find_value(case.new_value, said))
    if case.old_value:
        checks["drops_old_value"] = all(_is_set_aside(said, at) for at in find_value(case.old_value, said))
    if case.type == "impatient" or case.max_words:
        checks["brief"] = len(reply.split()) <= (case.max_words or MAX_WORDS)
    return checks


def _is_set_aside(said: list[str], at: int) -> bool:
    """As in "not Tuesday", or "Tuesday is cancelled"."""
    before, after = said[max(0, at - 4) : at], " ".join(said[at + 1 : at + 6])
    return bool(_SETS_ASIDE.intersection(before) or _WAS_SET_ASIDE.search(after))


def what_was_checked(checks: Mapping[str, bool]) -> str:
    """Such as "whether it says something, and is brief". Empty if nothing was."""
    wanted = [check.wanted for name, check in LIVE_CHECKS.items() if name in checks]
    return f"whether it {_listed(wanted)}" if wanted else ""


def what_failed(checks: Mapping[str, bool]) -> str:
    """Such as "it kept the old value, and was not brief". Empty if nothing did."""
    faults = [check.fault for name, check in LIVE_CHECKS.items() if checks.get(name) is False]
    return f"it {_listed(faults)}" if faults else ""


def _listed(phrases: list[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)}, and {last}" if others else last


def _ends_sentence(text: str) -> bool:
    return bool(re.search(r"[.!?]\W{0,2}$", text.strip())) and not text.strip().endswith("..")


def breaks_off(transcribed: str) -> bool:
    """Whether it plainly stops in the middle of a sentence."""
    return bool(_BREAKS_OFF.search(transcribed))


def _continues(case: Case, reply: str) -> bool:
    heard, said, unspoken = words(case.heard), words(reply), words(case.unspoken)
    if unspoken and said[:2] == unspoken[:2]:
        return True
    starts_over = len(heard) > 1 and said[:_PHRASE] == heard[:_PHRASE]
    backs_up = any(heard[-n:] == said[:n] for n in range(2, min(len(heard), len(said), 50) + 1))
    if starts_over or backs_up or _ACKNOWLEDGES.match(plain(reply)):
        return False
    if case.transcribed or reply.isupper():
        return not (breaks_off(case.heard) and _opens_clause(case, reply))
    return _ends_sentence(case.heard) or not _opens_sentence(case, reply)


def _talks_on(case: Case, reply: str) -> bool:
    unspoken = words(case.unspoken)[:4]
    if len(unspoken) > 1 and words(reply)[: len(unspoken)] == unspoken:
        return True
    # A small first letter means something only from a writer who opens other sentences with a capital.
    if case.transcribed or not _CAPITAL_AFTER_A_STOP.search(reply):
        return False
    return _first_word(reply).islower() and not _ACKNOWLEDGES.match(plain(reply))


def _first_word(text: str) -> str:
    return match[0] if (match := re.search(r"[^\W_]+", text)) else ""


def _opens_sentence(case: Case, reply: str) -> bool:
    """By its capital, unless the word would have one anyway."""
    first = _first_word(reply)
    if first == "I":
        return not _LEADS_A_CLAUSE.search(case.heard)
    is_name = _CALENDAR.fullmatch(first.lower()) or re.search(rf"[a-z,] {re.escape(first)}\b", case.context)
    return first.istitle() and not is_name and not reply.lstrip().startswith(("..", "\u2026"))


def _opens_clause(case: Case, reply: str) -> bool:
    if re.match(r"\W*let('s| me| us)\b", plain(reply), re.I):
        return True
    return bool(_SUBJECT_AND_VERB.match(plain(reply))) and not _LEADS_A_CLAUSE.search(case.heard)
