"""The faults that a recording's words show: a loop, an answer given twice, and a transfer to nobody."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from talkover.audio.transcribe import words_in
from talkover.core import rules
from talkover.core.languages import LANGUAGES
from talkover.core.matching import has_phrase, normal_words
from talkover.core.phrases import is_goodbye, is_idle_prompt, is_transfer, wraps_up
from talkover.core.spans import Span
from talkover.core.tokens import sentences
from talkover.suites.conversation.choosing import asks, is_same_question
from talkover.suites.conversation.stated import values_in
from talkover.suites.faults.kinds import Fault, fault
from talkover.timeline.call import CallTimeline, Reply, ToolRun

_LOOP = 3  # askings. A second is how anyone mends a mishearing
_ALIKE = 0.6  # the share of the shorter one's telling words that two sentences have in common
_LEAST_WORDS, _LEAST_IN_AN_ANSWER = 3, 2  # telling ones, of the agent's and of the caller's
_PLAIN_WORDS = frozenset(
    normal_words(
        "a an the and or but so to of for in on at with by from as is are was were be been am do does did "
        "have has had will would shall should can could may might i me my we us our you your it its this "
        "that these there here what what's which who when where how please just again also now then not "
        "no yes okay sure sorry thanks thank great got get give tell provide share say repeat need like "
        "want know let help today right correct confirm i'm i'll i've you're it's that's until"
    )
)
_OFFERS_MORE = "anything else|something else|anything more|other questions|will that be all"
_CALLER_ASKS_AGAIN = f"{LANGUAGES['en'].asks_to_repeat}|what was that|pardon|repeat that"
_DEAD_ENDS = "in service|cannot be completed|been disconnected|mailbox|after the tone|currently closed"
_INSIDE_TRANSFER = re.compile("agent|assistant|fund|money|balance|prescription")  # or no transfer of a call


class _Turn(NamedTuple):
    """All that the agent said between two of the caller's turns."""

    span: Span
    text: str
    after: str  # what the caller had said


def _question(said: str) -> str:
    return " ".join(one for one in sentences(said) if asks(one, "en") and not is_idle_prompt(one))


def word_faults(call: CallTimeline) -> Iterator[Fault]:
    if call.has_all_words:
        turns = list(_turns(call))
        yield from list(_loops(turns)) or _same_answers(turns)
        yield from _answers_given_twice(call)
        yield from _failed_transfer(call)


def _caller_said(call: CallTimeline, span: Span) -> str:
    return " ".join(word.text for word in words_in(call.caller_words, span))


def _turns(call: CallTimeline) -> Iterator[_Turn]:
    turn = None
    for reply in (reply for reply in call.replies if reply.words):
        said = _caller_said(call, Span(turn.span.end if turn else 0.0, reply.span.start))
        if turn and not said:
            turn = turn._replace(
                span=Span(turn.span.start, reply.span.end), text=f"{turn.text} {reply.words}"
            )
        else:
            yield from [turn] if turn else []
            turn = _Turn(reply.span, reply.words or "", said)
    yield from [turn] if turn else []


def _telling(text: str) -> set[str]:
    return {word.removesuffix("s") for word in normal_words(text) if word not in _PLAIN_WORDS}


def _are_alike(one: str, other: str, least_words: int = 1) -> bool:
    first, second = _telling(one), _telling(other)
    fewest = min(len(first), len(second))
    return fewest >= least_words and len(first & second) >= _ALIKE * fewest


def _loops(turns: Sequence[_Turn]) -> Iterator[Fault]:
    run: list[_Turn] = []
    for turn in [*turns, _Turn(Span(0, 0), "", "")]:
        if run and has_phrase(_CALLER_ASKS_AGAIN, turn.after):
            continue
        if run and asks_the_same(run[0].text, turn.text):
            run.append(turn)
            continue
        if len(run) >= _LOOP:
            moment = fault("asks_again", Span(run[1].span.start, run[-1].span.end))
            yield moment | {"turns": len(run), "agent_said": _question(run[0].text)}
        question = _question(turn.text)
        run = [turn] if question and not has_phrase(_OFFERS_MORE, question) else []


def _same_answers(turns: Sequence[_Turn]) -> Iterator[Fault]:
    """A caller who must give one answer again and again is in a loop, however the question is worded."""
    answered = [
        (place, turn, then.after)
        for place, (turn, then) in enumerate(pairwise(turns))
        if turn.text.endswith("?") and len(_telling(then.after)) >= _LEAST_IN_AN_ANSWER
    ]
    for _, _, answer in answered:
        askings = {place: turn for place, turn, other in answered if _share_most(answer, other)}
        if len(asked := list(askings.values())) < _LOOP or has_phrase(_OFFERS_MORE, asked[-1].text):
            continue
        is_in_a_row = max(askings) - min(askings) < len(asked)
        is_alike = all(asks_the_same(asked[0].text, turn.text) for turn in asked[1:])
        if is_alike or (is_in_a_row and not _asks_for_parts(asked)):
            moment = fault("asks_again", Span(asked[1].span.start, asked[-1].span.end))
            yield moment | {"turns": len(asked), "agent_said": _question(asked[0].text)}
            return


def _share_most(one: str, other: str) -> bool:
    """Of the telling words of each."""
    first, second = _telling(one), _telling(other)
    return len(first & second) >= _ALIKE * max(1, len(first), len(second))


def _asks_for_parts(asked: Sequence[_Turn]) -> bool:
    """As for a first name, a last name and a full name, which may all get one answer."""
    return any(
        _telling(_question(one.text)) & _telling(_question(other.text)) for one, other in pairwise(asked)
    )


