"""A dataset's calls again under other conditions, with the same labels."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from talkover.audio import conditions
from talkover.core.errors import InputError
from talkover.core.figures import in_id_order
from talkover.core.gold import SPEAKERS
from talkover.core.progress import OnProgress, Progress
from talkover.core.threads import ordered_map
from talkover.scripts.sets import renders
from talkover.scripts.sets.folder import (
    SPECS,
    ParquetRow,
    SetFolder,
    SetWriter,
    atomic_folder,
    audio_cell,
    files_in,
    retagged,
)


def variant_id(call_id: str, condition: str) -> str:
    """Cekura's digit after a number, and the condition's name after any other id."""
    if call_id.isdecimal() or condition == "clean":
        return call_id + conditions.DIGITS[condition]
    return f"{call_id}-{condition}"


def _degraded_row(source: SetFolder, new_id: str, id_: str, condition: str) -> ParquetRow:
    row = source.row(id_)
    if condition != "clean":
        for speaker in SPEAKERS:
            samples, rate = source.audio(id_, speaker)
            changed = conditions.degrade(samples, rate, condition)
            row[f"speaker_{speaker}_audio"] = audio_cell(new_id, speaker, changed, rate)
    return row


def degrade_set(source: SetFolder, names: Sequence[str], out: Path, on_progress: OnProgress) -> None:
    clean = [id_ for id_ in source.ids if source.truth.get(id_, {}).get("condition", "clean") == "clean"]
    if not clean:
        raise InputError(f"{source.path}: has no clean calls. Degrade the set that it was made from.")
    variants: dict[str, tuple[str, str]] = {}
    for pair in ((id_, name) for id_ in clean for name in names):
        if (first := variants.setdefault(variant_id(*pair), pair)) != pair:
            raise InputError(
                f"{source.path}: call '{first[0]}' under {first[1]} and call '{pair[0]}' under {pair[1]} "
                "would have the same id. Degrade into one folder for each condition."
            )
    durations, end_of_turn = source.durations(clean), set(source.end_of_turn_ids())
    new_ids = in_id_order(variants)
    rows = ordered_map(lambda new_id: _degraded_row(source, new_id, *variants[new_id]), new_ids)
    with atomic_folder(out) as folder, contextlib.closing(SetWriter(folder, source.schema)) as writer:
        for done, (new_id, row) in enumerate(zip(new_ids, rows, strict=True)):
            on_progress(Progress(done, 0, len(variants), done / len(variants)))
            id_, name = variants[new_id]
            tags = {"transform": name, "condition": name, "source_conversation_id": id_}
            row |= {"conversation_id": new_id, "authored": retagged(row.get("authored"), tags)}
            truth = {**source.truth.get(id_, {}), **tags, "duration_s": durations[id_]}
            writer.add(row, truth, source.specs.get(id_), end_of_turn=id_ in end_of_turn)
        for part in (Path(SPECS), renders.FOLDER):
            source.copy_into(folder, [(part / name).as_posix() for name in files_in(source.folder / part)])
        writer.finish(source.metadata)
