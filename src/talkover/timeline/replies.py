"""Where each of the agent's replies begins and ends, and whether it is an answer."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from talkover.core import rules
from talkover.core.phrases import asks_to_wait, is_goodbye, is_holding_line, is_idle_prompt, is_transfer
from talkover.core.spans import Span, SpanIndex, Timeline
from talkover.timeline.acknowledgements import is_acknowledgement
from talkover.timeline.call import Reply, Turn


def find_replies(
    stretches: Sequence[Span],
    caller: Timeline,
    turns: Sequence[Turn],
    words: Callable[[Span], str | None],
    *,
    repeats: Sequence[Span] = (),
    holding: Sequence[Span] = (),
) -> list[Reply]:
    """`holding` has the speech that is known from elsewhere to ask the caller to wait, as from a script."""
    turn_ends, known = sorted(turn.end for turn in turns if not turn.ignored), SpanIndex(holding)
    repeated = Timeline(Span(start - rules.BLIP_S, end) for start, end in repeats).joined()

    def is_asked_for(before: Span, after: Span) -> bool:
        return bisect_right(turn_ends, after.start + rules.STOPPING_S) > bisect_left(turn_ends, before.start)

    def reply(span: Span, last: Span, text: str) -> Reply:
        if repeated.at(span.start):
            return Reply(span, "repeat", text or None)
        waits = asks_to_wait(text) or bool(known.first_overlap(last))
        if waits and (is_holding_line(text) or not asks_to_wait(text)):
            return Reply(span, "holding_line", text or None, asks_to_wait=True)
        is_prompt = is_idle_prompt(text) and span.duration <= rules.LONGEST_HOLDING_LINE_S
        return Reply(span, "idle_prompt" if is_prompt else "answer", text or None, waits)

    replies: list[Reply] = []
    for before, stretch in pairwise([Span(0, 0), *stretches]):
        span, text = stretch, words(stretch) or ""
        goes_on = stretch.start - before.end <= rules.REPLY_PAUSE_S and not is_asked_for(before, stretch)
        is_alike = bool(repeated.at(stretch.start)) == bool(repeated.at(before.start))
        if replies and goes_on and is_alike and not replies[-1].asks_to_wait:
            begun = replies.pop()
            span, text = Span(begun.span.start, stretch.end), f"{begun.words or ''} {text}".strip()
        replies.append(reply(span, stretch, text))
    return _with_guesses(replies, caller)


def came_back_by_itself(reply: Span, following: Span) -> bool:
    """The sign of a holding line where no words tell, for two replies with no caller between them."""
    least_s = max(rules.SHORTEST_ANSWER_S, rules.ANSWER_TIMES_LONGER * reply.duration)
    return (
        reply.duration <= rules.LONGEST_HOLDING_LINE_S
        and following.start - reply.end > rules.REPLY_PAUSE_S
        and following.duration >= least_s
    )


def led_nowhere(stretches: Timeline, caller: Timeline) -> Iterator[Span]:
    """Short replies that nobody followed up, until the caller prompted the agent and got a longer one.

    A caller who had asked for time comes back with more than a prompt.
    """
    for reply, following in pairwise(stretches):
        prompt = caller.first_from(reply.end + rules.STOPPING_S)
        if (
            prompt
            and reply.end + rules.LONGEST_THINKING_S <= prompt.start < following.start
            and prompt.duration <= rules.LONGEST_ACKNOWLEDGEMENT_S
            and came_back_by_itself(reply, following)
        ):
            yield reply


def _with_guesses(replies: list[Reply], caller: Timeline) -> list[Reply]:
    """From the last one back, since one holding line may follow another. A bare "okay" may be one too."""
    answer = None  # that came unasked after the reply in hand
    for i in reversed(range(len(replies) - 1)):
        reply, following = replies[i : i + 2]
        between = Span(reply.span.end - rules.UNBROKEN_S, following.span.start)
        if caller.overlaps(between) or following.role in ("idle_prompt", "repeat"):
            answer = None
        elif following.role == "answer":
            answer = following.span
        is_open = reply.role == "answer" and (not reply.words or is_acknowledgement(reply.words.split()))
        if is_open and answer and came_back_by_itself(reply.span, answer):
            replies[i] = reply._replace(role="holding_line", asks_to_wait=True, is_guessed=True)
    return replies


def with_the_same_lines(replies: Sequence[Reply]) -> list[Reply]:
    """A live caller may have spoken too soon after a line that proved elsewhere to be a holding line."""
    lengths_s = [reply.span.duration for reply in replies if reply.is_guessed]

    def is_the_same(reply: Reply) -> bool:
        is_open = reply.role == "answer" and not reply.words
        return is_open and any(abs(reply.span.duration - other) <= rules.SAME_LINE_S for other in lengths_s)

    return [reply._replace(role="holding_line") if is_the_same(reply) else reply for reply in replies]


def pauses(stretches: Sequence[Span], caller: Timeline) -> Iterator[tuple[Span, Span]]:
    """Each pause within a reply, with the stretch after it.

    The caller did not cause it. They stayed silent in it, or gave the agent no gap to take for their end.
    """
    phrases = caller.joined(rules.UNBROKEN_S)
    for before, after in pairwise(stretches):
        pause, last = Span(before.end, after.start), phrases.last_begun_before(after.start)
        if pause.duration > rules.REPLY_PAUSE_S:
            continue
        if last and pause.start < last.start and pause.end < last.end:
            last = phrases.last_begun_before(last.start)
        if not last or last.end < max(before.start, before.end - rules.STOPPING_S):
            yield pause, after


def spoken_into(stretches: Sequence[Span], caller: Timeline) -> list[Span]:
    """The stretches that go on with a reply, where the caller began in its pause."""
    return [after for pause, after in pauses(stretches, caller) if caller.overlaps(pause)]


def took_its_leave_s(replies: Sequence[Reply]) -> float | None:
    """The end of its last reply, if that is a goodbye or a transfer."""
    text = replies[-1].words if replies else None
    return replies[-1].span.end if text and (is_goodbye(text) or is_transfer(text)) else None
