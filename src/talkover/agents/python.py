"""`python:module:name`: a user's own Agent class, or a function that makes one."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, create_model

from talkover.agents.options import parse_options
from talkover.core.errors import InputError, suggest

_PLAIN_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}


def find(target: str) -> Callable[..., Any]:
    module_name, _, name = target.rpartition(":")
    if not module_name or not name:
        raise InputError(f"'python:{target}' names no agent. Write it like python:my_module:MyAgent")
    folder = Path.cwd()  # as `python -m` would; an installed command does not look there
    if module_name.endswith(".py"):
        folder, module_name = Path(module_name).resolve().parent, Path(module_name).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"The module '{module_name}' cannot be imported ({type(error).__name__}: {error}). "
            "Run talkover in its folder, or put that on PYTHONPATH."
        ) from None
    factory: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(factory):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(
            f"The module '{module_name}' has no class or function '{name}'. {suggest(name, public)}"
        )
    return factory


def keywords(factory: Callable[..., Any], options: Mapping[str, Any], agent: str) -> dict[str, Any]:
    """The options as its keyword arguments. Text is read as the type of the annotation or the default."""
    parameters = inspect.signature(factory).parameters.values()
    fields: dict[str, Any] = {
        p.name: (_type_of(p), ... if p.default is p.empty else p.default)
        for p in parameters
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name[0] != "_"
    }
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    config = ConfigDict(extra="allow" if takes_any else "forbid", protected_namespaces=())
    parsed = parse_options(create_model("Options", __config__=config, **fields), options, agent)
    return {key: value for key, value in parsed if key in options}


def _type_of(parameter: inspect.Parameter) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        annotation = type(parameter.default)
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation).removesuffix(" | None")
    return _PLAIN_TYPES.get(name, Any)
