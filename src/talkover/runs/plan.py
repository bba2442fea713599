"""From what the user asked for to the calls of a run."""

from collections.abc import Sequence
from dataclasses import replace

from talkover.core.errors import InputError, suggest
from talkover.suites.registry import DEFAULT, find_suite
from talkover.suites.suite import PlannedCall, Selection

MAX_REPEATS = 1000


def plan_calls(suites: Sequence[str], selection: Selection, repeats: int) -> list[PlannedCall]:
    """With no suite named, those of the default ones that have any calls."""
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"--repeats cannot be {repeats}. Choose from 1 to {MAX_REPEATS}.")
    chosen = {suite.name: suite for suite in map(find_suite, suites or DEFAULT)}
    calls = [planned for suite in chosen.values() for planned in suite.plan(selection)]
    known = {name for planned in calls for name in (planned.call.id, planned.call.script)}
    if unknown := [id_ for id_ in selection.ids if id_ not in known]:
        everything = [p.call for suite in chosen.values() for p in suite.plan(replace(selection, ids=()))]
        names = dict.fromkeys([*(c.script for c in everything if c.script), *(c.id for c in everything)])
        raise InputError(
            f"No call in {' or '.join(chosen)} has the id '{unknown[0]}'. {suggest(unknown[0], names)}"
        )
    for suite in chosen.values():
        if not any(planned.call.suite == suite.name for planned in calls) and (suites or not calls):
            raise InputError(f"The {suite.name} suite has no calls here. It plays {suite.plays}.")
    seen = set()
    for planned in calls:
        if (key := (planned.call.suite, planned.call.name)) in seen:
            raise InputError(f"Two scripts make the call '{key[1]}'. Give each its own conversation_id.")
        seen.add(key)
    return [
        replace(
            planned,
            call=planned.call.model_copy(update={"repeat": repeat}),
            briefing=replace(planned.briefing, prompt=selection.prompt or planned.briefing.prompt),
        )
        for repeat in range(1, repeats + 1)
        for planned in calls
    ]
