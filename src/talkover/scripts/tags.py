"""What a set built from scripts says of each call."""

from typing import Any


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
