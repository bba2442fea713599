"""Scoring files that other tools wrote."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from talkover.core.errors import InputError
from talkover.core.figures import BOOTSTRAP
from talkover.core.files import MB, dig, digest, read_json
from talkover.core.gold import SPEAKERS
from talkover.core.outputs import write_result
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName, local_input, shown
from talkover.runs.cekura_files import (
    SCHEMA,
    SUMMARY,
    compared,
    published_summary,
    session_notes,
    stored_file,
)
from talkover.scripts.hub import locate
from talkover.scripts.manifest import check_manifest
from talkover.suites.end_of_turn.match import WINDOW
from talkover.suites.interruptions.events_file import NAME as EVENTS
from talkover.suites.interruptions.events_file import read_events, summarise_stored
from talkover.suites.interruptions.metrics import InterruptionFigures

if TYPE_CHECKING:
    from talkover.scripts.dataset import Dataset

_MAX_HASHED_BYTES = 500 * MB  # rescoring should not have to read hours of audio


class Session(TypedDict):
    path: str
    interruptions: InterruptionFigures


def open_dataset(dataset: PathName) -> tuple[Dataset, list[str]]:
    """Checked against its manifest, with a note on what was too big to hash."""
    from talkover.scripts.dataset import Dataset  # pyarrow is slow to load

    path = locate(dataset)
    unhashed = check_manifest(path if path.is_dir() else path.parent, _MAX_HASHED_BYTES)
    note = f"Only the size of {', '.join(unhashed[:3])} was checked against the manifest."
    return Dataset(path), [note] if unhashed else []


def score_end_of_turn(dataset: PathName, predictions: PathName, *, speaker: int | None = None) -> Result:
    """Score a TurnBench predictions file, on both speakers unless one is named. The caller is 1."""
    from talkover.suites.end_of_turn.predictions import score_predictions

    if speaker not in (None, *SPEAKERS):
        raise InputError(f"--speaker cannot be {speaker}. Choose 1 or 2, or leave it out for both.")
    speakers = SPEAKERS if speaker is None else (speaker,)
    calls, notes = open_dataset(dataset)
    result = new_result(
        f"end-of-turn:predictions,{WINDOW},speakers={'+'.join(map(str, speakers))}", BOOTSTRAP
    )
    result["notes"] += notes
    return score_predictions(calls, local_input(predictions), speakers).add_to(result, "end-of-turn")


def score_interruptions(files: Sequence[PathName]) -> Result:
    """Summarise Cekura's `t2-events.json` files: combined, and each under `"sessions"`.

    A `t2-summary.json` beside one, and a combined summary among `files`, are checked under `"reproduction"`.
    """
    summaries = {path: stored for path in map(Path, files) if (stored := _stored_summary(path))}
    paths = [path for path in map(Path, files) if path not in summaries]
    if len({path.resolve() for path in paths}) < len(paths) or not paths:
        raise InputError("Name each t2-events.json once, so that no moment counts twice.")
    sessions = {path: read_events(local_input(path)) for path in paths}
    rows = [row for own in sessions.values() for row in own]
    summary = summarise_stored(rows, combined=len(sessions) > 1)
    result = summary.add_to(new_result("interruptions:stored", BOOTSTRAP), "interruptions")
    alone = {path: summarise_stored(own, combined=False).figures for path, own in sessions.items()}
    result["sessions"] = [{"path": shown(path), "interruptions": own} for path, own in alone.items()]
    ours = dict.fromkeys(summaries, summary.figures)
    for path, own in alone.items():
        folder = path if path.is_dir() else path.parent
        result["notes"] += [f"{shown(path)}: {note}" for note in session_notes(folder, sessions[path])]
        if (path.is_dir() or path.name == EVENTS) and (stored := _stored_summary(file := folder / SUMMARY)):
            summaries[file], ours[file] = stored, own
    if summaries:
        result["reproduction"] = [
            figure
            for file, stored in summaries.items()
            for figure in compared(stored, published_summary(ours[file]), (shown(file),))
        ]
    if len(conditions := sorted({row.condition or "clean" for row in rows})) > 1:
        result["notes"].append(f"These conditions are mixed: {', '.join(conditions)}. by_condition has each.")
    return result


def _stored_summary(path: Path) -> object:
    """None for any other file."""
    with contextlib.suppress(InputError):  # reading it as events will say why
        if path.name != EVENTS and str(dig(stored := read_json(path), "schema")).startswith(SCHEMA[:-1]):
            return stored
    return None


def combine_sessions(runs: Sequence[PathName], out: PathName) -> Result:
    """As Cekura's `t2-combine`: the folder `out` gets the `t2-summary.json` of one model's runs together."""
    systems = {
        digest(
            [
                dig(info, "provider"),
                dig(info, "model"),
                dig(info, "agent", "fingerprint"),
                dig(info, "agent", "files"),
            ]
        )
        for info in (stored_file(Path(run), "run.json") for run in runs)
        if info
    }
    if len(systems) > 1:
        raise InputError("These runs are of different models, so they cannot be combined. Name one model's.")
    result = score_interruptions(runs)
    summary = {**published_summary(result["interruptions"]), "sources": list(map(shown, runs))}
    write_result(Path(out, SUMMARY), {**new_result(result["signature"]), **summary})
    return result
