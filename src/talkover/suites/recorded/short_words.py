"""Words for only those short stretches whose meaning timing cannot tell."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import inf

from talkover.audio.pcm import resample, to_samples
from talkover.audio.sides import Part
from talkover.audio.speech import RATE
from talkover.audio.talk import Talk
from talkover.audio.transcribe import Word, load_live, quick_text
from talkover.core.errors import InputError
from talkover.core.rules import BLIP_S, Rules
from talkover.core.spans import Span, SpanIndex, join
from talkover.timeline.acknowledgements import is_telling
from talkover.timeline.from_log import spread

DEFAULT_MODEL = "openai/whisper-tiny"

WORKERS = min(4, os.cpu_count() or 1)  # they share one copy of the model
_MARGIN_S = 0.1
_SHORTEST_S = 0.15
_LONGEST_S = (2.0, 3.5)  # of the caller's, and of the agent's, whose holding lines are longer
_SAME_SIDE_GAP_S = 2.0
_HELLO_S, _PROMPT_S, _PROMPT_AFTER_S = 1.5, 4.0, 6.0
_LAST_WORDS_S = (2.0, 5.5)  # the least and the most


def short_words_model(model: str | None, language: str) -> str:
    """From a command's options. It is loaded now, so that a wrong name is one error and not one a file."""
    if language.lower() != "en":
        raise InputError("--transcribe-short knows only English phrases. Use --transcribe for other words.")
    load_live(model := model or DEFAULT_MODEL, "en", WORKERS)
    return model


def short_words(
    part: Part, talks: Sequence[Talk], rules: Rules, model: str, threads: int
) -> list[list[Word]]:
    """The caller's and the agent's, on the call's clock."""

    def text(job: tuple[int, Span]) -> str:
        side, (start, end) = job
        first, last = (to_samples(max(0.0, t), part.rate) for t in (start - _MARGIN_S, end + _MARGIN_S))
        return quick_text(resample(talks[side].samples[first:last], part.rate, RATE), model, "en", WORKERS)

    jobs = [
        (side, stretch)
        for side, stretch in _unclear(
            talks[0].speech, talks[1].speech, rules, len(talks[0].samples) / part.rate
        )
        if part.own.start <= part.start_s + stretch.start < part.own.end
    ]
    words: list[list[Word]] = [[], []]
    with ThreadPoolExecutor(threads) as pool:
        for (side, stretch), said in zip(jobs, pool.map(text, jobs), strict=True):
            if stretch.duration < rules.backchannel_s and not is_telling(said):
                continue
            own = _once([word for word in said.split() if any(map(str.isalnum, word))])
            words[side] += spread(own, stretch.shift(part.start_s))
    return words


def _once(words: list[str]) -> list[str]:
    """Whisper fills a short window by saying the same words again."""
    plain = [word.lower().strip(".,!?") for word in words]
    return words[: next((n for n in range(1, len(words)) if plain[n:] == plain[:-n]), len(words))]


def _unclear(
    caller: Sequence[Span], agent: Sequence[Span], rules: Rules, duration_s: float
) -> Iterator[tuple[int, Span]]:
    """Each side's short sounds over the other, its last words before a long silence, and the agent's last."""
    sides = [join(speech, rules.join_s) for speech in (caller, agent)]
    speaking = SpanIndex(Span(start, end + rules.late_backchannel_s) for start, end in sides[1])
    asking = SpanIndex(sides[0])
    in_order = sorted((s, side) for side, own in enumerate(sides) for s in own if s.duration >= _SHORTEST_S)
    quiet_from_s = -inf
    for number, (stretch, side) in enumerate(in_order):
        later = (in_order[i] for i in range(number + 1, len(in_order)))
        after, next_side = next(
            ((s, own) for s, own in later if s.end > stretch.end and s.duration >= BLIP_S),
            (Span(duration_s, duration_s), -1),
        )
        quiet_from_s = max(quiet_from_s, stretch.end)
        gap_s = after.start - stretch.end if stretch.end == quiet_from_s else 0.0
        is_long = gap_s >= (
            min(_SAME_SIDE_GAP_S, rules.dead_air_s) if side == next_side else rules.dead_air_s
        )
        may_take_its_leave = side and stretch == sides[1][-1] and next_side == 0
        if stretch.duration < _LONGEST_S[side]:
            is_over = (asking if side else speaking).strictly_holds(stretch.start)
            if (
                is_long
                or may_take_its_leave
                or (is_over and (not side or stretch.duration < rules.backchannel_s))
            ):
                yield side, stretch
        elif may_take_its_leave or (side and is_long and _may_follow_a_holding_line(after, next_side, gap_s)):
            yield side, _last_words(stretch, agent)


def _may_follow_a_holding_line(after: Span, side: int, gap_s: float) -> bool:
    """The caller's "hello?" may, or the agent's answer. Its late "are you still there?" does not."""
    if side == 1:
        return gap_s < _PROMPT_AFTER_S or after.duration >= _PROMPT_S
    return after.duration < _HELLO_S and (side == 0 or gap_s >= _PROMPT_AFTER_S)


def _last_words(stretch: Span, speech: Sequence[Span]) -> Span:
    """The end of a long stretch, from a pause if it has one there."""
    latest_s, earliest_s = (max(stretch.start, stretch.end - seconds) for seconds in _LAST_WORDS_S)
    starts = (span.start for span in speech if earliest_s <= span.start <= latest_s)
    return Span(next(starts, earliest_s), stretch.end)
