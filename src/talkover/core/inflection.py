"""Whether two words are forms of one."""

import re
from functools import lru_cache

from talkover.core.vocabulary import VOCABULARIES

_MODALS = {"can", "could", "will", "would", "shall", "should", "may", "might"}  # "could" promises less
_MIN_STEM = 3


def are_forms_of_one_word(one: str, other: str, language: str) -> bool:
    return not _stems(one, language).isdisjoint(_stems(other, language))


def is_english(word: str) -> bool:
    """Whether it is in the dictionary, which has no names and few of the smallest words."""
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word))


def may_be_a_noun(word: str) -> bool:
    """In English. A word that the dictionary lacks most likely is one."""
    from lemminflect import getAllLemmas

    return "NOUN" in (getAllLemmas(word) or ["NOUN"])


@lru_cache(maxsize=20_000)
def _stems(word: str, language: str) -> frozenset[str]:
    """The word, and each that it may come from: by the English dictionary, or else by its ending."""
    if language == "en":
        from lemminflect import getAllLemmas

        if word in _MODALS or word == "feed":  # which the dictionary also has as the past of "fee"
            return frozenset({word})
        if known := getAllLemmas(word):
            return frozenset({word}).union(*known.values())
    ending = re.compile(VOCABULARIES[language].endings)
    cuts = (cut for cut in range(_MIN_STEM, len(word)) if ending.fullmatch(word, cut))
    return frozenset({word, *(word[:cut] for cut in cuts)})
