"""The end-of-turn figures in plain words."""

from talkover.core.result import Result
from talkover.report.rows import Row, Section, show


def describe(result: Result) -> list[Section]:
    if not (part := result.get("end_of_turn")):
        return []
    live = part["talk_overs"] is not None or part["strict_pause_handling"] is not None
    rows = [
        Row("Waits through a pause", part["strict_pause_handling" if live else "pause_handling"]),
        *([Row("  by the published rule", part["pause_handling"])] if live else []),
        Row("Replies when the caller is done", part["turn_taking"]),
        Row("  typical wait (p50)", part["latency_p50_ms"], "ms"),
        Row("  slow wait (p90)", part["latency_p90_ms"], "ms"),
        Row("Published overall score", part["overall"]),
    ]
    for label, key in (
        ("Spots a cut-in", "interruption_handling"),
        ("Ignores a backchannel", "backchannel_handling"),
    ):
        if part[key]:
            rows.append(Row(label, part[key]))
    remarks = []
    if part["patience"]:
        points = ", ".join(f"{p['pause_s']:g} s: {show(p['value'], 'rate')}" for p in part["patience"])
        remarks.append(f"Pauses waited through, by length: {points}.")
    if part["talk_overs"]:
        remarks.append(
            f"Starts over the caller's speech: {part['talk_overs']} "
            f"({part['talk_overs_after_pause']} just after a pause)."
        )
    if (over := part["turn_ends_over_agent"]) and over["value"]:
        remarks.append(f"Still speaking at {round(over['value'] * over['n'])} of {over['n']} turn ends.")
    if part["pauses_over_agent"]:
        remarks.append(
            f"Pauses that began while it was already speaking: {part['pauses_over_agent']}. "
            "Only the published rule counts them."
        )
    return [Section("End of turn", rows, remarks)]
