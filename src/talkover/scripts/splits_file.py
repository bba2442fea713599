"""The `splits.json` that Cekura's repository keeps beside its scripts, and its published dataset lacks."""

from pathlib import Path

from talkover.core.errors import InputError, suggest
from talkover.core.files import read_json
from talkover.scripts.load import load_scripts


def scripts_in_split(specs: Path, split: str | None) -> list[str]:
    """The ids of that split's cut-in scripts. Empty, which selects all, if there is no split or file."""
    path = specs.resolve().parent / "splits.json"
    if not split or not path.is_file():
        return []
    stored = read_json(path)
    splits = (
        {name: ids for name, ids in stored.items() if isinstance(ids, list)}
        if isinstance(stored, dict)
        else {}
    )
    if split not in splits:
        raise InputError(f"{path}: has no split '{split}'. {suggest(split, splits)}")
    ids = [
        file.script.id
        for file in load_scripts(specs)
        if file.script.stimuli and file.script.id in splits[split]
    ]
    if not ids:
        raise InputError(f"{specs}: holds no cut-in script of the split '{split}'. Choose another --split.")
    return ids
