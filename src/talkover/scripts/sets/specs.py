"""A set's own copy of its scripts, with the recordings that they name."""

import json
import shutil
from pathlib import Path
from typing import TypedDict

import yaml

from talkover.core.files import safe_name, write_bytes
from talkover.scripts.format import Item
from talkover.scripts.manifest import file_sha256
from talkover.scripts.sets.folder import SPECS
from talkover.scripts.voiced import ScriptSource

_RECORDINGS = "recordings"


class SpecEntry(TypedDict):
    """A script's entry in the manifest."""

    id: str
    file: str
    sha256: str


def recording_of(file: ScriptSource, item: Item) -> Path:
    return file.path.parent / str(item.audio).replace("\\", "/")


def copy_script(file: ScriptSource, folder: Path) -> SpecEntry:
    """Copy it byte for byte or, if it names recordings, with their paths pointing at the set's copies."""
    suffix = file.path.suffix if file.path.suffix.lower() in (".json", ".yaml", ".yml") else ".yaml"
    copy = folder / SPECS / (file.path.stem + suffix)
    copy.parent.mkdir(exist_ok=True)
    if any(item.audio for item in file.script.items):
        script = file.script.model_dump(mode="json", exclude_unset=True)
        for item, written in zip(file.script.items, script["items"], strict=True):
            if item.audio:
                written["audio"] = _copy_recording(recording_of(file, item), copy.parent)
        as_json = suffix.lower() == ".json"
        text = json.dumps(script, indent=1) if as_json else yaml.safe_dump(script, sort_keys=False)
        write_bytes(copy, text.encode())
    else:
        shutil.copyfile(file.path, copy)
    return {"id": file.script.id, "file": f"{SPECS}/{copy.name}", "sha256": file_sha256(copy)}


def _copy_recording(path: Path, specs: Path) -> str:
    name = f"{_RECORDINGS}/{file_sha256(path)[:24]}.{safe_name(path.suffix[1:].lower())}"
    (specs / _RECORDINGS).mkdir(exist_ok=True)
    shutil.copyfile(path, specs / name)
    return name
