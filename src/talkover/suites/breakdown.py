"""A suite's figures again for each family, voice and condition."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar, cast

from talkover.suites.part import F

AXES = ("family", "voice", "condition")
T = TypeVar("T")


def with_breakdowns(
    figures: F, tagged: Sequence[tuple[Mapping[str, object], T]], summarise: Callable[[list[T]], F]
) -> F:
    breakdowns = {}
    for axis in AXES:
        groups: dict[str, list[T]] = {}
        for tags, call in tagged:
            groups.setdefault(str(tags.get(axis) or "(none)"), []).append(call)
        breakdowns[f"by_{axis}"] = {
            name: summarise(calls) if len(groups) > 1 else dict(figures)
            for name, calls in sorted(groups.items())
            if groups.keys() != {"(none)"}
        }
    return cast(F, {**figures, **breakdowns})


def breakdown(figures: F, axis: str) -> Mapping[str, F]:
    return cast(Mapping[str, F], figures.get(f"by_{axis}", {}))


def in_group(figures: F, path: Sequence[str]) -> tuple[F, Sequence[str]]:
    """The group's figures and the rest of the path, if the path leads into a breakdown."""
    if path[0].startswith("by_"):
        return breakdown(figures, path[0].removeprefix("by_"))[path[1]], path[2:]
    return figures, path
