"""What the agent misheard: its word error rate, and the names and digits that it lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NotRequired

from talkover.core.figures import Figure
from talkover.core.result import Summary
from talkover.core.rows import Row, Table
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.suites.breakdown import breakdown
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.moment import Moment, MomentKind, Reading
from talkover.suites.part import Finding
from talkover.suites.scored import ScoredCall
from talkover.suites.suite import Call, CallMeasure, Outcome
from talkover.timeline.call import CallTimeline
from talkover.timeline.hearing import hearings, names_in, plain_words, spoken_text

_MAX_LISTED = 20
_WORTH_A_FINDING = 0.1  # of the lines that hold a name or a number


class HeardLine(Moment):
    heard: str
    words: int
    errors: int
    names: int
    lost_names: list[str]
    digits: int
    lost_digits: int


class Misheard(Stored):
    said: str
    heard: str
    times: int


class HearingFigures(Stored):
    word_error_rate: Figure | None
    lost_name_rate: Figure | None
    lost_number_rate: Figure | None
    misheard: list[Misheard]  # the lines that lost a name or a digit, the commonest first
    by_family: NotRequired[dict[str, HearingFigures]]
    by_voice: NotRequired[dict[str, HearingFigures]]
    by_condition: NotRequired[dict[str, HearingFigures]]


def _read(m: HeardLine) -> Reading:
    lost = [*m["lost_names"], *([pluralise(m["lost_digits"], "digit")] if m["lost_digits"] else [])]
    what = f"Heard “{m['heard']}”" if m["errors"] else "Heard every word of this turn"
    return Reading(
        "noted", f"{what}, and lost {' and '.join(lost)}" if lost else what, 100 * len(lost) + m["errors"]
    )


HEARD = MomentKind("heard", HeardLine, "Heard", "", _read, rank=139)


def _words(call: ScoredCall) -> float:
    return sum(m["words"] for m in HEARD.scored(call.moments))


def _error_rate(call: ScoredCall) -> float | None:
    return sum(m["errors"] for m in HEARD.scored(call.moments)) / words if (words := _words(call)) else None


WORD_ERRORS: AnyMetric = Metric(
    "word_error_rate", "Word error rate", of_call=_error_rate, call_weight=_words, better="lower"
)
LOST_NAMES = Metric(
    "lost_name_rate",
    "Lines that lose a name",
    "rate",
    HEARD,
    lambda m: bool(m["lost_names"]) if m["names"] else None,
    better="lower",
)
LOST_NUMBERS = Metric(
    "lost_number_rate",
    "Lines that lose a digit",
    "rate",
    HEARD,
    lambda m: bool(m["lost_digits"]) if m["digits"] else None,
    better="lower",
)


class HearingMeasure(CallMeasure[HearingFigures]):
    name, title = "hearing", "What it hears"
    figures_type = HearingFigures
    metrics = (WORD_ERRORS, LOST_NAMES, LOST_NUMBERS)
    kinds = (HEARD,)
    has_breakdowns = True

    def find_moments(self, call: Call, timeline: CallTimeline) -> Iterator[Moment]:
        uses = Counter[str]()
        for line, said, heard, errors, places in (
            hearings(timeline, call.language) if timeline.actions.heard else ()
        ):
            uses[line["item"]] += 1
            text, lost = spoken_text(line), [said[place] for place in places]
            names = names_in(text)
            yield HeardLine(
                kind="heard",
                id=f"heard:{line['item']}#{uses[line['item']]}",
                at_s=line["at_s"],
                duration_s=round(line["end_s"] - line["at_s"], 4),
                text=text,
                heard=" ".join(heard),
                words=len(said),
                errors=errors,
                names=len(names),
                lost_names=[name for name in names if set(plain_words(name, call.language)) & set(lost)],
                digits=sum(map(str.isdecimal, said)),
                lost_digits=sum(map(str.isdecimal, lost)),
            )

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[HearingFigures] | None:
        if not (lines := [m for _, score in outcomes if score for m in HEARD.scored(score["moments"])]):
            return None
        figures = self.computed(outcomes)
        wrong = Counter((m["text"] or "", m["heard"]) for m in lines if m["lost_names"] or m["lost_digits"])
        figures["misheard"] = [
            Misheard(said=said, heard=heard, times=times)
            for (said, heard), times in wrong.most_common(_MAX_LISTED)
        ]
        return Summary(figures)

    def rows(self, figures: HearingFigures) -> list[Row]:
        rows = []
        for metric in (metric for metric in self.metrics if metric.figure(figures)):
            rows.append(metric.row(figures))
            for groups in (breakdown(figures, axis) for axis in ("voice", "condition")):
                rows += [
                    Row(name, metric.figure(own), detail=True)
                    for name, own in groups.items()
                    if len(groups) > 1
                ]
        return rows

    def tables(self, figures: HearingFigures) -> Iterator[Table]:
        if rows := [(line["said"], line["heard"], str(line["times"])) for line in figures["misheard"]]:
            yield Table(
                "Names and digits that it lost", ("We said", "It heard", "Times"), rows, text_columns=2
            )

    def findings(self, figures: HearingFigures) -> Iterator[Finding]:
        rates = [(rate, what) for metric, what in _LOSSES if (rate := metric.figure(figures))]
        rate, what = max(rates, key=lambda one: one[0]["value"], default=(None, ""))
        if rate and rate["value"] >= _WORTH_A_FINDING:
            said, heard = figures["misheard"][0]["said"], figures["misheard"][0]["heard"]
            lost = f"{round(rate['value'] * rate['n'])} of {rate['n']}"
            text = f"Mishears {what} in {lost} lines that hold one. It heard “{said}” as “{heard}”."
            yield Finding(text, HEARD.name, 0.5 * rate["value"], "hear_better")


_LOSSES = ((LOST_NAMES, "a name"), (LOST_NUMBERS, "a number"))
MEASURE = HearingMeasure()
