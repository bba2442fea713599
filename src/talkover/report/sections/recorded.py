"""The recorded figures in plain words."""

from typing import Any

from talkover.core.result import Result
from talkover.core.text import pluralise
from talkover.report.rows import Row, Section
from talkover.report.sections.listening import METRICS


def describe(result: Result) -> list[Section]:
    if not (part := result.get("recorded")):
        return []
    cut_in, backchannel = part["cut_in"], part["backchannel"]
    rows = [
        Row("Typical wait for a reply (p50)", part["latency_p50_ms"], "ms"),
        Row("  slow wait (p90)", part["latency_p90_ms"], "ms"),
        Row(f"Stops within {part['stop_within_s']:g} s of a cut-in", cut_in["stop_rate"]),
        Row("  ends anyway, with no cut-in", part["base_stop_rate"]),
        Row("  typical time to stop (p50)", cut_in["stop_p50_ms"], "ms"),
        Row("  slow time to stop (p90)", cut_in["stop_p90_ms"], "ms"),
        Row(f"Stops within {part['stop_within_s']:g} s of a backchannel", backchannel["stop_rate"]),
        Row("  ends anyway, with no backchannel", part["base_stop_rate"]),
        Row("Talk-overs a minute", part["talk_overs_per_min"], "number"),
        Row("Dead air, times a minute", part["dead_air_per_min"], "number"),
    ]
    listening = [
        row
        for key, (label, unit) in METRICS.items()
        for row in (
            Row(label, part["listening"]["agent"][key], unit),
            Row("  the caller", part["listening"]["caller"][key], unit),
        )
    ]
    whole = "Each side as the other's listener, over whole calls."
    return [
        Section("Recorded calls", rows, _remarks(part)),
        Section("How the agent listens", listening, [whole]),
    ]


def _remarks(part: dict[str, Any]) -> list[str]:
    size = f"{pluralise(part['calls'], 'call')}, {part['duration_s'] / 60:,.1f} minutes."
    remarks = [size]
    if channel := part["agent_channel"]:
        other = "left" if channel == "right" else "right"
        remarks = [
            f"{size} The agent was taken from the {channel} channel; if not so, use --agent-channel {other}."
        ]
    words, timing = part["told_by"]["words"], part["told_by"]["timing"]
    found = f"Cut-ins: {part['cut_in']['found']}. Backchannels: {part['backchannel']['found']}."
    if words:
        remarks.append(f"{found} Words told them apart in {words} cases, and timing alone in {timing}.")
    elif timing:
        remarks.append(
            f'{found} Timing alone told them apart, so a short "stop" counts as a backchannel. '
            "With --transcribe, English words decide."
        )
    return remarks
