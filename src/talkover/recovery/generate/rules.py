"""The rules that code enforces, whatever a model writes: prefixes, fillers and corrections."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from talkover.core.words import find_value, words
from talkover.recovery.generate.steps import Edit
from talkover.recovery.sets.conversations import Turn

Values = Mapping[int, tuple[str, str]]  # each correction's new and old value, by its index

_OVERLAP_S = {"filler": (0.15, 0.5), "impatient": (0.4, 1.2), "correction": (0.4, 1.2)}
_FILLER = re.compile(
    r"[hm]*m[hm]*|u+h+|huh|a+ha?|oh|ok(ay)?|(al)?right|yeah|yes|y[eu]p|sure|gotcha|i see|got it"
)
_MARKUP = re.compile(r"[<>{}\[\]*`|]|^\s*(-|#|\d+\.) ", re.M)


class RuleViolation(Exception):
    """A rule is broken. The message says which, in words that the model can act on."""


def overlap_range_s(kind: str) -> tuple[float, float]:
    return _OVERLAP_S.get(kind, (0.15, 1.2))


def speakable(text: str) -> str:
    if not words(text) or _MARKUP.search(text):
        raise RuleViolation("an utterance must be plain spoken words, with no markup or placeholder")
    return " ".join(text.split())


def exact_prefix(claimed: str, original: str) -> str:
    """The start of `original` that `claimed` stands for. Case and punctuation may differ, but no word."""
    tokens, wanted = original.split(), _letters(claimed)
    for count in range(1, len(tokens)):
        if (
            wanted
            and _letters(prefix := " ".join(tokens[:count])) == wanted
            and words(original[len(prefix) :])
        ):
            return prefix
    raise RuleViolation(
        "the truncated utterance must be its exact beginning, end on a whole word and leave some unsaid"
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def remainder(cut: Turn) -> str:
    return (cut.original or "")[len(cut.text) :].lstrip()


def can_correct(turns: Sequence[Turn]) -> bool:
    return any(turn.role == "user" and turn.type != "filler" for turn in turns)


def _is_filler(text: str) -> bool:
    sounds = re.findall(r"i see|got it|\S+", " ".join(words(text)).replace("all right", "right"))
    return len(text) < 40 and len(sounds) <= 3 and all(map(_FILLER.fullmatch, sounds))


def check(turns: Sequence[Turn], values: Values) -> None:
    for index, turn in enumerate(turns):
        if not turn.type:
            continue
        cut = turns[index - 1]
        if exact_prefix(cut.text, cut.original or "") != cut.text:
            raise RuleViolation(f"message {index - 1} must be the exact beginning of its whole utterance")
        if turn.type == "filler":
            if not _is_filler(turn.text):
                raise RuleViolation('a filler must be only a sound such as "mm-hm", "right" or "okay"')
            if any(
                (after.original or after.text) != remainder(cut) for after in turns[index + 1 : index + 2]
            ):
                raise RuleViolation(
                    f"message {index + 1} must be exactly the unspoken rest of message {index - 1}"
                )
        elif turn.type == "correction":
            new, old = values[index]
            if not any(find_value(old, words(earlier.text)) for earlier in turns[1:index:2]):
                raise RuleViolation(
                    "a correction's old value must be something that the user said in an earlier turn"
                )
            if not find_value(new, words(turn.text)) or words(new) == words(old):
                raise RuleViolation("a correction must say a new value that differs from the old one")


def edited(turns: Sequence[Turn], edits: Sequence[Edit], named: set[int]) -> list[Turn]:
    """An utterance that fillers split is one text, so an edit to one part is carried into the others."""
    turns, changed = list(turns), {edit.message_index for edit in edits}
    after_filler = [i for i in range(2, len(turns), 2) if turns[i - 1].type == "filler"]
    partners = {i + step for i in named for step in (-2, 2) if max(i, i + step) in after_filler}
    for edit in edits:
        if (index := edit.message_index) not in named | partners or not 0 <= index < len(turns):
            raise RuleViolation(f"message {index} is not one of those that the issues name")
        text, turn = speakable(edit.modified_content), turns[index]
        if turn.original:
            original = speakable(edit.modified_original_content or f"{text} {remainder(turn)}")
            turns[index] = replace(turn, text=exact_prefix(text, original), original=original)
        else:
            turns[index] = replace(turn, text=text)
    for index in reversed(after_filler):
        if index in changed and index - 2 not in changed:
            source, rest = turns[index - 2], turns[index].original or turns[index].text
            turns[index - 2] = replace(source, original=f"{source.text} {rest}")
            changed.add(index - 2)
    for index in after_filler:
        if index - 2 in changed and index not in changed:
            turn, rest = turns[index], remainder(turns[index - 2])
            turns[index] = replace(turn, original=rest) if turn.original else replace(turn, text=rest)
            changed.add(index)
    return turns
