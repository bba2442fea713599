"""The listening figures in plain words."""

from collections.abc import Iterator
from typing import Any

from talkover.core.result import Result
from talkover.report.rows import Row, Section, Unit, show

METRICS: dict[str, tuple[str, Unit]] = {
    "backchannels_per_min": ("Backchannels a minute", "number"),
    "full_turns_per_90s": ("Full turns in 90 s", "number"),
    "talk_share": ("Share of the time that it talks", "rate"),
    "latency_s": ("Wait before a full turn", "s"),
    "latency_in_silence_s": ("Wait, for turns begun in silence", "s"),
    "mid_speech_share": ("Full turns begun mid-speech", "rate"),
}


def describe(result: Result) -> list[Section]:
    if not (part := result.get("listening")):
        return []
    rows = []
    for key, (label, unit) in METRICS.items():
        rows.append(Row(label, part["agent"][key], unit))
        if part["human"]:
            rows += [
                Row("  the human listener", part["human"][key], unit),
                Row("  agent less human", part["difference"][key], "points" if unit == "rate" else unit),
            ]
    return [Section("Listening", rows, list(_remarks(part)))]


def _remarks(part: dict[str, Any]) -> Iterator[str]:
    partial = "The result is partial. " if part["partial"] else ""
    yield f"{partial}Scored {part['scored']} of the {part['planned']} windows of {part['config']}."
    if part["prompt"]:
        yield f"Role prompt: {part['prompt']}"
    for listener, row in part["published"].items():
        yield (
            f"Published, {listener}: {row['backchannels_per_min']:g} backchannels a minute, "
            f"{row['full_turns_per_90s']:g} full turns, talks {show(row['talk_share'], 'rate')}, "
            f"waits {row['latency_s']:g} s, {show(row['mid_speech_share'], 'rate')} mid-speech."
        )
