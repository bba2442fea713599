"""Refusing to resume a folder with settings other than those that it was started with."""

from collections.abc import Collection, Mapping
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
    was, now = (f"{agent.get('name')} {agent.get('options') or ''}".strip() for agent in (old, new))
    return f"its agent is {was}, " + ("with other hidden values" if was == now else f"not {now}")


def cannot_resume(folder: Path, difference: str, holds: str = "a run") -> InputError:
    return InputError(
        f"{folder}: holds {holds} with other settings: {difference}. "
        "Use the same ones to resume it, or choose another output folder."
    )
