"""The faults that only a conversation's answers show: a question that was skipped, or asked again."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

from talkover.calls.log import HeardEntry, LineEntry
from talkover.core.languages import LANGUAGES
from talkover.core.matching import LOOSE, has_phrase
from talkover.core.phrases import opens_with_no, opens_with_yes
from talkover.core.spans import Span
from talkover.core.tokens import sentences
from talkover.scripts.conversation import OTHERWISE, is_own_line
from talkover.suites.conversation.choosing import asks, is_same_question
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue, Given, words_of
from talkover.suites.conversation.kinds import CallEnding
from talkover.suites.conversation.meaning import SURE
from talkover.suites.faults.kinds import Fault, fault

_TAIL_S = 0.3  # the agent's last sound may ring on for this long under the start of an answer


def skipped_questions(dialogue: Dialogue, ending: CallEnding, stops_s: Collection[float]) -> Iterator[Fault]:
    """`stops_s` are the times of the stimuli that the agent stopped for."""
    has_ended = ending["ending"] in ("completed", "skipped")
    for id_ in dialogue.not_given:
        question = _question_for(id_, dialogue)
        if question and (sound := _sound_taken_for_answer(question, dialogue, has_ended)):
            yield _skipped(id_, question, sound) | {"agent_said": question["text"][:SHOWN_LETTERS]}
        elif has_ended and id_ in dialogue.missing:
            yield from _never_asked(id_, question, dialogue, stops_s)


def _question_for(id_: str, dialogue: Dialogue) -> HeardEntry | None:
    """The agent's last words that asked for this answer."""
    phrases, language = "|".join(dialogue.rules.get("when", {}).get(id_, [])), dialogue.rules["language"]
    for entry in reversed(dialogue.heard):
        for sentence in sentences(entry["text"]):
            if asks(sentence, language) and has_phrase(phrases, sentence, language, LOOSE):
                return entry
    return None


def _sound_taken_for_answer(question: HeardEntry, dialogue: Dialogue, has_ended: bool) -> LineEntry | None:
    """The caller's last sound before the agent went on, if it did."""
    next_answer_s = dialogue.next_answer_s(question["start_s"])
    if next_answer_s == math.inf and not has_ended:
        return None
    lines = dialogue.lines_between(-math.inf, next_answer_s)
    sounds = [line for line in lines if line["speech"][-1][1] > question["start_s"]]
    if not sounds or any(is_own_line(line["item"]) for line in sounds):  # we did not make the question out
        return None
    went_on = dialogue.heard_between(question["end_s"], next_answer_s)
    went_on_s = next(
        (entry["start_s"] for entry in went_on if entry["start_s"] > sounds[0]["at_s"]), math.inf
    )
    return [sound for sound in sounds if sound["at_s"] < went_on_s][-1]


def _never_asked(
    id_: str, question: HeardEntry | None, dialogue: Dialogue, stops_s: Collection[float]
) -> Iterator[Fault]:
    """It is placed where the script has it: after the answer before it."""
    order = list(dialogue.rules["expect"])
    earlier = order[: order.index(id_)]
    start_s = max((one.at_s for one in dialogue.given if one.id in earlier), default=0.0)
    end_s = dialogue.next_answer_s(start_s)
    lines, heard = dialogue.lines_between(start_s, end_s), dialogue.heard_between(start_s, end_s)
    if any(line["item"] == OTHERWISE for line in lines):  # it may have asked, in words that no `when` fits
        return
    if question:
        yield _skipped(id_, question, None) | {"agent_said": question["text"][:SHOWN_LETTERS]}
        return
    # The question may have been in the part of a reply that the caller cut off.
    cut = next((line for line in lines if line["kind"] == "cut_in" and line["at_s"] in stops_s), None)
    cut = cut or next((line for line in lines if line["at_s"] in stops_s), None)
    yield _skipped(id_, (heard or dialogue.heard[-1:])[0], cut)


def _skipped(id_: str, place: HeardEntry, sound: LineEntry | None) -> Fault:
    moment = fault("skipped_question", Span(place["start_s"], place["end_s"]))
    moment["answer"] = id_
    if sound:
        moment["taken_for_answer"], moment["due_to"] = _in_words(sound), "sound"
        moment["sound_s"] = sound["at_s"]
    return moment


def _in_words(sound: LineEntry) -> str:
    if sound["kind"] == "turn":
        return f"the rest of “{sound['item']}”, after its pause,"
    if not sound["text"]:
        return f"the recording “{sound['item']}”"
    return f"a noise ({sound['text']})" if sound["kind"] == "noise" else f"“{sound['text']}”"


def questions_asked_again(dialogue: Dialogue, stops_s: Collection[float]) -> Iterator[Fault]:
    last_use: dict[str, Given] = {}
    for use in dialogue.given:
        before, last_use[use.id] = last_use.get(use.id), use
        if not (before and before.line and (question := _question_before(use, dialogue))):
            continue
        text, language = words_of(question), dialogue.rules["language"]
        if not any(asks(sentence, language) for sentence in sentences(text)):
            continue
        if _is_our_doing(before.line, question, use, dialogue, stops_s):
            continue
        choices = [choice for one in (before, use) if (choice := dialogue.choice_of(one.id, one.at_s))]
        if choices and choices[-1]["by"] == "read_back":
            continue
        may_be_another = any(
            choice.get("confidence", 1) < SURE or "model" in choice["by"] for choice in choices
        )
        if (may_be_another or _fits_any_question(before.line)) and not _is_same_question(
            before, text, dialogue
        ):
            continue
        moment = fault("asks_again", Span(question[0]["start_s"], question[-1]["end_s"]))
        yield moment | {"answer": use.id, "agent_said": text[:SHOWN_LETTERS]}


def _question_before(use: Given, dialogue: Dialogue) -> list[HeardEntry]:
    """All that the agent said since the answer before."""
    return dialogue.heard_between(_answer_before_s(use, dialogue), use.at_s)


def _answer_before_s(use: Given, dialogue: Dialogue) -> float:
    return max((one.at_s for one in dialogue.given if one.at_s < use.at_s), default=0.0)


def _is_our_doing(
    first: LineEntry,
    question: Sequence[HeardEntry],
    again: Given,
    dialogue: Dialogue,
    stops_s: Collection[float],
) -> bool:
    """The first try met the agent's speech, or the agent asked in reply to something else of the caller's."""
    start_s, end_s = first["speech"][0][0], first["speech"][-1][1]
    if first["kind"] != "turn" or dialogue.heard_between(start_s + _TAIL_S, end_s):
        return True
    for line in dialogue.lines_between(_answer_before_s(again, dialogue), again.at_s):
        reply = [entry for entry in question if entry["start_s"] > line["at_s"]]
        is_a_turn = line["kind"] in ("turn", "cut_in") or line["at_s"] in stops_s
        if reply and (is_a_turn or _asks_to_repeat(words_of(reply), dialogue)):
            return True
    return False


def _asks_to_repeat(text: str, dialogue: Dialogue) -> bool:
    language = dialogue.rules["language"]
    return has_phrase(LANGUAGES[language].asks_to_repeat, text, language)


def _fits_any_question(line: LineEntry) -> bool:
    """A yes or a single key can rightly be given for two questions, and a recording may be either."""
    text = line["text"] or ""
    return opens_with_yes(text) or opens_with_no(text) or bool(re.fullmatch("Keys: .|", text))


def _is_same_question(before: Given, text: str, dialogue: Dialogue) -> bool:
    return is_same_question(words_of(_question_before(before, dialogue)), text, dialogue.rules["language"])
