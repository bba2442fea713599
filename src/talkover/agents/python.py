"""`python:module:name`: a user's own Agent class, or a function that makes one."""

import importlib
import inspect
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ConfigDict, Field, create_model

from talkover.agents.code import defined_in, with_imports
from talkover.agents.keys import EnvironmentScrubber, Keys
from talkover.agents.kind import Kind
from talkover.agents.options import Options
from talkover.core.errors import InputError, suggest

_PLAIN_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}


def find(target: str) -> Callable[..., Any]:
    return _find(target)[1]


def files_of(target: str | Callable[..., Any]) -> set[Path]:
    """The module that `target` names counts too, since it may only pass on another's class."""
    if not isinstance(target, str):
        return with_imports(defined_in(target))
    module, factory = _find(target)
    named = [Path(file)] if (file := getattr(module, "__file__", None)) else []
    return with_imports([*named, *defined_in(factory)])


def _find(target: str) -> tuple[ModuleType, Callable[..., Any]]:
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
    except (Exception, SystemExit) as error:  # a script may parse its arguments on import
        cause = EnvironmentScrubber("", {})(f"{type(error).__name__}: {error}")
        raise InputError(
            f"The module '{module_name}' cannot be imported ({cause}). "
            "Run talkover in its folder, or put that on PYTHONPATH."
        ) from None
    factory: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(factory):
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(
            f"The module '{module_name}' has no class or function '{name}'. {suggest(name, public)}"
        )
    return module, factory


class _AnyOptions(Options):
    model_config = ConfigDict(extra="allow")


def kind_of(factory: Callable[..., Any]) -> Kind:
    """A Kind whose options are the factory's keyword arguments, typed by annotation or default."""
    parameters = inspect.signature(factory).parameters.values()
    named = [
        p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name[0] != "_"
    ]
    fields: dict[str, Any] = {
        p.name: (_type_of(p), Field(... if p.default is p.empty else p.default)) for p in named
    }
    base = _AnyOptions if any(p.kind is p.VAR_KEYWORD for p in parameters) else Options
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a parameter named like one of pydantic's own, such as `schema`
        model = create_model("Options", __base__=base, **fields)

    def make(target: str, options: Options, keys: Keys) -> Any:
        return factory(**{name: value for name, value in options if name in options.model_fields_set})

    summary = (factory.__doc__ or "").strip().partition("\n")[0]
    return Kind(summary, make, model, files=lambda _: files_of(factory))


def named_kind(target: str) -> Kind:
    return replace(kind_of(find(target)), files=files_of)


def _type_of(parameter: inspect.Parameter) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        annotation = type(parameter.default)
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation).removesuffix(" | None")
    return _PLAIN_TYPES.get(name, Any)
