"""From a recorded call to a conversation, whose answers are the real caller's lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from talkover.audio.transcribe import Word, words_in
from talkover.core.errors import InputError
from talkover.core.languages import LANGUAGES
from talkover.core.matching import has_phrase, normal_words
from talkover.core.phrases import is_goodbye, is_idle_prompt
from talkover.core.spans import Span, Timeline, to_spans
from talkover.core.tokens import sentences
from talkover.suites.conversation.choosing import asks, is_same_question, question_in
from talkover.suites.conversation.stored_turns import as_line, as_phrase
from talkover.suites.faults.kinds import faults_in, span_of
from talkover.suites.recorded.kinds import Overlap
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.recorded.word_faults import asks_the_same

Keys = dict[str, Any]

_MAX_ANSWERS, _MAX_STIMULI = 100, 10
_LONGEST_PAUSE_S = 3.5  # within one line. What a caller says after a longer one only prods a silent agent


@dataclass
class _Exchange:
    asked: str  # the agent's words
    turn: Span
    stimuli: list[tuple[Overlap, float]] = field(default_factory=list)  # each with its offset into the reply


def as_conversation(call: RecordedCall, name: str) -> tuple[Keys, dict[str, Span]]:
    """The script's keys, and where in the call each of its clips lies. Raises InputError."""
    words = {side: [Word(*word) for word in own] for side, own in call["words"].items()}
    exchanges = list(_exchanges(call, words["agent"]))
    script: Keys = {"answers": []}
    clips: dict[str, Span] = {}

    def line(span: Span) -> Keys:
        clips[file := f"{name}-{len(clips) + 1:02}.flac"] = span
        text = as_line(_text(words["caller"], span))
        return {"caller": text, "audio": file} if normal_words(text) else {"audio": file}

    if exchanges and not exchanges[0].asked:
        script = {"pick_up": [line(exchanges.pop(0).turn)], **script}
    step: tuple[_Exchange, Keys] | None = None  # the last question that was new, and its answer
    loops = Timeline(map(span_of, faults_in(call["moments"], "asks_again")))
    for exchange in exchanges[:_MAX_ANSWERS]:
        if not normal_words(phrase := as_phrase(question_in(exchange.asked, "en"))):
            continue
        is_again = step and asks_the_same(step[0].asked, exchange.asked)
        if (
            step
            and is_again
            and loops.overlaps(Span(exchange.turn.start - _LONGEST_PAUSE_S, exchange.turn.end))
        ):
            # With no answer of its own, an agent that still asks again gets that fault.
            if not has_phrase(LANGUAGES["en"].asks_to_repeat, phrase):
                step[1]["when"] = list(dict.fromkeys([*step[1]["when"], phrase]))
            continue
        answer: Keys = {"id": f"line-{len(script['answers']) + 1}", "when": [phrase], **line(exchange.turn)}
        # A mended agent need not ask twice, or prod the caller.
        same = [other for other in script["answers"] if is_same_question(other["when"][0], phrase, "en")]
        for other in same[-1:]:
            other["once"] = True
        if same or is_again or is_idle_prompt(phrase) or not asks(question_in(exchange.asked, "en"), "en"):
            answer["optional"] = True
        else:
            step = exchange, answer
        if stimuli := exchange.stimuli[:_MAX_STIMULI]:
            answer["then"] = [
                {**line(_span(moment)), "kind": moment["kind"], "offset_s": round(offset_s, 2)}
                for moment, offset_s in stimuli
            ]
        script["answers"].append(answer)
    if not script["answers"]:
        raise InputError(
            "the caller answers nothing that the agent is heard to say, so there is no conversation."
        )
    last = sentences(_text(words["agent"], Span(exchanges[-1].turn.start, call["duration_s"])))
    if goodbyes := [as_phrase(sentence) for sentence in last if is_goodbye(sentence)]:
        script["until"] = [goodbyes[-1], "goodbye"]
    return {**script, "probes": "off"}, clips


def _text(words: list[Word], span: Span) -> str:
    return " ".join(word.text for word in words_in(words, span))


def _span(moment: Overlap) -> Span:
    return Span(moment["at_s"], moment["at_s"] + moment["duration_s"])


def _exchanges(call: RecordedCall, agent_words: list[Word]) -> Iterator[_Exchange]:
    """A sound over the agent's speech is a stimulus, unless it answers a question that had been asked."""
    agent = Timeline(to_spans(call["agent"]))
    overlaps = {m["at_s"]: m for m in call["moments"] if m["kind"] == "cut_in" or m["kind"] == "backchannel"}
    last, heard_to_s = None, 0.0
    for stretch in to_spans(call["caller"]):
        asked = _text(agent_words, Span(heard_to_s, stretch.end))
        reply = agent.first_from(last.turn.end if last else 0.0)
        if (overlap := overlaps.get(stretch.start)) and not asked.endswith("?"):
            if last and reply and reply.start < stretch.start and not overlap.get("dropped"):
                last.stimuli.append((overlap, stretch.start - reply.start))
        elif last and not asked:
            if stretch.start - last.turn.end <= _LONGEST_PAUSE_S:
                last.turn = Span(last.turn.start, stretch.end)
        else:
            yield from [last] if last else []
            last, heard_to_s = _Exchange(asked, stretch), stretch.end
    yield from [last] if last else []
