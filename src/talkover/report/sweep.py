"""A threshold sweep, in words and as a page."""

from pathlib import Path

from talkover.core.files import dig
from talkover.core.result import Result
from talkover.core.rows import Block, Notice, Row, Section, Unit, show, star_note
from talkover.report import plots
from talkover.report.document import as_html, card, grid, part, table, write_document
from talkover.report.markup import Content, Html
from talkover.report.text import as_text

_FALSE_ALARMS = plots.Axis("False alarms", "rate")


_ROWS: dict[str, list[tuple[str, str, Unit]]] = {
    "eot": [
        ("turn_taking", "Finds the turn's end", "rate"),
        ("latency_p50_ms", "typical delay (p50)", "ms"),
        ("latency_p90_ms", "slow delay (p90)", "ms"),
        ("pause_handling", "Waits through a pause", "rate"),
    ],
    "int": [
        ("interruption_handling", "Spots a cut-in", "rate"),
        ("interruption_latency_p50_ms", "typical delay (p50)", "ms"),
        ("interruption_latency_p90_ms", "slow delay (p90)", "ms"),
        ("backchannel_handling", "Ignores a backchannel", "rate"),
    ],
}


def summary(result: Result) -> str:
    blocks: list[Block] = [*describe(result), *result["notes"], *result["incomplete"]]
    if note := star_note(row for section in describe(result) for row in section.rows):
        blocks.insert(1, note)
    return as_text(blocks)


def describe(result: Result) -> list[Section]:
    sweep = result["sweep"]
    if not (best := sweep["operating_point"]):
        return []
    figures, is_eot = result["end_of_turn"], sweep["task"] == "eot"
    rows = [
        Row(label, dig(figures, key), unit, detail=unit == "ms") for key, label, unit in _ROWS[sweep["task"]]
    ]
    option = "threshold" if is_eot else "interruption_threshold"
    budget = show(sweep["budget"], "rate")
    # In full: a threshold is often one of the detector's own values, which rounding would let through.
    advice = f"The highest recall with at most {budget} false alarms is at -o {option}={best['threshold']!r}"
    return [Section("At the best threshold", rows, [advice])]


def write_page(path: Path, result: Result, about: dict[str, str]) -> None:
    sweep = result["sweep"]
    distinct: dict[tuple[float, float, float], float] = {}  # each outcome's lowest threshold
    for p in sweep["curve"]:
        if p["recall"] and p["false_alarm_rate"] is not None and p["latency_p50_ms"] is not None:
            distinct.setdefault((p["false_alarm_rate"], p["recall"], p["latency_p50_ms"]), p["threshold"])
    best = sweep["operating_point"]["threshold"] if sweep["operating_point"] else None
    caption = "The line follows the threshold." + ("" if best is None else " The ring is the best one.")

    def plot(column: int, axis: plots.Axis) -> Html:
        line = [plots.Point(p[0], p[column], chosen=threshold == best) for p, threshold in distinct.items()]
        return card(axis.label, plots.line({axis.label: line}, _FALSE_ALARMS, axis), caption=caption)

    rows = (
        (repr(threshold), show(false_alarms, "rate"), show(recall, "rate"), show(latency_ms, "ms"))
        for (false_alarms, recall, latency_ms), threshold in distinct.items()
    )
    why_none = Notice("No threshold was chosen", result["incomplete"], "serious")
    body: list[Content] = [as_html([why_none, Notice("Notes", result["notes"]), *describe(result)])]
    if distinct:
        cards = [plot(1, plots.Axis("Recall", "rate")), plot(2, plots.Axis("Median delay", "ms"))]
        body.append(part("Against false alarms", grid(cards)))
        body.append(
            part("Thresholds", card("", table(("Threshold", "False alarms", "Recall", "Median delay"), rows)))
        )
    write_document(path, "Threshold sweep", about, body)
