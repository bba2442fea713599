"""Which answer an agent's words ask for, by a small local model, or that none fits."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from talkover.core.errors import InputError
from talkover.models.encoder import Encoder, load_encoder
from talkover.scripts.conversation import Answer, Conversation
from talkover.scripts.markup import split_line

NO_MODEL = "none"
SURE = 0.9  # of a guess's confidence

# The model was trained with these two: how a likeness becomes a chance, and the likeness of no answer.
_SHARPNESS, _NO_ANSWER = 20.0, 0.4
# These two were tuned on tools/meaning/tuning.
_LEAST_CONFIDENCE = 0.5
_ASKED_AGAIN = 0.25  # how likely a question for an earlier answer is, beside one for a new answer
_PHRASES_AT_ONCE, _LINE_LETTERS = 3, 200


class Guess(NamedTuple):
    answer: Answer
    confidence: float


class Meaning:
    def __init__(self, script: Conversation, encoder: Encoder) -> None:
        self._answers, self._encoder = script.answers, encoder
        described = [list(_descriptions(answer)) for answer in script.answers]
        self._vectors = encoder.encode([text for texts in described for text in texts])
        self._starts = np.cumsum([0, *map(len, described[:-1])])

    def guess(self, text: str, given: Sequence[str], spent: Collection[str]) -> Guess | None:
        """`given` are the ids of the answers so far, and `spent` those that cannot be given again."""
        [vector] = self._encoder.encode([text])
        likeness = np.maximum.reduceat(np.einsum("ij,j", self._vectors, vector), self._starts)
        earlier = set(given) - set(given[-1:])  # the last is often asked for again
        priors = [0 if a.id in spent else _ASKED_AGAIN if a.id in earlier else 1 for a in self._answers]
        odds = np.exp(_SHARPNESS * (likeness - _NO_ANSWER)) * priors
        # Answers that take turns at one question do not make each other less likely.
        best = self._answers[int(odds.argmax())]
        own = [bool(set(answer.when) & set(best.when)) for answer in self._answers]
        confidence = float(odds[own].sum() / (1 + odds.sum()))
        if confidence < _LEAST_CONFIDENCE:
            return None
        in_turn = (a for a in compress(self._answers, own) if a.once and a.id not in spent)
        return Guess(next(in_turn, best), confidence)


def meaning_for(script: Conversation, model: str | None, warn: Callable[[str], object]) -> Meaning | None:
    """`model` is the user's setting. Without one, a script still plays where the model cannot be had."""
    if model == NO_MODEL or script.language != "en" or not script.answers:
        return None
    try:
        return Meaning(script, load_encoder(model))
    except InputError as error:
        if model:
            raise
        warn(f"The caller went by phrases alone, as --meaning-model none has it do. {error}")
        return None


def _descriptions(answer: Answer) -> Iterator[str]:
    """In the form that the model was trained on."""
    phrases = [phrase.rstrip(".?") for phrase in "|".join(answer.when).split("|")]
    line = " ".join(split_line(answer.caller)[0]).replace("$", "") if answer.caller else ""
    for first in range(0, len(phrases), _PHRASES_AT_ONCE):
        yield f"{'? '.join(phrases[first : first + _PHRASES_AT_ONCE])}? {line[:_LINE_LETTERS]}"
