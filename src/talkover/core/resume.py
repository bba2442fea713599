"""Refusing to resume a folder with settings other than those that it was started with."""

from collections.abc import Collection, Mapping, MutableMapping
from pathlib import Path

from talkover.core.errors import InputError
from talkover.core.files import dig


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
    if old.get("fingerprint") == new["fingerprint"] or _same_but_for_folders(old, new):
        return changed_files(old, new)
    was, now = (f"{agent.get('name')} {agent.get('options') or ''}".strip() for agent in (old, new))
    return f"its agent is {was}, " + ("with other hidden values" if was == now else f"not {now}")


def changed_files(old: object, new: object, role: str = "agent") -> str | None:
    """The same for their files, if both list any."""
    was, now = (dig(description, "files") or {} for description in (old, new))
    changed = [name for name in sorted({*was, *now}) if was.get(name) != now.get(name)]
    if not (was and now and changed):
        return None
    if len(changed) == 1:
        return f"its {role}'s file {changed[0]} has changed"
    return f"its {role}'s files {', '.join(changed)} have changed"


def _same_but_for_folders(old: Mapping[str, object], new: Mapping[str, object]) -> bool:
    return "fingerprint_anywhere" in new and old.get("fingerprint_anywhere") == new["fingerprint_anywhere"]


def keep_first_fingerprints(stored: object, *descriptions: MutableMapping[str, object]) -> None:
    """A moved checkout keeps its first fingerprints, since its stored requests are keyed by them."""
    if not isinstance(stored, dict):
        return
    for description in descriptions:
        if _same_but_for_folders(stored, description):
            description["fingerprint"] = stored["fingerprint"]


def cannot_resume(folder: Path, difference: str, holds: str = "a run") -> InputError:
    return InputError(
        f"{folder}: holds {holds} with other settings: {difference}. "
        "Use the same ones to resume it, or choose another output folder."
    )
