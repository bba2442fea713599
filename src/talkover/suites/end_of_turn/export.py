"""A run's predictions as TurnBench's predictions file."""

from collections.abc import Sequence
from typing import TypedDict, cast

from talkover.core.files import safe_name
from talkover.suites.end_of_turn.kinds import TURN_END
from talkover.suites.end_of_turn.play import planned_call
from talkover.suites.end_of_turn.score import EndOfTurnScore, Predictions
from talkover.suites.suite import Call, CallScore, Outcome


class _Entry(TypedDict):
    conversation_id: str
    speaker_1: Predictions
    speaker_2: Predictions


def export(outcomes: Sequence[Outcome]) -> dict[str, object]:
    """A file may hold each call once, so repeats and further conditions get files of their own."""
    files: dict[str, dict[str, _Entry]] = {"predictions.json": {}}
    first: dict[str, Call] = {}
    for call, score in outcomes:
        is_first = first.setdefault(call.id, call) is call
        name = "predictions" if is_first else safe_name("predictions" + call.name.removeprefix(call.id))
        if score:
            files.setdefault(f"{name}.json", {})[call.id] = _entry(call, score)
    return {name: {"schema_version": 1, "predictions": [*calls.values()]} for name, calls in files.items()}


def _entry(call: Call, score: CallScore) -> _Entry:
    # Times must lie within the audio. A hit just past its end is moved there, and a miss stays a miss.
    end_s = planned_call(call).get("duration_s", score["duration_s"])
    made = cast(EndOfTurnScore, score)["predictions"]
    eot, interruption = ([t for t in times if t <= end_s] for times in (made["eot"], made["interruption"]))
    hits = (
        m["at_s"] + m["latency_ms"] / 1000
        for m in TURN_END.scored(score["moments"])
        if m["latency_ms"] is not None
    )
    if any(hit > end_s for hit in hits) and end_s not in eot:
        eot.append(end_s)
    return _Entry(
        conversation_id=call.id,
        speaker_1={"eot": eot, "interruption": interruption},
        speaker_2={"eot": [], "interruption": []},
    )
