"""`talkover.toml` in the working folder: defaults for each command's flags. See docs/running.md."""

import inspect
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from talkover.core.errors import InputError, suggest
from talkover.core.files import MB, pasting_fix, read_text

FILE = Path("talkover.toml")
COMMANDS = ("run", "ping", "tune", "check", "analyze", "serve")


Defaults = dict[str, str | list[str]]  # as they would be typed


def defaults(commands: Mapping[str, Any], command: str) -> Defaults:
    """By parameter name. `tune` and `ping` also take [run]'s, but for `out`, the gate and the ramp."""
    text = read_text(FILE, MB)
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        fix = pasting_fix(text) or 'Put text in quotes, like agent = "local".'
        raise InputError(f"{FILE}: not valid TOML ({error}). {fix}") from None
    for name, table in tables.items():
        if name not in COMMANDS or not isinstance(table, dict):
            raise InputError(
                f"{FILE}: '{name}' is no command's table, such as [run]. {suggest(name, COMMANDS)}"
            )
    own = _values(commands[command], command, tables.get(command, {}))
    if command not in ("tune", "ping"):
        return own
    shared = _values(commands["run"], "run", tables.get("run", {}))
    return {
        name: value for name, value in shared.items() if name not in ("out", "baseline", "within", "ramp")
    } | own


def _values(command: Any, name: str, table: Mapping[str, object]) -> Defaults:
    from pydantic import TypeAdapter, ValidationError

    flags = {opt[2:]: p for p in command.params for opt in p.opts if opt.startswith("--")}
    declared = inspect.signature(command.callback).parameters
    values: Defaults = {}
    for key, value in table.items():
        flag = key.replace("_", "-")
        if not (parameter := flags.get(flag) or flags.get(flag.removesuffix("s"))):
            raise InputError(f"{FILE}: [{name}] has no setting '{key}'. {suggest(flag, flags)}")
        if isinstance(value, dict) and parameter.metavar in ("KEY=VALUE", "KEY=VALUES"):
            value = _pairs(value)
        listed = value if isinstance(value, list) else [value]
        if any(isinstance(v, dict | list) for v in listed) or (
            isinstance(value, list) and not parameter.multiple
        ):
            raise InputError(f"{FILE}: [{name}] {key} takes a plain value, as --{flag} does.")
        texts = [_text(v) for v in listed]
        values[parameter.name] = texts if parameter.multiple else texts[0]
        try:  # here, since the parser would blame a flag that nobody typed
            TypeAdapter(declared[parameter.name].annotation).validate_python(values[parameter.name])
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input", "it")
            raise InputError(f"{FILE}: [{name}] {key} is wrong: {cause}.") from None
    return values


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _pairs(table: Mapping[str, object], prefix: str = "") -> list[str]:
    """`header.X = "1"` is a table in a table to TOML, and one option to us."""
    pairs = []
    for key, value in table.items():
        if isinstance(value, dict):
            pairs += _pairs(value, f"{prefix}{key}.")
        else:
            pairs.append(
                f"{prefix}{key}={','.join(map(_text, value)) if isinstance(value, list) else _text(value)}"
            )
    return pairs
