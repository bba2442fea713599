"""Refusing to resume a folder with settings other than those that it was started with."""

import re
from collections.abc import Collection, Mapping, MutableMapping
from pathlib import Path

from talkover.core.errors import InputError


def changed_setting(
    old: Mapping[str, object], new: Mapping[str, object], *, ignore: Collection[str] = ()
) -> str | None:
    """The first setting that differs, as a clause for `cannot_resume`."""
    for name in sorted({*old, *new}.difference(ignore)):
        if old.get(name) != new.get(name):
            return f"its {name} is {old.get(name)!r}, not {new.get(name)!r}"
    return None


def changed_agent(old: Mapping[str, object], new: Mapping[str, object]) -> str | None:
    """The same for two descriptions of an agent or a model."""
    if old.get("fingerprint") == new["fingerprint"]:
        return None
    # The first release hashed fewer options, and showed none of their values, so only their names can differ.
    first_release = "fingerprint_v1" not in old and old.get("fingerprint") == new.get("fingerprint_v1")
    if first_release and _setting_names(old) == _setting_names(new):
        return None
    was, now = (f"{agent.get('name')} {agent.get('options') or ''}".strip() for agent in (old, new))
    return f"its agent is {was}, " + ("with other hidden values" if was == now else f"not {now}")


def _setting_names(agent: Mapping[str, object]) -> set[str]:
    options = agent.get("options")
    return {
        *(options if isinstance(options, dict) else ()),
        *re.findall(r"[?&]([^=&]+)=", str(agent.get("name"))),
    }


def keep_first_fingerprints(stored: object, *descriptions: MutableMapping[str, object]) -> None:
    """A folder of the first release keeps its fingerprints, since its stored requests are keyed by them."""
    if isinstance(stored, dict) and "fingerprint_v1" not in stored:
        for description in descriptions:
            description["fingerprint"] = description.pop("fingerprint_v1", description["fingerprint"])


def cannot_resume(folder: Path, difference: str, holds: str = "a run") -> InputError:
    return InputError(
        f"{folder}: holds {holds} with other settings: {difference}. "
        "Use the same ones to resume it, or choose another output folder."
    )
