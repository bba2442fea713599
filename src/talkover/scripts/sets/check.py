"""Checking a set's labels: the scorer's gold must be what was planted, and must lie where the sound is."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from talkover.audio.pcm import SILENCE_DB, Pcm, levels_db, runs
from talkover.core.errors import InputError
from talkover.core.gold import SPEAKERS, Annotations, gold_events
from talkover.core.labels import LABEL_VIEW, Annotation
from talkover.core.progress import OnProgress, Progress
from talkover.scripts.manifest import check_manifest
from talkover.scripts.sets.folder import SetFolder
from talkover.scripts.sets.truth import PLANTED

TOLERANCE_S = 0.001
_NOUNS = dict(zip(PLANTED, ("turn end", "pause", "cut-in", "backchannel or noise"), strict=True))
_PER_S = 100  # frames
_MARGIN_FRAMES, _STRAY_FRAMES = 5, 10
_NEAR_SPEECH_DB = 15.0
_AUDIBLE_DB = SILENCE_DB + 5

Times = tuple[float, ...]


def check_set(path: Path, on_progress: OnProgress = lambda progress: None) -> list[str]:
    """Each problem in words. Raises InputError for a dataset that states no planted events."""
    try:
        check_manifest(path)
    except InputError as error:
        return [str(error)]
    dataset = SetFolder(path)
    if not any("planted" in entry for entry in dataset.truth.values()):
        raise InputError(
            f"{path}: has no ground_truth.json with planted events to hold the labels against. "
            "Only a set built from scripts can be checked."
        )
    dataset.end_of_turn_ids()
    ids = dataset.ids
    problems = [
        f"Call {id_}: is in ground_truth.json, but has no row." for id_ in dataset.truth.keys() - {*ids}
    ]
    durations = dataset.durations(ids)
    for done, (id_, marks) in enumerate(dataset.annotations(ids)):
        on_progress(Progress(done, 0, len(ids), done / len(ids)))
        entry = dataset.truth.get(id_, {})
        found = list(_against_planted(marks, entry.get("planted")))
        for speaker in SPEAKERS:
            samples, rate = dataset.audio(id_, speaker)
            if abs(len(samples) / rate - durations[id_]) > TOLERANCE_S:
                found.append(f"speaker {speaker} lasts {len(samples) / rate:g} s, not {durations[id_]:g} s")
            elif entry.get("condition", "clean") == "clean":
                found += (f"speaker {speaker} {p}" for p in _against_sound(marks[speaker][0], samples, rate))
        problems += (f"Call {id_}: {problem}." for problem in found)
    return problems


def gold_times(marks: Annotations) -> dict[tuple[str, int], list[Times]]:
    """The scorer's events, by the name of their planted list and by speaker."""
    found: dict[tuple[str, int], list[Times]] = {}
    for speaker, gold in gold_events(marks).items():
        for name, task in (("eot", gold.eot), ("int", gold.interruption)):
            found[f"{name}_positive", speaker] = [(t,) for t in task.positives]
            found[f"{name}_negative", speaker] = [tuple(span) for span in task.negatives]
    return found


def _against_planted(marks: Annotations, stated: Any) -> Iterator[str]:
    for speaker in SPEAKERS:
        if any(other != marks[speaker][0] for other in marks[speaker]):
            yield f"the annotations a, b and c of speaker {speaker} differ"
        for label in {mark.label for mark in marks[speaker][0]} - LABEL_VIEW.keys():
            yield f"speaker {speaker} has the unknown label '{label[:60]}'"
    for (name, speaker), scored in gold_times(marks).items():
        keys = ("time_s",) if name.endswith("positive") else ("start_s", "end_s")
        try:
            own = (event for event in stated[name] if event["speaker"] == speaker)
            planted = sorted(tuple(float(event[key]) for key in keys) for event in own)
        except KeyError, TypeError, ValueError:
            yield f"ground_truth.json has no readable planted.{name} for it"
            return
        for wanted, got in zip_longest(planted, sorted(scored)):
            if wanted and got and np.abs(np.subtract(wanted, got)).max() <= TOLERANCE_S:
                continue
            event = f"a {_NOUNS[name]} of speaker {speaker}"
            if wanted and (not got or wanted < got):
                yield f"{event} was planted at {_when(wanted)}, and the labels do not give it"
            else:
                yield f"the labels give {event} at {_when(got)}, which was not planted"
            break


def _when(times: Times) -> str:
    return f"{' to '.join(f'{t:.3f}' for t in times)} s"


def _against_sound(marks: Sequence[Annotation], samples: Pcm, rate: int) -> Iterator[str]:
    """Loose enough for any voice's breaths and soft edges. It finds audio that was moved, cut or swapped."""
    levels = levels_db(samples, round(rate / _PER_S))
    per_s = rate / round(rate / _PER_S)
    labelled = np.zeros(len(levels), bool)
    frames = [(max(0, int(mark.start * per_s)), max(0, int(mark.end * per_s)) + 1) for mark in marks]
    for start, end in frames:
        labelled[max(0, start - _MARGIN_FRAMES) : end + _MARGIN_FRAMES] = True
    speech_db = float(np.percentile(levels[labelled], 90)) if labelled.any() else -30.0
    for mark, (start, end) in zip(marks, frames, strict=True):
        if mark.end > len(samples) / rate + TOLERANCE_S:
            yield f"has a label that ends at {mark.end:.2f} s, after the audio"
        elif not (levels[start : min(end, start + _MARGIN_FRAMES)] > _AUDIBLE_DB).any():
            yield f"is silent at {mark.start:.2f} s, where a label starts"
    for start, end in runs(~labelled & (levels > max(speech_db - _NEAR_SPEECH_DB, _AUDIBLE_DB))):
        if end - start >= _STRAY_FRAMES:
            yield f"is heard from {start / per_s:.2f} to {end / per_s:.2f} s, where no label is"
            break