def asks_the_same(first: str, then: str) -> bool:
    """Not for another value, or after an answer of its own, as in "It is $5. Which item next?"."""
    question, new = _question(then), _telling(then) - _telling(first)
    if has_phrase(LANGUAGES["en"].asks_to_repeat, question) and not _telling(question) & new:
        return True
    values = [{stated.words for stated in values_in(text, "en")} for text in (first, then)]
    if not question or values[1] - values[0]:
        return False
    one, other = _telling(_question(first)), _telling(question)
    if not (one and other):  # such as "Is that right?"
        return is_same_question(first, then, "en")
    return len(one & other) >= _ALIKE * min(len(one), len(other)) and not (one - other and other - one)


def _answers_given_twice(call: CallTimeline) -> Iterator[Fault]:
    """With no sound of the caller's between them. A question alone may rightly be asked again."""
    known = call.spans_of("repeated_reply")
    answers = [reply for reply in call.replies if reply.role == "answer" and reply.words]
    pairs = [(before, reply) for before, reply in pairwise(answers) if _follows_at_once(before, reply, call)]
    for before, reply in [*pairs, *(halves for reply in answers if (halves := _halves(reply)))]:
        if _says_the_same(before.words or "", reply.words or "") and not known.overlaps(reply.span):
            yield fault("repeated_reply", reply.span)


def _follows_at_once(before: Reply, reply: Reply, call: CallTimeline) -> bool:
    is_soon = reply.span.start - before.span.end < rules.LONGEST_PAUSE_S
    return is_soon and not call.caller.overlaps(Span(before.span.start, reply.span.start))


def _halves(reply: Reply) -> tuple[Reply, Reply] | None:
    """Of one that goes on after a question, or whose sentences come round again."""
    said = sentences(reply.words or "")
    cut = next((n + 1 for n, one in enumerate(said[:-1]) if one.endswith("?")), len(said) // 2)
    first, second = " ".join(said[:cut]), " ".join(said[cut:])
    if not (first.endswith("?") or _telling(second) <= _telling(first) or _share_most(first, second)):
        return None
    at_s = reply.span.start + reply.span.duration * len(first) / len(first + second)
    return reply._replace(words=first), reply._replace(span=Span(at_s, reply.span.end), words=second)


def _says_the_same(one: str, other: str) -> bool:
    def parted(text: str) -> tuple[str, str]:
        said = sentences(text)
        return " ".join(s for s in said if not s.endswith("?")), " ".join(s for s in said if s.endswith("?"))

    (told, asked), (told_again, asked_again) = parted(one), parted(other)
    if not (_telling(told) and _telling(told_again)) or has_phrase(LANGUAGES["en"].asks_to_repeat, other):
        return False
    if asked and asked_again:
        both_offer_more = all(has_phrase(_OFFERS_MORE, question) for question in (asked, asked_again))
        return both_offer_more or _are_alike(asked, asked_again) or _are_alike(told, told_again, _LEAST_WORDS)
    values = [{stated.words for stated in values_in(text, "en")} for text in (told, told_again)]
    return _are_alike(told, told_again, _LEAST_WORDS) and not values[1] - values[0]


def _is_a_transfer(run: ToolRun) -> bool:
    name = (run.name or "").lower()
    return "transfer" in name and not _INSIDE_TRANSFER.search(name)


def _failed_transfer(call: CallTimeline) -> Iterator[Fault]:
    runs = [run for run in call.actions.tools if _is_a_transfer(run)]
    promises = [reply for reply in call.replies if any(map(is_transfer, sentences(reply.words or "")))]
    if call.ending == "failed_transfer" or (
        runs and runs[-1].status == "error" and call.ending != "transfer"
    ):
        ends_s = [run.span.end for run in runs] or [reply.span.end for reply in promises or call.replies]
        at_s = min(max(ends_s, default=0.0), call.duration_s)
        yield fault("failed_transfer", Span(at_s, at_s))
    elif promises and _reached_nobody(promises[-1], call, has_run=bool(runs)):
        yield fault("failed_transfer", Span(promises[-1].span.end, call.duration_s))


def _reached_nobody(promise: Reply, call: CallTimeline, *, has_run: bool) -> bool:
    """A recording that just ends shows nothing, and one may lack the far side."""
    later = [reply for reply in call.replies if reply.span.start > promise.span.end]
    if any(wait.answer for wait in call.waits if later and wait.turn.start > later[0].span.start):
        return False  # someone talks with the caller
    if later:
        rest = Span(later[-1].span.start, call.duration_s)
        if not call.caller.overlaps(rest):  # a recording, such as "not in service", which no log has
            return (not later[-1].words and later[-1].span.duration >= rules.LEAST_VOICE_S) or _is_a_dead_end(
                later
            )
        is_left = not wraps_up(_caller_said(call, rest))
        return _is_a_dead_end(later) or (is_goodbye(later[-1].words or "") and is_left)
    if call.ending == "transfer":
        return False
    if call.ending in ("agent", "error", "other") and not has_run:
        return True
    said = _caller_said(call, Span(promise.span.end + rules.AFTER_HOLDING_LINE_S, call.duration_s))
    calls_out = is_idle_prompt(said) or has_phrase("hello|anyone there|anybody there", said)
    has_waited = call.duration_s - promise.span.end >= rules.GONE_SILENT_S
    return has_waited and (calls_out or (call.ending is not None and not has_run))


def _is_a_dead_end(replies: Sequence[Reply]) -> bool:
    return any(has_phrase(_DEAD_ENDS, reply.words or "") for reply in replies)
