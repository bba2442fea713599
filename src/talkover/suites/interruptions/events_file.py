"""Cekura's `t2-events.json`: a run's moments, in and out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, cast

from pydantic import BaseModel, ConfigDict, FailFast

from talkover.core.errors import InputError
from talkover.core.files import read_json
from talkover.core.result import Summary
from talkover.core.validation import validate
from talkover.suites.breakdown import with_breakdowns
from talkover.suites.interruptions.kinds import UNDECIDED, Slot
from talkover.suites.interruptions.metrics import InterruptionFigures
from talkover.suites.interruptions.summary import moments_by_call, summarise_moments
from talkover.suites.suite import Call, Outcome

NAME = "t2-events.json"


class _Beyond(BaseModel):
    """What our moments have beyond Cekura's."""

    duration_s: float | None = None
    into_greeting: bool | None = None
    yielded: bool | None = None
    yield_ms: float | None = None
    talk_over_ms: float | None = None
    back_after_ms: float | None = None
    dead_air: bool | None = None
    interrupted: bool | None = None
    interrupted_ms: float | None = None
    untold: bool | None = None  # it has a stop by the published rule, and no verdict of ours


class StoredMoment(_Beyond):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    conversation_id: str
    spec_id: str | None = None
    caller_voice: str | None = None
    condition: str | None = None
    family: str | None = None
    kind: Literal["barge_in", "backchannel", "noise", "control"] = "control"
    nominal_offset_s: float | None = None
    stage: str | None = None
    void: str | None = None
    stopped: bool | None = None
    stop_ms: float | None = None
    latency_retained: bool | None = True

    def moment(self) -> Slot:
        fields = {
            "kind": "cut_in" if self.kind == "barge_in" else self.kind,
            "offset_s": self.nominal_offset_s,
            "played": self.stage == "injected" if self.stage else not self.void,
            "dropped": self.void
            or ("no_outcome_stored" if self.stopped is None else UNDECIDED if self.untold else None),
            "stopped": self.stopped,
            "stop_ms": self.stop_ms if self.stopped and self.latency_retained else None,
            **{name: getattr(self, name) for name in _Beyond.model_fields},
        }
        return cast(Slot, {"at_s": None, **fields})


class _File(BaseModel):
    events: Annotated[list[StoredMoment], FailFast()]
    controls: Annotated[list[StoredMoment], FailFast()] = []


def read_events(path: Path) -> list[StoredMoment]:
    """The file, or the folder that holds it."""
    path = path / NAME if path.is_dir() else path
    stored = validate(_File, read_json(path), path, f"Name the {NAME} of a run.")
    if any(row.kind == "control" for row in stored.events):
        raise InputError(f"{path}: an event has no kind. Give each one barge_in or backchannel.")
    return stored.events + stored.controls


def summarise_stored(rows: Sequence[StoredMoment], *, combined: bool) -> Summary[InterruptionFigures]:
    """Within one session each call is a cluster. Where sessions or voices are combined, each script is."""

    def summary(some: Sequence[StoredMoment], by_script: bool) -> Summary[InterruptionFigures]:
        return summarise_moments([((by_script and r.spec_id) or r.conversation_id, r.moment()) for r in some])

    def several_voices(some: Sequence[StoredMoment]) -> bool:
        return len({row.caller_voice for row in some}) > 1

    whole = summary(rows, combined or several_voices(rows))
    figures = with_breakdowns(
        whole.figures,
        rows,
        lambda row: {"family": row.family, "voice": row.caller_voice, "condition": row.condition or "clean"},
        lambda some: summary(some, several_voices(some)).figures,
    )
    return Summary(figures, whole.notes, whole.incomplete)


def export(outcomes: Sequence[Outcome]) -> dict[str, object]:
    rows = [_row(call, moment) for call, moment in moments_by_call(outcomes)]
    events, controls = (
        [row for row in rows if (row["kind"] == "control") == wanted] for wanted in (False, True)
    )
    return {NAME: {"events": events, "controls": controls}}


def _row(call: Call, moment: Slot) -> dict[str, object]:
    kind, scored, anchor_s = moment["kind"], moment["dropped"] in (None, UNDECIDED), moment.get("anchor_s")
    stopped = moment.get("stopped") if scored else None
    played = scored if kind == "control" else moment["played"]
    return {
        "conversation_id": call.id,
        "spec_id": call.script,
        "repeat": call.repeat,
        "caller_voice": call.voice,
        "condition": call.condition,
        "family": call.family,
        "event_id": moment["id"],
        "kind": "barge_in" if kind == "cut_in" else kind,
        "nominal_offset_s": moment.get("offset_s"),
        "anchor_s": anchor_s,
        "caller_start_s": moment["at_s"] if played else None,
        "stage": "injected" if played else "planned" if anchor_s is None else "anchored",
        "void": None if scored else moment["dropped"],
        "stopped": stopped,
        "stop_ms": moment.get("stop_ms"),
        "latency_retained": stopped,
        "verdict": ("pass" if stopped == (kind == "cut_in") else "fail")
        if scored and kind != "control"
        else None,
        **({"hit": stopped} if kind == "cut_in" else {} if kind == "control" else {"fp": stopped}),
        **{name: moment.get(name) for name in _Beyond.model_fields},
        "untold": moment["dropped"] == UNDECIDED,
    }
