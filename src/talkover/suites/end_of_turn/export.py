"""A run's predictions as TurnBench's predictions file."""

from collections.abc import Sequence
from typing import Any

from talkover.core.files import safe_name
from talkover.suites.suite import Call, Outcome, Score


def export(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """A file may hold each call once, so repeats and further conditions get files of their own."""
    files: dict[str, dict[str, Any]] = {"predictions.json": {}}
    first: dict[str, Call] = {}
    for call, score in outcomes:
        is_first = first.setdefault(call.id, call) is call
        name = "predictions" if is_first else safe_name("predictions" + call.name.removeprefix(call.id))
        if score:
            files.setdefault(f"{name}.json", {})[call.id] = _entry(call, score)
    return {name: {"schema_version": 1, "predictions": [*calls.values()]} for name, calls in files.items()}


def _entry(call: Call, score: Score) -> dict[str, Any]:
    # Times must lie within the audio. A hit just past its end is moved there, and a miss stays a miss.
    end_s = call.planned.get("duration_s", score["duration_s"])
    own = {task: [t for t in times if t <= end_s] for task, times in score["predictions"].items()}
    hits = (m["at_s"] + m["latency_ms"] / 1000 for m in score["moments"] if m.get("latency_ms") is not None)
    if any(hit > end_s for hit in hits) and end_s not in own["eot"]:
        own["eot"].append(end_s)
    return {"conversation_id": call.id, "speaker_1": own, "speaker_2": {"eot": [], "interruption": []}}
