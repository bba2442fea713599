"""What an agent reports of its users, such as a tool's arguments: as a small copy with no credentials."""

import contextlib
import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from talkover.agents.interface import Action, ToolCall, ToolResult, Transfer, TurnCommitted
from talkover.agents.secrets import HIDDEN, hide_in_urls, is_credential

MAX_TEXT = 2_000
MAX_VALUES = 300  # a text counts as one more for each hundred characters
MAX_DEPTH = 8
CUT = "…"  # the last key or item of what was over a limit
_MAX_JSON = 1_000_000  # characters
_NAMED_VALUE = re.compile(
    r"""\b([A-Za-z][\w-]{0,60})(["']?\s{0,3}[:=]\s{0,3}["']?)((?:Bearer |Basic )?[^\s"',;&}]+)"""
)

Clean = Callable[[str, int], str]  # hides the known keys, and cuts to that length


def small_copy(value: object, clean: Clean, is_hidden: Callable[[str, object], bool], length: int) -> Any:
    """It is strict JSON. `is_hidden` takes a name and its value, and `length` bounds each text."""
    left = MAX_VALUES

    def copy(value: object, depth: int) -> object:
        nonlocal left
        left -= 1
        if isinstance(value, Mapping | list | tuple):
            if depth >= MAX_DEPTH:
                return CUT
            copied: dict[str, object] = {}
            if isinstance(value, Mapping) and "value" in value:  # a header, as a name and a value
                label = str(value.get("name") or value.get("key"))[:60]
                value = {**value, "value": HIDDEN} if is_hidden(label, value["value"]) else value
            for name, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
                if left <= 0:
                    copied[CUT] = CUT
                    break
                name = clean(str(name), 60)
                copied[name] = copy(HIDDEN if is_hidden(name, inner) else inner, depth + 1)
            return copied if isinstance(value, Mapping) else list(copied.values())
        if value is None or isinstance(value, int):
            size = (value or 0).bit_length()  # a longer one would not come through JSON whole
            return value if size < 64 else str(value) if size < MAX_TEXT else CUT
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        text = clean(str(value), length)
        left -= len(text) // 100
        return text

    return copy(value, 0)


def users_data(value: object, clean: Clean | None = None) -> Any:
    """Text that holds a JSON object or list becomes that, so that its credentials go too."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")) and len(value) <= _MAX_JSON:
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)

    def cleaned(text: str, length: int) -> str:
        text = clean(text, length) if clean else hide_in_urls(text[:length]).encode(errors="replace").decode()
        return _NAMED_VALUE.sub(_without_credential, text)

    return small_copy(value, cleaned, _is_credential, MAX_TEXT)


def _is_credential(name: str, value: object) -> bool:
    return value is not None and is_credential(name, str(value))


def _without_credential(found: re.Match[str]) -> str:
    return found[1] + found[2] + HIDDEN if is_credential(found[1], found[3]) else found[0]


def cleaned_action(action: Action, clean: Clean | None = None) -> Action:
    match action:
        case ToolCall(_, _, arguments):
            return replace(action, arguments=users_data(arguments, clean))
        case ToolResult(_, result):
            return replace(action, result=users_data(result, clean))
        case Transfer(str(to)):
            return Transfer(str(users_data(to, clean)))
        case TurnCommitted(str(text)) if clean:
            return TurnCommitted(clean(text, MAX_TEXT))
    return action
