"""One group of an analysis, named like `analysis:version=2`, as if it were an analysis of its own."""

import re
from pathlib import Path
from typing import NamedTuple, cast

from talkover.core.errors import InputError, suggest
from talkover.core.result import Result
from talkover.core.storage import PathName, shown
from talkover.suites.breakdown import NO_GROUP
from talkover.suites.faults.part import FaultFigures
from talkover.suites.groups.metadata import squashed
from talkover.suites.groups.summary import groups_by
from talkover.suites.recorded.metrics import RecordedFigures

_FROM_THE_END = {"latest": 1, "previous": 2}


class GroupName(NamedTuple):
    analysis: str
    field: str
    value: str


def parse_group(location: PathName) -> GroupName | None:
    """None if it names no group, or if a file or folder has that very name."""
    parts = re.fullmatch(r"(.+?):([^:=/\\]+)=(.+)", shown(location))
    return GroupName(*parts.groups()) if parts and not Path(location).exists() else None


def select_group(result: Result, name: GroupName) -> Result:
    groups = result.get("groups")
    fields = {squashed(field): field for field in groups["by"]} if groups else {}
    if not groups or not (field := fields.get(squashed(name.field))):
        raise InputError(
            f"{name.analysis}: is no analysis with groups by '{name.field}'. Run analyze with --by "
            f"{name.field} and the same --out, which measures nothing again."
        )
    every = groups_by(result, field)
    values = {value.casefold(): value for value in every} | {value: value for value in every}
    if field in groups["by_date"]:
        dated = [value for value in every if value != NO_GROUP]
        values |= {word: dated[-back] for word, back in _FROM_THE_END.items() if back <= len(dated)}
    if not (value := values.get(name.value) or values.get(name.value.casefold())):
        raise InputError(f"{name.analysis}: has no group {field}={name.value}. {suggest(name.value, every)}")
    figures = dict(every[value])
    selected: Result = {
        **result,
        "name": f"{field}={value}",
        "calls": [call for call in result["calls"] if call["facts"][field] == value],
        "failed": [call for call in result["failed"] if call["facts"][field] == value],
        "faults": cast(dict[str, FaultFigures], figures.pop("faults")),
        "recorded": cast(RecordedFigures, figures),
    }
    del selected["groups"]
    selected.pop("findings", None)
    return selected
