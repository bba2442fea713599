"""A part is one key of a result, such as a suite's figures. It says once what they mean.

Limits, comparisons, tuning and every kind of report read the parts in `registry.py`, and name none of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from talkover.core.figures import Figure, wilson
from talkover.core.result import FailedCall, Result
from talkover.core.rows import Row, Section, Table, Unit, plain, show
from talkover.core.typed import as_type
from talkover.suites.metric import AnyMetric
from talkover.suites.moment import Moment, MomentKind, Remedy

AnyKind = MomentKind[Any]

WAITS, REPLIES, STOPS, KEEPS_GOING, LISTENS, RECOVERS = SIX_BEHAVIOURS = (
    "Waits through a pause",
    "Replies when the caller is done",
    "Stops when cut in on",
    "Keeps going through “mm-hmm”",
    "Listens as a person would",
    "Says the right thing after an interruption",
)
ENOUGH = 0.8  # of the planned moments or calls must be scored, for a limit to be checked
SLOW_MS = 1500  # a median reply slower than this is a finding


@dataclass(frozen=True)
class Behaviour:
    """A headline: the one figure that says the most about a behaviour."""

    row: Row
    beside: Sequence[Row] = ()  # what it must be read with
    kind: str | None = None  # of the moments behind it
    measure: str = ""  # what the value is, where the name does not say
    alone: Row | None = None  # what to show where there is no room for `beside`, if not `row`
    stands_for: str = ""  # which of the six it is, where its label claims less


class Place(NamedTuple):
    """The moment that a finding's sentence names."""

    call: str  # its name, with or without its suite's before it
    at_s: float


@dataclass(frozen=True)
class Finding:
    text: str
    kind: str | None  # of the moments behind it
    weight: float
    remedy: Remedy | None = None
    advice: str = ""  # what to try, or the likely cause, where no remedy says it
    place: Place | None = None


@dataclass(frozen=True)
class Curve:
    title: str
    x: tuple[str, Unit]
    y: tuple[str, Unit]
    points: Sequence[tuple[float, Figure]]


@dataclass(frozen=True)
class Spread:
    title: str
    axis: tuple[str, Unit]
    groups: Mapping[str, Sequence[float]]
    dots: str = ""  # what one value is, such as "windows"


@dataclass(frozen=True)
class Bars:
    title: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Stacks:
    """Each row is one bar of several times, in ms. All rows have the same labels."""

    title: str
    rows: Sequence[tuple[str, Mapping[str, float]]]
    caption: str = ""


Chart = Curve | Spread | Bars | Stacks


@dataclass(frozen=True)
class TradeOff:
    """Two metrics that a setting moves against each other, each with its axis's label."""

    title: str
    x: tuple[AnyMetric, str]
    y: tuple[AnyMetric, str]
    caption: str
    y_complement: bool = False  # plot 1 less the rate


class Part[F: Mapping[str, object]]:
    """Subclass it. With `name`, `metrics` and `kinds` set, every method has a default that works."""

    name: str  # its key in a result is this, with "_" for "-"
    figures_type: type[F] | None = None  # what a stored result is checked against
    metrics: Sequence[AnyMetric] = ()
    kinds: Sequence[AnyKind] = ()
    trade_offs: Sequence[TradeOff] = ()
    has_limits = True  # whether `check --require` can name its figures
    plays_a_caller = True  # if not, the behaviours that it lacks are not ones that were left out

    @property
    def key(self) -> str:
        return self.name.replace("-", "_")

    @property
    def title(self) -> str:
        return plain(self.key)

    def figures(self, result: Result) -> F | None:
        return cast(F | None, result.get(self.key) or None)

    def validate_figures(self, stored: object) -> F:
        """Raises pydantic's ValidationError."""
        return cast(F, as_type(self.figures_type or dict, stored))

    def validate_moment(self, moment: Moment) -> Moment:
        """Against the type of its kind. A dropped one, or one of a kind that we do not know, is kept."""
        for kind in self.kinds:
            if not kind.matches and kind.is_scored(moment):
                return cast(Moment, as_type(kind.type, moment))
        return moment

    def rows(self, figures: F) -> list[Row]:
        return [metric.row(figures) for metric in self.metrics if metric.shown != "hidden"]

    def default_budget(self, figures: F) -> Sequence[str]:
        """Limits, for a tuning that is given none."""
        return ()

    def remarks(self, figures: F) -> Iterable[str]:
        return ()

    def sections(self, figures: F) -> Iterable[Section]:
        return [Section(self.title, self.rows(figures), list(self.remarks(figures)))]

    def behaviours(self, figures: F) -> Iterable[Behaviour]:
        return [
            Behaviour(metric.row(figures), kind=metric.kind.name if metric.kind else None)
            for metric in self.metrics
            if metric.shown == "row" and metric.gated
        ]

    def basis(self, figures: F) -> Iterable[str]:
        """What a reader of the headlines alone must know of how they were measured."""
        return ()

    def faults(self, figures: F) -> Iterable[Finding]:
        """What is plainly broken. These lead every report, before any figure."""
        return ()

    def findings(self, figures: F) -> Iterable[Finding]:
        """Beyond those that its kinds of moment give."""
        return ()

    def tables(self, figures: F) -> Iterable[Table]:
        return ()

    def charts(self, figures: F) -> Iterable[Chart]:
        """Beyond the spread of each metric that is `plotted_as` something."""
        return ()

    def judges(self, figures: F | None, kind: AnyKind) -> bool:
        """Whether this agent is held to moments of that kind."""
        return True

    def chance_rate(self, figures: F, kind: AnyKind) -> float:
        """How often such a moment would go wrong with no cause at all."""
        return 0.0

    def too_little_scored(self, figures: F, path: Sequence[str], failed: Sequence[FailedCall]) -> bool:
        """Whether a limit on the figure at `path` must not be checked."""
        return False

    def breaches(self, figures: F) -> Iterable[str]:
        """What the agent must never do, and did. Any of these fails every gate."""
        return ()

    def why_unlike(self, base: F, new: F) -> str | None:
        """Why two runs' figures mean different things, so that this part must not be compared."""
        return None

    def limit_notes(self, figures: F, path: Sequence[str]) -> Iterable[str]:
        """What whoever sets a limit on the figure at `path` should know."""
        return ()


AnyPart = Part[Any]


def slow_to_reply(latency: Figure | None, kind: AnyKind) -> list[Finding]:
    if not latency or latency["value"] <= SLOW_MS:
        return []
    text = f"Is slow to reply: the median of {latency['n']} replies is {show(latency['value'], 'ms')}."
    return [Finding(text, kind.name, 0.6, "reply_sooner")]


def is_minority(figure: Figure | None, moments: int) -> bool:
    """Whether it rests on under half of the moments that it speaks for."""
    return figure is not None and figure["n"] < moments / 2


Tally = tuple[float, int]  # how many went wrong, and of how many


def clearly_worst(groups: Mapping[str, Tally], everything: Tally) -> str | None:
    """The group that is most clearly worse than the rest, if any is: their Wilson intervals do not meet."""
    margins = {
        name: wilson(wrong, n)[0] - wilson(min(everything[0] - wrong, rest), rest)[1]
        for name, (wrong, n) in groups.items()
        if (rest := everything[1] - n)
    }
    return max((name for name in margins if margins[name] > 0), key=margins.__getitem__, default=None)
