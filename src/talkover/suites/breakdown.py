"""A suite's figures again for each family, voice and condition."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

AXES = ("family", "voice", "condition")
T = TypeVar("T")


def with_breakdowns(
    figures: dict[str, Any],
    tagged: Sequence[tuple[Mapping[str, Any], T]],
    summarise: Callable[[list[T]], dict[str, Any]],
) -> dict[str, Any]:
    breakdowns = {}
    for axis in AXES:
        groups: dict[str, list[T]] = {}
        for tags, call in tagged:
            groups.setdefault(tags.get(axis) or "(none)", []).append(call)
        breakdowns[f"by_{axis}"] = {
            name: summarise(calls) if len(groups) > 1 else dict(figures)
            for name, calls in sorted(groups.items())
            if groups.keys() != {"(none)"}
        }
    return figures | breakdowns
