"""Figures again for each group of calls, such as each family, voice and condition."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from talkover.core.grouping import grouped

NO_GROUP = "(none)"

AXES = ("family", "voice", "condition")


def with_breakdowns[T, F: Mapping[str, object]](
    figures: F,
    calls: Sequence[T],
    tags: Callable[[T], Mapping[str, object]],
    summarise: Callable[[list[T]], F],
) -> F:
    def by(axis: str) -> dict[str, Mapping[str, object]]:
        groups = grouped(calls, lambda call: str(tags(call).get(axis) or NO_GROUP))
        if groups.keys() == {NO_GROUP}:
            return {}
        own = {name: summarise(groups[name]) if len(groups) > 1 else dict(figures) for name in sorted(groups)}
        return {name: found for name, found in own.items() if found}

    return cast(F, {**figures, **{f"by_{axis}": by(axis) for axis in AXES}})


def breakdown[F: Mapping[str, object]](figures: F, axis: str) -> Mapping[str, F]:
    return cast(Mapping[str, F], figures.get(f"by_{axis}", {}))


def in_group[F: Mapping[str, object]](figures: F, path: Sequence[str]) -> tuple[F, Sequence[str]]:
    """The group's figures and the rest of the path, if the path leads into a breakdown."""
    if path[0].startswith("by_"):
        return breakdown(figures, path[0].removeprefix("by_"))[path[1]], path[2:]
    return figures, path
