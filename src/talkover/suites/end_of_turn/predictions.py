"""TurnBench's predictions file, and scoring one against a dataset."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, FailFast, Field

from talkover.core.errors import InputError
from talkover.core.figures import in_id_order
from talkover.core.files import MB, read_json
from talkover.core.gold import gold_events
from talkover.core.result import Summary
from talkover.core.text import pluralise, some_of
from talkover.core.validation import validate
from talkover.scripts.dataset import Dataset
from talkover.scripts.tags import dataset_tags, other_ids
from talkover.suites.breakdown import with_breakdowns
from talkover.suites.end_of_turn.metrics import EndOfTurnFigures
from talkover.suites.end_of_turn.score import published_moments
from talkover.suites.end_of_turn.summary import label_notes, summarise_moments
from talkover.suites.moment import Moment

MAX_BYTES = 20 * MB
MAX_CALLS = 100_000

Times = Annotated[list[Annotated[float, Field(strict=True, ge=0)]], FailFast()]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class SpeakerPredictions(Strict):
    eot: Times
    interruption: Times


class CallPredictions(Strict):
    conversation_id: str
    speaker_1: SpeakerPredictions
    speaker_2: SpeakerPredictions

    def of(self, speaker: int) -> SpeakerPredictions:
        return self.speaker_1 if speaker == 1 else self.speaker_2

    def lists(self) -> dict[str, list[float]]:
        return {f"speaker_{s}.{task}": times for s in (1, 2) for task, times in self.of(s)}


class _File(Strict):
    schema_version: Literal[1]
    predictions: Annotated[list[CallPredictions], Field(max_length=MAX_CALLS), FailFast()]


def read_predictions(path: Path) -> dict[str, CallPredictions]:
    fix = "docs/formats.md gives the format."
    entries = validate(_File, read_json(path, MAX_BYTES), path, fix, id_key="conversation_id").predictions
    calls: dict[str, CallPredictions] = {}
    for entry in entries:
        if calls.setdefault(entry.conversation_id, entry) is not entry:
            raise InputError(f"{path}: the call '{entry.conversation_id}' appears twice. Keep one entry.")
        for name, times in entry.lists().items():
            if wrong := next(((a, b) for a, b in pairwise(times) if b <= a), None):
                raise InputError(
                    f"{path}: call '{entry.conversation_id}': {name} has {wrong[1]:g} after {wrong[0]:g}. "
                    "Sort the times, and remove repeats."
                )
    return calls


def check_calls(path: Path, given: Collection[str], dataset: Dataset, wanted: Collection[str]) -> None:
    if unknown := in_id_order({*given} - {*dataset.ids}):
        raise InputError(
            f"{path}: has {_calls(unknown)}, which {dataset.path} lacks. Check that it is the right dataset."
        )
    if missing := in_id_order({*wanted} - {*given}):
        raise InputError(
            f"{path}: has no entry for {_calls(missing)}. Add one for each, with empty lists if need be."
        )


def _calls(ids: Sequence[str]) -> str:
    return f"the {'calls' if len(ids) > 1 else 'call'} {some_of(list(map(repr, ids)), 5)}"


def predicted_moments(
    dataset: Dataset, path: Path, calls: Mapping[str, CallPredictions], speakers: Sequence[int]
) -> dict[str, list[Moment]]:
    moments: dict[str, list[Moment]] = {}
    past_the_labels = {}
    for id_, annotations in dataset.annotations(calls):
        gold, entry = gold_events(annotations), calls[id_]
        moments[id_] = [
            moment
            for s in speakers
            for moment in published_moments(gold[s], entry.of(s).eot, entry.of(s).interruption)
        ]
        last = max((times[-1] for times in entry.lists().values() if times), default=0)
        if last > max((a.end for own in annotations.values() for marks in own for a in marks), default=0):
            past_the_labels[id_] = last  # only these need the audio's length
    for id_, duration_s in dataset.durations(past_the_labels).items():
        if (last := past_the_labels[id_]) > duration_s:
            in_ms = last > 10 * duration_s and last / 1000 <= duration_s
            fix = "They look like milliseconds: give seconds." if in_ms else "Keep times within the audio."
            raise InputError(
                f"{path}: call '{id_}': has a time of {last:g}, but lasts {duration_s:g} s. {fix}"
            )
    return moments


def score_predictions(dataset: Dataset, path: Path, speakers: Sequence[int]) -> Summary[EndOfTurnFigures]:
    calls, ids = read_predictions(path), dataset.end_of_turn_ids()
    numbers = {name: id_ for name, id_ in other_ids(dataset.folder).items() if not name.isdecimal()}
    calls = {numbers.get(id_, id_): entry for id_, entry in calls.items()}
    check_calls(path, calls, dataset, ids)
    moments = predicted_moments(dataset, path, {id_: calls[id_] for id_ in ids}, speakers)
    notes = label_notes(dataset.unknown_labels)
    if extra := len(calls) - len(ids):
        notes.append(left_out_note(extra))
    if not any(calls[id_].of(speaker).eot for id_ in ids for speaker in speakers):
        notes.append("the file predicts no turn end at all, so its overall figure means nothing.")
    elif empty := [s for s in speakers if not any(calls[id_].of(s).eot for id_ in ids)]:
        notes.append(
            f"the file predicts no turn end for speaker {empty[0]}, whose turn ends all count as misses and "
            f"whose pauses all pass. Give --speaker {3 - empty[0]} to score the other alone, as Cekura does "
            "for a live model."
        )
    tags = dataset.tags()
    figures = with_breakdowns(
        summarise_moments(scored := list(moments.items())),
        scored,
        lambda call: dataset_tags(tags[call[0]]) if call[0] in tags else {},
        summarise_moments,
    )
    return Summary(figures, notes)


def left_out_note(calls: int) -> str:
    return f"Left out: {pluralise(calls, 'call')} that calls_by_test.json gives to another test."
