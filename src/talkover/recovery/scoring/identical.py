"""Replies that are the same, word for word, although the user cut in with something else."""

from collections import defaultdict
from collections.abc import Iterable

from talkover.core.typed import Stored
from talkover.core.words import words

_FEWEST_INTERRUPTIONS = 3  # two may well deserve one answer, such as "Of course. What is your name?"


class IdenticalReplies(Stored):
    count: int  # the replies whose words were given to several different interruptions
    among: int  # the replies that have words
    commonest: str | None


def identical_replies(replies: Iterable[tuple[str, str]]) -> IdenticalReplies:
    """Each reply follows a name for its interruption, which the repeats of that interruption share."""
    by_words: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    for interruption, reply in replies:
        if said := tuple(words(reply)):
            by_words[said].append((interruption, reply))
    identical = [
        [reply for _, reply in group]
        for group in by_words.values()
        if len({interruption for interruption, _ in group}) >= _FEWEST_INTERRUPTIONS
    ]
    return {
        "count": sum(map(len, identical)),
        "among": sum(map(len, by_words.values())),
        "commonest": max(identical, key=len)[0] if identical else None,
    }
