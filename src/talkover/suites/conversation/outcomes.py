"""How a call ended, and whether the agent said what was expected. The log has all the words."""

import math
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from talkover.calls.log import EndingEntry, HeardEntry, LineEntry, Log, SilenceEntry, entries
from talkover.core.matching import has_phrase
from talkover.suites.conversation.kinds import CallEnding, Expectation, Probe
from talkover.suites.conversation.play import Rules
from talkover.suites.moment import Moment

_SHOWN_LETTERS = 600


class _Given(NamedTuple):
    """One use of an answer."""

    id: str
    at_s: float
    line: LineEntry | None  # None for a silence


def outcome_moments(script: str, rules: Rules, events: Log, duration_s: float) -> list[Moment]:
    heard, lines = entries(events, HeardEntry), entries(events, LineEntry)
    given = [_Given(line["item"], line["at_s"], line) for line in lines if line["item"] in rules["expect"]]
    given += [_Given(entry["item"], entry["at_s"], None) for entry in entries(events, SilenceEntry)]
    given.sort(key=lambda one: one.at_s)
    [end] = entries(events, EndingEntry)
    last_turn_s = max((line["at_s"] for line in lines if line["kind"] == "turn"), default=0.0)
    last = [entry for entry in heard if entry["end_s"] > last_turn_s] or heard[-1:]
    ending = CallEnding(
        kind="ending",
        id="ending",
        at_s=last[0]["start_s"] if last else min(end["at_s"], duration_s),
        ending=end["ending"],
        agent_said=_text(last)[-_SHOWN_LETTERS:],
        answers=[one.id for one in given],
        probed=rules["probed"],
    )
    return [
        ending,
        *_of_answers(script, rules, given, lines, heard),
        *_of_the_call(rules, heard, ending["at_s"]),
    ]


def _of_answers(
    script: str,
    rules: Rules,
    given: Sequence[_Given],
    lines: Sequence[LineEntry],
    heard: Sequence[HeardEntry],
) -> Iterator[Moment]:
    """Only an answer's first use counts, since that has the probes. A second try does not make up for it."""
    for id_, expected in rules["expect"].items():
        first = next((one for one in given if one.id == id_), None)
        if expected and not first:
            yield Moment(kind="expectation", id=f"expect:{id_}", at_s=None, dropped="not_reached")
        elif expected and first:
            until_s = next((one.at_s for one in given if one.at_s > first.at_s), math.inf)
            said = _text(
                [entry for entry in heard if first.at_s < entry["end_s"] and entry["start_s"] < until_s]
            )
            stimuli = [
                line for line in lines if first.at_s < line["at_s"] < until_s and line["kind"] != "turn"
            ]
            yield Expectation(
                kind="expectation",
                id=f"expect:{id_}",
                at_s=first.line["end_s"] if first.line else first.at_s,
                text=first.line["text"] if first.line else None,
                answer=id_,
                pairing=zlib.crc32(f"{script} {id_}".encode()),
                expected=expected,
                forbidden=False,
                met=all(has_phrase(phrase, said, rules["language"]) for phrase in expected),
                agent_said=said[:_SHOWN_LETTERS],
                probe=_probe(first.line, stimuli),
            )


def _probe(line: LineEntry | None, stimuli: Sequence[LineEntry]) -> Probe:
    kinds = {one["kind"] for one in ([line, *stimuli] if line else stimuli)} - {"turn"}
    if line and len(line["speech"]) > 1:
        kinds.add("pause")
    return "several" if len(kinds) > 1 else cast(Probe, next(iter(kinds), "none"))


def _of_the_call(rules: Rules, heard: Sequence[HeardEntry], end_s: float) -> Iterator[Expectation]:
    for name, phrases in (("expect", rules["call_expect"]), ("never", rules["never"])):
        for number, phrase in enumerate(phrases, 1):
            # Each stretch with the next, since a phrase may run over a breath.
            pairs = (heard[i : i + 2] for i in reversed(range(len(heard))))
            found = next((pair for pair in pairs if has_phrase(phrase, _text(pair), rules["language"])), None)
            yield Expectation(
                kind="expectation",
                id=f"call:{name}-{number}",
                at_s=found[0]["start_s"] if found else end_s,
                answer=None,
                pairing=0,
                expected=[phrase],
                forbidden=name == "never",
                met=bool(found) != (name == "never"),
                agent_said=_text(found or [])[:_SHOWN_LETTERS],
                probe="several" if rules["probed"] else "none",
            )


def _text(heard: Sequence[HeardEntry]) -> str:
    return " ".join(entry["text"] for entry in heard).strip()
