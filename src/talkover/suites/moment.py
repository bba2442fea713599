"""A moment is one thing that happened in a call, or was planned to. A `MomentKind` says what it means."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NotRequired, ReadOnly, cast

from talkover.core.rows import time_taken
from talkover.core.spans import Span
from talkover.core.typed import Stored
from talkover.timeline import exclusions


class Moment(Stored):
    """What all kinds have. Each kind's own type extends this, and describes a moment that was scored."""

    kind: ReadOnly[str]
    at_s: ReadOnly[float | None]  # None for one that never came
    id: ReadOnly[NotRequired[str]]  # the same in every run of its call, so that two runs can be paired
    duration_s: ReadOnly[NotRequired[float]]
    text: ReadOnly[NotRequired[str | None]]  # the caller's words
    dropped: ReadOnly[NotRequired[str | None]]  # why it does not count


Judgement = Literal["wrong", "right", "noted", "dropped"]  # what is noted has no right or wrong
# What the agent needs to do differently. report/advice.py names the setting for each kind of agent.
Remedy = Literal[
    "wait_longer",
    "reply_sooner",  # in a typical turn, by whichever stage is the cause
    "decide_sooner",
    "stop_sooner",
    "stop_less",
    "resume",
    "track_what_was_heard",
    "read_meaning",
    "read_words",
    "find_the_delay",  # of its slow turns
    "find_the_lost_turn",
    "lighten_the_load",
    "hear_better",
]


class Reading(NamedTuple):
    """A moment in plain words."""

    outcome: Judgement
    what: str
    size: float = 0.0  # orders the moments of one kind and outcome: larger is worse
    acted_s: float | None = None  # when the agent started or stopped
    span: Span | None = None  # the stretch to show, where that is not the moment's own


@dataclass(frozen=True, eq=False)
class MomentKind[M: Moment]:
    name: str  # in reports and the CSV
    type: type[M]
    label: str
    expected: str  # what the agent should do
    read: Callable[[M], Reading]
    rank: int = 1000  # by harm to the caller: reports list the wrong moments of a lower rank first
    stored_as: str | None = None  # the moments' "kind", where that is not `name`
    # For a further question about moments of other kinds, such as what the agent said after a stop.
    matches: Callable[[Moment], bool] | None = None
    drop_reasons: Mapping[str, str] = field(default_factory=dict)  # in plain words
    lists_dropped: bool = True  # in the report. The CSV has them all
    # The caller's words to show: the moment's own "text", the phrase before it, or those on both sides.
    words: Literal["own", "before", "around"] = "own"
    parts: Callable[[M], Mapping[str, float]] = lambda moment: {}  # of its length, in ms, to draw as one bar
    facts: Callable[[M], Mapping[str, object]] = lambda moment: {}  # what else is worth reading, by label
    # A finding's wording takes "3 of 12". If the kind has no right outcome, it takes "3 times, in …".
    finding: str | None = None
    weight: float = 1.0  # a finding ranks by this, times the share of moments or calls that went wrong
    only_wrong: bool = False
    remedy: Remedy | None = None
    # Where it has several causes: the remedy that these moments call for, given whether each went wrong.
    diagnose: Callable[[Sequence[tuple[M, bool]]], Remedy | None] | None = None
    # A more telling finding, given each moment and whether it went wrong.
    explain: Callable[[Sequence[tuple[M, bool]]], str | None] = lambda moments: None

    def holds(self, moment: Moment) -> bool:
        return self.matches(moment) if self.matches else moment["kind"] == (self.stored_as or self.name)

    def is_scored(self, moment: Moment) -> bool:
        """A further question is asked of a dropped moment too, if `matches` lets it through."""
        return self.holds(moment) and (self.matches is not None or not moment.get("dropped"))

    def scored(self, moments: Iterable[Moment]) -> list[M]:
        return [cast(M, moment) for moment in moments if self.is_scored(moment)]

    def every(self, moments: Iterable[Moment]) -> list[M]:
        """The dropped ones too, for a kind whose dropped moments keep their keys."""
        return [cast(M, moment) for moment in moments if self.holds(moment)]

    def why_dropped(self, reason: str) -> str:
        return {**exclusions.IN_WORDS, **self.drop_reasons}.get(reason, reason.replace("_", " "))

    def reading(self, moment: Moment) -> Reading:
        if self.is_scored(moment):
            return self.read(cast(M, moment))
        return not_scored(self.why_dropped(moment["dropped"] or ""))


def count_dropped(moments: Iterable[Moment]) -> dict[str, int]:
    """By reason."""
    return dict(sorted(Counter(reason for moment in moments if (reason := moment.get("dropped"))).items()))


def not_scored(why: str) -> Reading:
    return Reading("dropped", f"Not scored: {why}")


def acted_after(outcome: Judgement, did: str, at_s: float, delay_ms: float) -> Reading:
    seconds = delay_ms / 1000
    when = f"after {time_taken(seconds)}" if seconds >= 0 else f"{time_taken(-seconds)} early"
    return Reading(outcome, f"{did} {when}", seconds, at_s + seconds)


def lasting(outcome: Judgement, did: str) -> Callable[[Moment], Reading]:
    return lambda m: Reading(outcome, f"{did} for {time_taken(m['duration_s'])}", m["duration_s"])
