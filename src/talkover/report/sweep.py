"""A threshold sweep, in words and as a page."""

from pathlib import Path
from typing import Any

from talkover.core.result import Result
from talkover.core.text import printable
from talkover.report import plots, terminal
from talkover.report.document import card, grid, notice, part, section_card, table, write_document
from talkover.report.markup import Content, Html
from talkover.report.rows import CAUTION, Row, Section, is_starred, show

_FALSE_ALARMS = plots.Axis("False alarms", "rate")


def summary(result: Result) -> str:
    blocks = [*map(terminal.table, describe(result)), *result["notes"], *result["incomplete"]]
    if is_starred(describe(result)):
        blocks.insert(1, CAUTION)
    return printable("\n\n".join(blocks))


def describe(result: Result) -> list[Section]:
    if not (best := result["sweep"]["operating_point"]):
        return []
    figures, is_eot = result["end_of_turn"], result["sweep"]["task"] == "eot"
    found, ignored = (
        ("turn_taking", "pause_handling") if is_eot else ("interruption_handling", "backchannel_handling")
    )
    prefix = "" if is_eot else "interruption_"
    rows = [
        Row("Finds the turn's end" if is_eot else "Spots a cut-in", figures[found]),
        Row("  typical delay (p50)", figures[f"{prefix}latency_p50_ms"], "ms"),
        Row("  slow delay (p90)", figures[f"{prefix}latency_p90_ms"], "ms"),
        Row("Waits through a pause" if is_eot else "Ignores a backchannel", figures[ignored]),
    ]
    option = "threshold" if is_eot else "interruption_threshold"
    budget = show(result["sweep"]["budget"], "rate")
    # In full: a threshold is often one of the detector's own values, which rounding would let through.
    advice = f"The highest recall with at most {budget} false alarms is at -o {option}={best['threshold']!r}"
    return [Section("At the best threshold", rows, [advice])]


def write_page(path: Path, result: Result, about: dict[str, str]) -> None:
    best = result["sweep"]["operating_point"]
    distinct: dict[object, dict[str, Any]] = {}  # by outcome, each with its lowest threshold
    for point in result["sweep"]["curve"]:
        if point["recall"] and point["false_alarm_rate"] is not None:
            distinct.setdefault((point["false_alarm_rate"], point["recall"], point["latency_p50_ms"]), point)
    points = list(distinct.values())

    def plot(key: str, axis: plots.Axis) -> Html:
        line = [plots.Point(p["false_alarm_rate"], p[key], chosen=p == best) for p in points]
        caption = "The line follows the threshold." + " The ring is the best one." * bool(best)
        return card(axis.label, plots.line({axis.label: line}, _FALSE_ALARMS, axis), caption=caption)

    axes = {"recall": plots.Axis("Recall", "rate"), "latency_p50_ms": plots.Axis("Median delay", "ms")}
    rows = (
        (
            repr(p["threshold"]),
            show(p["false_alarm_rate"], "rate"),
            show(p["recall"], "rate"),
            show(p["latency_p50_ms"], "ms"),
        )
        for p in points
    )
    body: list[Content] = [
        notice("No threshold was chosen", result["incomplete"], serious=True),
        notice("Notes", result["notes"]),
        [section_card(section) for section in describe(result)],
    ]
    if points:
        body.append(part("Against false alarms", grid(plot(*axis) for axis in axes.items())))
        body.append(
            part("Thresholds", card("", table(("Threshold", "False alarms", "Recall", "Median delay"), rows)))
        )
    write_document(path, "Threshold sweep", about, body)
