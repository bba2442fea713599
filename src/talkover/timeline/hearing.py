"""What the agent made of each of the caller's lines: its transcripts, aligned with the script."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from talkover.calls.log import LineEntry
from talkover.core import rules
from talkover.core.grouping import grouped
from talkover.core.spans import to_spans
from talkover.core.tokens import MARKS, sentences, tokens
from talkover.scripts.markup import split_line
from talkover.timeline.call import CallTimeline

_FILLERS = frozenset({"um", "uh", "er", "erm", "ah", "hmm", "mm"})
_UNKNOWN_WORDS = 40  # that a recording may hold
_MAX_PAIRS = 4_000_000  # of a word said and a word heard: about a quarter of an hour of the caller's speech
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[^\W\d_]+")  # within a sentence, where only a name has a capital


class Hearing(NamedTuple):
    line: LineEntry
    said: list[str]
    heard: list[str]
    errors: int  # words that were changed, lost or added
    lost: list[int]  # the places in `said` of those changed or lost


def plain_words(text: str, language: str) -> list[str]:
    """In one spelling, with each digit a word, so that "fifty five" is "55" and is "5 5"."""
    found = (token for sentence in sentences(text) for token in tokens(sentence, language))
    words = (re.findall(r"\d", token) or [token] for token in found if token not in MARKS | _FILLERS)
    return [word for own in words for word in own]


def names_in(text: str) -> list[str]:
    return [word for word in _NAME.findall(text) if word[0].isupper() and not word.isupper()]


def spoken_text(line: LineEntry) -> str:
    return " ".join(split_line(line["text"] or "")[0])


def hearings(call: CallTimeline, language: str) -> Iterator[Hearing]:
    """For the lines that it should have heard. It need not hear what is played over its speech, or last."""
    stopped = {overlap.span.start for overlap in call.overlaps if overlap.stop and overlap.stop.stopped}
    end_s = call.hang_up.at_s if call.hang_up else call.duration_s
    said: list[tuple[int, str | None]] = []  # each word's line. None may be any word, or none
    for number, line in enumerate(call.lines):
        words = plain_words(spoken_text(line), language)
        is_due = line["kind"] == "turn" or (line["kind"] == "cut_in" and line["at_s"] in stopped)
        is_over_it = line["kind"] == "turn" and any(map(call.stretches.overlaps, to_spans(line["speech"])))
        is_last = line["end_s"] > end_s - rules.LATE_TRANSCRIPT_S
        if is_due and words and not (is_over_it or is_last or spoken_text(line).startswith("Keys: ")):
            said += [(number, word) for word in words]
        else:
            said += [(number, None)] * (len(words) + 1 if words else _UNKNOWN_WORDS)
    heard = plain_words(" ".join(call.actions.heard), language)
    if not heard or len(said) * len(heard) > _MAX_PAIRS:
        return
    pairs = _aligned([word for _, word in said], heard)
    for number, own in grouped(pairs, lambda pair: said[pair[0]][0]).items():
        if said[own[0][0]][1] is not None:
            first = own[0][0]
            yield Hearing(
                call.lines[number],
                said=[word or "" for line, word in said if line == number],
                heard=[word for _, word, _ in own if word],
                errors=sum(is_added or word != said[place][1] for place, word, is_added in own),
                lost=[
                    place - first for place, word, is_added in own if not is_added and word != said[place][1]
                ],
            )


def _aligned(said: Sequence[str | None], heard: Sequence[str]) -> list[tuple[int, str | None, bool]]:
    """With the fewest edits. Each is a place in `said`, the word heard there, and whether that was added."""
    if not said:
        return []
    costs = [list(range(len(heard) + 1))]
    for word in said:
        above, row = costs[-1], [costs[-1][0] + (word is not None)]
        for j, other in enumerate(heard):
            row.append(
                min(above[j] + (word not in (None, other)), above[j + 1] + (word is not None), row[j] + 1)
            )
        costs.append(row)
    pairs: list[tuple[int, str | None, bool]] = []
    i, j = len(said), len(heard)
    while i or j:
        word = said[i - 1] if i else None
        if i and j and word is not None and costs[i][j] == costs[i - 1][j - 1] + (word != heard[j - 1]):
            i, j = i - 1, j - 1
            pairs.append((i, heard[j], False))
        elif i and costs[i][j] == costs[i - 1][j] + (word is not None):
            i -= 1
            pairs.append((i, None, False))
        elif i and j and word is None and costs[i][j] == costs[i - 1][j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, heard[j], False))
        else:
            j -= 1
            pairs.append((max(0, i - 1), heard[j], True))
    return pairs[::-1]
