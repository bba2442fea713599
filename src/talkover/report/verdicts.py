"""Each moment in plain words: what happened, whether that was right, and how much it matters."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from talkover.core.result import Result
from talkover.core.rows import plain
from talkover.core.spans import Span
from talkover.report.page import Page
from talkover.suites.interruptions.kinds import CONTROL
from talkover.suites.moment import Judgement, Moment, MomentKind, Reading
from talkover.suites.part import AnyKind, AnyPart
from talkover.suites.registry import measures_of
from talkover.suites.scored import ScoredCall

_OUTCOME_ORDER = ("wrong", "noted", "right", "dropped")


@dataclass(frozen=True)
class JudgedMoment:
    call: ScoredCall
    moment: Moment
    part: AnyPart | None  # None for a kind that no part declares
    kind: AnyKind
    outcome: Judgement
    what: str
    size: float
    acted_s: float | None
    shown: Span | None

    @property
    def span(self) -> Span | None:
        """None for a moment that never came."""
        if self.shown or (at_s := self.moment["at_s"]) is None:
            return self.shown
        return Span(at_s, at_s + (self.moment.get("duration_s") or 0.0))

    @property
    def words(self) -> str:
        """What the caller said there."""
        said = [phrase for phrase in self.call.dialogue if phrase["speaker"] == "caller"]
        if self.kind.words == "own" or not (self.span and any("text" in phrase for phrase in said)):
            return self.moment.get("text") or ""
        last = bisect_right(said, self.span.start, key=lambda phrase: phrase["start_s"])
        first = max(0, last - 1)
        if self.kind.words == "around":
            last += 1
        else:
            while first and said[first].get("goes_on"):
                first -= 1
        return " … ".join(phrase["text"] for phrase in said[first:last] if "text" in phrase)

    @property
    def facts(self) -> dict[str, str]:
        """What else is worth reading, such as a reply's words."""
        facts = self.kind.facts(self.moment) if self.kind.is_scored(self.moment) else {}
        return {label: _fact(value) for label, value in facts.items() if value not in (None, "", {}, [])}


def verdicts(page: Page) -> list[JudgedMoment]:
    """Worst first."""
    parts = {suite: _parts(page.result, suite) for suite in {call.suite for call in page.calls}}
    found = [
        JudgedMoment(call, moment, part, kind, *kind.reading(moment))
        for call in page.calls
        for moment in call.moments
        for part, kind in _kinds(parts[call.suite], moment)
        if not part or part.judges(part.figures(page.result), kind)
    ]
    return sorted(found, key=lambda v: (_OUTCOME_ORDER.index(v.outcome), v.kind.rank, -v.size))


def _parts(result: Result, suite: str) -> list[AnyPart]:
    return [part for part in measures_of(suite) if part.name == suite or part.figures(result)]


def _kinds(parts: Sequence[AnyPart], moment: Moment) -> Iterator[tuple[AnyPart | None, AnyKind]]:
    """A moment can answer several questions: did the agent stop, did it come back, and what did it say?"""
    found = [(part, kind) for part in parts for kind in part.kinds if kind.holds(moment)]
    yield from found
    if not found:  # a call with no stimulus has controls too
        yield None, CONTROL if CONTROL.holds(moment) else _undeclared(moment["kind"])


@cache
def _undeclared(name: str) -> AnyKind:
    """A later release's kind: it is shown, and nothing is claimed about it."""
    return MomentKind(name, Moment, plain(name), "", lambda _: Reading("noted", plain(name)))


def _fact(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key.replace('_', ' ')}: {_fact(v)}" for key, v in value.items() if v is not None)
    if isinstance(value, list | tuple):
        return ", ".join(map(_fact, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
