"""Whether the agent said what the script expects, and nothing that it forbids."""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import cast

from talkover.calls.log import TRANSCRIPT, HeardEntry, LineEntry
from talkover.core.expecting import mentions, says
from talkover.scripts.outcomes import filled, variables_in
from talkover.suites.conversation.dialogue import SHOWN_LETTERS, Dialogue, Given, words_of
from talkover.suites.conversation.kinds import EXPECTATION, NOT_PICKED, NOT_REACHED, Expectation, Probe
from talkover.suites.moment import Moment


def expectations(script: str, dialogue: Dialogue, end_s: float) -> Iterator[Moment]:
    for id_, expected in dialogue.rules["expect"].items():
        if expected:
            yield _unless_unpicked(_of_answer(script, id_, dialogue, end_s), dialogue)
    for number, phrase in enumerate(dialogue.rules["call_expect"], 1):
        moment = _expected_of_call(
            f"call:expect-{number}", filled(phrase, dialogue.values()), dialogue, end_s
        )
        yield _unless_unpicked(moment, dialogue)
    for number, phrase in enumerate(dialogue.rules["never"], 1):
        moment = _forbidden(f"call:never-{number}", filled(phrase, dialogue.values()), dialogue, end_s)
        yield _unless_unpicked(moment, dialogue)


def _unless_unpicked(moment: Moment, dialogue: Dialogue) -> Moment:
    """A `$name` that is left in a phrase cannot be checked, if the caller could not make out the options."""
    picks = dialogue.rules.get("picks", {})
    names = (name for m in EXPECTATION.scored([moment]) for name in variables_in(m["expected"]))
    is_unknown = any(name in picks and picks[name] not in dialogue.not_given for name in names)
    return {**moment, "dropped": NOT_PICKED} if is_unknown else moment


def of_call(id_: str, phrase: str, at_s: float, *, met: bool, probed: bool) -> Expectation:
    return Expectation(
        kind="expectation",
        id=id_,
        at_s=at_s,
        answer=None,
        pairing=0,
        expected=[phrase],
        forbidden=False,
        met=met,
        agent_said="",
        probe="several" if probed else "none",
    )


def _of_answer(script: str, id_: str, dialogue: Dialogue, end_s: float) -> Moment:
    """Only an answer's first use counts, since that has the probes. A second try does not make up for it."""
    expected = dialogue.rules["expect"][id_]
    missed = Expectation(
        kind="expectation",
        id=f"expect:{id_}",
        at_s=end_s,
        answer=id_,
        pairing=zlib.crc32(f"{script} {id_}".encode()),
        expected=[filled(phrase, dialogue.values()) for phrase in expected],
        forbidden=False,
        met=False,
        agent_said="",
        probe="none",
    )
    if id_ in dialogue.missing:
        return missed | {"reached": False}
    if not (first := next((one for one in dialogue.given if one.id == id_), None)):
        return Moment(kind="expectation", id=missed["id"], at_s=None, dropped=NOT_REACHED)
    until_s = dialogue.next_answer_s(first.at_s)
    stimuli = dialogue.lines_between(first.at_s, until_s)
    if any("aimed_at" in line for line in stimuli):  # it may rightly ask again before it goes on
        until_s = math.inf
    reply = dialogue.heard_between(first.at_s, until_s)
    expected = [filled(phrase, dialogue.values(until_s)) for phrase in expected]
    found = {
        "expected": expected,
        "at_s": first.line["end_s"] if first.line else first.at_s,
        "text": first.line["text"] if first.line else None,
        "met": all(_has_said(phrase, reply, dialogue.rules["language"]) for phrase in expected),
        "agent_said": words_of(reply)[:SHOWN_LETTERS],
        "probe": _probe(first, stimuli),
    }
    return cast(Expectation, {**missed, **found})


def _probe(answer: Given, later: Sequence[LineEntry]) -> Probe:
    kinds = {one["kind"] for one in ([answer.line, *later] if answer.line else later)} - {"turn"}
    if answer.line and len(answer.line["speech"]) > 1:
        kinds.add("pause")
    return "several" if len(kinds) > 1 else cast(Probe, next(iter(kinds), "none"))


def _is_exact(entry: HeardEntry) -> bool:
    return entry["source"] == TRANSCRIPT


def _has_said(phrase: str, heard: Sequence[HeardEntry], language: str) -> bool:
    """Spelling is forgiven only in the words that a recogniser wrote."""
    recognised = (words_of(list(run)) for is_exact, run in groupby(heard, _is_exact) if not is_exact)
    return says(phrase, words_of(heard), language, exact=True) or any(
        says(phrase, text, language, exact=False) for text in recognised
    )


def _passages(heard: Sequence[HeardEntry]) -> Iterator[Sequence[HeardEntry]]:
    """Each stretch, and then each with the next, since a phrase may run over a breath."""
    yield from ([entry] for entry in heard)
    yield from pairwise(heard)


def _expected_of_call(id_: str, phrase: str, dialogue: Dialogue, end_s: float) -> Expectation:
    language, probed = dialogue.rules["language"], dialogue.rules["probed"]
    # The whole call decides, since a stretch alone may lack the "not" or the "point" that came before it.
    if not _has_said(phrase, dialogue.kept, language):
        return of_call(id_, phrase, end_s, met=False, probed=probed)
    passages = _passages(dialogue.kept)
    found = next((heard for heard in passages if _has_said(phrase, heard, language)), dialogue.kept)
    moment = of_call(id_, phrase, found[0]["start_s"], met=True, probed=probed)
    moment["agent_said"] = words_of(found)[:SHOWN_LETTERS]
    return moment


def _forbidden(id_: str, phrase: str, dialogue: Dialogue, end_s: float) -> Expectation:
    language, probed = dialogue.rules["language"], dialogue.rules["probed"]
    moment = of_call(id_, phrase, end_s, met=True, probed=probed)
    for heard in _passages(dialogue.heard):
        if sentence := mentions(phrase, words_of(heard), language, exact=all(map(_is_exact, heard))):
            moment = of_call(id_, phrase, heard[0]["start_s"], met=False, probed=probed)
            moment["agent_said"] = sentence[:SHOWN_LETTERS]
            break
    moment["forbidden"] = True
    return moment
