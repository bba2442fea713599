"""What a set built from scripts says of each call."""

from pathlib import Path
from typing import Any

from talkover.core.files import read_json


def read_tags(folder: Path) -> dict[str, dict[str, Any]] | None:
    """Each call's entry in `ground_truth.json`, if the set has one."""
    truth = read_json(path) if (path := folder / "ground_truth.json").is_file() else None
    if not isinstance(truth, dict):
        return None
    return {id_: tags for id_, tags in truth.items() if isinstance(tags, dict)}


def dataset_tags(tags: dict[str, Any]) -> dict[str, Any]:
    """A dataset's words for a call, in ours."""
    voices = tags.get("voices")
    return {
        "script": str(tags.get("spec_id") or ""),
        "title": str(tags.get("title") or ""),
        "family": str(tags.get("family") or ""),
        "voice": str(voices.get("caller") or "") if isinstance(voices, dict) else "",
        "condition": str(tags.get("condition") or "clean"),
    }
