"""A call as a dialogue to read: who said what, and how long the caller waited for each reply."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import inf

from talkover.calls.log import TRANSCRIPT, HeardEntry, LineEntry, TranscriptEntry, entries
from talkover.core import rules
from talkover.core.spans import Span, Timeline, to_spans
from talkover.platforms.log import Speaker
from talkover.scripts.markup import split_line
from talkover.suites.excluding import excluded
from talkover.suites.replies import REPLY, find_replies
from talkover.suites.scored import Said
from talkover.timeline.call import CallTimeline
from talkover.timeline.sounds import spoken
from talkover.timeline.words import discarded_s, played_words


def live_dialogue(call: CallTimeline) -> list[Said]:
    caller = [phrase for line in call.lines for phrase in _phrases(line)]
    caller = caller or [_said("caller", span) for span in call.caller]
    _add_what_the_agent_heard(caller, entries(call.events, TranscriptEntry))
    words = played_words(call.events, spoken(call.stretches), call.cuts)
    return _in_order([*caller, *_replies(call, words)])


def recorded_dialogue(call: CallTimeline) -> list[Said]:
    """It has no words, since a recording's are kept only if the user asks for them."""
    caller = [_said("caller", span) for span in call.caller]
    return _in_order([*caller, *_replies(call, words={})])


def bare_dialogue(caller: Sequence[Span], agent: Sequence[Span]) -> list[Said]:
    """For a call that was stored with none."""
    callers = [_said("caller", span) for span in to_spans(caller)]
    return _in_order([*callers, *(_said("agent", span) for span in to_spans(agent))])


def _said(speaker: Speaker, span: Span, text: str | None = None) -> Said:
    said = Said(speaker=speaker, start_s=round(span.start, 4), end_s=round(span.end, 4))
    if text:
        said["text"] = text
    return said


def _in_order(dialogue: Sequence[Said]) -> list[Said]:
    return sorted(dialogue, key=lambda said: said["start_s"])


def _phrases(line: LineEntry) -> Iterator[Said]:
    """One for each part between its pauses, since the agent may come in there."""
    spans = to_spans(line["speech"]) or [Span(line["at_s"], line["end_s"])]
    texts = _texts(line["text"]) if line["text"] else [""] * len(spans)
    if len(texts) != len(spans):
        spans, texts = [Span(spans[0].start, spans[-1].end)], [" ".join(texts)]
    for number, (span, text) in enumerate(zip(spans, texts, strict=True)):
        said = _said("caller", span, text)
        if number:
            said["goes_on"] = True
        elif line["kind"] != "turn":
            said["role"] = line["kind"]
        if not text:
            said["recording"] = line["item"]
        yield said


def _texts(line: str) -> list[str]:
    try:
        return list(split_line(line)[0])
    except ValueError:  # a model may have written it
        return [line]


def _add_what_the_agent_heard(caller: Sequence[Said], transcripts: Sequence[TranscriptEntry]) -> None:
    """To the speech whose words are not known."""
    next_starts = [*(said["start_s"] for said in caller[1:]), inf]
    of_the_caller = [entry for entry in transcripts if entry["speaker"] == "caller"]
    for said, until_s in zip(caller, next_starts, strict=False):
        heard = [entry["text"] for entry in of_the_caller if said["start_s"] <= entry["at_s"] < until_s]
        if heard and "text" not in said:
            said["text"], said["as_heard"] = " ".join(heard), True


def _replies(call: CallTimeline, words: Mapping[Span, str]) -> Iterator[Said]:
    """`words` are those of each stretch."""
    waits_ms, starts = _waits_ms(call), [stretch.start for stretch in call.stretches]
    recognised = Timeline(
        Span(entry["start_s"], entry["end_s"])
        for entry in entries(call.events, HeardEntry)
        if entry["source"] != TRANSCRIPT
    ).joined()
    for reply in call.replies:
        own = call.stretches[bisect_left(starts, reply.span.start) : bisect_left(starts, reply.span.end)]
        for part in _between_the_callers_lines(own, call.caller):
            text = " ".join(filter(None, map(words.get, part)))
            said = _said("agent", Span(part[0].start, part[-1].end), text)
            if text and any(map(recognised.overlaps, part)):
                said["recognised"] = True
            if discarded_s(call.events, part[-1]) >= rules.DISCARDED_S:
                said["cut_off"] = True
            if reply.role != "answer":
                said["role"] = reply.role
            if part[0].start in waits_ms:
                said["wait_ms"] = waits_ms[part[0].start]
            yield said


def _between_the_callers_lines(stretches: Sequence[Span], caller: Timeline) -> Iterator[list[Span]]:
    """A reply goes on after a backchannel, and that part is to be read after it."""
    for _, part in groupby(stretches, lambda stretch: caller.last_begun_before(stretch.start)):
        yield list(part)


def _waits_ms(call: CallTimeline) -> dict[float, float]:
    """Those that can be measured, by the start of the reply that ended each."""
    answers = {wait.reply.start: wait.answer.start for wait in call.waits if wait.reply and wait.answer}
    waits_ms = {}
    for moment in REPLY.scored(excluded(list(find_replies(call)), call)):
        waits_ms[moment["at_s"]] = moment["latency_ms"]
        if answer_ms := moment.get("answer_ms"):
            waits_ms[answers[moment["at_s"]]] = answer_ms
    return waits_ms
