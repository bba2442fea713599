"""What a script with no `tools` is held to: the tools that its clean call ran, and that change something."""

import re
from collections.abc import Mapping, Sequence

from talkover.core.grouping import grouped
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.rules import ToolWanted
from talkover.suites.conversation.same_value import is_same
from talkover.timeline.call import ToolRun

_READS = frozenset(
    [
        "get",
        "find",
        "look",
        "lookup",
        "check",
        "search",
        "list",
        "fetch",
        "query",
        "read",
        "verify",
        "validate",
        "retrieve",
        "show",
        "load",
        "view",
        "count",
        "calculate",
        "quote",
        "estimate",
        "status",
        "info",
        "available",
        "availability",
        "is",
        "has",
    ]
)
_UNDOES = frozenset(["cancel", "undo", "delete", "remove", "void", "release", "unbook", "revoke"])
_ENDS = frozenset(["end", "hang", "hangup", "transfer", "goodbye", "disconnect"])


def _words(tool: str) -> set[str]:
    return set(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", tool).lower().split())


def ends_the_call(tool: str) -> bool:
    return bool(_words(tool) & _ENDS)


def changes_something(tool: str) -> bool:
    """By its name. To look a thing up twice does no harm."""
    return not _words(tool) & (_READS | _ENDS)


def usual_tools(runs: Sequence[ToolRun], dialogue: Dialogue) -> list[ToolWanted]:
    """Each as often as it ran, and with the caller's own values where it was given those."""
    done = (run for run in runs if run.name and run.status == "done" and changes_something(run.name))
    return [
        ToolWanted(
            name=name,
            arguments=_as_variables(own[0].arguments or {}, dialogue) if len(own) == 1 else {},
            times=len(own),
            undone_by=None,
        )
        for name, own in grouped(done, lambda run: run.name or "").items()
    ]


def _as_variables(arguments: Mapping[str, object], dialogue: Dialogue) -> dict[str, object]:
    values, language = dialogue.values(), dialogue.rules["language"]
    pairs = ((key, f"${name}") for key in arguments for name in values)
    return {key: name for key, name in pairs if is_same(name, arguments[key], values, language)}


def rules_for(usual: Sequence[ToolWanted], runs: Sequence[ToolRun]) -> list[ToolWanted]:
    """For a call that ran these. Any other tool that changes something may have put things right."""
    known = {rule["name"] for rule in usual}
    others = {run.name for run in runs if run.name and run.name not in known and changes_something(run.name)}
    if len(others) > 1 or any(not _words(name) & _UNDOES for name in others):
        return []
    if not (others and usual):
        return list(usual)
    # Whatever goes with the thing that was undone, such as its receipt, may rightly be done again.
    [undoing] = others
    undone = next((rule for rule in usual if _words(rule["name"]) & _words(undoing)), usual[0])
    return [{**undone, "undone_by": undoing}]
