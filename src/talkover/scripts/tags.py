"""The tags of each call in a set that was built from scripts: its script, family, voice and condition."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from talkover.core.files import read_json

# A call's entry as a dataset states it. Other tools write these, so any key may be absent or of any type.
StatedTags = dict[str, object]


def read_tags(folder: Path) -> dict[str, StatedTags] | None:
    """Each call's entry in `ground_truth.json`, if the set has one."""
    truth = read_json(path) if (path := folder / "ground_truth.json").is_file() else None
    if not isinstance(truth, dict):
        return None
    return {id_: tags for id_, tags in truth.items() if isinstance(tags, dict)}


def other_ids(folder: Path) -> dict[str, str]:
    """A built set numbers its calls, and keeps their names. This gives each for the other."""
    names = {}
    for id_, tags in (read_tags(folder) or {}).items():
        if name := tags.get("name"):
            condition = dataset_tags(tags)["condition"]
            names[id_] = str(name) if condition == "clean" else f"{name}-{condition}"
    return names | {name: id_ for id_, name in names.items()}


class CallTags(TypedDict):
    script: str
    title: str
    family: str
    voice: str
    condition: str


def dataset_tags(tags: Mapping[str, object]) -> CallTags:
    """A call's stated tags, under the keys that a run's calls use."""
    voices = tags.get("voices")
    return {
        "script": str(tags.get("spec_id") or ""),
        "title": str(tags.get("title") or ""),
        "family": str(tags.get("family") or ""),
        "voice": str(voices.get("caller") or "") if isinstance(voices, dict) else "",
        "condition": str(tags.get("condition") or "clean"),
    }
