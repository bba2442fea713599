"""A comparison and a gate's verdict in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from talkover.core.result import Result
from talkover.core.rows import NONE, Block, Notice, Table, Unit, show
from talkover.core.text import pluralise
from talkover.decisions.check import MET, CheckedMargin
from talkover.decisions.differences import (
    UNCLEAR,
    WORSE,
    ChangedMoment,
    ComparedFigure,
    Differences,
)
from talkover.decisions.limits import BROKEN, UNSCORED, CheckedLimit, interval_of
from talkover.decisions.measures import NamedMetric, find_measure
from talkover.report.text import wrap
from talkover.suites.actions.stages import WAIT
from talkover.suites.end_of_turn.kinds import TURN_END
from talkover.suites.replies import REPLY

_MAX_MOMENTS = 15
_SAME_SHIFT = 0.2  # two times moved together if their changes differ by less than this share

Compared = tuple[NamedMetric, ComparedFigure]


def size(value: float, unit: Unit) -> str:
    """Of a change, without its sign."""
    return f"{100 * abs(value):.0f} pts" if unit in ("rate", "points") else show(abs(value), unit)


def change(figure: ComparedFigure, unit: Unit) -> str:
    text = size(figure["difference"], unit)
    return text if text == size(0, unit) else ("+" if figure["difference"] > 0 else "-") + text


def from_to(measure: NamedMetric, figure: ComparedFigure) -> str:
    base, new = (show(value, measure.metric.unit) for value in (figure["base"], figure["new"]))
    return f"{measure.full_label}: from {base} to {new}"


def verdict(measure: NamedMetric, figure: ComparedFigure) -> str:
    """With how large the change is or, if none is clear, how large a regression could still be there."""
    unit, (low, high) = measure.metric.unit, figure["interval"]
    if figure["verdict"] != UNCLEAR and low is not None and high is not None:
        least, most = (size(end, unit) for end in sorted((low, high), key=abs))
        amount = most if least == most else f"{least.split()[0]} to {most}"
        return f"{figure['verdict'].upper()}, by {amount}"
    if figure["suspect"]:
        return "SUSPECT: too large to pass, but not proven"
    if (largest := figure["largest_regression"]) is None:
        return "too few to tell"
    return f"no clear change; {_bound(largest, measure)}"


def _bound(largest: float, measure: NamedMetric) -> str:
    unit, has_a_direction = measure.metric.unit, bool(measure.metric.better)
    if size(largest, unit) == size(0, unit):
        return "not measurably worse" if has_a_direction else "not measurably different"
    return f"at most {size(largest, unit)} {'worse' if has_a_direction else 'either way'}"


def what_changed(moment: ChangedMoment) -> str:
    measure = find_measure(moment["figure"])
    if not (measure and measure.metric.changed and (kind := measure.metric.kind)):
        return moment["kind"]
    length = f"{moment['duration_s']:.1f} s " if moment["duration_s"] and kind.words == "around" else ""
    noun = length + kind.label.lower()
    article = "an" if noun[0] in "aeiou" else "a"
    return f"{measure.metric.changed[moment['new'] < moment['base']]} {article} {noun}"


def compared_figures(differences: Differences) -> list[Compared]:
    found = ((find_measure(name), figure) for name, figure in differences["figures"].items())
    return [(measure, figure) for measure, figure in found if measure]


def as_changes(figures: Iterable[Compared]) -> list[list[Compared]]:
    """The figures of one time that moved together are one change, which the first of them stands for."""
    changes: list[list[Compared]] = []
    for row in figures:
        if same := next((own for own in changes if _moved_together(own[0], row)), None):
            same.append(row)
        else:
            changes.append([row])
    return changes


def _moved_together(first: Compared, other: Compared) -> bool:
    (measure, figure), (other_measure, other_figure) = first, other
    if measure.metric.unit != "ms" or _what_it_times(measure) != _what_it_times(other_measure):
        return False
    gap = abs(figure["difference"] - other_figure["difference"])
    is_alike = gap < _SAME_SHIFT * abs(figure["difference"])
    return is_alike and figure["verdict"] == other_figure["verdict"] != UNCLEAR


def _what_it_times(measure: NamedMetric) -> tuple[str, str]:
    """Several parts time the wait for a reply. Each stage of that wait is a time of its own."""
    metric = measure.metric
    kind = metric.kind.name if metric.kind else measure.name
    if kind == WAIT.name:
        stage = metric.key.partition(".")[0]
        kind = REPLY.name if stage == "total" else stage
    return REPLY.name if kind == TURN_END.name else kind, metric.unit


def with_the_others(change: Sequence[Compared]) -> str:
    """To follow the words on its first figure."""
    others = pluralise(len(change) - 1, "related figure")
    return f", with {others}" if len(change) > 1 else ""


def is_never_seen(measure: NamedMetric, figure: ComparedFigure) -> bool:
    """A fault that neither side has, of which there are too many to give each a row."""
    return bool(measure.metric.of_call and measure.is_rate and not figure["base"] and not figure["new"])


def advice(figures: Sequence[Compared]) -> Iterator[str]:
    """For the gated figures that lean towards worse."""
    for measure, figure in figures:
        leans_worse = (figure["difference"] > 0) == (measure.metric.better == "lower")
        if figure["gated"] and leans_worse and figure["minutes_needed"] and _is_of_interest(measure, figure):
            yield (
                f"“{measure.full_label}” may be worse. About {figure['minutes_needed']} minutes of calls "
                f"in each run (--repeats {figure['repeats_needed']}) would tell."
            )


def _is_of_interest(measure: NamedMetric, figure: ComparedFigure) -> bool:
    """A detail gets a row if it changed, or is a gated time by our own rule."""
    metric = measure.metric
    is_main_time = metric.gated and metric.unit == "ms" and not metric.counts_when_dropped_for
    return is_main_time or figure["suspect"] or figure["verdict"] != UNCLEAR or not measure.is_detail


def _table(title: str, figures: Sequence[Compared], changes: Sequence[Sequence[Compared]]) -> Table:
    rows, caption = [], ""
    for own in (change for change in changes if change[0] in figures):
        measure, figure = own[0]
        label, unit = f"  {measure.label}" if measure.is_detail else measure.label, measure.metric.unit
        base, new = show(figure["base"], unit), show(figure["new"], unit)
        rows.append([label, base, new, change(figure, unit), verdict(measure, figure) + with_the_others(own)])
    if unseen := [
        figure["largest_regression"] or 0 for measure, figure in figures if is_never_seen(measure, figure)
    ]:
        which = "None" if len(unseen) == len(figures) else f"None of the other {len(unseen)}"
        caption = f"{which} on either side. Each could still be in {show(max(unseen), 'rate')} of calls."
    return Table(
        title, ("", "base", "new", "change", "") if rows else ("",), rows, 1, caption, ends_in_text=True
    )


def comparison(result: Result) -> list[Block]:
    if not (part := result.get("comparison")):
        return []
    figures = compared_figures(part)
    changes = as_changes(row for row in figures if _is_of_interest(*row) and not is_never_seen(*row))
    parts = groupby(figures, lambda row: row[0].part.title)
    tables = (_table(title, list(own), changes) for title, own in parts)
    blocks: list[Block] = [table for table in tables if table.rows or table.caption]
    if not ((check := result.get("check")) and check["broken"]):
        blocks.append("\n".join(map(wrap, advice(figures))))
    if changed := part["changed"]:
        lines = [f"Moments that changed: {len(changed)}"]
        for moment in changed[:_MAX_MOMENTS]:
            at = "" if moment["at_s"] is None else f" at {moment['at_s']:.1f} s"
            lines.append(f"  {moment['change']:<7}{moment['call']}{at}: {what_changed(moment)}")
        if len(changed) > _MAX_MOMENTS:
            lines.append("  --json lists them all.")
        blocks.append("\n".join(lines))
    return blocks


def limit_line(limit: CheckedLimit) -> str:
    value = NONE if limit["value"] is None else f"{limit['value']:.4g}"
    about = [f"n = {limit['n']}"] if limit["n"] else []
    if ends := interval_of(limit):
        about.append(f"95% interval {ends[0]:.4g} to {ends[1]:.4g}")
    details = f" ({', '.join(about)})" if about else ""
    if limit["status"] == UNSCORED and not about:  # a count of what could not be seen
        return f"  {limit['status']} {limit['limit']}"
    return f"  {limit['status']:<7} {limit['limit']}: measured {value}{details}"


def _margin_line(margin: CheckedMargin) -> str:
    measure, largest = find_measure(margin["figure"]), margin["largest_regression"]
    found = "too few moments to bound it"
    if measure and largest is not None:
        found = f"it could be {size(largest, measure.metric.unit)} worse"
        if margin["status"] == MET:
            found = _bound(largest, measure)
    if minutes := margin["minutes_needed"]:
        found += f". About {minutes} minutes of calls in each run may settle it"
    return f"  {margin['status']:<7} within {margin['within']}: {found}"


class GateVerdict(NamedTuple):
    outcome: Literal["passed", "FAILED", "INCOMPLETE"]
    lines: list[str]

    @property
    def title(self) -> str:
        return f"Check {self.outcome}"


def gate_verdict(result: Result) -> GateVerdict | None:
    if not (part := result.get("check")):
        return None
    lines = [*map(limit_line, part["limits"]), *map(_margin_line, part["margins"])]
    lines += [f"  {BROKEN:<7} {text}" for text in part["breaches"]]
    compared = result.get("comparison")
    figures = compared_figures(compared) if compared else []
    for status, names in ((WORSE, part["regressions"]), ("suspect", part["suspects"])):
        for own in as_changes(row for row in figures if row[0].name in names):
            keys = ", ".join(measure.name for measure, _ in own)
            lines.append(f"  {status:<7} {from_to(*own[0])} ({keys})")
    if part["passed"] and figures and not part["margins"]:
        lines.append("  Nothing is clearly worse, but these calls may be too few to show a regression.")
        lines.append("  To rule one out, add --within FIGURE=MARGIN.")
    return GateVerdict("passed" if part["passed"] else "FAILED" if part["broken"] else "INCOMPLETE", lines)


def gate(result: Result) -> list[str]:
    found = gate_verdict(result)
    return ["\n".join([found.title, *found.lines])] if found else []


def gate_in_a_report(result: Result) -> GateVerdict | None:
    """For a report that does not show the comparison, and aligns no columns."""
    if not (found := gate_verdict(result)) or not (compared := result.get("comparison")):
        return None
    lines = [" ".join(line.split()) for line in found.lines]
    return found._replace(lines=[f"Against the baseline {compared['base']}.", *lines])


def gate_notice(result: Result) -> Notice | None:
    found = gate_in_a_report(result)
    return found and Notice(found.title, found.lines, "good" if found.outcome == "passed" else "serious")
