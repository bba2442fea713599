"""Dividing a set by script into a public, a private and a reserve one, by Cekura's rule."""

import contextlib
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from talkover.core.errors import InputError, suggest
from talkover.core.files import write_bytes, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.scripts.load import load_scripts
from talkover.scripts.sets import checksums, renders
from talkover.scripts.sets.folder import SPECS, SetFolder, SetWriter, atomic_folder, files_in
from talkover.scripts.sets.specs import recording_of

SEED = 2026
PARTS = {"public": "dev", "private": "test", "reserve": "holdout"}  # and Cekura's name for each
_RESERVE_SHARE, _PUBLIC_SHARE = 0.2, 0.4  # of a family, and of the rest of it


def assign(families: Mapping[str, str], seed: int, together: Sequence[Sequence[str]] = ()) -> dict[str, str]:
    """Each script's part, from each script's family. A group of `together` goes where its first does."""
    parts = {}
    for family in set(families.values()):
        ids = sorted(id_ for id_ in families if families[id_] == family)
        random.Random(f"{seed}:{family}").shuffle(ids)
        reserve = round(_RESERVE_SHARE * len(ids))
        public = reserve + round(_PUBLIC_SHARE * (len(ids) - reserve))
        for number, id_ in enumerate(ids):
            parts[id_] = "reserve" if number < reserve else "public" if number < public else "private"
    linked = [id_ for group in together for id_ in group]
    for id_ in linked:
        if id_ not in parts:
            raise InputError(
                f"--together names '{id_}', which is no script here. {suggest(id_, sorted(parts))}"
            )
        if linked.count(id_) > 1:
            raise InputError(f"--together names '{id_}' in two groups. Make them one.")
    for group in together:
        parts |= dict.fromkeys(group, parts[group[0]])
    return dict(sorted(parts.items()))


def split_set(
    source: SetFolder, out: Path, seed: int, together: Sequence[Sequence[str]], on_progress: OnProgress
) -> dict[str, list[str]]:
    """Gives the scripts of each part. A part with none gets no folder."""
    script_of = {id_: source.truth.get(id_, {}).get("spec_id") for id_ in source.ids}
    if stray := next((id_ for id_, script in script_of.items() if not isinstance(script, str)), None):
        raise InputError(
            f"{source.path}: does not say which script call '{stray}' comes from. "
            "Only a set built from scripts can be split."
        )
    families = {str(script_of[id_]): str(source.truth[id_].get("family") or "") for id_ in source.ids}
    parts = assign(families, seed, together)
    scripts = {part: [id_ for id_ in parts if parts[id_] == part] for part in PARTS}
    if empty := next((part for part in ("public", "private") if not scripts[part]), None):
        raise InputError(
            f"{source.path}: would leave the {empty} set empty. Give a family two scripts or more, that are "
            "not kept together."
        )
    end_of_turn, durations, done = set(source.end_of_turn_ids()), source.durations(source.ids), 0
    with atomic_folder(out) as top:
        for part in (part for part in PARTS if scripts[part]):
            (folder := top / part).mkdir()
            ids = [id_ for id_, script in script_of.items() if script in scripts[part]]
            with contextlib.closing(SetWriter(folder, source.schema)) as writer:
                for id_ in ids:
                    on_progress(Progress(done, 0, len(script_of), done / len(script_of)))
                    truth = source.truth[id_] | {"duration_s": durations[id_]}
                    writer.add(source.row(id_), truth, source.specs.get(id_), end_of_turn=id_ in end_of_turn)
                    done += 1
                source.copy_into(folder, sorted(set(_own_files(source, ids))))
                write_json(folder / "splits.json", _splits(scripts, seed, shown=[part]))
                writer.finish(source.metadata | {"split": PARTS[part]})
        write_json(top / "splits.json", _splits(scripts, seed, shown=list(PARTS)))
        for folder in (top, top / "public"):
            write_bytes(folder / checksums.NAME, checksums.listing(top / "private"))
    return scripts


def _splits(scripts: Mapping[str, list[str]], seed: int, shown: Sequence[str]) -> dict[str, object]:
    return {
        "seed": seed,
        "fractions": {"holdout": _RESERVE_SHARE, "dev": _PUBLIC_SHARE, "test": 1 - _PUBLIC_SHARE},
        "rule": "by script, within each family; a script's voices and conditions stay together",
        **{theirs: scripts[part] if part in shown else [] for part, theirs in PARTS.items()},
        "private": {"test_count": len(scripts["private"]), "holdout_count": len(scripts["reserve"])},
    }


def _own_files(source: SetFolder, ids: Sequence[str]) -> Iterator[str]:
    """The scripts, recordings and clips of these calls. Those of another part must not be copied."""
    if not (source.folder / SPECS).is_dir():
        return
    there = files_in(source.folder)
    files = {file.script.id: file for file in load_scripts(source.folder / SPECS)}
    for truth in (source.truth[id_] for id_ in ids):
        if not (file := files.get(str(truth["spec_id"]))):
            continue
        paths = [file.path, *(recording_of(file, item) for item in file.script.items if item.audio)]
        match truth:
            case {"voices": {"caller": str(voice)}, "renderer": {"name": str(name), "model": str(model)}}:
                for item in (item for item in file.script.caller_items if not item.audio):
                    for line in renders.lines_of(item, voice, name, model):
                        clip = renders.path_of(source.folder / renders.FOLDER, line)
                        paths += [clip, clip.with_suffix(".json")]
        names = (Path(os.path.relpath(path, source.folder)).as_posix() for path in paths)
        yield from (name for name in names if name in there)
