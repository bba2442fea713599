"""A comparison and a gate's verdict as plain text."""

from talkover.core.result import Result
from talkover.core.rows import NONE, Unit, show
from talkover.decisions.check import CHECK
from talkover.decisions.comparison import COMPARISON, MARGIN_MS, UNCLEAR, ChangedMoment, ComparedFigure
from talkover.decisions.limits import CheckedLimit
from talkover.decisions.measures import find_measure

_MAX_MOMENTS = 15


def _change(value: float | None, unit: Unit) -> str:
    if value is None:
        return "any"
    if unit in ("rate", "points"):
        return f"{round(100 * value):+d}"
    return f"{round(value):+d}" if unit == "ms" else f"{value:+.2f}"


def _verdict(figure: ComparedFigure, unit: Unit) -> str:
    if figure["verdict"] != UNCLEAR:
        return figure["verdict"].upper()
    if figure["repeats_needed"]:
        return f"{UNCLEAR}: try --repeats {figure['repeats_needed']}"
    if unit == "ms" and abs(figure["difference"]) <= MARGIN_MS:
        return f"{UNCLEAR}: within a frame"
    return UNCLEAR if figure["difference"] else f"{UNCLEAR}: no change"


def what_changed(moment: ChangedMoment) -> str:
    measure = find_measure(moment["figure"])
    if not (measure and measure.metric.changed and (kind := measure.metric.kind)):
        return moment["kind"]
    length = f"{moment['duration_s']:.1f} s " if moment["duration_s"] and kind.words == "around" else ""
    return f"{measure.metric.changed[moment['new'] < moment['base']]} a {length}{kind.label.lower()}"


def comparison(result: Result) -> list[str]:
    if not (part := COMPARISON.get(result)):
        return []
    lines = [f"{'':<32}{'base':>9}{'new':>9}{'change':>10}  {part['level']:.1%} interval"]
    for name, figure in part["figures"].items():
        if not (measure := find_measure(name)):
            continue
        label, unit = f"  {measure.label}" if measure.is_detail else measure.label, measure.metric.unit
        base, new = show(figure["base"], unit), show(figure["new"], unit)
        change = (
            show(figure["difference"], "points")
            if unit in ("rate", "points")
            else f"{_change(figure['difference'], unit)} {unit.removesuffix('number')}"
        )
        interval = " to ".join(_change(end, unit) for end in figure["interval"] or [])
        lines.append(f"{label:<32}{base:>9}{new:>9}{change:>10}  {interval:<16}{_verdict(figure, unit)}")
    moments = [f"Moments that changed: {len(part['changed'])}"]
    for moment in part["changed"][:_MAX_MOMENTS]:
        moments.append(
            f"  {moment['change']:<7}{moment['call']} at {moment['at_s']:.1f} s: {what_changed(moment)}"
        )
    if len(part["changed"]) > _MAX_MOMENTS:
        moments.append("  --json lists them all.")
    return ["\n".join(lines), "\n".join(moments)]


def limit_line(limit: CheckedLimit) -> str:
    value = NONE if limit["value"] is None else f"{limit['value']:.4g}"
    count = f" (n = {limit['n']})" if limit["n"] else ""
    return f"  {limit['status']:<7} {limit['limit']}: measured {value}{count}"


def gate(result: Result) -> list[str]:
    if not (part := CHECK.get(result)):
        return []
    verdict = "passed" if part["passed"] else "FAILED" if part["broken"] else "INCOMPLETE"
    worse = [f"  worse   {name}, against the baseline" for name in part["regressions"]]
    return ["\n".join([f"Check {verdict}", *map(limit_line, part["limits"]), *worse])]
