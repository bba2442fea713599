"""A model's line that would fail the call, however well the agent does: it gives up, withholds or loops."""

import re
from collections.abc import Collection, Sequence

from talkover.core.matching import has_phrase
from talkover.core.phrases import opens_with_no, opens_with_yes, wraps_up
from talkover.scripts.conversation import Conversation
from talkover.suites.conversation.choosing import asks, is_same_question, question_in

_GIVES_UP = re.compile(
    r"(?i)\b(?:never ?mind|forget (?:about )?it|changed my mind|call (?:you )?(?:back|again|later)"
    r"|(?:have|got|need) to go|no longer (?:need|want)|(?:don't|do not) (?:need|want) .*any ?more)\b"
)
_DOES_NOT_KNOW = re.compile(
    r"(?i)\b(?:(?:don't|do not|can't|cannot|won't|rather not) (?:have|know|say|tell|give|share|provide"
    r"|remember)|not sure)\b"
)
_OPEN_QUESTION = re.compile(r"(?i)\b(?:what|which|who|when|where|how|tell me|give me|(?:have|get) your)\b")
_LETS_IT_END = re.compile(
    r"(?i)\b(?:else|other|more|further|not|cannot|unable|unfortunately|afraid|sorry|no)\b|n't\b"
)
_USES = 2  # of one line, before another is a loop


def shirks(
    line: str, states: Collection[str], script: Conversation, said: Sequence[tuple[str, str]]
) -> str | None:
    """How it does, as the model is told. `states` are the names of the facts in the line.

    A caller may well give up on an agent that refuses, or repeat itself to one that goes round.
    """
    language = script.language
    *exchanges, (turn, _) = _exchanges(said)
    earlier = [(question_in(asked, language), answer) for asked, answer in exchanges]
    question = question_in(turn, language)
    if not asks(question, language):
        return None
    wanted = [name for name in script.facts if _asks_for(name, question, language)]
    if wanted and not states and _DOES_NOT_KNOW.search(line):
        return f"it kept back the fact “{wanted[0]}”"
    is_open = (
        bool(_OPEN_QUESTION.search(question))
        if language == "en"
        else not (opens_with_yes(line) or opens_with_no(line))
    )
    is_new = not any(is_same_question(asked, question, language) for asked, _ in earlier)
    ends_it = _GIVES_UP.search(line) or (is_open and wraps_up(line) and not states)
    if language == "en" and ends_it and is_new and not _LETS_IT_END.search(turn):
        return f"it gave up when the business asked “{question}”"
    answered = [asked for asked, answer in earlier if answer == line]
    is_beside_the_point = is_open and set(wanted).isdisjoint(states)
    if (
        len(answered) >= _USES
        and is_beside_the_point
        and not is_same_question(answered[0], question, language)
    ):
        return f"it only repeated itself when the business asked “{question}”"
    return None


def _asks_for(fact: str, question: str, language: str) -> bool:
    name = fact.replace("_", " ")
    return has_phrase(f"your {name}|which {name}|what {name}", question, language, 0)


def _exchanges(said: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each turn of the agent's, with the caller's line after it. The last has none yet."""
    exchanges, turn = [], ""
    for speaker, text in said:
        if speaker == "assistant":
            turn = f"{turn} {text}".strip()
        else:
            exchanges.append((turn, text))
            turn = ""
    return [*exchanges, (turn, "")]
